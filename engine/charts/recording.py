"""Everything that the player needs to show any moment of a run. Its types.d.ts describes the same data."""

import gzip
import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..analysis.changes import NONE
from ..analysis.feed import Entry, feed, opening
from ..analysis.findings import Finding, findings
from ..analysis.hosting import Stay
from ..analysis.timelines import LENT_RESOURCE, Timelines
from ..notation.durations import TICKS_PER_SECOND
from ..registry import Feature
from ..run import Run
from ..scenario.model.pods import ZONE
from ..scenario.model.pool_machines import Machine
from ..simulation.causes import AlreadyRunning
from ..simulation.events import AskPlaced, Event
from ..simulation.state import HEAD
from .chart import Chart, unit_of
from .closing import closing
from .layers import pod_colours, pods_chart, tasks_chart
from .nodes import nodes_chart
from .palette import queue_colours
from .preemptions import preemptions_chart
from .queues import first_resource, flavors_to_pick, pending_chart, use_chart
from .reasons import reasons_chart

NO_ZONE = "No zone"
ADDITIONS = ("feed", "findings", "details")
"""The details are what thinning took from the charts, for a zoom."""
_LARGE_BYTES = 2_000_000

_ChartData = Callable[[Chart], dict[str, Any]]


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
        contents = _cluster(timelines, self._chart) | {
            "start": _start(run.events),
            "closing": closing(run, timelines.changes.summary),
            "charts": {name: self._chart(make(timelines)) for name, make in charts.items()},
            "podColours": [colours[job.name] for job in timelines.jobs if colours],
            "clusters": [_child(timelines, name, self._chart) for name in run.children if run.has_layers],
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
        return {name: columns, "events": {"entry": _rising(_entry_numbers(entries, len(self._run.events)))}}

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
    return {"time": _rising(ticks), "value": changes.tolist()}


def _owners(run: Run) -> dict[str, str]:
    """The child cluster of each job of tasks, and of each job of a child cluster's pods."""
    return {
        job: name
        for name, view in run.children.items()
        for job in (*view.child.pods.names(), *(each.name for each in view.scenario.jobs_with_children()))
    }


def _child(parent: Timelines, name: str, data_of: _ChartData) -> dict[str, Any]:
    timelines, view = parent.children[name], parent.run.children[name]
    hosts = {node: number for number, node in enumerate(parent.changes.nodes)}
    jobs = {job.name: number for number, job in enumerate(parent.jobs)}
    stays = [parent.stays[name].get(node, Stay("", "", 0, 0, 0)) for node in timelines.changes.nodes]
    charts = {"tasks": tasks_chart, "pods": pods_chart, "nodes": nodes_chart}
    return {
        "name": name,
        "recording": _cluster(timelines, data_of)
        | {"charts": {title: data_of(make(parent, name)) for title, make in charts.items()}},
        "positions": _rising(view.positions),
        "podJobs": [jobs[job] for job in view.child.pods.names() if job in jobs],
        "stays": {
            "job": [jobs.get(stay.job, NONE) for stay in stays],
            "host": [hosts.get(stay.host, NONE) for stay in stays],
            "since": [stay.since for stay in stays],
            "until": [stay.until for stay in stays],
        },
    }


def _cluster(timelines: Timelines, data_of: _ChartData) -> dict[str, Any]:
    """What the recordings of the whole run and of a child cluster both have."""
    run, scenario = timelines.run, timelines.scenario
    changes, colours = timelines.changes, queue_colours(scenario)
    pool_numbers = {pool.name: number for number, pool in enumerate(scenario.pools)} | {None: len(scenario.pools)}
    queue_numbers = {path: number for number, path in enumerate(colours)}
    resources = dict.fromkeys([first_resource(scenario), *scenario.resource_names()])
    in_zones = [launch.labels.get(ZONE, "") for launch in changes.launches]
    zones = {zone: number for number, zone in enumerate(sorted(set(in_zones), key=lambda zone: (not zone, zone)))}
    return {
        "start": 0,
        "end": run.end,
        "partial": run.is_partial,
        "noun": scenario.placement.ask_noun,
        "admission": scenario.admission.policy.title if scenario.has(Feature.ADMISSION) else "",
        "groupNoun": timelines.groups.noun,
        "queues": {
            "name": list(colours),
            "label": list(map(timelines.groups.label, colours)),
            "colour": list(colours.values()),
        },
        "namespaces": scenario.namespaces(),
        "pools": [*(pool.name for pool in scenario.pools), HEAD],
        "zones": [zone or NO_ZONE for zone in zones] if any(zones) else [],
        "jobs": [job.name for job in timelines.jobs],
        "jobQueues": [queue_numbers[timelines.groups.of(job)] for job in timelines.jobs],
        "nodes": {
            "name": list(changes.nodes),
            "machine": list(map(machine_text, changes.machines)),
            "pool": [pool_numbers[pool] for pool in changes.nodes.values()],
            "zone": [zones[zone] for zone in in_zones],
            "cordoned": [int(launch.unschedulable) for launch in changes.launches],
        },
        "events": _columns(changes.events.assign(entry=NONE), "time", "entry"),
        "cost": _columns(changes.cost, "time", "position"),
        "wait": _columns(changes.wait.round(3), "time", "position"),
        "priced": not changes.machines or any(machine.price_per_hour for machine in changes.machines),
        "feed": {"kind": [], "text": [], "queue": [], "cluster": []},
        "findings": [],
        "details": [],
        "lacks": [],
        "clusters": [],
        "resources": [_resource(timelines, name, data_of) for name in resources],
    }


def _start(log: Sequence[Event]) -> int:
    """The player opens on the cluster as it stands: its first nodes, with the pods that already run on them."""
    at_0s = enumerate(takewhile(lambda event: not event.time, log), 1)
    placed = (at for at, event in at_0s if isinstance(event, AskPlaced) and isinstance(event.cause, AlreadyRunning))
    return max(placed, default=opening(log))


def _resource(timelines: Timelines, name: str, data_of: _ChartData) -> dict[str, Any]:
    unit = unit_of(name)
    return {
        "name": name,
        "title": unit.title,
        "unit": unit.name,
        "perAsk": (timelines.ask_sizes(name) / unit.size).tolist(),
        "perNode": [machine.resources.get(name, 0) / unit.size for machine in timelines.changes.machines],
        "lent": name == LENT_RESOURCE,
        "chart": data_of(use_chart(timelines, name)),
        "flavors": [
            {"name": flavor, "chart": data_of(use_chart(timelines, name, flavor))}
            for flavor in flavors_to_pick(timelines, name)
        ],
    }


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


def machine_text(machine: Machine) -> str:
    price = f"${machine.price_per_hour:,.2f} an hour" if machine.price_per_hour else ""
    return ", ".join(filter(None, [machine.instance_type, "spot" if machine.spot else "", price]))


def chart_data(chart: Chart) -> dict[str, Any]:
    return {"figure": chart.plot, "keys": msgspec.to_builtins(chart.keys), "empty": chart.empty}


def _columns(frame: pd.DataFrame, *rising: str) -> dict[str, list[float]]:
    return {str(name): _rising(column) if name in rising else column.tolist() for name, column in frame.items()}


def _rising(column: ArrayLike) -> list[float]:
    """A slowly rising column is sent as the differences between its values, which compress far better."""
    differences: list[float] = np.diff(column, prepend=0).tolist()
    return differences


def _entry_numbers(entries: list[Entry], events: int) -> list[int]:
    numbers = [NONE] * events
    for number, entry in enumerate(entries):
        for index in entry.events:
            numbers[index] = number
    return numbers
