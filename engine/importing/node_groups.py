"""From a list of nodes to pools: those of their node groups or NodePools, or else of nodes that are alike."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from ..formats import Data, Entry, Found, Importer, Node
from ..formats.found import GPU_MODEL_LABEL, POOL_LABEL, SCALESCOPE_POOL
from ..formats.instance_types import known_types
from ..kubernetes.manifests.placement import selected_node_labels
from ..machines.aws import CAPACITY_TYPE, INSTANCE_TYPE
from ..notation.fields import FOR_PEOPLE
from ..notation.phrases import counted
from ..notation.taints import UNSCHEDULABLE
from ..registry import Feature, parts
from ..scenario.model.pods import HOSTNAME, ZONE
from ..scenario.model.pool_machines import PODS

_OWNER_LABELS = tuple(label for system in parts(Importer) for label in system.node_group_labels)
GROUP_LABELS = (
    SCALESCOPE_POOL,
    *_OWNER_LABELS,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",
    POOL_LABEL,
)
OLD_INSTANCE_TYPE = "beta.kubernetes.io/instance-type"
SPOT_LABELS = {
    CAPACITY_TYPE: "spot",
    "eks.amazonaws.com/capacityType": "SPOT",
    "cloud.google.com/gke-spot": "true",
    "cloud.google.com/gke-preemptible": "true",
    "kubernetes.azure.com/scalesetpriority": "spot",
}
_SELDOM_SELECTED = re.compile(
    r"si[./]|beta\.|failure-domain\.|feature\.node\.|k8s\.io/|nvidia\.com/(?!gpu\.product)|kubernetes\.io/hostname"
)
"""A pool of nodes without names keeps these labels only if a job selects them."""
PASSING_TAINTS = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "DeletionCandidateOfClusterAutoscaler",
    "ToBeDeletedByClusterAutoscaler",
)
"""They tell of one node's state, so the new nodes of its pool do not get them."""


def group_nodes(found: Found) -> None:
    opened = [job.model_dump() for job in found.opened.jobs] if found.opened and found.nodes else []
    selected = selected_node_labels([*opened, *(job.data for job in found.jobs.values())])
    known = known_types(found)
    groups: dict[object, list[Node]] = {}
    for node in found.nodes:
        if not found.keeps_node_names:
            cordon = (UNSCHEDULABLE,) if node.unschedulable else ()
            node = replace(node, name="", taints=(*node.taints, *cordon))
        if owner := _owner(node, found):
            owner.data.setdefault("nodes", []).append(_listed(node, owner.data, known))
            found.report.read("The nodes that a NodePool launched are its nodes at the start.", owner.data["name"])
        else:
            groups.setdefault(_kind_of_node(node, selected), []).append(node)
    labelled = []
    for nodes in groups.values():
        pool = _pool(nodes, selected, known)
        if found.autoscaler_has(Feature.AUTOSCALER):
            pool["min"] = pool["max"] = pool["initial"]
        for system in parts(Importer):
            system.adjust_node_pool(pool, selected, found)
        if nodes[0].name:
            pool["nodes"] = [_listed(node, pool, known) for node in nodes]
        if pool["name"] in found.pools:
            pool["name"] += "-spot" if pool["spot"] else f"-{_size_name(pool['resources'])}"
        name = found.add_pool(nodes[0].origin, pool)
        if any(key in nodes[0].labels for key in GROUP_LABELS):
            labelled.append(name)
    if groups:
        total = sum(node.count for nodes in groups.values() for node in nodes)
        found.report.read(f"The import groups {counted(total, 'node')} into {counted(len(groups), 'pool')}.")
    for system in parts(Importer):
        system.after_node_groups(found, labelled)


def _owner(node: Node, found: Found) -> Entry | None:
    """The pool, of the files or of the open scenario, for which an autoscaler chose this node."""
    name = next((node.labels[key] for key in _OWNER_LABELS if key in node.labels), "")
    if not (node.name and found.autoscaler_has(Feature.MACHINE_CHOICE)):
        return None
    if name not in found.pools and found.opened and found.opened.node_autoscaler is found.node_autoscaler:
        for pool in (pool for pool in found.opened.pools if pool.name == name):
            data = pool.model_dump(mode="json", exclude_defaults=True, exclude={"nodes", "initial"}, context=FOR_PEOPLE)
            found.pools[name] = Entry(data, None)
    return found.pools.get(name)


