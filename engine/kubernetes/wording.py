"""Words for the reasons that Kubernetes node autoscalers share."""

from ..analysis.wording import Wording
from ..notation.phrases import counted, listed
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
        case reasons.SelectorBudget():
            return f"PodDisruptionBudget {reason.namespace}/{reason.name} allows no eviction, because {_lack(reason)}"
        case reasons.SeveralBudgets():
            return (
                f"The PodDisruptionBudgets {listed(reason.names)} select the same pods of job {reason.job}, and "
                "Kubernetes never evicts a pod that has more than one"
            )
    return None


def _lack(budget: reasons.SelectorBudget) -> str:
    if budget.min_available is None and budget.max_unavailable is None:
        return "it has neither minAvailable nor maxUnavailable"
    limit = f"minAvailable of {budget.min_available}"
    if budget.min_available is None:
        limit = f"maxUnavailable of {budget.max_unavailable}"
    if budget.desired_healthy is None:
        owner = f"job {budget.unscalable_job} has none" if budget.unscalable_job else "its pods have no controller"
        return f"its {limit} needs a number of replicas, and {owner}. Use a whole number for minAvailable"
    return f"its {limit} needs {counted(budget.desired_healthy, 'ready pod')}, and it has {budget.healthy:,}"


def budget_allows(max_unavailable: int, words: Wording) -> str:
    """For a PodDisruptionBudget that blocks an eviction."""
    if not max_unavailable:
        return "allows no eviction"
    return f"allows no more evictions, because at most {words.asks(max_unavailable)} may be pending or terminating"
