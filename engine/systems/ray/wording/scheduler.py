"""Words for what Ray's scheduler did, and for its answers to "why?"."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts, percent
from ....notation.quantities import describe_amount
from ....simulation.causes import Cause
from .. import causes, reasons

_LAYOUTS = {
    "PACK": "packed onto as few nodes as possible",
    "SPREAD": "spread over the nodes",
    "STRICT_PACK": "on one node",
    "STRICT_SPREAD": "each on a node of its own",
}


def _decisions(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.HadRoom(borrows_gpu_node=True):
            return f"only GPU nodes had room for {amounts(cause.resources)}"
        case causes.HadRoom(resources=()):
            return "it requests no resources, and so fits on any node"
        case causes.HadRoom():
            return f"there was room for {amounts(cause.resources)}. Ray fills nodes to half, and then spreads tasks"
        case causes.GroupHadRoom(bundles=1):
            return "there was room for the placement group's 1 pending bundle"
        case causes.GroupHadRoom():
            return f"all {cause.bundles:,} pending bundles of the placement group had room, {_LAYOUTS[cause.strategy]}"
        case causes.SplitGpuRefused():
            return (
                f"Ray rejected job {cause.job}, because it requests {describe_amount(cause.gpus, 'gpu')}. "
                "Request a fraction of one GPU, or a whole number of GPUs"
            )
    return None


def _answers(cause: Cause, words: Wording) -> str | None:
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


def _best_score(cause: reasons.BestScore) -> str:
    if cause.is_submitter:
        rule = "the task was submitted there, and no other node was less used"
    elif cause.drawn_from > 1:
        rule = f"Ray picked it at random from the {cause.drawn_from:,} least used nodes with room"
    else:
        rule = "it was the least used node with room"
    return f"{rule}. Its utilisation was {percent(cause.score) if cause.score else 'under 50%, which Ray counts as 0'}"


DESCRIBERS = (_decisions, _answers)
