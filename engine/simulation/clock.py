"""The SimPy clock. It holds one event for each distinct instant, whatever number of things are due then."""

import math
from dataclasses import dataclass, field

import simpy

from ..scenario.actions import Action
from .arrivals import Arrival
from .events import Outcome
from .state import Ask, Node


@dataclass(slots=True)
class Due:
    """What is due at one instant, in the order in which it happens."""

    boots: list[Node] = field(default_factory=list)
    finishes: list[Ask] = field(default_factory=list)
    departures: list[tuple[Ask, Outcome]] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)


class Clock:
    def __init__(self) -> None:
        self._environment = simpy.Environment()
        self._agenda: dict[int, Due] = {}
        self.now = 0

    def at(self, time: int) -> Due:
        """The entry for a time that is now or later; asking for it makes the clock stop there."""
        due = self._agenda.get(time)
        if due is None:
            due = self._agenda[time] = Due()
            self._environment.timeout(time - self.now)
        return due

    def next_time(self) -> int | None:
        time = self._environment.peek()
        return None if math.isinf(time) else int(time)

    def advance(self) -> Due:
        self._environment.step()
        self.now = int(self._environment.now)
        return self._agenda.pop(self.now)
