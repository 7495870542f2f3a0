"""How many new nodes of a pool the pending pods would need."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....simulation.state import MachinePool
from ....simulation.vectors import ResourceSpace, Vector, minus, times
from .packing import Bin, pack
from .pods import Pods, asks_in


@dataclass(frozen=True, slots=True)
class Option:
    """One way to scale up, for the expanders to choose among."""

    pool: MachinePool
    nodes: int
    pods: int
    asks: int
    requested: Vector
    """By the pods that the new nodes would hold."""
    left: Pods
    """Those that more of the pool's nodes would have held."""


def estimate(pods: Pods, pool: MachinePool, most_nodes: int, space: ResourceSpace) -> Option | None:
    """None if the pool's node holds none of the pods."""
    pods = {pod: count for pod, count in pods.items() if pool in pod.shape.expected_pools}
    opened: list[Bin] = []

    def new_nodes() -> Iterator[Bin]:
        while len(opened) < most_nodes:
            opened.append(Bin(pool, pool.expected))
            yield opened[-1]

    left = pack(pods, pool, new_nodes(), space)
    if not opened:
        return None
    free = tuple(map(sum, zip(*(each.free for each in opened), strict=True)))
    return Option(
        pool,
        nodes=len(opened),
        pods=sum(pods.values()) - sum(left.values()),
        asks=asks_in(pods) - asks_in(left),
        requested=minus(times(pool.expected, len(opened)), free),
        left=left,
    )
