"""The JobSet that Kubeflow Trainer makes of a TrainJob and its runtime."""

from collections.abc import Iterator
from dataclasses import replace

from ...formats import Data, Found, Reader, Value
from ...formats.importers import of_kind
from ...formats.writing.edited_data import put, unshared
from .objects import name_of, namespace_of

_CLUSTER_RUNTIME = "ClusterTrainingRuntime"
_STEP, _NODE = "trainer.kubeflow.org/trainjob-ancestor-step", "node"
_PATCHED = ("tolerations", "affinity", "schedulingGates", "priorityClassName")


class _Runtimes(dict[tuple[str, str], Value]):
    """By namespace and name. A ClusterTrainingRuntime has no namespace."""


def _read_runtime(document: Value, found: Found) -> None:
    namespace = "" if document["kind"].text() == _CLUSTER_RUNTIME else namespace_of(document)
    found.shared(_Runtimes)[namespace, name_of(document)] = document
    found.report.read("Training runtimes give their templates to the TrainJobs of this import only.", name_of(document))


def job_set_of(document: Value, found: Found) -> Value:
    """Its spec."""
    trainer, reference = document["spec"]["trainer"], document["spec"]["runtimeRef"]
    namespace = "" if reference["kind"].text(_CLUSTER_RUNTIME) == _CLUSTER_RUNTIME else namespace_of(document)
    runtime = found.shared(_Runtimes).get((namespace, reference["name"].required("name: torch-distributed").text()))
    for side in ("requests", "limits"):  # A bad amount is refused here, where its own place is still known.
        trainer["resourcesPerNode"][side].resources()
    if runtime is None:
        sentence = "A TrainJob whose runtime is not among the files has only its numNodes pods of resourcesPerNode."
        found.report.ignored(sentence, f"{name_of(document)}-{_NODE}")
        template = {"spec": {"template": {"spec": {"containers": [{"name": _NODE}]}}}}
        plain = {"template": {"spec": {"replicatedJobs": [{"name": _NODE, "template": template}]}}}
        runtime = replace(document, value={"spec": plain})
    policy, original = runtime["spec"]["mlPolicy"], runtime.at("spec", "template", "spec")
    spec = replace(original, value=unshared(original.value))
    nodes, is_launcher_a_node = trainer["numNodes"], policy["mpi"]["runLauncherAsNode"].flag()
    for entry in spec["replicatedJobs"]:
        name, job = entry["name"].text(), entry["template"]["spec"]
        job["template"]["spec"]["containers"].required("containers: [{name: node}]")
        is_trainer = entry.at("template", "metadata", "labels", _STEP).text() == "trainer"
        is_node = name == _NODE or (is_trainer and policy["mpi"].value is None)
        if is_node:
            count = max(nodes.integer() - is_launcher_a_node, 1) if nodes else policy["numNodes"].integer(1)
            job.value.update(parallelism=count, completions=count)
        keys = {"resources": "resourcesPerNode"} if is_node or (is_trainer and is_launcher_a_node) else {}
        keys |= {"command": "command", "args": "args"} if is_trainer or (is_node and not policy["mpi"]) else {}
        _override_container(job["template"]["spec"], {key: trainer[own] for key, own in keys.items()})
        for patch in _patches(document["spec"], name):
            _patch(job["template"].value, patch)
    return spec


def _override_container(spec: Value, values: dict[str, Value]) -> None:
    containers = list(spec["containers"])
    container = next((each for each in containers if each["name"].text() == _NODE), containers[0]).required(
        "name: node"
    )
    container.value.update({key: part.value for key, part in values.items() if part})


def _patches(spec: Value, job: str) -> Iterator[Value]:
    """Each as a pod template. Trainer's releases have three ways to write them."""
    for key in ("podSpecOverrides", "podTemplateOverrides"):
        for each in (each for each in spec[key] if any(target["name"].text() == job for target in each["targetJobs"])):
            yield each if key == "podTemplateOverrides" else replace(each, value={"spec": each.value})
    for patch in spec["runtimePatches"]:
        entries = patch.at("trainingRuntimeSpec", "template", "spec", "replicatedJobs")
        yield from (each.at("template", "spec", "template") for each in entries if each["name"].text() == job)


def _patch(template: Data, patch: Value) -> None:
    for path in (("metadata", "labels"), ("metadata", "annotations"), ("spec", "nodeSelector")):
        for key, value in patch.at(*path).texts().items():
            put(template, [*path, key], value)
    template["spec"] |= {key: patch["spec"][key].value for key in _PATCHED if patch["spec"][key]}


RUNTIME_READER = Reader("TrainingRuntimes", of_kind(_CLUSTER_RUNTIME, "TrainingRuntime"), _read_runtime)
