"""Kueue's labels on workloads: which it manages, in which queue, at what priority, and which jobs are one Workload."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....formats import Data, Found, Value
from ....formats.found import usable_name
from ....kubernetes.manifests.objects import identity, is_dumped, name_of, owners_of
from ....kubernetes.manifests.pods import Manifests, Pod, PodReader, application_of
from ....notation.phrases import counted
from ....scenario.model.untuned_marks import job_path
from ..settings import OUTSIDE_LIMIT_RANGE
from . import schema
from .configuration import Scope
from .dumps import (
    Workloads,
    add_jobs_of_workloads,
    admission_of,
    defer_gated_growth,
    is_elastic,
    is_leaving,
    is_of_pods,
    keep_admitted,
)
from .namespaces import is_selected
from .objects import Objects
from .queues import priority_class_named
from .routes import Routes, release
from .schema import POD_GROUP, POD_GROUP_SIZE, PREFIX, QUEUE_NAME
from .tree import NO_QUEUES

_TOPOLOGY = "Topology-aware scheduling is not modelled, so a workload's pods may go to any nodes of their flavor."
LEFT_OUT = {
    **{f"podset-{kind}-topology": _TOPOLOGY for kind in ("required", "preferred", "unconstrained", "slice-required")},
    "job-min-parallelism": "Partial admission is not modelled, so a Job waits until there is quota for all its pods.",
    "max-exec-time-seconds": "Kueue's maximum execution time is not modelled.",
    "priority-boost": "Kueue's priority boost is not modelled.",
}
_RAY_POD_BY_POD = (
    "A Ray cluster that Kueue does not admit as a whole uses no quota here, "
    "since admitting its pods one by one is not modelled."
)


class KueuePodReader(PodReader):
    from_other_objects = (
        *("queue", "local_queue", "bypasses_kueue", "pod_by_pod", "inadmissible", "breaks_limit_range"),
        *("admitted_flavors", "created_ago", "admitted_ago"),
    )

    def read_later(self, pod: Pod) -> object:
        keys = (QUEUE_NAME, schema.PRIORITY_CLASS, POD_GROUP)
        return [(pod.label(key) or pod.annotation(key)).value for key in keys]


@dataclass(frozen=True)
class _Carrier:
    """The object that Kueue makes a Workload for."""

    kind: str
    document: Value
    marks: Pod
    """Gives that object's labels and annotations."""
    queue_name: str = ""

    @property
    def pod_group(self) -> str:
        return (self.marks.label(POD_GROUP) or self.marks.annotation(POD_GROUP)).text() if self.kind == "Pod" else ""

    @property
    def is_whole(self) -> bool:
        return self.kind not in ("Pod", "Deployment") or bool(self.pod_group)


def queue_workloads(found: Found) -> None:
    add_jobs_of_workloads(found)
    routes, groups = found.shared(Routes), dict[object, list[tuple[str, _Carrier]]]()
    ray_clusters = {id(each.origin) for each in found.children.values()}
    for name, pod in found.shared(Manifests).pods.items():
        job, workload = found.jobs[name].data, found.shared(Workloads).of(pod, found)
        is_outside = is_leaving(pod) or job.get("controller") == "DaemonSet"
        carrier = None if is_outside else _carrier(name, pod, workload, found)
        if carrier is None:
            job |= routes.outside
            labels = (each.marks.label(QUEUE_NAME).text() for each in _candidates(pod, found))
            if routes.outside and (label := next(filter(None, labels), "")):
                job |= {"local_queue": usable_name(label), "bypasses_kueue": True}
            continue
        _queue(name, pod, carrier, workload, found)
        # A Ray cluster is an application of its own, even if it shares its Workload, as in a RayService's upgrade.
        unit = pod.owner if id(pod.owner) in ray_clusters else workload or carrier.document
        whole = (pod.namespace, carrier.pod_group) if carrier.pod_group else id(unit.value)
        groups.setdefault(whole if carrier.is_whole else name, []).append((name, carrier))
    for members in groups.values():
        names = [name for name, _ in members]
        _join(names, members[0][1], found)
        if routes.outside and all(found.jobs[name].data.get("elastic") for name in names):
            defer_gated_growth(names, found)


