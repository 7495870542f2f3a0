"""What each event of a log changed, as the ledger counts it. Any moment of a run is a sum of these rows."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..run import Run
from ..scenario.model.pool_machines import Machine
from ..scenario.model.scenario import Scenario
from ..simulation.events import (
    AskEnded,
    AskEvent,
    AskPlaced,
    AskPreempted,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    Event,
    NodeDraining,
    NodeEvent,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    NodeReserved,
)
from ..simulation.ledger import Ledger
from ..simulation.tallies import JobTally, PoolTally
from ..simulation.vectors import minus


class Phase(IntEnum):
    """Where a node is in its life."""

    UNLAUNCHED = 0
    BOOTING = 1
    READY = 2
    DRAINING = 3
    GONE = 4


NONE = -1
"""In the columns `job` and `node`, for an event that concerns neither."""

_PHASES = {NodeLaunched: Phase.BOOTING, NodeReady: Phase.READY, NodeDraining: Phase.DRAINING, NodeRemoved: Phase.GONE}
COLUMNS = ("time", "job", "node", "pending", "running", "placeholders", "victims", "lending", "stuck", "held", "phase")
_OF_ASKS = (AskEvent, AsksSubmitted, AsksHeld)
_Knot = tuple[int, int, float]


@dataclass(frozen=True)
class Changes:
    """Times are ticks, and a position is a number of events read."""

    events: pd.DataFrame
    """A row for each event: its `time`, `job` and `node` (by number), and what it added to the job's `pending`,
    `running`, `placeholders`, `victims` (preempted, but still there), `lending` (running, with their CPUs lent
    out), `stuck` (pending, but on a node) and `held` (pending, and not admitted), and to the node's `phase`."""
    nodes: dict[str, str | None]
    """The pool of every node, in the order of their numbers."""
    launches: list[NodeLaunched]
    """What each node is."""
    pools: pd.DataFrame
    """A row for each event of a pool's node: `time`, `pool`, `node`, and what it added to `ready`, `booting` and
    `draining`. Here a draining node is not also ready."""
    cost: pd.DataFrame
    """`time`, `position` and `value` wherever the cost so far bends; it is a straight line between them."""
    wait: pd.DataFrame
    """The same for the mean wait in seconds, which also jumps when asks arrive."""
    phantom: list[tuple[int, str, dict[str, float]]]
    """The time, the queue, and what its counter gained or lost that no ask holds."""
    summary: dict[str, Any]

    @property
    def machines(self) -> list[Machine]:
        return [launch.machine for launch in self.launches]


def read_changes(run: Run) -> Changes:
    return GrowingChanges(run.scenario).of(run)


class GrowingChanges:
    """The changes of a run that is still going. Each event is read once, however often they are wanted."""

    def __init__(self, scenario: Scenario) -> None:
        self._reader, self._rows = ChangeReader(scenario), np.empty((0, len(COLUMNS)), np.int64)

    def of(self, run: Run) -> Changes:
        if len(run.events) < len(self._rows):  # A run that never settles is cut back once it is over.
            return read_changes(run)
        reader, new = self._reader, range(len(self._rows), len(run.events))
        cells = chain.from_iterable(map(reader.read, new, run.events[new.start :]))
        rows = np.fromiter(cells, np.int64, len(new) * len(COLUMNS)).reshape(-1, len(COLUMNS))
        self._rows = np.concatenate([self._rows, rows])
        ledger, end = reader.ledger, (run.end, len(run.events))
        knot = ["time", "position", "value"]
        return Changes(
            pd.DataFrame(self._rows, columns=COLUMNS),
            dict(reader.node_pools),
            list(reader.launches),
            pd.DataFrame(reader.pools, columns=["time", "pool", "node", "ready", "booting", "draining"]),
            pd.DataFrame([*reader.cost, (*end, ledger.cost(run.end))], columns=knot),
            pd.DataFrame([*reader.wait, (*end, ledger.wait_mean(run.end))], columns=knot),
            list(reader.phantom),
            ledger.summary(run.end),
        )


