"""Nodes that v2 has decided on but not yet sent to the provider, and the limit on sending them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .....notation.durations import TICKS_PER_SECOND
from .....simulation.causes import Cause
from .....simulation.decisions import Launch
from .....simulation.state import MachinePool
from ...causes import LaunchedFromQueue

LAUNCHES_PER_PASS = 10
"""Ray's `max_concurrent_launches`, given a provider that lists each launch by the next pass."""


def allowance(upscaling_speed: float, running: int) -> int:
    """The nodes that a pool may launch in one pass."""
    return max(1, math.ceil(upscaling_speed * max(running, 1)))


@dataclass(slots=True)
class _Entry:
    pool: MachinePool
    count: int
    reason: Cause
    queued_at: int


class LaunchQueue:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    def sizes(self) -> dict[MachinePool, int]:
        """Pools come in the order in which their oldest nodes were queued."""
        sizes: dict[MachinePool, int] = {}
        for entry in self._entries:
            sizes[entry.pool] = sizes.get(entry.pool, 0) + entry.count
        return sizes

    def add(self, pool: MachinePool, count: int, reason: Cause, now: int) -> None:
        self._entries.append(_Entry(pool, count, reason, now))

    def cancel(self, pool: MachinePool) -> None:
        """Drop the pool's newest node."""
        entry = next(entry for entry in reversed(self._entries) if entry.pool is pool)
        entry.count -= 1
        if not entry.count:
            self._entries.remove(entry)

    def send(self, allowances: Mapping[MachinePool, int], now: int) -> list[Launch]:
        launches: list[Launch] = []
        spare = LAUNCHES_PER_PASS
        for pool, queued in self.sizes().items():
            count = min(queued, allowances[pool], spare)
            spare -= count
            launches += self._take(pool, count, count if count < queued else None, now)
        self._entries = [entry for entry in self._entries if entry.count]
        return launches

    def _take(self, pool: MachinePool, wanted: int, limit: int | None, now: int) -> Iterator[Launch]:
        for entry in self._entries:
            if entry.pool is pool and (count := min(wanted, entry.count)):
                entry.count -= count
                wanted -= count
                waited = (now - entry.queued_at) / TICKS_PER_SECOND
                yield Launch(pool, count, LaunchedFromQueue(entry.reason, waited, limit))
