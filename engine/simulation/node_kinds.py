"""Sorting nodes into kinds that no job can tell apart, so that labels and taints are judged once for each kind."""

from collections.abc import Iterable, Mapping

from ..notation.label_selectors import UNNAMED_VALUE, Expression
from ..scenario.model.pods import NODE_NAME
from .state import MachinePool, NodeKind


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
