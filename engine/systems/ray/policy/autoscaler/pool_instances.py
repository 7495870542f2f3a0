"""The nodes that a pool has or has been promised, and which of them go when there are too many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

from .....simulation.state import MachinePool, Node, NodeState
from .....simulation.vectors import added


@dataclass(slots=True)
class Stock:
    """Draining nodes are no part of it."""

    pool: MachinePool
    ready: list[Node]
    booting: list[Node]
    queued: int

    @property
    def size(self) -> int:
        return len(self.ready) + len(self.booting) + self.queued


def take_stock(pool: MachinePool, queued: int) -> Stock:
    ready, booting = NodeState.READY, NodeState.BOOTING  # Reading an enum's member is slow, and this is hot.
    nodes = pool.nodes.values()
    return Stock(
        pool,
        [node for node in nodes if node.state is ready],
        [node for node in nodes if node.state is booting],
        queued,
    )


def remove_surplus(stocks: Sequence[Stock], most: int | None, now: int) -> list[tuple[MachinePool, Node | None]]:
    """Take nodes out of the stocks until they hold `most` between them. A queued node is given as None."""
    surplus = 0 if most is None else sum(stock.size for stock in stocks) - most
    if surplus <= 0:
        return []
    going = list(islice(_least_useful_first(stocks, now), surplus))
    nodes = {node for _, node in going}
    for stock in stocks:
        stock.queued -= going.count((stock.pool, None))
        stock.booting = [node for node in stock.booting if node not in nodes]
        stock.ready = [node for node in stock.ready if node not in nodes]
    return going


def _least_useful_first(stocks: Sequence[Stock], now: int) -> Iterator[tuple[MachinePool, Node | None]]:
    for stock in stocks:
        yield from repeat((stock.pool, None), stock.queued)
        yield from ((stock.pool, node) for node in stock.booting)
    ready = sorted(
        (node for stock in stocks for node in stock.ready),
        key=lambda node: (now if node.idle_since is None else node.idle_since, _mean_use(node)),
    )
    yield from ((node.pool, node) for node in ready)


def _mean_use(node: Node) -> float:
    uses = [(total - free) / total for total, free in zip(node.pool.capacity, node.free, strict=True) if total]
    return added(uses) / (len(uses) or 1)
