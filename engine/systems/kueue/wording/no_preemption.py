"""Words for why a workload that lacks quota has preempted nobody."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts
from ....notation.phrases import capitalised, listed, verb
from ....simulation.causes import Cause
from ..reasons import no_preemption as reasons
from .pending import set_aside, workloads


def why_no_preemption(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.ReclaimNever():
            return (
                f"{reason.queue} has reclaimWithinCohort: Never, which is Kueue's default, so it may not preempt in "
                f"queues that borrow. That protects {workloads(reason.workloads)}"
            )
        case reasons.OwnQueueNever():
            equal = "" if reason.any_lower else ". Nothing there has a lower priority than this workload anyway"
            return (
                f"{reason.queue} has withinClusterQueue: Never, which is Kueue's default, so its workloads may not "
                f"preempt each other. That protects {workloads(reason.workloads)}{equal}"
            )
        case reasons.NotLower():
            takes_equals = any(value != "LowerPriority" for _, value in reason.policies)
            equal = ", or be a newer workload of the same priority in its own queue" if takes_equals else ""
            others = listed(f"{name} has {priority:,}" for name, priority in reason.workloads)
            return (
                f"{reason.queue} has {listed(f'{name}: {value}' for name, value in reason.policies)}, so a victim must "
                f"have a lower priority{equal}. This workload has priority {reason.priority:,}, and {others}"
            )
        case reasons.NotBorrowing():
            within = verb(len(reason.queues), "is within its", "are within their")
            return (
                f"Kueue preempts in other queues only while they borrow, and {listed(reason.queues)} {within} own "
                "nominal quota"
            )
        case reasons.VictimsInactive():
            return (
                f"Kueue preempts nothing in a queue that is stopped or inactive, which protects {listed(reason.queues)}"
            )
        case reasons.AboveNominal():
            needs = "a reclaimWithinCohort other than Never" if reason.is_fair else "borrowWithinCohort"
            return (
                f"The workload alone needs {amounts(reason.asked)} in flavor {reason.flavor}, and the nominal quota of "
                f"{reason.queue} is only {amounts(reason.nominal)}. Without {needs}, such a workload may preempt "
                "nobody, not even in its own queue"
            )
        case reasons.WouldBorrow():
            rule = "Without borrowWithinCohort, a queue may preempt in other queues only to get its own quota back"
            if reason.highest is not None:
                rule = (
                    f"Its borrowWithinCohort then allows only victims of priority {reason.highest:,} or less, and the "
                    f"borrowers that are out of its reach have {reason.lowest:,} or more"
                )
            return (
                f"With this workload {reason.queue} would use {amounts(reason.with_workload)}, which is more than its "
                f"nominal quota of {amounts(reason.nominal)}. {rule}"
            )
        case reasons.SharesForbid():
            return _shares(reason)
        case reasons.TooFewVictims():
            return (
                f"{capitalised(workloads(reason.workloads))} could be preempted, but Kueue could not free enough that "
                f"way ({amounts(reason.held)} at most). It preempts nobody unless the whole workload then fits"
            )
        case reasons.NotTried():
            why = set_aside(reason.set_aside) if reason.set_aside else "its turn in a scheduling cycle has not come"
            return f"Preempting {workloads(reason.victims)} would make room now, but {why}"
    return None


def _shares(reason: reasons.SharesForbid) -> str:
    rules = {
        "LessThanOrEqualToFinalShare": "at most the other's without the victim",
        "LessThanInitialShare": "below the other's present share",
    }
    others = listed(
        f"{path} has {_share(now)}{'' if after is None else f' ({_share(after)} without the victim)'}"
        for path, now, after in reason.others
    )
    return (
        f"Fair sharing does not let it take enough from other borrowers. With this workload {reason.own[0]} would have "
        f"a share of {_share(reason.own[1])}, and {others}. For each victim, its share must be "
        f"{', or '.join(rules.get(each, each) for each in reason.strategies)}. A share is the part of the cohort's "
        "quota that a queue borrows, divided by its weight"
    )


def _share(share: float) -> str:
    return "infinity (its weight is 0)" if share == float("inf") else f"{share:.3g}"
