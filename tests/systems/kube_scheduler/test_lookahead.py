"""Scoring several equal pods at once puts each where it would go if it were scored by itself."""

import random

import pytest

from engine import simulate
from engine.systems.kube_scheduler.policy import scheduler
from tests.systems.kube_scheduler.support import node, pods, scenario_of


def busy_cluster(seed):
    draw = random.Random(seed)
    nodes = [node(f"n{number}", draw.choice([4, 16]), draw.choice(["8Gi", "32Gi"])) for number in range(5)]
    nodes[0]["taints"] = ["old:PreferNoSchedule"] if seed % 4 == 3 else []
    jobs = [
        pods(f"j{number}", draw.choice([1, 3, 12]), draw.choice([0.5, 1, 3]), f"{draw.randint(1, 4)}Gi")
        | {"at": draw.randrange(60), "runtime": draw.randint(5, 40), "priority": draw.randint(0, 1), "grace_period": 5}
        for number in range(14)
    ]
    jobs[0]["resources"].pop("memory")  # NodeResourcesFit counts some memory for it all the same.
    strategy = ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")[seed % 3]
    return scenario_of(nodes, jobs, {"scoring_strategy": strategy})


@pytest.mark.parametrize("seed", range(6))
def test_the_log_is_the_same_as_if_every_pod_were_scored_by_itself(seed, monkeypatch):
    scenario = busy_cluster(seed)
    foreseen = simulate(scenario).events
    monkeypatch.setattr(scheduler, "pods_to_foresee", lambda job: 1)
    assert simulate(scenario).events == foreseen
