"""The Kubernetes objects of one import, and which of them owns which."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ...formats import Value
from ...scenario.model.pods import DEFAULT_NAMESPACE

REPLICA_SPECS = {
    "PyTorchJob": "pytorchReplicaSpecs",
    "MPIJob": "mpiReplicaSpecs",
    "TFJob": "tfReplicaSpecs",
    "XGBoostJob": "xgbReplicaSpecs",
    "PaddleJob": "paddleReplicaSpecs",
    "JAXJob": "jaxReplicaSpecs",
}
"""Kubeflow's kinds of job, each with the field that holds its roles."""
TRAINING_KINDS = ("JobSet", "TrainJob", *REPLICA_SPECS)

_MOST_OWNERS = 8
SPARK_APPLICATION = "sparkoperator.k8s.io/app-name"


class Identity(NamedTuple):
    kind: str
    namespace: str
    name: str


def identity(document: Value) -> Identity:
    return Identity(document["kind"].text(), namespace_of(document), document["metadata"]["name"].text())


def namespace_of(owner: Value) -> str:
    return owner["metadata"]["namespace"].text(DEFAULT_NAMESPACE)


def name_of(owner: Value) -> str:
    metadata = owner["metadata"]
    return metadata["name"].text() or metadata["generateName"].text().rstrip("-") or owner["kind"].text().lower()


def is_dumped(document: Value) -> bool:
    """Whether it came from a cluster, which has admitted it. `kubectl create --dry-run` writes an empty status."""
    return bool(document["metadata"]["uid"] or document["status"]["phase"])


def controller_of(document: Value) -> Identity | None:
    owners = list(document["metadata"]["ownerReferences"])
    owner = next((each for each in owners if each["controller"].flag()), next(iter(owners), None))
    if owner is None:
        return None
    kind, group = owner["kind"].text(), _group(owner["apiVersion"].text())
    is_namesake = kind in ("Job", "StatefulSet", "DaemonSet", "Deployment") and "." in group
    return Identity(f"{kind}.{group}" if is_namesake else kind, namespace_of(document), owner["name"].text())


def _group(api_version: object) -> str:
    return str(api_version).partition("/")[0]


def workload_of(document: Value, objects: Mapping[Identity, Value]) -> Identity | None:
    """What a pod or a ReplicaSet belongs to, whether or not that is among the files."""
    if (owner := controller_of(document)) is None:
        return None
    labels = document["metadata"]["labels"]
    if owner.kind == "ReplicaSet":
        if owner in objects:
            above = controller_of(objects[owner])
            return above if above and above.kind == "Deployment" else owner
        # A Deployment's ReplicaSet is named after it and a hash.
        if owner.name.endswith(suffix := f"-{labels['pod-template-hash'].text()}"):
            return owner._replace(kind="Deployment", name=owner.name.removesuffix(suffix))
    if owner.kind == "Pod" and labels[SPARK_APPLICATION]:  # A Spark driver owns its executors.
        return owner._replace(kind="SparkApplication", name=labels[SPARK_APPLICATION].text())
    return owner


def owners_of(document: Value, objects: Mapping[Identity, Value]) -> Iterator[Identity]:
    """Its workload, that one's owner, and so on, up to the first that is not among the files."""
    for _ in range(_MOST_OWNERS):
        if (owner := workload_of(document, objects)) is None:
            return
        yield owner
        if owner not in objects:
            return
        document = objects[owner]


def training_owner(document: Value, objects: Mapping[Identity, Value]) -> Identity | None:
    """The topmost JobSet, TrainJob or the like that it belongs to."""
    return next((each for each in reversed(list(owners_of(document, objects))) if each.kind in TRAINING_KINDS), None)


def of_kubernetes(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """Other projects have kinds of these names too, such as Volcano's Job, under a domain of their own."""

    def recognises(document: dict[Any, Any]) -> bool:
        group = _group(document.get("apiVersion"))
        return document.get("kind") in kinds and ("." not in group or group.endswith(".k8s.io"))

    return recognises


def of_one_kind(kind: str, objects: Mapping[Identity, Value]) -> Iterable[Value]:
    return (document for key, document in objects.items() if key.kind == kind)
