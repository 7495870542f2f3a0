"""PriorityClasses and Nodes."""

from ...formats import Found, Node, Reader, Value
from ...formats.importers import of_kind
from ...formats.resource_names import schedulable
from ...formats.writing.spelling import taint_text
from .pods import Manifests, name_of

_TEMPORARY_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "DeletionCandidateOfClusterAutoscaler")


def _read_priority_class(document: Value, found: Found) -> None:
    name, classes = name_of(document), found.shared(Manifests).priority_classes
    document["value"].required("value: 1000").integer()
    classes[name] = document
    if document["globalDefault"].flag():
        classes[""] = document
    found.report.read("PriorityClasses give their priority to the workloads of this import only.", name)


def _read_node(node: Value, found: Found) -> None:
    name, status = name_of(node), node["status"]
    size = (status["allocatable"] or status["capacity"]).required("the whole output of kubectl get nodes -o yaml")
    is_ready = all(
        each["status"].text().lower() == "true" for each in status["conditions"] if each["type"].text() == "Ready"
    )
    resources = schedulable(size.resources())
    if node["spec"]["unschedulable"].flag() or not is_ready or not resources:
        found.report.ignored("Nodes that are cordoned, not ready or without resources are left out.", name)
        return
    taints = [
        taint_text(taint["key"].text(), taint["value"].text())
        for taint in node["spec"]["taints"]
        if taint["effect"].text() != "PreferNoSchedule" and not taint["key"].text().startswith(_TEMPORARY_TAINTS)
    ]
    found.add_node(Node(node, resources, node["metadata"]["labels"].texts(), tuple(sorted(set(taints)))))


READERS = (
    Reader("PriorityClasses", of_kind("PriorityClass"), _read_priority_class),
    Reader("kubectl get nodes or pods, as JSON or YAML", of_kind("Node"), _read_node),
)
