"""An ask's life: submitted, placed, perhaps told to leave, ended."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from ..scenario.durations import TICKS_PER_SECOND, ticks
from .arrivals import runtimes_of
from .causes import Cause, DriverLost
from .clock import Clock
from .events import AskEnded, AskPlaced, AsksSubmitted, CpusLent, Event, Noted, Outcome
from .policies import Scheduler
from .state import Application, Ask, Cluster, JobState, Node, Shape
from .vectors import minus, plus

# Like nodes then share their vectors, which makes a pass over thousands of them much quicker.
_less, _more = lru_cache(4096)(minus), lru_cache(4096)(plus)


class AskLifecycle:
    def __init__(self, cluster: Cluster, clock: Clock, scheduler: Scheduler, log: Callable[[Event], None]) -> None:
        self._cluster = cluster
        self._clock = clock
        self._scheduler = scheduler
        self._log = log
        self._next_id = 0
        self._nested_runtimes = {
            job.children: runtimes_of(job.children.spec, cluster.scenario.seed)
            for job in cluster.jobs.values()
            if job.children
        }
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
        parent: Ask | None = None,
    ) -> None:
        now = self._clock.now
        ids = range(self._next_id, self._next_id + len(runtimes))
        self._next_id = ids.stop
        asks = [
            Ask(number, job, application, job.shape, now, runtime, placeholder, parent=parent)
            for number, runtime in zip(ids, runtimes, strict=True)
        ]
        if not asks:
            return
        job.asks.update(dict.fromkeys(asks))
        if parent and parent.children is not None:
            parent.children.update(dict.fromkeys(asks))
        if job.spec.driver and application.finished_ticks is None:
            application.finished_ticks = Counter()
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
        now = ask.started_at = node.changed_at = self._clock.now
        ask.node = node
        node.asks[ask] = None
        node.free = _less(node.free, ask.shape.amounts)
        node.idle_since = None
        self._scheduler.ask_placed(ask)
        self._log(AskPlaced(now, ask.job.spec.name, ask.id, ask.placeholder, node.name, cause))
        if nested := ask.job.children:
            ask.children = {}
            self.submit(nested, ask.application, next(self._nested_runtimes[nested]), parent=ask)
        if _waits(ask) and ask.children:
            self._resize(ask, self._without_cpus(ask.shape))
        else:
            self._run(ask)

    def _run(self, ask: Ask) -> None:
        if ask.runtime is not None:
            self._clock.at(self._clock.now + ask.runtime).finishes.append(ask)

    def _without_cpus(self, shape: Shape) -> Shape:
        amounts = self._cluster.space.without(shape.amounts, "cpu")
        return self._cluster.shape(amounts, shape.selector, shape.tolerations)

    def _resize(self, ask: Ask, shape: Shape) -> None:
        node, before = ask.node, ask.shape
        if node and shape is not before:
            ask.shape = shape
            node.free = minus(plus(node.free, before.amounts), shape.amounts)
            self._scheduler.ask_resized(ask, before)
            self._log(CpusLent(self._clock.now, ask.job.spec.name, ask.id, False, node.name, ask.lends_cpus))

    def tell_to_leave(self, ask: Ask, outcome: Outcome, longest_grace: int | None = None) -> None:
        """The ask keeps its resources through its grace period."""
        grace = ticks(ask.job.spec.grace_period)
        if longest_grace is not None:
            grace = min(grace, longest_grace)
        if not grace:
            self.displace(ask, outcome)
        elif ask.node and not (ask.leaving or ask.ended):
            ask.leaving = True
            ask.node.changed_at = self._clock.now
            self._clock.at(self._clock.now + grace).departures.append((ask, outcome))
            self._scheduler.ask_leaving(ask)

    def displace(self, ask: Ask, outcome: Outcome) -> None:
        if ask.ended:
            return
        requeue = ask.job.spec.on_preempt == "requeue"
        if ask.job.spec.driver and not ask.placeholder:
            self.end(ask, outcome)
            self._lose_application(ask, restart=requeue)
            return
        if requeue:  # The replacement comes first, so that the application never seems to have finished.
            job, application = ask.job, ask.application
            self.submit(job, application, [ask.runtime], placeholder=ask.placeholder, requeued=True, parent=ask.parent)
        self.end(ask, outcome)

    def _lose_application(self, driver: Ask, *, restart: bool) -> None:
        now, application = self._clock.now, driver.application
        finished = tuple((job, time / TICKS_PER_SECOND) for job, time in (application.finished_ticks or {}).items())
        self._log(Noted(now, DriverLost(application.name, driver.job.spec.name, restart, finished)))
        self._end_all(application, Outcome.RESTARTED if restart else Outcome.CANCELLED)
        if restart:
            again = replace(application, submitted_at=None, arrivals=[], finished_ticks=None)
            delay = now - min(arrival.time for arrival in application.arrivals)
            for arrival in application.arrivals:
                again.arrivals.append(replace(arrival, time=arrival.time + delay, application=again))
                self._clock.at(arrival.time + delay).arrivals.append(again.arrivals[-1])
        application.lost_driver = True

    def end(self, ask: Ask, outcome: Outcome, *, announced: bool = True) -> None:
        if ask.ended:  # A timer outlives an ask that ends some other way.
            return
        if ask.children is not None and outcome is not Outcome.COMPLETED:
            self._end_children(ask, outcome)
        now, node = self._clock.now, ask.node
        ask.ended = True
        del ask.job.asks[ask]
        if node:
            self._vacate(ask, node, completed=outcome is Outcome.COMPLETED)
        if announced:
            self._scheduler.ask_ended(ask)
        self._log(AskEnded(now, ask.job.spec.name, ask.id, ask.placeholder, node.name if node else None, outcome))
        if (parent := ask.parent) and parent.children:
            del parent.children[ask]
            if not parent.children and _waits(parent):
                self._resize(parent, parent.job.shape)
                self._run(parent)

    def _end_children(self, parent: Ask, outcome: Outcome) -> None:
        """Nested tasks die with the task that owns them."""
        children, parent.children = parent.children or {}, {}
        comes_back = outcome is not Outcome.CANCELLED and parent.job.spec.on_preempt == "requeue"
        for child in children:
            self.end(child, Outcome.RESTARTED if comes_back else Outcome.CANCELLED)
        self._resize(parent, parent.job.shape)

    def _vacate(self, ask: Ask, node: Node, *, completed: bool) -> None:
        now = node.changed_at = self._clock.now
        del node.asks[ask]
        node.free = _more(node.free, ask.shape.amounts)
        if completed:
            if ask.job.spec.keeps_result:
                node.results.add(ask.job)
            if (finished := ask.application.finished_ticks) is not None:
                finished[ask.job.spec.name] += now - ask.started_at
        if not node.asks:
            node.idle_since = None if node.results else now
            if node.goes_when_empty:
                self.emptied.append(node)

    def cancel(self, job: JobState) -> None:
        job.cancelled = True
        for ask in [*job.asks, *(job.children.asks if job.children else ())]:
            self.end(ask, Outcome.CANCELLED)
        for node in self._cluster.nodes() if job.spec.keeps_result else ():
            if job in node.results:
                node.results.remove(job)
                if not (node.asks or node.results):
                    node.idle_since = self._clock.now

    def reject(self, application: Application, cause: Cause) -> None:
        application.rejection = cause
        self._log(Noted(self._clock.now, cause))
        self._end_all(application, Outcome.REJECTED)

    def _end_all(self, application: Application, outcome: Outcome) -> None:
        for ask in [ask for job in application.jobs for ask in job.asks if ask.application is application]:
            self.end(ask, outcome)


def _waits(ask: Ask) -> bool:
    return bool(ask.job.spec.children and ask.job.spec.children.wait)
