"""Nodes that take too long to join, and how that counts against their pool."""

from collections import Counter
from collections.abc import Iterable
from itertools import starmap

from .....notation.durations import ticks
from .....scenario.model.scenario import Scenario
from .....simulation.causes import Cause
from .....simulation.decisions import Terminate
from .....simulation.state import MachinePool, Node, NodeState
from ...causes import NeverJoined
from .pool_instances import PoolInstances

BOOT_LIMIT_SECONDS = 3600
_RECOVERY = ticks(600)
_NO_RECOVERY_WITHIN = ticks(10)
_TRIES_WITH_VARYING_BOOTS = 100


class BootTimeouts:
    def __init__(self, scenario: Scenario, seconds: float = BOOT_LIMIT_SECONDS) -> None:
        interval = ticks(scenario.autoscaler.pass_interval)
        # Ray's clock starts when the provider lists the node, one pass after its launch.
        self.allowed, self.never_joined = ticks(seconds) + interval, NeverJoined(seconds)
        self._slowest_in_time = (self.allowed // interval + 1) * interval
        self._tries = _TRIES_WITH_VARYING_BOOTS if scenario.faults.boot_time_spread else 1
        self._failures = Counter[MachinePool]()
        self._booting: list[Node] = []
        self.failed_at: dict[MachinePool, int] = {}
        """Each pool's latest failure, until one of its nodes joins."""

    def limit(self, node: Node) -> tuple[int, Cause]:
        """The last moment at which the node may still be booting, and why it goes after that."""
        return node.launched_at + self.allowed, self.never_joined

    def remove_overdue(self, by_pool: Iterable[PoolInstances], now: int) -> list[Terminate]:
        """Take the nodes that are past the limit out of the pools' instances."""
        for node in self._booting if self.failed_at else ():
            if node.state is NodeState.READY:
                self.failed_at.pop(node.pool, None)
                del self._failures[node.pool]
        overdue: list[Terminate] = []
        self._booting = []
        for instances in by_pool:
            if late := {node: limit[1] for node in instances.booting if now > (limit := self.limit(node))[0]}:
                overdue += starmap(Terminate, late.items())
                instances.booting = [node for node in instances.booting if node not in late]
            if self.never_joined in late.values():
                self.failed_at[instances.pool] = now
                self._failures[instances.pool] += 1
            self._booting += instances.booting
        return overdue

    def pools_that_never_join(self) -> list[MachinePool]:
        """Those that have failed because they boot too slowly, and not by chance."""
        failing = (pool for pool, failures in self._failures.items() if failures >= self._tries)
        return [pool for pool in failing if ticks(pool.spec.boot_time) > self._slowest_in_time]

    def preference(self, pool: MachinePool, now: int) -> tuple[float, ...]:
        """Among pools that score the same: recovery from a failure, then priority, then the oldest failure.

        As in Ray, a launch that the cloud refuses is no such failure.
        """
        failed_at = self.failed_at.get(pool)
        if failed_at is None:
            return 1, pool.spec.priority, 0
        since = now - failed_at
        return (0 if since < _NO_RECOVERY_WITHIN else min(1, since / _RECOVERY)), pool.spec.priority, -failed_at

    def next_wake(self, now: int) -> int | None:
        if any(now - failed_at < _RECOVERY for failed_at in self.failed_at.values()):
            return now + 1
        limits = [self.limit(node)[0] for node in self._booting if node.state is NodeState.BOOTING]
        return min(limits) + 1 if limits else None
