"""The figures of a whole run: their titles, units and paths. `analysis.figures` works them out."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...notation.durations import format_clock, parse_duration
from ...notation.errors import quote, suggest
from ...notation.phrases import capitalised
from ...notation.quantities import describe_number, parse_quantity, resource_name

Unit = Literal["dollars", "seconds", "count", "share", "hours", "amount"]

KINDS_OF_UNDONE = ("rejected", "dropped", "unfinished")
"""The figures that add up to `undone`."""

_RESOURCE_TITLES = {"cpu": "CPU", "gpu": "GPU", "pods": "pod"}
_PATH = re.compile(r"(?:queues\[([^\[\]]+)\]\.)?(\w+)(?:\.([^\[\]]+)|\[([^\[\]]+)\])?")


@dataclass(frozen=True)
class Figure:
    """One number of a run. In `FIGURES` it has no queue or resource yet; `figure(path)` gives it those."""

    name: str
    heading: str = field(compare=False)
    """With `{}` for the resource, if there is one such number for each."""
    unit: Unit
    better: Literal["lower", "higher"] | None
    help: str
    scope: Literal["run", "queue", "both"] = "both"
    queue: str | None = None
    resource: str | None = None

    @property
    def by_resource(self) -> bool:
        return "{}" in self.heading

    @property
    def path(self) -> str:
        return ".".join(filter(None, (self.queue and f"queues[{self.queue}]", self.name, self.resource)))

    @property
    def title(self) -> str:
        """Without the queue: "p95 wait", "GPU-hours"."""
        resource = self.resource or "resource"
        title = self.heading.replace("{}", _RESOURCE_TITLES.get(resource, resource))
        is_word = self.heading.startswith("{}") and resource in ("memory", "pods", "resource")
        return capitalised(title) if is_word else title

    def worded_for(self, ask_noun: str, assured_noun: str = "guarantee") -> "Figure":
        """With the systems' own words in its title: pod or task, and guarantee or nominal quota."""
        heading = self.heading.replace("Asks", f"{ask_noun.capitalize()}s").replace("(ask-", f"({ask_noun}-")
        return replace(self, heading=heading.replace("guarantee", assured_noun))

    def of(self, figures: Mapping[str, Any]) -> float:
        """Its value among a run's figures: 0 if that run has no such queue or resource."""
        holder = figures["queues"].get(self.queue) if self.queue else figures
        if holder is None:
            return 0
        value: float = holder[self.name].get(self.resource, 0) if self.resource else holder[self.name]
        return value

    def spell(self, value: float) -> str:
        """For reading, rounded: `$12.50`, `4m30s`, `62%`."""
        if self.unit == "dollars":
            return f"${value:,.2f}"
        if self.unit == "seconds":
            return format_clock(value)
        if self.unit == "share":
            return f"{round(value * 100, 1):g}%"
        return describe_number(round(value, 2 if value < 100 else 1), self.resource or "")

    def read(self, value: object) -> float:
        """The number that a person means by `5m`, `$30`, `60%` or `4Gi`. Raises `ValueError`."""
        if self.unit == "seconds":
            return parse_duration(value)
        if self.unit == "amount" or (self.resource == "memory" and self.unit == "hours"):
            return parse_quantity(value, self.resource or "")
        text = str(value).strip().removeprefix("$" if self.unit == "dollars" else "")
        if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", text):
            text = text.replace(",", "")
        percent = self.unit == "share" and text.endswith("%")
        try:
            number = float(text[:-1]) / 100 if percent else float(text)
        except ValueError:
            number = math.nan
        if self.unit == "share" and not 0 <= number <= 1:
            raise ValueError(f"{quote(value)} is not a share. Use 0 to 1, or a percentage such as 60%.")
        if not 0 <= number < math.inf:
            raise ValueError(f"{quote(value)} is not a figure. Use a number, 0 or more.")
        return number


_WAIT = "From a pod's or task's arrival to its start, or to the end of the run if it never starts."
_TURNAROUND = (
    "From a job's submission until its last pod or task completes, or to the end of the run if one never does. Jobs "
    "that run for ever are left out."
)
_DEMAND = "What the queue's running and pending pods or tasks request in all."

