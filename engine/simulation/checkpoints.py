"""Copies of a simulation that are kept as it runs, so that a replay can begin shortly before any moment."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from time import thread_time

from .copying import Saved
from .events import Event
from .simulation import Simulation

_SPACING_SECONDS = 1.0
_MOST_OVERHEAD = 0.1
"""The share of a run's time that may go on copies. A simulation that is slow to copy gets fewer."""
_MOST_BYTES = 64_000_000


@dataclass(frozen=True)
class Checkpoint:
    """A simulation at the end of an instant, without its log."""

    time: int
    position: int
    saved: Saved

    @classmethod
    def of(cls, simulation: Simulation) -> "Checkpoint":
        log = simulation.events[:]
        simulation.events.clear()  # Many of its parts hold this very list.
        try:
            return cls(simulation.now, len(log), Saved.of(simulation))
        finally:
            simulation.events += log

    def resume(self, log: Sequence[Event]) -> Simulation:
        simulation: Simulation = self.saved.copy()
        simulation.events += log[: self.position]
        return simulation


class CheckpointKeeper:
    """The clock decides only where replays begin, and so never changes a result."""

    def __init__(self) -> None:
        self.kept: list[Checkpoint] = []
        self._spacing = _SPACING_SECONDS
        self._due = thread_time() + self._spacing

    def offer(self, simulation: Simulation) -> None:
        """Call it between steps, several times a second."""
        if (start := thread_time()) < self._due:
            return
        try:
            self.kept.append(Checkpoint.of(simulation))
        except Exception:  # The run matters more than the speed of its answers.
            logging.getLogger(__name__).exception("The simulation could not be copied, so answers will take longer.")
            self._spacing *= 2
        if sum(len(each.saved.content) for each in self.kept) > _MOST_BYTES:
            del self.kept[::2]
            self._spacing *= 2
        self._due = (now := thread_time()) + max(self._spacing, (now - start) / _MOST_OVERHEAD)
