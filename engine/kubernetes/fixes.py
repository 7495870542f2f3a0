"""Which settings may fix the reasons that Kubernetes node autoscalers share."""

from collections.abc import Iterator

from ..analysis.answers import Answer
from ..analysis.fixes.candidates.candidate import Candidate, Change, only, through
from ..analysis.fixes.candidates.system_part import Aim, ByCode
from ..analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ..scenario.model.cluster import Pool
from ..scenario.model.workload import Job
from .reasons import DoNotDisrupt, SelectorBudget


def _allow_eviction(_: Situation, answer: Answer) -> Iterator[Candidate]:
    """Resets each setting that blocks eviction, and then all of them, since several may apply to one node."""
    blocking = [reason.setting for reason in answer.reasons if isinstance(reason, DoNotDisrupt)]
    fields = Pool.model_fields | Job.model_fields
    for paths in [*([path] for path in blocking[:MOST_ALIKE]), blocking]:
        yield only(Change({path: fields[path.rpartition(".")[2]].default for path in paths}))


def widen_pod_budgets(situation: Situation, _: Answer) -> Iterator[Candidate]:
    budgets = [(job, job.max_unavailable) for job in situation.running() if job.max_unavailable is not None]
    for job, most in budgets[:MOST_ALIKE]:
        yield from through(f"jobs[{job.name}].max_unavailable", range(most + 1, job.count + 1))
    named = {
        (each.namespace, each.name): each for answer in situation.answers for each in reasons(answer, SelectorBudget)
    }
    for index, budget in enumerate(situation.scenario.disruption_budgets):
        if reason := named.get((budget.namespace, budget.name)):
            yield _widened(f"disruption_budgets[{index}]", reason)


def _widened(path: str, budget: SelectorBudget) -> Candidate:
    """Each step lets one more pod go, as a whole number."""
    name = f"of PodDisruptionBudget {budget.namespace}/{budget.name}"
    pods, is_minimum = max(budget.healthy, 1), budget.max_unavailable is None or budget.desired_healthy is None

    def change(step: int) -> Change:
        if not is_minimum and (old := budget.max_unavailable):
            new = step + (0 if old.endswith("%") else int(old))
            return Change({f"{path}.max_unavailable": new}, f"raise the maxUnavailable {name} from {old} to {new}")
        settings = {f"{path}.min_available": pods - step}
        if budget.min_available is not None:
            return Change(settings, f"lower the minAvailable {name} from {budget.min_available} to {pods - step}")
        old = f"maxUnavailable {budget.max_unavailable}" if budget.max_unavailable else "nothing"
        words = f"change the limit {name} from {old} to minAvailable {pods - step}"
        return Change({**settings, f"{path}.max_unavailable": None}, words)

    return Candidate(change, pods)


FOR_KUBERNETES_NODES: ByCode = {
    "no_room_elsewhere": (Aim.PACK_TIGHTER, Aim.PREFER_ANOTHER_POOL),
    "do_not_disrupt": (_allow_eviction,),
    "pod_budget": (widen_pod_budgets,),
    "draining": (widen_pod_budgets,),
}
