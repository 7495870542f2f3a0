"""Deleting a node: close it, wait for any replacement, evict its pods one by one, and terminate it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.decisions import Cordon, Decision, Evict, Note, Terminate, Uncordon
from ....simulation.notices import Notices
from ....simulation.state import Ask, JobState, MachinePool, Node, NodeState
from ..causes import DrainTimedOut, ReplacementFailed, Shielded, fact_of
from .pods import disruption_budget, shielded_until
from .timers import earliest

_SHORTEST_DRAIN_TICKS = ticks(5)
_REPLACEMENT_SECONDS = 600


@dataclass(slots=True)
class _Deletion:
    cause: Cause
    draining_since: int | None
    """None while it waits for a replacement."""


@dataclass(slots=True)
class _Replacement:
    of: Sequence[Node]
    choices: Sequence[MachinePool]
    launched_at: int
    node: Node | None = None

    def find(self) -> Node | None:
        """None if the cloud refused it."""
        if self.node is None:
            supplied = [each for each in self.choices if each.refused_at != self.launched_at][:1]
            nodes = (node for offering in supplied for node in reversed(offering.nodes.values()))
            self.node = next((node for node in nodes if node.launched_at == self.launched_at), None)
        return self.node


class Drains:
    def __init__(self) -> None:
        self.marked: dict[Node, _Deletion] = {}
        self._replacements: list[_Replacement] = []
        self._notices = Notices(fact_of)
        self._wakes: list[int] = []

    def delete(self, node: Node, cause: Cause, now: int) -> list[Decision]:
        """Nothing happens if it drains already."""
        if node.state is NodeState.BOOTING:
            return [Terminate(node, cause)]
        if node.goes_when_empty or (node in self.marked and self.marked[node].draining_since is not None):
            return []
        self.marked[node] = _Deletion(cause, now)
        return [Cordon(node, cause)]

    def replace(self, nodes: Sequence[Node], cause: Cause, choices: Sequence[MachinePool], now: int) -> list[Decision]:
        self.marked.update({node: _Deletion(cause, None) for node in nodes})
        self._replacements.append(_Replacement(nodes, choices, now))
        return [Cordon(node, cause) for node in nodes]

    def follow_replacements(self, now: int) -> list[Decision]:
        """Start the drains whose replacement is ready, and call off those whose replacement will not be."""
        self.marked = {node: deletion for node, deletion in self.marked.items() if node.state is not NodeState.GONE}
        decided: list[Decision] = []
        for each in list(self._replacements):
            new, late = each.find(), now >= each.launched_at + ticks(_REPLACEMENT_SECONDS)
            booting = new is not None and new.state is NodeState.BOOTING
            if booting and not late:
                continue
            self._replacements.remove(each)
            waiting = [node for node in each.of if node in self.marked and self.marked[node].draining_since is None]
            if new and new.state is NodeState.READY:
                for node in waiting:
                    self.marked[node].draining_since = now
            elif waiting:
                names = tuple(node.name for node in waiting)
                decided.append(Note(ReplacementFailed(names, _REPLACEMENT_SECONDS if booting else None)))
                decided += map(Uncordon, waiting)
                for node in waiting:
                    del self.marked[node]
        return decided

    def evict(self, now: int) -> list[Decision]:
        self._wakes = [each.launched_at + ticks(_REPLACEMENT_SECONDS) for each in self._replacements]
        allowed: dict[JobState, float] = {}
        holds: list[Cause] = []
        decided = [
            decision
            for node, deletion in self.marked.items()
            if deletion.draining_since is not None
            for decision in self._drain(node, deletion.cause, deletion.draining_since, now, allowed, holds)
        ]
        return [*decided, *self._notices.news(holds)]

    def holds(self, node: Node, now: int) -> list[Cause]:
        """What keeps the asks of a draining node from being evicted."""
        allowed: dict[JobState, float] = {}
        holds = (_hold(ask, node, now, allowed) for ask in node.asks if not ask.leaving)
        return list(dict.fromkeys(filter(None, holds)))

    def awaits_replacement(self, node: Node) -> bool:
        return self.marked[node].draining_since is None

    def next_wake(self) -> int | None:
        return earliest(self._wakes)

    def _drain(
        self, node: Node, cause: Cause, since: int, now: int, allowed: dict[JobState, float], holds: list[Cause]
    ) -> Iterator[Decision]:
        longest = node.pool.spec.termination_grace_period
        deadline = math.inf if longest is None else since + ticks(longest)
        if longest is not None and now >= deadline:
            yield Terminate(node, DrainTimedOut(longest, len(node.asks)) if node.asks else cause)
            return
        if not node.asks and now >= since + _SHORTEST_DRAIN_TICKS:
            yield Terminate(node, cause)
            return
        moments = [since + _SHORTEST_DRAIN_TICKS, deadline]
        for ask in [ask for ask in node.asks if not ask.leaving]:
            # A pod is deleted by force early enough to have its whole grace period.
            forced_at = deadline - ticks(ask.job.spec.grace_period)
            if now >= forced_at:
                yield Evict(ask, int(deadline) - now)
            elif hold := _hold(ask, node, now, allowed):
                moments += [forced_at, shielded_until(ask)]
                holds.append(hold)
            else:
                yield Evict(ask)
        self._wakes += [int(moment) for moment in moments if now < moment < math.inf]


def _hold(ask: Ask, node: Node, now: int, allowed: dict[JobState, float]) -> Cause | None:
    """What keeps an ask from being evicted now. If nothing does, it uses up its share of its job's budget."""
    job = ask.job
    if shielded_until(ask) > now:
        return Shielded(job.spec.name, None, node.name)
    if (budget := disruption_budget(ask)) is not None:
        allowed[job] = (allowed[job] if job in allowed else job.disruptions_allowed()) - 1
        if allowed[job] < 0:
            return Shielded(job.spec.name, budget, node.name)
    return None
