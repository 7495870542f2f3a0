import pytest

from engine import load_scenario, simulate
from engine.simulation.events import AskPreempted
from tests.support import events_of, run_checked, seconds


def test_victims_that_exceed_the_ask_in_one_resource_end_the_list_too_early():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 4, memory: 16Gi}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 4}}, {path: root.b}]}
        jobs:
          - {name: filler, queue: root.b, count: 4, resources: {cpu: 1, memory: 2Gi}}
          - {name: owner, queue: root.a, at: 1s, resources: {cpu: 4, memory: 1Gi}}
    """)
    jobs = run.snapshot()["jobs"]
    assert (jobs["filler"]["preempted"], jobs["owner"]["pending"]) == (1, 1)


def test_free_room_is_not_credited_so_victims_must_add_up_to_the_whole_ask():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 4}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 4}}, {path: root.b}]}
        jobs: [{name: filler, queue: root.b}, {name: owner, queue: root.a, at: 1s, resources: {cpu: 4}}]
    """)
    assert not events_of(run, AskPreempted)


def test_a_guarantee_that_names_none_of_the_asks_resources_does_not_limit_it():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 4, gpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {gpu: 1}}, {path: root.b}]}
        jobs: [{name: filler, queue: root.b, count: 4}, {name: owner, queue: root.a, at: 1s, count: 4}]
    """)
    assert run.snapshot()["jobs"]["owner"]["running"] == 4


def test_a_victim_that_finishes_within_its_grace_period_counts_as_completed_only():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 1}}, {path: root.b}]}
        jobs: [{name: filler, queue: root.b, runtime: 40s, grace_period: 30s}, {name: owner, queue: root.a, at: 1s}]
    """)
    filler = run.snapshot()["jobs"]["filler"]
    assert seconds(events_of(run, AskPreempted)) == [31]
    assert (filler["completed"], filler["preempted"], filler["pending"]) == (1, 0, 0)


@pytest.mark.parametrize(("guarantee", "grace", "held"), [(50, "30s", 50), (60, "30s", 75), (60, "0s", 60)])
def test_with_a_grace_period_a_wave_of_preemption_can_overshoot_the_guarantee(guarantee, grace, held):
    settings = {"scheduler.queues[root.a].guaranteed.gpu": guarantee, "jobs[filler].grace_period": grace}
    run = simulate(load_scenario("gpu-preemption", settings))
    assert run.snapshot()["queues"]["root.a"]["allocated"]["gpu"] == held


def quota_run(queues, jobs, actions):
    changes = [f"{{at: {at}, do: set_queue, queue: root.a, max: {{cpu: {cpu}}}}}" for at, cpu in actions]
    return run_checked(f"""
        duration: 5m
        pools: [{{name: n, resources: {{cpu: 20}}, initial: 1}}]
        scheduler:
          quota_preemption: true
          queues: [{{path: root, properties: {{preemption.quota.delay: 1m}}}}, {queues}]
        jobs: [{jobs}]
        actions: [{", ".join(changes)}]
    """)


@pytest.mark.parametrize(
    ("actions", "cuts"),
    [
        pytest.param([("10s", 8), ("40s", 7)], [70] * 3, id="a second lowering keeps the first deadline"),
        pytest.param([("10s", 8), ("40s", 10)], [], id="the timer is dropped once use is within the max"),
    ],
)
def test_quota_preemption_keeps_one_timer_for_a_queue(actions, cuts):
    run = quota_run("{path: root.a, max: {cpu: 10}}", "{name: j, queue: root.a, count: 12}", actions)
    assert seconds(events_of(run, AskPreempted)) == cuts


def test_giving_a_max_to_a_queue_that_had_none_cuts_nothing():
    run = quota_run("{path: root.a}", "{name: j, queue: root.a, count: 22}", [("10s", 5)])
    assert run.snapshot()["jobs"]["j"]["running"] == 20


def test_quota_preemption_waits_until_the_queue_has_a_pending_ask():
    jobs = "{name: j, queue: root.a, count: 10}, {name: late, queue: root.a, at: 2m}"
    run = quota_run("{path: root.a, max: {cpu: 10}}", jobs, [("10s", 9)])
    assert seconds(events_of(run, AskPreempted)) == [120]


def test_a_parents_excess_is_split_by_each_childs_use_above_its_guarantee():
    queues = "{path: root.a, max: {cpu: 12}}, {path: root.a.x, guaranteed: {cpu: 4}}, {path: root.a.y}"
    jobs = "{name: x, queue: root.a.x, count: 6}, {name: y, queue: root.a.y, at: 1s, count: 7}"
    snapshot = quota_run(queues, jobs, [("10s", 8)]).snapshot("70s")
    assert [job["preempted"] for job in snapshot["jobs"].values()] == [1, 3]
