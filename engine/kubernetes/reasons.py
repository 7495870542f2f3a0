"""The reasons for keeping a node with pods on it that Kubernetes node autoscalers share."""

from collections.abc import Iterable, Iterator

from ..simulation.reasons import NodeReason, Reason
from ..simulation.state import Node


class NoRoomElsewhere(Reason, frozen=True):
    code = "no_room_elsewhere"


class DoNotDisrupt(Reason, frozen=True):
    code = "do_not_disrupt"
    owner: str
    """A job, or a pool."""
    setting: str
    """The path of the setting that marks it."""


class PodBudget(Reason, frozen=True):
    code = "pod_budget"
    job: str
    max_unavailable: int


class SelectorBudget(Reason, frozen=True):
    """One of the scenario's `disruption_budgets` allows no eviction."""

    code = "pod_budget"
    name: str
    namespace: str
    min_available: str | None
    max_unavailable: str | None
    healthy: int
    desired_healthy: int | None
    """None if Kubernetes cannot work it out."""
    unscalable_job: str | None
    """The Job or DaemonSet that keeps it from doing so."""


class SeveralBudgets(Reason, frozen=True):
    code = "pod_budget"
    job: str
    names: tuple[str, ...]


def kept_alike(reasons: Iterable[tuple[Node, Reason]]) -> Iterator[NodeReason]:
    nodes: dict[Reason, list[Node]] = {}
    for node, reason in reasons:
        nodes.setdefault(reason, []).append(node)
    return (NodeReason(each, reason) for reason, each in nodes.items())
