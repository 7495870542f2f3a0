"""When each workload waited for admission, and what each queue had admitted, read from the log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....analysis.figures import Measurements
from ....notation.quantities import units
from ....simulation.events import AskEnded, AsksHeld, QuotaReleased, WorkloadAdmitted
from ..policy.quota_tree import Pair

Span = tuple[int, int]


class Level(NamedTuple):
    since: int
    amount: int


class AdmissionHistory:
    def __init__(self, measured: Measurements) -> None:
        self.run = run = measured.run
        self.ledger = measured.ledger
        self.jobs = {job.name: job for job in run.scenario.jobs}
        self.waits = defaultdict[str, list[Span]](list)
        """By job: the spans in which any of its pods was held."""
        self.usage = defaultdict[tuple[str, Pair], list[Level]](lambda: [Level(0, 0)])
        """By ClusterQueue and pair: the admitted units at the end of each instant in which they changed."""
        self.admissions = defaultdict[str, list[WorkloadAdmitted]](list)
        """By ClusterQueue."""
        self.held = defaultdict[str, set[int]](set)
        """By job: the pods that are held at the end."""
        self._since: dict[str, int] = {}
        for event in run.events:
            if isinstance(event, AsksHeld):
                self._hold(event.job, event.asks, event.time, held=event.held)
            elif isinstance(event, AskEnded) and event.job in self._since:
                self._hold(event.job, [event.ask], event.time, held=False)
            elif isinstance(event, WorkloadAdmitted | QuotaReleased):
                self._count(event)
        for job, since in self._since.items():
            self.waits[job].append((since, run.end))

    def _hold(self, job: str, asks: Iterable[int], time: int, *, held: bool) -> None:
        (self.held[job].update if held else self.held[job].difference_update)(asks)
        if self.held[job]:
            self._since.setdefault(job, time)
        elif (since := self._since.pop(job, time)) < time:
            self.waits[job].append((since, time))

    def _count(self, event: WorkloadAdmitted | QuotaReleased) -> None:
        if is_admission := isinstance(event, WorkloadAdmitted):
            self.admissions[event.queue].append(event)
        for flavor, resource, amount in event.quota:
            levels = self.usage[event.queue, (flavor, resource)]
            after = levels[-1].amount + (units(amount) if is_admission else -units(amount))
            if levels[-1].since == event.time:
                levels.pop()
            levels.append(Level(event.time, after))

    def peak(self, pairs: Iterable[Pair]) -> Level:
        """The most that all queues together had admitted of these pairs, and when that first was."""
        wanted, steps = set(pairs), Counter[int]()
        for levels in (levels for (_, pair), levels in self.usage.items() if pair in wanted):
            for before, level in zip([Level(0, 0), *levels], levels, strict=False):
                steps[level.since] += level.amount - before.amount
        peak, total = Level(0, 0), 0
        for time in sorted(steps):
            if (total := total + steps[time]) > peak.amount:
                peak = Level(time, total)
        return peak

    def spans_below(self, queue: str, pair: Pair, amount: int) -> Iterator[Span]:
        levels = self.usage[queue, pair]
        ends = [*(level.since for level in levels[1:]), self.run.end]
        return ((level.since, end) for level, end in zip(levels, ends, strict=True) if level.amount < amount)


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def overlaps(some: list[Span], others: list[Span]) -> Iterator[Span]:
    """Both lists are as `merged` gives them."""
    first = second = 0
    while first < len(some) and second < len(others):
        (start, end), (other_start, other_end) = some[first], others[second]
        if max(start, other_start) < min(end, other_end):
            yield max(start, other_start), min(end, other_end)
        first, second = (first + 1, second) if end < other_end else (first, second + 1)
