"""What a recording keeps for Kueue: its queues and flavors, what it says of each Workload, and its labels."""

import re
from dataclasses import replace

from ...formats import Value
from ...kubernetes.manifests.objects import Identity, namespace_of
from ...live.trimming.kinds import Held, Verdict, Watched, Watching, WholeWorkload
from ...live.trimming.kubernetes_shapes import LABEL_SELECTOR, POD_TEMPLATE, TAINT, TOLERATION
from ...live.trimming.shapes import (
    Shape,
    amounts,
    conditions,
    embedded,
    entries,
    name,
    plain,
    plain_fields,
    resource,
    selected_labels,
)
from .reading.dumps import NAMING_KEYS
from .reading.schema import ELASTIC, GROUP, POD_GROUP_SIZE, PREFIX, PRIORITY_CLASS, QUEUE_NAME, WORKLOAD
from .reading.workloads import LEFT_OUT

_LOCAL_QUEUE_NAME = f"{PREFIX}local-queue-name"
_SEEN_ANYWAY = ("Pod", "Job", "JobSet", "TrainJob", "LeaderWorkerSet")
"""While these wait, the cluster has their pods, or their suspended Jobs."""
_REPLACEMENT_FOR = f"{PREFIX}workload-slice-replacement-for"
_LATER_POD_SETS = {"RayJob": ("submitter",)}
_SUPERSEDED = ("WorkloadSliceReplaced", "OutOfSync")
"""With these reasons a Workload finishes while its owner runs on."""
_PREEMPTOR = re.compile(r"JobUID: ([\w-]+)")

_SHARING: dict[str, Shape] = {"fairSharing": {"weight": plain}, "stopPolicy": plain}
_QUOTAS: dict[str, Shape] = {
    "resourceGroups": {
        "coveredResources": resource,
        "flavors": {
            "name": name,
            "resources": {"name": resource, **plain_fields("nominalQuota borrowingLimit lendingLimit")},
        },
    },
    **_SHARING,
}
_CLUSTER_QUEUE: Shape = {
    **_QUOTAS,
    **dict.fromkeys(("cohort", "cohortName", "admissionChecks"), name),
    "queueingStrategy": plain,
    "namespaceSelector": LABEL_SELECTOR,
    "flavorFungibility": plain_fields("whenCanBorrow whenCanPreempt preference"),
    "preemption": {
        "borrowWithinCohort": plain_fields("policy maxPriorityThreshold"),
        **plain_fields("reclaimWithinCohort withinClusterQueue"),
    },
    "admissionChecksStrategy": {"admissionChecks": {"name": name, "onFlavors": name}},
    "concurrentAdmissionPolicy": {"migration": {"mode": plain}},
    "admissionScope": {"admissionMode": plain},
}
_FLAVOR: Shape = {"nodeLabels": selected_labels, "nodeTaints": TAINT, "tolerations": TOLERATION, "topologyName": name}
_WORKLOAD: dict[str, Shape] = {
    "spec": {
        "podSets": {"name": name, "template": POD_TEMPLATE, **plain_fields("count minCount")},
        "queueName": name,
        "priorityClassName": name,
        "priorityClassRef": {"name": name, **plain_fields("group kind")},
        **plain_fields("priority active"),
    },
    "status": {
        "admission": {
            "clusterQueue": name,
            "podSetAssignments": {
                **{"name": name, "count": plain},
                **{"flavors": entries(resource, name), "resourceUsage": amounts},
            },
        },
        "reclaimablePods": {"name": name, "count": plain},
        "conditions": conditions(
            "Admitted", "Evicted", "Finished", with_message=("QuotaReserved", "Preempted"), others="lastTransitionTime"
        ),
    },
}
_MANAGER: Shape = {
    **plain_fields("apiVersion kind manageJobsWithoutQueueName"),
    "namespace": name,
    "managedJobsNamespaceSelector": LABEL_SELECTOR,
    "integrations": {"frameworks": plain},
    "waitForPodsReady": {
        "requeuingStrategy": plain_fields("timestamp backoffLimitCount backoffBaseSeconds backoffMaxSeconds"),
        **plain_fields("enable timeout recoveryTimeout blockAdmission"),
    },
    "fairSharing": plain_fields("enable preemptionStrategies"),
    "admissionFairSharing": plain_fields("usageHalfLifeTime"),
    "resources": {
        "excludeResourcePrefixes": resource,
        "quotaCheckStrategy": plain,
        "transformations": {"input": resource},
        "deviceClassMappings": {"name": resource},
    },
    "featureGates": entries(plain, plain),
}
_MANAGER_MAP: dict[str, Shape] = {"data": {"controller_manager_config.yaml": embedded(_MANAGER)}}


def _configuration(kind: str, plural: str, fields: dict[str, Shape], *, is_namespaced: bool = False) -> Watched:
    return Watched(kind, f"{plural}.{GROUP}", fields, is_namespaced, sets_queues=True)


def _owner(document: Value) -> Value | None:
    """`None` unless it is a Workload that has one."""
    return next(iter(document["metadata"]["ownerReferences"]), None) if document["kind"].text() == WORKLOAD else None


