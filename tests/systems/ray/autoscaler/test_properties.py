"""Seeded random clusters in which nodes also come and go by hand, under both schedulers."""

import random
from collections import Counter

import pytest

from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.events import NodeLaunched
from engine.simulation.simulation import Simulation
from engine.systems.ray.causes import LaunchedFromQueue
from engine.systems.ray.policy.autoscaler import ray_autoscaler
from engine.systems.ray.policy.scheduler.scheduler import RayScheduler
from engine.systems.yunikorn.policy import yunikorn
from tests.support import events_of, in_words, run_checked
from tests.systems.ray.autoscaler.support import job, pool, request

SEEDS = range(120)
RELEASES = ["v2", "v2", "v2", "v1", "1.3", "1.0", "v1"]


def random_scenario(seed, duration):
    draw = random.Random(seed)
    pick, version = draw.choice, RELEASES[seed % len(RELEASES)]

    def resources():
        return {"cpu": pick([0, 0.1, 1, 1, 3, 4]), "gpu": pick([0, 0, 0, 0.75, 1])}

    pools = [
        pool(f"p{n}", {"cpu": pick([4, 4, 8]), "gpu": pick([0, 3])}, min=pick([0, 0, 1]), max=pick([2, 6, 20]))
        | {"initial": pick([0, 1, 4]), "boot_time": pick([0, 7, 90, 90, 4000]), "priority": pick([0, 1])}
        | {"idle_timeout": pick([None, 0, 45]), "labels": {"zone": pick("ab")}}
        for n in range(1 if version == "1.0" else draw.randint(1, 3))
    ]
    jobs = [
        job(f"j{n}", pick([1, 3, 5, 20]), resources(), at=draw.randint(0, 400), runtime=pick(["forever", 0, 33, 200]))
        | {"placement_group": pick([None, None, None, "PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"])}
        | {"label_selector": pick([{}, {}, {"zone": "a"}]), "repeat": pick([None, None, {"every": 70, "times": 3}])}
        | {"grace_period": pick([0, 12]), "on_preempt": pick(["requeue", "requeue", "drop"])}
        | {"children": pick([None, None, None, {"count": 2, "runtime": 20, "wait": pick([True, False])}])}
        | {"keeps_result": pick([False, False, False, True])}
        for n in range(draw.randint(1, 4))
    ]
    actions = [
        pick(
            [
                {"do": "cancel", "job": "j0"},
                {"do": "scale", "pool": "p0", "to": draw.randint(0, 8)},
                {"do": "fail_node", "node": f"p0-{draw.randint(1, 4)}"},
                request(pick([0, 3, 12]), resources=resources()),
            ]
        )
        | {"at": draw.randint(0, 600)}
        for _ in range(draw.randint(0, 4))
    ]
    autoscaler = {"kind": "ray", "version": version, "head": {"cpu": pick([0, 2])}, "max_workers": pick([None, 3, 9])}
    autoscaler |= {
        "upscaling_speed": pick([0, 0.5, 1000]),
        "idle_timeout": pick([0, 20, 300]),
        "interval": pick([5, 30]),
    }
    scheduler = {"kind": pick(["ray", "ray", "yunikorn"])}
    parts = {"pools": pools, "jobs": jobs, "actions": actions, "autoscaler": autoscaler, "scheduler": scheduler}
    return from_data({"seed": seed, "duration": duration, **parts})


def never_sleeping(cluster):
    autoscaler = ray_autoscaler(cluster)
    autoscaler.next_wake = lambda now: now + 1
    return autoscaler


def log(scenario, autoscaler):
    cluster = Cluster(scenario)
    scheduler = yunikorn if scenario.scheduler_kind == "yunikorn" else RayScheduler
    simulation = Simulation(cluster, scheduler(cluster), autoscaler(cluster))
    simulation.run()
    return simulation.events


@pytest.mark.parametrize("seed", SEEDS)
def test_skipping_passes_gives_the_same_log_as_running_every_one(seed):
    scenario = random_scenario(seed, "90m" if seed % 4 == 0 else "20m")
    assert log(scenario, ray_autoscaler) == log(scenario, never_sleeping)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_settles_within_its_limits_and_every_cause_has_words(seed):
    scenario = random_scenario(seed, None)
    result = run_checked(scenario)
    assert not result.stopped_early
    assert all(in_words(result, event.cause) for event in result.events if hasattr(event, "cause"))
    if scenario.autoscaler.version != "v2":  # The older ones leave some nodes above a max.
        return
    passes = Counter(
        event.time for event in events_of(result, NodeLaunched) if isinstance(event.cause, LaunchedFromQueue)
    )
    assert max(passes.values(), default=0) <= 10
    sizes = {name: each["ready"] + each["booting"] for name, each in result.snapshot()["pools"].items()}
    assert all(sizes[each.name] <= each.max for each in scenario.pools)
    assert sum(sizes.values()) <= (scenario.autoscaler.max_workers or sum(sizes.values()))
