"""The run's SimPy clock, and each cluster's agenda of what is due when."""

import math
from collections.abc import Callable, Iterator
from operator import attrgetter

import simpy
from msgspec import Struct

from ..scenario.model.actions import Action
from .events import Outcome
from .state import Arrival, Ask, Node, NodeState

_HAS_ENDED = attrgetter("ended")


class Clock:
    """It holds one SimPy event for each distinct instant, however many things are due then in all the clusters."""

    def __init__(self) -> None:
        self._environment = simpy.Environment()
        self._stops: set[int] = set()
        self.now = 0
        self.next_time: int | None = None

    def stop_at(self, time: int) -> None:
        if time not in self._stops:
            self._stops.add(time)
            self._environment.timeout(time - self.now)
            if self.next_time is None or time < self.next_time:
                self.next_time = time

    def advance(self) -> None:
        self._environment.step()
        self.now = int(self._environment.now)
        self._stops.remove(self.now)
        following = self._environment.peek()
        self.next_time = None if math.isinf(following) else int(following)


class Due(Struct):
    """What is due in one cluster at one instant, in the order in which it happens."""

    boots: list[Node] = []
    finishes: list[Ask] = []
    startups: list[Ask] = []
    """Asks whose start-up time ends, which one of the calls sees to."""
    departures: list[tuple[Ask, Outcome]] = []
    """Asks whose grace period ends."""
    arrivals: list[Arrival] = []
    actions: list[Action] = []
    calls: list[Callable[[], None]] = []
    """Anything rare, such as a spot interruption."""
    awaited: bool = False
    """Whether a policy or an action needs the run to last until this instant."""
    awaited_while: tuple[Callable[[], bool], ...] = ()
    """The run has to last until this instant for as long as one of these holds."""

    def prolongs_run(self) -> bool:
        """Timers are never cancelled, so each is checked for whether its ask or node still needs it."""
        return (
            self.awaited
            or not all(map(_HAS_ENDED, self.finishes))
            or bool(self.actions)
            or not all(ask.ended or ask.job.is_daemon for ask in self.startups)
            or any(node.state is NodeState.BOOTING for node in self.boots)
            or not all(ask.ended for ask, _ in self.departures)
            or not all(each.job.cancelled or each.application.stopped for each in self.arrivals)
            or any(holds() for holds in self.awaited_while)
        )


class Agenda:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.on_new_entry: Callable[[int], None] | None = None
        self.due: dict[int, Due] = {}

    def at(self, time: int) -> Due:
        """The entry for a time that is now or later. Asking for it makes the clock stop there."""
        due = self.due.get(time)
        if due is None:
            due = self.due[time] = Due()
            self.clock.stop_at(time)
            if self.on_new_entry:
                self.on_new_entry(time)
        return due

    def wake(self, time: int) -> Due:
        """The same entry, and a run with no duration lasts at least until then."""
        due = self.at(time)
        due.awaited = True
        return due

    def prolongs_run(self, next_time: int) -> bool:
        """False once only node expiry, random faults and the like remain. The next entry usually settles it."""
        if (first := self.due.get(next_time)) and first.prolongs_run():
            return True
        return any(due.prolongs_run() for due in self.due.values())

    def finishing(self) -> Iterator[Ask]:
        """The asks that are on course to complete."""
        return (ask for due in self.due.values() for ask in due.finishes if not ask.ended)
