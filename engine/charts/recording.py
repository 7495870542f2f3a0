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
from ..analysis.timelines import LENT_RESOURCE, Timelines
from ..notation.durations import format_clock
from ..notation.phrases import counted
from ..registry import Feature
from ..run import Run
from ..scenario.model.pods import ZONE
from ..scenario.model.pool_machines import Machine
from ..simulation.causes import AlreadyRunning
from ..simulation.events import AskPlaced, Event
from ..simulation.state import HEAD
from .chart import Chart, unit_of
from .nodes import nodes_chart
from .palette import queue_colours
from .preemptions import preemptions_chart
from .queues import first_resource, flavors_to_pick, pending_chart, use_chart
from .reasons import reasons_chart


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


def chart_by_reason(run: Run) -> dict[str, Any]:
    """It is not part of the recording, since it needs a replay and few people open it."""
    return _chart(reasons_chart(Timelines(run)))


def _contents(run: Run) -> dict[str, Any]:
    scenario, timelines = run.scenario, Timelines(run)
    entries = [] if run.is_partial else feed(run)  # It is half of the size, and a partial run is soon replaced.
    changes, colours = timelines.changes, queue_colours(scenario)
    pool_numbers = {pool.name: number for number, pool in enumerate(scenario.pools)} | {None: len(scenario.pools)}
    queue_numbers = {path: number for number, path in enumerate(colours)}
    first = first_resource(scenario)
    in_zones = [launch.labels.get(ZONE, "") for launch in changes.launches]
    zones = {zone: number for number, zone in enumerate(sorted(set(in_zones), key=lambda zone: (not zone, zone)))}
    return {
        "start": _start(run.events),
        "end": run.end,
        "partial": run.is_partial,
        "noun": scenario.placement.ask_noun,
        "closing": _closing(run, changes.summary),
        "admission": scenario.admission.policy.title if scenario.has(Feature.ADMISSION) else "",
        "groupNoun": timelines.groups.noun,
        "queues": {
            "name": list(colours),
            "label": list(map(timelines.groups.label, colours)),
            "colour": list(colours.values()),
        },
        "namespaces": scenario.namespaces(),
        "pools": [*(pool.name for pool in scenario.pools), HEAD],
        "zones": [zone or "No zone" for zone in zones] if any(zones) else [],
        "jobs": [job.name for job in timelines.jobs],
        "jobQueues": [queue_numbers[timelines.groups.of(job)] for job in timelines.jobs],
        "nodes": {
            "name": list(changes.nodes),
            "machine": list(map(_machine, changes.machines)),
            "pool": [pool_numbers[pool] for pool in changes.nodes.values()],
            "zone": [zones[zone] for zone in in_zones],
            "cordoned": [int(launch.unschedulable) for launch in changes.launches],
        },
        "events": _columns(changes.events.assign(entry=_entry_numbers(entries, len(run.events))), "time", "entry"),
        "cost": _columns(changes.cost, "time", "position"),
        "wait": _columns(changes.wait.round(3), "time", "position"),
        "priced": not changes.machines or any(machine.price_per_hour for machine in changes.machines),
        "findings": list(map(_finding, findings(run))),
        "feed": {name: [getattr(entry, name) for entry in entries] for name in ("kind", "text", "queue")},
        "charts": {
            "nodes": _chart(nodes_chart(timelines)),
            "pending": _chart(pending_chart(timelines)),
            "preemptions": _chart(preemptions_chart(timelines)),
        },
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
        "chart": _chart(use_chart(timelines, name)),
        "flavors": [
            {"name": flavor, "chart": _chart(use_chart(timelines, name, flavor))}
            for flavor in flavors_to_pick(timelines, name)
        ],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    named = {"job": finding.job, "queue": finding.queue, "pool": finding.pool}
    subject = next(({"kind": kind, "name": name} for kind, name in named.items() if name), None)
    return {
        "code": finding.code,
        "title": finding.title,
        "text": finding.text,
        "time": finding.time,
        "subject": subject,
    }


def _machine(machine: Machine) -> str:
    price = f"${machine.price_per_hour:,.2f} an hour" if machine.price_per_hour else ""
    return ", ".join(filter(None, [machine.instance_type, "spot" if machine.spot else "", price]))


def _chart(chart: Chart) -> dict[str, Any]:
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


def _closing(run: Run, summary: dict[str, Any]) -> str:
    fates = {"completed": "finished", "running": "running", "pending": "pending"}
    fates |= {name: name for name in ("preempted", "evicted", "cancelled", "rejected", "restarted")}
    counts = [(int(summary[name]), word) for name, word in fates.items() if summary[name]]
    ending = "The run stopped at its event limit" if run.stopped_early else "The run is over"
    if run.is_observed:
        ending = "The recording ends here"
    if run.is_partial:
        ending = "The charts end here, although the run is not over"
    noun = run.scenario.placement.ask_noun
    if not counts:
        return f"{ending}. No {noun} arrived."
    (count, word), *others = counts
    text = ", ".join([f"{counted(count, noun)} {word}", *(f"{count:,} {word}" for count, word in others)])
    sentences = [f"{ending}: {text}."]
    if summary["wait_p95"]:
        sentences.append(f"The slowest 5% of {noun}s to start waited {format_clock(summary['wait_p95'])} or more.")
    resource = first_resource(run.scenario)
    if lost := round(summary["lost_hours"].get(resource, 0) / unit_of(resource).size, 1):
        sentences.append(f"{lost:,g} {unit_of(resource).title}-hours of work were lost.")
    return " ".join(sentences)
