import pytest

from engine import ScenarioError, parse_scenario, simulate
from engine.run import Run, build
from tests.support import run_checked

LINE = "{pools: [{name: n, resources: {cpu: 1, gpu: 1}, initial: 1}], jobs: [{name: j, count: 20, runtime: 3m}]}"


def test_a_run_with_no_duration_ends_with_its_last_change():
    assert run_checked(LINE).summary() == {
        "cost": 0,
        "duration": 3600,
        **{"running": 0, "pending": 0, "completed": 20, "preempted": 0, "evicted": 0, "cancelled": 0, "rejected": 0},
        "wait_mean": 9.5 * 180,
        "wait_p95": 18 * 180,
        "wait_max": 19 * 180,
        "resource_hours": {"cpu": 1, "gpu": 0},
        **{"restarted": 0, "restarts": 0, "lost_hours": {"cpu": 0, "gpu": 0}},
    }


def test_an_ask_that_never_starts_waits_until_the_end_of_the_run():
    summary = run_checked("""
        duration: 100s
        pools: [{name: n, resources: {gpu: 1}, initial: 1}]
        jobs: [{name: j, at: 20s, count: 4, resources: {gpu: 0.5}}]
    """).summary()
    assert (summary["wait_mean"], summary["wait_p95"], summary["pending"]) == (40, 80, 2)
    assert summary["resource_hours"] == {"gpu": pytest.approx(80 / 3600)}


def test_a_snapshot_includes_what_happens_at_its_own_time():
    before, at = run_checked(LINE).snapshots(["179.999s", "3m"])
    assert (before["jobs"]["j"]["completed"], at["jobs"]["j"]["completed"], at["jobs"]["j"]["running"]) == (0, 1, 1)


def test_asking_about_a_later_time_prolongs_a_run_that_has_no_duration():
    assert simulate(parse_scenario(LINE), "2h").duration == 7200


def test_a_time_past_the_duration_is_refused():
    with pytest.raises(ScenarioError, match=r"2m is past the end\. Use 1m or less"):
        run_checked("duration: 1m").snapshot("2m")


def test_a_reservation_does_not_prolong_a_run():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 2}, initial: 2}]
        jobs: [{name: small, count: 2}, {name: large, at: 1s, resources: {cpu: 2}}]
    """)
    assert run.duration == 1


def test_every_pool_job_and_queue_has_an_entry_before_anything_arrives():
    snapshot = run_checked("""
        pools: [{name: n, resources: {cpu: 1}}]
        scheduler: {queues: [{path: root.Org.a}]}
        jobs: [{name: j, at: 1m}]
    """).snapshot(0)
    assert list(snapshot["queues"]) == ["root", "root.org", "root.org.a", "root.default"]
    assert (snapshot["jobs"]["j"]["pending"], snapshot["pools"]["n"]["ready"]) == (0, 0)
    assert snapshot["queues"]["root.org"]["allocated"] == snapshot["queues"]["root.org"]["reported"] == {"cpu": 0}


def test_tenths_of_a_core_add_up_exactly():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 3}, initial: 1}]
        jobs: [{name: j, count: 31, resources: {cpu: 100m}}]
    """)
    assert run.snapshot()["queues"]["root"]["allocated"] == {"cpu": 3}


def test_a_run_that_reaches_the_event_limit_stops_says_so_and_keeps_what_it_has():
    simulation = build(parse_scenario(LINE))
    simulation.event_limit = 11
    simulation.run()
    run = Run(simulation)
    assert "stopped at 12m" in run.stop_notice
    assert run.summary()["completed"] == 4


def test_passes_that_log_nothing_reach_the_event_limit_too():
    scenario = parse_scenario("""
        duration: 3650d
        pools: [{name: n, resources: {cpu: 4}, max: 3}]
        autoscaler: {kind: ray, interval: 1ms}
        faults: {never_join_chance: 0.99}
        jobs: [{name: a, count: 20}]
    """)
    simulation = build(scenario)
    simulation.event_limit = 500
    simulation.run()
    assert Run(simulation).stopped_early
    assert len(simulation.events) < 500
