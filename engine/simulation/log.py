"""How a cluster writes to the run's one event log."""

from collections.abc import Callable

from .events import ChildClusterEvent, Event


class ClusterLog:
    def __init__(self, events: list[Event], cluster_name: str) -> None:
        """The root cluster has no name."""
        self.events = events
        self.cluster_name = cluster_name
        self._observers: list[Callable[[Event], None]] = []
        # Nearly all events are the root's and have no observer, so they go straight into the list.
        self.record: Callable[[Event], None] = self._record_and_notify if cluster_name else events.append

    def observe(self, observer: Callable[[Event], None]) -> None:
        """The observer sees each event of this cluster just after the change that it records."""
        self._observers.append(observer)
        self.record = self._record_and_notify

    def _record_and_notify(self, event: Event) -> None:
        self.events.append(ChildClusterEvent(event.time, self.cluster_name, event) if self.cluster_name else event)
        for observer in self._observers:
            observer(event)
