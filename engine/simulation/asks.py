"""The life of an ask, which is one pod or one task: submitted, placed, perhaps preempted or evicted, ended."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial

from ..notation.durations import TICKS_PER_SECOND, ticks
from .arrivals import runtimes_of
from .causes import ApplicationStopped, Cause, DriverLost, PodsTerminating, StartedUp
from .clock import Agenda
from .cluster import Cluster
from .events import AskEnded, AskPlaced, AsksHeld, AsksSubmitted, CpusLent, Noted, Outcome
from .log import ClusterLog
from .policies import ClusterListener, WorkloadController
from .rendezvous import RendezvousTracker
from .restarts import live_asks, roll_back, stop_application
from .state import Application, Ask, JobState, Node, Shape
from .vectors import minus, plus

# Equally full nodes then share their vectors, which makes a pass over thousands of them much quicker.
_cached_minus, _cached_plus = lru_cache(4096)(minus), lru_cache(4096)(plus)
_COMPLETED = Outcome.COMPLETED  # Looking a member up on its enum shows in a profile.


class AskLifecycle:
    def __init__(
        self,
        cluster: Cluster,
        agenda: Agenda,
        log: ClusterLog,
        listener: ClusterListener,
        controller: WorkloadController | None,
    ) -> None:
        self.controller = controller
        self._controlled: Collection[JobState] = controller.jobs if controller else ()
        self._given_up: dict[Ask, int | None] = {}
        """Terminating pods that have stopped working, each with what `roll_back` said that it loses."""
        self._cluster = cluster
        self._agenda = agenda
        self._clock = agenda.clock
        self._listener = listener
        self._log = log
        self._next_id = 0
        self.may_retry: Callable[[Ask], bool] | None = None
        """If set, it is asked once about each lost ask that would be requeued."""
        self._nested_runtimes = {
            job.children: runtimes_of(job.children.spec, cluster.scenario.seed, job.children.spec.count)
            for job in cluster.jobs.values()
            if job.children
        }
        self.drained_nodes: list[Node] = []
        """Drained nodes whose last ask has gone, which are terminated before the next cycle."""
        self.applications_to_stop: dict[Application, ApplicationStopped] = {}
        """Applications that have just timed out, or lost an ask that they need. They stop before the next cycle."""
        self._rendezvous = RendezvousTracker(agenda, log, self._begin_work, self.applications_to_stop)

    def submit(
        self,
        job: JobState,
        application: Application,
        runtimes: Sequence[int | None],
        *,
        placeholder: bool = False,
        requeued: bool = False,
        parent: Ask | None = None,
        tied_to: Node | None = None,
    ) -> list[Ask]:
        """The pods of a job that has a controller are only wanted, until that creates them."""
        now = self._clock.now
        ids = range(self._next_id, self._next_id + len(runtimes))
        self._next_id = ids.stop
        asks = [
            Ask(number, job, application, job.shape, now, runtime, placeholder, parent=parent, tied_to=tied_to)
            for number, runtime in zip(ids, runtimes, strict=True)
        ]
        if not asks:
            return asks
        controller = self._controller_of(asks[0])
        (job.uncreated if controller else job.asks).update(dict.fromkeys(asks))
        if parent and parent.children is not None:
            parent.children.update(dict.fromkeys(asks))
        if application.asks is not None and not placeholder:
            application.asks.update(dict.fromkeys(asks))
        if controller:
            controller.asks_wanted(asks)
        elif not application.rejection:
            self._listener.asks_pending(asks)
        submission = application.name if controller else None
        self._log.record(AsksSubmitted(now, job.spec.name, ids, placeholder, requeued, submission))
        if application.rejection:
            for ask in asks:
                self.end(ask, Outcome.REJECTED, announced=False)
        return asks

    def _controller_of(self, ask: Ask) -> WorkloadController | None:
        return self.controller if ask.job in self._controlled and not ask.placeholder else None

    def log_hold(self, job: JobState, asks: Sequence[Ask], *, is_held: bool) -> None:
        self._log.record(AsksHeld(self._clock.now, job.spec.name, tuple(ask.id for ask in asks), is_held))

    def create(self, asks: Sequence[Ask], job: JobState) -> None:
        """`job` is their own, or one of its variants."""
        assert self.controller, "only a controller's pods wait to be created"
        for ask in asks:
            del ask.job.uncreated[ask]
            ask.job, ask.shape = job, job.shape
            job.asks[ask], ask.created_at = None, self._clock.now
        self.controller.asks_created(asks)
        self._listener.asks_pending(asks)

    def submit_placeholders(self, application: Application) -> None:
        for job in application.jobs:
            if not job.cancelled:
                self.submit(job.of_placeholders, application, [None] * job.spec.placeholders, placeholder=True)

    def place(self, ask: Ask, node: Node, cause: Cause, *, has_started_up: bool = False) -> None:
        job = ask.job
        now = ask.started_at = self._clock.now
        node.note_change(ask, now)
        self._cluster.pod_changes += 1
        ask.node = node
        node.asks[ask] = None
        node.free = _cached_minus(node.free, ask.shape.amounts)
        if job.is_daemon:
            node.daemons += 1
        else:
            node.idle_since = None
        if (job.is_stuck or (job.startup and not has_started_up)) and not ask.placeholder:
            ask.starting = True
        self._listener.ask_placed(ask)
        is_stuck = ask.starting and job.is_stuck
        name = job.spec.name
        self._log.record(AskPlaced(now, name, ask.id, ask.placeholder, node.name, cause, is_stuck, ask.created_at))
        if ask.starting:
            self._begin_startup(ask)
            return
        if nested := job.children:
            ask.children = None if nested.spec.detached else {}
            self.submit(nested, ask.application, next(self._nested_runtimes[nested]), parent=ask)
        waits = ask.children and job.spec.waits_for_children
        # What a task gives back inside a bundle stays reserved for its placement group.
        if (waits and not job.spec.placement_group) or not job.holds_cpus:
            self._resize(ask, self._without_cpus(ask.shape))
        if not waits:
            self._start(ask)

    def _begin_startup(self, ask: Ask) -> None:
        if not ask.job.is_stuck:
            due = self._agenda.at(self._clock.now + ask.job.startup)
            due.calls.append(partial(self._end_startup, ask))
            due.startups.append(ask)

    def _end_startup(self, ask: Ask) -> None:
        if not (ask.ended or ask.leaving):
            ask.starting = False
            self._log.record(Noted(self._clock.now, StartedUp(ask.job.spec.name)))
            self._start(ask)

    def _start(self, ask: Ask) -> None:
        if self.controller and (controller := self._controller_of(ask)):
            controller.ask_ready(ask)
        if ask.application.asks and ask.job.spec.stops_as_a_whole and not ask.placeholder:  # The quickest test first.
            self._rendezvous.join(ask)
        else:
            self._begin_work(ask)

    def _begin_work(self, ask: Ask) -> None:
        now = ask.working_since = self._clock.now
        if ask.runtime is not None:
            self._agenda.at(now + ask.runtime).finishes.append(ask)

    def finish(self, ask: Ask) -> None:
        if ask.working_since is not None:
            self.end(ask, _COMPLETED)

    def _without_cpus(self, shape: Shape) -> Shape:
        amounts = self._cluster.space.without(shape.amounts, "cpu")
        return self._cluster.resized(shape, amounts)

    def _resize(self, ask: Ask, shape: Shape) -> None:
        node, before = ask.node, ask.shape
        if node and shape is not before:
            ask.shape = shape
            node.free = minus(plus(node.free, before.amounts), shape.amounts)
            self._listener.ask_resized(ask, before)
            self._log.record(CpusLent(self._clock.now, ask.job.spec.name, ask.id, False, node.name, ask.lends_cpus))

    def remove_gracefully(self, ask: Ask, outcome: Outcome, longest_grace: int | None = None) -> None:
        """The ask keeps its resources through its grace period."""
        grace = ticks(ask.job.spec.grace_period)
        if longest_grace is not None:
            grace = min(grace, longest_grace)
        if not grace:
            self.remove_now(ask, outcome)
        elif ask.node and not (ask.leaving or ask.ended):
            ask.leaving = True
            ask.node.note_change(ask, self._clock.now)
            self._agenda.at(self._clock.now + grace).departures.append((ask, outcome))
            self._listener.ask_leaving(ask)
            self._begin_terminating(ask, outcome, grace)

    def _begin_terminating(self, ask: Ask, outcome: Outcome, grace: int) -> None:
        now, spec, controller = self._clock.now, ask.job.spec, self._controller_of(ask)
        if outcome is Outcome.CANCELLED:
            ask.working_since = None
        elif controller and spec.controller and not spec.stops_application:
            self._given_up[ask] = roll_back(ask, now)  # Its replacement may start before it has gone.
        if controller:
            controller.ask_stopping(ask, outcome, now)
        if outcome is Outcome.CANCELLED or (controller and outcome is not Outcome.PREEMPTED):
            self._log.record(Noted(now, PodsTerminating(spec.name, grace / TICKS_PER_SECOND)))

    def delete(self, ask: Ask, outcome: Outcome) -> None:
        if not ask.node:
            if outcome is Outcome.RESTARTED and ask.application.asks:  # Another pod takes its work over.
                ask.application.asks.pop(ask, None)
            self.end(ask, outcome)
        elif not ask.leaving:
            self.remove_gracefully(ask, outcome)

    def remove_now(self, ask: Ask, outcome: Outcome) -> None:
        if ask.ended:
            return
        if outcome is Outcome.CANCELLED:
            self.end(ask, outcome)
            return
        job, application = ask.job, ask.application
        lost = self._given_up.pop(ask) if ask in self._given_up else roll_back(ask, self._clock.now)
        comes_back = job.spec.on_preempt == "requeue" and not job.cancelled
        if comes_back and self.may_retry:
            comes_back = self.may_retry(ask)
        if job.cancelled:
            pass
        elif job.spec.stops_application and not ask.placeholder:
            kind = DriverLost if job.spec.driver else ApplicationStopped
            cause = kind(application=application.name, job=job.spec.name, restarts=comes_back)
            self.applications_to_stop.setdefault(application, cause)
        elif comes_back:
            # The replacement comes first, so that the application never seems to have finished.
            if not self._controller_of(ask):
                is_placeholder = ask.placeholder
                (again,) = self.submit(
                    job, application, [ask.runtime], placeholder=is_placeholder, requeued=True, parent=ask.parent
                )
                again.retries = ask.retries
            if application.asks:
                application.asks.pop(ask, None)
        self.end(ask, outcome, lost=lost)

    def stop_applications(self) -> None:
        """This is put off until now, so that every ask that one lost node or preemption hit counts as hit by it."""
        for application, cause in self.applications_to_stop.items():
            stop_application(application, cause, self._agenda, self._log, self.end)
        self.applications_to_stop.clear()

    def end(self, ask: Ask, outcome: Outcome, *, announced: bool = True, lost: int | None = None) -> None:
        if ask.ended:  # It ended some other way before its timer was due.
            return
        if ask.children is not None and outcome is not _COMPLETED:
            self._end_children(ask, outcome)
        if not ask.job.holds_cpus:
            self._resize(ask, ask.job.shape)
        now, node = self._clock.now, ask.node
        job, controller = ask.job, self.controller and self._controller_of(ask)
        ask.ended = True
        self._cluster.pod_changes += outcome is not _COMPLETED
        if controller:
            announced = ask in job.asks
            self._given_up.pop(ask, None)
            if not ask.leaving:
                controller.ask_stopping(ask, outcome, now)
            controller.ask_ended(ask, outcome, now, was_created=announced)
        del (job.uncreated if controller and not announced else job.asks)[ask]
        if node:
            self._vacate(ask, node, completed=outcome is _COMPLETED)
        if announced:
            self._listener.ask_ended(ask)
        where, is_stuck = node.name if node else None, ask.starting and job.is_stuck
        self._log.record(AskEnded(now, job.spec.name, ask.id, ask.placeholder, where, outcome, lost, is_stuck))
        if (parent := ask.parent) and parent.children:
            del parent.children[ask]
            if not parent.children and parent.job.spec.waits_for_children:
                if parent.job.holds_cpus:
                    self._resize(parent, parent.job.shape)
                self._start(parent)

    def _end_children(self, parent: Ask, outcome: Outcome) -> None:
        """Nested tasks die with the task that owns them."""
        children, parent.children = parent.children or {}, {}
        comes_back = outcome is not Outcome.CANCELLED and parent.job.spec.on_preempt == "requeue"
        for child in children:
            self.end(child, Outcome.RESTARTED if comes_back else Outcome.CANCELLED)
        self._resize(parent, parent.job.shape)

    def _vacate(self, ask: Ask, node: Node, *, completed: bool) -> None:
        now = self._clock.now
        node.note_change(ask, now)
        del node.asks[ask]
        node.free = _cached_plus(node.free, ask.shape.amounts)
        if not completed:
            ask.working_since = None
        elif ask.job.spec.keeps_result:
            node.results.add(ask.job)
        if ask.job.is_daemon:
            node.daemons -= 1
        elif len(node.asks) == node.daemons:
            node.idle_since = None if node.results else now
            if node.goes_when_empty:
                self.drained_nodes.append(node)

    def cancel(self, job: JobState, *, gracefully: bool) -> None:
        for variant in job.with_variants():
            variant.cancelled = True
        if self.controller and job in self._controlled:
            self.controller.job_cancelled(job)
        nested = job.children.asks if job.children and not job.children.spec.detached else ()
        for ask in [*job.uncreated, *(ask for each in job.with_variants() for ask in each.asks), *nested]:
            (self.delete if gracefully and not ask.placeholder else self.end)(ask, Outcome.CANCELLED)
        if job.spec.stops_as_a_whole:
            self._rendezvous.cancelled(job)
        self.drop_results(job)

    def drop_results(self, job: JobState) -> None:
        for node in self._cluster.nodes() if job.spec.keeps_result else ():
            if job in node.results:
                node.results.remove(job)
                if node.is_empty and not node.results:
                    node.idle_since = self._clock.now

    def reject(self, application: Application, cause: Cause) -> None:
        application.rejection = cause
        self._log.record(Noted(self._clock.now, cause))
        for ask in live_asks(application):
            self.end(ask, Outcome.REJECTED)