def _reached(workload: Value) -> set[str]:
    return {each["type"].text() for each in workload["status"]["conditions"] if each["status"].flag()}


class KueueWatching(Watching):
    kinds = (
        _configuration("ClusterQueue", "clusterqueues", {"spec": _CLUSTER_QUEUE}),
        _configuration("Cohort", "cohorts", {"spec": {**_QUOTAS, "parentName": name, "parent": name}}),
        _configuration("LocalQueue", "localqueues", {"spec": {"clusterQueue": name, **_SHARING}}, is_namespaced=True),
        _configuration("ResourceFlavor", "resourceflavors", {"spec": _FLAVOR}),
        Watched("ConfigMap", "configmaps", _MANAGER_MAP, name="kueue-manager-config", sets_queues=True),
        Watched("WorkloadPriorityClass", f"workloadpriorityclasses.{GROUP}", {"value": plain}, is_namespaced=False),
        Watched("Workload", f"workloads.{GROUP}", _WORKLOAD),
    )
    labels = (
        QUEUE_NAME,
        *(PREFIX + key for key in LEFT_OUT),
        _LOCAL_QUEUE_NAME,
        PRIORITY_CLASS,
        *NAMING_KEYS,
        f"{PREFIX}podset",
        f"{PREFIX}managed",
    )
    annotations = {
        **dict.fromkeys((*NAMING_KEYS, *(PREFIX + key for key in (*LEFT_OUT, "admission-gated-by"))), name),
        **dict.fromkeys((POD_GROUP_SIZE, ELASTIC), plain),
        _REPLACEMENT_FOR: name,
    }
    words = """
        admitted assign borrowing capacity clusterqueue cohort considered couldn current doesn exist fair flavor
        flavors inactive jobuid kueue localqueue main maximum more needed path pending podset podsets preempted
        preemptee preemptor previously prioritization quota reclamation request requests reserved resource sharing uid
        unavailable unused while within workload workloads
    """

    admits = True
    chart_note = (
        "Admitted and borrowed amounts are the requests of the pods that Kueue has let through, in all flavors "
        "together. They can differ from the quota that it has reserved."
    )

    def queue_marks(self, metadata: Value) -> dict[str, str]:
        """Kueue itself labels the pods of a workload that it has admitted, whatever owns them."""
        queue = (metadata["labels"][QUEUE_NAME] or metadata["labels"][_LOCAL_QUEUE_NAME]).text()
        return {QUEUE_NAME: queue} if queue else {}

    def held(self, document: Value) -> Held | None:
        metadata, owner = document["metadata"], _owner(document)
        if owner is None or owner["kind"].text() in _SEEN_ANYWAY:
            return None
        reached = _reached(document)
        if "Finished" in reached:
            return Held(owner["uid"].text(), ())
        # An elastic workload that grows has its new pods already, behind a gate.
        if "QuotaReserved" in reached or (metadata["annotations"][_REPLACEMENT_FOR] and "Evicted" not in reached):
            return None
        labels = {QUEUE_NAME: document["spec"]["queueName"].text()}
        pod = {"kind": "Pod", "metadata": metadata.value | {"labels": labels}}
        pods = (
            (replace(document, value=pod | {"spec": each["template"]["spec"].value}), each["count"].integer(1))
            for each in document["spec"]["podSets"]
            if each["name"].text() not in _LATER_POD_SETS.get(owner["kind"].text(), ())
        )
        return Held(owner["uid"].text(), tuple(pods))

    def whole_workload(self, document: Value) -> WholeWorkload | None:
        """Its owner's pods appear only once it is admitted, so their creation would give that moment away."""
        owner = _owner(document)
        if owner is None or (kind := owner["kind"].text()) in ("Pod", "Job", "StatefulSet"):
            return None
        if any(each["reason"].text() in _SUPERSEDED for each in document["status"]["conditions"]):
            return None
        # A TrainJob's Jobs belong to a JobSet of its name.
        named = Identity("JobSet" if kind == "TrainJob" else kind, namespace_of(document), owner["name"].text())
        spec, is_finished = document["spec"], "Finished" in _reached(document)
        marks = {QUEUE_NAME: spec["queueName"].text()}
        sizes = {each["name"].text("main"): each["count"].integer(1) for each in spec["podSets"]}
        return WholeWorkload(owner["uid"].text(), named, is_finished, marks, sizes, _LATER_POD_SETS.get(kind, ()))

    def verdict(self, document: Value) -> Verdict | None:
        if document["kind"].text() != WORKLOAD:
            return None
        by_type = {each["type"].text(): each for each in document["status"]["conditions"]}
        reserved, preempted = (by_type.get(each) for each in ("QuotaReserved", "Preempted"))
        why = reserved["message"].text() if reserved and not reserved["status"].flag() else ""
        owners = tuple(each["uid"].text() for each in document["metadata"]["ownerReferences"])
        is_deactivated = not document["spec"]["active"].flag(True)
        if not (preempted and preempted["status"].flag()):
            return Verdict(owners, why, is_deactivated=is_deactivated)
        preemptor = _PREEMPTOR.search(preempted["message"].text())
        return Verdict(owners, why, True, preemptor[1] if preemptor else "", is_deactivated)
