"""Reads ClusterQueues, Cohorts, LocalQueues, ResourceFlavors and WorkloadPriorityClasses."""

from collections.abc import Iterator
from typing import Any, TypeVar

from ....formats import Data, Entry, Found, Reader, Report, Value
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing.draft import validated
from ....formats.writing.spelling import TAINT_EFFECTS, taint_text
from ....kubernetes.manifests.objects import Identity, namespace_of
from ....kubernetes.manifests.placement import label_selector, tolerations
from ....kubernetes.manifests.pods import Manifests
from ....notation.quantities import resource_name
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ....scenario.model.queues import ROOT, Queue
from ..settings import LocalQueue, ResourceFlavor
from . import schema
from .objects import Entrance, Flavor, Key, Member, Objects
from .quotas import flavor_quotas
from .schema import CHOICES, check_keys, checked_name, choice, of_kueue, own_name, parent_key, version_of

_T = TypeVar("_T")
_CHECKS = (
    "Admission checks, such as MultiKueue and provisioning requests, are not modelled, so quota is enough to start."
)
_LEFT_OUT = {
    "admissionChecks": _CHECKS,
    "admissionChecksStrategy": _CHECKS,
    "admissionScope": "Admission fair sharing is not modelled, so a ClusterQueue does not order work by LocalQueue.",
    "concurrentAdmissionPolicy": "Concurrent admission is not modelled, so a workload stays in its first flavor.",
}
_NESTED_KEYS = {
    ("preemption",): ("withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort"),
    ("preemption", "borrowWithinCohort"): ("policy", "maxPriorityThreshold"),
    ("flavorFungibility",): ("whenCanBorrow", "whenCanPreempt", "preference"),
    ("fairSharing",): ("weight",),
}
_OF_COHORTS = ("resourceGroups", "fairSharing")
_OF_CLUSTER_QUEUES = (*_OF_COHORTS, "namespaceSelector", *_LEFT_OUT, *(path[0] for path, _ in CHOICES.values()))
_ANY_LEVEL = {*_OF_CLUSTER_QUEUES, *(key for keys in _NESTED_KEYS.values() for key in keys), "flavors"}
_PARENT_KEYS = ("cohort", "cohortName", "parent", "parentName")


def _keep(objects: dict[Any, _T], key: object, entry: _T, document: Value, found: Found) -> None:
    if key in objects:
        title = f"{document['kind'].text()} {own_name(document)}"
        found.report.skipped("An object is given twice, and only the last is used.", title)
    objects[key] = entry
    found.shared(Objects).documents.append(document)


def _spec(document: Value, known: tuple[str, ...], report: Report) -> Value:
    version_of(document)
    check_keys(document, ("apiVersion", "kind", "metadata", "spec", "status"), report, known)
    for key in (key for key in ("spec", *known) if key in document["metadata"]):
        raise document["metadata"][key].refuse("Kueue has no such field at this level. Check its indentation.")
    check_keys(document["spec"], known, report, _ANY_LEVEL)
    return document["spec"]


def _read_member(document: Value, found: Found) -> None:
    kind, parent = document["kind"].text(), parent_key(document)
    for wrong in (key for key in _PARENT_KEYS if key != parent and key in document["spec"]):
        raise document["spec"][wrong].refuse(
            f"In a {kind} of {version_of(document)}, this field is {parent}. Rename it."
        )
    spec = _spec(document, (parent, *(_OF_COHORTS if kind == schema.COHORT else _OF_CLUSTER_QUEUES)), found.report)
    for path, known in _NESTED_KEYS.items():
        check_keys(spec.at(*path), known, found.report, _ANY_LEVEL)
    label_selector(spec["namespaceSelector"])
    data = {"path": ROOT, "flavors": flavor_quotas(document, found.report), **_policies(document)}
    member = Member(validated(Queue, Entry(data, document)), checked_name(spec[parent]), document)
    members, key = found.shared(Objects).members, Key(kind, own_name(document))
    member.is_repeated = key in members
    _keep(members, key, member, document, found)


