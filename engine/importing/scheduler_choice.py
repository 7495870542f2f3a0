"""Which scheduler an import chooses, and why."""

from ..formats import Found
from ..kubernetes.manifests.pods import Manifests
from ..registry import NO_AUTOSCALER, Feature, Policy, default_scheduler, schedulers

_KUBERNETES_OWN = "default-scheduler"


def choose_scheduler(found: Found) -> None:
    """Beside queues or Kubernetes nodes it has to place pods.

    The scenario names it only where that overrules the default, the open scenario's or the autoscaler's usual one.
    """
    chosen, why = next(each for each in _candidates(found) if Feature.PODS in each[0].has or not found.is_kubernetes)
    found.chosen_scheduler = chosen
    if chosen is not _without_a_kind(found) or (
        chosen.kind in found.schedulers_shown and chosen is not default_scheduler()
    ):
        found.scheduler["kind"] = chosen.kind
    if why and Feature.PODS in chosen.has and _has_manifests(found):
        found.report.read(f"The scheduler is {chosen.title}, because {why}.")
    manifests = found.shared(Manifests)
    for name, pod in manifests.pods.items() if chosen.scheduler_name else ():
        is_its_own = pod.spec["schedulerName"].text() in ("", chosen.scheduler_name, *manifests.scheduler_names)
        if not is_its_own and "other_scheduler" not in found.jobs[name].data:
            found.report.ignored(f"A scenario has one scheduler, so {chosen.title} also places another's pods.", name)


def _without_a_kind(found: Found) -> Policy:
    """The scheduler that the merged scenario has unless the import names one."""
    opened = found.opened
    is_kept = opened and opened.node_autoscaler in (NO_AUTOSCALER, found.node_autoscaler)
    usual = found.admission_policy.usual_scheduler or found.node_autoscaler.usual_scheduler
    kind = (opened.scheduler.kind if opened and is_kept else None) or usual
    return schedulers()[kind] if kind else default_scheduler()


def _has_manifests(found: Found) -> bool:
    return bool(found.shared(Manifests).objects) or found.has_children or found.autoscaler_has(Feature.KUBERNETES_NODES)


def _candidates(found: Found) -> list[tuple[Policy, str]]:
    """Best first. A cluster that has a scheduler with queues of its own still runs Kubernetes' own beside it."""
    if kind := found.admission_policy.usual_scheduler:
        return [(schedulers()[kind], f"{found.admission_policy.title} is modelled in front of that one")]
    shown = [(schedulers()[kind], why) for kind, why in found.schedulers_shown.items()]
    shown.sort(key=lambda each: each[0].scheduler_name == _KUBERNETES_OWN)
    implied = [(each, "the open scenario has it") for each in found.implied_schedulers]
    usual = [
        (each, "the files show no other")
        for each in schedulers().values()
        if each.scheduler_name == _KUBERNETES_OWN and _has_manifests(found)
    ]
    return [*shown, *implied, *usual, *((each, "") for each in schedulers().values())]
