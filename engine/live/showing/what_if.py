"""A moment of a recording as a scenario, and the model's answers about the pods that are pending in it."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from ...analysis.answers import Explainer
from ...importing.files import Imported
from ...run import simulate
from ...scenario.checks.validation import to_data
from ..moments import import_moment
from ..observed import ObservedCluster, Waiting
from .follower import Follower
from .pending import groups_of

_LONGEST_CONTEXT = 40
_NOT_IMPORTED = "The model has no pending pod that matches, so it has no answer."


def stream_moment(follower: Follower, order: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The order has a `time`, and `words` that narrow the pods that get an answer."""
    cluster = ObservedCluster(follower.source, order["time"])
    imported = import_moment(cluster)
    yield {"scenario": to_data(imported.scenario.model_copy(update=_as_what_if(cluster, imported)))}
    explainer = Explainer(simulate(imported.scenario.model_copy(update={"duration": 0.0})))
    groups, _ = groups_of(cluster.waiting_at(cluster.end), order["words"])
    yield {"answers": {key: _answer(pods, imported, explainer) for key, pods in groups.items()}}


def _as_what_if(cluster: ObservedCluster, imported: Imported) -> dict[str, str]:
    assert cluster.began_at
    moment = cluster.began_at + timedelta(milliseconds=cluster.end)
    name = cluster.header.context.rpartition("/")[2][:_LONGEST_CONTEXT] or "the cluster"  # EKS's are whole ARNs.
    agreement = imported.agreement.sentence.replace("the dump", "the recording") if imported.agreement else ""
    sentences = [
        f"This is a simulation. It starts from the real cluster as it was at {moment:%Y-%m-%d %H:%M:%S} UTC, and no "
        "further workloads arrive.",
        agreement,
        cluster.header.note,
    ]
    return {"name": f"What if: {name} from {moment:%H:%M:%S} UTC", "description": " ".join(filter(None, sentences))}


def _answer(pods: list[Waiting], imported: Imported, explainer: Explainer) -> dict[str, Any]:
    """See `OurAnswer` in the player's types.d.ts."""
    names = {pod.pod for pod in pods}
    for each in imported.agreement.disagreements if imported.agreement else ():
        if each.pod in names:
            return {"differs": True, "sentences": [each.simulation]}
    # A pod that its workload has not created has no name, so it goes by its job's.
    wanted = (imported.jobs_of_pods.get(pods[0].pod), f"{pods[0].job}-waiting", pods[0].job)
    jobs = {job.name for job in imported.scenario.jobs}
    if not (job := next((name for name in wanted if name in jobs), None)):
        return {"differs": False, "sentences": [_NOT_IMPORTED]}
    explanation = explainer.job(job, 0)
    sentences = [answer.text for answer in explanation.answers]
    return {"differs": not sentences, "sentences": sentences or [explanation.headline]}
