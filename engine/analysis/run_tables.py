"""A run as tables, for CSV files and for pandas. Times are seconds, CPU is in cores and memory in bytes."""

from collections.abc import Callable, Iterator

import pandas as pd

from ..notation.durations import TICKS_PER_SECOND
from ..registry import Feature
from ..run import Run
from ..scenario.model.figures import figures_for
from ..scenario.model.pods import ZONE
from ..scenario.model.queues import ROOT, lineage
from ..simulation.events import AsksSubmitted, ChildClusterEvent
from .asks import Asks
from .csv_text import Sheet, csv_text
from .feed import Entry, feed
from .figures import Measurements, figures
from .findings import findings
from .timelines import NODE_STATES, Timelines

_Line = tuple[str, str, str, str, pd.Series]
"""The scope, its name, the measure, its resource and the values."""


def table_csv(run: Run, name: str) -> str:
    return csv_text(*TABLES[name](run))


def _seconds(ticks: int | None) -> float | None:
    return None if ticks is None else ticks / TICKS_PER_SECOND


def _asks(run: Run) -> Sheet:
    """A row for each pod and task. A child cluster's tasks are in the queue of its head, as in the figures."""
    asks, jobs = Asks(run), dict[tuple[str, str], tuple[str, bool, list[object]]]()
    resources = list(dict.fromkeys(name for each in asks.counts.values() for name in each.space.names))
    queues = {job.head_of: job.queue for job in asks.counts[""].jobs.values()}
    for cluster, counts in asks.counts.items():
        for name, job in counts.jobs.items():
            amounts = counts.space.amounts(job.amounts)
            requests: list[object] = [amounts.get(resource, 0) for resource in resources]
            requests += [cluster or None] if run.children else []
            jobs[cluster, name] = queues.get(cluster, job.queue), job.waits_count, requests
    header = ["job", "ask", "queue", "arrival", "start", "end", "wait", "state", "node", "requeued", "in_summary"]

    def rows() -> Iterator[tuple[object, ...]]:
        for ask in asks.lives.values():
            queue, in_summary, requests = jobs[ask.cluster, ask.job]
            times = map(_seconds, (ask.arrival, ask.start, ask.end, ask.wait))
            yield ask.job, ask.number, queue, *times, ask.state, ask.node, ask.requeued, in_summary, *requests

    return Sheet([*header, *resources, *(["ray_cluster"] if run.children else [])], rows())


def _nodes(run: Run) -> Sheet:
    """A row for each node that is billed. A Ray worker inside Kubernetes is a pod, and so an ask."""
    resources, rows = run.scenario.resource_names(), []
    for name, node in Measurements(run).node_costs.nodes.items():
        launch, machine = node.launch, node.launch.machine
        kind = launch.pool, machine.instance_type or None, launch.labels.get(ZONE), machine.spot, machine.price_per_hour
        times = map(_seconds, (launch.time, node.ready_at, node.removed_at))
        costs = node.price * node.ticks, node.price * sum(end - start for start, end in node.idle)
        rounded = (round(each, 9) for each in (*costs, node.full_ticks / (node.ticks or 1)))
        rows.append((name, *kind, *times, *rounded, *(machine.resources.get(each, 0) for each in resources)))
    header = ["node", "pool", "instance_type", "zone", "spot", "price_per_hour", "launched", "ready", "removed"]
    return Sheet([*header, "cost", "idle_cost", "utilisation", *resources], rows)


def _queues(run: Run) -> Sheet:
    """A row for each queue, with every figure. A parent's include those of its children."""
    values, resources = figures(run), run.scenario.resource_names()
    header = [each.path.partition("].")[2] for each in figures_for(resources, ROOT)]
    rows = [(path, *(each.of(values) for each in figures_for(resources, path))) for path in values["queues"]]
    return Sheet(["queue", *header], rows)


def _findings(run: Run) -> Sheet:
    header = ["time", "code", "title", "text", "job", "queue", "pool"]
    return Sheet(header, [[each.to_data()[name] for name in header] for each in findings(run)])


def _events(run: Run) -> Sheet:
    """A row for each entry of the event feed."""
    header = ["time", "kind", "queue", "job", "pool", "count", "nodes", "text"]
    header += ["ray_cluster"] if run.children else []
    return Sheet(header, (_row(run, entry) for entry in feed(run)))


def _row(run: Run, entry: Entry) -> tuple[object, ...]:
    logged = (run.events[index] for index in entry.events)
    events = [event.event if isinstance(event, ChildClusterEvent) else event for event in logged]
    count = sum(len(event.asks) if isinstance(event, AsksSubmitted) else 1 for event in events)
    nodes = ", ".join(dict.fromkeys(node for event in events if (node := getattr(event, "node", None))))
    row = entry.time / TICKS_PER_SECOND, entry.kind, entry.queue, entry.job, entry.pool, count, nodes, entry.text
    return (*row, entry.cluster) if run.children else row


def _timelines(run: Run) -> Sheet:
    """A row for each change of each figure. A column for each figure would grow with the square of a large run."""
    rows = [
        (time, *labels, value)
        for *labels, values in _lines(Timelines(run))
        for time, value in zip(values.index.tolist(), values.tolist(), strict=True)
    ]
    rows.sort(key=lambda row: row[0])
    return Sheet(("time", "scope", "name", "measure", "resource", "value"), rows)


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


TABLES: dict[str, Callable[[Run], Sheet]] = {
    "asks": _asks,
    "events": _events,
    "timelines": _timelines,
    "queues": _queues,
    "nodes": _nodes,
    "findings": _findings,
}
