"""The nodes that are ready and unreserved, grouped by kind and free room so that equal nodes are judged once."""

import math
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from ....simulation.state import Ask, MachinePool, Node, NodeKind, Shape
from ....simulation.vectors import ResourceSpace, Vector, added
from .node_groups import NodeGroup, NodeGroups, waste
from .predicates import Predicates

if TYPE_CHECKING:
    from .room_table import RoomTable

_ORDER = attrgetter("order")
_KEY = attrgetter("key")
FEW_GROUPS = 24
"""Up to this many are tried one by one, which is quicker than asking NumPy."""


class UnreservedNodes:
    def __init__(self, space: ResourceSpace, node_sort: str, predicates: Predicates) -> None:
        self.predicates = predicates
        self._ruled = predicates.ruled
        self._scored = space.positions("cpu", "memory")
        self._direction = -1 if node_sort == "binpacking" else 1
        self.groups = NodeGroups()
        self._in_order: list[NodeGroup] = []
        self.group_of: dict[Node, NodeGroup] = {}
        self._per_kind: dict[NodeKind, int] = defaultdict(int)
        self.serial = 0
        """That of the newest group. Only a new group can bring room for a shape that had none."""
        self._no_room_as_of: dict[Shape, int] = {}
        self._shut_out: set[Shape] = set()
        """The shapes with rules about other pods that have found no node since the last change that bears on them."""
        self._seen_room: dict[Shape, NodeGroup] = {}
        self._seen_holder: dict[Shape, NodeKind] = {}
        self._room_table: RoomTable | None = None
        # Under load the same few groups empty and fill all the time.
        self._empty_group = lru_cache(256)(self._new_group)
        self._waste = lru_cache(1024)(_waste_on)

    def _table(self) -> "RoomTable":
        if not self._room_table:  # A `cached_property` would slow the reading of all the other attributes.
            from .room_table import RoomTable  # A small cluster need not wait for NumPy to load.

            self._room_table = RoomTable(self.groups)
        return self._room_table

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
        group = self.groups.get((kind, free))
        if group is None:
            group = self.groups[kind, free] = self._empty_group(kind, free)
            insort(self._in_order, group, key=_KEY)
            group.serial = self.serial = self.serial + 1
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

    def _new_group(self, kind: NodeKind, free: Vector) -> NodeGroup:
        return NodeGroup(kind, free, (self._direction * self._usage(kind.pool, free), kind.index, free))

    def discard(self, node: Node) -> None:
        if group := self.group_of.pop(node, None):
            self._per_kind[group.kind] -= 1
            if len(group.nodes) > 1:
                del group.nodes[bisect_left(group.nodes, node.order, key=_ORDER)]
            else:
                group.nodes.clear()
                del self.groups[group.kind, group.free]
                del self._in_order[bisect_left(self._in_order, group.key, key=_KEY)]

    def usage(self, node: Node) -> float:
        return self._usage(node.pool, node.free)

    def _usage(self, pool: MachinePool, free: Vector) -> float:
        capacity = pool.capacity
        used = [1 - free[index] / capacity[index] for index in self._scored if capacity[index]]
        return added(used) / len(used) if used else 0.0

    def have_room(self, shape: Shape) -> bool:
        as_of = self._no_room_as_of.get(shape, -FEW_GROUPS)
        if as_of == self.serial:
            return False
        if (seen := self._seen_room.get(shape)) and seen.nodes:
            return True
        if self.serial - as_of >= FEW_GROUPS:
            return self.first_with_room(shape) is not None
        for group in reversed(self.groups.values()):
            if group.serial <= as_of:
                break
            if shape.fits(group.kind, group.free):
                self._seen_room[shape] = group
                return True
        self._no_room_as_of[shape] = self.serial
        return False

    def _may_have_room(self, shape: Shape) -> Iterable[NodeGroup]:
        """In order of usage."""
        groups = self._in_order
        if len(groups) <= FEW_GROUPS or shape.fits(groups[0].kind, groups[0].free):
            return groups
        return self._table().with_room(shape)

    def first_with_room(self, shape: Shape) -> Node | None:
        if shape in self._ruled:
            return self._first_to_pass(shape)
        best: NodeGroup | None = None
        for group in self._may_have_room(shape):
            if best and group.key[0] != best.key[0]:
                break
            if shape.fits(group.kind, group.free) and (not best or group.nodes[0].order < best.nodes[0].order):
                best = group
        if best is None:
            self._no_room_as_of[shape] = self.serial
            return None
        self._seen_room[shape] = best
        return best.nodes[0]

    def _first_to_pass(self, shape: Shape) -> Node | None:
        if shape not in self._shut_out:
            fitting = (group for group in self._may_have_room(shape) if shape.fits(group.kind, group.free))
            for _, equally_used in groupby(fitting, key=lambda group: group.key[0]):
                for node in merge(*(group.nodes for group in equally_used), key=_ORDER):
                    if self.predicates.pass_on(shape, node):
                        return node
            self._shut_out.add(shape)
        return None

    def can_reserve(self, shape: Shape) -> bool:
        """The core picks the node first, and reserves nothing if the rules about other pods then fail on that one."""
        seen = self._seen_holder.get(shape)
        if not ((seen and self._per_kind[seen]) or self._could_hold(shape)):
            return False
        return shape not in self._ruled or self.predicates.pass_on(shape, self.best_to_reserve(shape))

    def _could_hold(self, shape: Shape) -> bool:
        """Whether one of them would fit the ask if it were empty."""
        for kind, nodes in self._per_kind.items():
            if nodes and shape.fits(kind, kind.pool.capacity):
                self._seen_holder[shape] = kind
                return True
        return False

    def best_to_reserve(self, shape: Shape) -> Node:
        """The node on which waiting wastes least. One of them must be able to hold the ask."""
        groups = self._in_order if len(self._in_order) <= FEW_GROUPS else self._table().least_wasteful(shape)
        if len(groups) > 1:
            groups = [min(groups, key=lambda group: (self._waste(shape, group), group.key[0], group.nodes[0].order))]
        return groups[0].nodes[0]


def _waste_on(shape: Shape, group: NodeGroup) -> float:
    return waste(shape, group.free) if group.could_hold(shape) else math.inf