FIGURES = {
    each.name: each
    for each in (
        Figure("cost", "Cost", "dollars", "lower", "What all nodes cost, from launch to removal. A node's cost is "
               "split among the queues that run on it, by the size of their requests."),
        Figure("cost_share", "Share of the cost", "share", None, "The queue's share of the total cost, idle "
               "cost included.", "queue"),
        Figure("idle_cost", "Idle cost", "dollars", "lower", "The part of the cost spent on nodes that ran nothing: "
               "booting nodes, empty nodes and an idle head.", "run"),
        Figure("utilisation", "Utilisation", "share", "higher", "How full the nodes were from launch to removal. Each "
               "counts by its fullest resource, and is weighted by its price if any node has one.", "run"),
        Figure("resource_utilisation", "{} utilisation", "share", "higher", "What running work used, out of what the "
               "nodes offered from launch to removal.", "run"),
        Figure("wait_mean", "Mean wait", "seconds", "lower", _WAIT),
        Figure("wait_p95", "p95 wait", "seconds", "lower", _WAIT),
        Figure("wait_max", "Longest wait", "seconds", "lower", _WAIT),
        Figure("turnaround_mean", "Mean job turnaround", "seconds", "lower", _TURNAROUND),
        Figure("turnaround_p95", "p95 job turnaround", "seconds", "lower", _TURNAROUND),
        Figure("turnaround_max", "Longest job turnaround", "seconds", "lower", _TURNAROUND),
        Figure("below_guarantee", "Time below guarantee", "seconds", "lower", "How long the queue had pods pending "
               "while it was below its guarantee, or its nominal quota in the flavors that they can use, of every "
               "resource that they request. For a run, how long any queue was."),
        Figure("preempted", "Preemptions", "count", "lower", "Pods and placeholders that were preempted."),
        Figure("evicted", "Evictions", "count", "lower", "Pods or tasks whose node was drained, removed or failed."),
        Figure("restarts", "Application restarts", "count", "lower", "How often applications restarted.", "run"),
        Figure("work_lost", "Work lost (ask-hours)", "hours", "lower", "The total time that pods or tasks had run "
               "when a preemption, eviction or restart threw their work away."),
        Figure("lost_hours", "{}-hours lost", "hours", "lower", "The work lost, weighted by the resources used."),
        Figure("node_churn", "Node churn", "count", "lower", "Nodes launched plus nodes removed.", "run"),
        Figure("launched", "Nodes launched", "count", None, "The initial nodes are not counted.", "run"),
        Figure("terminated", "Nodes removed", "count", None, "Nodes that were removed for any reason.", "run"),
        Figure("peak_nodes", "Peak nodes", "count", None, "The most workers ready or booting at once.", "run"),
        Figure("node_hours", "Node-hours", "hours", "lower", "The time of all nodes, from launch to removal.", "run"),
        Figure("resource_hours", "{}-hours", "hours", None, "What running work used, added up over time."),
        Figure("peak_demand", "Peak {} demand", "amount", None, _DEMAND, "queue"),
        Figure("p95_demand", "p95 {} demand", "amount", None, f"{_DEMAND} It was no higher for 95% of the time.",
               "queue"),
        Figure("completed", "Asks completed", "count", "higher", "Pods or tasks that ran to their end."),
        Figure("undone", "Asks not done", "count", "lower", "These were rejected, dropped or left unfinished."),
        Figure("rejected", "Asks rejected", "count", "lower", "Their application was rejected, or failed as a gang."),
        Figure("dropped", "Asks dropped", "count", "lower", "Preempted or evicted and not replaced, or cancelled. "
               "Cancelled work that would have run for ever is not counted."),
        Figure("unfinished", "Asks unfinished", "count", "lower", "Pending at the end, or running with a runtime "
               "still to finish."),
        Figure("pending", "Pending at the end", "count", "lower", "Pods or tasks that still wait."),
        Figure("running", "Running at the end", "count", None, "Pods or tasks that still run."),
        Figure("cancelled", "Asks cancelled", "count", None, "Cancelled by an action, or with their application or "
               "parent task."),
        Figure("restarted", "Asks restarted", "count", "lower", "Restarted with their application or parent task."),
        Figure("duration", "Duration", "seconds", None, "The simulated time.", "run"),
    )
}  # fmt: skip


def figure(path: str) -> Figure:
    """From a path such as `cost`, `resource_hours.gpu` or `queues[root.a].wait_p95`. Raises `ValueError`."""
    match = _PATH.fullmatch(path.strip())
    if not match:
        raise ValueError(f"{quote(path)} is not a figure. Write it like cost or queues[root.a].wait_p95.")
    queue, name, resource = match[1], match[2].lower().replace("utilization", "utilisation"), match[3] or match[4]
    if name not in FIGURES:
        remedy = "Write it like queues[root.a].wait_p95." if name in ("queues", "root") else suggest(name, FIGURES)
        raise ValueError(f"{quote(path)} is not a figure. {remedy}")
    found = FIGURES[name]
    if found.scope == ("run" if queue else "queue"):
        remedy = f"the whole run. Write {name}" if queue else f"a queue. Write it like queues[root].{name}"
        raise ValueError(f"{name} is a figure of {remedy}{'.gpu' if found.by_resource else ''}.")
    if found.by_resource != bool(resource):
        remedy = f"needs a resource. Write it like {name}.gpu" if found.by_resource else "is not split by resource"
        raise ValueError(f"{name} {remedy}.")
    return replace(found, queue=queue and queue.strip().lower(), resource=resource and resource_name(resource))


def figures_for(resources: tuple[str, ...], queue: str | None = None) -> list[Figure]:
    """Every figure of a run, or of one of its queues, in the table's order."""
    return [
        replace(each, queue=queue, resource=resource)
        for each in FIGURES.values()
        if each.scope != ("run" if queue else "queue")
        for resource in (resources if each.by_resource else (None,))
    ]
