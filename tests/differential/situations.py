"""Seeded random clusters at the moment of one pass. Every amount is a binary fraction, so floats are exact."""

import random
from collections import Counter
from dataclasses import dataclass

from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.policies import Demand
from engine.simulation.state import MachinePool, Node, NodeState
from engine.simulation.vectors import fits, minus

NOW = 1_000_000
DECISIONS = 500
_IDLE_TIMEOUT = 120
_GI = 2**30


@dataclass
class Situation:
    cluster: Cluster
    queued: Counter[MachinePool]

    @property
    def settings(self):
        return self.cluster.scenario.autoscaler

    def demand(self):
        return [Demand(job, job.spec.count, job.spec.placement_group) for job in self.cluster.jobs.values()]

    def nodes(self):
        """The head, then the workers in the order of their launch."""
        return sorted(self.cluster.nodes(), key=lambda node: (not node.pool.is_head, node.launched_at))

    def named(self, vector, *, among=None):
        """Under Ray's names. Zeros are left out, unless they are `among` a node's resources."""
        amounts = zip(self.cluster.space.amounts(vector).items(), among or vector, strict=True)
        return {{"cpu": "CPU", "gpu": "GPU"}.get(name, name): float(n) for (name, n), kept in amounts if kept}


def situation(seed, version):
    draw = random.Random(seed)
    pools = [_pool(draw, name) for name in draw.sample("pqrs", draw.randint(1, 4))]
    request = [{"count": draw.randint(1, 20), "resources": _ask(draw)} for _ in range(draw.choice([0, 0, 0, 1, 2]))]
    autoscaler = {
        "kind": "ray",
        "version": version,
        "head": {"cpu": draw.choice([0, 0, 4])},
        "idle_timeout": _IDLE_TIMEOUT,
        "max_workers": sum(pool["min"] for pool in pools) + draw.choice([3, 8, 20, 100, 100]),
        "upscaling_speed": draw.choice([None, 0, 0.0001, 0.5, 1, 2.5, 1000, 1000]),
        "target_utilization_fraction": draw.choice([None, None, None, 0, 0.25, 1]),
    }
    jobs = [_job(draw, f"j{index}", version) for index in range(draw.choice([0, 1, 2, 3, 4, 5]))]
    actions = [{"at": 0, "do": "request_resources", "bundles": request}]
    cluster = Cluster(from_data({"pools": pools, "jobs": jobs, "actions": actions, "autoscaler": autoscaler}))
    cluster.standing_request = tuple(
        (cluster.shape(cluster.space.vector(each["resources"]), {}), each["count"]) for each in request
    )
    queued = Counter()
    for pool in cluster.pools_and_head:
        for number in range(1 if pool.is_head else draw.choice([0, 0, 1, 2, 4, 7, 11])):
            if not pool.is_head and version == "v2" and draw.random() < 0.15:
                queued[pool] += 1
            else:
                _add_node(draw, cluster, pool, number)
    return Situation(cluster, queued)


def _ask(draw):
    resources = {"cpu": draw.choice([0, 0.125, 0.5, 1, 1, 1, 1.5, 2, 3, 4, 8])}
    if draw.random() < 0.3:
        resources["gpu"] = draw.choice([0.25, 0.5, 0.75, 1, 2])
    if draw.random() < 0.3:
        resources["memory"] = draw.choice([1, 2, 6, 16]) * _GI
    if draw.random() < 0.1:
        resources["licence"] = 1
    return resources


def _pool(draw, name):
    resources = {"cpu": draw.choice([2, 4, 6, 8, 16, 32])}
    if draw.random() < 0.4:
        resources["gpu"] = draw.choice([1, 2, 4])
    if draw.random() < 0.5:
        resources["memory"] = draw.choice([8, 32, 64]) * _GI
    if draw.random() < 0.2:
        resources["licence"] = draw.choice([1, 3])
    least = draw.choice([0, 0, 0, 1, 3, 7])
    return {
        "name": name,
        "resources": resources,
        "min": least,
        "max": least + draw.choice([0, 2, 5, 12, 30, 30]),
        "priority": draw.choice([0, 0, 1, 2]),
        "labels": {"zone": draw.choice("abc"), "spot": draw.choice("yn")} if draw.random() < 0.6 else {},
        "idle_timeout": draw.choice([None, None, None, 10, 600]),
    }


def _job(draw, name, version):
    counts = [1, 2, 5, 13, 40, 90, *([700, 1200] if version == "v1" else [])]  # v1 sees only 1,000.
    job = {"name": name, "resources": _ask(draw), "count": draw.choice(counts)}
    if draw.random() < 0.35:
        job["placement_group"] = draw.choice(["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"])
        job["count"] = draw.randint(1, 8)
    if draw.random() < 0.25:
        job["label_selector"] = {"zone": draw.choice(["a", "!a", "in(a,b)", "!in(b,c)"])}
        if draw.random() < 0.3:
            job["label_selector"]["spot"] = "!y"
    return job


def _add_node(draw, cluster, pool, number):
    name = f"{pool.spec.name}-{number}"
    launched_at = number * 1000 + draw.randrange(1000)
    labels = pool.machine.labels
    kind = cluster.kinds.of(pool, name, labels, pool.spec.taints)
    node = pool.nodes[name] = Node(name, pool, pool.index * 100 + number, launched_at, pool.capacity, kind, labels)
    if pool.is_head or draw.random() < 0.8:
        node.state = NodeState.READY
        node.idle_since = NOW - 1000 * draw.choice([_IDLE_TIMEOUT, draw.randint(1, 900), draw.randint(1, 900)])
        for _ in range(draw.choice([0, 0, 1, 4])):
            booked = cluster.space.vector(_ask(draw))
            if fits(booked, node.free):
                node.free, node.idle_since = minus(node.free, booked), None
