"""Words for the placement rules that keep a pod pending."""

from collections.abc import Sequence

from ...analysis.wording import Wording
from ...analysis.wording.phrases import amounts, are, clauses, the_taints
from ...notation.label_selectors import EVERYTHING
from ...notation.phrases import capitalised, counted, listed, verb
from ...scenario.model.pods import HOSTNAME, ZONE
from ...scenario.model.pool_machines import PODS
from ...simulation.causes import Cause
from ..checker import Rule
from . import reasons
from .reasons import Exclusion, Nodes

_MOST_NODES, _MOST_DOMAINS, _MOST_EXCLUSIONS = 3, 6, 8
_DOMAINS = {HOSTNAME: "node", ZONE: "zone"}
_RESOURCES = {"cpu": "CPU", "gpu": "GPU"}


def describe_unschedulable(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.NodesRuledOut():
            return _ruled_out(reason)
        case reasons.Cordoned():
            number = reason.nodes.number
            state = f"{are(number)} empty and " if reason.are_empty else ""
            cordoned = f"{verb(number, 'it is', 'they are')} cordoned (marked unschedulable)"
            return f"{capitalised(named(reason.nodes))} {state}would hold the pod, but {cordoned}"
        case reasons.DeviceMissing():
            return _device_missing(reason)
        case reasons.UntoleratedTaint():
            has = f"{verb(reason.nodes.number, 'it has', 'they have')} {the_taints(reason.taints)}"
            text = f"{capitalised(named(reason.nodes))} would hold the pod, but {has}, which the pod does not tolerate"
            return ". ".join([text, *(each.in_words("pod") for each in reason.near_tolerations[:2])])
        case reasons.NoPodSlot():
            number, (least, most) = reason.nodes.number, (reason.slots[0], reason.slots[-1])
            limit = counted(most, "pod") if least == most else f"{least:,} to {most:,} pods"
            return (
                f"{capitalised(named(reason.nodes))} {verb(number, 'has', 'have')} room for the pod's requests, but "
                f"{verb(number, 'runs', 'each runs')} its maximum of {limit} (the kubelet's maxPods)"
            )
    return _by_other_pods(reason)


def _by_other_pods(reason: Cause) -> str | None:
    match reason:
        case reasons.PortTaken():
            holder = f"a pod of {jobs(reason.holders, 'or')}"
            return f"The pod needs host port {reason.port}, which {holder} already uses on {named(reason.nodes)}"
        case reasons.NoTopologyKey():
            lack = f"{named(reason.nodes)} {verb(reason.nodes.number, 'lacks', 'lack')} that label"
            meant = "".join(f". Did you mean {each.meant}?" for each in reason.unmatched if each.meant)
            return f"The pod's spread constraint allows only nodes that have the label {reason.key}, and {lack}{meant}"
        case reasons.Skewed():
            return _skewed(reason)
        case reasons.NoCompany():
            return _no_company(reason)
        case reasons.Repelled():
            return _repelled(reason)
    return None


def named(nodes: Nodes) -> str:
    return f"{verb(nodes.number, 'node', 'nodes')} {_names(nodes)}"


def _names(nodes: Nodes) -> str:
    shown = nodes.names[: _MOST_NODES if nodes.number <= _MOST_NODES else _MOST_NODES - 1]
    return listed([*shown, *([f"{nodes.number - len(shown):,} more"] if nodes.number > len(shown) else [])])


def jobs(names: Sequence[str], conjunction: str = "and") -> str:
    text = listed(names)
    return (
        f"job {text.replace(' and ', ' or ')}" if conjunction == "or" else f"{verb(len(names), 'job', 'jobs')} {text}"
    )


def domain(key: str) -> str:
    """What the nodes that share a value of this label are called."""
    return _DOMAINS.get(key, f"{key} domain")


def _domains(key: str, names: Sequence[str]) -> str:
    return f"{domain(key)}{verb(len(names), '', 's')} {listed(names)}"


def _ruled_out(reason: reasons.NodesRuledOut) -> str:
    total = sum(each.nodes.number for each in reason.exclusions)
    tally = clauses(
        (f"{each.nodes.number:,} ({_names(each.nodes)}) {_fault(each)}" for each in reason.exclusions), _MOST_EXCLUSIONS
    )
    event = f'. Kubernetes\' FailedScheduling event would say: "{reason.event.removesuffix(".")}."'
    return f"0 of {counted(total, 'node')} can take the pod: {tally}{event if reason.event else ''}"


def _fault(exclusion: Exclusion) -> str:
    """It follows a number of nodes, or their names."""
    rule, what, nodes = exclusion
    has, does = verb(nodes.number, "has", "have"), verb(nodes.number, "does", "do")
    key = "".join(what[:1])
    place = (
        f"{verb(nodes.number, 'runs', 'run')}" if key == HOSTNAME else f"{are(nodes.number)} in a {domain(key)} with"
    )
    short = listed(_RESOURCES.get(name, name) for name in what if name != PODS)
    lacks = [f"too little free {short}"] * bool(short) + ["no free pod slot"] * (PODS in what)
    return {
        Rule.CORDON: f"{are(nodes.number)} cordoned",
        Rule.TAINT: f"{has} {the_taints(what)}, which the pod does not tolerate",
        Rule.NODE_AFFINITY: f"{does} not match {listed(what)}",
        Rule.HOST_PORT: f"{has} host port {key} in use",
        Rule.RESOURCES: f"{has} {listed(lacks)}",
        Rule.SPREAD_LABEL: f"{does} not have the label {key}",
        Rule.SPREAD: f"would put the spread over {domain(key)}s past maxSkew",
        Rule.POD_AFFINITY: f"{place} no pod that its affinity requires",
        Rule.POD_ANTI_AFFINITY: f"{place} a pod that its anti-affinity avoids",
        Rule.EXISTING_ANTI_AFFINITY: f"{place} a pod whose anti-affinity excludes it",
    }[rule]


def _but(exclusions: Sequence[Exclusion]) -> str:
    return clauses(f"{named(each.nodes)} {_fault(each)}" for each in exclusions)


def _device_missing(reason: reasons.DeviceMissing) -> str:
    ((device, advertised),) = reason.advertised
    offered = f"only {amounts(reason.advertised)}" if advertised else f"no {'GPUs' if device == 'gpu' else device}"
    number = reason.nodes.number
    return (
        f"{capitalised(named(reason.nodes))} {verb(number, 'advertises', 'advertise')} {offered}, although "
        f"{verb(number, 'its', 'their')} type {reason.instance_type} has {amounts(reason.fitted)}. The scheduler goes "
        "only by what a node advertises, so check the device plugin and the driver there"
    )


def _skewed(reason: reasons.Skewed) -> str:
    noun, pods = domain(reason.key), reason.pods
    rule = (
        f"The pod's spread constraint (maxSkew {reason.max_skew:,}) lets no {noun} get more than "
        f"{counted(reason.max_skew, 'matching pod')} ahead of the emptiest"
    )
    if not pods:
        return rule
    if len(pods) > _MOST_DOMAINS:
        (fullest, most), (emptiest, fewest) = pods[0], pods[-1]
        counts = (
            f"Of the {len(pods):,} {noun}s, the fullest ({fullest}) has {most:,} and the emptiest ({emptiest}) has "
        )
        counts += f"{fewest:,}"
    else:
        counts = f"{capitalised(noun)} {listed((f'{name} has {count:,}' for name, count in pods), _MOST_DOMAINS)}"
    if reason.min_domains:
        counts += (
            f". With only {counted(len(pods), noun)} and a minDomains of {reason.min_domains:,}, the emptiest counts "
            "as having 0"
        )
    if not reason.exclusions:
        return f"{rule}. {counts}"
    return f"{rule}. {counts}. That leaves {_domains(reason.key, reason.open_domains)}, but {_but(reason.exclusions)}"


def _no_company(reason: reasons.NoCompany) -> str:
    labelled = [each for each in reason.selectors if each != EVERYTHING]
    which = f"a pod that matches {listed(labelled)}" if labelled else "another pod"
    rule = (
        f"The pod's affinity requires {which} {'on' if reason.key == HOSTNAME else 'in'} the same {domain(reason.key)}"
    )
    where = "any namespace" if EVERYTHING in reason.namespaces else f"namespace {listed(reason.namespaces)}"
    if reason.unmatched:
        return f"{rule}. {reason.unmatched[0].in_words(f'No pod in {where}').removesuffix('.')}"
    if not reason.jobs:
        return f"{rule}, and no job in {where} has such pods"
    if not reason.domains:
        lack = f"their nodes lack the label {reason.key}" if reason.some_run else "none of them is running"
        return f"{rule}. Only the pods of {jobs(reason.jobs)} match, and {lack}"
    left = f"{rule}. The pods of {jobs(reason.jobs)} match, which leaves {_domains(reason.key, reason.domains)}"
    return f"{left}, but {_but(reason.exclusions)}" if reason.exclusions else left


def _repelled(reason: reasons.Repelled) -> str:
    noun = domain(reason.key)
    if reason.is_own:
        rule = f"The pod's anti-affinity forbids it to share a {noun} with a pod of {jobs(reason.jobs, 'or')}"
    else:
        rule = f"The anti-affinity of {jobs(reason.jobs)} forbids this pod to share a {noun} with those pods"
    where = named(reason.nodes) if reason.key == HOSTNAME else _domains(reason.key, reason.domains)
    return f"{rule}. That rules out {where}, where one already runs"
