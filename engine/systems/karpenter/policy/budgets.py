"""Node disruption budgets: how many of a pool's nodes consolidation may take at a given moment."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ....notation.durations import ticks
from ....scenario.model.cluster import Pool
from ..budget_schedules import window
from ..settings import Budget, DisruptionReason
from .snapshot import BOOTING, View

_USUAL = (Budget(),)
_MOST_WINDOWS_AHEAD = 2000

InForce = frozenset[Budget]
"""The scheduled budgets that apply at some moment."""


@dataclass(frozen=True, slots=True)
class Allowance:
    nodes: float
    budget: Budget | None
    """The tightest."""
    going: int


class Budgets:
    def __init__(self, pools: Collection[Pool]) -> None:
        self._pools = pools
        self._scheduled = [budget for pool in pools for budget in pool.budgets if budget.schedule]
        self._ahead: dict[frozenset[InForce], int | None] = {}

    def allowances(self, view: View, reason: DisruptionReason) -> dict[str, Allowance]:
        in_force, _ = self.in_force(view.now)
        joined = Counter(node.pool.spec.name for node in view.nodes if node.state is not BOOTING)
        going = Counter(node.pool.spec.name for node in view.deleting)
        allowances = {}
        for pool in self._pools:
            limits = {
                budget: _nodes(budget, joined[pool.name])
                for budget in pool.budgets or _USUAL
                if reason in (budget.reasons or (reason,)) and (not budget.schedule or budget in in_force)
            }
            tightest = min(limits, key=limits.__getitem__, default=None)
            most = limits[tightest] if tightest else math.inf
            allowances[pool.name] = Allowance(
                max(most - going[pool.name], 0), tightest, going[pool.name] if most else 0
            )
        return allowances

    def in_force(self, time: int) -> tuple[InForce, int | None]:
        """With the time until which that holds at least."""
        windows = {each: window(each.schedule or "", ticks(each.duration or 0), time) for each in self._scheduled}
        until = min((end for _, end in windows.values() if end is not None), default=None)
        return frozenset(budget for budget, (is_open, _) in windows.items() if is_open), until

    def next_untried(self, now: int, tried: frozenset[InForce]) -> int | None:
        """When the schedules next make a combination that has not been tried. A repeat would change nothing."""
        known = self._ahead.get(tried, now)
        if known is not None and known <= now:
            known = self._ahead[tried] = self._look_ahead(now, tried)
        return known

    def _look_ahead(self, time: int, tried: frozenset[InForce]) -> int | None:
        for _ in range(_MOST_WINDOWS_AHEAD):
            in_force, until = self.in_force(time)
            if in_force not in tried:
                return time
            if until is None:
                break
            time = until
        return None


def _nodes(budget: Budget, joined: int) -> int:
    number = int(budget.nodes.removesuffix("%"))
    return -(-number * joined // 100) if budget.nodes.endswith("%") else number