class ChangeReader:
    def __init__(self, scenario: Scenario) -> None:
        self.ledger = Ledger(scenario)
        self.node_pools: dict[str, str | None] = {}
        self.launches: list[NodeLaunched] = []
        self.pools: list[tuple[int, str, str, int, int, int]] = []
        self.cost: list[_Knot] = [(0, 0, 0.0)]
        self.wait: list[_Knot] = [(0, 0, 0.0)]
        self.phantom: list[tuple[int, str, dict[str, float]]] = []
        self._job_numbers = {name: number for number, name in enumerate(self.ledger.jobs)}
        self._node_numbers: dict[str | None, int] = {None: NONE}
        self._phases: dict[str, Phase] = {}
        self._victims: set[int] = set()

    def extend(self, scenario: Scenario) -> None:
        """For a recording that has gained jobs or pools. The ledger counts their asks, but not what those request."""
        ledger, groups, nothing = self.ledger, scenario.groups(), self.ledger.space.zero
        for job in scenario.jobs[len(self._job_numbers) :]:
            self._job_numbers[job.name] = len(self._job_numbers)
            ledger.jobs[job.name] = JobTally(groups.of(job), nothing, nothing, job.controller == "DaemonSet")
        for pool in scenario.pools:
            ledger.pools.setdefault(pool.name, PoolTally())

    def read(self, index: int, event: Event) -> tuple[int, ...]:
        if type(event) is NodeReserved:  # Under load it is a third of the log, and it changes no count.
            return event.time, self._job_numbers[event.job], self._node_numbers[event.node], 0, 0, 0, 0, 0, 0, 0, 0
        if isinstance(event, _OF_ASKS):
            return self._asks_changed(index, event)
        if isinstance(event, NodeEvent):
            return self._node_changed(index, event)
        space, before = self.ledger.space, self.ledger.phantom.copy()
        inner = event.event if isinstance(event, ChildClusterEvent) else None
        if isinstance(inner, AskEvent | AsksSubmitted):  # Tasks' waits count in the mean.
            self._note_wait_before(index, event.time)
        self.ledger.apply(event)
        if isinstance(inner, AsksSubmitted):
            self.wait.append((event.time, index + 1, self.ledger.wait_mean(event.time)))
        for path in before | self.ledger.phantom:
            if any(drift := minus(self.ledger.phantom.get(path, space.zero), before.get(path, space.zero))):
                self.phantom.append((event.time, path, space.amounts(drift)))
        return event.time, NONE, NONE, 0, 0, 0, 0, 0, 0, 0, 0

    def _note_wait_before(self, index: int, time: int) -> None:
        if self.wait[-1][0] < time:
            self.wait.append((time, index, self.ledger.wait_mean(time)))

    def _asks_changed(self, index: int, event: AskEvent | AsksSubmitted | AsksHeld) -> tuple[int, ...]:
        ledger, time = self.ledger, event.time
        job = ledger.jobs[event.job]
        pending, running, placeholders, lending = job.pending, job.running, job.placeholders, job.lending
        victims, stuck, held, node = len(self._victims), job.stuck, len(job.held), getattr(event, "node", None)
        if node is None or stuck or isinstance(event, AskPlaced):  # A wait may begin or end.
            self._note_wait_before(index, time)
        ledger.apply(event)
        if isinstance(event, AsksSubmitted):
            self.wait.append((time, index + 1, ledger.wait_mean(time)))
        elif isinstance(event, AskPreempted) and not event.placeholder:
            self._victims.add(event.ask)
        elif isinstance(event, AskEnded):
            self._victims.discard(event.ask)
        return (
            time,
            self._job_numbers[event.job],
            self._node_numbers[node],
            job.pending - pending,
            job.running - running,
            job.placeholders - placeholders,
            len(self._victims) - victims,
            job.lending - lending,
            job.stuck - stuck,
            len(job.held) - held,
            0,
        )

    def _node_changed(self, index: int, event: NodeEvent) -> tuple[int, ...]:
        time, node = event.time, event.node
        self._node_numbers.setdefault(node, len(self.node_pools))
        self.node_pools[node] = event.pool
        before, self._phases[node] = self._phases.get(node, Phase.UNLAUNCHED), _PHASES[type(event)]
        if isinstance(event, NodeLaunched):
            self.launches.append(event)
        if self.cost[-1][0] < time:
            self.cost.append((time, index, self.ledger.cost(time)))
        if event.pool is None:
            self.ledger.apply(event)
        else:
            pool = self.ledger.pools[event.pool]
            ready, booting, draining = pool.ready, pool.booting, pool.draining
            self.ledger.apply(event)
            drained = pool.draining - draining
            self.pools.append((time, event.pool, node, pool.ready - ready - drained, pool.booting - booting, drained))
        return time, NONE, self._node_numbers[node], 0, 0, 0, 0, 0, 0, 0, self._phases[node] - before