def _candidates(pod: Pod, found: Found) -> Iterator[_Carrier]:
    """From the topmost owner down to the pod itself."""
    objects = found.shared(Manifests).objects
    above = [objects[each] for each in owners_of(pod.owner, objects) if each in objects and each.kind != "CronJob"]
    for document in (*reversed(above), pod.owner):
        if (kind := document["kind"].text()) == "CronJob":
            yield _Carrier("Job", document, replace(pod, metadata=[document.at("spec", "jobTemplate", "metadata")]))
        elif kind != "Pod":
            yield _Carrier(kind, document, replace(pod, metadata=[document["metadata"]]))
    yield _Carrier("Pod", pod.owner, pod)


def _carrier(name: str, pod: Pod, workload: Value | None, found: Found) -> _Carrier | None:
    scope, routes, candidates = found.shared(Scope), found.shared(Routes), list(_candidates(pod, found))
    finished = found.shared(Manifests).finished
    if finished and any(identity(each.document) in finished for each in candidates):
        return None  # Kueue has freed its quota, whatever pods it leaves behind.
    if workload is not None:
        is_alone = is_of_pods(workload) and pod.owner is not workload and candidates[0].kind != "StatefulSet"
        carrier = candidates[-1] if is_alone else replace(candidates[0], kind=schema.WORKLOAD)
        return replace(carrier, queue_name=workload["spec"]["queueName"].text(schema.DEFAULT_LOCAL_QUEUE))
    # In a dump, Kueue's webhooks have already labelled all that they would.
    takes_all = scope.takes_unlabelled or (pod.namespace, schema.DEFAULT_LOCAL_QUEUE) in routes.local
    unlabelled = schema.DEFAULT_LOCAL_QUEUE if takes_all and routes.outside and not is_dumped(pod.owner) else ""
    for each in candidates:
        label = each.marks.label(QUEUE_NAME).text()
        if not scope.enables(each.kind, is_labelled=bool(label)):
            if label and scope.frameworks is not None:
                reason = f"its Configuration has no integration for the kind {each.kind}"
                found.report.warning(f"Kueue ignores the queue name of some workloads, because {reason}.", name)
        elif (label or unlabelled) and each.kind == "Pod" and _is_of_ray_cluster(pod, found):
            found.report.ignored(_RAY_POD_BY_POD, name)
            return None
        elif label or unlabelled:
            is_meant = bool(label) or (pod.namespace, unlabelled) in routes.local
            if is_selected(pod.namespace, scope.namespaces, found, if_unknown=is_meant):
                return replace(each, queue_name=label or unlabelled)
            if label:
                found.report.warning("Kueue ignores some workloads, because it does not manage their namespace.", name)
            return None
    if routes.outside and not is_dumped(pod.owner):
        found.report.read(f"A workload without the label {QUEUE_NAME} bypasses Kueue, and uses no quota.", name)
    return None


def _is_of_ray_cluster(pod: Pod, found: Found) -> bool:
    return any(each.origin is pod.owner for each in found.children.values())


def _queue(name: str, pod: Pod, carrier: _Carrier, workload: Value | None, found: Found) -> None:
    job, routes = found.jobs[name].data, found.shared(Routes)
    admission = admission_of(workload) if workload else None
    if not carrier.is_whole and pod.made_by and job.get("controller") != "Deployment":
        job["pod_by_pod"] = True
    if carrier.marks.annotation(schema.ELASTIC).text() == "true" or (workload and is_elastic(workload)):
        job["elastic"] = True
    if workload is not None:
        flavors = (found.admission.data if found.admission else {}).get("flavors", ())
        job |= found.shared(Workloads).ages(workload)
        keep_admitted(job, pod, workload, {each["name"]: each for each in flavors})
    if not routes.outside:
        _without_queues(name, pod, carrier, found)
        return
    release(job)
    admitted_by = routes.by_name.get(admission["clusterQueue"].text()) if admission else None
    if admitted_by and routes.local.get((pod.namespace, carrier.queue_name), {}).get("queue") != admitted_by:
        job["queue"] = admitted_by
        found.untuned[f"{job_path(name)}.queue"] = True  # Its label does not lead there, and an export leaves that so.
    else:
        job |= routes.through(pod.namespace, carrier.queue_name, name, found)
    if workload is not None and not workload["spec"]["active"].flag(True):
        job |= {"suspend": True} if job.get("controller") == "Job" and not job.get("running_on") else {}
        job |= {} if job.get("suspend") else {"inadmissible": "its Workload is deactivated"}
    places = (*pod.metadata, *carrier.marks.metadata)
    for key, _ in (
        entry for each in places for section in ("labels", "annotations") for entry in each[section].items()
    ):
        if key.startswith(PREFIX) and (sentence := LEFT_OUT.get(key.removeprefix(PREFIX))):
            found.report.ignored(sentence, name)


