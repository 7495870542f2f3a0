"""From a list of nodes to pools of nodes that are alike."""

import re

from ..formats import Data, Found, Importer, Node
from ..formats.found import GPU_MODEL_LABEL, POOL_LABEL
from ..machines.aws import CAPACITY_TYPE, INSTANCE_TYPE
from ..machines.catalogue import catalogue
from ..notation.phrases import counted
from ..registry import Feature, parts
from ..scenario.model.pool_machines import PODS
from ..scenario.model.scenario import Scenario

_GROUP_LABELS = (
    *(label for system in parts(Importer) for label in system.node_group_labels),
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",
    POOL_LABEL,
)
_SPOT_LABELS = {
    CAPACITY_TYPE: "spot",
    "eks.amazonaws.com/capacityType": "SPOT",
    "cloud.google.com/gke-spot": "true",
    "kubernetes.azure.com/scalesetpriority": "spot",
}
_SELDOM_SELECTED = re.compile(
    r"si[./]|beta\.|failure-domain\.|feature\.node\.|k8s\.io/|nvidia\.com/(?!gpu\.product)|kubernetes\.io/hostname"
)
"""A pool keeps these labels only if a job selects them."""


def group_nodes(found: Found) -> None:
    selected = {key for job in found.jobs.values() for key in job.data.get("label_selector", ())}
    selected.update(key for job in (found.opened.jobs if found.opened else ()) for key in job.label_selector)
    distinguishing = sorted({*selected, *_GROUP_LABELS, *_SPOT_LABELS, INSTANCE_TYPE, GPU_MODEL_LABEL})
    groups: dict[object, list[Node]] = {}
    for node in found.nodes:
        # The memory that nodes of one type report differs by a few pages.
        size = sorted((key, f"{amount:.3g}" if key == "memory" else amount) for key, amount in node.resources.items())
        groups.setdefault((*size, *map(node.labels.get, distinguishing), node.taints), []).append(node)
    known = catalogue(found.opened or Scenario())
    for nodes in groups.values():
        pool = _pool(nodes, selected)
        if found.autoscaler_has(Feature.AUTOSCALER):
            pool["min"] = pool["max"] = pool["initial"]
        if (machine := nodes[0].labels.get(INSTANCE_TYPE, "").lower()) in known:
            pool["machine_type"] = machine
        for system in parts(Importer):
            system.adjust_node_pool(pool, selected, found)
        if pool["name"] in found.pools:
            pool["name"] += f"-{_size_name(pool['resources'])}"
        found.add_pool(nodes[0].origin, pool)
    if groups:
        total = sum(node.count for nodes in groups.values() for node in nodes)
        found.report.read(f"The import groups {counted(total, 'node')} into {counted(len(groups), 'fixed pool')}.")


def _pool(nodes: list[Node], selected: set[str]) -> Data:
    first, count = nodes[0], sum(node.count for node in nodes)
    resources = {name: min(node.resources[name] for node in nodes) for name in first.resources}
    labels = {
        key: value
        for key, value in first.labels.items()
        if (key in selected or not _SELDOM_SELECTED.match(key)) and all(node.labels.get(key) == value for node in nodes)
    }
    name = next((first.labels[key] for key in (*_GROUP_LABELS, INSTANCE_TYPE) if first.labels.get(key)), "")
    return {
        "name": name or "-".join(filter(None, [first.labels.get(GPU_MODEL_LABEL), _size_name(resources)])),
        "resources": resources,
        "initial": count,
        "labels": labels,
        "taints": first.taints,
        "spot": any(first.labels.get(key) == value for key, value in _SPOT_LABELS.items()),
    }


def _size_name(resources: dict[str, float]) -> str:
    sizes = [
        f"{amount / 2**30:.0f}Gi" if name == "memory" else f"{amount:g}{name}"
        for name in ("gpu", "cpu", "memory")
        if (amount := resources.get(name))
    ]
    return "-".join(sizes) or next((name for name in resources if name != PODS), "nodes")
