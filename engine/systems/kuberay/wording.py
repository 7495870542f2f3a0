"""KubeRay's causes, put into words."""

from ...analysis.wording.describing import SystemWording, Wording
from ...notation.durations import format_duration
from ...notation.phrases import counted, listed
from ...simulation.causes import Cause
from ...simulation.events import Outcome
from . import causes, reasons

_TEARDOWNS = {
    "deleted": "the cluster was deleted",
    "suspended": "the cluster was suspended",
    "retried": "the RayJob failed, and starts again on a new cluster",
    "finished": "the RayJob had finished",
}
_FAILURES = {
    "task": "some of its work was lost and had no retries left",
    "head": "it lost its head",
    "submitter": "its submitter pod was lost three times",
    "active_deadline": "it passed its active deadline",
    "pre_running_deadline": "its cluster was not ready by the deadline for starting",
    "status_checks": "its head could not be reached for 5m",
}


def _nodes(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.ClusterCreated():
            return "the cluster was starting"
        case causes.ReplacesPod():
            return "an earlier pod had gone and had to be replaced"
        case causes.MakesUpReplicas():
            hosts = f" of {cause.hosts} hosts" if cause.hosts > 1 else ""
            return f"the group was to have {counted(cause.replicas, 'replica')}{hosts}"
        case causes.AwaitsNewHead():
            return "its pod had started Ray again, to join the next head"
        case causes.PodStopped():
            fate = {Outcome.CANCELLED: "deleted", Outcome.RESTARTED: "stopped"}.get(cause.outcome, cause.outcome.value)
            return f"its pod was {fate}"
        case causes.ClusterStopped():
            return _TEARDOWNS[cause.why]
        case causes.ReplicaBroken():
            return "its replica lost another host, and KubeRay deletes a replica as a whole"
        case causes.ReplicasLowered():
            return f"the group was cut to {counted(cause.replicas, 'replica')}, and KubeRay picks any pod, busy or not"
        case causes.HeadGone():
            return "the head had gone"
        case causes.NoPodAppeared():
            return f"no pod had appeared for it after {format_duration(cause.waited)}"
        case causes.PendingAndUnneeded():
            return f"its pod had not joined, and no work had needed it for {format_duration(cause.timeout)}"
    return None


def _notes(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.HeadLost(is_fault_tolerant=True):
            return f"Ray cluster {cause.cluster} lost its head and its drivers. The workers wait 10m for a new head"
        case causes.HeadLost():
            return f"Ray cluster {cause.cluster} lost its head, and with it every task, actor and placement group"
        case causes.WorkStopped():
            origin = "its last checkpoint" if cause.checkpointed else "the beginning"
            sequel = f"It will start again from {origin}" if cause.restarts else "Nothing submits it again"
            return f"Application {cause.application} was stopped with its driver. {sequel}"
        case causes.OutOfRetries():
            allowed = (
                f"had used up its {counted(cause.retries, 'retry', 'retries')}" if cause.retries else "allows no retry"
            )
            return f"Job {cause.job} lost {words.asks(cause.count)} for good, because it {allowed}"
        case causes.RayJobSubmitted():
            return f"RayJob {cause.cluster} was submitted{f' for attempt {cause.attempt}' if cause.attempt > 1 else ''}"
        case causes.RayJobSucceeded():
            return f"RayJob {cause.cluster} succeeded"
        case causes.RayJobFailed():
            sequel = "It starts again on a new cluster" if cause.is_retried else "It is not tried again"
            return f"RayJob {cause.cluster} failed, because {_FAILURES[cause.failure]}. {sequel}"
        case causes.NoCpuFigure():
            return f"Ray's autoscaler has stopped, because it cannot tell how many CPUs the pods of {cause.pods} offer"
    return None


def _missing_pods(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.NotCreatedYet():
            return f"Ray cluster {reason.cluster} is not created until {format_duration(reason.at)}"
        case reasons.OldPodsTerminating():
            return f"KubeRay creates no new pod until the terminating pods of {listed(reason.jobs)} have gone"
        case reasons.PartOfReplica():
            return (
                f"No pod exists for {counted(reason.workers, 'worker')} of group {reason.group}, because a replica has "
                f"{reason.hosts:,} hosts and Ray rounds down to whole replicas"
            )
        case reasons.NoReplicaFor():
            return f"KubeRay creates no further pod of {reason.job}, which has {counted(reason.replicas, 'replica')}"
    return None


class KubeRayWording(SystemWording):
    describers = (_nodes, _notes, _missing_pods)
