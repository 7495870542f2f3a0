"""Gives the pools of an import the sizes and priorities of Cluster Autoscaler's node groups."""

import re
from collections.abc import Collection, Mapping

from ....formats import Data, Entry, Found, Value
from ....formats.instance_types import known_types
from ....notation.errors import quote
from ....notation.fields import FOR_PEOPLE
from ....registry import NO_AUTOSCALER
from .configuration import Configuration, NodeGroup
from .pods import PREFIX

_GKE_POOL = "cloud.google.com/gke-nodepool"
_CONTROL_PLANE = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_STATUS = "kubectl get configmap cluster-autoscaler-status -n kube-system -o yaml"
_LEAST_STAND_IN_MAX = 10
_LOWEST_PRIORITY = -1
_MOST_REPEATS, _MOST_OPTIONS = 3, 8
"""Python's patterns backtrack and Go's do not, so only simple ones are safe to try."""


def pool_of(group: str, pools: Collection[str]) -> str | None:
    """Clouds name a group after its pool, as in eks-workers-1a2b. The longest name that is found in it counts."""
    words = f"-{_dashed(group.rpartition('/')[2])}-"
    return (
        group
        if group in pools
        else max((name for name in pools if f"-{_dashed(name)}-" in words), key=len, default=None)
    )


def _dashed(name: str) -> str:
    return re.sub(r"[._/]", "-", name.lower())


def mark_nodes(found: Found) -> None:
    """What the nodes themselves say, which holds if the scenario is given this autoscaler later."""
    marked = {
        node.name
        for node in found.nodes
        if node.name and node.origin["metadata"]["annotations"][f"{PREFIX}scale-down-disabled"].text() == "true"
    }
    for pool in (entry.data for entry in found.pools.values()):
        if disabled := [node["name"] for node in pool.get("nodes", ()) if node["name"] in marked]:
            pool["scale_down_disabled"] = disabled
        if _GKE_POOL in pool.get("labels", ()) and len(pool.get("zones", ())) > 1:
            pool["group_per_zone"] = True


def size_node_groups(found: Found, labelled: Collection[str]) -> None:
    """`labelled` are the pools whose nodes have the label of a cloud's node group."""
    configuration = found.shared(Configuration)
    if configuration.origin is None and not configuration.priorities:
        return
    from_nodes = dict(found.pools)
    pools = _opened_pools(found) | from_nodes
    groups: dict[str, list[NodeGroup]] = {}
    listed = [each for each in configuration.groups.values() if not (each.is_prefix and configuration.reported)]
    for group in (configuration.reported | {each.name: each for each in listed}).values():
        for name in _pools_of(group, pools) or [_add_empty_pool(group, found)]:
            groups.setdefault(name, []).append(group)
    for name, own in groups.items():
        _size(found.pools.setdefault(name, pools.get(name) or found.pools[name]).data, own, found)
    others = {name: entry.data for name, entry in from_nodes.items() if name not in groups}
    if configuration.origin is not None:
        _size_other_pools(others, labelled, found)
    _prioritise(pools | found.pools, groups, found)


def _opened_pools(found: Found) -> dict[str, Entry]:
    """Those that stay beside the files' own, as entries that can take their place."""
    opened = found.opened
    if not opened or opened.node_autoscaler not in (NO_AUTOSCALER, found.node_autoscaler):
        return {}
    real = (pool for pool in opened.pools if f"pools[{pool.name}]" not in opened.stand_ins)
    return {
        pool.name: Entry(pool.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE), None) for pool in real
    }


def _pools_of(group: NodeGroup, pools: Mapping[str, Entry]) -> list[str]:
    """Google Cloud shortens a pool's name in its groups' names, but its nodes are named after their group."""
    start = group.name.rpartition("/")[2].removesuffix("grp") if group.is_prefix or group.name.endswith("-grp") else ""
    by_nodes = [
        name
        for name, pool in (pools.items() if start else ())
        if any(node["name"].startswith(start) for node in pool.data.get("nodes", ()))
    ]
    return by_nodes or list(filter(None, [pool_of(group.name, pools)]))


