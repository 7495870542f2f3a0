"""Everything that the player needs to show any moment of a run. Its types.d.ts describes the same data."""

import gzip
import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ..analysis.changes import NONE
from ..analysis.feed import Entry, feed, opening
from ..analysis.findings import Finding, findings
from ..analysis.timelines import Timelines
from ..notation.durations import TICKS_PER_SECOND
from ..run import Run
from ..simulation.causes import AlreadyRunning
from ..simulation.events import AskPlaced, Event
from .chart import Chart
from .closing import closing
from .layers import pod_colours, pods_chart, tasks_chart
from .nodes import nodes_chart
from .preemptions import preemptions_chart
from .queues import pending_chart
from .reasons import reasons_chart
from .recorded_cluster import child_contents, cluster_contents, differences

ADDITIONS = ("feed", "findings", "details")
"""The details are what thinning took from the charts, for a zoom."""
_LARGE_BYTES = 2_000_000


@dataclass(frozen=True)
class Recording:
    digest: str
    packed: bytes = field(compare=False)
    """JSON, gzipped."""

    @classmethod
    def of(cls, packed: bytes) -> "Recording":
        return cls(hashlib.sha256(packed).hexdigest(), packed)


def record(run: Run) -> Recording:
    """It is whole: the player needs nothing more."""
    return Recorder(Timelines(run)).recording()


def chart_by_reason(run: Run, cluster: str = "") -> dict[str, Any]:
    """It is not part of the recording, since it needs a replay and few people open it."""
    timelines = run.kept(Timelines)
    return chart_data(reasons_chart(timelines.children.get(cluster, timelines)))


def pack(contents: object) -> bytes:
    text = msgspec.json.encode(contents)
    return gzip.compress(text, compresslevel=6 if len(text) < _LARGE_BYTES else 3, mtime=0)


class Recorder:
    """A long run can be played without the `ADDITIONS`, which take as long again to make as all the rest."""

    def __init__(self, timelines: Timelines) -> None:
        self.timelines, self._run, self._owners = timelines, timelines.run, _owners(timelines.run)
        self._thinned: list[pd.Series] = []
        """The whole timelines of the charts' traces, which refer to them by number."""

    def recording(self, *, lacks: Collection[str] = ()) -> Recording:
        timelines, run = self.timelines, self._run
        self._thinned = []
        charts = {"nodes": nodes_chart, "pending": pending_chart, "preemptions": preemptions_chart}
        charts |= {"tasks": tasks_chart, "pods": pods_chart} if run.has_layers else {}
        colours = pod_colours(run.scenario) if run.has_layers else {}
        contents = cluster_contents(timelines, self._chart) | {
            "start": _start(run.events),
            "closing": closing(run, timelines.changes.summary),
            "charts": {name: self._chart(make(timelines)) for name, make in charts.items()},
            "podColours": [colours[job.name] for job in timelines.jobs if colours],
            "clusters": [child_contents(timelines, name, self._chart) for name in run.children if run.has_layers],
            "lacks": list(lacks),
        }
        for name in (name for name in ADDITIONS if name not in lacks):
            addition = self.addition(name)
            contents |= addition | {"events": contents["events"] | addition.get("events", {})}
        return Recording.of(pack(contents))

    def addition(self, name: str) -> dict[str, Any]:
        """What takes the place of those parts of the recording that was last made."""
        if name == "findings":
            return {name: [_finding(each, self._owners) for each in findings(self._run)]}
        if name == "details":
            return {name: list(map(_detail, self._thinned))}
        entries, owners = feed(self._run), self._owners
        columns = {column: list(map(attrgetter(column), entries)) for column in ("kind", "text", "queue")}
        columns["cluster"] = [each.cluster or owners.get(each.job or "", "") for each in entries if owners]
        return {name: columns, "events": {"entry": differences(_entry_numbers(entries, len(self._run.events)))}}

    def _chart(self, chart: Chart) -> dict[str, Any]:
        data = chart_data(chart)
        for sent, trace in zip(data["figure"]["data"], chart.traces, strict=True):
            if whole := trace.get("detail"):
                sent["detail"] = {array: number for number, array in enumerate(whole, len(self._thinned))}
                self._thinned += whole.values()
        return data


def _detail(timeline: pd.Series) -> dict[str, list[float]]:
    changes = timeline[(timeline.diff() != 0) | (timeline.index == timeline.index[-1])]
    ticks = (changes.index.to_numpy() * TICKS_PER_SECOND).round().astype(np.int64)
    return {"time": differences(ticks), "value": changes.tolist()}


def _owners(run: Run) -> dict[str, str]:
    """The child cluster of each job of tasks, and of each job of a child cluster's pods."""
    return {
        job: name
        for name, view in run.children.items()
        for job in (*view.child.pods.names(), *(each.name for each in view.scenario.jobs_with_children()))
    }


def _start(log: Sequence[Event]) -> int:
    """The player opens on the cluster as it stands: its first nodes, with the pods that already run on them."""
    at_0s = enumerate(takewhile(lambda event: not event.time, log), 1)
    placed = (at for at, event in at_0s if isinstance(event, AskPlaced) and isinstance(event.cause, AlreadyRunning))
    return max(placed, default=opening(log))


def subject_of(finding: Finding) -> dict[str, Any] | None:
    """What a click on it asks why about."""
    named = {"job": finding.job, "queue": finding.queue, "pool": finding.pool}
    return next(({"kind": kind, "name": name} for kind, name in named.items() if name), None)


def _finding(finding: Finding, owners: dict[str, str]) -> dict[str, Any]:
    return {
        "code": finding.code,
        "title": finding.title,
        "text": finding.text,
        "time": finding.time,
        "subject": subject_of(finding),
        "cluster": owners.get(finding.job or "") or (finding.pool or "").rpartition("/")[0],
    }


def chart_data(chart: Chart) -> dict[str, Any]:
    return {"figure": chart.plot, "keys": msgspec.to_builtins(chart.keys), "empty": chart.empty}


def _entry_numbers(entries: list[Entry], events: int) -> list[int]:
    numbers = [NONE] * events
    for number, entry in enumerate(entries):
        for index in entry.events:
            numbers[index] = number
    return numbers
