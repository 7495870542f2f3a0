"""Launches that are refused or take too long to boot, and the rest that their pool then takes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.arrivals import arrivals
from ....simulation.decisions import Decision, Note, Terminate
from ....simulation.state import Cluster, MachinePool, Node, NodeState
from ..causes import BackingOff, NeverReady
from ..reasons import PoolResting, RestingAfterRefusal

_FIRST_REST = ticks(5 * 60)
_LONGEST_REST = ticks(30 * 60)
_FORGOTTEN_AFTER = ticks(3 * 3600)


@dataclass(frozen=True, slots=True)
class _BackOff:
    failed_at: int
    rest: int
    refused: bool

    @property
    def until(self) -> int:
        return self.failed_at + self.rest


class Provisioning:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._allowed = cluster.scenario.autoscaler.max_node_provision_time
        self._back_offs: dict[MachinePool, _BackOff] = {}
        self._refusals: dict[MachinePool, int | None] = {}

    def give_up(self, now: int) -> list[Decision]:
        decided: list[Decision] = []
        launched_by = now - ticks(self._allowed)
        for pool in self._cluster.pools.values():
            if late := [node for node in _booting(pool) if node.launched_at <= launched_by]:
                decided += [Terminate(node, NeverReady(self._allowed)) for node in late]
                decided.append(Note(BackingOff(pool.spec.name, self._back_off(pool, now, refused=False))))
            elif pool.refused_at != self._refusals.get(pool):
                rest = self._back_off(pool, now, refused=True)
                decided.append(Note(BackingOff(pool.spec.name, rest, no_capacity=True)))
            self._refusals[pool] = pool.refused_at
        return decided

    def resting(self, pool: MachinePool, now: int) -> bool:
        back_off = self._back_offs.get(pool)
        return back_off is not None and (now < back_off.until or self._retries_are_over(pool, now))

    def why_resting(self, pool: MachinePool, now: int) -> PoolResting | RestingAfterRefusal:
        back_off, name = self._back_offs[pool], pool.spec.name
        until = back_off.until / TICKS_PER_SECOND
        if self._retries_are_over(pool, now):
            return PoolResting(name, self._allowed, None)
        if back_off.refused and pool.refused_at is not None:
            return RestingAfterRefusal((name,), pool.refused_at / TICKS_PER_SECOND, until)
        return PoolResting(name, self._allowed, until)

    def wakes(self, now: int) -> Iterator[int]:
        for pool in self._cluster.pools.values():
            if booting := _booting(pool):
                yield booting[0].launched_at + ticks(self._allowed)
        yield from (back_off.until for back_off in self._back_offs.values() if back_off.until > now)

    def _back_off(self, pool: MachinePool, now: int, *, refused: bool) -> float:
        """Returns the rest, in seconds."""
        last = self._back_offs.get(pool)
        if last is None or now >= last.failed_at + _FORGOTTEN_AFTER:
            rest = _FIRST_REST
        elif now < last.until:  # Launches that fail together count as one failure.
            rest = last.rest
        else:
            rest = min(2 * last.rest, _LONGEST_REST)
        self._back_offs[pool] = _BackOff(now, rest, refused)
        return rest / TICKS_PER_SECOND

    def _retries_are_over(self, pool: MachinePool, now: int) -> bool:
        """A run with no duration ends when only retries that must fail are left, so those are not made."""
        scenario = self._cluster.scenario
        if scenario.duration is not None or scenario.faults.boot_time_spread or pool.spec.boot_time <= self._allowed:
            return False
        running = (ask for node in self._cluster.nodes() for ask in node.asks)
        return now >= self._last_input and all(ask.runtime is None or ask.working_since is None for ask in running)

    @cached_property
    def _last_input(self) -> int:
        times = [arrival.time for arrival in arrivals(self._cluster)]
        return max(times + [ticks(action.at) for action in self._cluster.scenario.actions], default=0)


def _booting(pool: MachinePool) -> list[Node]:
    booting = NodeState.BOOTING  # Looked up once, for speed.
    return [node for node in pool.nodes.values() if node.state is booting]
