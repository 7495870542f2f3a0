"""Whether a node's pods would fit on the others, with the moves already planned for other nodes counted."""

from collections.abc import Sequence

from ....simulation.state import Shape
from ....simulation.vectors import Vector, fits, minus, times
from .packing import Bin
from .pods import Pod, Pods


class Relocation:
    def __init__(self, destinations: Sequence[Bin]) -> None:
        """Pods go to the first destination that has room."""
        self._destinations = destinations
        self._gone: set[Bin] = set()
        self._open: dict[Shape, list[Bin]] = {}
        """Last first. Room only shrinks, so a bin that a shape has outgrown is struck off its list for good."""

    def vacate(self, source: Bin, pods: Pods) -> bool:
        """Move all the pods and close their bin, or change nothing."""
        free: dict[Bin, Vector] = {}
        moves: list[tuple[Bin, Pod, int]] = []
        for pod in sorted(pods, key=lambda pod: pod.shape.amounts, reverse=True):
            left, amounts, bins = pods[pod], pod.shape.amounts, self._open_to(pod.shape)
            for position in range(len(bins) - 1, -1, -1):
                target = bins[position]
                if target in self._gone or not fits(amounts, target.free):
                    del bins[position]
                elif target is not source:
                    room = free.get(target, target.free)
                    if count := target.room_for(pod, left, room):
                        free[target] = minus(room, times(amounts, count))
                        moves.append((target, pod, count))
                        left -= count
                        if not left:
                            break
            if left:
                return False
        for target, pod, count in moves:
            target.take(pod, count)
        self._gone.add(source)
        return True

    def _open_to(self, shape: Shape) -> list[Bin]:
        if shape not in self._open:
            self._open[shape] = [each for each in reversed(self._destinations) if each.pool in shape.pools]
        return self._open[shape]
