"""Finds the nodes that must go whatever the budgets say: they never registered, expired or were interrupted."""

import math
from collections import Counter
from operator import attrgetter

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.decisions import Note
from ....simulation.state import Node
from ..causes import BootsTooSlowly, Expired, Interrupted, NeverRegistered
from ..settings import REGISTRATION_SECONDS, KarpenterSettings, NodePoolSettings
from .snapshot import BOOTING
from .timers import earliest

_REGISTRATION_TICKS = ticks(REGISTRATION_SECONDS)
_MAX_FAILED_ROUNDS = 3

_reclaimed_at = attrgetter("reclaimed_at")


class NodeLifecycle:
    def __init__(self, cluster: Cluster) -> None:
        scenario = cluster.scenario
        self._has_interruption_queue = KarpenterSettings.of(scenario.autoscaler).interruption_queue
        self._may_give_up = scenario.duration is None
        self._lifetimes = {
            pool.name: (ticks(age), Expired(float(age)))
            for pool in scenario.pools
            if not isinstance(age := NodePoolSettings.of(pool).expire_after, str)
        }
        self._slow_boot_times = {
            pool.name: pool.boot_time
            for pool in scenario.pools
            if pool.boot_time > REGISTRATION_SECONDS and not scenario.faults.boot_time_spread
        }
        self._unmanaged = {pool.name for pool in scenario.pools if not NodePoolSettings.of(pool).managed}
        self._failed_rounds = Counter[str]()
        self._booting: list[Node] = []
        self.next_expiry: int | None = None
        self._checked: list[Node] = []
        self._quiet_until = 0.0
        """Until then, only an interruption can end one of the nodes that were last checked."""

    def nodes_to_delete(self, nodes: list[Node], now: int) -> dict[Node, Cause]:
        if now < self._quiet_until and nodes == self._checked and not any(map(_reclaimed_at, nodes)):
            return {}
        causes: dict[Node, Cause] = {}
        self._booting, expiries = [], []
        for node in nodes:
            if node.pool.spec.name in self._unmanaged:
                continue
            if lifetime := self._lifetimes.get(node.pool.spec.name):
                max_age, expired = lifetime
                if node.launched_at + max_age > now:
                    expiries.append(node.launched_at + max_age)
                else:
                    causes[node] = expired
            if node.state is BOOTING:
                self._booting.append(node)
                if node.launched_at + _REGISTRATION_TICKS <= now:
                    causes[node] = NeverRegistered(REGISTRATION_SECONDS)
            if node.reclaimed_at is not None and self._has_interruption_queue:
                causes[node] = Interrupted()
        self.next_expiry = min(expiries, default=None)
        deadlines = [*expiries, *(node.launched_at + _REGISTRATION_TICKS for node in self._booting)]
        self._checked, self._quiet_until = nodes, now if causes else min(deadlines, default=math.inf)
        return causes

    def count_failed_registrations(self, causes: dict[Node, Cause]) -> list[Note]:
        """The real Karpenter keeps buying nodes that cannot boot in time, but a run with no duration has to end."""
        notes = []
        failed = (node.pool.spec.name for node, cause in causes.items() if isinstance(cause, NeverRegistered))
        for pool in dict.fromkeys(filter(self._slow_boot_times.__contains__, failed)):
            self._failed_rounds[pool] += 1
            if self._may_give_up and self._failed_rounds[pool] == _MAX_FAILED_ROUNDS:
                notes.append(Note(BootsTooSlowly(pool, self._slow_boot_times[pool], REGISTRATION_SECONDS)))
        return notes

    def has_failed_to_register(self, pool: str) -> bool:
        """Whether the pool has lost nodes because its boot time is longer than registration may take."""
        return self._failed_rounds[pool] > 0

    def has_given_up_on(self, pool: str) -> bool:
        return self._may_give_up and self._failed_rounds[pool] >= _MAX_FAILED_ROUNDS

    def next_wake(self, now: int) -> int | None:
        return earliest(_next_check(node, now) for node in self._booting if node.state is BOOTING)


def _next_check(node: Node, now: int) -> int:
    """A wake prolongs the run, so the registration timeout is waited for only once the node is late."""
    due, deadline = node.launched_at + ticks(node.pool.spec.boot_time), node.launched_at + _REGISTRATION_TICKS
    return due if now < due < deadline else deadline
