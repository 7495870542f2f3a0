"""Nodes that a pass plans. Each keeps every offering that still suits all its pods."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ....simulation.state import MachinePool
from ....simulation.vectors import Vector, copies_that_fit, fits, minus, plus, times
from ..machines import min_values
from .pods import Pod, Pods

_ANY_NUMBER = 2**31


@dataclass(slots=True, eq=False)
class Claim:
    """It never changes, so planned nodes with the same pods share one, and what it can take is worked out once."""

    options: tuple[MachinePool, ...]
    """Of one pool, cheapest first."""
    used: Vector
    pods: Pods = ()
    count: int = 0
    _room: dict[Pod, int] = field(default_factory=dict)
    _grown: dict[tuple[Pod, int], "Claim"] = field(default_factory=dict)

    def room_for(self, pod: Pod) -> int:
        """How many more such pods would leave it enough options."""
        if pod not in self._room:
            most = _ANY_NUMBER if pod.apart is None else int(all(held.apart is not pod.apart for held, _ in self.pods))
            suited = set(pod.shape.expected_pools)
            room = {
                each: copies_that_fit(pod.shape.amounts, minus(each.expected, self.used), most)
                for each in self.options
                if each in suited
            }
            self._room[pod] = _most_with_min_values(room)
        return self._room[pod]

    def plus(self, pod: Pod, count: int) -> "Claim":
        if (pod, count) not in self._grown:
            used, suited = plus(self.used, times(pod.shape.amounts, count)), set(pod.shape.expected_pools)
            options = tuple(each for each in self.options if each in suited and fits(used, each.expected))
            self._grown[pod, count] = Claim(options, used, (*self.pods, (pod, count)), self.count + count)
        return self._grown[pod, count]


def meets_min_values(options: Sequence[MachinePool]) -> bool:
    return bool(_most_with_min_values(dict.fromkeys(options, 1)))


def _most_with_min_values(room: dict[MachinePool, int]) -> int:
    """The most pods that leave an option, and as many values of each label as the pool asks for."""
    most = max(room.values(), default=0)
    for label, needed in min_values(next(iter(room)).spec).items() if most else ():
        by_value: dict[str, int] = {}
        for offering, count in room.items():
            if (value := offering.machine.labels.get(label)) is not None:
                by_value[value] = max(count, by_value.get(value, 0))
        most = min(most, sorted(by_value.values())[-needed] if len(by_value) >= needed else 0)
    return most
