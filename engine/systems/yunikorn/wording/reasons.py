"""Words for YuniKorn's answers to "why?"."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts, are, percent
from ....notation.durations import format_duration
from ....notation.phrases import counted, listed
from ....notation.quantities import describe_amount
from ....simulation.causes import Cause
from .. import reasons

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


DESCRIBERS = (_pending, _no_preemption, _choice_of_node, _choice_of_victim)
