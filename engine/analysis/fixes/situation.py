"""The state of the cluster at the moment that was asked about, from which candidates take their sizes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeVar

from ...notation.durations import TICKS_PER_SECOND, format_duration
from ...notation.fields import Section
from ...run import Run
from ...scenario.checks.validation import to_data
from ...scenario.model.children import child_with_pods
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import machines
from ...scenario.model.queues import Queue
from ...scenario.model.workload import Job
from ...simulation.causes import AtStart
from ...simulation.events import NodeLaunched, Outcome
from ...simulation.ledger import Ledger
from ...simulation.reasons import Question, Reason
from ...simulation.reasons.layers import NotSubmitted
from ...simulation.reasons.no_node import HeldByAdmission
from ...simulation.reasons.pending import (
    Circumstance,
    Fragmented,
    GangIncomplete,
    HalfStarted,
    LackOfRoom,
    NoRoom,
    PassedOver,
    ShutOut,
    Tally,
)
from ..acting import queues_at
from ..answers import Answer
from .goals import Goal, NodeRemoval, PoolShrinks, WorkKept, asks_start, fleet_at, stops

MOST_ALIKE = 3
"""The most jobs, pools or queues that are tried for one answer."""
MOST_POOLS = 6
"""The most pools that are tried when no answer points to one."""
NODES = "nodes"
"""Among a pool's limits, the name for its number of nodes."""

_Action = TypeVar("_Action")
_Reason = TypeVar("_Reason", bound=Reason)


