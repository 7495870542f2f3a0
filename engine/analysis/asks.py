"""What became of each ask of a run, in every cluster. The ledger says when each wait ends, as in the summary."""

from dataclasses import dataclass

from ..run import Run
from ..simulation.counts import Counts
from ..simulation.events import AskEnded, AskPlaced, AsksSubmitted, ChildClusterEvent, Event, Outcome


@dataclass(slots=True)
class AskLife:
    """Times are ticks. An ask that is stopped ends, and what takes its place is another ask."""

    cluster: str
    """The child cluster that it is a task of, or else empty."""
    job: str
    number: int
    requeued: bool
    arrival: int
    wait: int
    start: int | None = None
    end: int | None = None
    node: str | None = None
    outcome: Outcome | None = None

    @property
    def state(self) -> str:
        """At the end of the run."""
        return self.outcome.value if self.outcome else "pending" if self.start is None else "running"


class Asks:
    """Placeholders are no asks."""

    def __init__(self, run: Run) -> None:
        root = Counts(run.scenario)
        self.counts = {"": root, **root.children}
        self.lives: dict[tuple[str, int], AskLife] = {}
        """By cluster and number, in the order of their arrival."""
        self._end = run.end
        for event in run.events:
            root.apply(event)
            if isinstance(event, ChildClusterEvent):
                self._apply(event.cluster, event.event)
            else:
                self._apply("", event)

    def _apply(self, cluster: str, event: Event) -> None:
        if isinstance(event, AsksSubmitted) and not event.placeholder:
            for ask in event.asks:
                wait = self._end - event.time
                self.lives[cluster, ask] = AskLife(cluster, event.job, ask, event.requeued, event.time, wait)
        elif isinstance(event, AskPlaced | AskEnded) and not event.placeholder:
            life = self.lives[cluster, event.ask]
            if life.start is None and event.ask not in self.counts[cluster].jobs[event.job].unstarted:
                life.wait = event.time - life.arrival
            if isinstance(event, AskEnded):
                life.end, life.outcome = event.time, event.outcome
            else:
                life.node, life.start = event.node, None if event.stuck else event.time
