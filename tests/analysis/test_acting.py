import pytest

from engine import ScenarioError, dump_scenario, load_scenario, parse_scenario, simulate
from engine.analysis.acting import act, changed_limits, job_to_copy, jobs_to_cancel, nodes_up, queues_at, treatment_of
from engine.scenario.model.queues import Queue
from tests.support import run_checked

NOON = 12 * 3_600_000


@pytest.fixture(scope="module")
def day():
    return simulate(load_scenario("three-teams"))


def until(run, time):
    return [event for event in run.events if event.time <= time]


@pytest.mark.parametrize(
    ("section", "entry"),
    [
        ("jobs", {"name": "extra", "queue": "root.serving", "count": 9, "resources": {"gpu": 1, "fpga": 0}}),
        ("actions", {"do": "scale", "pool": "large", "to": 0}),
        ("actions", {"do": "fail_node", "node": "large-1"}),
        ("actions", {"do": "set_queue", "queue": "root.research", "guaranteed": {}, "max": {"gpu": 2}}),
    ],
)
def test_an_act_leaves_the_past_as_it_was_and_happens_one_tick_later(day, section, entry):
    scenario = act(day, NOON, section, entry)
    after = simulate(scenario)
    assert until(after, NOON) == until(day, NOON)
    assert len(until(after, NOON + 1)) > len(until(day, NOON + 1))
    assert parse_scenario(dump_scenario(scenario)) == scenario


@pytest.mark.parametrize(("duration", "longer"), [("duration: 20m", 1500), ("duration: 0s", 60), ("", None)])
def test_an_act_at_the_very_end_still_happens(duration, longer):
    run = run_checked(f"{duration}\npools: [{{name: a, resources: {{cpu: 1}}, initial: 2}}]")
    after = simulate(act(run, run.end, "actions", {"do": "fail_node", "node": "a-1"}))
    assert after.scenario.duration == longer
    assert nodes_up(after, run.end) == ["a-1", "a-2"]
    assert nodes_up(after, run.end + 1) == ["a-2"]


def test_a_run_that_was_cut_off_cannot_be_acted_on_at_its_end():
    run = run_checked("jobs: [{name: j}]")
    run.stopped_early = True
    with pytest.raises(ScenarioError, match="event limit"):
        act(run, run.end, "actions", {"do": "cancel", "job": "j"})


def test_an_act_that_breaks_a_rule_is_refused(day):
    with pytest.raises(ScenarioError, match="above the max of pool large"):
        act(day, NOON, "actions", {"do": "scale", "pool": "large", "to": 999})


def test_a_queue_has_the_limits_of_earlier_acts(day):
    after = simulate(act(day, NOON, "actions", {"do": "set_queue", "queue": "root.research", "max": {"gpu": 70}}))
    assert queues_at(after, NOON) == day.scenario.queue_tree()
    assert queues_at(after, NOON + 1)["root.research"].max == {"gpu": 70}


def test_a_copy_of_a_job_is_treated_like_it_and_is_an_application_of_its_own():
    run = run_checked("""
        duration: 5m
        pools: [{name: gpu, resources: {cpu: 8}, initial: 1, taints: [gpu], labels: {zone: a}}]
        jobs:
          - {name: driver, application: app, driver: true}
          - {name: train, application: app, tolerations: [gpu], label_selector: {zone: a}, priority: 5,
             grace_period: 30s, checkpoint_every: 1m}
    """)
    like = job_to_copy(run.scenario, "root.default")
    after = simulate(act(run, 1000, "jobs", treatment_of(run.scenario, like) | {"name": "extra", "count": 2}))
    copy = after.scenario.jobs[-1]
    assert after.snapshot(60)["jobs"]["extra"]["running"] == 2
    assert (copy.label_selector, copy.priority, copy.grace_period, copy.checkpoint_every) == ({"zone": "a"}, 5, 30, 60)
    assert (copy.application, bool(copy.gang)) == (None, True)


QUEUE = Queue(path="root.a", guaranteed={"gpu": 2}, max={"gpu": 8}, max_applications=3)


@pytest.mark.parametrize(
    ("limits", "stored"),
    [
        (({"gpu": 4}, {"gpu": 8}, 3), {"guaranteed": {"gpu": 4}}),
        (({"gpu": 0}, {"gpu": 8}, 3), {"guaranteed": {}}),
        (({"gpu": 2}, {}, 3), {"max": {}}),
        (({"gpu": 2}, {"gpu": 0, "cpu": 1}, 3), {"max": {"gpu": 0, "cpu": 1}}),
        (({"gpu": 2}, {"gpu": 8}, None), {"max_applications": 0}),
    ],
)
def test_only_the_limits_that_were_changed_are_stored(limits, stored):
    assert changed_limits(QUEUE, *limits) == stored


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (({"gpu": 2}, {"gpu": 0}, 3), "would lift the limit"),
        (({"gpu": 2}, {"gpu": 8}, 0), "no limit"),
        (({"gpu": 2}, {"gpu": 8}, 3), "already has"),
    ],
)
def test_a_limit_of_zero_that_would_be_no_limit_is_refused_and_so_is_no_change(limits, words):
    with pytest.raises(ScenarioError, match=words):
        changed_limits(QUEUE, *limits)


def test_only_jobs_with_work_in_hand_or_to_come_can_be_cancelled():
    run = run_checked("""
        duration: 5m
        pools: [{name: a, resources: {cpu: 8}, initial: 1}]
        jobs: [{name: later, at: 4m}, {name: done, runtime: 1s}, {name: gone, repeat: {every: 1m}}, {name: busy}]
        actions: [{at: 10s, do: cancel, job: gone}]
    """)
    assert list(jobs_to_cancel(run, 60_000)) == ["busy", "later"]
