"""Preemption for queues that are under their guarantee: which asks attempt it in a cycle, and what a success does."""

from collections.abc import Container, Iterator
from operator import attrgetter

from ....notation.durations import TICKS_PER_SECOND
from ....simulation.decisions import Decision, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.state import Ask
from ..causes import AwaitingVictims, UnderGuarantee
from ..reasons import NextAttempt
from .guarantees import guaranteed_queues
from .pending_asks import AskGroup
from .preemption_timers import ATTEMPTS_PER_CYCLE, RETRY_TICKS
from .queues import QueueState, named
from .scheduler_cache import SchedulerCache
from .victim_search import PreemptionResult, VictimSearch

_POSITION = attrgetter("position")


class Preemptor:
    known_bug: str | None = None
    """The replayed bug to blame when a preemption makes no room."""

    def __init__(self, cache: SchedulerCache) -> None:
        self._cache = cache
        self._timers = cache.preemption_timers
        self._order = cache.tree.root.order

    def decide(self, ahead_of: Ask | None) -> list[Decision]:
        """Make the attempts of the asks that the walk through the queues passes on its way to `ahead_of`."""
        if not (trying := self._timers.trying):
            return []
        return self._walk(trying, ahead_of) if ahead_of else self._walk_to_the_end()

    def next_wake(self) -> int | None:
        return self._timers.next_wake(self._cache.last_change)

    def _walk(self, trying: Container[QueueState], ahead_of: Ask | None) -> list[Decision]:
        last = self._cache.group_of[ahead_of].app.backlog.leaf if ahead_of else None
        for leaf in last.leaves_ahead() if last else self._order:
            if leaf in trying and (decided := self._attempt(leaf, None)):
                return decided
        return self._attempt(last, ahead_of) if last and last in trying else []

    def _walk_to_the_end(self) -> list[Decision]:
        """Under load most leaves are over their guarantees, and those fail together."""
        timers = self._timers
        worth_trying = timers.worth_trying()
        hopeless = timers.trying - worth_trying
        leaves = [leaf for leaf in worth_trying if leaf.pending_groups]
        if len(leaves) > 1:
            leaves.sort(key=QueueState.place_in_order)
        for leaf in leaves:
            if decided := self._attempt(leaf, None):
                if hopeless:
                    timers.fail(hopeless.intersection(leaf.leaves_ahead()))
                return decided
        timers.fail(hopeless)
        unfinished = list(filter(timers.due, leaves))
        return self._attempt_remaining(unfinished) if unfinished else []

    def _attempt(self, leaf: QueueState, ahead_of: Ask | None) -> list[Decision]:
        due = self._timers.due(leaf)
        if not due:
            return []
        stop = (self._cache.group_of[ahead_of].position, ahead_of.id) if ahead_of else None
        attempts, admits = ATTEMPTS_PER_CYCLE, leaf.admits_application()
        for group in sorted(due, key=_POSITION) if len(due) > 1 else list(due):
            position = group.position
            if not attempts or (stop and position > stop[0]):
                return []
            asks = self._timers.remaining(group) if group.app.is_running or admits else None
            search = self._viable_search(group) if asks else None
            while asks:
                if asks[0] not in group.asks:
                    asks.popleft()
                    continue
                if not attempts or (stop and (position, asks[0].id) >= stop):
                    return []
                attempts -= 1
                ask = asks.popleft()
                if search and (result := self._result(search, ask)):
                    return self._preempt(ask, leaf, result)
            del due[group]
        return []

    def _attempt_remaining(self, leaves: list[QueueState]) -> list[Decision]:
        """Asks beyond a leaf's attempts per cycle get theirs in the next cycles, in which nothing else can happen."""
        if not any(map(self._any_would_succeed, leaves)):
            for leaf in leaves:
                self._timers.due(leaf).clear()
        while any(map(self._timers.due, leaves)):
            for leaf in leaves:
                if decided := self._attempt(leaf, None):
                    return decided
        return []

    def why_no_attempt(self, group: AskGroup, asks: int, now: int) -> Iterator[tuple[int, Reason]]:
        """For so many of the group's asks, which would find victims if they tried now."""
        at = self._timers.next_attempt(group, now)
        yield asks, NextAttempt(at / TICKS_PER_SECOND, RETRY_TICKS / TICKS_PER_SECOND)

    def _any_would_succeed(self, leaf: QueueState) -> bool:
        for group in self._timers.due(leaf):
            if search := self._viable_search(group):
                reservations = dict.fromkeys(map(self._cache.reservations.of_ask.get, self._timers.remaining(group)))
                if any(search.result(reservation.node if reservation else None) for reservation in reservations):
                    return True
        return False

    def _result(self, search: VictimSearch, ask: Ask) -> PreemptionResult | None:
        reservation = self._cache.reservations.of_ask.get(ask)
        return search.result(reservation.node if reservation else None)

    def _viable_search(self, group: AskGroup) -> VictimSearch | None:
        """None if the quick checks show that no attempt by these asks can succeed."""
        cache = self._cache
        if len(group.unreserved) == len(group.asks) and not cache.nodes.group_of:
            return None  # Other asks have reserved every node.
        leaf, shape, _ = key = (group.app.backlog.leaf, group.job.shape, group.job.spec.priority)
        if key not in cache.searches:
            search = cache.victim_search(*key, quick=True) if leaf.could_be_entitled(shape) else None
            cache.searches[key] = search if search and search.could_succeed else None
        return cache.searches[key]

    def _preempt(self, ask: Ask, leaf: QueueState, result: PreemptionResult) -> list[Decision]:
        self._timers.triggered[ask] = result.victims
        queue = guaranteed_queues(leaf, leaf)[0]
        guarantee = named(queue.guaranteed, self._cache.space)
        delay = leaf.properties.preemption_delay / TICKS_PER_SECOND
        decided: list[Decision] = [*self._reserve(ask, leaf, result)]
        for victim in result.victims:
            its_leaf = self._cache.allocations.leaf_of[victim]
            cause = UnderGuarantee(queue.path, guarantee, delay, its_leaf.path, bool(guaranteed_queues(its_leaf, leaf)))
            decided.append(Preempt(victim, ask, cause))
        return decided

    def _reserve(self, ask: Ask, leaf: QueueState, result: PreemptionResult) -> list[Reserve]:
        """The reservation closes the node to other asks, and so to other preemptors."""
        self._cache.reserve(ask, result.node)
        return [Reserve(ask, result.node, AwaitingVictims())]
