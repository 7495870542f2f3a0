"""Node disruption budgets, which say how many of a pool's nodes consolidation may remove at a given moment."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ....notation.durations import ticks
from ....notation.taints import parse_taint
from ....scenario.model.cluster import Pool
from ....simulation.state import Node
from ..budget_schedules import window
from ..settings import Budget, DisruptionReason, NodePoolSettings
from .snapshot import Snapshot, is_initialised

_MAX_WINDOWS_AHEAD = 2000
_UNREADY = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")

ActiveBudgets = frozenset[Budget]
"""The budgets with a schedule that apply at some moment."""


@dataclass(frozen=True, slots=True)
class AllowedDisruptions:
    nodes: float
    tightest_budget: Budget | None
    deleting: int
    """The nodes that are using the budget up. It is 0 if the budget allows none at all."""


class Budgets:
    def __init__(self, pools: Collection[Pool]) -> None:
        self._budgets = {pool.name: NodePoolSettings.of(pool).budgets for pool in pools}
        self._scheduled = [budget for budgets in self._budgets.values() for budget in budgets if budget.schedule]
        self._next_untried: dict[frozenset[ActiveBudgets], int | None] = {}

    def allowed_disruptions(self, snapshot: Snapshot, reason: DisruptionReason) -> dict[str, AllowedDisruptions]:
        active, _ = self.active_at(snapshot.now)
        registered = Counter(node.pool.spec.name for node in snapshot.nodes if is_initialised(node))
        unready = (node for node in snapshot.active if node.kind.taints and _is_unready(node))
        deleting = Counter(node.pool.spec.name for node in (*snapshot.deleting, *unready))
        allowed = {}
        for pool, budgets in self._budgets.items():
            limits = {
                budget: _nodes_allowed(budget, registered[pool])
                for budget in budgets
                if reason in (budget.reasons or (reason,)) and (not budget.schedule or budget in active)
            }
            tightest = min(limits, key=limits.__getitem__, default=None)
            most = limits[tightest] if tightest else math.inf
            allowed[pool] = AllowedDisruptions(max(most - deleting[pool], 0), tightest, deleting[pool] if most else 0)
        return allowed

    def active_at(self, time: int) -> tuple[ActiveBudgets, int | None]:
        """Also returns the earliest time at which they may change."""
        windows = {each: window(each.schedule or "", ticks(each.duration or 0), time) for each in self._scheduled}
        until = min((end for _, end in windows.values() if end is not None), default=None)
        return frozenset(budget for budget, (is_open, _) in windows.items() if is_open), until

    def next_untried(self, now: int, tried: frozenset[ActiveBudgets]) -> int | None:
        """When the schedules next make a combination that has not been tried. A repeat would change nothing."""
        cached = self._next_untried.get(tried, now)
        if cached is not None and cached <= now:
            cached = self._next_untried[tried] = self._look_ahead(now, tried)
        return cached

    def _look_ahead(self, time: int, tried: frozenset[ActiveBudgets]) -> int | None:
        for _ in range(_MAX_WINDOWS_AHEAD):
            active, until = self.active_at(time)
            if active not in tried:
                return time
            if until is None:
                break
            time = until
        return None


def _is_unready(node: Node) -> bool:
    return is_initialised(node) and any(parse_taint(each).key in _UNREADY for each in node.kind.taints)


def _nodes_allowed(budget: Budget, registered: int) -> int:
    number = int(budget.nodes.removesuffix("%"))
    return math.ceil(number * registered / 100) if budget.nodes.endswith("%") else number
