"""Pods, and the objects that make them: Jobs, Deployments and the like."""

import math
from collections.abc import Callable
from typing import Any

from ...formats import Data, Found, Reader, Value
from ...formats.found import RESTARTED, STAND_IN_RUNTIME, WAITING_ARRIVE_AT
from ...notation.durations import format_duration
from ...notation.limits import MAX_SECONDS
from ...registry import parts
from .pods import Manifests, Pod, PodReader, add_pods, name_of, namespace_of, pod_job
from .requests import pod_requests, sleep_time

_SERVICES = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
_ON_EVERY_NODE = ("DaemonSet", "Node")


def _pod(owner: Value, template: Value, name: str) -> Pod:
    return Pod(name, owner, [template["metadata"]], template["spec"].required("spec: {containers: [{name: main}]}"))


def _job(pod: Pod, found: Found) -> Data:
    return pod_job(pod, found) | {"resources": pod_requests(pod, found.report)}


def _runtime(spec: Value, name: str, found: Found) -> float | str | None:
    if (runtime := sleep_time(spec)) is not None:
        found.report.assumed("A pod whose command is sleep runs for that long.", name)
    return runtime


def _controller(document: Value) -> tuple[str, str]:
    """Its kind and name. A Deployment stands for its ReplicaSet, whose name is the Deployment's and a hash."""
    owners = list(document["metadata"]["ownerReferences"])
    owner = next((each for each in owners if each["controller"].flag()), next(iter(owners), None))
    if owner is None:
        return "", ""
    kind, name = owner["kind"].text(), owner["name"].text()
    suffix = f"-{document['metadata']['labels']['pod-template-hash'].text()}"
    return ("Deployment", name.removesuffix(suffix)) if kind == "ReplicaSet" and name.endswith(suffix) else (kind, name)


def _is_counted_by_its_owner(document: Value, found: Found) -> bool:
    kind, name = _controller(document)
    if kind == "Pod":  # A Spark driver owns its executors, but only a SparkApplication says how many there are.
        kind, name = "SparkApplication", document["metadata"]["labels"]["sparkoperator.k8s.io/app-name"].text()
    if is_counted := (kind, namespace_of(document), name) in found.shared(Manifests).objects:
        found.report.read("Objects whose owner is among the files are counted only through that owner.", name)
    return is_counted


def _read_service(document: Value, found: Found) -> None:
    if not _is_counted_by_its_owner(document, found):
        pod = _pod(document, document["spec"]["template"], name_of(document))
        job = _job(pod, found) | {"count": document["spec"]["replicas"].integer(1), "runtime": "forever"}
        job["already_running"] = bool(document["status"]["readyReplicas"].integer())
        name = add_pods(found, document, pod, job)
        found.report.read(f"Each {document['kind'].text()} becomes a job that runs for ever.", name)


def _read_job(document: Value, found: Found) -> None:
    if _is_counted_by_its_owner(document, found):
        return
    spec, name, status = document["spec"], name_of(document), document["status"]
    if any(each["type"].text() in ("Complete", "Failed") and each["status"].flag() for each in status["conditions"]):
        found.report.skipped("Jobs that have finished are left out.", name)
        return
    if document["kind"].text() == "CronJob":
        found.report.ignored("A CronJob runs only once, whatever its schedule. Give its job a repeat.", name)
        spec = spec["jobTemplate"]["spec"]
    at_once = spec["parallelism"].integer(1)
    completions = max(spec["completions"].integer(at_once) - status["succeeded"].integer(), 0)
    runtime = _runtime(spec["template"]["spec"], name, found)
    rounds = math.ceil(completions / at_once) if at_once else 1
    is_made_up = rounds > 1 and runtime is None
    if rounds > 1:
        found.report.assumed("A Job's later completions run in its first pods, which therefore run longer.", name)
        if not isinstance(runtime, str):
            runtime = min((STAND_IN_RUNTIME if runtime is None else runtime) * rounds, MAX_SECONDS)
    if spec["suspend"].flag():
        found.report.assumed("A suspended Job is resumed at 0s.", name)
    if spec["activeDeadlineSeconds"]:
        found.report.ignored("A Job's activeDeadlineSeconds is not modelled.", name)
    pod = _pod(document, spec["template"], name)
    job = _job(pod, found) | {"count": min(at_once, completions), "runtime": runtime}
    job["already_running"] = bool((status["ready"] or status["active"]).integer())
    name = add_pods(found, document, pod, job)
    found.report.read("Each Kubernetes Job becomes a job.", name)
    if is_made_up:
        found.stand_ins.append(f"jobs[{name}].runtime")
        found.report.assumed(f"Each completion of a Job takes {format_duration(STAND_IN_RUNTIME)}.", name)


