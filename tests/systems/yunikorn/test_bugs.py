from engine import load_scenario, simulate
from engine.analysis.idle_faults import idle_faults
from engine.simulation.events import AskPreempted, NodeReserved, Noted
from engine.systems.yunikorn.causes import VictimShared
from tests.support import events_of, run_checked


def incident(**settings):
    return simulate(load_scenario("yunikorn-2270", settings))


def test_under_2270_ten_asks_choose_one_victim_and_reserve_nothing():
    run = incident(duration="2m")
    shared = [event for event in events_of(run, Noted, time=90_000) if isinstance(event.cause, VictimShared)]
    assert (len(events_of(run, AskPreempted, time=90_000)), len(shared)) == (1, 9)
    assert not events_of(run, NodeReserved)
    assert idle_faults(run) == []


def test_2270_without_a_grace_period_has_no_effect_and_the_run_says_why():
    run = incident(**{"jobs[filler].grace_period": 0})
    (note,) = idle_faults(run)
    assert run.snapshot()["queues"]["root.a"]["running"] == 100
    assert "YUNIKORN-2270 had no effect" in note.message
    assert "grace_period" in note.message


def test_2270_settles_without_a_duration():
    assert incident(duration=None).snapshot()["queues"]["root.a"]["running"] == 91


def race(count, chance=1, rest=""):
    return run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 40}}, initial: 1}}]
        scheduler:
          bugs: [YUNIKORN-2950]
          race_chance: {chance}
          queues: [{{path: root.a, max: {{cpu: 10}}}}]
        jobs: [{{name: j, queue: root.a, count: {count}, runtime: 1m}}]
        {rest}
    """)


def test_under_2950_a_queue_ends_up_reporting_its_max_while_nothing_runs():
    queues = race(300, chance=0.2).snapshot()["queues"]
    leaf = queues["root.a"]
    assert (leaf["allocated"], leaf["reported"], leaf["running"]) == ({"cpu": 0}, {"cpu": 10}, 0)
    assert leaf["pending"] > 0
    assert 0 < queues["root"]["reported"]["cpu"] < 10


def test_2950_without_a_backlog_has_no_effect_and_the_run_says_why():
    run = race(10)
    (note,) = idle_faults(run)
    assert run.snapshot()["queues"]["root.a"]["reported"] == {"cpu": 0}
    assert "backlog" in note.message


def test_a_restart_cures_2950_until_the_race_strikes_again():
    run = race(21, rest="actions: [{at: 10m, do: restart_scheduler}]")
    stuck, cured = (snapshot["queues"]["root.a"] for snapshot in run.snapshots(["9m", "10m"]))
    assert (stuck["running"], stuck["pending"], stuck["reported"]) == (0, 10, {"cpu": 10})
    assert (cured["running"], cured["pending"], cured["reported"]) == (10, 0, {"cpu": 10})
    assert run.snapshot()["queues"]["root.a"]["reported"] == {"cpu": 0}


def test_phantom_use_counts_towards_a_guarantee_so_the_queue_cannot_preempt():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 8}, initial: 1}]
        scheduler:
          bugs: [YUNIKORN-2950]
          race_chance: 1
          queues: [{path: root.a, guaranteed: {cpu: 1}}, {path: root.b}]
        jobs:
          - {name: churn, queue: root.a, runtime: 1s, repeat: {every: 1s, times: 2}}
          - {name: filler, queue: root.b, at: 5s, count: 8}
          - {name: owner, queue: root.a, at: 10s}
    """)
    assert (run.snapshot("5m")["jobs"]["owner"]["pending"], events_of(run, AskPreempted)) == (1, [])
