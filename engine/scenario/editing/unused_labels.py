"""Imported labels can be private, such as a node's owner, so links and reports carry only those that the run uses."""

import re
from collections.abc import Collection, Iterable
from typing import TypeVar

from ..model.child_clusters import SECTION, ChildCluster
from ..model.children import Child, children_of
from ..model.cluster import ListedNode, Pool
from ..model.pods import HOSTNAME, ZONE
from ..model.pool_machines import machines
from ..model.scenario import Scenario
from ..model.workload import Job
from .labels_in_use import Mention, node_label_mentions, node_labels, pod_label_mentions, pod_labels
from .system_part import Editing

_Labelled = TypeVar("_Labelled", Pool, ListedNode, Job)


def without_unused_labels(scenario: Scenario, *compared: Scenario) -> Scenario:
    """A copy for a link or a report, which runs the same. Labels that the user wrote stay.

    Scenarios that are `compared` with it keep the same labels, so that no difference appears between them.
    """
    if not (imported := scenario.imported_labels):
        return scenario
    off_nodes, off_pods = set(imported), set(imported)
    for each in (scenario, *compared):
        off_nodes -= _named(each, node_label_mentions(each), off_nodes) | _read_by_systems(each, off_nodes)
        off_pods -= _named(each, pod_label_mentions(each), off_pods)
    left = {key for key, _ in node_labels(scenario)} - off_nodes | {key for key, _ in pod_labels(scenario)} - off_pods
    children = tuple(_without_unselected(child, scenario, compared) for child in children_of(scenario).values())
    left |= {key for entry in children for pool in dict(entry)["pools"] for key in pool.labels}
    kept = tuple(key for key in imported if key in left)
    pools = tuple(
        _without(pool, off_nodes).model_copy(update={"nodes": tuple(_without(node, off_nodes) for node in pool.nodes)})
        for pool in scenario.pools
    )
    jobs = tuple(_without(job, off_pods) for job in scenario.jobs)
    if (pools, jobs, children, kept) == (scenario.pools, scenario.jobs, scenario.ray_clusters, imported):
        return scenario
    # What a switch of autoscaler has set aside holds copies of the pools, with their labels.
    sections = {"pools": pools, "jobs": jobs, SECTION: children}
    return scenario.model_copy(update={**sections, "imported_labels": kept, "set_aside": {}})


def _without_unselected(child: Child, scenario: Scenario, compared: Iterable[Scenario]) -> ChildCluster:
    """Only a child cluster's own tasks can select the labels of its pools."""
    unused = set(scenario.imported_labels or ())
    for each in (scenario, *compared):
        if namesake := children_of(each).get(child.name):
            unused -= _named(each, node_label_mentions(namesake.scenario), unused)
    pools = tuple(_without(pool, unused) for pool in dict(child.entry)["pools"])
    return child.entry.model_copy(update={"pools": pools})


def _without(entry: _Labelled, keys: Collection[str]) -> _Labelled:
    labels = {key: value for key, value in entry.labels.items() if key not in keys}
    return entry if len(labels) == len(entry.labels) else entry.model_copy(update={"labels": labels})


def _named(scenario: Scenario, mentions: Iterable[Mention], keys: Iterable[str]) -> set[str]:
    """The labels that a rule names, or that a slider sets or may come to select."""
    paths = tuple(slider.path.removesuffix("]") for slider in scenario.sliders)
    values = " ".join(str(value) for slider in scenario.sliders for value in slider.values)
    words = set(re.findall(r"[\w./-]+", values))
    on_sliders = (key for key in keys if key in words or any(path.endswith((f".{key}", f"[{key}")) for path in paths))
    return {*(mention.key for mention in mentions), *on_sliders}


def _read_by_systems(scenario: Scenario, keys: Iterable[str]) -> set[str]:
    """Where a node is, the labels that tell which of its pool's machines it is, and those that a system reads."""
    bare = (pool.model_copy(update={"labels": {}}) for pool in scenario.pools if pool.nodes)
    of_machines = {key for pool in bare for machine in machines(scenario, pool) for key in machine.labels}
    parts = [Editing.of(policy) for policy in scenario.policies]
    read = (key for key in keys if any(part.reads_node_label(scenario, key) for part in parts))
    return {ZONE, HOSTNAME, *of_machines, *read}
