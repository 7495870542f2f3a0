"""How much a search may simulate. It counts work and not time, so that every machine finds the same fixes."""

from collections import Counter
from collections.abc import Callable, Sequence

from ...run import Run
from ...simulation.events import Event
from ..answers.outlook import pending_changes

_MOST_WORK = 600_000
_FEWEST_RUNS = 11
"""However large the scenario, a search may do the work of this many of its runs."""
_RUNS_FOR_A_FULL_SEARCH = 48
_PER_WAITING_JOB, _PER_CHECKED_JOB = 1 / 8, 4
"""In events: what a scheduler spends on each job that waits whenever the line changes, and a check on each job."""


class Meter:
    """Reads the work off a log as it grows."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events, self._read, self._pending = events, 0, Counter[str]()

    def since_last_read(self) -> float:
        new, self._read, waiting = self._events[self._read :], len(self._events), 0
        for job, change in pending_changes(new):
            self._pending[job] += change
            if not self._pending[job]:
                del self._pending[job]
            waiting += len(self._pending)
        return len(new) + _PER_WAITING_JOB * waiting


class Budget:
    def __init__(self, run: Run) -> None:
        self.one_check = _PER_CHECKED_JOB * len(run.scenario.jobs)
        self._one_run = self.one_check + Meter(run.events).since_last_read()
        self._left = self._total = max(_MOST_WORK, _FEWEST_RUNS * self._one_run)
        self.is_tight = self._total < _RUNS_FOR_A_FULL_SEARCH * self._one_run
        """Whether it is too little to try every candidate before choosing among them."""
        self.was_reached = False
        """Whether it has kept the search from something."""
        self.on_progress: Callable[[float], object] = lambda share: None
        """It is told the share that has been spent."""

    def spend(self, work: float) -> None:
        self._left -= work
        self.on_progress(min(1 - self._left / self._total, 1))

    def has_room_for(self, runs: int) -> bool:
        return self._left >= runs * self._one_run

    def allows(self, runs: int = 1) -> bool:
        """Like `has_room_for`, but a refusal is remembered."""
        is_allowed = self.has_room_for(runs)
        self.was_reached |= not is_allowed
        return is_allowed
