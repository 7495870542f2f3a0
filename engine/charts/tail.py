"""What a growing run has added since it was last recorded for the player. `Tail` in its types.d.ts is the same data.

Recording a run takes time in proportion to its whole log, and a tail only in proportion to what is new.
"""

import gzip
from dataclasses import dataclass
from typing import Any

import msgspec

from ..analysis.changes import COLUMNS, NONE, ChangeReader
from ..analysis.feed import Entry, feed
from ..analysis.timelines import Timelines
from ..run import Run
from ..scenario.model.pods import ZONE
from ..simulation.events import AskPreempted
from .chart import unit_of
from .preemptions import preemptions_chart
from .recorded_cluster import NO_ZONE, machine_text
from .recording import Recording, chart_data, record


class _Named(msgspec.Struct):
    name: str | list[str]


class _Chart(msgspec.Struct):
    empty: bool


class _Outline(msgspec.Struct, rename="camel"):
    """The parts of a recording that a tail has to fit."""

    end: int
    queues: _Named
    pools: list[str]
    zones: list[str]
    job_queues: list[int]
    nodes: _Named
    resources: list[_Named]
    charts: dict[str, _Chart]


@dataclass(frozen=True)
class Base:
    recording: Recording
    length: int
    """Of the log."""
    outline: _Outline

    @classmethod
    def of(cls, run: Run) -> "Base":
        recording = record(run)
        return cls(recording, len(run.events), msgspec.json.decode(gzip.decompress(recording.packed), type=_Outline))


class Tail:
    """Each base must be of a run that it has read."""

    def __init__(self, run: Run) -> None:
        self._run, self._reader = run, ChangeReader(run.scenario)
        self._first = len(run.events)
        """The index in the log of the first row."""
        self._rows: list[tuple[int, ...]] = []
        self._entries: list[Entry] = []
        self._preemptions: tuple[object, dict[str, Any] | None] = None, None
        for index, event in enumerate(run.events):
            self._reader.read(index, event)

    def read(self, run: Run) -> None:
        if new := range(len(self._run.events), len(run.events)):
            self._reader.extend(run.scenario)
            self._rows += map(self._reader.read, new, run.events[new.start :])
            self._entries += feed(run, new)
        self._run = run

    def after(self, base: Base) -> dict[str, Any] | None:
        """`None` if it needs a new base, as when there is a queue or a pool for which the charts have no line."""
        self._forget_before(base)
        run, reader, outline, ledger = self._run, self._reader, base.outline, self._reader.ledger
        jobs, launches = run.scenario.jobs[len(outline.job_queues) :], reader.launches[len(outline.nodes.name) :]
        queues = {outline.queues.name[number]: number for number in set(outline.job_queues)}
        zones = {zone: number for number, zone in enumerate(outline.zones or [NO_ZONE])}
        sizes = {str(each.name): unit_of(str(each.name)).size for each in outline.resources}
        job_queues = [queues.get(ledger.jobs[job.name].queue) for job in jobs]
        node_zones = [zones.get(each.labels.get(ZONE) or NO_ZONE) for each in launches]
        events = {name: [row[at] for row in self._rows] for at, name in enumerate(COLUMNS)}
        if (
            None in (*job_queues, *node_zones)
            or any(each.pool not in outline.pools for each in launches)
            or any(job.resources.keys() - sizes.keys() for job in jobs)
            or (outline.charts["pending"].empty and sum(events["pending"]) > 0)
        ):
            return None
        entry_of = {index: number for number, entry in enumerate(self._entries) for index in entry.events}
        timelines, end = Timelines(run) if jobs else None, (run.end, len(run.events))
        return {
            "end": run.end,
            "jobs": [job.name for job in jobs],
            "jobQueues": job_queues,
            "nodes": {
                "name": [each.node for each in launches],
                "machine": [machine_text(each.machine) for each in launches],
                "pool": [outline.pools.index(str(each.pool)) for each in launches],
                "zone": node_zones,
                "cordoned": [0] * len(launches),
            },
            "resources": [
                {
                    "perAsk": (timelines.ask_sizes(name)[-len(jobs) :] / size).tolist() if timelines else [],
                    "perNode": [each.machine.resources.get(name, 0) / size for each in launches],
                }
                for name, size in sizes.items()
            ],
            "events": events | {"entry": [entry_of.get(index, NONE) for index in range(base.length, end[1])]},
            "cost": _curve(reader.cost, base, (*end, ledger.cost(run.end))),
            "wait": _curve(reader.wait, base, (*end, ledger.wait_mean(run.end))),
            "feed": {name: [getattr(entry, name) for entry in self._entries] for name in ("kind", "text", "queue")},
            "preemptions": self._preemptions_chart(base),
        }

    def _forget_before(self, base: Base) -> None:
        if base.length > self._first:
            del self._rows[: base.length - self._first]
            self._entries = [entry for entry in self._entries if entry.events[0] >= base.length]
            self._first = base.length
            for knots in (self._reader.cost, self._reader.wait):
                knots[:-1] = [knot for knot in knots[:-1] if knot[1] >= base.length]

    def _preemptions_chart(self, base: Base) -> dict[str, Any] | None:
        """`None` while the base's is up to date."""
        claimants = [each.for_job for each in self._run.events[base.length :] if isinstance(each, AskPreempted)]
        if self._preemptions[0] != (key := (base.length, claimants)):
            self._preemptions = key, chart_data(preemptions_chart(Timelines(self._run))) if claimants else None
        return self._preemptions[1]


def _curve(knots: list[tuple[int, int, float]], base: Base, last: tuple[int, int, float]) -> dict[str, list[float]]:
    later = [*(knot for knot in knots if knot[0] >= base.outline.end and knot[1] >= base.length), last]
    return {name: [round(knot[at], 6) for knot in later] for at, name in enumerate(("time", "position", "value"))}