def _add_empty_pool(group: NodeGroup, found: Found) -> str:
    machine = group.machine_type if group.machine_type in known_types(found) else None
    initial = 0 if found.nodes else None
    name = found.add_pool(
        group.origin, {"name": group.name.rpartition("/")[2], "machine_type": machine, "initial": initial}
    )
    found.report.ignored("The files have no node of some node groups, so their labels and taints are not known.", name)
    return name


def _size(pool: Data, groups: list[NodeGroup], found: Found) -> None:
    present = pool.get("initial", len(pool.get("nodes", ())))
    zones = len(pool.get("zones", ())) if groups[0].is_prefix and pool.get("group_per_zone") else 1
    least, most = zones * sum(each.min for each in groups), zones * sum(each.max for each in groups)
    if present > most:
        found.report.assumed("A node group has more nodes than its max, so the max is raised to match.", pool["name"])
    pool |= {"min": least, "max": max(most, present)} | ({"initial": present} if present else {})
    if groups[1:]:
        pool["group_per_zone"] = len(pool.get("zones", ())) > 1
        found.report.assumed("A pool has several node groups, so their sizes are added up.", pool["name"])
    found.report.read("Each node group gives a pool its min and max.", pool["name"])


def _size_other_pools(pools: Mapping[str, Data], labelled: Collection[str], found: Found) -> None:
    configuration = found.shared(Configuration)
    for name, pool in pools.items():
        is_worker = name in labelled or not (labelled or any(key in pool["labels"] for key in _CONTROL_PLANE))
        if configuration.discovers and not configuration.reported and is_worker:
            pool |= {"min": 0, "max": max(2 * pool["initial"], _LEAST_STAND_IN_MAX)}
            found.stand_ins += [f"pools[{name}].min", f"pools[{name}].max"]
            found.report.assumed(
                "Auto-discovery takes each group's sizes from the cloud, so a pool may shrink to 0 and grow to twice "
                f"its size, or to {_LEAST_STAND_IN_MAX}. For the real sizes, also import the output of {_STATUS}.",
                name,
            )
        else:
            found.report.assumed("A pool that is none of Cluster Autoscaler's node groups keeps its size.", name)


def _prioritise(pools: Mapping[str, Entry], groups: Mapping[str, list[NodeGroup]], found: Found) -> None:
    patterns = [
        (priority, pattern)
        for priority, text in found.shared(Configuration).priorities
        if priority >= _LOWEST_PRIORITY and (pattern := _pattern(text, found))
    ]
    if not patterns:
        return
    if not pools:
        found.report.ignored("The priority expander's patterns match no pool. Import the nodes with them.")
    unmatched = min(min(priority for priority, _ in patterns) - 1, 0)
    for name, entry in pools.items():
        names = [group.name for group in groups.get(name, ())] or [name]
        matching = [priority for priority, pattern in patterns if any(pattern.search(each[:253]) for each in names)]
        found.pools.setdefault(name, entry).data["priority"] = max(matching, default=unmatched)
        found.report.read("The priority expander's patterns give the pools their priorities.", name)
        if name not in groups:
            found.report.assumed("A pool's name stands for that of its node group in those patterns.", name)


def _pattern(part: Value, found: Found) -> re.Pattern[str] | None:
    text = part.text().removeprefix(".*") if not part.text().startswith(".*?") else part.text()
    repeats, options = len(re.findall(r"[*+{]", text.removesuffix(".*"))), text.count("?") + text.count("(")
    if repeats > _MOST_REPEATS or options > _MOST_OPTIONS or re.search(r"\)[*+{]", text):
        found.report.ignored(
            "A pattern of the priority expander is too complex to try, so it is left out.", part.text()
        )
        return None
    try:
        return re.compile(text)
    except (re.error, OverflowError):
        raise part.refuse(f"{quote(part.text())} is not a regular expression. Write it like .*spot.*") from None