def _read_pod(document: Value, found: Found) -> None:
    (kind, owner), name = _controller(document), name_of(document)
    if _is_counted_by_its_owner(document, found) or _is_left_out(document, kind, owner, found):
        return
    spec, phase = document["spec"], document["status"]["phase"].text()
    is_waiting, role = phase == "Pending" and not spec["nodeName"], document["metadata"]["labels"]["spark-role"].text()
    owner += f"-{role or 'pods'}" if kind == "Pod" else ""
    pod = _pod(document, document, f"{owner or name}{'-waiting' if owner and is_waiting else ''}")
    job = _job(pod, found) | {"count": 1, "at": WAITING_ARRIVE_AT if is_waiting else 0}
    job |= {"driver": role == "driver", "already_running": bool(spec["nodeName"])}
    job["runtime"] = "forever" if spec["restartPolicy"].text("Always") == "Always" else _runtime(spec, pod.name, found)
    if phase:
        found.report.assumed(RESTARTED)
    if owner:
        _add_to_its_like(pod, kind, job, found)
    else:
        found.report.read("Each Pod that has no owner becomes a job.", add_pods(found, document, pod, job))


def _add_to_its_like(pod: Pod, owner_kind: str, job: Data, found: Found) -> None:
    manifests = found.shared(Manifests)
    shape = repr((owner_kind, namespace_of(pod.owner), job, [system.read_later(pod) for system in parts(PodReader)]))
    if name := manifests.job_of_alike.get(shape):
        found.jobs[name].data["count"] += 1
        manifests.pods[name] = min(manifests.pods[name], pod, key=lambda each: each.created)
    else:
        manifests.job_of_alike[shape] = name = add_pods(found, pod.owner, pod, job)
        found.report.read("Pods that are alike and have the same owner become one job.", name)


def _is_left_out(document: Value, owner_kind: str, owner: str, found: Found) -> bool:
    pod = Pod(name_of(document), document, [document["metadata"]], document["spec"])
    if document["status"]["phase"].text() in ("Succeeded", "Failed"):
        found.report.skipped("Pods that have finished are left out.", pod.name)
    elif owner_kind in _ON_EVERY_NODE:
        sentence = "DaemonSets' pods and static pods are left out, though they take some room on their nodes."
        found.report.ignored(sentence, owner if owner_kind == "DaemonSet" else pod.name)
    elif reason := next(filter(None, (system.why_left_out(pod) for system in parts(PodReader))), ""):
        found.report.skipped(reason, pod.name)
    else:
        return False
    return True


def _read_daemon_set(document: Value, found: Found) -> None:
    template = document["spec"]["template"]
    pod = Pod(name_of(document), document, [template["metadata"]], template["spec"])
    PodReader.of(found.node_autoscaler).read_daemon_set(pod, found)


def _of_kubernetes(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """Other projects have kinds of these names too, such as Volcano's Job, under a domain of their own."""
    return lambda document: document.get("kind") in kinds and "." not in str(document.get("apiVersion"))


_TITLE = "Kubernetes Pods, Jobs, Deployments and StatefulSets"
READERS = (
    Reader(_TITLE, _of_kubernetes("Pod"), _read_pod, is_workload=True),
    Reader(_TITLE, _of_kubernetes("Job", "CronJob"), _read_job, is_workload=True),
    Reader(_TITLE, _of_kubernetes(*_SERVICES), _read_service, is_workload=True),
    Reader(_TITLE, _of_kubernetes("DaemonSet"), _read_daemon_set, is_workload=True),
)
