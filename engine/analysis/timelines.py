"""A run's figures over time. Each timeline is indexed by the seconds at which it changes, from 0 to the end."""

from collections.abc import Collection
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..notation.durations import TICKS_PER_SECOND
from ..notation.quantities import units, whole
from ..registry import Feature
from ..run import Run
from ..scenario.model.actions import SetQueue
from ..scenario.model.queues import effective_limit
from ..simulation.events import ActionTaken, AskPreempted
from ..simulation.pod_counts import PodSlots
from ..simulation.vectors import ResourceSpace
from .changes import NONE, Phase, read_changes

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
        self.changes = read_changes(run)
        self._asks = self.changes.events[self.changes.events["job"] != NONE]
        self.groups = run.scenario.groups()
        self.queues = self.groups.tree
        actions = (event.action for event in run.events if isinstance(event, ActionTaken))
        self._queue_changes = [action for action in actions if isinstance(action, SetQueue)]

    def nodes(self, pools: Collection[str], state: str) -> pd.Series:
        """The pools' nodes in one of `NODE_STATES`."""
        rows = self.changes.pools[self.changes.pools["pool"].isin(pools)]
        return self._level(rows["time"], rows[state])

    def capacity(self, resource: str) -> pd.Series:
        """What the booted nodes offer, including the head node."""
        rows = self.changes.events[self.changes.events["phase"] != 0]
        after, booted = rows.groupby("node")["phase"].cumsum(), [Phase.READY, Phase.DRAINING]
        steps = after.isin(booted).astype(int) - (after - rows["phase"]).isin(booted).astype(int)
        offered = np.array([machine.resources.get(resource, 0) for machine in self.changes.machines], dtype=float)
        return self._level(rows["time"], steps * offered[rows["node"]])

    def use(self, queues: Collection[str], resource: str) -> pd.Series:
        """What the running asks of these queues hold, not counting the queues' children."""
        amounts = self.ask_sizes(resource) * self._within(queues)
        holding = self._asks["running"] + self._asks["stuck"] - self._asks["lending"] * (resource == LENT_RESOURCE)
        return self._level(self._asks["time"], holding * amounts[self._asks["job"]])

    def phantom(self, queue: str, resource: str) -> pd.Series:
        """What the queue's counter holds beyond its real use. Only an accounting bug makes it more than 0."""
        rows = [(time, drift.get(resource, 0)) for time, path, drift in self.changes.phantom if path == queue]
        return self._level([time for time, _ in rows], [amount for _, amount in rows])

    def pending(self, queues: Collection[str]) -> pd.Series:
        return self._level(self._asks["time"], self._asks["pending"] * self._within(queues)[self._asks["job"]])

    def limit(self, queue: str, which: Literal["guaranteed", "max"], resource: str) -> pd.Series:
        """NaN while the queue has no such limit, and always under a scheduler without quotas."""
        settings = {0.0: self.queues[queue]}
        latest = settings[0.0]
        for action in self._queue_changes:
            if action.queue == queue:
                latest = settings[action.at] = action.applied_to(latest)
        settings[self.run.duration] = latest
        limits = [effective_limit(getattr(each, which)).get(resource, np.nan) for each in settings.values()]
        return pd.Series(limits if self.scenario.has(Feature.QUOTAS) else np.nan, index=list(settings), dtype=float)

    def preemptions(self) -> pd.DataFrame:
        """A row for each victim as it is chosen: `time`, `position` in the log, `from` which queue and `for` which.

        `for` is empty when a lowered max is the cause.
        """
        queues: dict[str | None, str] = {None: ""} | {job.name: self.groups.of(job) for job in self.jobs}
        rows = [
            (event.time / TICKS_PER_SECOND, position, queues[event.job], queues[event.for_job])
            for position, event in enumerate(self.run.events, 1)
            if isinstance(event, AskPreempted)
        ]
        return pd.DataFrame(rows, columns=["time", "position", "from", "for"])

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

    def _within(self, queues: Collection[str]) -> NDArray[np.bool_]:
        wanted = set(queues)
        return np.array([self.groups.of(job) in wanted for job in self.jobs], dtype=bool)

    def _level(self, ticks: ArrayLike, steps: ArrayLike) -> pd.Series:
        """The running total of steps taken at those times."""
        taken = pd.Series(np.asarray(steps, dtype=float), index=np.asarray(ticks, dtype=np.int64))
        net = taken[taken != 0].groupby(level=0).sum().round(4)
        net = net[net != 0]
        level = net.reindex(net.index.union(sorted({0, self.run.end})), fill_value=0).cumsum().round(4)
        return level.set_axis(level.index / TICKS_PER_SECOND)


def thin(timelines: pd.DataFrame, buckets: int) -> pd.DataFrame:
    """Cuts the time into equal spans, and keeps each span's last row and those with the highest and lowest sum."""
    if len(timelines) <= 3 * buckets:
        return timelines
    times = timelines.index.to_numpy()
    spans = np.minimum(times / times[-1] * buckets, buckets - 1).astype(int)
    sums = pd.Series(timelines.sum(axis=1).to_numpy()).groupby(spans)
    return timelines.iloc[np.unique(np.concatenate([[0], sums.idxmax(), sums.idxmin(), sums.tail(1).index]))]
