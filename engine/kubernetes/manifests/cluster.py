"""Nodes, PriorityClasses and RuntimeClasses."""

from ...formats import Found, Node, Reader, Value
from ...formats.writing.spelling import taint_text
from .objects import name_of, of_kubernetes
from .pods import Manifests

_CORDON = "node.kubernetes.io/unschedulable"
_TAINT_IF_READY_IS = {"false": "node.kubernetes.io/not-ready", "unknown": "node.kubernetes.io/unreachable"}


def _read_priority_class(document: Value, found: Found) -> None:
    name, classes = name_of(document), found.shared(Manifests).priority_classes
    document["value"].required("value: 1000").integer()
    classes[name] = document
    if document["globalDefault"].flag():
        classes[""] = document
    found.report.read("PriorityClasses give their priority to the workloads of this import only.", name)


def _read_runtime_class(document: Value, found: Found) -> None:
    found.shared(Manifests).runtime_classes[name_of(document)] = document
    sentence = "RuntimeClasses give their overhead and node selectors to the workloads of this import only."
    found.report.read(sentence, name_of(document))


def read_node(node: Value, found: Found) -> None:
    name, status = name_of(node), node["status"]
    size = (status["allocatable"] or status["capacity"]).required("the whole output of kubectl get nodes -o yaml")
    resources = {key: amount for key, amount in size.resources().items() if amount and "attachable-volumes" not in key}
    if not resources:
        found.report.ignored("Nodes that offer no resources are left out.", name)
        return
    taints = [
        taint_text(each["key"].text(), each["value"].text(), each["effect"].text()) for each in node["spec"]["taints"]
    ]
    readiness = next(
        (each["status"].text().lower() for each in status["conditions"] if each["type"].text() == "Ready"), ""
    )
    if readiness in _TAINT_IF_READY_IS:
        taints.append(_TAINT_IF_READY_IS[readiness])
        found.report.ignored(
            "A node that is not ready stays so, and its pods are not evicted after five minutes.", name
        )
    if is_cordoned := node["spec"]["unschedulable"].flag():
        taints = [taint for taint in taints if taint != _CORDON]
        found.report.read("Cordoned nodes keep their pods, and take no new ones.", name)
    labels, own = node["metadata"]["labels"].texts(), tuple(dict.fromkeys(taints))
    found.add_node(Node(node, resources, labels, own, name=name, unschedulable=is_cordoned))


READERS = (
    Reader("PriorityClasses and RuntimeClasses", of_kubernetes("PriorityClass"), _read_priority_class),
    Reader("PriorityClasses and RuntimeClasses", of_kubernetes("RuntimeClass"), _read_runtime_class),
    Reader("kubectl get nodes or pods, as JSON or YAML", of_kubernetes("Node"), read_node),
)
