"""The nodes that a pool has or has queued, and which of them go when there are too many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

from .....simulation.state import MachinePool, Node, NodeState
from .....simulation.vectors import added


@dataclass(slots=True)
class PoolInstances:
    """Ray's instances of one node type. Draining nodes are left out."""

    pool: MachinePool
    ready: list[Node]
    booting: list[Node]
    queued: int

    @property
    def size(self) -> int:
        return len(self.ready) + len(self.booting) + self.queued


def instances_of(pool: MachinePool, queued: int) -> PoolInstances:
    ready, booting = NodeState.READY, NodeState.BOOTING  # Reading an enum's member is slow, and this is hot.
    running = [node for node in pool.nodes.values() if node.state is ready]
    return PoolInstances(pool, running, [node for node in pool.nodes.values() if node.state is booting], queued)


def remove_surplus(
    by_pool: Sequence[PoolInstances], most: int | None, now: int
) -> list[tuple[MachinePool, Node | None]]:
    """Take nodes out of the pools' instances until they hold `most` between them. A queued node is given as None."""
    surplus = 0 if most is None else sum(instances.size for instances in by_pool) - most
    if surplus <= 0:
        return []
    removed = list(islice(_least_useful_first(by_pool, now), surplus))
    nodes = {node for _, node in removed}
    for instances in by_pool:
        instances.queued -= removed.count((instances.pool, None))
        instances.booting = [node for node in instances.booting if node not in nodes]
        instances.ready = [node for node in instances.ready if node not in nodes]
    return removed


def _least_useful_first(by_pool: Sequence[PoolInstances], now: int) -> Iterator[tuple[MachinePool, Node | None]]:
    for instances in by_pool:
        yield from repeat((instances.pool, None), instances.queued)
        yield from ((instances.pool, node) for node in instances.booting)
    ready = sorted(
        (node for instances in by_pool for node in instances.ready),
        key=lambda node: (now if node.idle_since is None else node.idle_since, _mean_utilization(node)),
    )
    yield from ((node.pool, node) for node in ready)


def _mean_utilization(node: Node) -> float:
    utilization = [(total - free) / total for total, free in zip(node.pool.capacity, node.free, strict=True) if total]
    return added(utilization) / (len(utilization) or 1)
