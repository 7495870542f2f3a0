"""The SimPy clock. It holds one event for each distinct instant, whatever number of things are due then."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import simpy

from ..scenario.model.actions import Action
from .events import Outcome
from .state import Arrival, Ask, Node, NodeState


@dataclass(slots=True)
class Due:
    """What is due at one instant, in the order in which it happens."""

    boots: list[Node] = field(default_factory=list)
    finishes: list[Ask] = field(default_factory=list)
    departures: list[tuple[Ask, Outcome]] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    calls: list[Callable[[], None]] = field(default_factory=list)
    """Rare happenings, such as a spot interruption."""
    awaited: bool = False
    """Whether a policy or an action wants the run to get here."""
    awaited_while: tuple[Callable[[], bool], ...] = ()
    """Tests for the same, where that can change. A tuple, since most instants then need no list of their own."""

    def prolongs(self) -> bool:
        """Timers outlive what they were set for, so each is checked."""
        return (
            self.awaited
            or bool(self.actions)
            or any(node.state is NodeState.BOOTING for node in self.boots)
            or not all(ask.ended for ask in self.finishes)
            or not all(ask.ended for ask, _ in self.departures)
            or not all(each.job.cancelled or each.application.stopped for each in self.arrivals)
            or any(holds() for holds in self.awaited_while)
        )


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

    def wake(self, time: int) -> Due:
        due = self.at(time)
        due.awaited = True
        return due

    def has_settled(self, next_time: int) -> bool:
        """Whether all that remains is of the kind that does not prolong a run, such as expiry and fault rates."""
        return not self._agenda[next_time].prolongs() and not any(due.prolongs() for due in self._agenda.values())

    def finishing(self) -> Iterator[Ask]:
        """The asks that are on course to complete."""
        return (ask for due in self._agenda.values() for ask in due.finishes if not ask.ended)

    def next_time(self) -> int | None:
        time = self._environment.peek()
        return None if math.isinf(time) else int(time)

    def advance(self) -> Due:
        self._environment.step()
        self.now = int(self._environment.now)
        return self._agenda.pop(self.now)
