"""Unreserved nodes of one kind that have the same free room."""

from dataclasses import dataclass, field

from ....simulation.state import Node, NodeKind, Shape
from ....simulation.vectors import Vector, added


@dataclass(slots=True, eq=False)
class NodeGroup:
    kind: NodeKind
    free: Vector
    key: tuple[float, int, Vector]
    """Starts with the usage, negated under binpacking."""
    nodes: list[Node] = field(default_factory=list)
    serial: int = 0
    """A group that has been empty gets a new one with its first node."""

    def could_hold(self, shape: Shape) -> bool:
        """Whether its nodes would fit the ask if they were empty."""
        return shape.fits(self.kind, self.kind.pool.capacity)


class NodeGroups(dict[tuple[NodeKind, Vector], NodeGroup]):
    """Those that have nodes, oldest first."""

    def newer_than(self, serial: int) -> list[NodeGroup]:
        """The newest first."""
        found = []
        for group in reversed(self.values()):
            if group.serial <= serial:
                break
            found.append(group)
        return found


def waste(shape: Shape, room: Vector) -> float:
    return added((free - asked) / free for asked, free in zip(shape.amounts, room, strict=True) if free > asked)
