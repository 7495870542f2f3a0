"""Which scheduler and autoscaler an imported scenario has, going by what the systems' readers found."""

from ..formats import Found
from ..registry import NO_AUTOSCALER, Feature, Policy, schedulers


def choose_scheduler(found: Found) -> None:
    """The first that the files show, or else the default. Beside queues or Kubernetes nodes it has to place pods.

    The scenario names it only where that overrules the default, the open scenario's or the autoscaler's usual one.
    """
    candidates = [*(schedulers()[kind] for kind in found.schedulers_shown), *schedulers().values()]
    fitting = [each for each in candidates if Feature.PODS in each.has or not found.is_kubernetes]
    if fitting[0] is not _default_scheduler() or any(each not in fitting for each in found.implied_schedulers):
        found.scheduler["kind"] = fitting[0].kind


def chosen_scheduler(found: Found) -> Policy:
    """Once the open scenario has been merged in."""
    kind = found.scheduler.get("kind") or found.node_autoscaler.usual_scheduler
    return schedulers()[kind] if kind else _default_scheduler()


def replaces_autoscaler(found: Found) -> bool:
    """The files' autoscaler, if they have one, wins over the open scenario's."""
    return found.opened is not None and found.opened.node_autoscaler not in (NO_AUTOSCALER, found.node_autoscaler)


def _default_scheduler() -> Policy:
    return next(iter(schedulers().values()))
