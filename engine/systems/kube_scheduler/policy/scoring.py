"""The score plugins. Each gives every feasible node a whole number from 0 to 100, rounded as kube-scheduler does."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np

from ....kubernetes.pod_rules import EVERY_NODE, Spread
from ....notation.label_selectors import parse_selector, selects
from ....notation.taints import untolerated
from ....scenario.model.pods import HOSTNAME, NodeAffinityTerm
from ....simulation.state import JobState, NodeKind
from ..settings import BALANCE, FIT, NODE_AFFINITY, POD_AFFINITY, SPREAD, TAINTS
from .cache import SchedulerCache
from .node_table import Columns, Floats, as_column

Scores = Floats | float
"""A score for each node, or the one that they all have."""

_MAX = 100.0
_ALWAYS_SCORED = ("cpu", "memory", "ephemeral-storage")
"""Any other resource counts only for a pod that requests it."""


def depends_on_node_alone(cache: SchedulerCache, job: JobState) -> bool:
    """Whether neither the other nodes nor their pods bear on a node's filters and score."""
    rules = cache.rules.of(job)
    by_pods = rules.depends_on_other_pods or rules.preferred_spread or rules.preferred or cache.rules.preferred_by(job)
    return not (by_pods or cache.nodes.has_soft_taints or any(term.weight for term in job.spec.node_affinity))


class Scoring:
    def __init__(self, cache: SchedulerCache, job: JobState, feasible: Columns, pods: Columns | int = 1) -> None:
        """Each node is scored as it would be with this many more of the job's pods."""
        self._cache, self._table, self._job, self._feasible, self._pods = cache, cache.nodes, job, feasible, pods
        self._profile, self._rules = cache.rules.profile(job), cache.rules.of(job)
        self._capacity = self._table.capacity.take(feasible, axis=1)
        self._requested = self._capacity - self._table.free.take(feasible, axis=1) + as_column(job.shape.amounts) * pods

    def by_plugin(self) -> dict[str, Scores]:
        """With the weights applied."""
        weights = self._profile.weights
        return {name: weights[name] * plugin(self) for name, plugin in _PLUGINS.items() if weights[name]}

    def totals(self) -> Floats:
        totals, in_common = np.zeros(len(self._feasible)), 0.0
        for scores in self.by_plugin().values():
            if isinstance(scores, np.ndarray):
                totals += scores
            else:
                in_common += scores
        return totals + in_common

    def best(self) -> int:
        """The column of the node with the highest score. Of several, the first in the order of pools and of age."""
        totals = self.totals()
        tied = self._feasible[totals == totals[totals.argmax()]]
        return int(tied[self._table.order[tied].argmin()])

    def _scored(self, names: Iterable[str]) -> dict[str, int]:
        """The positions of those resources that count for this pod."""
        index, amounts = self._cache.cluster.space.index, self._job.shape.amounts
        known = (name for name in names if name in index and name != "pods")
        return {name: index[name] for name in known if name in _ALWAYS_SCORED or amounts[index[name]]}

    def _fit(self) -> Scores:
        weights, strategy = self._profile.weighted_resources, self._profile.scoring_strategy
        if not (scored := self._scored(weights)):
            return 0
        rows = list(scored.values())
        used = self._requested + self._table.scored_extra.take(self._feasible, axis=1)
        if extra := self._cache.rules.scored_extra(self._job):
            used += as_column(extra) * self._pods
        capacity = self._capacity.take(rows, axis=0)
        used = np.minimum(used.take(rows, axis=0), capacity)
        scores = np.floor((capacity - used if strategy == "LeastAllocated" else used) * _MAX / np.maximum(capacity, 1))
        factors, counts = np.array([weights[name] for name in scored], dtype=float), capacity > 0
        if strategy != "RequestedToCapacityRatio":
            return _rounded_down(factors.dot(scores) / np.maximum(factors.dot(counts), 1))
        scores = _scores_by_percent(tuple(self._profile.shape_points))[scores.astype(np.intp)] * counts
        return _rounded(factors.dot(scores) / np.maximum(factors.dot(scores > 0), 1))

    def _balance(self) -> Scores:
        rows = list(self._scored(self._profile.resources_to_balance).values())
        if not any(self._job.shape.amounts[row] for row in rows):
            return 0
        capacity = self._capacity.take(rows, axis=0)
        shares, has = np.minimum(self._requested.take(rows, axis=0) / np.maximum(capacity, 1), 1), capacity > 0
        if len(rows) == 2:
            deviation = np.abs(shares[0] - shares[1]) / 2 * (has[0] & has[1])
        else:
            counts = np.maximum(has.sum(axis=0), 1)
            squares = (shares - shares.sum(axis=0, where=has) / counts) ** 2
            span = shares.max(axis=0, where=has, initial=0) - shares.min(axis=0, where=has, initial=1)
            deviation = np.where(counts == 2, span / 2, np.sqrt(squares.sum(axis=0, where=has) / counts))
        return _rounded_down((1 - deviation) * _MAX)

    def _taints(self) -> Scores:
        if not self._table.has_soft_taints:
            return _MAX
        tolerations = self._job.shape.tolerations
        counts = self._table.by_kind((TAINTS, tolerations), partial(_unwelcome_taints, tolerations))
        return _MAX - _share_of_highest(counts[self._feasible])

    def _node_affinity(self) -> Scores:
        if not (terms := tuple(term for term in self._job.spec.node_affinity if term.weight)):
            return 0
        sums = self._table.by_kind((NODE_AFFINITY, terms), partial(_matched_weight, terms))
        return _share_of_highest(sums[self._feasible])

    def _spread(self) -> Scores:
        if not (spreads := self._rules.preferred_spread):
            return 0
        has_keys = np.ones(len(self._feasible), dtype=bool)
        for key in spreads[0].scope.keys:
            has_keys &= self._table.domains(key)[self._feasible] > 0
        if not len(columns := self._feasible[has_keys]):
            return 0
        crowding = _rounded(sum((self._crowding(each, columns) for each in spreads), np.zeros(len(columns))))
        most, scores = crowding.max(), np.zeros(len(has_keys))
        scores[has_keys] = np.floor(_MAX * (most + crowding.min() - crowding) / most) if most else _MAX
        return scores

    def _crowding(self, spread: Spread, columns: Columns) -> Floats:
        checker, key, allowed_skew = self._cache.checker, spread.spec.topology_key, spread.spec.max_skew - 1
        if key == HOSTNAME:
            counts = checker.counts(spread.counted_jobs, None, EVERY_NODE, terminating=False)
            return self._table.per_node(None, counts.pods)[columns] * math.log(len(columns) + 2) + allowed_skew
        domains = self._table.domains(key)[columns]
        pods = self._table.per_node(key, checker.spread_counts(spread).pods)[columns]
        return (pods * math.log(np.count_nonzero(np.bincount(domains)) + 2) + allowed_skew) * (domains > 0)

    def _pod_affinity(self) -> Scores:
        if not (terms := (*self._rules.preferred, *self._cache.rules.preferred_by(self._job))):
            return 0
        sums = np.zeros(len(self._feasible))
        for term in terms:
            if pods := self._cache.checker.counts(term.jobs, term.key).pods:
                weight = term.weight or self._profile.hard_pod_affinity_weight
                sums += weight * self._table.per_node(term.key, pods)[self._feasible]
        span = sums.max() - sums.min()
        return np.floor(_MAX * ((sums - sums.min()) / span)) if span else 0


