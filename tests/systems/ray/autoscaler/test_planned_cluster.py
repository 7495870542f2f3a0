"""Deciding once for a lot of nodes, against the plain rule: one node and one ask at a time."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.state import MachinePool
from engine.systems.ray.causes import ForAsks
from engine.systems.ray.policy.autoscaler.bin_packing import Need, as_floats, packing_order, score
from engine.systems.ray.policy.autoscaler.node_sets import NodeSet
from engine.systems.ray.policy.autoscaler.planned_cluster import PlannedCluster
from tests.systems.ray.autoscaler.support import job, pool


@dataclass(eq=False)
class Plain:
    pool: MachinePool
    free: tuple
    took: list = field(default_factory=list)


def filled(node, asks):
    copy, others = Plain(node.pool, node.free), []
    for need in asks:
        has_room = all(amount <= room for amount, room in zip(need.amounts, copy.free, strict=True))
        if has_room and node.pool in need.shape.pools and not (need.one_per_node and need in copy.took):
            copy.free = tuple(room - amount for amount, room in zip(need.amounts, copy.free, strict=True))
            copy.took.append(need)
        else:
            others.append(need)
    return copy, others


def fill_best(cluster, candidates, asks):
    """Takes the best candidate out of the list."""

    def rank(node):
        copy = tries[node][0]
        shapes = frozenset(need.shape for need in copy.took)
        suits = score(as_floats(node.pool.capacity), copy.free, shapes, cluster.space.index.get("gpu"))
        return suits, node.pool.spec.priority

    tries = {node: filled(node, asks) for node in candidates}
    best = max((node for node in candidates if tries[node][0].took), key=rank, default=None)
    if best is None:
        return None, asks
    candidates.remove(best)
    return tries[best]


def plain_fit(cluster, nodes, asks):
    done, waiting = [], list(nodes)
    while (outcome := fill_best(cluster, waiting, asks))[0]:
        done.append(outcome[0])
        asks = outcome[1]
    done += waiting

    def empty_nodes(pools):
        sizes = Counter(node.pool for node in done)
        return [Plain(each, as_floats(each.capacity)) for each in pools if sizes[each] < each.spec.max]

    empty = empty_nodes(cluster.pools.values())
    while len(done) < cluster.scenario.autoscaler.max_workers and (outcome := fill_best(cluster, empty, asks))[0]:
        done.append(outcome[0])
        asks = outcome[1]
        empty += empty_nodes([outcome[0].pool])
    return done, asks


def random_cluster(draw):
    pools = [
        pool(f"p{n}", {"cpu": draw.choice([4, 4, 16]), "gpu": draw.choice([0, 0, 2])}, max=draw.choice([3, 30]))
        | {"priority": draw.choice([0, 0, 1]), "labels": {"zone": draw.choice("ab")}}
        for n in range(3)
    ]
    jobs = [
        job(f"j{n}", draw.choice([1, 7, 60]), {"cpu": draw.choice([0, 0.1, 1, 3]), "gpu": draw.choice([0, 0, 0.3, 1])})
        | {"label_selector": draw.choice([{}, {}, {"zone": "a"}])}
        for n in range(draw.randint(1, 4))
    ]
    autoscaler = {"kind": "ray", "max_workers": draw.choice([15, 100])}
    return Cluster(from_data({"pools": pools, "jobs": jobs, "autoscaler": autoscaler}))


@pytest.mark.parametrize("seed", range(60))
def test_lots_end_as_their_nodes_would_one_by_one(seed):
    draw = random.Random(seed)
    cluster = random_cluster(draw)
    node_sets = [
        NodeSet(each, total, (total[0] - booked, *total[1:]), draw.randint(0, 3))
        for each in cluster.pools.values()
        for total in [as_floats(each.capacity)]
        for booked in (0, 2.5)
    ]
    wanted = {
        Need(each.shape, as_floats(each.shape.amounts), draw.random() < 0.1): each.spec.count
        for each in cluster.jobs.values()
    }
    asks = list(Counter(packing_order(wanted, cluster.space)).elements())
    nodes, unplaced = plain_fit(
        cluster, [Plain(node_set.pool, node_set.free) for node_set in node_sets for _ in range(node_set.size)], asks
    )

    planned = PlannedCluster(cluster, node_sets, {each: (each.spec.priority,) for each in cluster.pools.values()})
    assert planned.fit(wanted, ForAsks(0), whole=False) == Counter(unplaced)
    assert Counter(
        (node_set.pool, node_set.free, bool(node_set.shapes))
        for node_set in planned.node_sets
        for _ in range(node_set.size)
    ) == Counter((node.pool, node.free, bool(node.took)) for node in nodes)


def test_asks_are_packed_by_conditions_then_names_then_size_then_rays_own_names():
    jobs = [
        job("labelled", resources={"cpu": 1}, label_selector={"zone": "a"}),
        job("two-names", resources={"cpu": 1, "gpu": 1}),
        job("bytes", resources={"memory": "1Mi", "cpu": 0}),
        job("large", resources={"cpu": 64}),
        job("custom", resources={"aardvark": 1}),
        job("gpu", resources={"gpu": 1}),
        job("cpu", resources={"cpu": 1}),
    ]
    cluster = Cluster(from_data({"jobs": jobs}))
    names = {Need(each.shape, as_floats(each.shape.amounts)): name for name, each in reversed(cluster.jobs.items())}
    assert [names[need] for need in packing_order(dict.fromkeys(names, 1), cluster.space)] == list(cluster.jobs)
