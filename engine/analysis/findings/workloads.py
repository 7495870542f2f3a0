"""Findings on Kubernetes workloads: Jobs that failed, pods that a quota refused, and pods that are stuck."""

from collections.abc import Iterator

from ...notation.phrases import listed
from ...simulation.causes import JobFailed, PodsNotCreated
from ...simulation.events import AskPlaced, Noted
from ...simulation.reasons.not_created import Stuck
from ..figures import Measurements
from ..wording import wording_for
from ..wording.phrases import are
from .finding import Finding, clock


def _first_notes(measured: Measurements, kind: type[JobFailed | PodsNotCreated]) -> Iterator[tuple[str, int, str]]:
    """Each job that has such a note, with the time and the words of its first."""
    seen: set[str] = set()
    for event in measured.run.events:
        if isinstance(event, Noted) and isinstance(cause := event.cause, kind) and cause.job not in seen:
            seen.add(cause.job)
            yield cause.job, event.time, wording_for(measured.run.scenario).sentences(cause)


def failed_jobs(measured: Measurements) -> Iterator[Finding]:
    for job, time, text in _first_notes(measured, JobFailed):
        yield Finding("job_failed", f"Job {job} failed at {clock(time)}", text, time, job=job)


def refused_pods(measured: Measurements) -> Iterator[Finding]:
    for job, time, text in _first_notes(measured, PodsNotCreated):
        yield Finding("not_created", f"Pods of job {job} could not be created", text, time, job=job)


def stuck_pods(measured: Measurements) -> Iterator[Finding]:
    scenario = measured.run.scenario
    because = {job.name: job.stuck for job in scenario.jobs if job.stuck}
    placed: dict[str, list[AskPlaced]] = {}
    for event in measured.run.events if because else ():
        if isinstance(event, AskPlaced) and event.stuck:
            placed.setdefault(event.job, []).append(event)
    words = wording_for(scenario)
    for job, pods in sorted(placed.items(), key=lambda each: -len(each[1])):
        nodes = listed(dict.fromkeys(pod.node for pod in pods), 3)
        title = f"{words.asks(len(pods))} of {job} {are(len(pods))} stuck on {nodes}"
        yield Finding("stuck", title, words.sentences(Stuck(job, because[job])), pods[0].time, job=job)
