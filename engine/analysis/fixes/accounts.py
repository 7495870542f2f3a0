"""What a whole run came to for each job and pool, so that two runs can be weighed against each other."""

from collections import Counter
from dataclasses import dataclass

from ...run import Run
from ...simulation.events import AskEvent, AsksSubmitted, NodeLaunched, NodeRemoved, Outcome
from ...simulation.ledger import JobTally, Ledger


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


class Accounts:
    def __init__(self, run: Run) -> None:
        ledger, jobs = Ledger(run.scenario), run.scenario.jobs_with_children()
        self.end = run.end
        self.pending = {job.name: Level() for job in jobs}
        self.nodes: dict[str | None, Level] = {name: Level() for name in (None, *ledger.pools)}
        self.arrived = Counter[str]()
        for event in run.events:
            ledger.apply(event)
            if isinstance(event, AskEvent | AsksSubmitted):
                pending = self.pending[event.job]
                pending.add(ledger.jobs[event.job].pending - pending.last, event.time)
                if isinstance(event, AsksSubmitted) and not (event.placeholder or event.requeued):
                    self.arrived[event.job] += len(event.asks)
            elif isinstance(event, NodeLaunched | NodeRemoved):
                self.nodes[event.pool].add(1 if isinstance(event, NodeLaunched) else -1, event.time)
        self.cost = ledger.cost
        self.booting = sum(pool.booting for pool in ledger.pools.values())
        self.tallies = ledger.jobs
        self.lost = Counter({job.name: _lost(ledger.jobs[job.name], drops=job.on_preempt == "drop") for job in jobs})
        """Asks that were rejected, dropped or cancelled."""

    def ended(self, outcome: Outcome) -> int:
        return sum(job.ended[outcome] for job in self.tallies.values())


def _lost(job: JobTally, *, drops: bool) -> int:
    outcomes = (Outcome.REJECTED, Outcome.CANCELLED, *((Outcome.PREEMPTED, Outcome.EVICTED) if drops else ()))
    return sum(job.ended[outcome] for outcome in outcomes)
