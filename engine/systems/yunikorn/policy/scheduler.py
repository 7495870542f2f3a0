"""YuniKorn's scheduling cycle: reserved asks first, then gangs' placeholders, then a walk through the queues."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from ....simulation.decisions import Decision, Place, Reserve
from ....simulation.policies import Demand, PlacementExplainer
from ....simulation.state import Ask, Shape
from ....simulation.vectors import Vector
from ..causes import FirstWithRoom, NoNodeHasRoom, ReservationMet
from .pending_asks import Backlog
from .preemption import Preemptor
from .queues import QueueState
from .scheduler_cache import SchedulerCache

_ON_OWN_NODE, _ELSEWHERE = ReservationMet(on_own_node=True), ReservationMet(on_own_node=False)
_NO_ROOM = NoNodeHasRoom()
_IS_BLOCKED = attrgetter("is_blocked")


class YuniKorn:
    def __init__(self, cache: SchedulerCache, preemptor: type[Preemptor]) -> None:
        self.listener = self._cache = cache
        self._preemptor = preemptor(cache)
        self._root = cache.tree.root
        self._nodes = cache.nodes
        self._first_with_room = FirstWithRoom(cache.settings.node_sort)

    def decide(self, now: int) -> Sequence[Decision]:
        cache = self._cache
        return (
            cache.begin_cycle(now)
            or (cache.required.to_try and cache.required.decide())
            or (cache.gangs.deadlines and cache.gangs.time_out(now))
            or (cache.quota_preemption.deadlines and cache.quota_preemption.decide(now))
            or (cache.reservations.of_ask and not cache.is_settled and self._try_reserved_allocate())
            or (cache.gangs.changed and cache.gangs.replace_placeholders(now))
            or self._try_allocate()
            or (cache.unschedulable.mark(self._root, now) if cache.unschedulable.has_autoscaler else ())
        )

    def next_wake(self, now: int) -> int | None:
        cache = self._cache
        earliest = None
        for wake in (
            cache.end_instant(),
            self._preemptor.next_wake(),
            cache.gangs.next_deadline() if cache.gangs.deadlines else None,
            cache.unschedulable.next_wake(now) if cache.unschedulable.has_autoscaler else None,
            *cache.quota_preemption.deadlines.values(),
        ):
            if wake is not None and wake > now and (earliest is None or wake < earliest):
                earliest = wake
        return earliest

    def demand(self) -> Sequence[Demand]:
        return self._cache.unschedulable.demand()

    def queue_use(self) -> Mapping[str, Vector]:
        return {path: queue.allocated for path, queue in self._cache.tree.queues.items()}

    def explainer(self) -> PlacementExplainer:
        from .explainer import Explainer  # Most runs are asked no question, and need not load it.

        return Explainer(self._cache, self._preemptor)

    def _try_reserved_allocate(self) -> list[Decision]:
        if found := self._cache.reservations.next_to_start(self._root):
            reservation, node = found
            return [Place(reservation.ask, node, _ON_OWN_NODE if node is reservation.node else _ELSEWHERE)]
        return []

    def _try_allocate(self) -> list[Decision]:
        """Walk the leaves in queue order until an ask preempts, is placed or reserves a node."""
        may_find = self._nodes.group_of and not self._cache.is_settled
        ask = self._first_to_place_or_reserve(self._root) if may_find else None
        self._cache.is_settled = not ask
        return self._preemptor.decide(ahead_of=ask) or ([self._place_or_reserve(ask)] if ask else [])

    def _first_to_place_or_reserve(self, parent: QueueState) -> Ask | None:
        is_first = True
        for queue in parent.order.children():
            if queue.is_blocked:
                continue
            backlog = self._cache.backlogs.get(queue)
            if ask := self._first_in_leaf(backlog) if backlog else self._first_to_place_or_reserve(queue):
                return ask
            if backlog:
                queue.is_blocked = not any(backlog.groups(unreserved=True)) or queue.is_full()
            else:
                queue.is_blocked = all(map(_IS_BLOCKED, queue.order.children())) or queue.is_full()
            if is_first and any(map(QueueState.is_full, parent.lineage)):
                break
            is_first = False
        return None

    def _first_in_leaf(self, backlog: Backlog) -> Ask | None:
        viable: set[Shape] | None = None
        for group in backlog.groups(unreserved=True):
            shape = group.job.shape
            if (viable is None or shape in viable) and self._may_act(backlog, shape, group.may_reserve):
                return next(iter(group.unreserved))
            if viable is None:  # The first ask usually acts. If it does not, the others are judged by shape.
                shapes = backlog.leaf.pending_shapes.within(backlog.leaf.headroom())
                viable = {each for each in shapes if self._may_act(backlog, each, backlog.may_reserve[each] > 0)}
                if not viable:
                    break
        return None

    def _may_act(self, backlog: Backlog, shape: Shape, may_reserve: bool) -> bool:
        has_node = self._nodes.have_room(shape) or (may_reserve and self._nodes.can_reserve(shape))
        return has_node and backlog.leaf.has_headroom(shape)

    def _place_or_reserve(self, ask: Ask) -> Decision:
        if self._nodes.have_room(ask.shape) and (node := self._nodes.first_with_room(ask.shape)):
            return Place(ask, node, self._first_with_room)
        node = self._nodes.best_to_reserve(ask.shape)
        self._cache.reserve(ask, node)
        return Reserve(ask, node, _NO_ROOM)
