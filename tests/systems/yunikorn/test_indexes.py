"""Each index against the plain rule that it stands for. test_against_plain_rules.py holds them together."""

import random
from types import SimpleNamespace

import pytest

from engine.run import build
from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.events import AskPreempted, NodeReserved
from engine.simulation.simulation import Simulation
from engine.systems.yunikorn.policy import nodes
from engine.systems.yunikorn.policy.queue_order import QueueOrder
from engine.systems.yunikorn.policy.shape_counts import ShapeCounts
from tests.systems.yunikorn.plain_rules import PlainYuniKorn
from tests.systems.yunikorn.test_against_plain_rules import log_without_causes


class Thing(SimpleNamespace):
    __hash__, __eq__ = object.__hash__, object.__eq__


def test_shape_counts_name_exactly_the_shapes_within_a_limit():
    draw, counts, present = random.Random(0), ShapeCounts(), []
    shapes = [Thing(amounts=tuple(draw.randrange(5) for _ in range(3))) for _ in range(20)]
    for _ in range(500):
        if present and draw.random() < 0.48:
            counts.add(present.pop(draw.randrange(len(present))), -1)
        else:
            present.append(draw.choice(shapes))
            counts.add(present[-1], 1)
        limit = {index: draw.randint(-1, 4) for index in draw.sample(range(3), draw.randrange(4))}
        fitting = {each for each in present if all(each.amounts[at] <= max(limit[at], 0) for at in limit)}
        assert sorted(counts.within(limit), key=id) == sorted(fitting, key=id)


def test_a_queue_order_is_the_sorted_order_of_the_children_that_wait():
    draw, order = random.Random(0), QueueOrder(priority_first=True)
    children = [Thing(pending_groups=0) for _ in range(12)]
    for _ in range(200):
        for position in draw.sample(range(12), draw.randrange(4)):
            child, key = children[position], (draw.randrange(4), position)
            vars(child).update(
                pending_groups=draw.randrange(3), sort_key=lambda _, key=key: key, waiting_leaves=[child]
            )
            order.changed.add(child)
        waiting = sorted((each for each in children if each.pending_groups), key=lambda each: each.sort_key(True))
        assert list(order) == waiting
        assert list(order.sort(set(waiting[1::2]))) == waiting[1::2]


def own_shapes(seed, node_sort, *, nodes, jobs):
    draw = random.Random(seed)
    queues = [{"path": f"root.{path}", "guaranteed": {"cpu": 2 * nodes}} for path in ("a.x", "a.y", "b.x", "b.y")]
    queues[0]["max"] = {"cpu": 3 * nodes}
    pool = {"name": "p", "resources": {"cpu": 8, "memory": "2Ti"}, "initial": nodes}
    return from_data(
        {
            "duration": 100,
            "pools": [pool, {"name": "small", "resources": {"cpu": 3, "memory": "1Ti"}, "initial": 2}],
            "scheduler": {"node_sort": node_sort, "queues": queues},
            "jobs": [
                {"name": f"j{index}", "queue": queues[4 * index // jobs]["path"], "at": 40 * index // jobs}
                | {"resources": {"cpu": draw.randint(1, 6), "memory": f"{draw.randint(1, 900)}Gi"}}
                | {"count": draw.randint(1, 3), "runtime": draw.randint(30, 200)}
                for index in range(jobs)
            ],
        }
    )


@pytest.mark.parametrize("node_sort", ["fair", "binpacking"])
def test_shortlists_of_nodes_change_no_decision(node_sort, monkeypatch):
    scenario, logs = own_shapes(1, node_sort, nodes=40, jobs=90), []
    for few in (2, 1000):
        monkeypatch.setattr(nodes, "FEW_GROUPS", few)
        logs.append(log_without_causes(build(scenario)))
    assert logs[0] == logs[1]
    assert any(isinstance(event, NodeReserved) for event in logs[0])


def test_shortlists_of_nodes_tell_apart_amounts_that_floats_cannot(monkeypatch):
    draw, memory, logs = random.Random(0), 2**48, []
    jobs = [
        {"name": f"j{index}", "at": index // 4, "runtime": draw.randint(5, 30)}
        | {"resources": {"cpu": draw.randint(1, 999) / 1000, "memory": memory // draw.choice([2, 4]) + index % 3 - 1}}
        for index in range(80)
    ]
    pool = {"name": "p", "resources": {"cpu": 4, "memory": memory}, "initial": 8}
    scenario = from_data({"pools": [pool], "scheduler": {"kind": "yunikorn"}, "jobs": jobs})
    for few in (1, 1000):
        monkeypatch.setattr(nodes, "FEW_GROUPS", few)
        logs.append(log_without_causes(build(scenario)))
    assert logs[0] == logs[1]
    assert any(isinstance(event, NodeReserved) for event in logs[0])


def test_the_leaves_ahead_of_a_leaf_are_those_before_it_in_the_walk():
    simulation, longest = build(own_shapes(2, "fair", nodes=5, jobs=16)), 0
    while simulation.step():
        walk = list(simulation.root.placement.listener.tree.root.order)
        assert [leaf.leaves_ahead() for leaf in walk] == [walk[:position] for position in range(len(walk))]
        longest = max(longest, len(walk))
    assert longest > 2


def test_jobs_of_their_own_shapes_are_scheduled_and_preempted_as_the_plain_rules_say():
    scenario = own_shapes(2, "fair", nodes=5, jobs=16)
    cluster, log = Cluster(scenario), log_without_causes(build(scenario))
    assert log == log_without_causes(Simulation(cluster, PlainYuniKorn(cluster), None))
    assert any(isinstance(event, AskPreempted) for event in log)
