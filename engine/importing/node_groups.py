"""From a list of nodes to pools of nodes that are alike."""

import math
import re

from ..formats.found import Data, Found, Node
from ..machines.aws import CAPACITY_TYPE, INSTANCE_TYPE
from ..machines.catalogue import catalogue
from ..notation.phrases import counted
from ..scenario.model.pool_machines import PODS
from ..scenario.model.scenario import Scenario

GPU_MODEL = "model"
"""The label that a table's GPU model goes under."""
GROUP = "pool"
"""The label that a table's own grouping goes under."""

_NODE_POOL_LABELS = ("karpenter.sh/nodepool", "karpenter.sh/provisioner-name")
_GROUP_LABELS = (
    *_NODE_POOL_LABELS,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",
    GROUP,
)
_SPOT_LABELS = {
    CAPACITY_TYPE: "spot",
    "eks.amazonaws.com/capacityType": "SPOT",
    "cloud.google.com/gke-spot": "true",
    "kubernetes.azure.com/scalesetpriority": "spot",
}
_SELDOM_SELECTED = re.compile(r"si[./]|beta\.|failure-domain\.|feature\.node\.|k8s\.io/|nvidia\.com/(?!gpu\.product)")
_OF_ONE_NODE = re.compile(r"kubernetes\.io/hostname|karpenter\.sh/(?!capacity-type)")
"""Kept only if a job selects them, and never under Karpenter, which keeps them to itself."""
_NOT_MODELLED = re.compile(r"ephemeral-storage|attachable-volumes-")


def schedulable(resources: dict[str, float]) -> dict[str, float]:
    """Without disks, which catalogue machines and stand-ins do not have, and without what is zero."""
    return {name: amount for name, amount in resources.items() if amount and not _NOT_MODELLED.match(name)}


def group_nodes(found: Found) -> None:
    selected = {key for job in found.jobs.values() for key in job.data.get("label_selector", ())}
    selected.update(key for job in (found.into.jobs if found.into else ()) for key in job.label_selector)
    telling = sorted({*selected, *_GROUP_LABELS, *_SPOT_LABELS, INSTANCE_TYPE, GPU_MODEL})
    groups: dict[object, list[Node]] = {}
    for node in found.nodes:
        owner = next((node.labels[key] for key in _NODE_POOL_LABELS if key in node.labels), "")
        if owner in found.pools:
            found.report.assumed("Nodes that a NodePool launched are left out: Karpenter buys them anew.", owner)
            continue
        # The memory that nodes of one type report differs by a few pages.
        size = sorted(
            (name, f"{amount:.3g}" if name == "memory" else amount) for name, amount in node.resources.items()
        )
        groups.setdefault((*size, *map(node.labels.get, telling), node.taints), []).append(node)
    known = catalogue(found.into or Scenario())
    for nodes in groups.values():
        pool = _pool(nodes, found.autoscaler_kind, selected)
        if (machine := nodes[0].labels.get(INSTANCE_TYPE, "").lower()) in known:
            pool["machine_type"] = machine
        if found.autoscaler_kind == "ray" and any(amount % 1 for amount in pool["resources"].values()):
            pool["resources"] = {name: math.ceil(amount) for name, amount in pool["resources"].items()}
            found.report.assumed("Under Ray's autoscaler a node's resources are rounded up.", pool["name"])
        if pool["name"] in found.pools:
            pool["name"] += f"-{_size_name(pool['resources'])}"
        found.add_pool(nodes[0].origin, pool)
    if groups:
        total = sum(node.count for nodes in groups.values() for node in nodes)
        found.report.read(f"{counted(total, 'node')}, as {counted(len(groups), 'pool')} of fixed size.")


def _pool(nodes: list[Node], autoscaler: str, selected: set[str]) -> Data:
    first, count = nodes[0], sum(node.count for node in nodes)
    resources = {name: min(node.resources[name] for node in nodes) for name in first.resources}
    labels = {
        key: value
        for key, value in first.labels.items()
        if (key in selected or not _SELDOM_SELECTED.match(key))
        and not (_OF_ONE_NODE.match(key) and (autoscaler == "karpenter" or key not in selected))
        and all(node.labels.get(key) == value for node in nodes)
    }
    name = next((first.labels[key] for key in (*_GROUP_LABELS, INSTANCE_TYPE) if first.labels.get(key)), "")
    return {
        "name": name or "-".join(filter(None, [first.labels.get(GPU_MODEL), _size_name(resources)])),
        "resources": resources,
        "initial": count,
        **({} if autoscaler == "none" else {"min": count, "max": count}),
        "labels": labels,
        "taints": first.taints,
        "spot": any(first.labels.get(key) == value for key, value in _SPOT_LABELS.items()),
    }


def _size_name(resources: dict[str, float]) -> str:
    parts = [
        f"{amount / 2**30:.0f}Gi" if name == "memory" else f"{amount:g}{name}"
        for name in ("gpu", "cpu", "memory")
        if (amount := resources.get(name))
    ]
    return "-".join(parts) or next((name for name in resources if name != PODS), "nodes")
