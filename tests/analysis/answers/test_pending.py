"""Why is it pending? Each test compares every code given, so none appears where it does not hold."""

import pytest

from engine.notation.errors import ScenarioError
from tests.analysis.answers.support import codes, job, pool, queue, run_of, text, why
from tests.support import Mentions

either_scheduler = pytest.mark.parametrize(
    "scheduler", [{"kind": "yunikorn"}, {"kind": "ray"}], ids=["yunikorn", "ray"]
)
RAY = {"kind": "ray"}


def pending(run, at, name="j"):
    return codes(why(run, at, name), "pending")


def test_a_queue_at_its_max_is_named_with_the_figure():
    run = run_of(pools=[pool(initial=3)], queues=[queue("root.b", most=6)], jobs=[job(count=10, queue="root.b")])
    assert [(each.code, each.count, each.text) for each in why(run, 5).answers] == [
        ("queue_max", 4, Mentions("root.b", "limit", "6 CPUs"))
    ]


def test_a_parents_max_is_named_too_and_a_full_cluster_beside_it():
    queues = [queue("root.org", most=4), queue("root.org.x", most=4)]
    run = run_of(pools=[pool(initial=1)], queues=queues, jobs=[job(count=6, queue="root.org.x")])
    assert pending(run, 5) == {"queue_max": 2, "no_room": 2}
    assert text(why(run, 5), "queue_max") == Mentions("root.org.x", "4 CPUs", "root.org", "4 CPUs")


@either_scheduler
def test_full_nodes_are_no_room_and_never_the_roots_max(scheduler):
    run = run_of(pools=[pool(initial=2)], jobs=[job(count=11)], scheduler=scheduler)
    assert pending(run, 5) == {"no_room": 3}
    assert text(why(run, 5), "no_room") == Mentions("1 CPU", "2 ready nodes", "0 CPUs")


def test_an_empty_cluster_is_no_room_whatever_rays_head():
    run = run_of(pools=[pool(boot_time=60)], jobs=[job()], autoscaler=RAY)
    assert text(why(run, 5), "no_room") == Mentions("no ready node", "task")


@either_scheduler
def test_room_that_is_on_no_one_node_is_fragmented(scheduler):
    run = run_of(pools=[pool(initial=2)], jobs=[job("big", 2, cpu=3), job(cpu=2, at=1)], scheduler=scheduler)
    assert pending(run, 60) == {"fragmented": 1}
    assert text(why(run, 60), "fragmented") == Mentions("2 CPUs free", "no single node", "2 CPUs", "1 CPU")


@either_scheduler
@pytest.mark.parametrize(
    ("fields", "lack"),
    [({"cpu": 6}, ("pool p", "4 CPUs")), ({"label_selector": {"zone": "b"}}, ("No node or pool", "zone=b"))],
)
def test_an_ask_that_no_pools_node_could_hold_never_fits_and_nothing_else(scheduler, fields, lack):
    run = run_of(pools=[pool(initial=2)], jobs=[job(count=3, **fields)], scheduler=scheduler)
    (answer,) = why(run, 60).answers
    assert (answer.code, answer.count) == ("never_fits", 3)
    assert answer.text == Mentions(*lack)


def test_an_application_behind_the_limit_waits_until_one_finishes():
    jobs = [job("first", queue="root.a", runtime=60), job(count=2, queue="root.a", at=1)]
    run = run_of(pools=[pool(initial=1)], queues=[queue("root.a", max_applications=1)], jobs=jobs)
    assert [(each.code, each.count) for each in why(run, 30).answers] == [("max_applications", 2)]
    assert why(run, 60).answers == ()


def test_a_gang_is_incomplete_for_all_its_members_and_lacks_room_for_some():
    run = run_of(pools=[pool(initial=1)], jobs=[job(count=6, gang={"style": "soft", "timeout": 60})])
    assert pending(run, 5) == {"no_room": 2, "gang_incomplete": 6}
    assert text(why(run, 5), "gang_incomplete") == Mentions("4 of its 6 members", "1m")
    assert pending(run, 60) == {"no_room": 2}


