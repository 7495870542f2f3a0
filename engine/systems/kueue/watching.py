"""What a recording keeps for Kueue: its queues and flavors, what it says of each Workload, and its labels."""

import re

from ...formats import Value
from ...live.trimming.kinds import Verdict, Watched, Watching
from ...live.trimming.kubernetes_shapes import LABEL_SELECTOR, POD_TEMPLATE, TAINT, TOLERATION
from ...live.trimming.shapes import (
    Shape,
    amounts,
    entries,
    message,
    name,
    only,
    plain,
    plain_fields,
    resource,
    selected_labels,
)

_GROUP = "kueue.x-k8s.io"
_QUEUE_NAME, _LOCAL_QUEUE_NAME = f"{_GROUP}/queue-name", f"{_GROUP}/local-queue-name"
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
    "admissionScope": {"admissionMode": plain},
}
_FLAVOR: Shape = {"nodeLabels": selected_labels, "nodeTaints": TAINT, "tolerations": TOLERATION, "topologyName": name}
_CONDITIONS = ("QuotaReserved", "Admitted", "Evicted", "Preempted", "Finished")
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
        "conditions": only(
            lambda condition: condition.get("type") in _CONDITIONS,
            {"message": message, **plain_fields("type status reason lastTransitionTime")},
        ),
    },
}


def _configuration(kind: str, plural: str, fields: dict[str, Shape], *, is_namespaced: bool = False) -> Watched:
    return Watched(kind, f"{plural}.{_GROUP}", fields, is_namespaced, sets_queues=True)


class KueueWatching(Watching):
    kinds = (
        _configuration("ClusterQueue", "clusterqueues", {"spec": _CLUSTER_QUEUE}),
        _configuration("Cohort", "cohorts", {"spec": {**_QUOTAS, "parentName": name, "parent": name}}),
        _configuration("LocalQueue", "localqueues", {"spec": {"clusterQueue": name, **_SHARING}}, is_namespaced=True),
        _configuration("ResourceFlavor", "resourceflavors", {"spec": _FLAVOR}),
        Watched("WorkloadPriorityClass", f"workloadpriorityclasses.{_GROUP}", {"value": plain}, is_namespaced=False),
        Watched("Workload", f"workloads.{_GROUP}", _WORKLOAD),
    )
    labels = (
        *(_QUEUE_NAME, _LOCAL_QUEUE_NAME),
        *(f"{_GROUP}/{each}" for each in ("priority-class", "pod-group-name", "podset", "managed")),
    )
    annotations = plain_fields(f"{_GROUP}/pod-group-total-count {_GROUP}/elastic-job {_GROUP}/job-min-parallelism")
    words = """
        admitted assign borrowing capacity clusterqueue cohort couldn current doesn exist fair flavor flavors inactive
        jobuid localqueue main maximum more needed path pending podset podsets preempted preemptee preemptor previously
        prioritization quota reclamation request requests considered reserved resource sharing uid unavailable unused
        while within workload workloads
    """

    def queue_marks(self, metadata: Value) -> dict[str, str]:
        """Kueue itself labels the pods of a workload that it has admitted, whatever owns them."""
        queue = (metadata["labels"][_QUEUE_NAME] or metadata["labels"][_LOCAL_QUEUE_NAME]).text()
        return {_QUEUE_NAME: queue} if queue else {}

    def verdict(self, document: Value) -> Verdict | None:
        if document["kind"].text() != "Workload":
            return None
        conditions = {each["type"].text(): each for each in document["status"]["conditions"]}
        reserved, preempted = (conditions.get(each) for each in ("QuotaReserved", "Preempted"))
        why = reserved["message"].text() if reserved and not reserved["status"].flag() else ""
        owners = tuple(each["uid"].text() for each in document["metadata"]["ownerReferences"])
        if not (preempted and preempted["status"].flag()):
            return Verdict(owners, why)
        preemptor = _PREEMPTOR.search(preempted["message"].text())
        return Verdict(owners, why, True, preemptor[1] if preemptor else "")
