"""What a whole run adds up to, for judging a fix against the run that was asked about."""

from collections import Counter
from dataclasses import dataclass

from ...run import ChildRun, Run
from ...simulation.events import AskEvent, AsksSubmitted, NodeLaunched, NodeRemoved, Outcome
from ...simulation.ledger import Ledger


@dataclass(slots=True)
class Level:
    """A count that goes up and down, such as a job's pending asks."""

    last: int = 0
    _ticks: int = 0

    def add(self, step: int, time: int) -> None:
        self.last += step
        self._ticks -= step * time

    def ticks_until(self, time: int) -> int:
        """Its sum over time. A run that has settled stays as it is, so the time may be past its end."""
        return self._ticks + self.last * time


class RunTotals:
    """What a whole run adds up to for each job and pool, so that two runs can be compared."""

    def __init__(self, run: Run) -> None:
        ledger, jobs = Ledger(run.scenario), run.scenario.jobs_with_children()
        self.end = run.end
        self.pending = {job.name: Level() for job in jobs}
        self.nodes: dict[str | None, Level] = {name: Level() for name in (None, *ledger.pools)}
        self._submitted_at: dict[str, int] = {}
        self._counts = {job.name: job.count for job in run.scenario.jobs}
        self.arrived, requeued = Counter[str](), Counter[str]()
        for event in run.events:
            ledger.apply(event)
            if isinstance(event, AskEvent | AsksSubmitted):
                pending = self.pending[event.job]
                pending.add(ledger.jobs[event.job].pending - pending.last, event.time)
                if isinstance(event, AsksSubmitted) and not event.placeholder:
                    (requeued if event.requeued else self.arrived)[event.job] += len(event.asks)
                    self._submitted_at.setdefault(event.job, event.time)
            elif isinstance(event, NodeLaunched | NodeRemoved):
                self.nodes[event.pool].add(1 if isinstance(event, NodeLaunched) else -1, event.time)
        self.cost = ledger.cost
        self.booting = sum(pool.booting for pool in ledger.pools.values())
        self.tallies = ledger.jobs
        self.children: dict[str, RunTotals] = {name: RunTotals(view) for name, view in run.children.items()}
        self.lost: Counter[str] = sum((child.lost for child in self.children.values()), Counter[str]())
        """By job: the asks that were rejected, cancelled or dropped. A child's tasks count, and its pods do not."""
        for job in (job for job in jobs if not ledger.jobs[job.name].holds_work):
            dropped = (Outcome.PREEMPTED, Outcome.EVICTED) if job.on_preempt == "drop" else ()
            ended = ledger.jobs[job.name].ended
            self.lost[job.name] = sum(ended[each] for each in (Outcome.REJECTED, Outcome.CANCELLED, *dropped))
            if isinstance(run, ChildRun):  # A task can run out of retries.
                self.lost[job.name] += max(ended[Outcome.EVICTED] - requeued[job.name], 0)

    def started(self, job: str) -> int:
        return self.tallies[job].running + self.tallies[job].ended[Outcome.COMPLETED]

    def waited(self, job: str, end: int) -> int:
        """For comparing runs: the ticks for which its asks were pending, or had not been submitted yet."""
        return self.pending[job].ticks_until(end) + self._submitted_at.get(job, end) * self._counts.get(job, 0)

    def of(self, cluster: str) -> "RunTotals":
        return self.children[cluster] if cluster else self

    def leaves_more_than(self, other: "RunTotals") -> bool:
        """Whether a job has more asks left waiting at the end. Tasks count in place of their workers' pods."""
        own = (job for job in self.pending if not self.tallies[job].waits_for_tasks)
        pairs = ((child, other.children[name]) for name, child in self.children.items())
        return any(self.pending[job].last > other.pending[job].last for job in own) or any(
            new.started(job) < old.started(job) for new, old in pairs for job in old.pending
        )

    def ended(self, outcome: Outcome) -> int:
        return sum(job.ended[outcome] for job in self.tallies.values())
