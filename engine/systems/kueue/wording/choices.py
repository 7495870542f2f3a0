"""Words for why Kueue chose a flavor or a victim."""

from ....analysis.wording import Wording
from ....analysis.wording.choices import with_rivals
from ....notation.phrases import listed
from ....notation.quantities import describe_amount, describe_number, resource_title
from ....simulation.causes import Cause
from ..reasons import choices as reasons
from ..reasons.pending import Shortage
from .pending import mismatch, workloads

_STANDINGS = {
    "fits": "had room within the nominal quota",
    "borrows": "had room only by borrowing",
    "preempts": "had room only by preempting",
    "tied": "would have had to borrow just as well, and came later in the list",
    "borrows_further": "would have had to borrow from further up the tree of cohorts",
}
_SPARED = {
    "reclaim_never": "had the protection of reclaimWithinCohort: Never",
    "own_queue_never": "had the protection of withinClusterQueue: Never",
    "inactive": "ran in a queue that was stopped or inactive",
    "not_lower": "had too high a priority for the preempting queue's policy",
    "not_borrowing": "ran in a queue or cohort that was not borrowing",
    "own_queue": "ran in the preempting workload's own queue, where Kueue looks last",
    "out_of_reach": "could not be preempted by a queue that would then be borrowing",
    "priority": "had a higher priority than the victim",
    "older": "had been admitted no later than the victim",
    "not_needed": "did not have to go, because the victims made enough room",
    "not_reached": "ran in a different queue from the victim, and did not have to go to make enough room",
    "share": "ran in a queue whose share was too low to be taken from",
}


def choice_of_flavor(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.ThisFlavor(rivals=()):
            return f"Flavor {cause.winner} is the only one in which the queue has quota for the {_requests(cause)}"
        case reasons.ThisFlavor():
            return with_rivals(f"Flavor {cause.winner} was chosen for the {_requests(cause)}", cause, words)
        case reasons.BestFlavor(standing="borrows", stopped_search=True):
            return "it was the first that had room. It has to borrow, but whenCanBorrow is MayStopSearch"
        case reasons.BestFlavor(stopped_search=True):
            return f"it was the first in the queue's list that {_STANDINGS[cause.standing]}"
        case reasons.BestFlavor():
            return f"no flavor was better, although it {_STANDINGS[cause.standing]}"
        case reasons.FlavorFailed(failure=failure) if failure.shortages:
            return f"had too little quota available ({listed(map(_lack, failure.shortages))})"
        case reasons.FlavorFailed():
            return mismatch(cause.failure)
        case reasons.FlavorWorse():
            return _STANDINGS[cause.standing]
        case reasons.FlavorNotTried():
            return "Kueue did not look at in this cycle"
    return None


def _lack(short: Shortage) -> str:
    return f"{describe_number(short.available, short.resource)} of {describe_amount(short.asked, short.resource)}"


def _requests(choice: reasons.ThisFlavor) -> str:
    requests = f"{listed(map(resource_title, choice.resources))} requests".strip()
    return f"{requests} of job {choice.pod_set}" if choice.pod_set else requests


def choice_of_victim(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.ThisWorkload():
            return with_rivals(f"Workload {cause.winner} was chosen as a victim, with all its pods,", cause, words)
        case reasons.FirstToGo():
            order = "takes other queues' borrowers before the queue's own workloads"
            if cause.is_fair:
                order = "takes from the queue with the highest share"
            also = f". It also preempted {workloads(cause.others)}" if cause.others else ""
            return (
                f"{words.describe(cause.cause)}. Kueue {order}, the lowest priority first, and of equals the one "
                f"admitted last{also}"
            )
        case reasons.Spared():
            return _SPARED[cause.trait]
    return None
