"""Sorting nodes into kinds that no job can tell apart, so that labels and taints are judged once for each kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..notation.label_selectors import UNNAMED_VALUE, Expression
from ..notation.selectors import tolerates
from ..notation.taints import UNSCHEDULABLE
from ..scenario.model.node_filters import NodeFilter
from ..scenario.model.pods import NODE_NAME

if TYPE_CHECKING:
    from .state import MachinePool


@dataclass(slots=True, eq=False)
class NodeKind:
    """Nodes with one machine, the same taints and cordon, and labels that every job's selectors judge alike."""

    index: int
    pool: MachinePool = field(repr=False)
    labels: Mapping[str, str]
    """Only those that a selector or node affinity term names, `NODE_NAME` among them. They are not for showing."""
    taints: tuple[str, ...]
    unschedulable: bool


class NodeKinds:
    def __init__(self, expressions: Iterable[Expression]) -> None:
        """The expressions are all that will ever be matched with a kind's labels."""
        self._named: dict[str, set[str]] = {}
        self._compared: set[str] = set()
        self._kinds: dict[object, NodeKind] = {}
        for each in expressions:
            self._named.setdefault(each.key, set()).update(each.values)
            if each.operator in ("Gt", "Lt"):
                self._compared.add(each.key)

    def of(
        self,
        pool: MachinePool,
        name: str,
        labels: Mapping[str, str],
        taints: tuple[str, ...],
        *,
        unschedulable: bool = False,
    ) -> NodeKind:
        seen = {
            key: value if value in self._named[key] or key in self._compared else UNNAMED_VALUE
            for key, value in ((*labels.items(), (NODE_NAME, name)) if self._named else ())
            if key in self._named
        }
        key = (pool, frozenset(seen.items()), taints, unschedulable)
        if key not in self._kinds:
            self._kinds[key] = NodeKind(len(self._kinds), pool, seen, taints, unschedulable)
        return self._kinds[key]


class AllowedKinds(dict[NodeKind, bool]):
    """Look a kind up to learn whether its cordon, taints and labels let an ask in."""

    def __init__(self, node_filter: NodeFilter) -> None:
        self._filter = node_filter
        self.tolerates_cordon = tolerates(node_filter.tolerations, [UNSCHEDULABLE])

    def __missing__(self, kind: NodeKind) -> bool:
        self[kind] = (self.tolerates_cordon or not kind.unschedulable) and self._filter.allows(kind.labels, kind.taints)
        return self[kind]
