"""Drains that go pod by pod, as fast as the pods' disruption budgets let them, and that fail if this takes too long."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ....kubernetes.budgets import Allowance, DisruptionBudgets
from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.decisions import Cordon, Decision, Drain, Evict, Note, Uncordon
from ....simulation.reasons import Reason
from ....simulation.state import Ask, Node, NodeState
from ..causes import DrainFailed
from ..settings import ClusterAutoscalerSettings

_EVICTION_RETRY = ticks(10)
_FAILURES_IN_AN_OPEN_RUN = 3


@dataclass(frozen=True, slots=True)
class _Pending:
    cause: Cause
    deadline: int


class Drains:
    def __init__(self, cluster: Cluster, budgets: DisruptionBudgets) -> None:
        self._settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._budgets = budgets
        self._longest_grace = ticks(self._settings.max_graceful_termination)
        self._has_no_end = cluster.scenario.duration is None
        self._pending: dict[Node, _Pending] = {}
        self._failures = Counter[Node]()
        self.given_up: dict[Node, Reason] = {}
        """A run with no duration has to end, so it stops trying a node whose drain has failed several times."""
        self.failed_at: int | None = None

    def begin(self, node: Node, cause: Cause, allowance: Allowance, now: int) -> list[Decision]:
        self._pending[node] = _Pending(cause, now + ticks(self._settings.max_pod_eviction_time))
        steps = self._step(node, allowance, now)
        return steps if isinstance(next(iter(steps), None), Drain) else [Cordon(node, cause), *steps]

    def carry_on(self, allowance: Allowance, now: int) -> list[Decision]:
        self._pending = {node: each for node, each in self._pending.items() if node.state is NodeState.DRAINING}
        return [decision for node in list(self._pending) for decision in self._step(node, allowance, now)]

    def wakes(self, now: int) -> Iterator[int]:
        if self._pending:
            yield now + _EVICTION_RETRY

    def _step(self, node: Node, allowance: Allowance, now: int) -> list[Decision]:
        pending = self._pending[node]
        asks = [ask for ask in node.asks if not (ask.job.is_daemon or ask.leaving)]
        refused = {ask: budget for ask in asks if self._is_paced(ask) and (budget := allowance.evict(ask))}
        if not refused:
            del self._pending[node]
            return [Drain(node, pending.cause, self._longest_grace)]
        evictions: list[Decision] = [Evict(ask, self._longest_grace) for ask in asks if ask not in refused]
        if now < pending.deadline:
            return evictions
        del self._pending[node]
        self.failed_at = now
        self._failures[node] += 1
        ask, budget = next(iter(refused.items()))
        if self._has_no_end and self._failures[node] >= _FAILURES_IN_AN_OPEN_RUN:
            self.given_up[node] = allowance.reason(ask, budget)
        failure = DrainFailed(node.name, ask.job.spec.name, self._settings.max_pod_eviction_time)
        return [*evictions, Note(failure), Uncordon(node)]

    def _is_paced(self, ask: Ask) -> bool:
        """The `max_unavailable` of a job that names no controller decides only whether a drain may begin."""
        return bool(ask.job.spec.controller) or any(budget.spec for budget in self._budgets.covering(ask))
