"""kube-scheduler's cycle: take the first pod of the queue, filter the nodes, and then score them or preempt."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....kubernetes.budgets import DisruptionBudgets
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Place, Preempt, Reserve
from ....simulation.policies import Demand, PlacementExplainer
from ....simulation.state import Ask, JobState, Node, NodeState
from ....simulation.vectors import Vector
from ..causes import AwaitingVictims, HighestScore, LowerPriority, OnNominatedNode, OwnNode
from .cache import SchedulerCache
from .filtering import Filtering, room_at
from .lookahead import Lookahead, pods_to_foresee
from .node_table import Mask
from .preemption import Candidate, VictimSearch
from .queue import Batch
from .scoring import Scoring, depends_on_node_alone
from .waiting import Changes, Wait

_HIGHEST_SCORE, _NOMINATED, _OWN_NODE = HighestScore(), OnNominatedNode(), OwnNode()


class KubeScheduler:
    def __init__(self, cluster: Cluster) -> None:
        self.listener = self._cache = SchedulerCache(cluster)
        self._queue = self._cache.queue
        self._budgets = DisruptionBudgets(cluster)
        self._woken_at_version = 0
        self._lookahead: Lookahead | None = None

    def decide(self, now: int) -> Sequence[Decision]:
        self._queue.flush(now)
        while ask := self._next_pod(now):
            if decisions := self._place_as_foreseen(ask):
                return decisions
            filtering = Filtering(self._cache, ask.job, ask)
            if decisions := self._place(ask, filtering) or self._preempt_or_park(ask, filtering, now):
                return decisions
        self._cache.freed.clear()
        return ()

    def next_wake(self, now: int) -> int | None:
        return self._queue.next_flush(now, self._would_succeed)

    def demand(self) -> Sequence[Demand]:
        """Node autoscalers leave a nominated pod to the room that it has been promised."""
        marked = sorted(self._cache.unschedulable.items(), key=lambda each: next(iter(each[1])).id)
        return [Demand(job, len(pods)) for job, pods in marked if not job.is_daemon]

    def queue_use(self) -> Mapping[str, Vector]:
        return {}

    def explainer(self) -> PlacementExplainer:
        from .explainer import Explainer  # Most runs are asked no question, and need not load it.

        return Explainer(self._cache, self._budgets)

    def scores(self, job: JobState) -> dict[Node, int]:
        """Every node on which a new pod of the job could be placed now, with its score."""
        if not len(feasible := Filtering(self._cache, job).feasible()):
            return {}
        totals = Scoring(self._cache, job, feasible).totals()
        return dict(zip(self._cache.nodes.nodes_at(feasible), map(int, totals), strict=True))

    def _next_pod(self, now: int) -> Ask | None:
        cache = self._cache
        if cache.version != self._woken_at_version:
            changes, cache.changes, self._woken_at_version = cache.changes, Changes(), cache.version
            self._queue.wake(changes, now)
        return self._queue.first(now, self._could_succeed)

    def _could_succeed(self, batch: Batch, wait: Wait) -> Mask:
        """For each group of the batch: whether the nodes that have gained room have enough of each resource."""
        room, freed = room_at(self._cache, batch.priority), list(self._cache.freed)
        if wait.may_preempt and (lower := self._cache.preemptible.below(batch.priority)) is not None:
            room = room + lower
        most = np.maximum.reduce(room.take(freed, axis=1), axis=1, keepdims=True, initial=-np.inf)
        hopeful: Mask = np.logical_and.reduce(batch.all_needs() <= most)
        if wait.is_nominated:
            hopeful |= [not pods or self._nomination_has_changed(pods[0]) for pods in batch.groups]
        return hopeful

    def _nomination_has_changed(self, ask: Ask) -> bool:
        node = self._cache.nominated.get(ask)
        return not node or node.state is not NodeState.READY or self._cache.nodes.column_of[node] in self._cache.freed

    def _place(self, ask: Ask, filtering: Filtering) -> list[Decision]:
        if filtering.nominated_node and not filtering.refusal(filtering.nominated_node):
            return [Place(ask, filtering.nominated_node, _NOMINATED)]
        if not len(feasible := filtering.feasible()):
            return []
        pods = pods_to_foresee(ask.job) if len(feasible) > 1 and self._fares_like_its_job(ask) else 1
        if pods > 1 and depends_on_node_alone(self._cache, ask.job):
            self._lookahead = Lookahead(filtering, feasible, pods)
            return self._place_as_foreseen(ask)
        best = Scoring(self._cache, ask.job, feasible).best() if len(feasible) > 1 else int(feasible[0])
        return [Place(ask, self._cache.nodes.node_at(best), _OWN_NODE if ask.tied_to else _HIGHEST_SCORE)]

    def _place_as_foreseen(self, ask: Ask) -> list[Decision]:
        column = self._lookahead.next_column(ask.job) if self._lookahead and self._fares_like_its_job(ask) else None
        return [] if column is None else [Place(ask, self._cache.nodes.node_at(column), _HIGHEST_SCORE)]

    def _fares_like_its_job(self, ask: Ask) -> bool:
        return not (ask.tied_to or ask in self._cache.nominated)

    def _preempt_or_park(self, ask: Ask, filtering: Filtering, now: int) -> list[Decision]:
        search = VictimSearch(filtering, self._budgets)
        if search.awaited:
            self._queue.park_first(filtering.wait(is_nominated=True), now)
        elif candidate := search.best():
            return self._preempt(ask, candidate, filtering, now)
        else:
            failed = self._queue.park_first(filtering.wait(), now)
            self._cache.drop_nomination(ask)
            self._cache.unschedulable.setdefault(ask.job, {}).update(dict.fromkeys([ask, *failed]))
        return []

    def _preempt(self, ask: Ask, candidate: Candidate, filtering: Filtering, now: int) -> list[Decision]:
        cache, node, priority = self._cache, candidate.node, filtering.priority
        must_wait = any(each.leaving or each.job.spec.grace_period for each in candidate.victims)
        self._queue.set_first_apart(filtering.wait(is_nominated=True) if must_wait else None, now)
        for lower in [each for each in cache.nominated_to.get(node, ()) if each.job.spec.priority < priority]:
            cache.drop_nomination(lower)
        cache.nominate(ask, node)
        cache.victims.update(candidate.victims)
        return [
            *(
                Preempt(each, ask, LowerPriority(each.job.spec.priority, priority, each in candidate.violating))
                for each in candidate.victims
                if not each.leaving
            ),
            Reserve(ask, node, AwaitingVictims()),
        ]

    def _would_succeed(self, ask: Ask) -> bool:
        filtering = Filtering(self._cache, ask.job, ask)
        search = VictimSearch(filtering, self._budgets)
        return bool(len(filtering.feasible()) or (not search.awaited and next(search.candidates(), None)))
