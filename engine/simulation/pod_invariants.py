"""What must hold between a child cluster's nodes and their pods, read from the two logs alone."""

from .events import AskEnded, AskPlaced, Event, NodeIsPod, NodeReady, NodeRemoved
from .invariants import require


class PodChecker:
    """`of_parent` and `of_child` are observers. No task runs on a node whose pod does not."""

    def __init__(self) -> None:
        self._placed: set[int] = set()
        self._pods: dict[str, int] = {}

    def of_parent(self, event: Event) -> None:
        if isinstance(event, AskPlaced):
            self._placed.add(event.ask)
        elif isinstance(event, AskEnded):
            self._placed.discard(event.ask)
            require(event.ask not in self._pods.values(), f"a node outlived its pod: {event}")

    def of_child(self, event: Event) -> None:
        if isinstance(event, NodeIsPod):
            require(event.node not in self._pods and event.ask not in self._pods.values(), f"a second link: {event}")
            self._pods[event.node] = event.ask
        elif isinstance(event, NodeRemoved):
            self._pods.pop(event.node, None)
        elif isinstance(event, NodeReady | AskPlaced):
            require(self._pods.get(event.node) in self._placed, f"a node is in use without a running pod: {event}")
