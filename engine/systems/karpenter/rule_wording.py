"""Words for the placement rules under which Karpenter buys no node, or cannot move a pod."""

from ...analysis.wording import Wording
from ...notation.phrases import counted, listed, some_of, verb
from ...scenario.model.pods import HOSTNAME, ZONE
from ...simulation.causes import Cause
from . import causes, reasons
from .causes import PodRule, Refusal

_DOMAINS = {HOSTNAME: "node", ZONE: "zone"}
_MOST_REFUSALS = 4


def describe_rules(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.NodePoolsRefuse() | reasons.NoNodePool():
            return f"Karpenter adds no node for job {cause.job}, because {_refusals(cause.refusals)}"
        case reasons.StartupTaint():
            return (
                f"Node {cause.node} still has the start-up taint {cause.taint}. Until something removes that, "
                f"Karpenter counts on the node for pending {words.noun}s and does not consolidate it"
            )
        case reasons.CannotMove(rule=rule):
            nodes = f"{counted(cause.nodes, 'other node')} {verb(cause.nodes, 'has', 'have')} room"
            sentence = f"{nodes} for a {words.noun} of job {cause.job}, but {_keeps_off(rule, cause.nodes)}"
            if rule.is_preference:
                return f"{sentence}. Karpenter treats that preference as a requirement while a new node could meet it"
            return sentence
    return None


def _name(rule: PodRule) -> str:
    """Such as "the job's preferred pod anti-affinity on kubernetes.io/hostname"."""
    if rule.kind == "anti-affinity of others":
        return f"the pod anti-affinity of job {rule.other} on {rule.what}"
    kind = "topology spread constraint" if rule.kind == "spread" else rule.kind
    return f"the job's {'preferred ' if rule.is_preference else ''}{kind} on {rule.what}"


def _keeps_off(rule: PodRule, nodes: int) -> str:
    there = verb(nodes, "that node", "those nodes")
    match rule.kind:
        case "cordon":
            return f"{there} {verb(nodes, 'is', 'are')} cordoned"
        case "taint":
            return f"the job does not tolerate the taint {rule.what}"
        case "label":
            wanted = (
                f"the job's preferred node affinity {rule.what}"
                if rule.what
                else "the job's node selector or node affinity"
            )
            return f"{wanted} rules {there} out"
        case "host port":
            return f"the job's host port {rule.what} is taken there"
        case "consolidate after":
            return (
                f"pods came or went there within the consolidate_after of NodePool {rule.what}, so none is moved there"
            )
    return f"{_name(rule)} rules {there} out"


def _refusals(refusals: tuple[Refusal, ...]) -> str:
    """The NodePools that came closest are first, and those that fail alike share a clause."""
    pools: dict[str, list[str]] = {}
    for each in sorted(refusals, key=lambda each: each.rule.kind in ("taint", "label", "size")):
        pools.setdefault(_obstacle(each), []).append(each.pool)
    clauses = [f"in {verb(len(names), 'NodePool', 'NodePools')} {listed(names)}, {why}" for why, names in pools.items()]
    others = sum(len(names) for names in list(pools.values())[_MOST_REFUSALS:])
    rest = [f"{counted(others, 'other NodePool')} cannot take it either"] if others else []
    return "; and ".join([*clauses[:_MOST_REFUSALS], *rest]) or "there is no NodePool"


def _obstacle(refusal: Refusal) -> str:
    rule, values = refusal.rule, some_of(refusal.values)
    match rule.kind:
        case "taint":
            return f"nodes have the taint {rule.what}, which the job does not tolerate"
        case "label":
            return f"no node can match {rule.what}" + (f" (the values on offer are {values})" if values else "")
        case "size":
            return "no instance type that the job may use is large enough"
        case "DaemonSets":
            return f"no instance type has room for the job's pod beside the DaemonSets' pods ({values})"
        case "host port":
            return f"DaemonSet {rule.other} takes the job's host port {rule.what} on every node"
    if rule.what == HOSTNAME:
        return f"{_name(rule)} allows only a node that already runs a matching pod"
    domain = _DOMAINS.get(rule.what, "value")
    if values:
        allowed = f"the {verb(len(refusal.values), domain, f'{domain}s')} {listed(refusal.values)}"
        return f"no node can be launched in {allowed}, and {_name(rule)} now allows no other"
    return f"{_name(rule)} rules out every {domain}"