class Situation:
    def __init__(self, run: Run, time: int, answers: Sequence[Answer]) -> None:
        self.run, self.scenario, self.time, self.answers = run, run.scenario, time, answers
        self.jobs = {job.name: job for job in run.scenario.jobs_with_children()}
        self._ledger, self._layers = Ledger(run.scenario), {"": self}
        self._launches: dict[str, NodeLaunched] = {}
        for event in takewhile(lambda event: event.time <= time, run.events):
            self._ledger.apply(event)
            if isinstance(event, NodeLaunched):
                self._launches[event.node] = event
        self.pending = {name: tally.pending for name, tally in self._ledger.jobs.items() if tally.pending}
        crowded_out = (LackOfRoom, GangIncomplete, PassedOver, HalfStarted, Tally, Circumstance, HeldByAdmission)
        self.resolved_by_any_start = {
            answer.code
            for answer in answers
            if isinstance(answer.reason, crowded_out) and not isinstance(answer.reason, ShutOut)
        }
        """The codes of the answers that any fix resolves by starting the asks, whichever answer it was meant for."""

    def layer(self, answers: Sequence[Answer]) -> "Situation":
        """The same moment in the cluster that these answers are about. Ask it of the whole run's situation."""
        if (name := answers[0].cluster) not in self._layers:
            self._layers[name] = Situation(self.run.children[name], self.time, ())
        layer = copy(self._layers[name])
        layer.answers = answers
        return layer

    def layer_of(self, answer: Answer) -> "Situation":
        return self.layer([each for each in self.answers if each.cluster == answer.cluster])

    @cached_property
    def cluster(self) -> str:
        """The child cluster in which the goal lies. Other work's pods come before its tasks, but not its own pods."""
        name = next((answer.cluster for answer in self.answers if answer.cluster), "")
        pods = (job for answer in self.answers if name and not answer.cluster for job in answer.jobs)
        return name if all(child_with_pods(self.scenario, job) for job in pods) else ""

    def goal(self) -> Goal | None:
        """None if no ask stays pending, and no node stays up, beyond this instant."""
        own = [answer for answer in self.answers if answer.cluster == self.cluster]
        return self.layer(own)._own_goal() if own else None

    def _own_goal(self) -> Goal | None:
        lasting, events = [answer for answer in self.answers if answer.question is not Question.CHOICE], self.run.events
        if jobs := {job: self.pending[job] for answer in lasting for job in answer.jobs if job in self.pending}:
            dropping = {name for name in jobs if self.jobs[name].on_preempt == "drop"}
            return asks_start(events, jobs, dropping, self.time)
        if due := {
            job: self.jobs[job].count for each in lasting if each.code == NotSubmitted.code for job in each.jobs
        }:
            earlier = asks_start(events, dict.fromkeys(due, 0), (), self.time)
            done = {job: self._ledger.jobs[job].ended[Outcome.COMPLETED] for job in due}
            return replace(earlier, arrived={job: due[job] + done[job] for job in due}, count=sum(due.values()))
        if stopped := {job: 0 for answer in lasting if answer.question is Question.STOPPED for job in answer.jobs}:
            return WorkKept(self.time, stopped, 0, stops(events, stopped), ())
        nodes = list(dict.fromkeys(node for answer in lasting for node in answer.nodes))
        if not nodes or (pool := self._launches[nodes[0]].pool) is None or not (size := self.size(pool)):
            return None
        if len(nodes) == 1 < size:
            return NodeRemoval(self.time, pool, nodes[0], self._launches[nodes[0]].machine)
        return PoolShrinks(self.time, pool, fleet_at(self.run.events, pool, self.time))

    @property
    def clock(self) -> str:
        """The moment, written as the time of an action."""
        return format_duration(self.time / TICKS_PER_SECOND)

    @cached_property
    def queues(self) -> dict[str, Queue]:
        return queues_at(self.run, self.time)

    def reported(self, queue: str, resource: str) -> float:
        amount: float = self._snapshot["queues"][queue]["reported"].get(resource, 0)
        return amount

    @cached_property
    def _snapshot(self) -> dict[str, Any]:
        return self._ledger.snapshot(self.time)

    def size(self, pool: str) -> int:
        tally = self._ledger.pools[pool]
        return tally.ready + tally.booting

    @property
    def cluster_size(self) -> int:
        return sum(self.size(pool.name) for pool in self.scenario.pools)

    def waiting(self, answer: Answer) -> list[Job]:
        """The answer's jobs that have most asks pending."""
        names = sorted((job for job in answer.jobs if job in self.pending), key=lambda job: -self.pending[job])
        return [self.jobs[name] for name in names[:MOST_ALIKE]]

    def running(self) -> list[Job]:
        """The jobs of the scenario that have asks running, the most first."""
        tallies = self._ledger.jobs
        jobs = (job for job in self.scenario.jobs if tallies[job.name].running)
        return sorted(jobs, key=lambda job: -tallies[job.name].running)

    def running_pods(self, job: str) -> int:
        return self._ledger.jobs[job].running

    def starting_nodes(self, pool: Pool) -> list[NodeLaunched]:
        return [each for each in self._launches.values() if each.pool == pool.name and isinstance(each.cause, AtStart)]

    def reads(self, section: Section, field: str) -> bool:
        return self.scenario.reads(type(section).model_fields[field])

    def pool(self, name: str) -> Pool:
        return next(pool for pool in self.scenario.pools if pool.name == name)

    def pools(self, answer: Answer) -> list[Pool]:
        """The pool of the answer's nodes, or the pools that could hold its asks."""
        if answer.nodes:
            return [self.pool(name) for name in filter(None, [self._launches[answer.nodes[0]].pool])]
        crowded = [each for other in self.answers for each in other.reasons if isinstance(each, NoRoom | Fragmented)]
        names = {name for reason in crowded for name in reason.pools}
        return [pool for pool in self.scenario.pools if pool.name in names or not crowded][:MOST_ALIKE]

    def rival_pools(self) -> list[tuple[Pool, list[Pool]]]:
        """Each pool with all the others. It is empty if there is only one pool."""
        pools = self.scenario.pools
        return [(pool, [each for each in pools if each is not pool]) for pool in pools[:MOST_POOLS] if len(pools) > 1]

    def nodes_wanted(self, pool: Pool) -> int:
        """More than enough for every pending ask, since other jobs may be first in line. The search narrows it."""
        offers = machines(self.scenario, pool)
        nodes = 0
        for name, asks in self.pending.items():
            job = self.jobs[name]
            if each := max(_asks_per_node(job, machine.resources) for machine in offers):
                nodes += math.ceil(asks / (1 if job.placement_group == "STRICT_SPREAD" else each))
        return max(2 * nodes, 1)

    def actions(self, kind: type[_Action]) -> list[tuple[str, _Action]]:
        """The actions of that kind that have been taken by now, with their paths, the latest first."""
        taken = sorted(enumerate(self.scenario.actions), key=lambda each: (each[1].at, each[0]), reverse=True)
        past = ((index, action) for index, action in taken if action.at <= self.time / TICKS_PER_SECOND)
        return [(f"actions[{index}]", action) for index, action in past if isinstance(action, kind)]

    def with_action(self, action: Mapping[str, object]) -> dict[str, object]:
        return {"actions": [*self._actions, action]}

    @cached_property
    def _actions(self) -> list[object]:
        return list(to_data(self.scenario).get("actions", []))


def reasons(answer: Answer, kind: type[_Reason]) -> Iterator[_Reason]:
    return (reason for reason in answer.reasons[:MOST_ALIKE] if isinstance(reason, kind))


def _asks_per_node(job: Job, offered: Mapping[str, float]) -> float:
    return min((offered.get(name, 0) // amount for name, amount in job.resources.items() if amount), default=1)
