"""Words for why Kueue admitted or evicted a workload."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts, roughly, were
from ....notation.durations import format_duration
from ....simulation.causes import Cause
from .. import causes


def decisions(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.FitsQuota():
            how = f"by borrowing {amounts(cause.borrowed)}" if cause.borrowed else "within its queue's nominal quota"
            return f"it fitted {how}{f', after a wait of {roughly(cause.waited)}' if cause.waited else ''}"
        case causes.AlreadyAdmitted():
            return "it already held its quota when the run began"
        case causes.Preempted():
            return f"{_preemption(cause)} (Kueue's reason: {cause.reason})"
        case causes.PreemptionLoop():
            return (
                f"Workload {cause.workload} keeps preempting, but each time others are admitted first and take the "
                "quota. Kueue repeats this without a pause; here the tries are up to a minute apart"
            )
        case causes.PodsReadyTimeout():
            return _timeout(cause, words)
        case causes.QueueStopped():
            queue = f"LocalQueue {cause.local_queue}" if cause.local_queue else cause.queue
            return f"{queue} has the stop policy HoldAndDrain"
        case causes.Deactivated():
            return "it was deactivated"
        case causes.SizeChanged():
            return "its number of pods changed, and a workload that is not elastic must then be admitted afresh"
    return None


def _preemption(cause: causes.Preempted) -> str:
    own, other = cause.victim_priority, cause.preemptor_priority
    outranks = f"priority {own:,} is below the {other:,} of workload {cause.preemptor}"
    match cause.reason:
        case "InClusterQueue" if own == other:
            return f"workload {cause.preemptor} of the same queue has the same priority and is older"
        case "InClusterQueue":
            return f"{outranks} in the same queue"
        case "InCohortReclamation":
            return f"{cause.victim_queue} was borrowing quota that {cause.preemptor_queue} had the right to reclaim"
        case "InCohortFairSharing":
            return f"{cause.victim_queue} was borrowing more than its fair share, compared with {cause.preemptor_queue}"
        case "InCohortReclaimWhileBorrowing":
            return f"both {cause.victim_queue} and {cause.preemptor_queue} have to borrow, and {outranks}"


def _timeout(cause: causes.PodsReadyTimeout, words: Wording) -> str:
    ready = f"only {cause.ready:,} of its {words.asks(cause.pods)} {were(cause.ready)} ready"
    if not cause.ready:
        ready = "its pod was not ready" if cause.pods == 1 else f"none of its {words.asks(cause.pods)} was ready"
    elif cause.ready >= cause.pods:  # Its controller wants more pods than were admitted.
        ready = f"it needed more than the {words.asks(cause.pods)} that Kueue had admitted"
    timeout = "recoveryTimeout" if cause.is_recovery else "timeout"
    sequel = "It has reached the requeue limit, and is deactivated"
    if cause.is_final:
        sequel = "That ends the workload, since an evicted pod is deleted"
    elif cause.backoff is not None:
        sequel = f"It is queued again in {format_duration(cause.backoff)}"
    return f"{ready} when waitForPodsReady's {timeout} of {format_duration(cause.timeout)} ran out. {sequel}"
