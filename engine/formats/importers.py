"""How a system takes part in an import. It subclasses these parts in the `reading` module of its folder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..registry import Part
from ..scenario.model.cluster import Pool
from ..scenario.model.scenario import Scenario
from .found import Data, Found
from .values import Value


@dataclass(frozen=True)
class Reader:
    title: str
    """What it reads, for the list of files that can be imported: `KubeRay RayCluster`."""
    recognises: Callable[[dict[Any, Any]], bool]
    """Is given every document that is a mapping, with Kubernetes Lists unpacked. It must not raise."""
    read: Callable[[Value, Found], None]
    """Says in `found.report` what it read. Raises `ScenarioError`, through `Value.refuse`."""
    is_workload: bool = False
    """Workloads are read last, when the cluster's queues, pools and PriorityClasses are known."""
    stands_alone: bool = True
    """Whether such documents are worth an import that has no others."""


class Importer(Part):
    """The methods stand in the order in which an import calls them."""

    module = "reading"

    readers: tuple[Reader, ...] = ()
    guide: tuple[str, str] | None = None
    """For the Files page, in Markdown: what a person runs, and which of its files to import."""
    kubectl_get: tuple[str, ...] = ()
    """For the command that dumps a cluster: the arguments of each `kubectl get` that fetches the system's objects."""
    repeats_keys_beside: tuple[str, ...] = ()
    """A top-level key that marks a file in which the system takes the last value of a repeated key."""
    node_group_labels: tuple[str, ...] = ()
    """The node labels in which the system puts the name of a node's pool."""
    scheduler_settings: tuple[str, ...] = ()
    """The scheduler's settings that its queue configuration holds, even if only by leaving them out."""
    pools_share_a_file = True
    """Whether one file lists all of the autoscaler's pools, so that an export may add pools to it."""

    def document_in(self, file: str, text: str) -> Value | None:
        """For what one of the system's commands prints, which is neither YAML nor a table. A reader then takes it."""
        return None

    def before_workloads(self, found: Found) -> None:
        """Every document but the workloads has been read."""

    def queue_of_trace(self, label: str, place: Value, found: Found) -> Data:
        """For the chosen admission only: the settings of the jobs whose queue a trace calls so, or leaves empty."""
        return {}

    def after_workloads(self, found: Found) -> None:
        """Every document and table has been read."""

    def usual_cloud(self, found: Found) -> str:
        """The cloud from which the system's pools buy machines, if it has any in the files or the open scenario."""
        return ""

    def adjust_node_pool(self, pool: Data, selected: Collection[str], found: Found) -> None:
        """For a pool that was made from a list of nodes. `selected` are the labels that some job selects."""

    def after_node_groups(self, found: Found, labelled: Collection[str]) -> None:
        """The nodes have become pools. `labelled` are the pools whose nodes name their group in a label."""

    def after_merging(self, found: Found) -> None:
        """The open scenario's entries are in `found` too, without an origin."""

    def list_new_queues(self, found: Found) -> None:
        """For the chosen scheduler only: adds to `found.queues` what it makes of `found.queue_tree.created`."""

    def check_scenario(self, scenario: Scenario, found: Found) -> None:
        """Reports what shows only in the finished scenario."""

    def in_terms_of(self, new: Scenario, earlier: Scenario) -> Scenario:
        """Where a further file has moved the system's settings, an earlier import with its own in the same places."""
        return earlier


class NodeKind(NamedTuple):
    """Nodes that some queues' quota stands for."""

    name: str
    labels: dict[str, str]
    taints: list[str]
    quota: dict[str, float]
    queues: Collection[str]


class StandIns(Part):
    """What suits a system when an import has to make values up."""

    module = "reading"

    boot_time = 120.0

    def seconds_until_removal(self, scenario: Scenario, pool: Pool) -> float:
        """About how long the autoscaler keeps an idle node."""
        return 600

    def pool_selector(self, pool: Pool) -> dict[str, str]:
        """A label selector that only this pool's nodes meet, if the autoscaler labels them so."""
        return {}

    def node_kinds(self, scenario: Scenario) -> list[NodeKind]:
        """For an admission: the nodes to which it sends work."""
        return []

    def work(self, scenario: Scenario) -> list[Data]:
        """For an admission: jobs that show its queues at work."""
        return []

    def is_marker(self, resource: str) -> bool:
        """Whether the resource only marks a kind of node, so that made-up work should not ask for it."""
        return False


def of_kind(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """Recognises Kubernetes objects."""
    return lambda document: document.get("kind") in kinds
