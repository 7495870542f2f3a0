"""kube-scheduler's answers to "why?". They read its cache, and call the same checks as its scheduling cycle."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from ....kubernetes.budgets import DisruptionBudgets
from ....kubernetes.checker import Rule
from ....kubernetes.pod_rules import is_tried
from ....kubernetes.unschedulable.explainer import WhyUnschedulable
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.common_reasons import amounts_at
from ....simulation.decisions import Decision
from ....simulation.reasons import JobReason, Reason
from ....simulation.reasons.no_preemption import CannotPreempt
from ....simulation.reasons.pending import VictimLeaving
from ....simulation.state import Ask, JobState, Node
from .. import reasons
from ..settings import DEFAULT_PROFILE, KubeSchedulerJobSettings
from .cache import SchedulerCache
from .failed_scheduling import failed_scheduling
from .filtering import Filtering
from .preemption import VictimSearch
from .queue import Batch
from .why_chosen import why_chosen


class Explainer:
    def __init__(self, cache: SchedulerCache, budgets: DisruptionBudgets) -> None:
        self._cache, self._budgets = cache, budgets

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        queue, why = _QueueIndex(self._cache), WhyUnschedulable(self._cache.checker)
        for ask, count in self._unschedulable(jobs):
            found = why.reasons(ask.job, ask.tied_to) or [self._despite_room(ask, queue)]
            yield from (JobReason(ask.job, count, reason) for reason in found)
        yield from self._awaiting_victims(jobs)

    def why_ruled_out(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        why = WhyUnschedulable(self._cache.checker)
        for ask, count in self._unschedulable(jobs):
            if not ask.tied_to and (tally := why.tally(ask.job, self.failed_scheduling(ask))):
                yield JobReason(ask.job, count, tally)

    def failed_scheduling(self, ask: Ask) -> str:
        """Kubernetes' own message for a pending pod. It is empty if the pod is never tried, or could be placed."""
        filtering = Filtering(self._cache, ask.job, ask)
        return failed_scheduling(filtering, VictimSearch(filtering, self._budgets)) if is_tried(ask.job) else ""

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        return (JobReason(job, len(pods), reasons.NotShownWhileNominated()) for job, pods in self._nominated(jobs))

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterator[JobReason]:
        queue, known = _QueueIndex(self._cache), dict[object, Reason]()
        for ask, count in self._unschedulable(jobs):
            job, filtering = ask.job, Filtering(self._cache, ask.job, ask)
            if not job.shape.pools or len(filtering.feasible()):
                continue
            search = VictimSearch(filtering, self._budgets)
            if not job.spec.can_preempt:
                yield JobReason(job, count, CannotPreempt(job.spec.name))
            elif not self._cache.rules.may_preempt(job):
                profile = KubeSchedulerJobSettings.of(job.spec).profile or DEFAULT_PROFILE
                yield JobReason(job, count, reasons.PreemptionOff(profile))
            elif next(search.candidates(), None):
                flush = queue.batch_of[ask].flushed_at(now + 1)
                yield JobReason(job, count, reasons.PreemptsWhenWoken(flush / TICKS_PER_SECOND))
            else:
                key = job if filtering.rules.depends_on_other_pods else job.shape, filtering.priority, ask.tied_to
                if key not in known:
                    known[key] = self._no_candidate(filtering, search)
                yield JobReason(job, count, known[key])

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        return why_chosen(self._cache, self._budgets, decision)

    def _unschedulable(self, jobs: Collection[JobState]) -> Iterator[tuple[Ask, int]]:
        """A pod that stands for each set of pods that fare alike, and their number."""
        for job in jobs:
            if pods := self._cache.unschedulable.get(job):
                yield from ((ask, 1) for ask in pods) if job.is_daemon else [(next(iter(pods)), len(pods))]

    def _nominated(self, jobs: Collection[JobState]) -> Iterable[tuple[JobState, list[Node]]]:
        """Each job, with the node of each of its nominated pods."""
        nodes: dict[JobState, list[Node]] = {}
        for ask, node in self._cache.nominated.items():
            if ask.job in jobs:
                nodes.setdefault(ask.job, []).append(node)
        return nodes.items()

    def _awaiting_victims(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        for job, nodes in self._nominated(jobs):
            leaving = (ask for node in dict.fromkeys(nodes) for ask in node.asks if ask in self._cache.victims)
            if victims := [ask.job.spec for ask in leaving if ask.job.spec.priority < job.spec.priority]:
                graces = {victim.name: victim.grace_period for victim in victims}
                yield JobReason(job, len(nodes), VictimLeaving(len(victims), tuple(graces.items())))

    def _despite_room(self, ask: Ask, queue: "_QueueIndex") -> Reason:
        """For a pod that some node would take if no pod were nominated to it."""
        filtering = Filtering(self._cache, ask.job, ask)
        if len(filtering.feasible()):
            return reasons.Parked(queue.batch_of[ask].timestamp / TICKS_PER_SECOND)
        nodes = [ask.tied_to] if ask.tied_to else self._cache.nominated_to
        held = [node for node in nodes if not self._cache.checker.refusal(ask.job, node)]
        holders = dict.fromkeys(each.job.spec.name for node in held for each in filtering.nominees(node))
        return reasons.HeldForNominated(len(held), tuple(holders))

    def _no_candidate(self, filtering: Filtering, search: VictimSearch) -> Reason:
        allowed = self._cache.nodes.nodes_at(filtering.allowed.nonzero()[0])
        nodes = [node for node in allowed if (each := filtering.refusal(node)) and filtering.is_resolvable(node, each)]
        if not nodes:
            return reasons.PreemptionCannotHelp()
        present = (ask.job.spec for node in nodes for ask in (*node.asks, *filtering.nominees(node)))
        not_lower = {job.name: job.priority for job in present if job.priority >= filtering.priority}
        jobs = tuple(sorted(not_lower.items(), key=lambda each: each[1]))
        remaining = [search.refusal_without(lower, node) for node in nodes if (lower := search.lower_pods(node))]
        if not remaining:
            return reasons.NobodyLower(filtering.priority, jobs)
        cluster, refusals = self._cache.cluster, list(filter(None, remaining))
        names = {name for each in refusals if each.rule is Rule.RESOURCES for name in each.what}
        short = amounts_at(cluster, filtering.job.shape.amounts, sorted(cluster.space.positions(*names)))
        by_rules = any(each.rule is not Rule.RESOURCES for each in refusals)
        return reasons.VictimsNotEnough(filtering.priority, len(remaining), short, by_rules, jobs)


class _QueueIndex:
    """Only rare answers need it, so it is made on first use."""

    def __init__(self, cache: SchedulerCache) -> None:
        self._queue = cache.queue

    @cached_property
    def batch_of(self) -> dict[Ask, Batch]:
        return {ask: batch for batch in self._queue.batches() for ask in batch.pending()}
