"""What pods are scheduled by and onto: PriorityClasses, Namespaces and Nodes."""

from ...formats.documents import embedded
from ...formats.found import Found, Node, PriorityClass, Reader, of_kind
from ...formats.placement import Namespace
from ...formats.values import Value
from ...importing.node_groups import schedulable
from .applications import YUNIKORN
from .pods import name_of

_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "DeletionCandidateOfClusterAutoscaler")


def _read_priority_class(document: Value, found: Found) -> None:
    name = name_of(document)
    found.priority_classes[name] = PriorityClass(
        document["value"].required("value: 1000").whole(),
        document["metadata"]["annotations"][f"{YUNIKORN}allow-preemption"].text() != "false",
        document["preemptionPolicy"].text() != "Never",
    )
    if document["globalDefault"].flag():
        found.priority_classes[""] = found.priority_classes[name]
    found.report.read("PriorityClasses, for the workloads of this import only.", name)


def _read_namespace(document: Value, found: Found) -> None:
    name, annotations = name_of(document), document["metadata"]["annotations"]
    older = {
        key: part.quantity(key) for key in ("cpu", "memory") if (part := annotations[f"{YUNIKORN}namespace.max.{key}"])
    }
    settings = {
        "max": embedded(annotations[f"{YUNIKORN}namespace.quota"]).resources() or older,
        "guaranteed": embedded(annotations[f"{YUNIKORN}namespace.guaranteed"]).resources(),
        "max_applications": annotations[f"{YUNIKORN}namespace.maxApps"].whole(),
    }
    namespace = Namespace(annotations[f"{YUNIKORN}parentqueue"].text(), {k: v for k, v in settings.items() if v})
    found.placement.namespaces[name] = namespace
    found.report.read("Namespaces, for the queues that are created for their pods.", name)


def _read_node(node: Value, found: Found) -> None:
    name, status = name_of(node), node["status"]
    size = (status["allocatable"] or status["capacity"]).required("the whole output of kubectl get nodes -o yaml")
    is_ready = all(
        each["status"].text().lower() == "true" for each in status["conditions"] if each["type"].text() == "Ready"
    )
    resources = schedulable(size.resources())
    if node["spec"]["unschedulable"].flag() or not is_ready or not resources:
        found.report.ignored("Nodes that took no new pods.", name)
        return
    taints = [
        "=".join(filter(None, (taint["key"].text(), taint["value"].text())))
        for taint in node["spec"]["taints"]
        if taint["effect"].text() != "PreferNoSchedule" and not taint["key"].text().startswith(_PASSING_TAINTS)
    ]
    found.add_node(Node(node, resources, node["metadata"]["labels"].texts(), tuple(sorted(set(taints)))))


READERS = (
    Reader("PriorityClasses and Namespaces", of_kind("PriorityClass"), _read_priority_class),
    Reader("PriorityClasses and Namespaces", of_kind("Namespace"), _read_namespace),
    Reader("kubectl get nodes or pods, as JSON or YAML", of_kind("Node"), _read_node),
)
