"""SparkApplications: a driver and its executors, sized as Spark sizes their pods."""

import re
from dataclasses import replace

from ...formats import Found, Reader, Value
from ...formats.importers import of_kind
from ...notation.errors import quote
from ...notation.quantities import resource_name
from ...registry import Feature, schedulers
from .jobs import add_pods, pod_job
from .objects import identity, name_of, namespace_of
from .pods import Manifests, Pod, application_of, as_metadata, job_name

_MI = 2**20
_LEAST_OVERHEAD_MI = 384
_JVM_SIZE = re.compile(r"(\d{1,15})\s?(?:([kmgtp])i?)?(b?)")


def _read(document: Value, found: Found) -> None:
    name, spec = name_of(document), document["spec"].required("spec: {driver: {cores: 1}, executor: {instances: 2}}")
    state = document.at("status", "applicationState", "state").text()
    if identity(document) in found.shared(Manifests).with_listed_pods:
        return
    if state in ("COMPLETED", "FAILED"):
        found.report.skipped("Jobs that have finished are left out.", name)
        return
    if document["kind"].text() == "ScheduledSparkApplication":
        found.report.ignored("A scheduled SparkApplication runs only once. Give its jobs a repeat.", f"{name}-driver")
        spec = spec["template"]
    # For a batch scheduler that has gangs, the operator declares the gang and labels the pods with their queue.
    options, scheduler = spec["batchSchedulerOptions"], schedulers().get(spec["batchScheduler"].text())
    is_gang = scheduler is not None and Feature.GANGS in scheduler.has
    if scheduler and is_gang:
        found.show_scheduler(scheduler.kind, "a SparkApplication names it as its batchScheduler")
    by_operator = as_metadata(replace(options, value={"queue": options["queue"].value} if is_gang else {}))
    for role, count in (("driver", 1), ("executor", _executors(spec, f"{name}-executor", found))):
        own, template = spec[role], spec[role]["template"]
        passed_on = as_metadata(document["metadata"]["labels"])
        metadata = [by_operator, own, passed_on, _metadata_in_conf(spec, role), template["metadata"]]
        added = {"spark-role": role, "sparkoperator.k8s.io/app-name": name}
        title = job_name(namespace_of(document), f"{name}-{role}", found)
        pod = Pod(title, document, metadata, _pod_settings(spec, role), added)
        job = pod_job(pod, found) | {"count": count, "resources": _resources(spec, role), "driver": role == "driver"}
        job |= {"application": application_of(document, name), "gang": is_gang or None}
        job["already_running"] = state == "RUNNING"
        add_pods(found, own or document, pod, job)
        if own["sidecars"]:
            found.report.ignored("The requests of Spark's sidecars are not counted.", pod.name)
    found.report.read("Each SparkApplication becomes a driver job and an executor job.", name)


def _in_conf(spec: Value, prefix: str) -> dict[str, str]:
    """The entries of sparkConf that begin so, without that beginning."""
    return {key.removeprefix(prefix): part.text() for key, part in spec["sparkConf"].items() if key.startswith(prefix)}


def _metadata_in_conf(spec: Value, role: str) -> Value:
    found = {f"{each}s": _in_conf(spec, f"spark.kubernetes.{role}.{each}.") for each in ("label", "annotation")}
    return replace(spec["sparkConf"], value=found)


def _pod_settings(spec: Value, role: str) -> Value:
    """The role's own fields are spelt as a pod's are, and override those of its template."""
    pod, template, conf = spec[role], spec[role]["template"]["spec"], spec["sparkConf"]
    merged = {key: part.value for holder in (template, pod) for key, part in holder.items()}
    merged["nodeSelector"] = {
        **template["nodeSelector"].texts(),
        **_in_conf(spec, "spark.kubernetes.node.selector."),
        **spec["nodeSelector"].texts(),
        **_in_conf(spec, f"spark.kubernetes.{role}.node.selector."),
        **pod["nodeSelector"].texts(),
    }
    named = conf[f"spark.kubernetes.{role}.scheduler.name"] or conf["spark.kubernetes.scheduler.name"]
    merged.setdefault("schedulerName", (spec["batchScheduler"] or named).value)
    merged.setdefault("priorityClassName", spec["batchSchedulerOptions"]["priorityClassName"].value)
    return replace(pod, value=merged)


def _executors(spec: Value, job: str, found: Found) -> int:
    conf, dynamic = spec["sparkConf"], spec["dynamicAllocation"]
    instances = spec["executor"]["instances"] or conf["spark.executor.instances"]
    if not (dynamic["enabled"] or conf["spark.dynamicAllocation.enabled"]).flag():
        return instances.integer(1)
    found.report.ignored("Spark's dynamic allocation is not modelled, so executors keep their initial number.", job)
    bounds = (dynamic[key] or conf[f"spark.dynamicAllocation.{key}"] for key in ("initialExecutors", "minExecutors"))
    return max(1, instances.integer(), *(each.integer() for each in bounds))


def _resources(spec: Value, role: str) -> dict[str, float]:
    pod, conf = spec[role], spec["sparkConf"]
    request = pod["coreRequest"] or conf[f"spark.kubernetes.{role}.request.cores"]
    cores = request or pod["cores"] or conf[f"spark.{role}.cores"]
    heap = (pod["memory"] or conf[f"spark.{role}.memory"]).read(_mebibytes, 1024)
    factor = (
        conf[f"spark.{role}.memoryOverheadFactor"]
        or spec["memoryOverheadFactor"]
        or conf["spark.kubernetes.memoryOverheadFactor"]
    )
    language = spec["type"].text("Python" if spec["pyFiles"] else "Java")
    share = factor.quantity() if factor else 0.4 if language in ("Python", "R") else 0.1
    overhead = pod["memoryOverhead"] or conf[f"spark.{role}.memoryOverhead"]
    memory = heap + overhead.read(_mebibytes, max(int(heap * share), _LEAST_OVERHEAD_MI))
    if role == "executor" and language == "Python":
        memory += conf["spark.executor.pyspark.memory"].read(_mebibytes, 0)
    if role == "executor" and conf["spark.memory.offHeap.enabled"].flag():
        memory += conf["spark.memory.offHeap.size"].read(lambda size: _mebibytes(size, bare=1), 0)
    resources = {"cpu": cores.quantity("cpu") if cores else 1, "memory": memory * _MI}
    if gpus := (pod["gpu"]["quantity"] or conf[f"spark.{role}.resource.gpu.amount"]).quantity():
        resources[resource_name(pod["gpu"]["name"].text("gpu"))] = gpus
    return resources


def _mebibytes(size: object, bare: int = _MI) -> int:
    """The JVM's units are powers of 1024, whatever their case."""
    if not (match := _JVM_SIZE.fullmatch(str(size).strip().lower())):
        raise ValueError(f"{quote(size)} is not a size that Spark takes. Use a whole number and a unit, such as 8g.")
    number, letter, b = match.groups()
    unit: int = 1024 ** ("kmgtp".index(letter) + 1) if letter else 1 if b else bare
    return int(number) * unit // _MI


READER = Reader("SparkApplications", of_kind("SparkApplication", "ScheduledSparkApplication"), _read, is_workload=True)
