"""NodeClaims: the new nodes that a pass plans. Each keeps every offering that still suits all its pods."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field

from ....kubernetes.placement_rules import AddedPods, NodeInfo, room_for
from ....kubernetes.pods import Pod
from ....simulation.state import MachinePool
from ....simulation.vectors import Vector, minus, plus, times
from ..machines import min_values

_ANY_NUMBER = 2**31


@dataclass(slots=True, eq=False)
class NodeClaim:
    """It never changes, so planned nodes with the same pods share one, and what it can take is worked out once."""

    offerings: tuple[MachinePool, ...]
    """They belong to one NodePool, and the cheapest is first."""
    requested: Vector
    pods: AddedPods = ()
    pod_count: int = 0
    _room: dict[Pod, tuple[int, list[int]]] = field(default_factory=dict)
    """How many more of a pod the NodeClaim can take, and how many each of its offerings can."""
    _grown: dict[tuple[Pod, int], "NodeClaim"] = field(default_factory=dict)

    @property
    def pool(self) -> str:
        return self.offerings[0].spec.name

    def room_for(self, pod: Pod) -> int:
        """How many more such pods it can take and still have enough offerings."""
        if pod not in self._room:
            nodes = (NodeInfo(each, minus(each.expected, self.requested), self.pods) for each in self.offerings)
            room = [room_for(pod, node, _ANY_NUMBER) for node in nodes]
            self._room[pod] = _room_with_min_values(self.offerings, room), room
        return self._room[pod][0]

    def with_pods(self, pod: Pod, count: int) -> "NodeClaim":
        """The count must be one that `room_for` has allowed."""
        if (pod, count) not in self._grown:
            self._grown[pod, count] = NodeClaim(
                tuple(each for each, room in zip(self.offerings, self._room[pod][1], strict=True) if room >= count),
                plus(self.requested, times(pod.shape.amounts, count)),
                (*self.pods, (pod, count)),
                self.pod_count + count,
            )
        return self._grown[pod, count]


def share_out(claims: Sequence[NodeClaim], pod: Pod, count: int) -> dict[int, int]:
    """Each pod goes to the NodeClaim with the fewest pods that has room. Returns how many each takes, by index."""
    room = {index: room for index, claim in enumerate(claims) if (room := claim.room_for(pod))}
    if sum(room.values()) <= count:
        return room
    given = dict.fromkeys(room, 0)
    emptiest = sorted((claims[index].pod_count, index) for index in room)
    for _ in range(count):
        pod_count, index = heapq.heappop(emptiest)
        given[index] += 1
        if given[index] < room[index]:
            heapq.heappush(emptiest, (pod_count + 1, index))
    return {index: taken for index, taken in given.items() if taken}


def meets_min_values(offerings: Sequence[MachinePool]) -> bool:
    return bool(_room_with_min_values(offerings, [1] * len(offerings)))


def _room_with_min_values(offerings: Sequence[MachinePool], room: list[int]) -> int:
    """The most pods that leave an offering, and as many values of each label as the NodePool's `min_values` need."""
    most = max(room, default=0)
    for label, needed in min_values(offerings[0].spec).items() if most else ():
        by_value: dict[str, int] = {}
        for offering, count in zip(offerings, room, strict=True):
            if (value := offering.machine.labels.get(label)) is not None:
                by_value[value] = max(count, by_value.get(value, 0))
        most = min(most, sorted(by_value.values())[-needed] if len(by_value) >= needed else 0)
    return most
