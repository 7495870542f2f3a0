"""The nodes that have room for one shape of ask, kept in the order in which Ray core prefers them."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from .....simulation.state import Node, Shape
from .free_resources import Room, Rooms

# A node's place is one integer, which sorts much faster than a tuple: GPU last resort, then score, then node order.
_ORDER_BITS = 64
_SCORE_BITS = 32
_LAST_RESORT = 1 << (_ORDER_BITS + _SCORE_BITS + 1)
_NO_ROOM = -1
_BEST_FEW = 0.2
"""Ray's `scheduler_top_k_fraction`: the pick is random among this share of the cluster's nodes."""


def best_few(rooms: Rooms) -> int:
    return int(len(rooms.of) * _BEST_FEW)


class Ranking:
    def __init__(self, shape: Shape, rooms: Rooms) -> None:
        self._shape = shape
        self._rooms = rooms
        self._places: list[int] = []
        self._place_of: dict[Node, int] = {}
        self._node_at: dict[int, Node] = {}
        self._ranks: dict[Room | None, int] = {None: _NO_ROOM}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Node]:
        return map(self._node_at.__getitem__, self._places)

    def __getitem__(self, position: int) -> Node:
        return self._node_at[self._places[position]]

    def first_choices(self) -> int:
        """How many nodes come before the GPU nodes that work with no need of a GPU tries last."""
        return bisect_left(self._places, _LAST_RESORT)

    def draw_size(self, most: int) -> int:
        """How many of the first nodes a pick is random among."""
        return min(most, self.first_choices() or len(self._places))

    def ties_for_best(self, node: Node) -> bool:
        place = self._place_of.get(node)
        return place is not None and place >> _ORDER_BITS == self._places[0] >> _ORDER_BITS

    def update(self, nodes: Iterable[Node]) -> None:
        """File these nodes afresh. One that takes no more work drops out."""
        places, place_of, node_at = self._places, self._place_of, self._node_at
        for node in nodes:
            if (old := place_of.pop(node, None)) is not None:
                del places[bisect_left(places, old)], node_at[old]
            room = self._rooms.of.get(node)
            rank = self._ranks.get(room)
            if rank is None:
                assert room, "a node without a room has a rank from the start"
                rank = self._ranks[room] = self._rank(room)
            if rank != _NO_ROOM:
                place = place_of[node] = rank + node.order
                node_at[place] = node
                insort(places, place)

    def _rank(self, room: Room) -> int:
        rooms = self._rooms
        if not rooms.copies(self._shape, room, 1):
            return _NO_ROOM
        last_resort = rooms.gpus(room.pool.capacity) and not rooms.gpus(self._shape.amounts)
        return (_LAST_RESORT if last_resort else 0) + (int(room.score * 2**_SCORE_BITS) << _ORDER_BITS)


class Rankings:
    """A ranking for each shape. Each catches up with the nodes that have changed only when it is next needed."""

    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._by_shape: dict[Shape, tuple[Ranking, int]] = {}
        self.changed: list[Node] = []
        """Whoever changes a node's room adds the node here."""

    def current(self, shape: Shape) -> Ranking:
        ranking, seen = self._by_shape.get(shape, (None, 0))
        if ranking is None or len(self.changed) - seen > 4 * len(self._rooms.of):
            ranking = Ranking(shape, self._rooms)
            ranking.update(self._rooms.of)
        else:
            ranking.update(dict.fromkeys(self.changed[seen:]))
        self._by_shape[shape] = (ranking, len(self.changed))
        return ranking
