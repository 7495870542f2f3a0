"""What is known of the moment that was asked about, for levers to size themselves by."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeVar

from ...notation.durations import TICKS_PER_SECOND, format_duration
from ...notation.fields import Section
from ...run import Run
from ...scenario.checks.validation import to_data
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import machines
from ...scenario.model.queues import Queue
from ...scenario.model.workload import Job
from ...simulation.events import NodeLaunched
from ...simulation.ledger import Ledger
from ...simulation.reasons import Question, Reason
from ...simulation.reasons.pending import Fragmented, NoRoom
from ..acting import queues_at
from ..answers import Answer
from .candidates.candidate import Settings
from .goals import Goal, asks_start, node_goes, nodes_go

MOST_ALIKE = 3
"""So many jobs, pools or queues are tried for one answer."""
MOST_POOLS = 6
"""So many are tried where no answer points to one."""
_TIMERS = ("idle_timeout", "consolidate_after", "scale_down_unneeded_time", "scale_down_delay_after_add")

_Action = TypeVar("_Action")
_Reason = TypeVar("_Reason", bound=Reason)


class Situation:
    def __init__(self, run: Run, time: int, answers: Sequence[Answer]) -> None:
        self.run, self.scenario, self.time, self.answers = run, run.scenario, time, answers
        self.jobs = {job.name: job for job in run.scenario.jobs_with_children()}
        self._ledger = Ledger(run.scenario)
        self._pool_of: dict[str, str | None] = {}
        for event in takewhile(lambda event: event.time <= time, run.events):
            self._ledger.apply(event)
            if isinstance(event, NodeLaunched):
                self._pool_of[event.node] = event.pool
        self.pending = {name: tally.pending for name, tally in self._ledger.jobs.items() if tally.pending}

    def goal(self) -> Goal | None:
        """None if nothing waits or stays beyond this instant."""
        lasting = [answer for answer in self.answers if answer.question is not Question.CHOICE]
        if jobs := {job: self.pending[job] for answer in lasting for job in answer.jobs if job in self.pending}:
            dropping = {name for name in jobs if self.jobs[name].on_preempt == "drop"}
            return asks_start(self.run.events, jobs, dropping, self.time)
        nodes = list(dict.fromkeys(node for answer in lasting for node in answer.nodes))
        if not nodes or (pool := self._pool_of[nodes[0]]) is None or not (size := self.size(pool)):
            return None
        if len(nodes) == 1 < size:
            return node_goes(self.run.events, nodes[0], self.time)
        return nodes_go(self.run.events, pool, self.time)

    @property
    def clock(self) -> str:
        """The moment, as an action's time."""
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

    def waiting(self, answer: Answer) -> list[Job]:
        """The answer's jobs that have most asks pending."""
        names = sorted((job for job in answer.jobs if job in self.pending), key=lambda job: -self.pending[job])
        return [self.jobs[name] for name in names[:MOST_ALIKE]]

    def running(self) -> list[Job]:
        """The jobs of the scenario that have asks running, the most first."""
        tallies = self._ledger.jobs
        jobs = (job for job in self.scenario.jobs if tallies[job.name].running)
        return sorted(jobs, key=lambda job: -tallies[job.name].running)

    def reads(self, section: Section, field: str) -> bool:
        return self.scenario.reads(type(section).model_fields[field])

    def timers(self) -> Iterator[tuple[str, float]]:
        """The path and the seconds of each setting that is read and says how long nodes are kept."""
        sections: list[tuple[str, Section]] = [("autoscaler", self.scenario.autoscaler)]
        sections += [(f"pools[{pool.name}]", pool) for pool in self.scenario.pools[:MOST_POOLS]]
        for path, section in sections:
            for field in _TIMERS:
                if isinstance(seconds := getattr(section, field, None), float | int) and self.reads(section, field):
                    yield f"{path}.{field}", seconds

    def pool(self, name: str) -> Pool:
        return next(pool for pool in self.scenario.pools if pool.name == name)

    def pools(self, answer: Answer) -> list[Pool]:
        """The pool of its nodes, or those that could hold its asks."""
        if answer.nodes:
            return [self.pool(name) for name in filter(None, [self._pool_of[answer.nodes[0]]])]
        crowded = [each for other in self.answers for each in other.reasons if isinstance(each, NoRoom | Fragmented)]
        names = {name for reason in crowded for name in reason.pools}
        return [pool for pool in self.scenario.pools if pool.name in names or not crowded][:MOST_ALIKE]

    def nodes_wanted(self, pool: Pool) -> int:
        """More than enough for all that is pending, since others may be first in line. The search cuts it down."""
        offers = machines(self.scenario, pool)
        nodes = 0
        for name, asks in self.pending.items():
            job = self.jobs[name]
            if each := max(_asks_per_node(job, machine.resources) for machine in offers):
                nodes += math.ceil(asks / (1 if job.placement_group == "STRICT_SPREAD" else each))
        return max(2 * nodes, 1)

    def actions(self, kind: type[_Action]) -> list[tuple[str, _Action]]:
        """Those taken by now with their paths, the latest first."""
        taken = sorted(enumerate(self.scenario.actions), key=lambda each: (each[1].at, each[0]), reverse=True)
        past = ((index, action) for index, action in taken if action.at <= self.time / TICKS_PER_SECOND)
        return [(f"actions[{index}]", action) for index, action in past if isinstance(action, kind)]

    def with_action(self, action: Mapping[str, object]) -> Settings:
        return {"actions": [*self._actions, action]}

    @cached_property
    def _actions(self) -> list[object]:
        actions: list[object] = to_data(self.scenario).get("actions", [])
        return actions


def reasons(answer: Answer, kind: type[_Reason]) -> Iterator[_Reason]:
    return (reason for reason in answer.reasons[:MOST_ALIKE] if isinstance(reason, kind))


def _asks_per_node(job: Job, offered: Mapping[str, float]) -> float:
    return min((offered.get(name, 0) // amount for name, amount in job.resources.items() if amount), default=1)
