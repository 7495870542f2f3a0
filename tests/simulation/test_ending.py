"""Where a run with no duration ends, when faults never do."""

import random

import pytest

from engine import simulate
from engine.notation.durations import ticks
from engine.run import Run, build
from engine.scenario.checks.validation import from_data
from engine.scenario.editing.paths import with_settings

HOUR, DAY = 3600, 86400
AUTOSCALERS = {
    "cluster-autoscaler": {"kind": "cluster-autoscaler"},
    "karpenter": {"kind": "karpenter"},
    "vertex": {"kind": "vertex"},
    **{f"ray {version}": {"kind": "ray", "version": version} for version in ("v2", "v1", "1.3", "1.0")},
}
every_autoscaler = pytest.mark.parametrize("autoscaler", AUTOSCALERS)


def scenario(autoscaler, jobs, faults, seed=0, **pool):
    pool = {"name": "p", "resources": {"cpu": 4}, "min": 1, "max": 40, "boot_time": "3m", "spot": True} | pool
    return from_data(
        {"seed": seed, "pools": [pool], "autoscaler": AUTOSCALERS[autoscaler], "jobs": jobs, "faults": faults}
    )


def job(name, count, runtime, **more):
    return {"name": name, "count": count, "runtime": runtime, "resources": {"cpu": 2}, **more}


@every_autoscaler
@pytest.mark.parametrize("seed", range(3))
def test_faults_do_not_keep_a_run_going_and_finite_work_gets_done(autoscaler, seed):
    draw = random.Random(f"{autoscaler} {seed}")
    faults = {
        "spot_lifetime": draw.choice(["30m", "1h"]),
        "no_capacity_chance": draw.choice([0, 0.3]),
        "never_join_chance": draw.choice([0, 0.1]) if autoscaler in ("karpenter", "cluster-autoscaler") else 0,
    }
    batch = job("batch", draw.randint(1, 4), draw.choice(["5m", "20m"]), stops_as_a_whole=draw.random() < 0.5)
    endless = scenario(
        autoscaler,
        [batch | {"checkpoint_every": "5m"}, job("web", 50, "forever")],
        faults,
        seed,
        min=30 if autoscaler == "ray 1.0" else 1,
    )
    run = simulate(endless)
    assert run.stop_notice is None
    assert run.duration < DAY
    assert run.snapshot()["jobs"]["batch"]["completed"] == batch["count"]
    assert simulate(with_settings(endless, {"duration": run.duration})).snapshot() == run.snapshot()


@every_autoscaler
@pytest.mark.parametrize("fault", ["no_capacity_chance", "never_join_chance"])
def test_failing_launches_do_not_keep_a_run_of_endless_asks_going(autoscaler, fault):
    run = simulate(scenario(autoscaler, [job("web", 60, "forever")], {fault: 0.99}))
    assert not run.stopped_early
    assert run.duration < 6 * HOUR


def test_launches_that_cannot_succeed_end_the_run_with_its_work_undone():
    slow = scenario("karpenter", [job("batch", 1, "10m")], {"boot_time_spread": 0.01}, min=0, boot_time="20m")
    run = simulate(slow)
    assert (run.stopped_early, run.summary()["pending"]) == (False, 1)
    assert run.duration < HOUR


@pytest.mark.parametrize("autoscaler", ["cluster-autoscaler", "karpenter", "ray v2"])
def test_launches_that_seldom_succeed_are_tried_until_the_work_is_done(autoscaler):
    run = simulate(scenario(autoscaler, [job("batch", 1, "10m")], {"no_capacity_chance": 0.97}, min=0))
    assert run.summary()["completed"] == 1


def test_a_job_that_is_interrupted_many_times_still_finishes():
    run = simulate(scenario("cluster-autoscaler", [job("long", 1, "4h")], {"spot_lifetime": "1h"}, min=0))
    assert run.summary()["completed"] == 1
    assert run.summary()["evicted"] > 5


def test_a_long_idle_timeout_runs_out_although_other_nodes_keep_being_interrupted():
    pools = [
        {"name": "spot", "resources": {"cpu": 2}, "min": 20, "max": 20, "boot_time": "3m", "spot": True},
        {"name": "gpu", "resources": {"gpu": 1}, "initial": 1, "max": 1},
    ]
    autoscaler = {"kind": "ray", "idle_timeout": "5h"}
    run = simulate(from_data({"pools": pools, "autoscaler": autoscaler, "faults": {"spot_lifetime": "20m"}}))
    assert run.snapshot()["pools"]["gpu"]["terminated"] == 1
    assert run.duration < 5.1 * HOUR


def test_a_job_that_outlasts_every_node_ends_the_run_with_a_note():
    run = simulate(scenario("karpenter", [job("long", 1, "2h")], {}, min=0, expire_after="1h"))
    assert not run.stopped_early
    assert run.duration < 4 * HOUR
    assert "long" in run.stop_notice


def test_drains_that_keep_being_undone_end_the_run_with_a_note():
    sizes = [(4, 1, "1Gi"), (3, 4, "3Gi"), (1, 5, "2Gi")]
    data = {
        "pools": [{"name": "p", "resources": {"cpu": 8, "memory": "8Gi"}, "max": 20, "initial": 5}],
        "autoscaler": {"kind": "cluster-autoscaler", "scale_down_utilization_threshold": 0.9},
        "jobs": [
            job(f"j{cpu}", count, "forever", resources={"cpu": cpu, "memory": size}) for count, cpu, size in sizes
        ],
    }
    run = simulate(from_data(data))
    assert run.duration < HOUR
    assert "draining" in run.stop_notice
    assert simulate(from_data(data | {"duration": "10h"})).summary()["evicted"] > 10 * run.summary()["evicted"]


def test_asking_about_a_later_time_plays_the_faults_until_then():
    endless = scenario("cluster-autoscaler", [job("web", 60, "forever")], {"spot_lifetime": "30m"})
    run, later = simulate(endless), simulate(endless, "5h")
    assert run.duration < HOUR
    assert later.events[: len(run.events)] == run.events
    assert later.snapshot()["pools"]["p"]["terminated"] > 200


def test_a_timer_of_weeks_is_not_waited_for_through_endless_faults():
    scenario = {
        "pools": [
            {"name": "p", "resources": {"cpu": 10}, "initial": 100, "max": 100, "boot_time": "9m", "spot": True},
            {"name": "unneeded", "resources": {"cpu": 1}, "initial": 1, "taints": ["other"]},
        ],
        "autoscaler": {"kind": "cluster-autoscaler", "scale_down_unneeded_time": "30d"},
        "jobs": [{"name": "web", "count": 1000}],
        "faults": {"spot_lifetime": "1h"},
    }
    simulation = build(from_data(scenario))
    simulation.run()
    run = Run(simulation, 0)
    assert simulation.now < ticks(24 * 3600)
    assert run.duration < 3600
    assert "longer timer" in run.stop_notice
