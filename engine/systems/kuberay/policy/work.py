"""The drivers' side of a Ray cluster: when its tasks are submitted, lost and submitted again."""

from collections.abc import Callable, Iterable, Iterator

from ....notation.durations import ticks
from ....simulation.control_plane import ControlPlane
from ....simulation.events import ActionTaken, AskEnded, AsksSubmitted, Event, Outcome
from ....simulation.restarts import end_application, resubmit
from ....simulation.state import Application, Arrival, Ask, JobState
from ..causes import WorkStopped


class Work:
    """The tasks of a RayCluster, which arrive whether or not it is up."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane, self._clock = plane, plane.agenda.clock
        self._jobs = list(plane.cluster.jobs.values())
        for arrival in plane.arrivals:
            if arrival.job.spec.checkpoint_every and arrival.application.asks is None:
                arrival.application.asks = {}  # `resubmit` reads the checkpoints from these.

    def schedule(self, arrivals: Iterable[Arrival]) -> None:
        for arrival in arrivals:
            self._plane.agenda.at(arrival.time).arrivals.append(arrival)

    def stop(self, *, restarts: bool, spare_detached: bool = False) -> None:
        """Every submission that has begun and not ended."""
        for application, asks in self._live(spare_detached).items():
            self._end(application, asks, restarts=restarts)
            if restarts and not application.stopped:
                self.schedule(resubmit(application, self._clock.now))
            application.stopped, application.asks = True, None

    def cancel_for_good(self) -> None:
        self.stop(restarts=False)
        for job in self._jobs:
            job.cancelled = True

    def _live(self, spare_detached: bool) -> dict[Application, list[Ask]]:
        """It also drops what the drivers own besides: stored results, and restarts that have not been carried out."""
        self._plane.agenda.at(self._clock.now)
        live: dict[Application, list[Ask]] = {each: [] for each in self._plane.asks.applications_to_stop}
        self._plane.asks.applications_to_stop.clear()
        for job in (job for job in self._jobs if not (spare_detached and job.spec.detached)):
            self._plane.asks.drop_results(job)
            for ask in job.asks:
                live.setdefault(ask.application, []).append(ask)
        return live

    def _end(self, application: Application, asks: list[Ask], *, restarts: bool) -> None:
        if application.stopped:  # These are detached actors that outlived it.
            for ask in asks:
                self._plane.asks.end(ask, Outcome.CANCELLED)
            return
        cause = WorkStopped(application=application.name, job=application.jobs[0].spec.name, restarts=restarts)
        end_application(application, asks, cause, self._clock.now, self._plane.log, self._plane.asks.end)


class JobWork(Work):
    """The tasks of a RayJob. Each attempt submits them all, as far apart as the first did."""

    def __init__(self, plane: ControlPlane, on_done: Callable[[], None]) -> None:
        super().__init__(plane)
        self._on_done = on_done
        self._awaited = {job.spec.name for job in self._jobs if not job.spec.detached}
        self._beyond_run = list(filter(self._goes_on_after_run, self._jobs))
        self._coming = list(plane.arrivals)
        """The next attempt's. Once there has been one, their times count from the submission."""
        self._attempt: dict[str, Application] = {}
        self._offsets: dict[str, int] | None = None
        self._live_asks = self._not_before = 0
        self.is_running = False
        for arrival in plane.arrivals:
            arrival.application.asks = {}  # A new attempt loses the finished tasks too.
        plane.log.observe(self._see)

    def _goes_on_after_run(self, job: JobState) -> bool:
        """Submissions after the scenario's duration are never drawn, but the job would wait for them."""
        spec, duration = job.spec, self._plane.cluster.scenario.duration
        if duration is None or spec.detached or not (spec.repeat or spec.at > duration):
            return False
        times, until = (spec.repeat.times, spec.repeat.until) if spec.repeat else (1, None)
        drawn = sum(arrival.job is job for arrival in self._plane.arrivals)
        return (times is None or drawn < times) and (until is None or until > duration)

    def submit(self, least_seconds: float | None) -> None:
        """`least_seconds` is how long the entrypoint runs by itself. None is for ever."""
        now, arrivals, self._coming = self._clock.now, self._coming, []
        for arrival in arrivals:
            arrival.time = max(arrival.time, now) if self._offsets is None else arrival.time + now
        self._attempt = {arrival.application.name: arrival.application for arrival in arrivals}
        if self._offsets is None:
            self._offsets = {name: min(a.time for a in each.arrivals) - now for name, each in self._attempt.items()}
        self.schedule(arrivals)
        self.is_running, self._not_before = True, -1 if least_seconds is None else now + ticks(least_seconds)
        self._plane.agenda.at(max((each.time for each in arrivals), default=now)).calls.append(self._check)
        due = self._plane.agenda.at(max(self._not_before, now))
        due.calls.append(self._check)
        due.awaited_while += (lambda: self.is_running,)

    def stop(self, *, restarts: bool, spare_detached: bool = False) -> None:
        self.is_running, live = False, self._live(spare_detached)
        # An application that has stopped as a whole and started again has a successor of the same name.
        successors = (*live, *(arrival.application for arrival in self._scheduled()))
        attempt = self._attempt | {each.name: each for each in successors if not each.stopped}
        for application, asks in live.items():
            self._end(application, asks, restarts=restarts)
        for name, application in attempt.items() if self._attempt else ():
            if spare_detached and application.jobs[0].spec.detached and application.submitted_at is not None:
                continue
            if restarts and self._offsets is not None:
                if application not in live and application.submitted_at is not None and not application.stopped:
                    self._end(application, [], restarts=True)
                self._coming += resubmit(application, self._offsets[name])
                self._coming[-1].application.stopped, self._coming[-1].application.retries = False, 0
            application.stopped, application.asks = True, None
        self._attempt = {}

    def _scheduled(self) -> Iterator[Arrival]:
        arrivals = (arrival for due in self._plane.agenda.due.values() for arrival in due.arrivals)
        return (arrival for arrival in arrivals if not (arrival.job.cancelled or arrival.application.stopped))

    def _see(self, event: Event) -> None:
        if isinstance(event, AskEnded):
            self._live_asks -= event.job in self._awaited
        elif isinstance(event, AsksSubmitted):
            self._live_asks += len(event.asks) * (event.job in self._awaited)
        elif not isinstance(event, ActionTaken):
            return
        if not self._live_asks:
            self._plane.agenda.at(event.time).calls.append(self._check)

    def _check(self) -> None:
        now = self._clock.now
        if not self.is_running or self._live_asks or not 0 <= self._not_before <= now:
            return
        if not all(job.cancelled for job in self._beyond_run):
            return
        if self._plane.asks.applications_to_stop:  # They may start again.
            self._plane.agenda.at(now).calls.append(self._check)
        elif not any(arrival.job.spec.name in self._awaited for arrival in self._scheduled()):
            self.is_running = False
            self._on_done()
