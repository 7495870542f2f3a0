"""The nodes that are ready and unreserved, grouped by kind and free room so that equal nodes are judged once."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import merge
from itertools import groupby
from operator import attrgetter

from ....simulation.state import Ask, MachinePool, Node, NodeKind, Shape
from ....simulation.vectors import ResourceSpace, Vector, added
from .predicates import Predicates

_ORDER = attrgetter("order")
_KEY = attrgetter("key")


@dataclass(slots=True, eq=False)
class _NodeGroup:
    kind: NodeKind
    free: Vector
    key: tuple[float, int, Vector]
    """Starts with the usage, negated under binpacking."""
    nodes: list[Node] = field(default_factory=list)


class UnreservedNodes:
    def __init__(self, space: ResourceSpace, node_sort: str, predicates: Predicates) -> None:
        self.predicates = predicates
        self._ruled = predicates.ruled
        self._scored = space.positions("cpu", "memory")
        self._direction = -1 if node_sort == "binpacking" else 1
        self._groups: dict[tuple[NodeKind, Vector], _NodeGroup] = {}
        self._in_order: list[_NodeGroup] = []
        self.group_of: dict[Node, _NodeGroup] = {}
        self._per_kind = Counter[NodeKind]()
        self._without_room: set[Shape] = set()
        self._shut_out: set[Shape] = set()
        """The shapes with rules about other pods that have found no node since the last change that bears on them."""
        self._seen_room: dict[Shape, _NodeGroup] = {}
        self._seen_holder: dict[Shape, NodeKind] = {}
        # Under load the same few groups empty and fill all the time.
        self._empty_group = lru_cache(256)(self._new_group)

    def in_pool(self, pool: MachinePool, shape: Shape) -> Iterator[Node]:
        """Those whose labels and taints suit the shape, in order of creation."""
        groups = (group for group in self._in_order if group.kind.pool is pool and shape.allows[group.kind])
        return merge(*(group.nodes for group in groups), key=_ORDER)

    def put(self, node: Node) -> None:
        """Add the node, or move it to the group for the room that it has now."""
        kind, free = node.kind, node.free
        if group := self.group_of.get(node):
            if group.free == free:
                return
            self.discard(node)
        group = self._groups.get((kind, free))
        if group is None:
            group = self._groups[kind, free] = self._empty_group(kind, free)
            insort(self._in_order, group, key=_KEY)
            self._without_room = {shape for shape in self._without_room if not shape.fits(kind, free)}
        insort(group.nodes, node, key=_ORDER)
        self.group_of[node] = group
        self._per_kind[kind] += 1
        if self._shut_out:
            self._shut_out = {shape for shape in self._shut_out if not self.takes(shape, node)}

    def pods_changed(self, ask: Ask) -> None:
        """It was placed, began to leave or ended."""
        self._shut_out.difference_update(self.predicates.swayed_by(ask, self._shut_out))

    def domains_changed(self) -> None:
        self._shut_out.clear()

    def takes(self, shape: Shape, node: Node) -> bool:
        """Whether the ask could start on the node now, reserved or not."""
        return shape.fits(node.kind, node.free) and self.predicates.pass_on(shape, node)

    def _new_group(self, kind: NodeKind, free: Vector) -> _NodeGroup:
        return _NodeGroup(kind, free, (self._direction * self._usage(kind.pool, free), kind.index, free))

    def discard(self, node: Node) -> None:
        if group := self.group_of.pop(node, None):
            self._per_kind[group.kind] -= 1
            if len(group.nodes) > 1:
                del group.nodes[bisect_left(group.nodes, node.order, key=_ORDER)]
            else:
                group.nodes.clear()
                del self._groups[group.kind, group.free]
                del self._in_order[bisect_left(self._in_order, group.key, key=_KEY)]

    def usage(self, node: Node) -> float:
        return self._usage(node.pool, node.free)

    def _usage(self, pool: MachinePool, free: Vector) -> float:
        capacity = pool.capacity
        used = [1 - free[index] / capacity[index] for index in self._scored if capacity[index]]
        return added(used) / len(used) if used else 0.0

    def have_room(self, shape: Shape) -> bool:
        if shape in self._without_room:
            return False
        seen = self._seen_room.get(shape)
        return bool(seen and seen.nodes) or self.first_with_room(shape) is not None

    def with_room(self, shapes: Collection[Shape]) -> list[Shape]:
        if not self.group_of or self._without_room.issuperset(shapes):
            return []
        return list(filter(self.have_room, shapes))

    def first_with_room(self, shape: Shape) -> Node | None:
        if shape in self._ruled:
            return self._first_to_pass(shape)
        best: _NodeGroup | None = None
        for group in self._in_order:
            if best and group.key[0] != best.key[0]:
                break
            if shape.fits(group.kind, group.free) and (not best or group.nodes[0].order < best.nodes[0].order):
                best = group
        if best is None:
            self._without_room.add(shape)
            return None
        self._seen_room[shape] = best
        return best.nodes[0]

    def _first_to_pass(self, shape: Shape) -> Node | None:
        if shape not in self._shut_out:
            fitting = (group for group in self._in_order if shape.fits(group.kind, group.free))
            for _, equally_used in groupby(fitting, key=lambda group: group.key[0]):
                for node in merge(*(group.nodes for group in equally_used), key=_ORDER):
                    if self.predicates.pass_on(shape, node):
                        return node
            self._shut_out.add(shape)
        return None

    def can_reserve(self, shape: Shape) -> bool:
        """The core picks the node first, and reserves nothing if the rules about other pods then fail on that one."""
        return self._could_hold(shape) and (
            shape not in self._ruled or self.predicates.pass_on(shape, self.best_to_reserve(shape))
        )

    def _could_hold(self, shape: Shape) -> bool:
        """Whether one of them would fit the ask if it were empty."""
        seen = self._seen_holder.get(shape)
        if seen and self._per_kind[seen]:
            return True
        for kind, nodes in self._per_kind.items():
            if nodes and shape.fits(kind, kind.pool.capacity):
                self._seen_holder[shape] = kind
                return True
        return False

    def best_to_reserve(self, shape: Shape) -> Node:
        """The node on which waiting wastes least. One of them must be able to hold the ask."""
        groups = [group for group in self._in_order if shape.fits(group.kind, group.kind.pool.capacity)]
        if len(groups) > 1:
            groups = [min(groups, key=lambda group: (waste(shape, group.free), group.key[0], group.nodes[0].order))]
        return groups[0].nodes[0]


def waste(shape: Shape, room: Vector) -> float:
    return added((free - asked) / free for asked, free in zip(shape.amounts, room, strict=True) if free > asked)
