"""Deletes a node: cordons it, waits for any replacement, evicts its pods one by one, and terminates it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....kubernetes.budgets import Allowance, DisruptionBudgets
from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.decisions import Cordon, Decision, Evict, Note, Terminate, Uncordon
from ....simulation.notices import Notices
from ....simulation.state import Ask, MachinePool, Node, NodeState
from ..causes import DrainTimedOut, EvictionBlocked, ReplacementFailed, fact_of
from ..settings import NodePoolSettings
from .node_pods import do_not_disrupt_until, is_drained

_MIN_DRAIN_TICKS = ticks(5)
_REPLACEMENT_TIMEOUT_SECONDS = 600
_CRITICAL_PRIORITY = 2_000_000_000


class _Deletion(NamedTuple):
    cause: Cause
    draining_since: int | None
    """None while the node waits for its replacement."""


@dataclass(slots=True)
class _Replacement:
    old_nodes: Sequence[Node]
    offerings: Sequence[MachinePool]
    launched_at: int
    node: Node | None = None

    @property
    def deadline(self) -> int:
        return self.launched_at + ticks(_REPLACEMENT_TIMEOUT_SECONDS)

    def find_node(self) -> Node | None:
        """None if the cloud refused the launch."""
        if self.node is None:
            supplied = [each for each in self.offerings if each.refused_at != self.launched_at][:1]
            nodes = (node for offering in supplied for node in reversed(offering.nodes.values()))
            self.node = next((node for node in nodes if node.launched_at == self.launched_at), None)
        return self.node


class Terminator:
    def __init__(self, budgets: DisruptionBudgets) -> None:
        self._budgets = budgets
        self._emptied_at: dict[Node, int] = {}
        self.marked_for_deletion: dict[Node, _Deletion] = {}
        self._replacements: list[_Replacement] = []
        self._notices = Notices(fact_of)
        self._wakes: list[int] = []
        self._refusals: list[EvictionBlocked] = []

    def delete(self, node: Node, cause: Cause, now: int) -> list[Decision]:
        """Nothing happens if the node is already draining."""
        if node.state is NodeState.BOOTING:
            return [Terminate(node, cause)]
        if node.goes_when_empty or (node in self.marked_for_deletion and not self.awaits_replacement(node)):
            return []
        self.marked_for_deletion[node] = _Deletion(cause, now)
        return [Cordon(node, cause)]

    def replace(self, nodes: Sequence[Node], cause: Cause, offerings: Sequence[MachinePool], now: int) -> list[Cordon]:
        self.marked_for_deletion.update({node: _Deletion(cause, None) for node in nodes})
        self._replacements.append(_Replacement(nodes, offerings, now))
        return [Cordon(node, cause) for node in nodes]

    def check_replacements(self, now: int) -> list[Decision]:
        """Start the drains whose replacement is ready, and call off those whose replacement has failed."""
        marked = {node: each for node, each in self.marked_for_deletion.items() if node.state is not NodeState.GONE}
        self.marked_for_deletion = marked
        self._emptied_at = {node: time for node, time in self._emptied_at.items() if node in marked}
        decisions: list[Decision] = []
        for replacement in list(self._replacements):
            new_node = replacement.find_node()
            is_booting = new_node is not None and new_node.state is NodeState.BOOTING
            if is_booting and now < replacement.deadline:
                continue
            self._replacements.remove(replacement)
            waiting = [node for node in replacement.old_nodes if node in marked and self.awaits_replacement(node)]
            if new_node and new_node.state is NodeState.READY:
                marked.update({node: _Deletion(marked[node].cause, now) for node in waiting})
            elif waiting:
                names = tuple(node.name for node in waiting)
                decisions.append(Note(ReplacementFailed(names, _REPLACEMENT_TIMEOUT_SECONDS if is_booting else None)))
                decisions += map(Uncordon, waiting)
                for node in waiting:
                    del marked[node]
        return decisions

    def drain(self, now: int) -> list[Decision]:
        self._wakes = [replacement.deadline for replacement in self._replacements]
        self._refusals = []
        allowance = self._budgets.allowance()
        decisions = [each for node in self.marked_for_deletion for each in self._drain_node(node, now, allowance)]
        return [*decisions, *self._notices.news(self._refusals)]

    def protections(self, node: Node, now: int) -> list[EvictionBlocked]:
        """What keeps the pods of a draining node from being evicted."""
        allowance = self._budgets.allowance()
        refusals = (_refusal(ask, node, now, allowance) for ask in _next_to_evict(node) if not ask.leaving)
        return list(dict.fromkeys(filter(None, refusals)))

    def awaits_replacement(self, node: Node) -> bool:
        return self.marked_for_deletion[node].draining_since is None

    def next_wake(self, now: int) -> int | None:
        return min(self._wakes, default=None)

    def _drain_node(self, node: Node, now: int, allowance: Allowance) -> Iterator[Decision]:
        cause, since = self.marked_for_deletion[node]
        if since is None:
            return
        grace_period = NodePoolSettings.of(node.pool.spec).termination_grace_period
        deadline = math.inf if grace_period is None else since + ticks(grace_period)
        asks = _next_to_evict(node)
        if grace_period is not None and now >= deadline:
            left = len(node.asks) - node.daemons
            yield Terminate(node, DrainTimedOut(grace_period, left) if asks else cause)
            return
        earliest_end = since + _MIN_DRAIN_TICKS
        if not asks:
            # The DaemonSets' pods go last. Only their grace period is played, since nothing replaces them.
            last = (ticks(ask.job.spec.grace_period) for ask in node.asks if is_drained(ask))
            earliest_end = max(earliest_end, self._emptied_at.setdefault(node, now) + max(last, default=0))
            if now >= earliest_end:
                yield Terminate(node, cause)
                return
        wakes = [earliest_end, deadline]
        for ask in [ask for ask in asks if not ask.leaving]:
            # A pod is deleted by force early enough to have its whole grace period.
            forced_at = deadline - ticks(ask.job.spec.grace_period)
            if now >= forced_at:
                yield Evict(ask, int(deadline) - now)
            elif refusal := _refusal(ask, node, now, allowance):
                self._refusals.append(refusal)
                wakes += [forced_at, do_not_disrupt_until(ask)]
            else:
                yield Evict(ask)
        self._wakes += [int(time) for time in wakes if now < time < math.inf]


def _next_to_evict(node: Node) -> list[Ask]:
    """Critical pods are evicted only once the others have gone."""
    asks = [ask for ask in node.asks if is_drained(ask) and not ask.job.is_daemon]
    return [ask for ask in asks if ask.job.spec.priority < _CRITICAL_PRIORITY] or asks


def _refusal(ask: Ask, node: Node, now: int, allowance: Allowance) -> EvictionBlocked | None:
    """What keeps a pod from being evicted now. If nothing does, the eviction is taken from its budgets."""
    if do_not_disrupt_until(ask) > now:
        return EvictionBlocked(ask.job.spec.name, None, node.name)
    budget = allowance.evict(ask)
    return EvictionBlocked(ask.job.spec.name, allowance.reason(ask, budget), node.name) if budget else None
