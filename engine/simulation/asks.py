"""An ask's life: submitted, placed, perhaps told to leave, ended."""

from collections.abc import Callable, Sequence

from ..scenario.durations import ticks
from .causes import Cause
from .clock import Clock
from .events import AskEnded, AskPlaced, AsksSubmitted, Event, Noted, Outcome
from .policies import Scheduler
from .state import Application, Ask, JobState, Node
from .vectors import minus, plus


class AskLifecycle:
    def __init__(self, clock: Clock, scheduler: Scheduler, log: Callable[[Event], None]) -> None:
        self._clock = clock
        self._scheduler = scheduler
        self._log = log
        self._next_id = 0
        self.emptied: list[Node] = []
        """Drained nodes whose last ask has gone, for the simulation to terminate."""

    def submit(
        self,
        job: JobState,
        application: Application,
        runtimes: Sequence[int | None],
        *,
        placeholder: bool = False,
        requeued: bool = False,
    ) -> None:
        now = self._clock.now
        ids = range(self._next_id, self._next_id + len(runtimes))
        self._next_id = ids.stop
        asks = [
            Ask(number, job, application, job.shape, now, runtime, placeholder)
            for number, runtime in zip(ids, runtimes, strict=True)
        ]
        if not asks:
            return
        job.asks.update(dict.fromkeys(asks))
        if not application.rejection:
            self._scheduler.asks_pending(asks)
        self._log(AsksSubmitted(now, job.spec.name, ids, placeholder, requeued))
        if application.rejection:
            for ask in asks:
                self.end(ask, Outcome.REJECTED, announced=False)

    def submit_placeholders(self, application: Application) -> None:
        for job in application.jobs:
            if not job.cancelled:
                self.submit(job, application, [None] * job.spec.count, placeholder=True)

    def place(self, ask: Ask, node: Node, cause: Cause) -> None:
        now = self._clock.now
        ask.node = node
        node.asks[ask] = None
        node.free = minus(node.free, ask.shape.amounts)
        node.idle_since = None
        if ask.runtime is not None:
            self._clock.at(now + ask.runtime).finishes.append(ask)
        self._scheduler.ask_placed(ask)
        self._log(AskPlaced(now, ask.job.spec.name, ask.id, ask.placeholder, node.name, cause))

    def tell_to_leave(self, ask: Ask, outcome: Outcome, longest_grace: int | None = None) -> None:
        """The ask keeps its resources through its grace period."""
        grace = ticks(ask.job.spec.grace_period)
        if longest_grace is not None:
            grace = min(grace, longest_grace)
        if not grace:
            self.displace(ask, outcome)
        elif not ask.leaving:
            ask.leaving = True
            self._clock.at(self._clock.now + grace).departures.append((ask, outcome))
            self._scheduler.ask_leaving(ask)

    def displace(self, ask: Ask, outcome: Outcome) -> None:
        # The replacement comes first, so that the application never seems to have finished.
        if ask.job.spec.on_preempt == "requeue" and not ask.ended:
            self.submit(ask.job, ask.application, [ask.runtime], placeholder=ask.placeholder, requeued=True)
        self.end(ask, outcome)

    def end(self, ask: Ask, outcome: Outcome, *, announced: bool = True) -> None:
        if ask.ended:  # A timer outlives an ask that ends some other way.
            return
        now, node = self._clock.now, ask.node
        ask.ended = True
        del ask.job.asks[ask]
        if node:
            del node.asks[ask]
            node.free = plus(node.free, ask.shape.amounts)
            if not node.asks:
                node.idle_since = now
                if node.goes_when_empty:
                    self.emptied.append(node)
        if announced:
            self._scheduler.ask_ended(ask)
        self._log(AskEnded(now, ask.job.spec.name, ask.id, ask.placeholder, node.name if node else None, outcome))

    def cancel(self, job: JobState) -> None:
        job.cancelled = True
        for ask in list(job.asks):
            self.end(ask, Outcome.CANCELLED)

    def reject(self, application: Application, cause: Cause) -> None:
        application.rejection = cause
        self._log(Noted(self._clock.now, cause))
        for ask in [ask for job in application.jobs for ask in job.asks if ask.application is application]:
            self.end(ask, Outcome.REJECTED)
