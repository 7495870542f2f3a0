"""The nodes that have room for one shape of ask, kept in the order in which Ray core prefers them."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from .....simulation.state import Node, Shape
from .free_resources import ClusterResources, NodeResources

# A node's sort key is one integer, which sorts much faster than a tuple: GPU last resort, then score, then node order.
_ORDER_BITS = 64
_SCORE_BITS = 32
_LAST_RESORT = 1 << (_ORDER_BITS + _SCORE_BITS + 1)
_NO_ROOM = -1
_TOP_K_FRACTION = 0.2
"""Ray's `scheduler_top_k_fraction`: the pick is random among this share of the cluster's nodes."""


def top_k(resources: ClusterResources) -> int:
    return int(len(resources.of) * _TOP_K_FRACTION)


class Ranking:
    def __init__(self, shape: Shape, resources: ClusterResources) -> None:
        self._shape = shape
        self._resources = resources
        self._keys: list[int] = []
        self._key_of: dict[Node, int] = {}
        self._node_at: dict[int, Node] = {}
        self._ranks: dict[NodeResources | None, int] = {None: _NO_ROOM}

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Node]:
        return map(self._node_at.__getitem__, self._keys)

    def __getitem__(self, position: int) -> Node:
        return self._node_at[self._keys[position]]

    def preferred_count(self) -> int:
        """How many nodes come before the GPU nodes that work with no need of a GPU tries last."""
        return bisect_left(self._keys, _LAST_RESORT)

    def draw_size(self, most: int) -> int:
        """How many of the first nodes a pick is random among."""
        return min(most, self.preferred_count() or len(self._keys))

    def ties_for_best(self, node: Node) -> bool:
        key = self._key_of.get(node)
        return key is not None and key >> _ORDER_BITS == self._keys[0] >> _ORDER_BITS

    def update(self, nodes: Iterable[Node]) -> None:
        """Rank these nodes afresh. One that takes no more work drops out."""
        keys, key_of, node_at = self._keys, self._key_of, self._node_at
        for node in nodes:
            if (old := key_of.pop(node, None)) is not None:
                del keys[bisect_left(keys, old)], node_at[old]
            room = self._resources.of.get(node)
            rank = self._ranks.get(room)
            if rank is None:
                assert room, "a node that takes no work has a rank from the start"
                rank = self._ranks[room] = self._rank(room)
            if rank != _NO_ROOM:
                key = key_of[node] = rank + node.order
                node_at[key] = node
                insort(keys, key)

    def _rank(self, room: NodeResources) -> int:
        resources = self._resources
        if not resources.copies(self._shape, room, 1):
            return _NO_ROOM
        last_resort = resources.gpus(room.kind.pool.capacity) and not resources.gpus(self._shape.amounts)
        return (_LAST_RESORT if last_resort else 0) + (int(room.score * 2**_SCORE_BITS) << _ORDER_BITS)


class Rankings:
    """A ranking for each shape. Each catches up with the nodes that have changed only when it is next needed."""

    def __init__(self, resources: ClusterResources) -> None:
        self._resources = resources
        self._by_shape: dict[Shape, tuple[Ranking, int]] = {}
        self.changed: list[Node] = []
        """Whoever changes a node's free resources adds the node here."""

    def current(self, shape: Shape) -> Ranking:
        ranking, seen = self._by_shape.get(shape, (None, 0))
        if ranking is None or len(self.changed) - seen > 4 * len(self._resources.of):
            ranking = Ranking(shape, self._resources)
            ranking.update(self._resources.of)
        else:
            ranking.update(dict.fromkeys(self.changed[seen:]))
        self._by_shape[shape] = (ranking, len(self.changed))
        return ranking