def _policies(document: Value) -> Data:
    spec, is_old = document["spec"], version_of(document) != schema.NEWEST
    fields: Data = {}
    for name, (path, choices) in CHOICES.items():
        is_old_word = is_old and spec.at(*path).text() == schema.OLD_MAY_STOP_SEARCH.get(name)
        if word := schema.MAY_STOP_SEARCH if is_old_word else choice(spec.at(*path), choices):
            fields[name] = word
    if threshold := spec.at(*schema.THRESHOLD):
        fields["max_priority_threshold"] = threshold.integer()
    if weight := spec.at(*schema.WEIGHT):
        fields["weight"] = weight.quantity()
    if fields.get("reclaim_within_cohort", "Never") == "Never" != fields.get("borrow_within_cohort", "Never"):
        raise spec["preemption"]["borrowWithinCohort"].refuse(
            "Kueue refuses borrowWithinCohort while reclaimWithinCohort is Never. Set that to LowerPriority or Any."
        )
    tries_all = fields.get("when_can_borrow") == fields.get("when_can_preempt", "TryNextFlavor") == "TryNextFlavor"
    if "flavor_preference" in fields and not tries_all:
        raise spec["flavorFungibility"]["preference"].refuse(
            "Kueue refuses a preference unless whenCanBorrow and whenCanPreempt are both TryNextFlavor. Set them so."
        )
    return fields


def left_out_of(document: Value) -> Iterator[str]:
    """A sentence for each thing in a ClusterQueue or a Cohort that is not simulated as Kueue would act on it."""
    spec = document["spec"]
    is_off = {"admissionScope": spec["admissionScope"]["admissionMode"].text() == "NoAdmissionFairSharing"}
    yield from (sentence for key, sentence in _LEFT_OUT.items() if spec[key] and not is_off.get(key))
    for name in (each.text() for group in spec["resourceGroups"] for each in group["coveredResources"]):
        if (usual := KUBERNETES_NAMES.get(resource_name(name), name)) != name:
            yield f"In Kueue, a quota named {name} does not cover requests for {usual}. Here it does."


def _read_flavor(document: Value, found: Found) -> None:
    name = own_name(document)
    spec = _spec(document, ("nodeLabels", "nodeTaints", "tolerations", "topologyName"), found.report)
    data = {"name": name, "node_labels": spec["nodeLabels"].texts(), "tolerations": tolerations(spec["tolerations"])}
    data["node_taints"] = [taint_of(each) for each in spec["nodeTaints"]]
    flavor = Flavor(validated(ResourceFlavor, Entry(data, document)), document)
    _keep(found.shared(Objects).flavors, name, flavor, document, found)
    if spec["topologyName"]:
        found.report.shareable.add(name)
        found.report.ignored("Topology-aware scheduling is not modelled, so Kueue admits by quota alone.", name)


def taint_of(entry: Value) -> str:
    effect = choice(entry["effect"].required("effect: NoSchedule"), TAINT_EFFECTS)
    return taint_text(entry["key"].required("key: spot").text(), entry["value"].text(), effect or "")


def _read_local_queue(document: Value, found: Found) -> None:
    name, namespace = own_name(document), namespace_of(document)
    spec = _spec(document, ("clusterQueue", "stopPolicy", "fairSharing"), found.report)
    stop_policy = choice(spec["stopPolicy"], CHOICES["stop_policy"][1]) or "None"
    local_queue = validated(LocalQueue, Entry({"name": name, "namespace": namespace, "stop_policy": stop_policy}, spec))
    entrance = Entrance(local_queue, checked_name(spec["clusterQueue"].required("clusterQueue: team-a")), document)
    _keep(found.shared(Objects).local_queues, (namespace, name), entrance, document, found)


def priority_class_named(name: str) -> Identity:
    """Its key among the import's objects. It has no namespace, even if a tool has written one into it."""
    return Identity(schema.WORKLOAD_PRIORITY_CLASS, DEFAULT_NAMESPACE, name)


def _read_priority_class(document: Value, found: Found) -> None:
    version_of(document)
    document["value"].required("value: 1000").integer()
    found.shared(Manifests).objects[priority_class_named(name := own_name(document))] = document
    found.report.read("WorkloadPriorityClasses give their priority to the workloads of this import only.", name)


def _refuse_kind(document: Value, found: Found) -> None:
    raise document["kind"].refuse(f"Kueue has no such kind. Did you mean {schema.meant_kind(document.value)}?")


TITLE = "Kueue's ClusterQueues, LocalQueues, ResourceFlavors, Cohorts, priority classes and Workloads"
READERS = (
    Reader(TITLE, of_kueue(schema.CLUSTER_QUEUE, schema.COHORT), _read_member),
    Reader(TITLE, of_kueue(schema.FLAVOR), _read_flavor),
    Reader(TITLE, of_kueue(schema.LOCAL_QUEUE), _read_local_queue),
)
PRIORITY_CLASS_READER = Reader(TITLE, of_kueue(schema.WORKLOAD_PRIORITY_CLASS), _read_priority_class)
MISSPELT_READER = Reader(TITLE, lambda document: bool(schema.meant_kind(document)), _refuse_kind)
