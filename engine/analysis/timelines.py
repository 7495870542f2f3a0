"""A run's figures over time. Each timeline is indexed by the seconds at which it changes, from 0 to the end."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..notation.durations import TICKS_PER_SECOND
from ..notation.quantities import units, whole
from ..registry import Feature
from ..run import Run
from ..scenario.model.actions import SetQueue
from ..scenario.model.quotas import QueueQuota
from ..simulation.events import ActionTaken, AskPreempted
from ..simulation.pod_counts import PodSlots
from ..simulation.vectors import ResourceSpace
from .admitted import Admitted, read_admitted
from .changes import Changes, Phase, read_changes
from .hosting import Stay, read_stays

NODE_STATES = ("ready", "booting", "draining")
LENT_RESOURCE = "cpu"


class Timelines:
    """Values are those after every event of an instant, as in a snapshot."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.scenario = run.scenario
        self.jobs = run.scenario.jobs_with_children()
        slots = PodSlots(run.scenario, ResourceSpace(run.scenario.resource_names()))
        self._requests = [slots.requested(job) for job in self.jobs]
        self.groups = run.scenario.groups()
        self.queues = self.groups.tree
        self._job_queues = list(map(self.groups.of, self.jobs))
        actions = (event.action for event in run.events if isinstance(event, ActionTaken))
        self._queue_changes = [
            action for action in actions if isinstance(action, SetQueue) and action.queue in self.queues
        ]
        self._quotas: dict[str | None, dict[float, dict[str, QueueQuota]]] = {}

    @cached_property
    def changes(self) -> Changes:
        return read_changes(self.run)

    @cached_property
    def _asks(self) -> pd.DataFrame:
        events = self.changes.events
        counts = ["pending", "running", "lending", "stuck", "held"]
        return events.loc[events[counts].any(axis=1), ["time", "job", *counts]]

    @cached_property
    def _admitted(self) -> Admitted:
        return read_admitted(self.run.events)

    @cached_property
    def children(self) -> dict[str, "Timelines"]:
        return {name: Timelines(view) for name, view in self.run.children.items()}

    @cached_property
    def stays(self) -> dict[str, dict[str, Stay]]:
        return read_stays(self.run)

    def nodes(self, pools: Collection[str], state: str, among: Collection[str] | None = None) -> pd.Series:
        """The pools' nodes in one of `NODE_STATES`: all, or those that are named."""
        rows = self.changes.pools[self.changes.pools["pool"].isin(pools)]
        rows = rows if among is None else rows[rows["node"].isin(among)]
        return self._level(rows["time"], rows[state])

    def asks(self, jobs: Collection[str], state: str) -> pd.Series:
        """These jobs' asks that are pending, held or running."""
        wanted = set(jobs)
        is_wanted = np.array([job.name in wanted for job in self.jobs], dtype=bool)
        return self._level(self._asks["time"], self._asks[state] * is_wanted[self._asks["job"]])

    def tasks(self, jobs: Collection[str], state: str) -> pd.Series:
        """The same for jobs of the child clusters."""
        wanted = set(jobs)
        inside = (each for each in self.children.values() if any(job.name in wanted for job in each.jobs))
        levels = [self._level([], []), *(each.asks(wanted, state) for each in inside)]
        return pd.concat(levels, axis=1, ignore_index=True).sort_index().ffill().sum(axis=1)

    def starting(self, jobs: Collection[str]) -> pd.Series:
        """Those of these jobs' running pods that have yet to join their child cluster."""
        log, wanted = self.run.events, set(jobs)
        stays = (stay for own in self.stays.values() for stay in own.values() if stay.job in wanted)
        steps = [step for stay in stays for step in ((stay.since, 1), (stay.starts_until, -1)) if step[0] <= len(log)]
        return self._level([log[position - 1].time for position, _ in steps], [step for _, step in steps])

    def capacity(self, resource: str, flavor: str | None = None) -> pd.Series:
        """What the booted nodes offer, including the head node. With a flavor, only the nodes that have its labels."""
        rows = self.changes.events[self.changes.events["phase"] != 0]
        after, booted = rows.groupby("node")["phase"].cumsum(), [Phase.READY, Phase.DRAINING]
        steps = after.isin(booted).astype(int) - (after - rows["phase"]).isin(booted).astype(int)
        offered = np.array([machine.resources.get(resource, 0) for machine in self.changes.machines], dtype=float)
        if flavor:
            labels = self.scenario.quotas.node_labels(self.scenario.admission, flavor)
            offered *= [labels.items() <= launch.labels.items() for launch in self.changes.launches]
        return self._level(rows["time"], steps * offered[rows["node"]])

    def use(self, queues: Collection[str], resource: str, flavor: str | None = None) -> pd.Series:
        """What the running asks of these queues hold, not counting the queues' children."""
        rows = self._asks_in(queues)
        holding = rows["running"] + rows["stuck"] - rows["lending"] * (resource == LENT_RESOURCE)
        if flavor:
            holding *= self._admitted.flavors.reindex(rows.index, columns=[resource])[resource] == flavor
        return self._level(rows["time"], holding * self.ask_sizes(resource)[rows["job"]])

    def phantom(self, queue: str, resource: str) -> pd.Series:
        """What the queue's counter holds beyond its real use. Only an accounting bug makes it more than 0."""
        rows = [(time, drift.get(resource, 0)) for time, path, drift in self.changes.phantom if path == queue]
        return self._level([time for time, _ in rows], [amount for _, amount in rows])

    def pending(self, queues: Collection[str]) -> pd.Series:
        rows = self._asks_in(queues)
        return self._level(rows["time"], rows["pending"])

    def held(self, queues: Collection[str]) -> pd.Series:
        """Those of the pending pods that wait for admission."""
        rows = self._asks_in(queues)
        return self._level(rows["time"], rows["held"])

    def admitted(self, queues: Collection[str], resource: str, flavor: str | None = None) -> pd.Series:
        """The quota that these queues' workloads hold, whether or not their pods are on nodes."""
        if self.run.is_observed:  # Its log has no admissions, but tells which pods are held.
            asks = self._asks_in(queues)
            let_through = asks["running"] + asks["pending"] - asks["held"]
            return self._level(asks["time"], let_through * self.ask_sizes(resource)[asks["job"]])
        rows = self._admitted.quota
        rows = rows[rows["queue"].isin(queues) & (rows["resource"] == resource)]
        rows = rows[rows["flavor"] == flavor] if flavor else rows
        return self._level(rows["time"], rows["amount"])

    def flavors(self, resource: str) -> list[str]:
        """Those in which some queue has quota of the resource. A recording's log does not tell a pod's flavor."""
        if self.run.is_observed:
            return []
        changed = [action.applied_to(self.queues[action.queue]) for action in self._queue_changes]
        stated = (
            each for one in (*self.queues.values(), *changed) for each in self.scenario.quotas.assured_settings(one)
        )
        return list(dict.fromkeys(each.flavor for each in stated if each.flavor and resource in each.amounts))

    def limit(
        self, queue: str, which: Literal["guaranteed", "max"], resource: str, flavor: str | None = None
    ) -> pd.Series:
        """What the queue is assured of, or the most that it may use. NaN while it has no such limit."""
        if flavor not in self._quotas:
            tree, quotas = dict(self.queues), self.scenario.quotas
            over_time = self._quotas[flavor] = {0.0: quotas.of_tree(tree, flavor)}
            for action in self._queue_changes:
                tree[action.queue] = action.applied_to(tree[action.queue])
                over_time[action.at] = quotas.of_tree(tree, flavor)
        limits: dict[float, float] = {}
        for time, each in self._quotas[flavor].items():
            latest = limits[time] = (each[queue].limit if which == "max" else each[queue].assured).get(resource, np.nan)
        return pd.Series(limits | {self.run.duration: latest}, dtype=float)

    def preemptions(self) -> pd.DataFrame:
        """A row for each victim as it is chosen: `time`, `position` in the log, `from` which queue and `for` which.

        `for` is empty when a lowered max is the cause. Under admission, `reason` is its own word for the preemption.
        """
        queues: dict[str | None, str] = {None: ""} | {job.name: self.groups.of(job) for job in self.jobs}
        admits, otherwise = self.scenario.has(Feature.ADMISSION), f"By {self.scenario.placement.title}"
        rows = [
            (
                *(event.time / TICKS_PER_SECOND, position, queues[event.job], queues[event.for_job]),
                getattr(event.cause, "reason", otherwise) if admits else "",
            )
            for position, event in enumerate(self.run.events, 1)
            if isinstance(event, AskPreempted)
        ]
        return pd.DataFrame(rows, columns=["time", "position", "from", "for", "reason"])

    def asks_by_queue(self) -> dict[str, int]:
        """How many asks joined each queue that has a job."""
        joined = self._asks["pending"].clip(lower=0).groupby(self._asks["job"]).sum().to_dict()
        counts: dict[str, int] = {}
        for number, job in enumerate(self.jobs):
            counts[self.groups.of(job)] = counts.get(self.groups.of(job), 0) + joined.get(number, 0)
        return counts

    def ask_sizes(self, resource: str) -> NDArray[np.float64]:
        """What one ask of each job holds, rounded as the simulation rounds it."""
        amounts = [requested.get(resource, 0) for requested in self._requests]
        rounded = {amount: whole(units(amount)) for amount in set(amounts)}
        return np.array([rounded[amount] for amount in amounts], dtype=float)

    def _asks_in(self, queues: Collection[str]) -> pd.DataFrame:
        wanted = set(queues)
        is_wanted = np.array([queue in wanted for queue in self._job_queues], dtype=bool)
        return self._asks[is_wanted[self._asks["job"]]]

    def _level(self, ticks: ArrayLike, steps: ArrayLike) -> pd.Series:
        """The running total of steps taken at those times."""
        times, instant_of = np.unique(np.append(np.asarray(ticks, np.int64), [0, self.run.end]), return_inverse=True)
        net = np.bincount(instant_of, np.append(np.asarray(steps, float), [0, 0])).round(4)
        kept = (net != 0) | (times == 0) | (times == self.run.end)
        return pd.Series(net[kept].cumsum().round(4), times[kept] / TICKS_PER_SECOND)


def thin(timelines: pd.DataFrame, buckets: int) -> pd.DataFrame:
    """Cuts the time into equal spans, and keeps each span's last row and those with the highest and lowest sum."""
    if len(timelines) <= 3 * buckets:
        return timelines
    times = timelines.index.to_numpy()
    spans = np.minimum(times / times[-1] * buckets, buckets - 1).astype(int)
    sums = pd.Series(timelines.sum(axis=1).to_numpy()).groupby(spans)
    return timelines.iloc[np.unique(np.concatenate([[0], sums.idxmax(), sums.idxmin(), sums.tail(1).index]))]
