from engine.simulation.events import NodeRemoved
from engine.systems.cluster_autoscaler.causes import BackingOff, NeverReady
from tests.support import events_of
from tests.systems.cluster_autoscaler.support import launches, notes, removals, run

SLOW = """
pools: [{name: slow, resources: {cpu: 1}, boot_time: 20m}]
jobs:
  - {name: j}
"""


def minutes(entries):
    return [entry[0] / 60 for entry in entries]


def test_a_slow_node_is_given_up_and_its_pool_backs_off_for_5m_doubling_to_30m():
    result = run(SLOW + "duration: 3h")
    assert minutes(launches(result)) == [0, 20, 45, 80, 125, 170]
    assert minutes(removals(result)) == [15, 35, 60, 95, 140]
    assert [cause.backoff / 60 for _, cause in notes(result, BackingOff)] == [5, 10, 20, 30, 30]
    assert events_of(result, NodeRemoved)[0].cause == NeverReady(900)


def test_a_node_that_takes_exactly_the_time_allowed_arrives():
    result = run(SLOW, max_node_provision_time="20m")
    assert (launches(result), removals(result)) == ([(0, "slow", 1)], [])


def test_another_pool_takes_over_in_the_pass_that_gives_up():
    result = run(
        """
        pools:
          - {name: slow, resources: {cpu: 1}, boot_time: 20m, priority: 1}
          - {name: quick, resources: {cpu: 1}, boot_time: 1m}
        jobs: [{name: j, count: 2}]
        """,
        expander="priority",
        max_workers=2,
    )
    assert launches(result) == [(0, "slow", 2), (900, "quick", 2)]


def test_launches_that_fail_during_a_backoff_do_not_double_it():
    result = run(SLOW + "  - {name: later, at: 2m}\nduration: 30m")
    assert notes(result, BackingOff) == [(900, BackingOff("slow", 300)), (1020, BackingOff("slow", 300))]
    assert launches(result)[2:] == [(1320, "slow", 2)]


def test_a_failure_is_forgotten_after_three_hours():
    result = run(SLOW + "  - {name: later, at: 4h}\nactions: [{at: 40m, do: cancel, job: j}]\nduration: 4h20m")
    assert [cause.backoff / 60 for _, cause in notes(result, BackingOff)] == [5, 10, 5]


def test_retries_that_must_fail_do_not_keep_a_run_alive():
    result = run(SLOW)
    assert (result.stopped_early, result.duration) == (False, 900)


def test_slow_pools_do_not_keep_a_run_alive_by_taking_turns():
    result = run(
        """
        pools: [{name: a, resources: {cpu: 1}, boot_time: 2h}, {name: b, resources: {cpu: 1}, boot_time: 2h}]
        jobs: [{name: j}]
        """,
        max_node_provision_time="1h",
    )
    assert (minutes(launches(result)), result.duration) == ([0, 60], 7200)


def test_retries_go_on_while_other_work_is_to_come_or_to_finish():
    result = run("""
        pools: [{name: slow, resources: {cpu: 1}, boot_time: 20m}, {name: gpu, resources: {gpu: 1}, min: 1}]
        jobs: [{name: j}, {name: other, at: 30m, runtime: 30m, resources: {gpu: 1}}]
    """)
    assert minutes(launches(result)) == [0, 20, 45]
