"""Nodes that are booting at 0s. An import would keep them not ready for ever, so they are launched again."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from ..formats import Data, Value
from ..importing.node_groups import PASSING_TAINTS
from ..kubernetes.manifests.objects import controller_of
from ..kubernetes.manifests.pod_status import has_ended
from ..notation.errors import ScenarioError
from ..notation.phrases import some_of
from ..scenario.model.scenario import Scenario
from .entries import Document
from .observed.nodes import is_ready
from .observed.pods import TIED_TO_NODES
from .trimming.kinds import NODES, PODS
from .values import value_of

_LONGEST_BOOT = timedelta(minutes=15)
"""Karpenter and Cluster Autoscaler both give up on a new node after this long."""


def _of_kind(kind: str, documents: Iterable[Document]) -> Iterator[Value]:
    return (value_of(each) for each in documents if each.get("kind") == kind)


def _is_tied(pod: Value) -> bool:
    return (owner := controller_of(pod)) is not None and owner.kind in TIED_TO_NODES


def booting_nodes(documents: Collection[Document], now: datetime) -> dict[str, Document]:
    """By name: those that are new, are not ready, and have no pods but their own DaemonSets'."""
    found = {}
    for node in _of_kind(NODES.kind, documents):
        with suppress(ScenarioError, ValueError, TypeError):  # The import says what is wrong with a malformed object.
            created = datetime.fromisoformat(node["metadata"]["creationTimestamp"].text())
            if not is_ready(node) and now - created < _LONGEST_BOOT:
                found[node["metadata"]["name"].text()] = node.value
    for pod in _of_kind(PODS.kind, documents) if found else ():
        with suppress(ScenarioError):
            if not (_is_tied(pod) or has_ended(pod)):
                found.pop(pod["spec"]["nodeName"].text(), None)
    return found


def without_booting(documents: Collection[Document], booting: Collection[str]) -> list[Document]:
    """Also without the DaemonSets' pods of those nodes, and those that linger after their node has left."""
    nodes: dict[str, Document] = {}
    for node in _of_kind(NODES.kind, documents):
        with suppress(ScenarioError):
            nodes[node["metadata"]["name"].text()] = node.value
    left_out = {id(nodes[name]) for name in booting}
    for pod in _of_kind(PODS.kind, documents) if nodes else ():
        with suppress(ScenarioError):
            if (on := pod["spec"]["nodeName"].text()) and (on in booting or on not in nodes) and _is_tied(pod):
                left_out.add(id(pod.value))
    return [each for each in documents if id(each) not in left_out]


def as_example(node: Document) -> Document:
    """It shows the import what its pool's nodes are like, and is cordoned so as to take no pod. `take_out` follows."""
    value = value_of(node)
    status = {key: part.value for key, part in value["status"].items() if key != "conditions"}
    taints = [each.value for each in value["spec"]["taints"] if not each["key"].text().startswith(PASSING_TAINTS)]
    return node | {"spec": {"taints": taints, "unschedulable": True}, "status": status}


def take_out(node: str, pool: Data) -> None:
    pool["nodes"] = [each for each in pool["nodes"] if each["name"] != node]
    pool["initial"] = len(pool["nodes"])
    if pool.get("min", 0) == pool.get("max"):
        pool["min"] = pool["max"] = pool["initial"]


def resize(data: Data, pool: Data, at: float, to: int) -> None:
    """Beside an autoscaler, an import gives the other pools their present size as a max."""
    if pool.get("max") is not None:
        pool["max"] = max(pool["max"], to)
    data.setdefault("actions", []).append({"at": at, "do": "scale", "pool": pool["name"], "to": to})


def fixed_pools(scenario: Scenario) -> set[str]:
    """Those that no modelled autoscaler resizes."""
    return {pool.name for pool in scenario.pools if not scenario.autoscaler.scales or pool.min == pool.max}


def booting_sentence(names: Iterable[str]) -> str:
    return (
        f"Nodes that were still booting at 0s ({some_of(sorted(names))}) are launched again, and take their pool's "
        "whole boot time. An autoscaler launches them only if it needs them."
    )
