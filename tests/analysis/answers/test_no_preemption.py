"""Why has it preempted nobody? Unless a test says otherwise, root.b fills both nodes and root.a asks at 10s."""

import pytest

from tests.analysis.answers.support import codes, job, pool, queue, run_of, text, why
from tests.support import Mentions


def contest(*queues, filler=None, asker=None, **fields):
    jobs = [job("filler", 8, queue="root.b") | (filler or {}), job(count=3, queue="root.a", at=10) | (asker or {})]
    return run_of(pools=[pool(initial=2)], queues=queues, jobs=jobs, **fields)


def refusals(run, at=120):
    return codes(why(run, at), "no_preemption")


def test_a_queue_without_a_guarantee_never_preempts_and_is_not_told_to_wait():
    run = contest()
    assert refusals(run, 15) == refusals(run) == {"no_guarantee": 3}


def test_the_delay_holds_until_it_ends_and_then_the_guarantee_is_met():
    run = contest(queue("root.a", 2))
    assert refusals(run, 39) == {"preemption_delay": 3}
    assert text(why(run, 39), "preemption_delay") == Mentions("root.a", "30s", "40s")
    assert refusals(run, 40) == {"guarantee_met": 1}
    assert text(why(run, 40), "guarantee_met") == Mentions("root.a", "at its guarantee", "2 CPUs")


def test_a_parents_guarantee_is_met_too():
    run = contest(queue("root.org", 2), asker={"queue": "root.org.x"})
    assert refusals(run) == {"guarantee_met": 1}
    assert text(why(run, 120), "guarantee_met") == Mentions("root.org is", "guarantee", "2 CPUs")


def test_an_ask_that_may_not_preempt_is_told_so_and_not_of_the_delay():
    run = contest(queue("root.a", 4), asker={"can_preempt": False})
    assert refusals(run, 15) == refusals(run) == {"cannot_preempt": 3}


def test_a_fence_is_named_with_the_queues_beyond_it():
    fence = queue("root.org", properties={"preemption.policy": "fence"})
    run = contest(fence, queue("root.org.x", 4), asker={"queue": "root.org.x"})
    assert refusals(run) == {"fenced": 3}
    assert text(why(run, 120), "fenced") == Mentions("root.b", "root.org", "fence")


@pytest.mark.parametrize(
    ("victims_queue", "words"),
    [
        (queue("root.b", 8), Mentions("root.b", "8 CPUs", "within", "guarantee", "8 CPUs")),
        (queue("root.b", properties={"preemption.policy": "disabled"}), Mentions("root.b", "disabled")),
    ],
)
def test_victims_are_protected_by_a_guarantee_or_by_policy(victims_queue, words):
    run = contest(queue("root.a", 4), victims_queue)
    assert refusals(run) == {"victims_protected": 3}
    assert text(why(run, 120), "victims_protected") == words


@pytest.mark.parametrize(
    ("properties", "priority"),
    [({}, 5), ({"priority.offset": "5"}, 0), ({"priority.offset": "5", "priority.policy": "fence"}, 0)],
)
def test_victims_outrank_it_by_their_own_priority_or_their_queues(properties, priority):
    run = contest(queue("root.a", 4), queue("root.b", properties=properties), filler={"priority": priority})
    assert refusals(run) == {"victims_higher_priority": 3}


def test_asks_of_its_own_queue_are_no_victims():
    assert refusals(contest(queue("root.a", 12), filler={"queue": "root.a"})) == {"no_victims": 3}


def test_a_victim_larger_than_the_guarantee_is_too_large():
    run = contest(queue("root.a", 3), filler={"count": 2, "resources": {"cpu": 4}})
    assert refusals(run) == {"victims_too_large": 3}


def test_victims_that_free_too_little_on_any_one_node_are_too_few():
    jobs = [job("own", 2, cpu=3, queue="root.a"), job("filler", 2, queue="root.b", at=1)]
    run = run_of(pools=[pool(initial=2)], queues=[queue("root.a", 8)], jobs=[*jobs, job(cpu=2, queue="root.a", at=5)])
    assert refusals(run) == {"victims_too_few": 1}


def test_each_node_serves_one_preemption_at_a_time_and_the_next_waits_for_its_attempt():
    run = contest(queue("root.a", 4), filler={"grace_period": 20})
    assert refusals(run, 45) == {"victims_reserved": 1}
    assert refusals(run, 61) == {"next_attempt": 1}
    assert text(why(run, 61), "next_attempt") == Mentions("15s", "1m10s")
    assert [codes(why(run, at), "pending").get("victim_leaving") for at in (69, 70)] == [None, 1]


def test_under_yunikorn_2270_asks_spend_their_preemption_and_block_the_rest():
    jobs = [job("filler", 40, queue="root.b", grace_period=30), job(count=30, queue="root.a", at=10)]
    fields = {"pools": [pool(initial=10)], "queues": [queue("root.a", 30)], "jobs": jobs}
    stuck = run_of(bugs=["YUNIKORN-2270"], **fields)
    pending = stuck.snapshot()["jobs"]["j"]["pending"]
    assert refusals(stuck, 45) == {"no_attempts": 20}
    assert refusals(stuck, "30m") == {"preemption_spent": pending}
    assert "YUNIKORN-2270" in text(why(stuck, "30m"), "preemption_spent")
    assert why(run_of(**fields), "30m").answers == ()


def test_the_question_does_not_arise_under_rays_scheduler():
    assert refusals(contest(scheduler={"kind": "ray"})) == {}
