import pytest

from engine.simulation.events import AskPlaced, AskPreempted
from tests.support import events_of, run_checked, seconds


def spark(driver="", executors="runtime: 20m", fails="small-1"):
    return run_checked(f"""
        pools:
          - {{name: small, resources: {{cpu: 1}}, initial: 2}}
          - {{name: large, resources: {{cpu: 4}}, initial: 3}}
        jobs:
          - {{name: driver, application: etl, driver: true, runtime: 21m, {driver}}}
          - {{name: executors, application: etl, at: 1m, count: 2, resources: {{cpu: 4}}, {executors}}}
        actions: [{{at: 10m, do: fail_node, node: {fails}}}]
    """)


def test_an_application_that_loses_its_driver_starts_again_and_its_work_is_counted_as_lost():
    run = spark()
    summary = run.summary()
    assert seconds(events_of(run, AskPlaced, job="executors", placeholder=False)) == [60, 60, 660, 660]
    assert [summary[name] for name in ("restarts", "evicted", "restarted", "completed")] == [1, 1, 2, 3]
    assert summary["lost_hours"] == {"cpu": pytest.approx((10 + 8 * 9) / 60)}
    assert run.duration == 31 * 60


def test_work_that_executors_had_finished_is_lost_too():
    assert spark(executors="runtime: 3m").summary()["lost_hours"] == {"cpu": pytest.approx((10 + 8 * 3) / 60)}


def test_losing_an_executor_restarts_only_that_executor():
    summary = spark(fails="large-1").summary()
    assert (summary["restarts"], summary["lost_hours"]) == (0, {"cpu": pytest.approx(4 * 9 / 60)})


def test_a_dropped_driver_ends_its_application():
    summary = spark(driver="on_preempt: drop").summary()
    assert [summary[name] for name in ("restarts", "cancelled", "completed", "duration")] == [0, 2, 0, 600]
    assert summary["lost_hours"] == {"cpu": pytest.approx((10 + 8 * 9) / 60)}


def test_yunikorn_takes_a_driver_last_although_it_is_the_newest():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 2}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 2}}, {path: root.b}]}
        jobs:
          - {name: executor, queue: root.b, application: etl, gang: false}
          - {name: driver, queue: root.b, application: etl, driver: true}
          - {name: owner, queue: root.a, at: 1s, count: 2}
    """)
    assert [event.job for event in events_of(run, AskPreempted)] == ["executor", "driver"]
    assert run.summary()["restarts"] == 1