_PLUGINS = {
    FIT: Scoring._fit,
    BALANCE: Scoring._balance,
    TAINTS: Scoring._taints,
    NODE_AFFINITY: Scoring._node_affinity,
    SPREAD: Scoring._spread,
    POD_AFFINITY: Scoring._pod_affinity,
}


def _rounded_down(figures: Floats) -> Floats:
    return np.floor(figures)


def _rounded(figures: Floats) -> Floats:
    """Halves go up, as in Go."""
    return np.floor(figures + 0.5)


def _share_of_highest(figures: Floats) -> Scores:
    highest = figures.max()
    return np.floor(_MAX * figures / highest) if highest else 0


def _unwelcome_taints(tolerations: Sequence[str], kind: NodeKind) -> float:
    return len(untolerated(tolerations, kind.taints, preferences=True))


def _matched_weight(terms: Iterable[NodeAffinityTerm], kind: NodeKind) -> float:
    return sum(term.weight or 0 for term in terms if selects(parse_selector(term.selector), kind.labels))


@cache
def _scores_by_percent(points: tuple[tuple[int, int], ...]) -> Floats:
    """RequestedToCapacityRatio's score for each whole percentage of use."""
    scores = np.full(101, 10.0 * points[0][1])
    for (start, low), (end, high) in pairwise(points):
        scores[start:] = 10 * low + np.trunc(
            10 * (high - low) * np.minimum(np.arange(101 - start), end - start) / (end - start)
        )
    return scores
