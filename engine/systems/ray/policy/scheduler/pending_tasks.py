"""Pending tasks by scheduling class, Ray's term for those that need the same. One failed try settles a class."""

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
    scheduling_class: Hashable
    asks: OrderedDict[Ask, None] = field(default_factory=OrderedDict)


class PendingTasks:
    def __init__(self) -> None:
        self._batches: dict[tuple[JobState, Application], Batch] = {}
        self._classes: dict[Hashable, OrderedDict[Batch, None]] = {}
        self._demand: dict[Batch, Demand] = {}
        self._stale: dict[Batch, None] = {}
        """Those whose demand may be out of date."""

    def __iter__(self) -> Iterator[Batch]:
        """Oldest first."""
        return iter(self._batches.values())

    @property
    def class_count(self) -> int:
        return len(self._classes)

    def demand(self) -> list[Demand]:
        """One for each batch, oldest first."""
        for batch in self._stale:
            self._demand[batch] = Demand(batch.job, len(batch.asks), batch.job.spec.placement_group)
        self._stale.clear()
        return list(self._demand.values())

    def add(self, asks: Sequence[Ask]) -> None:
        job, application = key = asks[0].job, asks[0].application
        if key not in self._batches:
            strategy = job.spec.placement_group
            # Bundles that lost their node depend on where the rest of their group is, so they are like no others.
            lost = strategy and len(asks) < job.spec.count
            scheduling_class = key if lost else (job.shape, job.holds_cpus, strategy, strategy and len(asks))
            batch = self._batches[key] = Batch(job, application, asks[0].id, scheduling_class)
            self._classes.setdefault(scheduling_class, OrderedDict())[batch] = None
        self._batches[key].asks.update(dict.fromkeys(asks))
        self._stale[self._batches[key]] = None

    def remove(self, ask: Ask) -> None:
        batch = self._batches[ask.job, ask.application]
        del batch.asks[ask]
        self._stale[batch] = None
        if not batch.asks:
            self._close(batch)

    def schedulable(self) -> Iterator[Batch]:
        """Batches, oldest first, for the caller to take asks from. One that it does not empty ends its class's turn."""
        heads = [(batch.age, batch) for batches in self._classes.values() for batch in [next(iter(batches))]]
        heapify(heads)
        while heads:
            _, batch = heappop(heads)
            self._stale[batch] = None
            yield batch
            if not batch.asks:
                self._close(batch)
                if batches := self._classes.get(batch.scheduling_class):
                    following = next(iter(batches))
                    heappush(heads, (following.age, following))

    def _close(self, batch: Batch) -> None:
        batches = self._classes[batch.scheduling_class]
        del self._batches[batch.job, batch.application], batches[batch], self._stale[batch]
        self._demand.pop(batch, None)
        if not batches:
            del self._classes[batch.scheduling_class]
