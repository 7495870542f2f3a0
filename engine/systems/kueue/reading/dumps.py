"""Workload objects, which say what Kueue has admitted, in which flavors and since when."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from ....formats import Data, Entry, Found, Reader, Value
from ....formats.found import WAITING_ARRIVE_AT, usable_name
from ....kubernetes.manifests.jobs import add_pods
from ....kubernetes.manifests.objects import (
    TRAINING_KINDS,
    Identity,
    identity,
    is_dumped,
    name_of,
    namespace_of,
    owners_of,
)
from ....kubernetes.manifests.placement import tolerations
from ....kubernetes.manifests.pods import Manifests, Pod, application_of, job_name
from ....kubernetes.manifests.workloads import sized_job
from ....notation.errors import quote
from ....notation.quantities import resource_name
from .queues import TITLE
from .schema import ELASTIC, POD_GROUP, PREFIX, WORKLOAD, of_kueue, version_of

NAMING_KEYS = (f"{PREFIX}workload", f"{PREFIX}prebuilt-workload-name", POD_GROUP)


@dataclass
class Workloads:
    """Those that have not finished."""

    by_name: dict[Identity, Value] = field(default_factory=dict)
    by_owner: dict[Identity, Value] = field(default_factory=dict)

    def of(self, pod: Pod, found: Found) -> Value | None:
        if not self.by_name:
            return None
        names = (each.text() for key in NAMING_KEYS for each in (pod.annotation(key), pod.label(key)) if each)
        keys = [identity(pod.owner), *(Identity(WORKLOAD, pod.namespace, name) for name in names)]
        owners = (identity(pod.owner), *owners_of(pod.owner, found.shared(Manifests).objects))
        return next(filter(None, (*map(self.by_owner.get, owners), *map(self.by_name.get, keys))), None)

    def is_growth(self, workload: Value) -> bool:
        """Whether it is the larger Workload of an elastic job whose smaller one is still admitted."""
        return is_elastic(workload) and any(self.by_owner[owner] is not workload for owner in _owners(workload))

    @cached_property
    def now(self) -> float:
        """A dump does not say when it was taken, so its latest moment stands for that."""
        moments = (each for workload in self.by_name.values() for each in (_created(workload), _admitted(workload)))
        return max(map(_moment, filter(None, moments)), default=0)

    def ages(self, workload: Value) -> Data:
        moments = {"created_ago": _created(workload), "admitted_ago": _admitted(workload)}
        return {name: self.now - _moment(part) for name, part in moments.items() if part}


def _moment(part: Value) -> float:
    try:
        moment = datetime.fromisoformat(part.text())
    except ValueError:
        raise part.refuse(f"{quote(part.text())} is not a time. Write it like 2026-03-01T09:30:00Z.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _condition(workload: Value, kind: str) -> Value | None:
    conditions = workload["status"]["conditions"]
    return next((each for each in conditions if each["type"].text() == kind and each["status"].flag()), None)


def _created(workload: Value) -> Value:
    return workload["metadata"]["creationTimestamp"]


def _admitted(workload: Value) -> Value | None:
    reserved = _condition(workload, "QuotaReserved") if admission_of(workload) else None
    return reserved["lastTransitionTime"] if reserved else None


def admission_of(workload: Value) -> Value | None:
    """One that is being evicted is about to lose its quota."""
    return None if _condition(workload, "Evicted") else workload["status"]["admission"] or None


def _owners(workload: Value) -> Iterator[Identity]:
    for each in workload["metadata"]["ownerReferences"]:
        yield Identity(each["kind"].text(), namespace_of(workload), each["name"].text())


def is_of_pods(workload: Value) -> bool:
    return any(owner.kind == "Pod" for owner in _owners(workload))


def is_elastic(workload: Value) -> bool:
    return workload["metadata"]["annotations"][ELASTIC].text() == "true"


def is_leaving(pod: Pod) -> bool:
    """Kueue does not wait for a terminating pod to go before it gives its quota to others."""
    return pod.owner["kind"].text() == "Pod" and bool(pod.owner["metadata"]["deletionTimestamp"])


def _read(workload: Value, found: Found) -> None:
    version_of(workload)
    workload["spec"]["podSets"].required("podSets: [{name: main, count: 1, template: {...}}]")
    if _condition(workload, "Finished"):
        found.report.skipped("Workloads that have finished are left out.", name_of(workload))
        return
    workloads = found.shared(Workloads)
    workloads.by_name[identity(workload)._replace(name=name_of(workload))] = workload
    for owner in _owners(workload):
        # A TrainJob's pods belong to a JobSet of its name. An elastic job that grows has a second Workload.
        for key in (owner, *([owner._replace(kind="JobSet")] if owner.kind == "TrainJob" else [])):
            if admission_of(workload) or key not in workloads.by_owner:
                workloads.by_owner[key] = workload
    found.report.read("Workloads say what Kueue has admitted, in which flavors, and how long the rest have waited.")


def add_jobs_of_workloads(found: Found) -> None:
    """Where the files have neither a Workload's owner nor its pods, its pod sets say what it runs."""
    workloads, manifests = found.shared(Workloads), found.shared(Manifests)
    linked: dict[int, list[str]] = {}
    for name, pod in manifests.pods.items() if workloads.by_name else ():
        if not is_leaving(pod):
            linked.setdefault(id(workloads.of(pod, found)), []).append(name)
    for workload in workloads.by_name.values():
        names = linked.get(id(workload), [])
        has_pods = any(manifests.pods[name].owner["kind"].text() == "Pod" for name in names)
        if any(_is_among(owner, manifests) for owner in _owners(workload)) or workloads.is_growth(workload):
            continue
        if has_pods:
            empty = (each for each in workload["spec"]["podSets"] if not each["count"].integer(1))
            _add_pod_sets(workload, empty if is_elastic(workload) else (), found)
            continue
        if admission_of(workload) and manifests.dumped_pods and not names:
            found.report.ignored("Some admitted Workloads have no pods in the dump, so their quota counts as free.")
            continue
        for name in names:  # A suspended owner has created only some of its Jobs.
            del found.jobs[name], manifests.pods[name]
        _add_pod_sets(workload, workload["spec"]["podSets"], found)


