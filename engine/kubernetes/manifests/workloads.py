"""Pods, and the objects that make them: Jobs, Deployments and the like."""

import math
from collections import Counter
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from ...formats.found import WAITING_ARRIVE_AT, Data, Found, Reader
from ...formats.values import Value
from ...importing.stand_ins.values import RUNTIME
from ...notation.durations import format_duration
from ...notation.limits import MAX_SECONDS
from .applications import POD, YUNIKORN
from .pods import name_of, namespace_of, pod_job
from .requests import pod_requests, sleep_time

_SERVICES = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
_ON_EVERY_NODE = ("DaemonSet", "Node")
_PLACEHOLDER_MARKS = ("yunikorn-internal.apache.org/placeholder", f"{YUNIKORN}placeholder", "placeholder")


def _job(owner: Value, template: Value, name: str, found: Found) -> Data:
    spec = template["spec"].required("spec: {containers: [{name: main}]}")
    job = pod_job(found, name, owner, [template["metadata"]], spec)
    if template is not owner and any(
        key in owner["metadata"]["labels"] and key not in template["metadata"]["labels"]
        for key in ("queue", f"{YUNIKORN}queue")
    ):
        found.report.skipped("A queue label outside the pod template, which YuniKorn does not see either.", name)
    return job | {"resources": pod_requests(spec, name, found.report)}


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
    if is_counted := (kind, namespace_of(document), name) in found.objects:
        found.report.read("Objects whose owner is among the files are counted once, by the owner.", name)
    return is_counted


def _read_service(document: Value, found: Found) -> None:
    if not _is_counted_by_its_owner(document, found):
        spec, name = document["spec"], name_of(document)
        job = _job(document, spec["template"], name, found) | {"count": spec["replicas"].whole(1), "runtime": "forever"}
        job["already_running"] = bool(document["status"]["readyReplicas"].whole())
        found.report.read(f"{document['kind'].text()}s.", found.add_job(document, job))


def _read_job(document: Value, found: Found) -> None:
    if _is_counted_by_its_owner(document, found):
        return
    spec, name, status = document["spec"], name_of(document), document["status"]
    if any(each["type"].text() in ("Complete", "Failed") and each["status"].flag() for each in status["conditions"]):
        found.report.skipped("Jobs that had finished.", name)
        return
    if document["kind"].text() == "CronJob":
        found.report.ignored("A CronJob's schedule: it is submitted once. Give its job a repeat.", name)
        spec = spec["jobTemplate"]["spec"]
    at_once = spec["parallelism"].whole(1)
    completions = max(spec["completions"].whole(at_once) - status["succeeded"].whole(), 0)
    runtime = _runtime(spec["template"]["spec"], name, found)
    rounds = math.ceil(completions / at_once) if at_once else 1
    is_made_up = rounds > 1 and runtime is None
    if rounds > 1:
        found.report.assumed("A Job's later completions reuse the room of its first pods, as one longer run.", name)
        if not isinstance(runtime, str):
            runtime = min((RUNTIME if runtime is None else runtime) * rounds, MAX_SECONDS)
    if spec["suspend"].flag():
        found.report.assumed("A suspended Job is resumed at 0s.", name)
    if spec["activeDeadlineSeconds"]:
        found.report.ignored("A Job's deadline.", name)
    job = _job(document, spec["template"], name, found) | {"count": min(at_once, completions), "runtime": runtime}
    job["already_running"] = bool((status["ready"] or status["active"]).whole())
    name = found.add_job(document, job)
    found.report.read("Jobs.", name)
    if is_made_up:
        found.stand_ins.append(f"jobs[{name}].runtime")
        found.report.assumed(f"A runtime of {format_duration(RUNTIME)} for each completion of a Job.", name)


def _read_pod(pod: Value, found: Found) -> None:
    (kind, owner), name = _controller(pod), name_of(pod)
    if _is_counted_by_its_owner(pod, found):
        return
    if why := _why_left_out(pod, kind):
        tell = found.report.ignored if kind in _ON_EVERY_NODE else found.report.skipped
        tell(why, owner if kind == "DaemonSet" else name)
        return
    spec, is_waiting = pod["spec"], pod["status"]["phase"].text() == "Pending" and not pod["spec"]["nodeName"]
    role = pod["metadata"]["labels"]["spark-role"].text()
    owner += f"-{role or 'pods'}" if kind == "Pod" else ""
    name = f"{owner or name}{'-waiting' if owner and is_waiting else ''}"
    job: Data = _job(pod, pod, name, found) | {"count": 1, "at": WAITING_ARRIVE_AT if is_waiting else 0}
    job |= {"driver": role == "driver", "already_running": bool(spec["nodeName"])}
    job["runtime"] = "forever" if spec["restartPolicy"].text("Always") == "Always" else _runtime(spec, name, found)
    if pod["status"]["phase"]:
        found.report.assumed("What was running is placed anew at 0s, and what was waiting arrives just after.")
    alike = repr((kind, job, job[POD].task_groups.value)) if owner else ""
    if alike in found.pod_groups:
        group = found.jobs[found.pod_groups[alike]].data
        group["count"] += 1
        group[POD] = min(group[POD], job[POD], key=attrgetter("created"))
        return
    name = found.add_job(pod, job)
    found.report.read("Pods, with those that are alike and of one owner as one job." if owner else "Pods.", name)
    if owner:
        found.pod_groups[alike] = name


def _why_left_out(pod: Value, owner_kind: str) -> str:
    metadata = pod["metadata"]
    if pod["status"]["phase"].text() in ("Succeeded", "Failed"):
        return "Pods that had finished."
    if owner_kind in _ON_EVERY_NODE:
        return "Pods of DaemonSets and static pods, which take some room on their nodes."
    if any(
        metadata[section][mark].text() == "true" for section in ("labels", "annotations") for mark in _PLACEHOLDER_MARKS
    ):
        return "A gang's placeholder pods, which the simulation makes itself."
    return ""


def _read_daemon_set(document: Value, found: Found) -> None:
    name = name_of(document)
    if found.autoscaler_kind != "karpenter":
        found.report.ignored("DaemonSets, which take some room on every node.", name)
        return
    if found.autoscaler is None:
        found.set_autoscaler(document, {"kind": "karpenter"})
    assert found.autoscaler is not None
    settings, asked = found.autoscaler.data, pod_requests(document["spec"]["template"]["spec"], name, found.report)
    total = Counter(settings.get("daemonset_overhead", {})) + Counter(asked)
    settings["daemonset_overhead"] = {resource: round(amount, 6) for resource, amount in total.items()}
    found.report.read("DaemonSets, as overhead on every node, whatever their selectors.", name)
    if found.into and found.into.autoscaler.daemonset_overhead:
        found.report.skipped("The open scenario's DaemonSet overhead, in favour of the files'.")


def _of_kubernetes(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """Other projects have kinds of these names too, such as Volcano's Job, under a domain of their own."""
    return lambda document: document.get("kind") in kinds and "." not in str(document.get("apiVersion"))


_TITLE = "Kubernetes Pods, Jobs, Deployments and StatefulSets"
READERS = (
    Reader(_TITLE, _of_kubernetes("Pod"), _read_pod, late=True),
    Reader(_TITLE, _of_kubernetes("Job", "CronJob"), _read_job, late=True),
    Reader(_TITLE, _of_kubernetes(*_SERVICES), _read_service, late=True),
    Reader(_TITLE, _of_kubernetes("DaemonSet"), _read_daemon_set, late=True),
)
