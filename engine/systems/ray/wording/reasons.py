"""Words for the reasons that only Ray's autoscalers or Vertex AI give, and for their contests."""

from ....analysis.wording.phrases import because
from ....notation.phrases import counted, verb
from ...vertex import reasons as vertex
from .. import reasons as ray

_LOST_ON = {
    "selector": "it would serve no label selector",
    "gpu": "its GPUs would be wasted",
    "resources": "it would serve fewer of the resources asked for",
    "least_use": "it scores less on its least used resource",
    "mean_use": "it scores less on the mean over its resources",
    "failure": "one of its nodes has failed to join",
    "priority": "it scores the same, and its priority is lower",
    "name": "it scores the same, and the later name wins",
}


@because.register
def _group_ignored(reason: ray.GroupIgnored) -> str:
    return "Idle removal overlooks this group, and takes the nodes that it counts on before the rest have come"


@because.register
def _batch_limit(reason: ray.BatchLimit) -> str:
    wants = f"{counted(reason.missing, 'more node')} in pool {reason.pool}"
    return f"Ray 1.0 wants {wants}, and launches at most {reason.limit:,} a pass"


@because.register
def _crashed(reason: ray.Crashed) -> str:
    return f"The autoscaler has stopped for good after {reason.failures} failed passes, and adds and removes nothing"


@because.register
def _best_filled(cause: ray.BestFilled) -> str:
    return (
        f"filled with {counted(cause.asks, 'ask')}, its node scores best, which favours the fuller and then the larger"
    )


@because.register
def _outscored(cause: ray.Outscored) -> str:
    holding = f"with {counted(cause.asks, 'ask')} " * (cause.criterion in ("least_use", "mean_use"))
    scores = f", {cause.scores[0]:,.3g} against {cause.scores[1]:,.3g}" if cause.scores else ""
    return f"{holding}{_LOST_ON[cause.criterion]}{scores}"


@because.register
def _takes_each(cause: ray.TakesEach) -> str:
    homeless = f"{counted(cause.without_room, 'ask')} had no room on a node that was up or on the way"
    return f"{homeless}, and a new node takes {cause.asks:,}{verb(cause.without_room, '', ' of them')}"


@because.register
def _scaled_by_hand(reason: vertex.ScaledByHand) -> str:
    return "This Vertex AI cluster is scaled manually, so nodes come and go only when a pool is resized"


@because.register
def _at_ceiling(reason: vertex.AtCeiling) -> str:
    return (
        f"Under VPC peering, a cluster created with {counted(reason.created_with, 'node')} can have at most "
        f"{reason.ceiling:,} with the head, and this one has that many, so it cannot be grown by hand either"
    )
