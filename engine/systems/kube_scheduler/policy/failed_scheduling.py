"""The message of kube-scheduler's FailedScheduling event, word for word."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ....kubernetes.checker import Refusal, Rule
from ....scenario.model.pods import NODE_NAME
from ....simulation.state import Node
from ..settings import kubernetes_name
from .filtering import Filtering
from .preemption import VictimSearch

_REASONS = {
    Rule.CORDON: "node(s) were unschedulable",
    Rule.TAINT: "node(s) had untolerated taint(s)",
    Rule.NODE_AFFINITY: "node(s) didn't match Pod's node affinity/selector",
    Rule.HOST_PORT: "node(s) didn't have free ports for the requested pod ports",
    Rule.SPREAD_LABEL: "node(s) didn't match pod topology spread constraints (missing required label)",
    Rule.SPREAD: "node(s) didn't match pod topology spread constraints",
    Rule.POD_AFFINITY: "node(s) didn't match pod affinity rules",
    Rule.POD_ANTI_AFFINITY: "node(s) didn't match pod anti-affinity rules",
    Rule.EXISTING_ANTI_AFFINITY: "node(s) didn't satisfy existing pods anti-affinity rules",
}
_NOT_NAMED = "node(s) didn't satisfy plugin(s) [NodeAffinity]"
_NOT_HELPFUL = "Preemption is not helpful for scheduling"
_NO_VICTIMS = "No preemption victims found for incoming pod"


def reasons_of(refusal: Refusal) -> tuple[str, ...]:
    if refusal.rule is not Rule.RESOURCES:
        return (_REASONS[refusal.rule],)
    return tuple(
        "Too many pods" if name == "pods" else f"Insufficient {kubernetes_name(name)}" for name in refusal.what
    )


def failed_scheduling(filtering: Filtering, search: VictimSearch) -> str:
    """What a try would report now. It is empty if a node would take the pod."""
    if not (nodes := list(filtering.cache.nodes.column_of)):
        return "no nodes available to schedule pods"
    names, refusals = _named_nodes(filtering), dict[Node, Refusal]()
    for node in (node for node in nodes if names is None or node.name in names):
        if not (refusal := filtering.refusal(node)):
            return ""
        refusals[node] = refusal
    skipped = len(nodes) - len(refusals)
    filters = _tally(len(nodes), [*map(reasons_of, refusals.values()), *[(_NOT_NAMED,)] * skipped])
    if not filtering.cache.rules.profile(filtering.job).preemption:
        return f"{filters} no new claims to deallocate"
    if not filtering.job.spec.can_preempt:
        preemption = "not eligible due to preemptionPolicy=Never."
    elif search.awaited:
        preemption = "not eligible due to a terminating pod on the nominated node."
    elif search.best():
        return filters
    else:
        preemption = _tally(len(nodes), [*_after_preemption(filtering, search, refusals), *[(_NOT_HELPFUL,)] * skipped])
    return f"{filters} no new claims to deallocate, preemption: {preemption}"


def _named_nodes(filtering: Filtering) -> set[str] | None:
    """If every required term names its nodes, as that of a DaemonSet's pod does, no other node is filtered."""
    if filtering.tied_to:
        return {filtering.tied_to.name}
    terms = filtering.job.shape.filter.terms
    named = [[set(each.values) for each in term if each[:2] == (NODE_NAME, "In")] for term in terms]
    return set[str]().union(*(set.intersection(*each) for each in named)) if named and all(named) else None


def _after_preemption(
    filtering: Filtering, search: VictimSearch, refusals: dict[Node, Refusal]
) -> Iterator[tuple[str, ...]]:
    for node, refusal in refusals.items():
        if not filtering.is_resolvable(node, refusal):
            yield (_NOT_HELPFUL,)
        elif lower := search.lower_pods(node):
            yield reasons_of(search.refusal_without(lower, node) or refusal)
        else:
            yield (_NO_VICTIMS,)


def _tally(nodes: int, by_node: Iterable[tuple[str, ...]]) -> str:
    """The entries are sorted as text, so 10 comes before 2."""
    counts = Counter(reason for reasons in by_node for reason in reasons)
    return f"0/{nodes} nodes are available: {', '.join(sorted(f'{n} {reason}' for reason, n in counts.items()))}."
