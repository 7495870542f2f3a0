"""Words for the reasons that Karpenter and Cluster Autoscaler share."""

from ..analysis.wording.phrases import because
from ..notation.phrases import counted
from . import reasons


@because.register
def _no_room_elsewhere(reason: reasons.NoRoomElsewhere) -> str:
    return "The asks there would not all find room if the node went"


@because.register
def _do_not_disrupt(reason: reasons.DoNotDisrupt) -> str:
    mark = "not safe to evict" if reason.setting.endswith("safe_to_evict") else "do-not-disrupt"
    return f"The autoscaler evicts nothing of {reason.owner}, which is marked {mark}"


@because.register
def _pod_budget(reason: reasons.PodBudget) -> str:
    if not reason.max_unavailable:
        return f"The pod disruption budget of {reason.job} allows no eviction"
    asks = counted(reason.max_unavailable, "ask")
    return f"The pod disruption budget of {reason.job} lets only {asks} be pending or leaving, and is used up"
