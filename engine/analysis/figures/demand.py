"""What each queue requested over time, and when it was kept below its guarantee or nominal quota."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from ...notation.quantities import units
from ...scenario.model.actions import SetQueue
from ...scenario.model.queues import Queue, lineage
from ...scenario.model.scenario import Scenario
from ...simulation.ledger import Ledger
from ...simulation.vectors import Vector, minus, plus, times


@dataclass(slots=True)
class Shortfall:
    """A stretch of time in which a queue had asks pending and held this much, less than its guarantee."""

    start: int
    end: int
    held: Vector
    guaranteed: dict[int, int]
    """The guarantee of each resource that its pending asks need, by the resource's position in a vector."""
    flavors: tuple[str, ...] = ()
    """Those that the amounts count, if its pending pods cannot use all in which it has quota."""
    awaits_admission: bool = False
    """Pods waited for admission, and what had been admitted, running or not, was below the guarantee too."""


class Unusable(NamedTuple):
    """What a queue is assured of, and has admitted, in the flavors that none of its pending pods can use."""

    assured: Vector
    admitted: Vector
    other_flavors: tuple[str, ...]


@dataclass(slots=True, eq=False)
class QueueDemand:
    settings: Queue
    levels: Vector
    """Three vectors end to end, so that one sum updates them: its demand, what is pending, and what it holds."""
    guaranteed: dict[int, int] = field(default_factory=dict)
    since: int = 0
    ticks_at: Counter[Vector] = field(default_factory=Counter)
    """How long its demand stood at each level."""
    shortfalls: list[Shortfall] = field(default_factory=list)
    by_flavor: dict[str, Vector] = field(default_factory=dict)
    """Its guarantee in each flavor, if some flavor does not suit some job."""
    waiting_for: Counter[str] = field(default_factory=Counter)
    """How many of its jobs that have pods pending can use each flavor."""
    unusable: Unusable | None = None
    unadmitted: set[str] = field(default_factory=set)
    """Its jobs that have pods which wait for admission."""
    admitted: Counter[int] = field(default_factory=Counter)
    """In the flavors that its pending pods can use, by the resource's position. Kept while any job is unadmitted."""

    def settle(self, time: int) -> None:
        size = len(self.levels) // 3
        self.ticks_at[self.levels[:size]] += time - self.since
        if self.guaranteed and time > self.since:
            pending, held = self.levels[size : 2 * size], self.levels[2 * size :]
            wanted = {index: amount for index, amount in self.guaranteed.items() if pending[index]}
            flavors: tuple[str, ...] = ()
            if self.unusable:
                assured, admitted, flavors = self.unusable
                wanted = {index: amount - assured[index] for index, amount in wanted.items()}
                held = tuple(max(each, 0) for each in minus(held, admitted))
            if wanted and all(held[index] < amount for index, amount in wanted.items()):
                awaits = bool(self.unadmitted) and all(self.admitted[at] < amount for at, amount in wanted.items())
                self.shortfalls.append(Shortfall(self.since, time, held, wanted, flavors, awaits))
        self.since = time

    def peak(self) -> Vector:
        return tuple(map(max, zip(*self.ticks_at, strict=True)))

    def p95(self) -> Vector:
        return tuple(
            _p95(zip(levels, self.ticks_at.values(), strict=True)) for levels in zip(*self.ticks_at, strict=True)
        )


def _p95(periods: Iterable[tuple[int, int]]) -> int:
    ordered = sorted(periods)
    total, passed = sum(ticks for _, ticks in ordered), 0
    return next(level for level, ticks in ordered if (passed := passed + ticks) * 100 >= total * 95)


