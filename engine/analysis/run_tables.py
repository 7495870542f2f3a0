"""A run's events and timelines as CSV. Times are seconds, CPU is in cores and memory in bytes."""

from collections.abc import Iterator

import pandas as pd

from ..notation.durations import TICKS_PER_SECOND
from ..registry import Feature
from ..run import Run
from ..scenario.model.queues import ROOT, lineage
from ..simulation.events import AsksSubmitted, ChildClusterEvent
from .csv_text import csv_text
from .feed import Entry, feed
from .timelines import NODE_STATES, Timelines

_Line = tuple[str, str, str, str, pd.Series]
"""The scope, its name, the measure, its resource and the values."""


def events_csv(run: Run) -> str:
    """A row for each entry of the event feed."""
    header = ["time", "kind", "queue", "job", "pool", "count", "nodes", "text"]
    header += ["ray_cluster"] if run.children else []
    return csv_text(header, (_row(run, entry) for entry in feed(run)))


def _row(run: Run, entry: Entry) -> tuple[object, ...]:
    logged = (run.events[index] for index in entry.events)
    events = [event.event if isinstance(event, ChildClusterEvent) else event for event in logged]
    count = sum(len(event.asks) if isinstance(event, AsksSubmitted) else 1 for event in events)
    nodes = ", ".join(dict.fromkeys(node for event in events if (node := getattr(event, "node", None))))
    row = entry.time / TICKS_PER_SECOND, entry.kind, entry.queue, entry.job, entry.pool, count, nodes, entry.text
    return (*row, entry.cluster) if run.children else row


def timelines_csv(run: Run) -> str:
    """A row for each change of each figure. A column for each figure would grow with the square of a large run."""
    rows = [
        (time, *labels, value)
        for *labels, values in _lines(Timelines(run))
        for time, value in zip(values.index.tolist(), values.tolist(), strict=True)
    ]
    rows.sort(key=lambda row: row[0])
    return csv_text(("time", "scope", "name", "measure", "resource", "value"), rows)


def _lines(timelines: Timelines) -> Iterator[_Line]:
    resources = timelines.scenario.resource_names()
    cost = timelines.changes.cost.groupby("time")["value"].last().round(6)
    yield "cluster", "", "cost", "", cost.set_axis(cost.index / TICKS_PER_SECOND)
    for resource in resources:
        yield "cluster", "", "capacity", resource, timelines.capacity(resource)
    for pool in timelines.scenario.pools:
        for state in NODE_STATES:
            yield "pool", pool.name, state, "", timelines.nodes([pool.name], state)
    for name, view in timelines.run.children.items():
        yield from _inside(name, Timelines(view))
    below: dict[str, set[str]] = {ROOT: set()}
    for queue in dict.fromkeys(map(timelines.groups.of, timelines.jobs)):
        for path in lineage(queue):
            below.setdefault(path, set()).add(queue)
    for path in (path for path in timelines.queues if path in below):
        yield "queue", path, "pending", "", timelines.pending(below[path])
        if timelines.scenario.has(Feature.ADMISSION):
            yield "queue", path, "held", "", timelines.held(below[path])
        for resource in resources:
            yield from _use_and_limits(timelines, path, below[path], resource)


def _inside(name: str, timelines: Timelines) -> Iterator[_Line]:
    """A Ray cluster's tasks and workers. Its pods are in the lines of their queue."""
    yield "ray_cluster", name, "pending", "", timelines.pending(timelines.queues)
    for resource in timelines.scenario.resource_names():
        yield "ray_cluster", name, "capacity", resource, timelines.capacity(resource)
        yield "ray_cluster", name, "allocated", resource, timelines.use(timelines.queues, resource)
    for group in timelines.scenario.pools:
        for state in NODE_STATES:
            yield "worker_group", f"{name}/{group.name}", state, "", timelines.nodes([group.name], state)


def _use_and_limits(timelines: Timelines, path: str, leaves: set[str], resource: str) -> Iterator[_Line]:
    yield "queue", path, "allocated", resource, timelines.use(leaves, resource)
    if timelines.changes.phantom and (phantom := timelines.phantom(path, resource)).any():
        yield "queue", path, "phantom", resource, phantom
    if timelines.scenario.has(Feature.ADMISSION):
        yield "queue", path, "admitted", resource, timelines.admitted(leaves, resource)
    for which in ("guaranteed", "max"):
        if (limit := timelines.limit(path, which, resource)).notna().any():
            yield "queue", path, which, resource, limit