def _is_spot(node: Node) -> bool:
    return any(node.labels.get(key) == value for key, value in SPOT_LABELS.items())


def _machine_type(node: Node) -> str:
    return (node.labels.get(INSTANCE_TYPE) or node.labels.get(OLD_INSTANCE_TYPE, "")).lower()


def _lasting_taints(node: Node) -> list[str]:
    return sorted(taint for taint in node.taints if not (node.name and taint.startswith(PASSING_TAINTS)))


def _kind_of_node(node: Node, selected: Collection[str]) -> object:
    """A named node keeps its own labels, taints and size, so these need not set its pool apart."""
    group = *map(node.labels.get, GROUP_LABELS), _is_spot(node), bool(node.name)
    if node.name and (SCALESCOPE_POOL in node.labels or (any(group[:-2]) and _machine_type(node))):
        return group
    # The memory that nodes of one type report differs by a few pages.
    amounts = {key: f"{amount:.3g}" if key == "memory" else amount for key, amount in node.resources.items()}
    amounts.pop("ephemeral-storage", None)
    labels = [node.labels.get(key) for key in (GPU_MODEL_LABEL, *(() if node.name else sorted(selected)))]
    return *group, *sorted(amounts.items()), _machine_type(node), *labels, *_lasting_taints(node)


def _pool(nodes: list[Node], selected: Collection[str], known: Collection[str]) -> Data:
    """Its new nodes are like those of its commonest machine type."""
    first, ((machine, _),) = nodes[0], Counter(map(_machine_type, nodes)).most_common(1)
    usual = [node.resources for node in nodes if _machine_type(node) == machine]
    names = dict.fromkeys(name for each in usual for name in each)
    resources = {name: min(each[name] for each in usual if name in each) for name in names}
    labels = {
        key: value
        for key, value in first.labels.items()
        if (key not in (HOSTNAME, ZONE) if first.name else key in selected or not _SELDOM_SELECTED.match(key))
        and all(node.labels.get(key) == value for node in nodes)
    }
    zones = [node.labels.get(ZONE, "") for node in nodes if node.name]
    name = next((first.labels[key] for key in (*GROUP_LABELS, INSTANCE_TYPE) if first.labels.get(key)), "")
    return {
        "name": name or "-".join(filter(None, [first.labels.get(GPU_MODEL_LABEL), _size_name(resources)])),
        "resources": resources,
        "machine_type": machine if machine in known else None,
        "initial": sum(node.count for node in nodes),
        "labels": labels,
        "taints": [taint for taint in _lasting_taints(first) if all(taint in node.taints for node in nodes)],
        "spot": _is_spot(first),
        "zones": sorted(set(zones)) if all(zones) else [],
    }


def _listed(node: Node, pool: Data, known: Collection[str]) -> Data:
    """What the node does not share with its pool. A machine type must not give it devices that it lacks."""
    machine, shared = _machine_type(node), pool.get("labels", {}) | {HOSTNAME: node.name}
    is_as_its_pool = node.resources == pool.get("resources") and not pool.get("machine_type") and machine not in known
    return {
        "name": node.name,
        "labels": {key: value for key, value in node.labels.items() if shared.get(key) != value},
        "taints": [taint for taint in node.taints if taint not in pool.get("taints", ())],
        "unschedulable": node.unschedulable,
        "machine_type": machine if machine in known and machine != pool.get("machine_type") else None,
        "resources": {} if is_as_its_pool else node.resources,
    }


def _size_name(resources: dict[str, float]) -> str:
    sizes = [
        f"{amount / 2**30:.0f}Gi" if name == "memory" else f"{amount:g}{name}"
        for name in ("gpu", "cpu", "memory")
        if (amount := resources.get(name))
    ]
    return "-".join(sizes) or next((name for name in resources if name != PODS), "nodes")
