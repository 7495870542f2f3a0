"""A RayJob's life: its cluster gets ready, its tasks are submitted, and it succeeds, fails or is tried again."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Protocol

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.control_plane import ControlPlane
from ....simulation.events import Noted
from ....simulation.reasons.layers import Stage
from ..causes import Failure, RayJobFailed, RayJobSubmitted, RayJobSucceeded
from ..settings import RayJob
from .work import JobWork

SUBMITTER_RETRIES = 2
STATUS_CHECK_SECONDS = 300


class Phase(Enum):
    NEW = auto()
    INITIALIZING = auto()
    RUNNING = auto()
    FINISHED = auto()


class JobCluster(Protocol):
    """What a RayJob needs of its cluster."""

    @property
    def head_is_up(self) -> bool: ...
    @property
    def is_ready(self) -> bool: ...
    def want_submitter(self) -> None: ...
    def end_submitter(self, *, has_succeeded: bool) -> None: ...
    def start_afresh(self) -> None: ...
    def delete_workers(self) -> None: ...
    def delete_finished(self) -> None: ...
    def resync(self) -> None: ...


class RayJobRun:
    def __init__(self, name: str, spec: RayJob, plane: ControlPlane, cluster: JobCluster) -> None:
        self._name, self._spec, self._plane, self._cluster = name, spec, plane, cluster
        self._clock = plane.agenda.clock
        self.work = JobWork(plane, self._tasks_done)
        self.phase = Phase.NEW
        self._attempts = self._failures = self._submitters_lost = 0
        self._outage: object = None
        """In HTTPMode: set from the loss of the head until the job is submitted to the next."""

    def cluster_created(self) -> None:
        self.phase, self._submitters_lost, self._outage = Phase.INITIALIZING, 0, None
        attempt = self._attempts = self._attempts + 1
        active, starting = self._spec.active_deadline, self._spec.pre_running_deadline
        if active:
            is_late = partial(self._is_in, attempt, Phase.INITIALIZING, Phase.RUNNING)
            self._after(active, is_late, partial(self._finish, "active_deadline"))
        if starting:
            is_late = partial(self._is_in, attempt, Phase.INITIALIZING)
            self._after(starting, is_late, partial(self.fail, "pre_running_deadline"))

    def _is_in(self, attempt: int, *phases: Phase) -> bool:
        return attempt == self._attempts and self.phase in phases

    def _after(self, seconds: float, holds: Callable[[], bool], act: Callable[[], None]) -> None:
        due = self._plane.agenda.at(self._clock.now + ticks(seconds))
        due.calls.append(lambda: act() if holds() else None)
        due.awaited_while += (holds,)

    def cluster_stopped(self) -> None:
        """It is suspended, or makes way for the next attempt."""
        self.phase = Phase.NEW

    def reconcile(self) -> None:
        mode, cluster = self._spec.submission_mode, self._cluster
        is_due = self._outage or (mode == "SidecarMode" and self.phase is Phase.INITIALIZING)
        if is_due and self.phase in (Phase.INITIALIZING, Phase.RUNNING) and cluster.head_is_up:
            self._outage = None
            self._submit()
        if self.phase is Phase.INITIALIZING and cluster.is_ready and cluster.head_is_up:
            self.phase = Phase.RUNNING
            if mode == "K8sJobMode":
                cluster.want_submitter()
            else:
                self._submit()

    def submitter_ready(self) -> None:
        if self.phase is Phase.RUNNING:
            self._submit()

    def submitter_lost(self) -> None:
        self._submitters_lost += 1
        if self._submitters_lost > SUBMITTER_RETRIES:
            self.fail("submitter")

    def _submit(self) -> None:
        if not self.work.is_running:
            self._note(RayJobSubmitted(self._name, self._attempts))
            self.work.submit(None if self._spec.runtime == "forever" else self._spec.runtime)

    def head_lost(self, *, is_fault_tolerant: bool) -> None:
        """In HTTPMode the operator submits the job again to a head that does not know it."""
        if self._spec.submission_mode == "HTTPMode" and self.phase is Phase.RUNNING and not is_fault_tolerant:
            self.work.stop(restarts=True)
            outage = self._outage = object()
            is_away = lambda: self._outage is outage and self.phase is Phase.RUNNING  # noqa: E731
            self._after(STATUS_CHECK_SECONDS, is_away, partial(self._finish, "status_checks"))
        elif self.work.is_running:
            self.fail("head")

    def fail(self, failure: Failure) -> None:
        """The driver has gone, or never will start."""
        if self.phase is Phase.NEW:
            return
        self._failures += 1
        if self.phase is not Phase.FINISHED and self._failures <= self._spec.backoff_limit:
            self._note(RayJobFailed(self._name, failure, is_retried=True))
            self._cluster.start_afresh()
            return
        self._finish(failure)
        if failure != "submitter":
            self.work.stop(restarts=False, spare_detached=True)
        self._cluster.end_submitter(has_succeeded=False)

    def _tasks_done(self) -> None:
        self.work.stop(restarts=False, spare_detached=True)
        self._finish(None)
        self._cluster.end_submitter(has_succeeded=True)

    def _finish(self, failure: Failure | None) -> None:
        """A deadline only marks the job as failed. Its tasks run on until their cluster is deleted."""
        if self.phase is Phase.FINISHED:
            return
        self.phase, spec, cluster = Phase.FINISHED, self._spec, self._cluster
        self._note(RayJobFailed(self._name, failure, is_retried=False) if failure else RayJobSucceeded(self._name))
        cluster.resync()
        deletions = [(rule.policy, rule.ttl) for rule in spec.deletion_rules if _applies(rule.job_status, failure)]
        if spec.shutdown_after_job_finishes and not spec.deletion_rules:
            deletions = [("DeleteCluster", spec.ttl_after_finished)]
        for policy, ttl in deletions:
            if policy != "DeleteNone":
                delete = cluster.delete_workers if policy == "DeleteWorkers" else cluster.delete_finished
                self._plane.agenda.wake(self._clock.now + ticks(ttl)).calls.append(delete)

    def _note(self, cause: Cause) -> None:
        self._plane.log.record(Noted(self._clock.now, cause))

    def stage(self) -> Stage | None:
        """What keeps its tasks from being submitted, once it has a cluster."""
        if self.work.is_running:
            return None
        if self.phase is Phase.FINISHED:
            return "ended"
        if not self._cluster.head_is_up:
            return "head"
        return "workers" if self.phase is Phase.INITIALIZING else "submitter"


def _applies(status: str | None, failure: Failure | None) -> bool:
    """Ray itself reports a job as FAILED only if its driver does, which a deadline or a lost head never leads to."""
    if status == "FAILED":
        return failure == "task"
    return status in (None, "DEPLOYMENT_FAILED" if failure else "SUCCEEDED")
