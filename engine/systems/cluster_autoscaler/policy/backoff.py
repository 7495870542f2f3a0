"""A node group goes into backoff when the cloud refuses its launch or its nodes take too long to boot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.arrivals import arrivals
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Note, Terminate
from ....simulation.state import MachinePool, Node
from ..causes import BackingOff, NeverReady
from ..reasons import BackoffAfterRefusal, BackoffAfterSlowBoot
from ..settings import ClusterAutoscalerSettings
from .snapshot import BOOTING

_INITIAL_BACKOFF = ticks(5 * 60)
_MAX_BACKOFF = ticks(30 * 60)
_BACKOFF_RESET_TIMEOUT = ticks(3 * 3600)


@dataclass(frozen=True, slots=True)
class _Failure:
    at: int
    backoff: int
    was_refused: bool

    @property
    def retry_at(self) -> int:
        return self.at + self.backoff


class Backoff:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._provision_time = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler).max_node_provision_time
        self._failures: dict[MachinePool, _Failure] = {}
        self._refusals_seen: dict[MachinePool, int | None] = {}

    def handle_failed_launches(self, now: int) -> list[Decision]:
        decisions: list[Decision] = []
        launched_by = now - ticks(self._provision_time)
        for group in self._cluster.pools.values():
            if late := [node for node in _booting(group) if node.launched_at <= launched_by]:
                decisions += [Terminate(node, NeverReady(self._provision_time)) for node in late]
                decisions.append(self._back_off(group, now, was_refused=False))
            elif group.refused_at != self._refusals_seen.get(group):
                decisions.append(self._back_off(group, now, was_refused=True))
            self._refusals_seen[group] = group.refused_at
        return decisions

    def is_backed_off(self, group: MachinePool, now: int) -> bool:
        failure = self._failures.get(group)
        return failure is not None and (now < failure.retry_at or self._retries_are_over(group, now))

    def why_backed_off(self, group: MachinePool, now: int) -> BackoffAfterSlowBoot | BackoffAfterRefusal:
        failure, name = self._failures[group], group.spec.name
        until = failure.retry_at / TICKS_PER_SECOND
        if self._retries_are_over(group, now):
            return BackoffAfterSlowBoot(name, self._provision_time, None)
        if failure.was_refused and group.refused_at is not None:
            return BackoffAfterRefusal((name,), group.refused_at / TICKS_PER_SECOND, until)
        return BackoffAfterSlowBoot(name, self._provision_time, until)

    def wakes(self, now: int) -> Iterator[int]:
        for group in self._cluster.pools.values():
            if booting := _booting(group):
                yield booting[0].launched_at + ticks(self._provision_time)
        yield from (failure.retry_at for failure in self._failures.values() if failure.retry_at > now)

    def _back_off(self, group: MachinePool, now: int, *, was_refused: bool) -> Note:
        last = self._failures.get(group)
        if last is None or now >= last.at + _BACKOFF_RESET_TIMEOUT:
            backoff = _INITIAL_BACKOFF
        elif now < last.retry_at:  # Launches that fail together count as one failure.
            backoff = last.backoff
        else:
            backoff = min(2 * last.backoff, _MAX_BACKOFF)
        self._failures[group] = _Failure(now, backoff, was_refused)
        return Note(BackingOff(group.spec.name, backoff / TICKS_PER_SECOND, no_capacity=was_refused))

    def _retries_are_over(self, group: MachinePool, now: int) -> bool:
        """A run with no duration has to end, so it makes no retry that must fail once nothing else is left to do."""
        scenario = self._cluster.scenario
        may_succeed = scenario.faults.boot_time_spread or group.spec.boot_time <= self._provision_time
        if scenario.duration is not None or may_succeed:
            return False
        running = (ask for node in self._cluster.nodes() for ask in node.asks)
        return now >= self._last_input_at and all(ask.runtime is None or ask.working_since is None for ask in running)

    @cached_property
    def _last_input_at(self) -> int:
        times = [arrival.time for arrival in arrivals(self._cluster)]
        return max(times + [ticks(action.at) for action in self._cluster.scenario.actions], default=0)


def _booting(group: MachinePool) -> list[Node]:
    return [node for node in group.nodes.values() if node.state is BOOTING]
