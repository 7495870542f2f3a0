"""What Karpenter's schema refuses in a NodePool, beyond the rules that every scenario keeps."""

import re
from typing import get_args

from ....formats import Refusals, Report, Value
from ....formats.writing.spelling import TAINT_EFFECTS
from ..settings import Operator

_NODE_KEYS = ("requirements", "nodeClassRef", "taints", "startupTaints")
_DISRUPTION_KEYS = ("consolidationPolicy", "consolidateAfter", "budgets")
_DURATION = re.compile(r"([0-9]+[smh])+")


def check_node_pool(document: Value, name: str, is_beta: bool, report: Report) -> None:
    refusals = Refusals(report, "Karpenter would refuse a NodePool", name)
    spec = document["spec"]
    template, disruption = spec["template"], spec["disruption"]
    node = template["spec"]
    refusals.check_keys(spec, ("template", "disruption", "limits", "weight", *(() if is_beta else ("replicas",))))
    refusals.check_keys(template, ("metadata", "spec"))
    refusals.check_keys(template["metadata"], ("labels", "annotations"))
    own = ("kubelet", "resources") if is_beta else ("expireAfter", "terminationGracePeriod")
    refusals.check_keys(node, (*_NODE_KEYS, *own))
    refusals.check_keys(disruption, (*_DISRUPTION_KEYS, *(("expireAfter",) if is_beta else ())))
    if spec["weight"] and not spec["weight"].integer():
        refusals.add("its weight must be from 1 to 100, or left out")
    if spec["replicas"] and (spec["weight"] or spec["limits"].other_keys(["nodes"])):
        refusals.add("with replicas it may have no weight, and no limit but nodes")
    for key in ("labels", "annotations"):
        refusals.check_texts(template["metadata"][key].values(), f"every value under {key}")
    _check_node(node, refusals)
    if not is_beta:
        if disruption and not disruption["consolidateAfter"]:
            refusals.add("its disruption section needs consolidateAfter, such as 0s")
        if node["nodeClassRef"] and not all(node["nodeClassRef"][key] for key in ("group", "kind", "name")):
            refusals.add("its nodeClassRef needs a group, a kind and a name")
    _check_durations(disruption, node, refusals)
    _check_policy(disruption, is_beta, refusals)
    for budget in disruption["budgets"]:
        refusals.check_keys(budget, ("nodes", "reasons", "schedule", "duration"))
        refusals.check_texts([budget["nodes"]], "a budget's nodes")


def check_provisioner(spec: Value, name: str, report: Report) -> None:
    refusals = Refusals(report, "Karpenter would refuse a Provisioner", name)
    if spec["consolidation"]["enabled"].flag() and spec["ttlSecondsAfterEmpty"]:
        refusals.add("it has both consolidation and ttlSecondsAfterEmpty")


def _check_node(node: Value, refusals: Refusals) -> None:
    for key in (key for key in ("nodeClassRef", "requirements") if node[key].value is None):
        refusals.add(f"its template has no {key}")
    for requirement in node["requirements"]:
        refusals.check_keys(requirement, ("key", "operator", "values", "minValues"))
        if requirement["operator"].text() not in get_args(Operator):
            refusals.add("every requirement needs an operator, spelt like In or NotIn")
        if isinstance(requirement["values"].value, list):
            refusals.check_texts(requirement["values"], "a requirement's values")
        elif requirement["values"]:
            refusals.add("a requirement's values must be a list")
    for taint in node["taints"]:
        refusals.check_texts([taint["value"]], "a taint's value")
        if taint["effect"].text() not in TAINT_EFFECTS:
            refusals.add("every taint needs the effect NoSchedule, PreferNoSchedule or NoExecute")


def _check_durations(disruption: Value, node: Value, refusals: Refusals) -> None:
    may_be_never = [disruption["consolidateAfter"], disruption["expireAfter"], node["expireAfter"]]
    others = [node["terminationGracePeriod"], *(budget["duration"] for budget in disruption["budgets"])]
    for part in (*(each for each in may_be_never if each.text() != "Never"), *others):
        if part and not _DURATION.fullmatch(part.text()):
            refusals.add(f"{part.location[-1]} must be in whole hours, minutes or seconds, such as 720h or 1h30m")


def _check_policy(disruption: Value, is_beta: bool, refusals: Refusals) -> None:
    policies = ("WhenUnderutilized", "WhenEmpty") if is_beta else ("WhenEmptyOrUnderutilized", "WhenEmpty", "Balanced")
    policy, wait = disruption["consolidationPolicy"].text(policies[0]), disruption["consolidateAfter"].text()
    if policy not in policies:
        refusals.add(f"in its API version the consolidationPolicy must be {' or '.join(policies)}")
    elif is_beta and (not wait if policy == "WhenEmpty" else wait not in ("", "Never")):
        refusals.add("in v1beta1 consolidateAfter must be given with WhenEmpty, and only with it")
