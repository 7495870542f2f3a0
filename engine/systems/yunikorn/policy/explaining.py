"""YuniKorn's answers, read from its books with the checks that its cycle makes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from ....notation.durations import TICKS_PER_SECOND
from ....simulation.common_reasons import lack_of_room, never_fits
from ....simulation.decisions import Decision
from ....simulation.reasons import Held, Reason
from ....simulation.reasons.no_preemption import CannotPreempt
from ....simulation.reasons.pending import MaxApplications, QueueMax, VictimLeaving
from ....simulation.state import JobState, Shape
from ....simulation.vectors import minus
from ..reasons import NextAttempt, NodeReserved, PhantomUsage, PreemptionDelay, PreemptionSpent
from .pending_asks import App, Cohort
from .preemption_obstacles import Prospects
from .preemption_timers import RETRY_TICKS, delay_ends
from .queues import Limit, QueueNode
from .rejected_candidates import Contests
from .reservations import Reservation
from .scheduler_cache import Books


class Explaining(Books):
    """Within one question, asks of one shape and leaf are judged once."""

    _wastes_preemptions: str | None = None
    """The replayed fault to blame for a preemption that made no room."""

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[Held]:
        no_room, by_limits, by_applications = cache(self._no_room), cache(self._limits), cache(self._max_applications)
        for cohort in self._cohorts(jobs):
            job, leaf, asks = cohort.job, cohort.app.backlog.leaf, len(cohort.asks)
            room = no_room(job.shape)
            if isinstance(room, NodeReserved):
                yield Held(job, asks - self._with_room_reserved(cohort), room)
            elif room:
                yield Held(job, asks, room)
            yield from (Held(job, asks, reason) for reason in by_limits(leaf, job.shape, bool(room)))
            if _is_held_back(cohort.app):
                yield Held(job, asks, by_applications(leaf))
            yield from self._awaiting_victims(cohort)
        yield from self._gangs.incomplete(jobs)

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterator[Held]:
        apps = dict.fromkeys(cohort.app for cohort in self._cohorts(jobs))
        return (each for app in apps for each in self._marks.why_unmarked(app) if each.job in jobs)

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterator[Held]:
        @cache
        def prospects(leaf: QueueNode, shape: Shape, priority: int) -> Prospects:
            search = self._victim_search(leaf, shape, priority)
            return Prospects(self._cluster, search, leaf, shape, priority, self._placed, self._open_nodes)

        for cohort in filter(self._could_use_victims, self._cohorts(jobs)):
            job = cohort.job
            found = self._no_preemption(cohort, prospects(cohort.app.backlog.leaf, job.shape, job.spec.priority), now)
            yield from (Held(job, asks, reason) for asks, reason in found)

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        leaves = self._tree.queues
        return Contests(
            self._cluster, leaves, self._open_nodes, self._reservations, self._placed, self._victim_search
        ).of(decision, batch)

    def _no_preemption(self, cohort: Cohort, prospects: Prospects, now: int) -> Iterator[tuple[int, Reason]]:
        job, leaf, spent = cohort.job, cohort.app.backlog.leaf, self._attempts.spent_in(cohort)
        in_vain = sum(all(victim.ended for victim in victims) for victims in spent.values())
        yield in_vain, PreemptionSpent(self._wastes_preemptions)
        asks = len(cohort.asks) - len(spent)
        reserved = [each.node for each in self._reservations_in(cohort) if each.ask not in spent]
        hopeful = (asks - len(reserved)) * prospects.would_succeed(None) + sum(map(prospects.would_succeed, reserved))
        if not job.spec.can_preempt:
            yield asks, CannotPreempt(job.spec.name)
        elif now < delay_ends(cohort):
            delay, ends = leaf.properties.preemption_delay / TICKS_PER_SECOND, delay_ends(cohort) / TICKS_PER_SECOND
            yield asks * prospects.is_entitled, PreemptionDelay(leaf.path, delay, ends)
        elif hopeful:
            yield from self._waiting_for_a_try(cohort, hopeful, now)
        if hopeful < asks:
            yield from ((asks - hopeful, reason) for reason in prospects.obstacles)

    def _waiting_for_a_try(self, cohort: Cohort, asks: int, now: int) -> Iterator[tuple[int, Reason]]:
        """For so many of its asks, which would find victims if they tried now."""
        at = self._attempts.next_try(cohort, now)
        yield asks, NextAttempt(at / TICKS_PER_SECOND, RETRY_TICKS / TICKS_PER_SECOND)

    def _cohorts(self, jobs: Collection[JobState]) -> Iterator[Cohort]:
        apps = (app for backlog in self._backlogs.values() for app in backlog.apps)
        return (cohort for app in apps for cohort in app.cohorts if cohort.job in jobs)

    def _no_room(self, shape: Shape) -> Reason | None:
        if not shape.pools:
            return never_fits(self._cluster, shape)
        if self._open_nodes.have_room(shape):
            return None
        if roomy := [each for node, each in self._reservations.on_node.items() if shape.fits(node.pool, node.free)]:
            return NodeReserved(len(roomy), tuple(dict.fromkeys(each.ask.job.spec.name for each in roomy)))
        return lack_of_room(self._cluster, shape)

    def _with_room_reserved(self, cohort: Cohort) -> int:
        return sum(cohort.job.shape.fits(each.node.pool, each.node.free) for each in self._reservations_in(cohort))

    def _reservations_in(self, cohort: Cohort) -> list[Reservation]:
        held = self._reservations.of_ask
        fewer = held if len(held) < len(cohort.asks) else cohort.asks
        return [held[ask] for ask in fewer if ask in held and ask in cohort.asks]

    def _limits(self, leaf: QueueNode, shape: Shape, lacks_room: bool) -> list[Reason]:
        """The root's max is the cluster's size, which is told as a lack of room unless its counter is wrong."""
        passed = list(_maxes_in_the_way(leaf, shape))
        counted = [(queue, queue.max, index) for queue, index in passed]
        if lacks_room:
            counted += [(leaf, leaf.guaranteed, index) for index in leaf.guaranteed if shape.amounts[index]]
        found: list[Reason] = list(islice(filter(None, (_phantom(*each, shape) for each in counted)), 1))
        if limits := [queue.against(queue.max, at, shape, queue.allocated) for queue, at in passed if queue.parent]:
            found.append(QueueMax(tuple(limits)))
        return found

    def _max_applications(self, leaf: QueueNode) -> Reason:
        full = tuple((queue.path, queue.max_applications) for queue in leaf.lineage if queue.is_at_max_applications)
        return MaxApplications(full, sum(not app.counts for app in self._backlogs[leaf].apps))

    def _awaiting_victims(self, cohort: Cohort) -> Iterator[Held]:
        left = ([each for each in victims if not each.ended] for victims in self._attempts.spent_in(cohort).values())
        if waiting := list(filter(None, left)):
            victims = dict.fromkeys(victim for each in waiting for victim in each)
            graces = {victim.job.spec.name: victim.job.spec.grace_period for victim in victims}
            yield Held(cohort.job, len(waiting), VictimLeaving(len(victims), tuple(graces.items())))

    def _could_use_victims(self, cohort: Cohort) -> bool:
        """Victims come from other leaves, so they free nodes and ancestors' headroom, but never the leaf's own."""
        leaf, shape = cohort.app.backlog.leaf, cohort.job.shape
        if not shape.pools or _is_held_back(cohort.app):
            return False
        above = any(queue is not leaf for queue, _ in _maxes_in_the_way(leaf, shape))
        return above or not self._open_nodes.have_room(shape)


def _is_held_back(app: App) -> bool:
    return not (app.counts or app.backlog.leaf.admits_application())


def _maxes_in_the_way(leaf: QueueNode, shape: Shape) -> Iterator[tuple[QueueNode, int]]:
    queue: QueueNode | None = leaf
    while queue and (found := queue.max_in_the_way(shape)):
        yield found
        queue = found[0].parent


def _phantom(queue: QueueNode, limit: Limit, index: int, shape: Shape) -> PhantomUsage | None:
    """If the ask is within the limit by what really runs, and beyond it by the counter."""
    real = minus(queue.allocated, queue.miscounted)
    if not real[index] <= limit[index] - shape.amounts[index] < queue.allocated[index]:
        return None
    reported, truth = (queue.against(limit, index, shape, used) for used in (queue.allocated, real))
    kind = "guarantee" if limit is queue.guaranteed else "max" if queue.parent else "capacity"
    return PhantomUsage(queue.path, reported.resource, reported.used, truth.used, reported.limit, kind)
