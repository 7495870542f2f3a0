"""Words for the reasons that Kubernetes node autoscalers share."""

from ..analysis.wording import Wording
from ..simulation.causes import Cause
from . import reasons


def describe_kubernetes_reason(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.NoRoomElsewhere():
            return f"The {words.noun}s that run there would not all fit on the other nodes"
        case reasons.DoNotDisrupt():
            mark = "not safe to evict" if reason.setting.endswith("safe_to_evict") else "do-not-disrupt"
            return f"The autoscaler evicts no {words.noun} of {reason.owner}, because {reason.owner} is marked {mark}"
        case reasons.PodBudget():
            return f"The PodDisruptionBudget of job {reason.job} {budget_allows(reason.max_unavailable, words)}"
    return None


def budget_allows(max_unavailable: int, words: Wording) -> str:
    """For a PodDisruptionBudget that blocks an eviction."""
    if not max_unavailable:
        return "allows no eviction"
    return f"allows no more evictions, because at most {words.asks(max_unavailable)} may be pending or terminating"
