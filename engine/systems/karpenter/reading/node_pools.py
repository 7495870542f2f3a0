"""Karpenter's NodePool, v1 and v1beta1, and the Provisioner that came before it."""

from typing import Any, Literal

from ....formats import Data, Found, Reader, Value
from ....formats.instance_types import SPOT_PRICES
from ....formats.resource_names import KUBERNETES_NAMES, counted_only
from ....formats.writing.spelling import taint_text
from ....machines import aws
from ....notation.durations import parse_duration
from ....notation.errors import quote
from ..settings import Requirement
from .node_classes import node_fields
from .requirements import AWS_PREFIX, is_unfilled, requirement_of
from .validation import check_node_pool, check_provisioner

Version = Literal["v1", "v1beta1", "v1alpha5"]

DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"
DO_NOT_CONSOLIDATE = "karpenter.sh/do-not-consolidate"
BOOT_TIME = "scalescope/boot-time"
OLD_POLICY = "WhenUnderutilized"

_PLACEHOLDER = "Labels, taints and requirements that hold a template's placeholder are left out."
_TYPE_KEYS = (aws.INSTANCE_TYPE, *(AWS_PREFIX + name for name in ("family", "category", "generation")))


def _recognises(document: dict[Any, Any]) -> bool:
    """Other products have a NodePool too."""
    group = str(document.get("apiVersion") or "karpenter")
    return document.get("kind") in ("NodePool", "Provisioner") and "karpenter" in group


def version_of(document: Value) -> Version:
    if document["kind"].text() == "Provisioner":
        return "v1alpha5"
    return "v1beta1" if document["apiVersion"].text().endswith("v1beta1") else "v1"


def node_path(version: Version, section: Literal["metadata", "spec"]) -> tuple[str, ...]:
    """A Provisioner has at the top of its spec what a NodePool has in its template."""
    return ("spec",) if version == "v1alpha5" else ("spec", "template", section)


def _read(document: Value, found: Found) -> None:
    version, spec = version_of(document), document["spec"]
    name = document["metadata"]["name"].text("default")
    node, metadata = document.at(*node_path(version, "spec")), document.at(*node_path(version, "metadata"))
    annotations = metadata["annotations"]
    tests = _requirements(node["requirements"], version, name, found)
    limits = spec["limits"]["resources"] if version == "v1alpha5" else spec["limits"]
    limits = counted_only(limits, KUBERNETES_NAMES, "In a NodePool", "limits nothing", name, found.report)
    labels = metadata["labels"].items()
    pool: Data = {
        "name": name,
        "requirements": [test.model_dump(exclude_defaults=True) for test in tests],
        "labels": {key: each.text() for key, each in labels if _is_filled(f"{key}: {each.value}", name, found)},
        "taints": [taint for taint in map(taint_of, node["taints"]) if _is_filled(taint, name, found)],
        "startup_taints": [each for each in map(taint_of, node["startupTaints"]) if _is_filled(each, name, found)],
        "boot_time": document["metadata"]["annotations"][BOOT_TIME].read(parse_duration),
        "weight": spec["weight"].integer() or None,
        "limits": limits.resources(),
        "do_not_disrupt": any(annotations[key].text() == "true" for key in (DO_NOT_DISRUPT, DO_NOT_CONSOLIDATE)),
        **(_time_to_live(spec) if version == "v1alpha5" else _disruption(spec["disruption"], node)),
    }
    if spec["replicas"]:
        pool["min"] = pool["max"] = spec["replicas"].integer()
        found.report.assumed("A static NodePool's nodes are of the cheapest type that it allows.", name)
    name = found.add_pool(document, pool)
    found.pools[name].data.update(node_fields(node, name, found))
    found.set_autoscaler(document, {"kind": "karpenter"})
    found.report.read(f"Each Karpenter {document['kind'].text()} in {document.source.file} becomes a pool.", name)
    if version == "v1alpha5":
        check_provisioner(spec, name, found.report)
    else:
        check_node_pool(document, name, version == "v1beta1", found.report)
    if node["startupTaints"]:
        found.report.assumed("A new node's start-up taints are removed when its boot time ends.", name)
    for key in document["metadata"]["annotations"].other_keys([BOOT_TIME]):
        if key.startswith("scalescope/"):
            found.report.warning(f"The annotation {quote(key)} is not read. A NodePool takes only {BOOT_TIME}.", name)


def _is_filled(text: str, pool: str, found: Found) -> bool:
    if is_unfilled(text):
        found.report.ignored(_PLACEHOLDER, f"{pool}: {text}")
    return not is_unfilled(text)


def taint_of(entry: Value) -> str:
    key, value = entry["key"].required("key: nvidia.com/gpu").text(), entry["value"].text()
    return taint_text(key, value, entry["effect"].text())


def _requirements(entries: Value, version: Version, pool: str, found: Found) -> list[Requirement]:
    tests = []
    for entry in entries:
        if test := requirement_of(entry):
            tests.append(test)
        else:
            found.report.ignored(_PLACEHOLDER, f"{pool}: {entry['key'].text()}")
    if version == "v1alpha5" and (defaults := _provisioner_defaults({test.key for test in tests})):
        found.report.assumed("A Provisioner gets AWS's defaults: on-demand, amd64, and category c, m or r.", pool)
        tests += defaults
    if not any(test.key == aws.CAPACITY_TYPE and "spot" not in test.values for test in tests):
        found.report.assumed(SPOT_PRICES)
    return tests


def _provisioner_defaults(keys: set[str]) -> list[Requirement]:
    usual = {"kubernetes.io/arch": "amd64", aws.CAPACITY_TYPE: "on-demand"}
    defaults = [Requirement(key=key, values=(value,)) for key, value in usual.items() if key not in keys]
    if keys.isdisjoint(_TYPE_KEYS):
        defaults.append(Requirement(key=f"{AWS_PREFIX}category", values=("c", "m", "r")))
        defaults.append(Requirement(key=f"{AWS_PREFIX}generation", operator="Gt", values=("2",)))
    return defaults


def _duration(part: Value) -> float | str | None:
    return "never" if part.text().lower() == "never" else part.duration() if part else None


def _disruption(disruption: Value, node: Value) -> Data:
    policy = disruption["consolidationPolicy"].text()
    budgets = [
        {
            "nodes": each["nodes"].text("10%"),
            "reasons": [reason.text() for reason in each["reasons"]],
            "schedule": each["schedule"].text() or None,
            "duration": _duration(each["duration"]),
        }
        for each in disruption["budgets"]
    ]
    return {
        "consolidation_policy": None if policy in ("", OLD_POLICY) else policy,
        "consolidate_after": _duration(disruption["consolidateAfter"]),
        "budgets": None if disruption["budgets"].value is None else budgets,
        "expire_after": _duration(node["expireAfter"] or disruption["expireAfter"]),
        "termination_grace_period": _duration(node["terminationGracePeriod"]),
    }


def _time_to_live(spec: Value) -> Data:
    """What a Provisioner does not switch on is off."""
    empty, expired = spec["ttlSecondsAfterEmpty"], spec["ttlSecondsUntilExpired"]
    settings: Data = {"expire_after": expired.duration() if expired else "never"}
    if spec["consolidation"]["enabled"].flag():
        return settings
    return settings | {"consolidation_policy": "WhenEmpty", "consolidate_after": empty.duration() if empty else "never"}


NODE_POOLS = Reader("Karpenter NodePool or Provisioner", _recognises, _read)