@pytest.mark.parametrize(
    ("strategy", "bundles", "expected"),
    [
        ("PACK", 9, {"no_room": 9, "gang_incomplete": 9}),
        ("STRICT_SPREAD", 3, {"fragmented": 3, "gang_incomplete": 3}),
        ("STRICT_PACK", 5, {"never_fits": 5}),
    ],
)
def test_a_placement_group_waits_whole(strategy, bundles, expected):
    run = run_of(pools=[pool(initial=2)], jobs=[job(count=bundles, placement_group=strategy)], scheduler=RAY)
    assert pending(run, 5) == expected


def test_only_the_asks_that_have_preempted_wait_for_victims_and_only_until_they_go():
    jobs = [job("filler", 8, queue="root.b", grace_period=20), job(count=3, queue="root.a", at=10)]
    run = run_of(pools=[pool(initial=2)], queues=[queue("root.a", 2)], jobs=jobs)
    assert pending(run, 39) == {"no_room": 3}
    assert pending(run, 45) == {"victim_leaving": 2, "no_room": 3}
    assert pending(run, 60) == {"no_room": 1}


def test_room_on_a_node_that_is_reserved_is_told_apart_from_a_lack_of_room():
    jobs = [job("old", 2, cpu=3), job("large", 2, cpu=2, at=1), job(at=10)]
    run = run_of(pools=[pool(initial=2)], jobs=jobs)
    assert pending(run, 20) == {"node_reserved": 1}
    assert text(why(run, 20), "node_reserved") == Mentions("2 nodes", "reserved", "large")


def test_a_counter_that_has_drifted_is_phantom_usage_until_a_restart():
    fields = {"pools": [pool(initial=3)], "queues": [queue("root.a", most=4)]}
    fields |= {"jobs": [job(count=99, queue="root.a", runtime=10)], "actions": [{"at": 100, "do": "restart_scheduler"}]}
    faulty = run_of(bugs=["YUNIKORN-2950"], **fields)
    assert set(pending(faulty, 90)) == {"phantom_usage", "queue_max"}
    assert text(why(faulty, 90), "phantom_usage") == Mentions("4 CPUs", "root.a", "only 0 CPUs")
    assert set(pending(faulty, 5)) == set(pending(faulty, 100)) == set(pending(run_of(**fields), 90)) == {"queue_max"}


def test_a_drift_in_the_roots_counter_is_phantom_usage_but_no_queue_max():
    run = run_of(pools=[pool(initial=1)], jobs=[job(count=999, runtime=10)], bugs=["YUNIKORN-2950"])
    assert set(pending(run, "29m")) == {"phantom_usage"}
    assert text(why(run, "29m"), "phantom_usage") == Mentions("capacity", "root,")


@either_scheduler
def test_an_ask_with_room_waits_for_a_scheduler_that_is_down(scheduler):
    restart = {"at": 1, "do": "restart_scheduler", "lasts": 30}
    run = run_of(pools=[pool(initial=1)], jobs=[job(at=5)], actions=[restart], scheduler=scheduler)
    assert [(each.code, each.count) for each in why(run, 10).answers] == [("scheduler_down", 1)]


def test_the_headline_says_when_the_asks_start_or_that_none_is_pending():
    run = run_of(pools=[pool(initial=1)], jobs=[job(count=10, runtime=60, at=10)])
    assert why(run, 10).headline == Mentions("10s", "j", "6 pending pods", "All 6", "1m10s", "2m10s")
    assert why(run, 0).headline == Mentions("0s", "j", "no pending pods", "submitted", "10s")
    assert why(run, 150).headline == Mentions("2 are running", "8 have completed", "None", "later")


def test_a_queue_answers_for_the_jobs_in_and_below_it():
    jobs = [job("x", 6, queue="root.org.x"), job("y", 2, cpu=9, queue="root.org.y"), job("z", 1, at=1)]
    explanation = why(run_of(pools=[pool(initial=1)], jobs=jobs), 5, "root.org", "queue")
    assert codes(explanation, "pending") == {"never_fits": 2, "no_room": 2}
    assert {name for each in explanation.answers for name in each.jobs} == {"x", "y"}


@pytest.mark.parametrize("about", ["job", "queue", "pool", "node"])
def test_a_name_that_the_run_lacks_is_refused(about):
    with pytest.raises(ScenarioError, match=f'There is no {about} "nope"'):
        why(run_of(pools=[pool(initial=1)], jobs=[job()]), 0, "nope", about)
