"""What became of each submission of a job: when it was done, and which of its asks were lost for good."""

from collections import Counter, deque
from dataclasses import dataclass

from ...notation.durations import ticks
from ...registry import Feature
from ...scenario.model.actions import Cancel
from ...scenario.model.children import children_of
from ...scenario.model.scenario import Scenario
from ...simulation.causes import ApplicationStopped, Cause, JobFailed
from ...simulation.events import ActionTaken, AskEnded, AsksSubmitted, Event, Noted, Outcome

_DISPLACED = (Outcome.PREEMPTED, Outcome.EVICTED)


@dataclass(slots=True)
class _Submission:
    arrived_at: int
    left: int
    """Its asks that have not completed."""
    done_at: int | None = None
    restarting: bool = False


class Submissions:
    def __init__(self, scenario: Scenario) -> None:
        self._specs = {job.name: job for job in scenario.jobs_with_children()}
        self._by_job: dict[str, list[_Submission]] = {job.name: [] for job in scenario.jobs if job.runtime != "forever"}
        self._of_ask: dict[int, _Submission] = {}
        self._replacements: dict[str, int] = {}
        self._restarting: dict[str, deque[_Submission]] = {name: deque() for name in self._by_job}
        self._cancelled: set[str] = set()
        self._unsubmitted = {job.name: job for job in scenario.jobs}
        self._controlled: dict[str, dict[str, _Submission]] = {}
        """The submissions of each job that has a controller, by their applications' names."""
        self._jobs_of: dict[str, list[str]] = {}
        self._failed = Counter[str]()
        self._dropped = Counter[str]()
        self._of_children = {name for child in children_of(scenario).values() for name in child.templates}
        """A child cluster's pods are no work of their own."""
        self._limits_retries = scenario.has(Feature.NODES_ARE_PODS)
        self._unreplaced = Counter[str]()
        """Where retries are limited: displaced asks less their replacements, until their application starts again."""

    def apply(self, event: Event) -> None:
        match event:
            case AskEnded(placeholder=False):
                self.ended(event)
            case AsksSubmitted(placeholder=False):
                self.submitted(event)
            case Noted():
                self.noted(event.cause)
            case ActionTaken(action=Cancel() as action):
                self.cancel(action.job)

    def dropped(self, job: str) -> int:
        return self._dropped[job] + self._unreplaced[job]

    def never_submitted(self, created_at: int, end: int) -> list[tuple[int, int]]:
        """The asks and the lateness of each job that was due, as a RayJob's are even if its cluster never comes up."""
        jobs = (job for job in self._unsubmitted.values() if job.count)
        return [(job.count, late_by) for job in jobs if (late_by := end - max(created_at, ticks(job.at))) >= 0]

    def runs_for_ever(self, job: str) -> bool:
        return self._specs[job].runtime == "forever"

    def cancel(self, job: str) -> None:
        self._cancelled.add(job)
        if (nested := self._specs[job].child_job()) and not nested.detached:
            self._cancelled.add(nested.name)

    def submitted(self, event: AsksSubmitted) -> None:
        self._unsubmitted.pop(event.job, None)
        if self._limits_retries and event.requeued:
            self._unreplaced[event.job] -= 1
        if event.submission:
            self._wanted(event, event.submission)
            return
        if event.job not in self._by_job:
            return
        if event.requeued:  # The log gives a replacement just before the end of the ask that it replaces.
            self._replacements[event.job] = event.asks[0]
            return
        if restarting := self._restarting[event.job]:
            submission = restarting.popleft()
            submission.left, submission.restarting = len(event.asks), False
        else:
            submission = _Submission(event.time, len(event.asks))
            self._by_job[event.job].append(submission)
        self._of_ask.update(dict.fromkeys(event.asks, submission))

    def _wanted(self, event: AsksSubmitted, application: str) -> None:
        submissions, spec = self._controlled.setdefault(event.job, {}), self._specs[event.job]
        if event.job not in self._by_job:
            return
        if application not in submissions:
            submissions[application] = _Submission(event.time, spec.pods_in_all if spec.controller == "Job" else 0)
            self._by_job[event.job].append(submissions[application])
            self._jobs_of.setdefault(application, []).append(event.job)
        submission = submissions[application]
        if spec.controller != "Job" and not event.requeued:
            submission.left, submission.done_at = submission.left + len(event.asks), None
        self._of_ask.update(dict.fromkeys(event.asks, submission))

    def noted(self, cause: Cause) -> None:
        if isinstance(cause, JobFailed):
            submission = self._controlled[cause.job].get(cause.application)
            self._dropped[cause.job] += submission.left if submission else self._specs[cause.job].count
            self._failed[cause.job] += submission.left if submission else 0
        elif isinstance(cause, ApplicationStopped) and cause.restarts:
            application = self._specs[cause.job].application
            for job in list(self._unreplaced):
                if job == cause.job or (application and self._specs[job].application == application):
                    del self._unreplaced[job]
            for job in self._jobs_of.get(cause.application, ()):
                submission, spec = self._controlled[job][cause.application], self._specs[job]
                submission.left, submission.done_at = spec.pods_in_all if spec.controller == "Job" else 0, None

    def unfinished(self, job: str, pending: int, running: int) -> int:
        """A Job's completions count before it wants pods for them."""
        spec, live = self._specs[job], pending + running * (not self.runs_for_ever(job))
        if spec.controller != "Job" or not live:
            return live
        return max(live, sum(each.left for each in self._controlled.get(job, {}).values()) - self._failed[job])

    def ended(self, event: AskEnded) -> None:
        submission, outcome, job = self._of_ask.pop(event.ask, None), event.outcome, event.job
        if job in self._of_children:
            return
        if self._limits_retries and outcome in _DISPLACED and self._specs[job].on_preempt == "requeue":
            self._unreplaced[job] += 1
        if outcome is Outcome.COMPLETED:
            if submission:
                submission.left -= 1
                submission.done_at = None if submission.left else event.time
        elif outcome is Outcome.CANCELLED and self._is_unwanted(job):
            if submission and self._specs[job].controller != "Job":
                submission.left -= 1
                submission.done_at = None if submission.left else event.time
        elif outcome is Outcome.CANCELLED:
            self._dropped[job] += not (event.node and job in self._cancelled and self.runs_for_ever(job))
        elif outcome in _DISPLACED and self._specs[job].on_preempt == "drop":
            self._dropped[job] += 1
        elif submission and outcome is not Outcome.REJECTED and job not in self._controlled:
            if job in self._replacements:
                self._of_ask[self._replacements.pop(job)] = submission
            elif not submission.restarting:
                submission.restarting = True
                self._restarting[job].append(submission)

    def _is_unwanted(self, job: str) -> bool:
        """Whether a cancelled pod was scaled away, or went with its node or with a failure that is counted already."""
        spec = self._specs[job]
        is_scaled = bool(spec.controller) and job not in self._cancelled and not spec.stops_application
        return job in self._controlled and (is_scaled or spec.controller == "DaemonSet")

    def turnarounds(self, job: str, end: int) -> list[int]:
        return [(end if each.done_at is None else each.done_at) - each.arrived_at for each in self._by_job.get(job, ())]