def _is_among(owner: Identity, manifests: Manifests) -> bool:
    """A pod is named after its Deployment or StatefulSet."""
    makers = {"Deployment": 2, "StatefulSet": 1} if owner.kind == "Pod" else {}
    above = (Identity(kind, owner.namespace, owner.name.rsplit("-", parts)[0]) for kind, parts in makers.items())
    return any(each in manifests.objects for each in (owner, *above))


def _add_pod_sets(workload: Value, chosen: Iterable[Value], found: Found) -> None:
    owners, pod_sets = list(_owners(workload)), list(workload["spec"]["podSets"])
    name = owners[0].name if len(owners) == 1 else name_of(workload)
    done = {each["name"].text(): each["count"].integer() for each in workload["status"]["reclaimablePods"]}
    for pod_set in chosen:
        role, template = pod_set["name"].text("main"), pod_set["template"]
        title = job_name(namespace_of(workload), f"{name}-{role}" if len(pod_sets) > 1 else name, found)
        pod = Pod(title, workload, [template["metadata"]], template["spec"].required("spec: {containers: [...]}"))
        job: Data = sized_job(pod, found) | {"count": max(pod_set["count"].integer(1) - done.get(role, 0), 0)}
        job |= {"on_preempt": "drop"} if is_of_pods(workload) else {"controller": "Job"}
        job["stops_as_a_whole"] = any(owner.kind in TRAINING_KINDS for owner in owners)
        job["application"] = usable_name(application_of(workload, name)) if len(pod_sets) > 1 else None
        if is_dumped(workload) and not admission_of(workload):
            job["scheduling_gates"] = [*job.get("scheduling_gates", ()), f"{PREFIX}admission"]
        added = add_pods(found, workload, pod, job)
        found.report.read("A Workload whose owner is not among the files becomes a job for each pod set.", added)


def keep_admitted(job: Data, pod: Pod, workload: Value, flavors: dict[str, Data]) -> None:
    """Admission gave the pods their flavors' selectors and tolerations, which a later admission gives afresh."""
    admission, selector = admission_of(workload), job.get("label_selector", {})
    if admission is None or not admission["podSetAssignments"]:
        return

    def likelihood(assignment: Value) -> tuple[bool, bool]:
        name = assignment["name"].text()
        labels = (flavors.get(each, {}).get("node_labels", {}) for each in assignment["flavors"].texts().values())
        is_named = pod.label(f"{PREFIX}podset").text() == name or pod.name.endswith(f"-{name}")
        return is_named, all(each.items() <= selector.items() for each in labels)

    assignment = max(admission["podSetAssignments"], key=likelihood)
    job["admitted_flavors"] = {resource_name(key): name for key, name in assignment["flavors"].texts().items()}
    job.pop("at", None)
    own = [
        each["template"]["spec"]
        for each in workload["spec"]["podSets"]
        if each["name"].text() == assignment["name"].text()
    ]
    for spec, flavor in ((spec, flavors.get(name, {})) for spec in own for name in job["admitted_flavors"].values()):
        for key in flavor.get("node_labels", {}).keys() - spec["nodeSelector"].texts().keys():
            selector.pop(key, None)
        added = set(flavor.get("tolerations", ())) - set(tolerations(spec["tolerations"]))
        job["tolerations"] = [each for each in job.get("tolerations", ()) if each not in added]


def defer_gated_growth(names: list[str], found: Found) -> None:
    """These jobs are one Workload. If it runs at 0s it counts as admitted whole, so gated pods come just after."""
    pods = found.shared(Manifests).pods
    gated = [name for name in names if pods[name].owner["kind"].text() == "Pod" and _has_elastic_gate(pods[name])]
    for name in gated if any(found.jobs[name].data.get("running_on") for name in names) else ():
        job = found.jobs[name].data
        growth = {"at": WAITING_ARRIVE_AT, "do": "resize", "job": name, "to": job["count"]}
        found.actions.append(Entry(growth, pods[name].owner))
        found.report.read("Pods that Kueue has yet to admit are asked for just after 0s.", name)
        if job.get("controller") in (None, "Job"):
            job |= {"controller": "Job", "completions": job.get("completions") or job["count"]}
        job["count"] = 0


def _has_elastic_gate(pod: Pod) -> bool:
    return any(gate["name"].text() == ELASTIC for gate in pod.spec["schedulingGates"])


READER = Reader(TITLE, of_kueue(WORKLOAD), _read)
