"""Findings on RayJobs: one that never began, one that failed, and one that keeps its cluster."""

from collections.abc import Iterator

from ....analysis.findings.finding import Finding, clock
from ....analysis.lives import Lives
from ....analysis.wording import wording_for
from ....notation.phrases import counted, listed, verb
from ....run import ChildRun
from ....simulation.causes import Cause
from ....simulation.events import Noted
from ..causes import RayJobFailed, RayJobSubmitted, RayJobSucceeded
from ..settings import KubeRaySettings


def _notes(view: ChildRun, *kinds: type[Cause]) -> list[Noted]:
    return [event for event in view.events if isinstance(event, Noted) and isinstance(event.cause, kinds)]


def _subject(view: ChildRun) -> str:
    return next((job.name for job in view.scenario.jobs), view.child.pods.head)


def never_submitted(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    """A RayJob whose pods all have nodes at the end is only cut short by the run."""
    if not KubeRaySettings.of(view.child.entry).ray_job or _notes(view, RayJobSubmitted, RayJobFailed):
        return
    own = (pod for pod in lives.pods.values() if pod.job in view.child.pods.names())
    if pending := [pod.job for pod in own if not (pod.placed or pod.ended)]:
        yield Finding(
            "never_submitted",
            f"RayJob {view.child.name} had not submitted its tasks by the end",
            f"{counted(len(pending), 'pod')} of {listed(dict.fromkeys(pending))} {verb(len(pending), 'was', 'were')} "
            "still pending, and the job waits for that. Its tasks are not counted as pending, and the run's waits "
            "leave them out.",
            view.end,
            job=_subject(view),
            size=len(pending),
        )


def failed(view: ChildRun, _: Lives) -> Iterator[Finding]:
    if notes := _notes(view, RayJobFailed):
        when = f"at {clock(notes[0].time)}" if len(notes) == 1 else f"{len(notes):,} times"
        text = wording_for(view.scenario).sentences(notes[-1].cause)
        title = f"RayJob {view.child.name} failed {when}"
        yield Finding("job_failed", title, text, notes[-1].time, job=_subject(view), size=len(notes))


def cluster_kept(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    job, ends = KubeRaySettings.of(view.child.entry).ray_job, _notes(view, RayJobSucceeded, RayJobFailed)
    if not (job and ends) or getattr(ends[-1].cause, "is_retried", False):
        return
    kept = [pod for pod in lives.pods.values() if pod.job in view.child.pods.names() and pod.placed and not pod.ended]
    if kept and not (job.shutdown_after_job_finishes or job.deletion_rules):
        nodes = dict.fromkeys(pod.placed.node for pod in kept if pod.placed)
        yield Finding(
            "cluster_kept",
            f"RayJob {view.child.name} ended at {clock(ends[-1].time)}, and keeps its cluster for ever",
            f"When the run ends, it still has {counted(len(kept), 'pod')} on {counted(len(nodes), 'node')}. KubeRay "
            "deletes the cluster only if shutdownAfterJobFinishes is set, which it is not by default.",
            view.end,
            pool=lives.node_launches[next(iter(nodes))].pool,
            size=len(kept),
        )
