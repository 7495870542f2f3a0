"""Who has reserved which node. Each is looked at again only when its node changes or its shape fits elsewhere."""

from collections import OrderedDict, defaultdict
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

from ...simulation.state import Ask, Node, NodeState, Shape
from ...simulation.vectors import fits
from .nodes import OpenNodes
from .queues import QueueNode

_SERIAL = attrgetter("serial")


@dataclass(slots=True, eq=False)
class Reservation:
    serial: int
    ask: Ask
    leaf: QueueNode
    node: Node


class Reservations:
    """It also keeps `OpenNodes` true, since a reserved node is closed to every other ask."""

    def __init__(self, open_nodes: OpenNodes) -> None:
        self.of_ask: dict[Ask, Reservation] = {}
        self.on_node: dict[Node, Reservation] = {}
        self._open_nodes = open_nodes
        self._serials = count()
        self._by_shape: dict[Shape, dict[QueueNode, OrderedDict[Reservation, None]]] = defaultdict(dict)
        self._met: dict[Reservation, None] = {}
        """Those whose own node has room now."""

    def make(self, ask: Ask, leaf: QueueNode, node: Node) -> None:
        self.drop(ask)
        reservation = self.of_ask[ask] = self.on_node[node] = Reservation(next(self._serials), ask, leaf, node)
        self._by_shape[ask.shape].setdefault(leaf, OrderedDict())[reservation] = None
        self.node_changed(node)

    def drop(self, ask: Ask) -> None:
        if reservation := self.of_ask.pop(ask, None):
            del self.on_node[reservation.node]
            self._met.pop(reservation, None)
            leaves = self._by_shape[ask.shape]
            del leaves[reservation.leaf][reservation]
            if not leaves[reservation.leaf]:
                del leaves[reservation.leaf]
            if not leaves:
                del self._by_shape[ask.shape]
            self.node_changed(reservation.node)

    def node_changed(self, node: Node) -> None:
        self._open_nodes.discard(node)
        if reservation := self.on_node.get(node):
            if fits(reservation.ask.shape.amounts, node.free):
                self._met[reservation] = None
            else:
                self._met.pop(reservation, None)
        elif node.state is NodeState.READY:
            self._open_nodes.add(node)

    def next_to_start(self, root: QueueNode) -> tuple[Reservation, Node] | None:
        """Leaves go in queue order. Within one, asks whose own node has room go first, then the oldest reservation."""
        roomy = [shape for shape in self._by_shape if self._open_nodes.have_room(shape)]
        if not (roomy or self._met):
            return None
        leaves = {reservation.leaf for reservation in self._met}.union(*(self._by_shape[shape] for shape in roomy))
        for leaf in root.waiting_leaves() if len(leaves) > 1 else leaves:
            if leaf not in leaves:
                continue
            if met := [each for each in self._met if each.leaf is leaf and leaf.has_headroom(each.ask.shape)]:
                first = min(met, key=_SERIAL)
                return first, first.node
            shapes = [shape for shape in roomy if leaf in self._by_shape[shape] and leaf.has_headroom(shape)]
            if shapes:
                first = min((next(iter(self._by_shape[shape][leaf])) for shape in shapes), key=_SERIAL)
                node = self._open_nodes.first_with_room(first.ask.shape)
                assert node, "the shape was just seen to have room"
                return first, node
        return None
