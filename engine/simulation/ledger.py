"""Counts, cost and waits, read from the event log alone. Snapshots and the summary come from here."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from ..notation.durations import TICKS_PER_SECOND
from ..notation.quantities import UNITS_PER_WHOLE, whole
from ..registry import Feature
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.queues import lineage
from ..scenario.model.scenario import Scenario
from .counts import Counts
from .tallies import ASK_FIGURES, JobTally
from .vectors import ResourceSpace, Vector, plus

TICKS_PER_HOUR = 3600 * TICKS_PER_SECOND


def spread(name: str, spans: Sequence[int]) -> dict[str, float]:
    """The mean, p95 (by nearest rank) and max of some spans of ticks, in seconds. They are 0 if there are none."""
    ordered = sorted(spans) or [0]
    return {
        f"{name}_mean": sum(ordered) / len(ordered) / TICKS_PER_SECOND,
        f"{name}_p95": ordered[math.ceil(len(ordered) * 95 / 100) - 1] / TICKS_PER_SECOND,
        f"{name}_max": ordered[-1] / TICKS_PER_SECOND,
    }


class Ledger(Counts):
    """Apply the events in order. Figures can then be read for any time from that of the last event."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._has_admission = scenario.has(Feature.ADMISSION)
        self._listed_jobs = [job.name for job in scenario.jobs]
        self._lineages = {path: lineage(path) for path in self.groups.tree}

    def cost(self, time: int) -> float:
        paid = (price * (self._node_ticks[price] + up * time) for price, up in self._nodes_up.items())
        return round(math.fsum(paid) / TICKS_PER_HOUR, 9)

    def wait_mean(self, time: int) -> float:
        """In seconds, over the asks that have arrived. One that has not started has waited until `time`."""
        waited, arrived = self._wait_ticks + time * self._waiting, self._arrived
        for child in self.children.values():
            waited, arrived = waited + child._wait_ticks + time * child._waiting, arrived + child._arrived
        return waited / (arrived or 1) / TICKS_PER_SECOND

    def snapshot(self, time: int) -> dict[str, Any]:
        jobs = {name: job.figures() for name, job in self.jobs.items()}
        counts = {path: Counter[str]() for path in self._lineages}
        allocated = dict.fromkeys(self._lineages, self.space.zero)
        for name, job in self.jobs.items():
            held = self.less_cpus(job, job.running + job.stuck, job.lending)
            for path in self._lineages[job.queue]:
                counts[path].update(jobs[name])
                allocated[path] = plus(allocated[path], held)
        queues = {
            path: {figure: counts[path][figure] for figure in ASK_FIGURES}
            | {
                "allocated": self.space.amounts(held),
                "reported": self.space.amounts(plus(held, self.phantom.get(path, self.space.zero))),
            }
            for path, held in allocated.items()
        }
        if self._has_admission:
            self._add_admission(jobs, queues)
        pools = {name: pool.figures() for name, pool in self.pools.items()}
        inside = {name: child.snapshot(time) for name, child in self.children.items()}
        tasks = {name: figures for each in inside.values() for name, figures in each["jobs"].items()}
        return {
            "time": time / TICKS_PER_SECOND,
            "cost": self.cost(time),
            "pools": pools,
            "queues": queues,
            **self.groups.by_namespace(queues),
            "jobs": {name: jobs[name] for name in self._listed_jobs} | tasks,
            **({SECTION: {name: {"pools": each["pools"]} for name, each in inside.items()}} if inside else {}),
        }

    def _add_admission(self, jobs: dict[str, dict[str, int]], queues: dict[str, dict[str, Any]]) -> None:
        for figures in queues.values():
            figures.update(held=0, admitted=self.space.amounts(self.space.zero), flavors={})
        for name, job in self.jobs.items():
            jobs[name]["held"] = len(job.held)
            for path in self._lineages[job.queue]:
                queues[path]["held"] += len(job.held)
        within = defaultdict[str, Counter[tuple[str, str]]](Counter)
        for queue, quota in self.admitted.items():
            for path in self._lineages[queue]:
                within[path].update(quota)
        for path, quota in within.items():
            totals = Counter[str]()
            for (flavor, resource), amount in quota.items():
                queues[path]["flavors"].setdefault(flavor, {})[resource] = whole(amount)
                totals[resource] += amount
            queues[path]["admitted"].update({resource: whole(amount) for resource, amount in totals.items()})

    def summary(self, time: int) -> dict[str, Any]:
        totals = self.totals(self.jobs.values(), time)
        restarts = self._restarts + sum(child._restarts for child in self.children.values())
        return {"cost": self.cost(time), "duration": time / TICKS_PER_SECOND, **totals, "restarts": restarts}

    def totals(self, jobs: Iterable[JobTally], time: int) -> dict[str, Any]:
        """The part of the summary that some jobs account for."""
        counts = Counter[str]()
        held = lost = self.space.zero
        waits: list[int] = []
        for job in jobs:
            ran, lent = job.ask_ticks + (job.running + job.stuck) * time, job.lent_ticks + job.lending * time
            held = plus(held, self.less_cpus(job, ran, lent))
            lost = plus(lost, self.less_cpus(job, job.lost_ticks, job.lost_lent_ticks))
            inside = self.children[job.head_of] if job.head_of else None
            if inside:
                lost = plus(lost, inside._lost_in(self.space))
            for each in (job, *inside.jobs.values()) if inside else (job,):
                counts.update(each.figures())
                if each.waits_count:
                    waits += each.waits
                    waits += [time - arrival for arrival in each.unstarted.values()]
        return {
            **{figure: counts[figure] for figure in ASK_FIGURES if figure != "placeholders"},
            **spread("wait", waits),
            "resource_hours": self._hours(held),
            "lost_hours": self._hours(lost),
        }

    def _lost_in(self, space: ResourceSpace) -> Vector:
        """What all its jobs lost, in those of its resources that another cluster has too."""
        lost = (self.less_cpus(job, job.lost_ticks, job.lost_lent_ticks) for job in self.jobs.values())
        by_name = dict(zip(self.space.names, reduce(plus, lost, self.space.zero), strict=True))
        return tuple(by_name.get(name, 0) for name in space.names)

    def _hours(self, unit_ticks: Vector) -> dict[str, float]:
        named = zip(self.space.names, unit_ticks, strict=True)
        return {name: amount / (UNITS_PER_WHOLE * TICKS_PER_HOUR) for name, amount in named}
