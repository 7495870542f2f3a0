"""Pending asks, in lanes of those that need the same, so that one failed try speaks for a whole lane."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

from .....simulation.policies import Demand
from .....simulation.state import Application, Ask, JobState


@dataclass(slots=True, eq=False)
class Batch:
    """The pending asks of one submission of one job."""

    job: JobState
    application: Application
    age: int
    """The id of its first ask."""
    lane: Hashable
    asks: OrderedDict[Ask, None] = field(default_factory=OrderedDict)


class Backlog:
    def __init__(self) -> None:
        self._batches: dict[tuple[JobState, Application], Batch] = {}
        self._lanes: dict[Hashable, OrderedDict[Batch, None]] = {}
        self._demand: dict[Batch, Demand] = {}
        self._touched: dict[Batch, None] = {}
        """Those whose demand may be out of date."""

    def __iter__(self) -> Iterator[Batch]:
        """Oldest first."""
        return iter(self._batches.values())

    @property
    def lanes(self) -> int:
        return len(self._lanes)

    def demand(self) -> list[Demand]:
        """One for each batch, oldest first."""
        for batch in self._touched:
            self._demand[batch] = Demand(batch.job, len(batch.asks), batch.job.spec.placement_group)
        self._touched.clear()
        return list(self._demand.values())

    def add(self, asks: Sequence[Ask]) -> None:
        job, application = key = asks[0].job, asks[0].application
        if key not in self._batches:
            strategy = job.spec.placement_group
            # Bundles that lost their node depend on where the rest of their group is, so they are like no others.
            lost = strategy and len(asks) < job.spec.count
            lane = key if lost else (job.shape, strategy, strategy and len(asks))
            batch = self._batches[key] = Batch(job, application, asks[0].id, lane)
            self._lanes.setdefault(lane, OrderedDict())[batch] = None
        self._batches[key].asks.update(dict.fromkeys(asks))
        self._touched[self._batches[key]] = None

    def remove(self, ask: Ask) -> None:
        batch = self._batches[ask.job, ask.application]
        del batch.asks[ask]
        self._touched[batch] = None
        if not batch.asks:
            self._close(batch)

    def worth_trying(self) -> Iterator[Batch]:
        """Batches, oldest first, for the caller to take asks from. One that it does not empty ends its lane's turn."""
        heads = [(batch.age, batch) for lane in self._lanes.values() for batch in [next(iter(lane))]]
        heapify(heads)
        while heads:
            _, batch = heappop(heads)
            self._touched[batch] = None
            yield batch
            if not batch.asks:
                self._close(batch)
                if lane := self._lanes.get(batch.lane):
                    following = next(iter(lane))
                    heappush(heads, (following.age, following))

    def _close(self, batch: Batch) -> None:
        lane = self._lanes[batch.lane]
        del self._batches[batch.job, batch.application], lane[batch], self._touched[batch]
        self._demand.pop(batch, None)
        if not lane:
            del self._lanes[batch.lane]
