"""Each index against the plain rule, which looks at every node, device and ask."""

import random

import pytest

from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.state import Application, Ask, Node
from engine.simulation.vectors import minus, plus
from engine.systems.ray.policy.scheduler.free_resources import ONE_GPU, ClusterResources
from engine.systems.ray.policy.scheduler.node_ranking import Rankings
from engine.systems.ray.policy.scheduler.pending_tasks import PendingTasks
from tests.systems.ray.scheduler.support import job, pool

RESOURCES = [{"cpu": 1}, {"cpu": 3, "memory": 1}, {"memory": 5}, {"gpu": 0.25}, {"gpu": 0.6}, {"cpu": 1, "gpu": 1}]


def new_cluster():
    pools = [pool("g", cpu=8, memory=16, gpu=3), pool("c", cpu=6, memory=8)]
    jobs = [job(f"j{number}", 1, resources) for number, resources in enumerate(RESOURCES * 2)]
    return Cluster(from_data({"pools": pools, "jobs": jobs, "autoscaler": {"kind": "ray", "head": {"cpu": 4}}}))


def new_ask(number, job_state, application=None):
    return Ask(number, job_state, application, job_state.shape, 0, None)


def plain_device(devices, wanted):
    """The fullest that holds it; of equals, the one that has been in use for longest."""
    return min((device for device, free in devices.items() if free >= wanted), key=devices.get, default=None)


def plain_ranking(devices_of, shape):
    def place(node):
        booked = max(
            (total - free) / total for total, free in zip(node.pool.capacity[:2], node.free, strict=False) if total
        )
        last_resort = bool(devices_of[node]) and not shape.amounts[2]
        return last_resort, booked if booked >= 0.5 else 0, node.order

    def has_room(node):
        gpus = shape.amounts[2]
        return shape.fits(node.kind, node.free) and (not gpus or plain_device(devices_of[node], gpus) is not None)

    return sorted(filter(has_room, devices_of), key=place)


@pytest.mark.parametrize("seed", range(10))
def test_rankings_list_the_nodes_with_room_best_first(seed):
    draw, cluster = random.Random(seed), new_cluster()
    resources = ClusterResources(cluster.space)
    rankings, devices_of, running = Rankings(resources), {}, []

    def add_node(node_pool, order):
        labels = node_pool.machine.labels
        kind = cluster.kinds.of(node_pool, str(order), labels, node_pool.spec.taints)
        node = Node(str(order), node_pool, order, 0, node_pool.capacity, kind, labels)
        devices_of[node] = dict.fromkeys(range(node_pool.capacity[2] // ONE_GPU), ONE_GPU)
        resources.add(node)
        rankings.changed.append(node)

    add_node(cluster.head, 10**6)
    for step in range(1, 600):
        roll, job_state = draw.random(), draw.choice(list(cluster.jobs.values()))
        expected = plain_ranking(devices_of, job_state.shape)
        assert list(rankings.current(job_state.shape)) == expected
        if roll < 0.03:
            add_node(draw.choice(list(cluster.pools.values())), step)
            continue
        if roll < 0.04 and devices_of:
            node = draw.choice(list(devices_of))
            del devices_of[node]
            resources.remove(node)
        elif roll < 0.65 and expected:
            node, ask = draw.choice(expected), new_ask(step, job_state)
            gpus = ask.shape.amounts[2]
            devices = devices_of[node] if gpus else {0: 0}
            device = plain_device(devices, gpus)
            if devices[device] == ONE_GPU:
                devices[device] = devices.pop(device)
            devices[device] -= gpus
            node.free = minus(node.free, ask.shape.amounts)
            running.append((ask, node, devices, device))
            resources.book(ask, node)
        elif running:
            ask, node, devices, device = running.pop(draw.randrange(len(running)))
            devices[device] += ask.shape.amounts[2]
            node.free = plus(node.free, ask.shape.amounts)
            resources.release(ask, node)
        else:
            continue
        rankings.changed.append(node)


@pytest.mark.parametrize("seed", range(10))
def test_the_backlog_serves_the_asks_that_a_walk_from_oldest_to_youngest_would(seed):
    draw, jobs = random.Random(seed), list(new_cluster().jobs.values())
    backlog, pending = PendingTasks(), []
    for cycle in range(50):
        for number in range(draw.randint(0, 4)):
            job_state, application = draw.choice(jobs), Application("a", "root.a", (), None)
            asks = [new_ask(cycle * 100 + number * 10 + n, job_state, application) for n in range(draw.randint(1, 4))]
            backlog.add(asks)
            pending += asks
        if pending:
            backlog.remove(pending.pop(draw.randrange(len(pending))))
        room = {job_state.shape: draw.choice([0, 0, 1, 5]) for job_state in jobs}
        expected = []
        for ask in pending:
            if sum(other.shape is ask.shape for other in expected) < room[ask.shape]:
                expected += [ask]
        served = []
        for batch in backlog.schedulable():
            while batch.asks and room[batch.job.shape]:
                room[batch.job.shape] -= 1
                served.append(batch.asks.popitem(last=False)[0])
        assert served == expected
        pending = [ask for ask in pending if ask not in served]
        assert [ask for batch in backlog for ask in batch.asks] == pending
