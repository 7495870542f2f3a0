"""YuniKorn's causes and reasons, put into words."""

from ...analysis.wording.describing import SystemWording, Wording
from ...analysis.wording.phrases import amounts, are, percent
from ...kubernetes.unschedulable.wording import describe_unschedulable
from ...notation.durations import format_duration
from ...notation.phrases import counted, listed
from ...notation.quantities import describe_amount
from ...simulation.causes import Cause
from . import causes, reasons

_WHAT_BUGS_NEED = {
    "YUNIKORN-2270": "It needs several pods that preempt while victims are still terminating. Give the victims' job a "
    "grace_period",
    "YUNIKORN-2950": "It needs a release and an allocation in the same leaf queue at the same instant, which takes a "
    "backlog. Submit more short pods than the queue can run at once, or raise race_chance",
}
_SPARED = {
    "opted_out": "had opted out of preemption, and so came last",
    "driver": "ran a driver, and drivers are preempted after other pods",
    "priority": "had a higher priority",
    "older": "had older pods",
    "unhelpful": "would not have freed anything more that was needed",
}
_OUT_OF_REACH = {
    "fence": "outside the preemption fence",
    "priority_fence": "behind a priority fence with a higher offset",
    "disabled": "where preemption is disabled",
    "guarantee": "under the protection of a guarantee",
    "priority": "with too high a priority",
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
        case causes.RequiredNode(preempts=True):
            return "a DaemonSet's pod can run only on that node, so YuniKorn frees room there whatever the guarantees"
        case causes.RequiredNode():
            return "it belongs to a DaemonSet, and the node that it was made for had room"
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
        case causes.PlaceholderTooSmall():
            return (
                f"YuniKorn released {counted(cause.count, 'placeholder')} of job {cause.job} as smaller than its pod, "
                "which has to find room by itself"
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


def _pending(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.NodeReserved():
            return (
                f"The {counted(reason.nodes, 'node')} with room for this pod {are(reason.nodes)} reserved for "
                f"{listed(reason.jobs)}, and YuniKorn places no other pod on a reserved node"
            )
        case reasons.PhantomUsage():
            figures = (reason.reported, reason.real, round(reason.reported - reason.real, 4), reason.limit)
            reported, real, leaked, limit = (describe_amount(each, reason.resource) for each in figures)
            return (
                f"YuniKorn counts {reported} against the {'limit' if reason.kind == 'max' else reason.kind} of {limit} "
                f"in {reason.queue}, but the running pods use only {real}. It still counts {leaked} for pods that have "
                "ended (YUNIKORN-2950)"
            )
        case reasons.BeyondQuota():
            limit = amounts(reason.max)
            return f"No node is requested, because starting this pod would put {reason.queue} over its limit of {limit}"
        case reasons.NotAdmitted():
            limit = counted(reason.max_applications, "application")
            return f"No node is requested, because {reason.queue} is at its limit of {limit}, so this one must wait"
        case reasons.NotMarkedYet():
            return "The autoscaler does not know about this pod, because YuniKorn has not yet marked it unschedulable"
    return None


def _no_preemption(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.PreemptionDelay():
            return (
                f"A pod in {reason.queue} may preempt only after a delay of {format_duration(reason.delay)}. "
                f"For the oldest of these pods, that preemption delay ends at {format_duration(reason.first_at)}"
            )
        case reasons.Fenced():
            fence = "is exactly at its limit, which acts as" if reason.at_max else "has"
            return (
                f"The pod cannot preempt pods in {listed(reason.outside)}, because {reason.queue} {fence} a preemption "
                "fence. Victims must come from inside the fence"
            )
        case reasons.PreemptionSpent():
            how = f"the room went to another pod ({reason.bug})" if reason.bug else "that did not make room for it"
            return f"YuniKorn lets a pod preempt only once. This pod has already done so, and {how}"
        case reasons.NoVictims():
            return (
                f"There is nothing to preempt, because victims must come from queues other than {reason.queue}, and no "
                f"other queue uses any of the resources that this pod requests ({amounts(reason.asked)})"
            )
        case reasons.VictimsTooLarge():
            left = listed(
                f"{describe_amount(max(round(each.limit - each.used, 4), 0), each.resource)} in {each.queue}"
                for each in reason.guarantees
            )
            return (
                f"The pods of {listed(reason.jobs)} are too large to preempt, because a victim must fit within what is "
                f"left of the preempting queue's guarantee, which is {left}"
            )
        case reasons.VictimsTooFew():
            where = f" in {listed(reason.queues)}" if reason.queues else ""
            return (
                f"Preemption would not help, because the pods that may be preempted{where} do not add up to "
                f"{amounts(reason.asked)} on any one node that this pod can run on"
            )
        case reasons.VictimsReserved():
            return (
                f"The {counted(reason.nodes, 'node')} on which this pod could preempt {are(reason.nodes)} reserved by "
                "other pods, and YuniKorn runs only one preemption on a node at a time"
            )
        case reasons.NextAttempt():
            every, at = format_duration(reason.every), format_duration(reason.at)
            return f"The pod could preempt now, but YuniKorn tries only every {every}. The next attempt is at {at}"
        case reasons.NoAttempts():
            return (
                f"The pod gets no attempt at preemption, because only the first {reason.first} pending pods of "
                f"{reason.queue} get one, even if they cannot preempt or have already done so (YUNIKORN-2270)"
            )
    return None


def _choice_of_node(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.BestUsage():
            used = "most" if cause.node_sort == "binpacking" else "least"
            return (
                f"it was the {used} used of the unreserved nodes with room, at {percent(cause.usage)} of CPU and memory"
            )
        case reasons.WorseUsage():
            return f"had a {'lower' if cause.node_sort == 'binpacking' else 'higher'} usage of {percent(cause.usage)}"
        case reasons.ReservedFor():
            return f"had been reserved for job {cause.job}"
        case reasons.LeastWaste():
            return "reserving it leaves the least room unused while the pod waits"
        case reasons.MoreWaste():
            return "would have left more room unused"
        case reasons.FewestVictims(victims=0):
            return "it already had room. The victims are needed only to get the queue under its limit"
        case reasons.FewestVictims():
            return f"it needed the fewest victims ({cause.victims:,}) of the nodes whose pods are the least protected"
        case reasons.MoreVictims():
            return f"would have needed {counted(cause.victims, 'victim')}"
        case reasons.WorseVictims():
            return "offered no ordinary pod as the first victim, only a driver, a pod that had opted out, or none"
        case reasons.NotEnoughVictims():
            return "had too few pods that may be preempted"
    return None


def _choice_of_victim(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.FirstVictim():
            first = "with the lowest priority" if cause.for_quota else f"on {cause.node} that may be preempted"
            return f"YuniKorn takes the newest pod {first}, and leaves drivers and pods that have opted out until last"
        case reasons.Spared():
            return _SPARED[cause.trait]
        case reasons.OutOfReach():
            return f"ran in {cause.queue}, {_OUT_OF_REACH[cause.barrier]}"
        case reasons.OnOtherNodes():
            return "had no pod on the chosen node"
    return None


class YuniKornWording(SystemWording):
    what_bugs_need = _WHAT_BUGS_NEED
    describers = (
        _decisions,
        _notes,
        _pending,
        _no_preemption,
        _choice_of_node,
        _choice_of_victim,
        describe_unschedulable,
    )
