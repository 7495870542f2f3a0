"""Words for the causes that belong to no system: the cloud's, a recording's, and those of whole applications."""

from ...notation.durations import format_duration
from ...notation.phrases import counted
from ...simulation import causes
from ...simulation.causes import Cause
from .describing import Wording


def nodes_and_faults(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.AtStart():
            return "it is one of the scenario's initial nodes"
        case causes.Resized():
            return f"the pool was resized by hand to {counted(cause.to, 'node')}"
        case causes.BelowMin():
            return f"the pool was below its minimum of {counted(cause.min, 'node')}"
        case causes.NodeFailed():
            return "it failed"
        case causes.Reclaimed():
            return "the cloud reclaimed the spot instance"
        case causes.NoSuchNode():
            return f"The action had no effect, because node {cause.node} was not up"
        case causes.NoMachines():
            machine = f"{'spot ' if cause.spot else ''}{cause.instance_type or cause.pool} node"
            return f"The cloud refused to launch {counted(cause.count, machine)}, because it has no capacity"
        case causes.WillNotJoin():
            nodes = counted(cause.count, "new node")
            return f"{nodes} of pool {cause.pool} will never join the cluster, but the autoscaler cannot know that"
        case causes.InterruptionNotice():
            notice = format_duration(cause.seconds)
            return f"The cloud sent a spot interruption notice, and will reclaim node {cause.node} in {notice}"
        case causes.AutoscalerResumed():
            return "The autoscaler is running again"
        case causes.SchedulerRestarted():
            return f"The scheduler has restarted, and has rebuilt its state from the {words.noun}s that are running"
        case causes.ReleaseLost():
            return (
                f"Queue {cause.queues[0]} still counts {words.asks(cause.count, 'ended')} of job {cause.job} in its "
                "usage, because the release was lost in a race with a new allocation"
            )
    return None


def applications(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.DriverLost():
            return f"Application {cause.application} lost its driver, {cause.job}. {_after_stopping(cause)}"
        case causes.RendezvousTimedOut():
            return (
                f"Application {cause.application} gave up, because only {cause.running:,} of its "
                f"{words.asks(cause.ranks)} had started within its rendezvous timeout of "
                f"{format_duration(cause.timeout)}. It frees their resources, and is submitted again in "
                f"{format_duration(cause.backoff)}"
            )
        case causes.ApplicationStopped():
            return (
                f"Application {cause.application} stopped all its {words.noun}s, because it lost one and cannot go on "
                f"without it. {_after_stopping(cause)}"
            )
        case causes.RanksWaiting():
            return (
                f"Application {cause.application} has started {cause.running:,} of its {words.asks(cause.ranks)}, "
                "and makes no progress until all of them run"
            )
        case causes.RanksJoined():
            return (
                f"Application {cause.application} began its work after a wait of {format_duration(cause.waited)}, "
                f"because all its {words.noun}s are now running"
            )
    return None


def recordings(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.Observed():
            return cause.why
        case causes.ClusterSays():
            return f"The cluster says of job {cause.job}: {cause.message.rstrip('.') or 'nothing'}"
        case causes.GapBegan():
            return f"The recording has a gap here, because {cause.why}"
        case causes.GapEnded():
            return f"The recording is up to date again, after a gap of {format_duration(max(round(cause.seconds), 1))}"
    return None


def _after_stopping(cause: causes.ApplicationStopped) -> str:
    if cause.restarts:
        return f"It starts again from {'its last checkpoint' if cause.checkpointed else 'the beginning'}"
    return f"It does not restart, and its work {'since the last checkpoint ' if cause.checkpointed else ''}is lost"