def _without_queues(name: str, pod: Pod, carrier: _Carrier, found: Found) -> None:
    """The job keeps the name of its LocalQueue, so that the queues can be added later."""
    job = found.jobs[name].data
    job["local_queue"] = usable_name(carrier.queue_name)
    if is_dumped(pod.owner):
        found.report.ignored(f"{NO_QUEUES}, and what it was holding stays pending. Import its queues too.", name)
    else:
        release(job)
        found.report.ignored(
            f"{NO_QUEUES}, and its workloads start without waiting for quota. Import its queues too.", name
        )


def _join(names: list[str], carrier: _Carrier, found: Found) -> None:
    """These jobs are the pod sets of one Workload, or there is one job whose pods are each a Workload."""
    manifests, jobs = found.shared(Manifests), [found.jobs[name].data for name in names]
    pods = [manifests.pods[name] for name in names]
    workload = found.shared(Workloads).of(pods[0], found)
    shared: Data = {}
    is_spread = len(names) > 1 and any(pod.owner is not carrier.document for pod in pods)
    if is_spread and not _is_of_ray_cluster(pods[0], found):
        title = carrier.pod_group or name_of(carrier.document)
        shared["application"] = usable_name(application_of(carrier.document, title))
    is_simulated = bool(found.shared(Routes).outside)
    if is_simulated and len(names) == 1 and carrier.kind in ("Job", "StatefulSet"):
        jobs[0].pop("application", None)  # Another scheduler's label may have joined it to others.
    if is_simulated and any(job["queue"] != jobs[0]["queue"] for job in jobs):
        message = f"The pods of the group {carrier.pod_group} name different queues. Give all the same {QUEUE_NAME}."
        raise carrier.marks.label(QUEUE_NAME).refuse(message)
    if workload is not None:
        priority = workload["spec"]["priority"].integer()
        shared |= {"workload_priority": priority} if any(job["priority"] != priority for job in jobs) else {}
    else:
        shared |= _priority(names[0], pods, jobs, carrier, found)
        if reason := _obstacle(names, jobs, carrier, found) if is_simulated else "":
            found.report.warning(f"Kueue never admits some workloads, because {reason}.", names[0])
            shared |= {"breaks_limit_range": True} if reason == OUTSIDE_LIMIT_RANGE else {"inadmissible": reason}
    for job in jobs:
        job |= shared


def _priority(name: str, pods: list[Pod], jobs: list[Data], carrier: _Carrier, found: Found) -> Data:
    manifests = found.shared(Manifests)
    if own := carrier.marks.label(schema.PRIORITY_CLASS).text():
        if document := manifests.objects.get(priority_class_named(own)):
            return {"workload_priority": document["value"].integer()}
        if not found.shared(Objects).has_cluster_queues:
            found.report.ignored(
                "Some workloads' WorkloadPriorityClass is not among the files, so it is left out.", name
            )
        return {}
    of_run = carrier.document.at("spec", "runPolicy", "schedulingPolicy", "priorityClass").text()
    if of_run and of_run in manifests.priority_classes:
        return {"workload_priority": manifests.priority_classes[of_run]["value"].integer()}
    first = next((job for job, pod in zip(jobs, pods, strict=True) if pod.spec["priorityClassName"]), jobs[0])
    return {"workload_priority": first["priority"]} if any(job["priority"] != first["priority"] for job in jobs) else {}


def _obstacle(names: list[str], jobs: list[Data], carrier: _Carrier, found: Found) -> str:
    manifests, marks = found.shared(Manifests), carrier.marks
    own = marks.label(schema.PRIORITY_CLASS).text()
    if own and found.shared(Objects).has_cluster_queues and priority_class_named(own) not in manifests.objects:
        return f"there is no WorkloadPriorityClass {own}"
    if marks.annotation(f"{PREFIX}admission-gated-by"):
        return "another controller gates their admission"
    if carrier.pod_group and not is_dumped(carrier.document):
        size = marks.annotation(POD_GROUP_SIZE).required(f'{POD_GROUP_SIZE}: "2"').integer()
        if (present := sum(job.get("count", 1) for job in jobs)) < size:
            return f"the pod group {carrier.pod_group} has only {present} of its {counted(size, 'pod')}"
    if [manifests.outside_limit_range.pop(name) for name in names if name in manifests.outside_limit_range]:
        return OUTSIDE_LIMIT_RANGE
    return ""
