"""Who has reserved which node. Each is looked at again only when its node changes or its shape fits elsewhere."""

from bisect import bisect_left, insort
from collections import OrderedDict, defaultdict
from itertools import count
from operator import attrgetter

from msgspec import Struct

from ....simulation.state import Ask, Node, NodeState, Shape
from ....simulation.vectors import Vector, fits
from .nodes import UnreservedNodes
from .queues import QueueState
from .shape_counts import ShapeCounts

_SERIAL = attrgetter("serial")
_READY = NodeState.READY  # Looking a member up on its enum shows in a profile.


class Reservation(Struct, eq=False):
    serial: int
    ask: Ask
    leaf: QueueState
    node: Node
    met: bool = False
    """Whether its own node has room now."""


class Reservations:
    """It also updates `UnreservedNodes`, since a reserved node is closed to every other ask."""

    def __init__(self, nodes: UnreservedNodes) -> None:
        self.of_ask: dict[Ask, Reservation] = {}
        self.on_node: dict[Node, Reservation] = {}
        self._nodes = nodes
        self._serials = count()
        self._by_shape: dict[Shape, dict[QueueState, OrderedDict[Reservation, None]]] = defaultdict(dict)
        self._met: dict[QueueState, list[Reservation]] = {}
        """Oldest first."""
        self._shapes = ShapeCounts()
        self._fitting: dict[Vector, list[Shape]] = {}
        """Those of them that fit each room that has come up. Under load the same few rooms recur."""
        self._may_fit: set[Shape] = set()
        """The other shapes fit no unreserved node, as of `_nodes_seen`."""
        self._nodes_seen = 0

    def make(self, ask: Ask, leaf: QueueState, node: Node) -> None:
        if ask in self.of_ask:
            self.drop(ask)
        reservation = self.of_ask[ask] = self.on_node[node] = Reservation(next(self._serials), ask, leaf, node)
        leaves = self._by_shape[ask.shape]
        if not leaves:
            self._count_shape(ask.shape, 1)
        if leaf not in leaves:
            leaves[leaf] = OrderedDict()
        leaves[leaf][reservation] = None
        self._nodes.discard(node)
        if fits(ask.shape.needs, node.free):
            self._toggle_met(reservation)

    def drop(self, ask: Ask) -> Node | None:
        """Returns the node that it had reserved."""
        if not (reservation := self.of_ask.pop(ask, None)):
            return None
        del self.on_node[reservation.node]
        if reservation.met:
            self._toggle_met(reservation)
        leaves = self._by_shape[ask.shape]
        del leaves[reservation.leaf][reservation]
        if not leaves[reservation.leaf]:
            del leaves[reservation.leaf]
            if not leaves:
                del self._by_shape[ask.shape]
                self._count_shape(ask.shape, -1)
        self.node_changed(reservation.node)
        return reservation.node

    def _count_shape(self, shape: Shape, count: int) -> None:
        self._shapes.add(shape, count)
        self._fitting.clear()
        (self._may_fit.add if count > 0 else self._may_fit.discard)(shape)

    def node_changed(self, node: Node) -> None:
        if reservation := self.on_node.get(node):
            if fits(reservation.ask.shape.needs, node.free) != reservation.met:
                self._toggle_met(reservation)
        elif node.state is _READY:
            self._nodes.put(node)
        else:
            self._nodes.discard(node)

    def _toggle_met(self, reservation: Reservation) -> None:
        reservation.met = not reservation.met
        met = self._met.setdefault(reservation.leaf, [])
        if reservation.met:
            insort(met, reservation, key=_SERIAL)
        elif len(met) > 1:
            del met[bisect_left(met, reservation.serial, key=_SERIAL)]
        else:
            del self._met[reservation.leaf]

    def next_to_start(self, root: QueueState) -> tuple[Reservation, Node] | None:
        """Leaves go in queue order. Within one, asks whose own node has room go first, then the oldest reservation."""
        met, with_room = self._met, self._shapes_with_room() if self._nodes.group_of else ()
        if not (met or with_room):
            return None
        for leaf in root.order.sort(set(met).union(*map(self._by_shape.__getitem__, with_room)) if with_room else met):
            for first in met.get(leaf, ()):
                if leaf.has_headroom(first.ask.shape) and self._nodes.predicates.pass_on(first.ask.shape, first.node):
                    return first, first.node
            oldest = None
            for shape in with_room:
                if (in_leaf := self._by_shape[shape].get(leaf)) and leaf.has_headroom(shape):
                    first = next(iter(in_leaf))
                    if not oldest or first.serial < oldest.serial:
                        oldest = first
            if oldest:
                node = self._nodes.first_with_room(oldest.ask.shape)
                assert node, "the shape was just seen to have room"
                return oldest, node
        return None

    def _shapes_with_room(self) -> list[Shape]:
        nodes = self._nodes
        if self._nodes_seen != nodes.serial:
            for group in nodes.groups.newer_than(self._nodes_seen):
                if group.free not in self._fitting:
                    self._fitting[group.free] = list(self._shapes.within(dict(enumerate(group.free))))
                self._may_fit.update(self._fitting[group.free])
            self._nodes_seen = nodes.serial
        if not self._may_fit:
            return []
        with_room = list(filter(nodes.have_room, self._may_fit))
        # What other pods shut out can be let in with no change in any unreserved node's room.
        self._may_fit = {*with_room, *filter(nodes.predicates.ruled.__contains__, self._may_fit)}
        return with_room
