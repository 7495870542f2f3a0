"""The scheduling cycle: reserved asks, then gang swaps, then the walk through the queues."""

from collections.abc import Collection, Sequence
from operator import attrgetter

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.decisions import Decision, Place, Preempt, Reserve
from ....simulation.policies import Demand
from ....simulation.state import Ask, Cluster, Shape
from ..causes import AwaitingVictims, FirstWithRoom, NoNodeHasRoom, ReservationMet, UnderGuarantee
from .explaining import Explaining
from .guarantees import guarantors
from .pending_asks import Backlog, Cohort
from .preemption import Plan, QuickSearch, VictimSearch
from .preemption_timers import ATTEMPTS_PER_CYCLE
from .queues import QueueNode, named
from .unschedulable import WALK_TICKS

_RESERVATION_AGE_TICKS = ticks(2)
"""An ask must be strictly older to reserve a node."""

_PLACE_IN_LINE = attrgetter("place_in_line")
_ON_OWN_NODE, _ELSEWHERE = ReservationMet(on_own_node=True), ReservationMet(on_own_node=False)
_NO_ROOM, _AWAITING_VICTIMS = NoNodeHasRoom(), AwaitingVictims()


class YuniKorn(Explaining):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self.listener = self
        self._first_with_room = FirstWithRoom(self._settings.node_sort)
        self._autoscaled = cluster.scenario.autoscaler.kind != "none"
        self._last_change = 0
        self._marks_are_stale = False
        self._last_marking = -1
        self._searches: dict[tuple[QueueNode, Shape, int], VictimSearch | None] = {}

    def decide(self, now: int) -> Sequence[Decision]:
        self._catch_up(now)
        return (
            self._gangs.time_out(now)
            or self._quota.decide(now)
            or self._start_reserved()
            or self._gangs.swap(now)
            or self._walk()
            or self._mark_unschedulable(now)
        )

    def next_wake(self, now: int) -> int | None:
        while self._young and not self._young[0].asks:
            self._young.popleft()
        wakes = [
            self._young[0].created_at + _RESERVATION_AGE_TICKS + 1 if self._young else None,
            self._preemption_wake(),
            self._gangs.next_deadline(),
            now + WALK_TICKS - now % WALK_TICKS if self._needs_marking() else None,
            *self._quota.deadlines.values(),
        ]
        return min((wake for wake in wakes if wake is not None and wake > now), default=None)

    def explainer(self) -> "YuniKorn":
        return self

    def demand(self) -> Sequence[Demand]:
        return self._marks.demand()

    def _preemption_wake(self) -> int | None:
        return self._attempts.next_wake(self._last_change)

    def _catch_up(self, now: int) -> None:
        if now != self._now:
            self._now = now
            self._attempts.begin_instant(now)
            while self._young and now - self._young[0].created_at > _RESERVATION_AGE_TICKS:
                cohort = self._young.popleft()
                cohort.app.backlog.came_of_age(cohort)
        if self._changed:
            self._changed, self._marks_are_stale, self._last_change = False, True, now
            self._searches.clear()
            while self._reopened:
                for leaf in self._reopened.pop().leaves():
                    self._attempts.try_at_once(self._backlogs[leaf])

    def _start_reserved(self) -> list[Decision]:
        if found := self._reservations.next_to_start(self._tree.root):
            reservation, node = found
            return [Place(reservation.ask, node, _ON_OWN_NODE if node is reservation.node else _ELSEWHERE)]
        return []

    def _walk(self) -> list[Decision]:
        trying, any_open = self._trying(), bool(self._open_nodes)
        leaves = self._tree.root.waiting_leaves() if trying or any_open else []
        for leaf in leaves:
            backlog = self._backlogs[leaf]
            ask = self._first_to_place_or_reserve(backlog) if any_open else None
            if backlog in trying and (decided := self._try_preemption(backlog, ahead_of=ask)):
                return decided
            if ask:
                return [self._place_or_reserve(ask)]
        if not trying:
            return []
        return self._later_attempts([each for each in map(self._backlogs.__getitem__, leaves) if each in trying])

    def _trying(self) -> Collection[Backlog]:
        return self._attempts.trying

    def _later_attempts(self, backlogs: list[Backlog]) -> list[Decision]:
        """Asks beyond a leaf's attempts get theirs in the next cycles, in which nothing else can happen."""
        backlogs = [backlog for backlog in backlogs if self._attempts.due(backlog)]
        if not any(map(self._holds_a_success, backlogs)):
            for backlog in backlogs:
                self._attempts.due(backlog).clear()
        while any(map(self._attempts.due, backlogs)):
            for backlog in backlogs:
                if decided := self._try_preemption(backlog, ahead_of=None):
                    return decided
        return []

    def _holds_a_success(self, backlog: Backlog) -> bool:
        for cohort in self._attempts.due(backlog):
            if search := self._hopeful_search(cohort):
                reservations = dict.fromkeys(map(self._reservations.of_ask.get, self._attempts.yet_to_try(cohort)))
                if any(search.plan(reservation.node if reservation else None) for reservation in reservations):
                    return True
        return False

    def _first_to_place_or_reserve(self, backlog: Backlog) -> Ask | None:
        hopeful: set[Shape] | None = None
        for cohort in backlog.cohorts(unreserved=True):
            shape = cohort.job.shape
            if (hopeful is None or shape in hopeful) and self._may_act(backlog, shape, cohort.may_reserve):
                return next(iter(cohort.unreserved))
            if hopeful is None:  # The first in line usually acts. If not, the rest are judged by shape.
                hopeful = {each for each in backlog.shapes if self._may_act(backlog, each, backlog.reservers[each] > 0)}
                if not hopeful:
                    break
        return None

    def _may_act(self, backlog: Backlog, shape: Shape, may_reserve: bool) -> bool:
        nodes = self._open_nodes
        return (nodes.have_room(shape) or (may_reserve and nodes.could_hold(shape))) and backlog.leaf.has_headroom(
            shape
        )

    def _place_or_reserve(self, ask: Ask) -> Decision:
        if self._open_nodes.have_room(ask.shape) and (node := self._open_nodes.first_with_room(ask.shape)):
            return Place(ask, node, self._first_with_room)
        node = self._open_nodes.best_to_reserve(ask.shape)
        self._reserve(ask, node)
        return Reserve(ask, node, _NO_ROOM)

    def _try_preemption(self, backlog: Backlog, ahead_of: Ask | None) -> list[Decision]:
        """Give their attempts to the asks that the walk passes on its way to `ahead_of`."""
        due = self._attempts.due(backlog)
        if not due:
            return []
        stop = (self._cohort_of[ahead_of].place_in_line, ahead_of.id) if ahead_of else None
        attempts, admits = ATTEMPTS_PER_CYCLE, backlog.leaf.admits_application()
        for cohort in sorted(due, key=_PLACE_IN_LINE):
            place = cohort.place_in_line
            if not attempts or (stop and place > stop[0]):
                return []
            asks = self._attempts.yet_to_try(cohort) if cohort.app.counts or admits else None
            search = self._hopeful_search(cohort) if asks else None
            while asks:
                if asks[0] not in cohort.asks:
                    asks.popleft()
                    continue
                if not attempts or (stop and (place, asks[0].id) >= stop):
                    return []
                attempts -= 1
                ask = asks.popleft()
                if search and (plan := self._plan(search, ask)):
                    return self._preempt(ask, backlog.leaf, plan)
            del due[cohort]
        return []

    def _plan(self, search: VictimSearch, ask: Ask) -> Plan | None:
        reservation = self._reservations.of_ask.get(ask)
        return search.plan(reservation.node if reservation else None)

    def _hopeful_search(self, cohort: Cohort) -> VictimSearch | None:
        if len(cohort.unreserved) == len(cohort.asks) and not self._open_nodes:
            return None  # Other asks have reserved every node.
        leaf, shape, _ = key = (cohort.app.backlog.leaf, cohort.job.shape, cohort.job.spec.priority)
        if key not in self._searches:
            search = self._victim_search(*key, QuickSearch) if leaf.could_be_entitled(shape) else None
            self._searches[key] = search if search and search.is_hopeful else None
        return self._searches[key]

    def _preempt(self, ask: Ask, leaf: QueueNode, plan: Plan) -> list[Decision]:
        self._attempts.succeeded(ask, plan.victims)
        guarantor = guarantors(leaf, leaf)[0]
        grounds = (
            guarantor.path,
            named(guarantor.guaranteed, self._space),
            leaf.properties.preemption_delay / TICKS_PER_SECOND,
        )
        decided: list[Decision] = [*self._claim(ask, leaf, plan)]
        for victim in plan.victims:
            loser = self._placed.leaf_of[victim]
            decided.append(Preempt(victim, ask, UnderGuarantee(*grounds, loser.path, bool(guarantors(loser, leaf)))))
        return decided

    def _claim(self, ask: Ask, leaf: QueueNode, plan: Plan) -> list[Reserve]:
        """The reservation closes the node to other asks, and so to other preemptors."""
        self._reserve(ask, plan.node)
        return [Reserve(ask, plan.node, _AWAITING_VICTIMS)]

    def _needs_marking(self) -> bool:
        return self._autoscaled and self._marks_are_stale and self._marks.any_unmarked()

    def _mark_unschedulable(self, now: int) -> Sequence[Decision]:
        if now % WALK_TICKS or not self._needs_marking() or now == self._last_marking:
            return []
        self._last_marking = now
        notes = self._marks.walk(self._tree.root)
        # The next walk no longer counts these marks against other applications, so it may mark more.
        self._marks_are_stale = bool(notes)
        return notes
