"""YuniKorn's answers to "why?". They read its cache, and call the same checks as its scheduling cycle."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.unschedulable.explainer import WhyUnschedulable
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.decisions import Decision
from ....simulation.reasons import JobReason, Reason
from ....simulation.reasons.no_preemption import CannotPreempt
from ....simulation.reasons.pending import MaxApplications, QueueMax, VictimLeaving
from ....simulation.state import JobState, Shape
from ....simulation.vectors import minus
from ..causes import RequiredNode
from ..reasons import NodeReserved, PhantomUsage, PreemptionDelay, PreemptionSpent
from .pending_asks import AppState, AskGroup
from .preemption import Preemptor
from .preemption_timers import delay_ends
from .queues import QueueState
from .scheduler_cache import SchedulerCache
from .shape_counts import Limit
from .why_chosen import ChoiceExplainer
from .why_no_preemption import PreemptionOutlook


@dataclass
class Explainer:
    """Within one question, asks of one shape and leaf are judged once."""

    _cache: SchedulerCache
    _preemptor: Preemptor

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        reserved, by_limits, by_applications = cache(self._reserved), cache(self._limits), cache(self._max_applications)
        rules = self._why_unschedulable()
        for group in self._groups(jobs):
            job, leaf, asks = group.job, group.app.backlog.leaf, len(group.asks)
            room = [] if self._cache.nodes.have_room(job.shape) else reserved(job.shape) or rules.reasons(job)
            if isinstance(room, NodeReserved):
                own = group.among(self._cache.reservations.of_ask).values()
                yield JobReason(job, asks - sum(self._cache.nodes.takes(job.shape, each.node) for each in own), room)
            else:
                yield from (JobReason(job, asks, reason) for reason in room)
            yield from (JobReason(job, asks, reason) for reason in by_limits(leaf, job.shape, bool(room)))
            if _is_held_back(group.app):
                yield JobReason(job, asks, by_applications(leaf))
            yield from self._awaiting_victims(group)
        yield from self._cache.gangs.incomplete(jobs)
        yield from self._cache.required.why_pending(jobs)

    def why_ruled_out(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        tally = cache(self._why_unschedulable().tally)
        return (JobReason(each.job, len(each.asks), found) for each in self._groups(jobs) if (found := tally(each.job)))

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        apps = dict.fromkeys(group.app for group in self._groups(jobs))
        return (each for app in apps for each in self._cache.unschedulable.why_unmarked(app) if each.job in jobs)

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterator[JobReason]:
        outlook = cache(partial(PreemptionOutlook, self._cache))
        for group in filter(self._could_use_victims, self._groups(jobs)):
            job = group.job
            found = self._no_preemption(group, outlook(group.app.backlog.leaf, job.shape, job.spec.priority), now)
            yield from (JobReason(job, asks, reason) for asks, reason in found)

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        if isinstance(getattr(decision, "cause", None), RequiredNode):
            return ()
        return ChoiceExplainer(self._cache).of(decision, batch)

    def _no_preemption(self, group: AskGroup, outlook: PreemptionOutlook, now: int) -> Iterator[tuple[int, Reason]]:
        job, leaf = group.job, group.app.backlog.leaf
        triggered = group.among(self._cache.preemption_timers.triggered)
        reservations = group.among(self._cache.reservations.of_ask)
        wasted = sum(all(victim.ended for victim in victims) for victims in triggered.values())
        yield wasted, PreemptionSpent(self._preemptor.known_bug)
        asks = len(group.asks) - len(triggered)
        reserved = [each.node for ask, each in reservations.items() if ask not in triggered]
        would_succeed = (asks - len(reserved)) * outlook.would_succeed(None) + sum(map(outlook.would_succeed, reserved))
        if not job.spec.can_preempt:
            yield asks, CannotPreempt(job.spec.name)
        elif now < delay_ends(group):
            delay, ends = leaf.properties.preemption_delay / TICKS_PER_SECOND, delay_ends(group) / TICKS_PER_SECOND
            yield asks * outlook.is_entitled, PreemptionDelay(leaf.path, delay, ends)
        elif would_succeed:
            yield from self._preemptor.why_no_attempt(group, would_succeed, now)
        if would_succeed < asks:
            yield from ((asks - would_succeed, reason) for reason in outlook.obstacles)

    def _groups(self, jobs: Collection[JobState]) -> Iterator[AskGroup]:
        apps = (app for backlog in self._cache.backlogs.values() for app in backlog.apps)
        return (group for app in apps for group in app.groups if group.job in jobs)

    def _why_unschedulable(self) -> WhyUnschedulable:
        return WhyUnschedulable(PlacementChecker(self._cache.cluster, self._cache.predicates.checker.rules))

    def _reserved(self, shape: Shape) -> NodeReserved | None:
        reserved = self._cache.reservations.on_node
        if with_room := [each for node, each in reserved.items() if self._cache.nodes.takes(shape, node)]:
            return NodeReserved(len(with_room), tuple(dict.fromkeys(each.ask.job.spec.name for each in with_room)))
        return None

    def _limits(self, leaf: QueueState, shape: Shape, lacks_room: bool) -> list[Reason]:
        """The root's max is the cluster's size, which is reported as a lack of room unless its counter is wrong."""
        passed = list(_exceeded_maxes(leaf, shape))
        counted = [(queue, queue.max, index) for queue, index in passed]
        if lacks_room:
            counted += [(leaf, leaf.guaranteed, index) for index in leaf.guaranteed if shape.amounts[index]]
        found: list[Reason] = list(islice(filter(None, (_phantom(*each, shape) for each in counted)), 1))
        if limits := [queue.limit_use(queue.max, at, shape, queue.allocated) for queue, at in passed if queue.parent]:
            found.append(QueueMax(tuple(limits)))
        return found

    def _max_applications(self, leaf: QueueState) -> Reason:
        full = tuple((queue.path, queue.max_applications) for queue in leaf.lineage if queue.is_at_max_applications)
        return MaxApplications(full, sum(not app.is_running for app in self._cache.backlogs[leaf].apps))

    def _awaiting_victims(self, group: AskGroup) -> Iterator[JobReason]:
        triggered = group.among(self._cache.preemption_timers.triggered)
        left = ([each for each in victims if not each.ended] for victims in triggered.values())
        if waiting := list(filter(None, left)):
            victims = dict.fromkeys(victim for each in waiting for victim in each)
            graces = {victim.job.spec.name: victim.job.spec.grace_period for victim in victims}
            yield JobReason(group.job, len(waiting), VictimLeaving(len(victims), tuple(graces.items())))

    def _could_use_victims(self, group: AskGroup) -> bool:
        """Victims come from other leaves, so they free nodes and ancestors' headroom, but never the leaf's own."""
        leaf, shape = group.app.backlog.leaf, group.job.shape
        if not shape.pools or _is_held_back(group.app):
            return False
        above = any(queue is not leaf for queue, _ in _exceeded_maxes(leaf, shape))
        return above or not self._cache.nodes.have_room(shape)


def _is_held_back(app: AppState) -> bool:
    return not (app.is_running or app.backlog.leaf.admits_application())


def _exceeded_maxes(leaf: QueueState, shape: Shape) -> Iterator[tuple[QueueState, int]]:
    queue: QueueState | None = leaf
    while queue and (found := queue.exceeded_max(shape)):
        yield found
        queue = found[0].parent


def _phantom(queue: QueueState, limit: Limit, index: int, shape: Shape) -> PhantomUsage | None:
    """If the ask is within the limit by what really runs, and beyond it by the counter."""
    real = minus(queue.allocated, queue.phantom)
    if not real[index] <= limit[index] - shape.amounts[index] < queue.allocated[index]:
        return None
    reported, truth = (queue.limit_use(limit, index, shape, used) for used in (queue.allocated, real))
    kind = "guarantee" if limit is queue.guaranteed else "max" if queue.parent else "capacity"
    return PhantomUsage(queue.path, reported.resource, reported.used, truth.used, reported.limit, kind)
