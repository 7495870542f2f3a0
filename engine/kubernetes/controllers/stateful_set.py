"""A StatefulSet's pods have ordinals, and no two pods have the same one, so a pod is replaced only once it has gone."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from ...simulation.decisions import Adopt, Decision, Delete, Want
from ...simulation.events import Outcome
from ...simulation.reasons import Reason
from ...simulation.reasons.not_created import WaitsForOrdinal
from ...simulation.state import Arrival, Ask, Node
from .workload import Workload


class StatefulSet(Workload):
    def __init__(self, arrival: Arrival) -> None:
        super().__init__(arrival)
        self._is_ordered = self.spec.pod_management_policy == "OrderedReady"
        self._vacant = dict(enumerate(arrival.runtimes))
        """The runtime for each ordinal that needs a pod."""
        self._lost: set[int] = set()
        self._requested: list[int] = []
        """The ordinals of the pods that the last decision asked for."""
        self._ordinals: dict[Ask, int] = {}
        self._pods: dict[int, Ask] = {}
        self._to_create: list[int] = []
        """A heap, which may still hold ordinals that have been dealt with."""
        self._not_ready: set[int] = set()
        """Created, and pending, starting or terminating."""
        self._condemned: list[Ask] = []
        """The pods beyond its size, the highest ordinal last."""

    @property
    def pods_left(self) -> int:
        return len(self._pods) + sum(ordinal not in self._pods for ordinal in self._vacant)

    @property
    def is_finished(self) -> bool:
        """One that is scaled to nothing may grow again."""
        return super().is_finished and bool(self.size or self.is_over)

    @property
    def is_pod_group(self) -> bool:
        return True

    def adopt(self, node: Node, count: int) -> Adopt:
        first = len(self._pods) + len(self._requested)
        ordinals = range(first, first + count)
        self._requested += ordinals
        return Adopt(self.job, self.application, [self._vacant.pop(each) for each in ordinals], node)

    def resize(self, size: int, runtimes: Iterable[int | None]) -> None:
        added = zip(range(self.size, size), runtimes, strict=False)
        self._vacant = {ordinal: runtime for ordinal, runtime in self._vacant.items() if ordinal < size}
        self._vacant |= {ordinal: runtime for ordinal, runtime in added if self._pods.get(ordinal) not in self.active}
        self._condemned = [self._pods[ordinal] for ordinal in sorted(self._pods) if ordinal >= size]
        self.size = size

    def wanted(self, asks: Sequence[Ask]) -> None:
        super().wanted(asks)
        for ask, ordinal in zip(asks, self._requested, strict=False):
            self._ordinals[ask], self._pods[ordinal] = ordinal, ask
            heappush(self._to_create, ordinal)
        del self._requested[: len(asks)]

    def created(self, ask: Ask) -> None:
        super().created(ask)
        self._not_ready.add(self._ordinals[ask])

    def became_ready(self, ask: Ask) -> None:
        self._not_ready.discard(self._ordinals[ask])

    def stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        super().stopping(ask, outcome, now)
        self._not_ready.add(self._ordinals[ask])

    def ended(self, ask: Ask, outcome: Outcome, now: int) -> None:
        ordinal = self._ordinals.pop(ask)
        del self._pods[ordinal]
        self._not_ready.remove(ordinal)
        if ask in self.awaited:
            del self.awaited[ask]
            if ordinal < self.size:
                self._vacant[ordinal] = ask.runtime
                self._lost.add(ordinal)

    def scale(self, now: int) -> Sequence[Decision]:
        if free := sorted(self._vacant.keys() - self._pods.keys()) if self._vacant else []:
            lost = [ordinal for ordinal in free if ordinal in self._lost]
            self._requested = lost or free
            self._lost.difference_update(lost)
            runtimes = [self._vacant.pop(ordinal) for ordinal in self._requested]
            return [Want(self.job, self.application, runtimes, requeued=bool(lost))]
        return [Delete(ask, Outcome.CANCELLED) for ask in self._to_delete()]

    def _to_delete(self) -> list[Ask]:
        """In order, a pod goes once those after it have gone and all that stay are ready."""
        condemned = self._condemned
        while condemned and condemned[-1].ended:
            condemned.pop()
        if not condemned or not self._is_ordered:
            self._condemned = []
            return [ask for ask in reversed(condemned) if not (ask.ended or ask.leaving)]
        if never_created := [ask for ask in self.uncreated if self._ordinals[ask] >= self.size]:
            return never_created
        last, first_not_ready = condemned[-1], min(self._not_ready, default=None)
        may_go = first_not_ready is None or (first_not_ready >= self.size and last.is_ready)
        may_go |= first_not_ready == self._ordinals[last]
        return [last] if may_go and not (last.leaving or self.uncreated) else []

    def creatable(self, now: int) -> Iterable[Ask]:
        if self.delay(now):
            return ()
        return [self._pods[self._next_ordinal()]] if self._is_ordered else self.uncreated

    def delay(self, now: int) -> Reason | None:
        if self._is_ordered and not self.held and self._not_ready:
            first = min(self._not_ready)
            return WaitsForOrdinal(self.spec.name, first) if first < self._next_ordinal() else None
        return self.held

    def _next_ordinal(self) -> int:
        while self._pods.get(self._to_create[0]) not in self.uncreated:
            heappop(self._to_create)
        return self._to_create[0]
