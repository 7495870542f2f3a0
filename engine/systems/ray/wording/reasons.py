"""Words for the answers of Ray's scheduler and autoscalers to "why?"."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import percent
from ....notation.phrases import counted, listed
from ....simulation.causes import Cause
from .. import reasons

_LOST_ON = {
    "selector": "would have satisfied no label selector",
    "gpu": "had GPUs that would have gone unused",
    "resources": "would have provided fewer of the requested resource types",
    "least_use": "scored lower on the least used resource",
    "mean_use": "scored lower on the mean use of all resources",
    "failure": "had a node that failed to join",
    "priority": "scored the same, but had a lower priority",
    "name": "scored the same. Ray breaks such a tie by the name that sorts last",
}


def _of_autoscalers(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.GroupIgnored():
            return (
                "The autoscaler overlooks this placement group when it looks for idle nodes, so it removes the nodes "
                "that the group needs before the rest have arrived"
            )
        case reasons.UpscalingLimit():
            return _upscaling_limit(reason)
        case reasons.BatchLimit():
            wants = f"{counted(reason.missing, 'more node')} in pool {reason.pool}"
            return f"Ray 1.0 wants {wants}, but launches at most {reason.limit:,} in a pass"
        case reasons.Crashed():
            return f"No node is added or removed, because the autoscaler exited after {reason.failures} failed passes"
        case reasons.StoredResult():
            jobs = listed(reason.jobs)
            return f"The object store there holds results of {jobs}, and Ray does not count such a node as idle"
        case reasons.StandingRequest():
            return (
                f"Ray keeps the room there, because request_resources() asked for {counted(reason.bundles, 'bundle')}"
            )
        case reasons.BestFilled():
            return (
                f"its node, filled with {words.asks(reason.asks)}, had the best utilisation score. "
                "The score favours fuller nodes, and then larger ones"
            )
        case reasons.Outscored():
            filled = f" when filled with {words.asks(reason.asks)}" if reason.criterion.endswith("_use") else ""
            scores = f" ({reason.scores[0]:,.3g} against {reason.scores[1]:,.3g})" if reason.scores else ""
            return f"{_LOST_ON[reason.criterion]}{filled}{scores}"
        case reasons.AsksPerNode():
            unplaced = f"{words.asks(reason.without_room)} had no room on the nodes that were up or on the way"
            return f"{unplaced}, and each new node holds {reason.asks:,}"
    return None


def _upscaling_limit(reason: reasons.UpscalingLimit) -> str:
    wants = f"The autoscaler wants {counted(reason.held, 'more node')} in pool {reason.pool}"
    if reason.overall:
        return f"{wants}, but launches at most {reason.limit:,} in a pass over all pools, whatever the upscaling speed"
    limit = (
        f"have only {reason.limit:,} booting at once" if reason.at_once else f"launch only {reason.limit:,} in a pass"
    )
    running = counted(reason.running, "running node")
    return f"{wants}, but with an upscaling speed of {reason.speed:g} and {running}, the pool may {limit}"


def _of_scheduler(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.ShapesUnreported():
            return (
                f"The autoscaler does not know about this task, because Ray reports at most {cause.most} different "
                "resource shapes of pending tasks, and this shape is not among them"
            )
        case reasons.BestScore():
            return _best_score(cause)
        case reasons.WorseScore():
            return f"had a higher utilisation of {percent(cause.score)}"
        case reasons.LostTheDraw():
            return "could also have been picked at random"
        case reasons.SavedForGpuWork():
            return "had GPUs. Ray tries GPU nodes last for a task that requests no GPU"
        case reasons.MostRoomLeft():
            return f"a {cause.strategy} placement group prefers the nodes that have the most room left after a bundle"
        case reasons.NoMoreRoomLeft():
            return "had no more room than the chosen nodes"
    return None


def _of_groups(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.GroupNotReady():
            state = "is waiting for room for its bundles" if reason.is_submitted else "has not been created yet"
            return f"The task runs inside placement group {reason.group}, which {state}"
        case reasons.BundlesFull(bundles=0):
            return f"The task runs inside placement group {reason.group}, which has no bundle on a node that takes it"
        case reasons.BundlesFull():
            return (
                f"The task runs inside placement group {reason.group}, which has no room left with "
                f"{words.asks(reason.tasks)} in {counted(reason.bundles, 'bundle')}. It cannot use free resources "
                "outside the group, so the autoscaler adds no node for it"
            )
        case reasons.BundleKeepsCpus():
            return (
                f"Its parent in job {reason.parent} waits for it inside placement group {reason.group}. The CPUs that "
                "the parent releases stay reserved for that group, and nested tasks run outside it"
            )
    return None


def _best_score(cause: reasons.BestScore) -> str:
    if cause.is_submitter:
        rule = "the task was submitted there, and no other node was less used"
    elif cause.drawn_from > 1:
        rule = f"Ray picked it at random from the {cause.drawn_from:,} least used nodes with room"
    else:
        rule = "it was the least used node with room"
    return f"{rule}. Its utilisation was {percent(cause.score) if cause.score else 'under 50%, which Ray counts as 0'}"


DESCRIBERS = (_of_autoscalers, _of_scheduler, _of_groups)
