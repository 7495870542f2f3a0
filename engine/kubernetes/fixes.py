"""Which settings may fix the reasons that Kubernetes node autoscalers share."""

from collections.abc import Iterator

from ..analysis.answers import Answer
from ..analysis.fixes.candidates.candidate import Candidate, Change, only, through
from ..analysis.fixes.candidates.system_part import Aim, ByCode
from ..analysis.fixes.situation import MOST_ALIKE, Situation
from ..scenario.model.cluster import Pool
from ..scenario.model.workload import Job
from .reasons import DoNotDisrupt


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


FOR_KUBERNETES_NODES: ByCode = {
    "no_room_elsewhere": (Aim.PACK_TIGHTER, Aim.PREFER_ANOTHER_POOL),
    "do_not_disrupt": (_allow_eviction,),
    "pod_budget": (widen_pod_budgets,),
    "draining": (widen_pod_budgets,),
}
