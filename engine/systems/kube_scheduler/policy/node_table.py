"""The nodes that have joined, as arrays with a column for each, so that a pod meets all of them in a few operations.

Amounts are floats here. They hold whole millicores and bytes exactly up to many terabytes.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....notation.taints import untolerated
from ....simulation.state import Node, NodeKind, NodeState, Shape
from ....simulation.vectors import Vector

Floats = NDArray[np.float64]
Columns = NDArray[np.intp]
Mask = NDArray[np.bool_]

_FIRST_SIZE = 16
_NO_KIND = np.zeros(1, dtype=bool)
"""The value of a column that has never had a node."""


@lru_cache(maxsize=4096)
def as_column(amounts: Vector) -> Floats:
    return np.array(amounts, dtype=float).reshape(-1, 1)


def widened(array: NDArray[Any], size: int) -> NDArray[Any]:
    """With zeros in the new columns."""
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, size - array.shape[-1])])


class NodeTable:
    """A new node takes the column of one that has gone."""

    def __init__(self, resources: int) -> None:
        self.column_of: dict[Node, int] = {}
        self.size = _FIRST_SIZE
        self.capacity: Floats = np.zeros((resources, self.size))
        self.free: Floats = np.zeros((resources, self.size))
        self.scored_extra: Floats = np.zeros((resources, self.size))
        """What NodeResourcesFit counts beyond the requests of the placed pods."""
        self.order: NDArray[np.int64] = np.zeros(self.size, dtype=np.int64)
        self.has_soft_taints = False
        """Whether any node has had a PreferNoSchedule taint."""
        self._is_ready: Mask = np.zeros(self.size, dtype=bool)
        self._kind_at: Columns = np.zeros(self.size, dtype=np.intp)
        self._kinds: dict[NodeKind, int] = {}
        self._nodes: list[Node] = []
        self._unused: list[int] = []
        self._by_kind: dict[Hashable, NDArray[Any]] = {}
        self._domains: dict[str, tuple[dict[str | None, int], Columns]] = {}

    def node_at(self, column: int) -> Node:
        return self._nodes[column]

    def nodes_at(self, columns: Columns) -> list[Node]:
        return [self._nodes[column] for column in columns.tolist()]

    def update(self, node: Node) -> None:
        """For a node that has joined, changed its state or gone."""
        column = self.column_of[node] if node in self.column_of else self._add(node)
        self._is_ready[column] = node.state is NodeState.READY
        if node.state is NodeState.GONE:
            self._unused.append(self.column_of.pop(node))

    def _add(self, node: Node) -> int:
        column = self.column_of[node] = self._unused.pop() if self._unused else len(self._nodes)
        self._nodes[column : column + 1] = [node]
        if column == self.size:
            self._grow()
        self.capacity[:, column], self.free[:, column], self.order[column] = node.pool.capacity, node.free, node.order
        self.has_soft_taints |= bool(untolerated((), node.kind.taints, preferences=True))
        self._kind_at[column] = self._kinds.setdefault(node.kind, len(self._kinds) + 1)
        for key, (numbers, domains) in self._domains.items():
            domains[column] = numbers.setdefault(node.labels.get(key), len(numbers))
        return column

    def _grow(self) -> None:
        self.size *= 2
        for name in ("capacity", "free", "scored_extra", "order", "_is_ready", "_kind_at"):
            setattr(self, name, widened(getattr(self, name), self.size))
        self._domains.clear()

    def by_kind(self, key: Hashable, judge: Callable[[NodeKind], float]) -> NDArray[Any]:
        """A value for each column. `judge` is called once for each kind of node, and `key` says what it works out."""
        known = self._by_kind.get(key, _NO_KIND)
        if len(known) <= len(self._kinds):
            known = self._by_kind[key] = np.append(known, [judge(kind) for kind in list(self._kinds)[len(known) - 1 :]])
        return known[self._kind_at]

    def allowing(self, shape: Shape) -> Mask:
        """The ready nodes whose cordon, taints and labels let such a pod in."""
        allowed: Mask = self.by_kind(shape.filter, shape.allows.__getitem__) & self._is_ready
        return allowed

    def domains(self, key: str) -> Columns:
        """For each column, a number that stands for the node's value of that label. 0 means that it has none."""
        if key not in self._domains:
            numbers: dict[str | None, int] = {None: 0}
            values = [numbers.setdefault(node.labels.get(key), len(numbers)) for node in self._nodes]
            self._domains[key] = numbers, widened(np.array(values, dtype=np.intp), self.size)
        return self._domains[key][1]

    def per_node(self, key: str | None, pods: Mapping[Any, int], missing: int = 0) -> Floats:
        """Spreads counts by the value of a label, or without a key by node, over the columns."""
        if key is None:
            counts = np.zeros(self.size)
            counts[_positions(self.column_of, pods)] = np.fromiter(pods.values(), float, len(pods))
            return counts
        domains = self.domains(key)
        numbers = self._domains[key][0]
        counts = np.zeros(len(numbers))
        counts[0], counts[_positions(numbers, pods)] = missing, np.fromiter(pods.values(), float, len(pods))
        return counts[domains]


def _positions(numbers: Mapping[Any, int], keys: Collection[Any]) -> Columns:
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))


class AmountsByPriority:
    """The requests of some pods, summed for each node and priority."""

    def __init__(self, table: NodeTable) -> None:
        self._table = table
        self._entries: dict[tuple[int, int], int] = {}
        self._pods: Columns = np.zeros(_FIRST_SIZE, dtype=np.intp)
        self._unused: list[int] = []
        self._sums: dict[object, Floats | None] = {}
        self._columns: Columns = np.zeros(_FIRST_SIZE, dtype=np.intp)
        self._priorities: NDArray[np.int64] = np.zeros(_FIRST_SIZE, dtype=np.int64)
        self._amounts: Floats = np.zeros((len(table.capacity), _FIRST_SIZE))

    def change(self, column: int, priority: int, amounts: Vector, pods: int) -> None:
        """`pods` is 1 for a pod that comes, and -1 for one that goes."""
        if (entry := self._entries.get((column, priority))) is None:
            entry = self._entries[column, priority] = self._unused.pop() if self._unused else len(self._entries)
            if entry == len(self._columns):
                for name in ("_columns", "_priorities", "_pods", "_amounts"):
                    setattr(self, name, widened(getattr(self, name), 2 * entry))
            self._columns[entry], self._priorities[entry] = column, priority
        self._sums.clear()
        self._pods[entry] += pods
        self._amounts[:, entry : entry + 1] += pods * as_column(amounts)
        if not self._pods[entry]:
            self._unused.append(self._entries.pop((column, priority)))

    def has_any_below(self, priority: int) -> bool:
        return bool((self._pods[self._priorities < priority]).any())

    def below(self, priority: int) -> Floats | None:
        return self._summed(np.less, priority) if self._entries else None

    def at_least(self, priority: int) -> Floats | None:
        return self._summed(np.greater_equal, priority) if self._entries else None

    def _summed(self, compare: np.ufunc, priority: int) -> Floats | None:
        """By resource and column. None stands for all zeros."""
        size = self._table.size
        if (key := (compare, priority, size)) not in self._sums:
            entries = compare(self._priorities, priority).nonzero()[0]
            columns, amounts = self._columns[entries], self._amounts.take(entries, axis=1)
            self._sums[key] = np.array([np.bincount(columns, row, size) for row in amounts]) if amounts.any() else None
        return self._sums[key]
