"""Words for what YuniKorn did."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts
from ....notation.durations import format_duration
from ....notation.phrases import counted
from ....simulation.causes import Cause
from .. import causes

WHAT_BUGS_NEED = {
    "YUNIKORN-2270": "It needs several pods that preempt while victims are still terminating. Give the victims' job a "
    "grace_period",
    "YUNIKORN-2950": "It needs a release and an allocation in the same leaf queue at the same instant, which takes a "
    "backlog. Submit more short pods than the queue can run at once, or raise race_chance",
}


def _decisions(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.FirstWithRoom():
            used = "most" if cause.node_sort == "binpacking" else "least"
            return f"the job was next in line. YuniKorn picks the {used} used node that has room"
        case causes.ReservationMet(on_own_node=True):
            return "its reserved node now had room"
        case causes.ReservationMet():
            return "it held a reservation, which gives it the first claim to room on any node"
        case causes.PlaceholderSwapped():
            return "the whole gang had room, so its pods replace its placeholders"
        case causes.NoNodeHasRoom():
            return "the cluster had enough room in total, but no single unreserved node did"
        case causes.AwaitingVictims():
            return "no other pod may take the room that the victims will free"
        case causes.UnderGuarantee():
            victim = "was above its own guarantee" if cause.victim_is_guaranteed else "had no guarantee to protect it"
            return (
                f"{cause.guarantor} was still below its guarantee of {amounts(cause.guaranteed)} after the preemption "
                f"delay of {format_duration(cause.delay)}, and {cause.victim_queue} {victim}"
            )
        case causes.MaxLowered():
            return f"{cause.queue} was over its limit, which had been lowered to {amounts(cause.max)}"
    return None


def _notes(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.VictimShared():
            return (
                f"{words.asks(cause.count)} of job {cause.job} chose a victim that another pod had already preempted. "
                "That frees no more room, and a pod never gets a second preemption (YUNIKORN-2270)"
            )
        case causes.SentToParent():
            return (
                f"YuniKorn rejected application {cause.application}, because {cause.queue} is a parent queue, and only "
                "leaf queues accept applications"
            )
        case causes.GangInFairQueue():
            return (
                f"YuniKorn rejected gang {cause.application}, because {cause.queue} has the application sort policy "
                "fair, and gang scheduling needs fifo"
            )
        case causes.GangOverMax():
            return (
                f"YuniKorn rejected gang {cause.application}, because it needs {amounts(cause.total)} at once, "
                f"and {cause.queue} has a limit of {amounts(cause.max)}"
            )
        case causes.GangTimedOut():
            sequel = "it fails" if cause.style == "hard" else "its pods are now scheduled one by one"
            return (
                f"Gang {cause.application} timed out after {format_duration(cause.timeout)}, with room for "
                f"{cause.placed:,} of its {counted(cause.members, 'member')}. Its style is {cause.style}, so {sequel}"
            )
        case causes.PlaceholdersUnused():
            return (
                f"YuniKorn released {counted(cause.count, 'placeholder')} of {cause.application}, because no pod "
                "arrived to use the room before the timeout"
            )
        case causes.MarkedUnschedulable():
            asks = f"{words.asks(cause.count)} of job {cause.job}"
            return f"YuniKorn marked {asks} unschedulable, which tells the autoscaler that a node is needed"
        case causes.OverQuota():
            return (
                f"No node is requested for {words.asks(cause.count)} of job {cause.job}, because starting "
                f"{'it' if cause.count == 1 else 'them'} would put {cause.queue} over its limit of {amounts(cause.max)}"
            )
    return None


DESCRIBERS = (_decisions, _notes)
