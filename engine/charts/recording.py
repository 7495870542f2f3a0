"""Everything that the player needs to show any moment of a run. Its types.d.ts describes the same data."""

import gzip
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.changes import NONE
from ..analysis.feed import Entry, feed, opening
from ..analysis.findings import Finding, findings
from ..analysis.hosting import Stay
from ..analysis.timelines import LENT_RESOURCE, Timelines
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


@dataclass(frozen=True)
class Recording:
    digest: str
    packed: bytes = field(compare=False)
    """JSON, gzipped."""

    @classmethod
    def of(cls, packed: bytes) -> "Recording":
        return cls(hashlib.sha256(packed).hexdigest(), packed)


def record(run: Run) -> Recording:
    text = json.dumps(_contents(run), separators=(",", ":"), allow_nan=False).encode()
    return Recording.of(gzip.compress(text, compresslevel=6, mtime=0))


def chart_by_reason(run: Run, cluster: str = "") -> dict[str, Any]:
    """It is not part of the recording, since it needs a replay and few people open it."""
    return chart_data(reasons_chart(Timelines(run.children.get(cluster, run))))


def _contents(run: Run) -> dict[str, Any]:
    timelines = Timelines(run)
    entries = [] if run.is_partial else feed(run)  # It is half of the size, and a partial run is soon replaced.
    owners = _owners(run)
    charts = {"nodes": nodes_chart, "pending": pending_chart, "preemptions": preemptions_chart}
    charts |= {"tasks": tasks_chart, "pods": pods_chart} if run.has_layers else {}
    colours = pod_colours(run.scenario) if run.has_layers else {}
    contents = _cluster(timelines, entries)
    contents["feed"]["cluster"] = [each.cluster or owners.get(each.job or "", "") for each in entries if owners]
    return contents | {
        "start": _start(run.events),
        "closing": closing(run, timelines.changes.summary),
        "findings": [_finding(each, owners) for each in findings(run)],
        "charts": {name: chart_data(make(timelines)) for name, make in charts.items()},
        "podColours": [colours[job.name] for job in timelines.jobs if colours],
        "clusters": [_child(timelines, name) for name in run.children if run.has_layers],
    }


def _owners(run: Run) -> dict[str, str]:
    """The child cluster of each job of tasks, and of each job of a child cluster's pods."""
    return {
        job: name
        for name, view in run.children.items()
        for job in (*view.child.pods.names(), *(each.name for each in view.scenario.jobs_with_children()))
    }


def _child(parent: Timelines, name: str) -> dict[str, Any]:
    timelines, view = parent.children[name], parent.run.children[name]
    hosts = {node: number for number, node in enumerate(parent.changes.nodes)}
    jobs = {job.name: number for number, job in enumerate(parent.jobs)}
    stays = [parent.stays[name].get(node, Stay("", "", 0, 0, 0)) for node in timelines.changes.nodes]
    charts = {"tasks": tasks_chart, "pods": pods_chart, "nodes": nodes_chart}
    return {
        "name": name,
        "recording": _cluster(timelines, [])
        | {"charts": {title: chart_data(make(parent, name)) for title, make in charts.items()}},
        "positions": np.diff(view.positions, prepend=0).tolist(),
        "podJobs": [jobs[job] for job in view.child.pods.names() if job in jobs],
        "stays": {
            "job": [jobs.get(stay.job, NONE) for stay in stays],
            "host": [hosts.get(stay.host, NONE) for stay in stays],
            "since": [stay.since for stay in stays],
            "until": [stay.until for stay in stays],
        },
    }


def _cluster(timelines: Timelines, entries: list[Entry]) -> dict[str, Any]:
    """What the recordings of the whole run and of a child cluster both have."""
    run, scenario = timelines.run, timelines.scenario
    changes, colours = timelines.changes, queue_colours(scenario)
    pool_numbers = {pool.name: number for number, pool in enumerate(scenario.pools)} | {None: len(scenario.pools)}
    queue_numbers = {path: number for number, path in enumerate(colours)}
    first = first_resource(scenario)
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
        "events": _columns(changes.events.assign(entry=_entry_numbers(entries, len(run.events))), "time", "entry"),
        "cost": _columns(changes.cost, "time", "position"),
        "wait": _columns(changes.wait.round(3), "time", "position"),
        "priced": not changes.machines or any(machine.price_per_hour for machine in changes.machines),
        "feed": {name: [getattr(entry, name) for entry in entries] for name in ("kind", "text", "queue")},
        "clusters": [],
        "resources": [_resource(timelines, name) for name in dict.fromkeys([first, *scenario.resource_names()])],
    }


def _start(log: Sequence[Event]) -> int:
    """The player opens on the cluster as it stands: its first nodes, with the pods that already run on them."""
    at_0s = enumerate(takewhile(lambda event: not event.time, log), 1)
    placed = (at for at, event in at_0s if isinstance(event, AskPlaced) and isinstance(event.cause, AlreadyRunning))
    return max(placed, default=opening(log))


def _resource(timelines: Timelines, name: str) -> dict[str, Any]:
    unit = unit_of(name)
    return {
        "name": name,
        "title": unit.title,
        "unit": unit.name,
        "perAsk": (timelines.ask_sizes(name) / unit.size).tolist(),
        "perNode": [machine.resources.get(name, 0) / unit.size for machine in timelines.changes.machines],
        "lent": name == LENT_RESOURCE,
        "chart": chart_data(use_chart(timelines, name)),
        "flavors": [
            {"name": flavor, "chart": chart_data(use_chart(timelines, name, flavor))}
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
    return {"figure": chart.figure.to_plotly_json(), "keys": [asdict(key) for key in chart.keys], "empty": chart.empty}


def _columns(frame: pd.DataFrame, *rising: str) -> dict[str, list[float]]:
    """Slowly rising columns are sent as the differences between their values, which compress far better."""
    return {
        str(name): (np.diff(column, prepend=0) if name in rising else column).tolist() for name, column in frame.items()
    }


def _entry_numbers(entries: list[Entry], events: int) -> list[int]:
    numbers = [NONE] * events
    for number, entry in enumerate(entries):
        for index in entry.events:
            numbers[index] = number
    return numbers
