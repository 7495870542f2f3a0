"""First-fit packing, largest pod first. It decides once for each kind of pod and node, never pod by pod."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from ....simulation.state import Application, MachinePool, Node
from ....simulation.vectors import ResourceSpace, Vector, added, copies_that_fit, fits, minus, plus, times
from .pods import Pod, Pods

Load = tuple[tuple[Pod, int], ...]


@dataclass(slots=True, eq=False)
class Bin:
    """A node's room in one pass's reckoning."""

    pool: MachinePool
    free: Vector
    node: Node | None = None
    """None for a node that is only being thought of."""
    added: Load = ()
    """What this pass has put on it."""

    def room_for(self, pod: Pod, most: int, free: Vector) -> int:
        """How many such pods it would take, up to `most`, if this much were free."""
        if pod.apart:
            most = 0 if self._holds(pod.apart) else 1
        return copies_that_fit(pod.shape.amounts, free, most)

    def take(self, pod: Pod, count: int) -> None:
        self.free = minus(self.free, times(pod.shape.amounts, count))
        self.added += ((pod, count),)

    def is_overbooked(self) -> bool:
        """Whether it was given more than a ready node's truly free room, because expendable pods were left out."""
        if not (self.added and self.node and self.node.asks):
            return False
        return not fits(reduce(plus, (times(pod.shape.amounts, count) for pod, count in self.added)), self.node.free)

    def _holds(self, group: Application) -> bool:
        asks = self.node.asks if self.node else ()
        return any(pod.apart is group for pod, _ in self.added) or any(ask.application is group for ask in asks)


def pack(pods: Pods, pool: MachinePool, bins: Iterable[Bin], space: ResourceSpace) -> Pods:
    """Put pods on bins of one pool, taking as few from the front as it can. Returns the pods that are left.

    Filling one bin at a time gives the same packing as taking one pod at a time, and lets `bins` be endless.
    """
    left = dict(pods)
    waiting = _largest_first(
        [pod for pod in pods if pool in pod.shape.pools or pool in pod.shape.expected_pools], pool, space
    )
    alike = not any(pod.apart for pod in waiting)
    # Bins with the same room fill in the same way, for as long as the pods last.
    fills: dict[Vector, tuple[Load, Vector]] = {}
    for each in bins if waiting else ():
        fill = fills.get(each.free) if alike else None
        if fill is None or (fill[0] and any(left.get(pod, 0) < count for pod, count in fill[0])):
            fill = fills[each.free] = _fill(each, waiting, left)
        if not fill[0]:
            continue
        load, each.free = fill
        each.added += load
        for pod, count in load:
            left[pod] -= count
            if not left[pod]:
                del left[pod]
                waiting.remove(pod)
        if not waiting:
            break
    return left


def _fill(target: Bin, waiting: list[Pod], left: Pods) -> tuple[Load, Vector]:
    """What the bin would take, and the room that it would then have."""
    load, free = [], target.free
    for pod in waiting:
        if fits(pod.shape.amounts, free) and (count := target.room_for(pod, left[pod], free)):
            load.append((pod, count))
            free = minus(free, times(pod.shape.amounts, count))
    return tuple(load), free


def _largest_first(pods: list[Pod], pool: MachinePool, space: ResourceSpace) -> list[Pod]:
    """By the shares of a node's CPU and memory, summed. The other resources only break ties."""
    scored = space.positions("cpu", "memory")

    def size(pod: Pod) -> tuple[float, float]:
        shares = {index: pod.shape.amounts[index] / (pool.expected[index] or 1) for index in pod.shape.named}
        return added(shares.get(index, 0) for index in scored), added(shares.values())

    return sorted(pods, key=size, reverse=True)