class Demand:
    """It reads the ledger once for each instant, so a level that lasts no time counts for nothing."""

    def __init__(self, scenario: Scenario, ledger: Ledger) -> None:
        self._ledger = ledger
        self._quotas = scenario.quotas
        self._nothing = ledger.space.zero * 3
        self.queues = {path: QueueDemand(queue, self._nothing) for path, queue in ledger.groups.tree.items()}
        self._lineages = {path: [self.queues[above] for above in lineage(path)] for path in self.queues}
        self._within = defaultdict[QueueDemand, list[str]](list)
        for path, queues in self._lineages.items():
            for queue in queues:
                self._within[queue].append(path)
        self._counted: dict[str, Vector] = {}
        self._usable = self._quotas.usable_flavors(
            scenario.served_jobs(), scenario.queue_versions(), scenario.admission
        )
        self._flavors = self._quotas.flavors(scenario.queue_versions()) if self._usable else []
        self._waiting: set[str] = set()
        self._read_guarantees(0)

    def set_queue(self, action: SetQueue, time: int) -> None:
        queue = self.queues[action.queue]
        queue.settings = action.applied_to(queue.settings)
        self._read_guarantees(time)

    def _read_guarantees(self, time: int) -> None:
        """A parent that states nothing itself only adds up its children, and so has no guarantee to fall below."""
        tree, space = {path: queue.settings for path, queue in self.queues.items()}, self._ledger.space
        quotas, in_flavor = (
            self._quotas.of_tree(tree),
            {each: self._quotas.of_tree(tree, each) for each in self._flavors},
        )
        for path, queue in self.queues.items():
            states_any = any(any(each.amounts.values()) for each in self._quotas.assured_settings(queue.settings))
            named = quotas[path].assured if states_any else {}
            guaranteed = {space.index[name]: units(amount) for name, amount in named.items()}
            assured = ((flavor, each[path].assured) for flavor, each in in_flavor.items())
            by_flavor = {flavor: space.vector(amounts) for flavor, amounts in assured if amounts and named}
            if (guaranteed, by_flavor) != (queue.guaranteed, queue.by_flavor):
                if time > queue.since:
                    queue.settle(time)
                queue.guaranteed, queue.by_flavor = guaranteed, by_flavor
                queue.unusable = self._unusable(queue)
                self._count_admitted(queue)

    def _count_admitted(self, queue: QueueDemand) -> None:
        if queue.unadmitted and queue.guaranteed:
            index, queue.admitted = self._ledger.space.index, Counter()
            for path in self._within[queue]:
                for (_, resource), amount in self._ledger.admitted.get(path, {}).items():
                    queue.admitted[index.get(resource, -1)] += amount
            queue.admitted.subtract(dict(enumerate(queue.unusable.admitted if queue.unusable else ())))

    def _unusable(self, queue: QueueDemand) -> Unusable | None:
        flavors = [flavor for flavor in queue.by_flavor if not queue.waiting_for[flavor]]
        if not flavors:
            return None
        space, admitted = self._ledger.space, list(self._ledger.space.zero)
        for path in self._within[queue]:
            for (flavor, resource), amount in self._ledger.admitted.get(path, {}).items():
                if flavor in flavors:
                    admitted[space.index[resource]] += amount
        assured = reduce(plus, map(queue.by_flavor.__getitem__, flavors))
        return Unusable(assured, tuple(admitted), tuple(each for each in queue.by_flavor if each not in flavors))

    def recount(self, jobs: Iterable[str], time: int) -> None:
        """Call it once an instant is over, with the jobs that changed in it."""
        changes: dict[QueueDemand, Vector] = {}
        turned = []
        for name in jobs:
            job = self._ledger.jobs[name]
            running = (
                self._ledger.less_cpus(job, job.running, job.lending)
                if job.lending
                else times(job.amounts, job.running)
            )
            pending = times(job.amounts, job.pending)
            held = plus(running, times(job.placeholder_amounts, job.placeholders)) if job.placeholders else running
            levels = plus(running, pending) + pending + held
            change, self._counted[name] = minus(levels, self._counted.get(name, self._nothing)), levels
            for queue in self._lineages[job.queue]:
                changes[queue] = plus(changes[queue], change) if queue in changes else change
            if bool(job.held) != (name in self.queues[job.queue].unadmitted):
                turned.append(name)
            if name in self._usable and bool(job.pending) != (name in self._waiting):
                self._waiting ^= {name}
                for queue in self._lineages[job.queue]:
                    (queue.waiting_for.update if job.pending else queue.waiting_for.subtract)(self._usable[name])
        for queue, change in changes.items():
            if time > queue.since:
                queue.settle(time)
            queue.levels = plus(queue.levels, change)
            if queue.by_flavor:
                queue.unusable = self._unusable(queue)
        for name in turned:
            for queue in self._lineages[self._ledger.jobs[name].queue]:
                queue.unadmitted ^= {name}
        for queue in changes:
            self._count_admitted(queue)

    def close(self, end: int) -> None:
        for queue in self.queues.values():
            queue.settle(end)


def ticks_covered(shortfalls: Iterable[Shortfall]) -> int:
    """Time in which several overlap counts once."""
    total = reached = 0
    for start, end in sorted((each.start, each.end) for each in shortfalls):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
