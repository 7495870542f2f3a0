"""Simulated against observed: the errors, the timelines, and the first moment at which the two part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...analysis.timelines import thin
from ...notation.durations import TICKS_PER_SECOND, ticks
from ...scenario.model.figures import FIGURES, Figure
from ...scenario.model.pool_machines import PODS
from ...simulation.ledger import TICKS_PER_HOUR, spread
from .history import History, Span, Stay, area, pending, touches, use, waits

SHORT_WAIT = 10.0
"""An error in a shorter wait is a share of this many seconds, or a cluster's own latency would look like a fault."""
_APART, _LEAST_TICKS_APART, _MOST_TICKS_APART = 0.1, ticks(5), ticks(300)
_MOST_QUEUES_DRAWN, _SPANS = 8, 500


@dataclass(frozen=True)
class Error:
    name: str
    """Of a figure."""
    observed: float
    simulated: float
    queue: str | None = None
    resource: str | None = None

    @property
    def figure(self) -> Figure:
        return replace(FIGURES[self.name], queue=self.queue, resource=self.resource)

    @property
    def share(self) -> float:
        """Positive if the model gives too much."""
        least = {"seconds": SHORT_WAIT, "count": 1}.get(self.figure.unit, 0)
        scale = max(self.observed, least) or self.simulated
        return (self.simulated - self.observed) / scale if scale else 0.0


@dataclass(frozen=True)
class Timeline:
    what: str
    """`nodes`, `pending` or `use`."""
    queue: str | None
    seconds: list[float]
    observed: list[float]
    simulated: list[float]
    gaps: list[tuple[float, float]]


@dataclass(frozen=True)
class Parting:
    time: int
    what: str
    queue: str | None
    observed: float
    simulated: float


class Judge:
    def __init__(self, observed: History, simulated: History, end: int) -> None:
        self._observed, self._simulated, self._end = observed, simulated, end
        self._stays = [_by_queue(each.stays or ()) for each in (observed, simulated)] if observed.stays else []
        asked = dict.fromkeys(name for each in observed.stays or () for name, size in each.resources.items() if size)
        self._resources = [name for name in dict.fromkeys(("gpu", "cpu", *asked)) if name in asked and name != PODS]
        self.resource = next(iter(self._resources), "cpu")
        self._queues = sorted({queue for each in self._stays for queue in each if queue})

    def errors(self) -> list[Error]:
        return [*self._of_cluster(), *(each for queue in self._all_queues() for each in self._of_queue(queue))]

    def _all_queues(self) -> list[str | None]:
        return [None, *self._queues] if self._stays else []

    def _hours(self, timelines: Sequence[pd.Series], gaps: Sequence[Span]) -> tuple[float, float]:
        observed, simulated = (round(area(each, self._end, gaps) / TICKS_PER_HOUR, 9) for each in timelines)
        return observed, simulated

    def _of_cluster(self) -> Iterator[Error]:
        real, model = self._observed, self._simulated
        for name, observed, simulated in (("node_hours", real.nodes, model.nodes), ("cost", real.prices, model.prices)):
            if observed is not None and simulated is not None:
                yield Error(name, *self._hours([observed, simulated], real.node_gaps))
        if real.preemptions is not None:
            counts = [sum(not touches(real.gaps, at, at) for at in each.preemptions or ()) for each in (real, model)]
            yield Error("preempted", counts[0], counts[1])

    def _of_queue(self, queue: str | None) -> Iterator[Error]:
        both, gaps = [each[queue] for each in self._stays], self._observed.gaps
        for resource in self._resources:
            yield Error("resource_hours", *self._hours([use(each, resource) for each in both], gaps), queue, resource)
        observed, simulated = (spread("wait", waits(each, self._end, gaps)) for each in both)
        yield from (Error(name, observed[name], simulated[name], queue) for name in ("wait_mean", "wait_p95"))

    def timelines(self) -> tuple[list[Timeline], Parting | None]:
        """Of the queues, the busiest are drawn, and all are searched for the parting."""
        real, model = self._observed, self._simulated
        pairs: dict[tuple[str, str | None], pd.DataFrame] = {}
        if real.nodes is not None and model.nodes is not None:
            pairs["nodes", None] = self._paired(real.nodes, model.nodes)
        if self._stays:
            pairs["pending", None] = self._paired(*(pending(each[None]) for each in self._stays))
        for name in self._queues:
            pairs["use", name] = self._paired(*(use(each[name], self.resource) for each in self._stays))
        hours = Counter(
            {queue: sum(self._hours([pairs["use", queue][at] for at in (0, 1)], ())) for queue in self._queues}
        )
        drawn = {None, *(queue for queue, _ in hours.most_common(_MOST_QUEUES_DRAWN))}
        timelines, partings = [], []
        for (what, queue), pair in pairs.items():
            gaps = real.node_gaps if what == "nodes" else real.gaps
            if (time := self._first_apart(pair, gaps)) is not None:
                partings.append(Parting(time, what, queue, float(pair[0][time]), float(pair[1][time])))
            if queue in drawn:
                shown = thin(pair.set_axis(pair.index / TICKS_PER_SECOND), _SPANS)
                spans = [(start / TICKS_PER_SECOND, stop / TICKS_PER_SECOND) for start, stop in gaps]
                timelines.append(
                    Timeline(what, queue, shown.index.tolist(), shown[0].tolist(), shown[1].tolist(), spans)
                )
        return timelines, min(partings, key=lambda each: each.time, default=None)

    def _paired(self, *timelines: pd.Series) -> pd.DataFrame:
        """With a row at the end, and at each edge of a gap."""
        pair = pd.concat(timelines, axis=1, ignore_index=True)
        edges = [time for gap in (*self._observed.gaps, *self._observed.node_gaps) for time in gap]
        return pair.reindex(pair.index.union(sorted({self._end, *edges}))).sort_index().ffill().loc[: self._end]

    def _first_apart(self, pair: pd.DataFrame, gaps: Sequence[Span]) -> int | None:
        """Apart is by over a tenth of the observed peak, for a hundredth of the whole time: 5s at least, 5m at most."""
        is_apart = (pair[0] - pair[1]).abs() > _APART * pair[0].max()
        for start, stop in gaps:
            is_apart &= (pair.index < start) | (pair.index >= stop)
        is_apart.iloc[-1] = False
        edges = pair.index[is_apart != is_apart.shift(fill_value=False)]
        least = min(max(self._end / 100, _LEAST_TICKS_APART), _MOST_TICKS_APART)
        return next(
            (int(since) for since, until in zip(edges[::2], edges[1::2], strict=True) if until - since >= least), None
        )


def _by_queue(stays: Sequence[Stay]) -> defaultdict[str | None, list[Stay]]:
    """All of them are under `None` too."""
    found = defaultdict[str | None, list[Stay]](list, {None: list(stays)})
    for each in stays:
        found[each.queue].append(each)
    return found
