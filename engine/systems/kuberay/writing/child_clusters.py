"""Ray clusters inside Kubernetes. Each object is changed wherever it differs from the scenario, and read back."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ....formats import Data, Found, Reader, Value
from ....formats.found import WAITING_ARRIVE_AT
from ....formats.writing import DataFormat, Draft, changed_keys, put, renames, unshared
from ....formats.writing.losses import losses
from ....formats.writing.untuned import Untuned
from ....kubernetes.manifests import cluster
from ....kubernetes.manifests.objects import identity
from ....kubernetes.manifests.pods import Manifests, PodReader
from ....kubernetes.manifests.rereading import NOT_IN_MANIFESTS, SIMULATED_ONLY
from ....kubernetes.manifests.writing.file import comparable_job, in_its_terms, priority_classes, reset_job
from ....kubernetes.manifests.writing.new_objects import new_priority_classes
from ....kubernetes.manifests.writing.workloads import PodWriter, PriorityClasses, Tuning, tune_template
from ....notation.phrases import some_of
from ....registry import Feature
from ....scenario.model.actions import Resize
from ....scenario.model.children import Child, children_of
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ..children import offer
from ..reading.child_clusters import GANG_LABEL, OBJECT_LABELS, USUAL_SUBMITTER, object_labels, template_of
from ..reading.dumps import ELASTIC
from ..reading.objects import CLUSTER_LABEL, GROUP_LABEL, NODE_TYPE_LABEL, cluster_name_of, cluster_spec, job_spec
from ..reading.ray_clusters import INSIDE_KUBERNETES
from ..reading.worker_groups import ray_container, ray_resources
from ..settings import KubeRaySettings, WorkerGroup
from . import autoscaler_versions as versions
from .annotations import annotate_cluster, annotate_pods
from .rereading import InFile, has_assumed_queue, matched, pod_jobs, reread, was_moved
from .settings import tune_autoscaler, tune_group, tune_life, tune_offer
from .worker_groups import IMAGE, RELEASE, RayClusterFile, blank_group, new_group

_BY_KUBERAY = ("application", "gang", "owned_by", "local_storage", "count", "runtime")
_NOT_COMPARED = (*NOT_IN_MANIFESTS, *SIMULATED_ONLY, *_BY_KUBERAY, "labels")


def _blank(scenario: Scenario) -> list[Data]:
    jobs = tuple(job for child in children_of(scenario).values() for job in pod_jobs(child, scenario).values())
    for_admission = PodWriter.of(scenario.admission.policy).objects(scenario.model_copy(update={"jobs": jobs}))
    objects = [*new_priority_classes(jobs), *for_admission]
    for child in children_of(scenario).values():
        head, settings = pod_jobs(child, scenario)["head"], KubeRaySettings.of(child.entry)
        metadata: Data = {"name": child.name.removeprefix(f"{head.namespace}/")}
        metadata |= {} if head.namespace == DEFAULT_NAMESPACE else {"namespace": head.namespace}
        if scenario.scheduler_kind == "yunikorn":
            metadata["labels"] = {f"{OBJECT_LABELS[0]}app-id": metadata["name"], f"{OBJECT_LABELS[0]}queue": head.queue}
        spec: Data = {"rayVersion": RELEASE, "headGroupSpec": blank_group("ray-head", IMAGE), "workerGroupSpecs": []}
        spec = {"entrypoint": "python main.py", "rayClusterSpec": spec} if settings.ray_job else spec
        kind = "RayJob" if settings.ray_job else "RayCluster"
        objects.append({"apiVersion": "ray.io/v1", "kind": kind, "metadata": metadata, "spec": spec})
    return objects


def _read(document: Value, found: Found) -> None:
    """A new file has the priority classes that its pods need."""
    for reader in (each for each in (INSIDE_KUBERNETES, *cluster.READERS) if each.recognises(document.value)):
        reader.read(document, found)
    if not INSIDE_KUBERNETES.recognises(document.value):
        found.shared(Manifests).objects[identity(document)] = document


def _tune(draft: Draft) -> None:
    file, scenario = draft.read().found, draft.wanted
    if not (pairs := list(matched(draft.objects, scenario))):
        names = some_of(map(cluster_name_of, draft.objects))
        remedy = "Give the file that was imported, or none."
        raise draft.objects[0].refuse(f"The scenario has none of this file's Ray clusters ({names}). {remedy}")
    for document, child in pairs:
        _tune_cluster(draft, document, child, file)
    heads = [
        (document, pod_jobs(child, scenario)["head"])
        for document, child in pairs
        if draft.is_new or not has_assumed_queue(child, scenario)
    ]
    draft.notes += PodWriter.of(scenario.admission.policy).label_workloads(heads, scenario, is_new=draft.is_new)
    for document, child in pairs:
        _note_losses(draft, reread(document, scenario, file), child)
    if draft.is_new:
        draft.note_kubernetes_names(
            name for document, child in pairs for name in (cluster_name_of(document), *child.pods.workers)
        )
        draft.notes.append("Put in your own images, volumes and any RayJob's entrypoint.")


def _tune_cluster(draft: Draft, document: Value, child: Child, file: Found) -> None:
    scenario, spec, wanted = draft.wanted, cluster_spec(document), KubeRaySettings.of(child.entry)
    original = reread(document, scenario, file)
    if original.settings.autoscaler.kind != wanted.autoscaler.kind:
        put(spec.value, ["enableInTreeAutoscaling"], wanted.autoscaler.kind == "ray")
    _arrange(spec, [each.name for each in original.settings.pools], [each.name for each in wanted.pools], draft.is_new)
    tune_life(document, original.settings, wanted)
    before, jobs = reread(document, scenario, file), pod_jobs(child, scenario)
    holders = {"head": spec["headGroupSpec"], "submitter": job_spec(document)}
    stated, groups = {"head": wanted.autoscaler.head}, {each.name: each for each in wanted.pools}
    for group, own in zip(spec["workerGroupSpecs"], before.settings.pools, strict=True):
        holders[own.name], stated[own.name] = group, groups[own.name].resources
        tuned = _in_files_terms(groups[own.name], own, child, scenario)
        tune_group(group, own, tuned, counts_as_written=scenario.has(Feature.ADMISSION))
    for role in (role for role in before.jobs if role in jobs):
        tuning = _tuning(before.jobs[role], jobs[role], scenario)
        _tune_pods(draft, document, holders[role], role, tuning, priority_classes(file))
        if role in stated:
            implied = ray_resources(holders[role]) if was_moved(child, scenario) else offer(jobs[role], {})
            tune_offer(holders[role], offer(None, implied | stated[role]))
    if wanted.autoscaler.kind == "ray":
        tune_autoscaler(document, before.settings.autoscaler, wanted.autoscaler)
    for field, section, key in (("gang", "labels", GANG_LABEL), ("elastic", "annotations", ELASTIC)):
        was, is_on = (any(getattr(job, field, False) for job in side.values()) for side in (before.jobs, jobs))
        if was != is_on:
            put(document.value, ["metadata", section, key], "true" if is_on else None)
    annotate_cluster(draft, document, before.entry, child)
    if reread(document, scenario, file).settings != original.settings:
        versions.settle_version(replace(draft, wanted=child.scenario), document)


def _in_files_terms(wanted: WorkerGroup, own: WorkerGroup, child: Child, scenario: Scenario) -> WorkerGroup:
    """A link drops the labels that its run does not use, and a cluster that was imported alone counts pods."""
    seen = scenario.imported_labels or ()
    fields: Data = {"labels": {key: value for key, value in own.labels.items() if key not in seen} | wanted.labels}
    if was_moved(child, scenario) and wanted.num_of_hosts == 1:
        counts = {"min": wanted.min, "max": wanted.max, "initial": wanted.initial}
        fields |= {key: count and math.ceil(count / own.num_of_hosts) for key, count in counts.items()}
        fields["num_of_hosts"] = own.num_of_hosts
    growth = WAITING_ARRIVE_AT, child.pods.workers[wanted.name], own.initial  # What Kueue gates in a dump.
    if any(isinstance(each, Resize) and (each.at, each.job, each.to) == growth for each in scenario.actions):
        fields["initial"] = own.initial
    return wanted.model_copy(update=fields)


def _arrange(spec: Value, present: list[str], wanted: list[str], is_new: bool) -> None:
    renamed, groups = renames(present, wanted), dict(zip(present, spec["workerGroupSpecs"], strict=True))
    for old, new in renamed.items():
        groups[old].value["groupName"] = new
    if not renamed and set(present) != set(wanted):
        added = [new_group(name, spec) for name in wanted if name not in groups]
        for group in added if is_new else ():
            group["template"] = blank_group("ray-worker", IMAGE)["template"]
        spec.value["workerGroupSpecs"] = [group.value for name, group in groups.items() if name in wanted] + added


def _tuning(before: Job, job: Job, scenario: Scenario) -> Tuning:
    """KubeRay adds its own labels."""
    job = in_its_terms(job, before, scenario)
    own = {key: before.labels.get(key) for key in (CLUSTER_LABEL, GROUP_LABEL, NODE_TYPE_LABEL)}
    labels = {key: value for key, value in (job.labels | own).items() if value is not None}
    return Tuning(before, job.model_copy(update={"labels": labels, "application": before.application}), scenario)


def _tune_pods(
    draft: Draft, document: Value, holder: Value, role: str, tuning: Tuning, classes: PriorityClasses
) -> None:
    """The labels of queues stand on the object, unless the template has them."""
    original, shared = template_of(holder, role), object_labels(document)
    template, own = replace(original, value=unshared(original.value)), dict(original["metadata"]["labels"].items())
    for key, value in shared.items():
        put(template.value, ["metadata", "labels", key], value)
    tune_template(template, tuning, classes)
    labels = template["metadata"]["labels"]
    for key in dict.fromkeys([*shared, *(key for key, _ in labels.items())]):
        if key in shared or (key.startswith(OBJECT_LABELS) and key not in own):
            if role == "head":
                put(document.value, ["metadata", "labels", key], labels[key].value)
            put(template.value, ["metadata", "labels", key], own[key].value if key in own else None)
    if "metadata" in original:
        template.value.setdefault("metadata", original["metadata"].value)
    if role != "submitter" or original.value is not USUAL_SUBMITTER or (draft.is_new and tuning.job.startup_time):
        annotate_pods(draft, document, template, tuning.job)
    elif tuning.job.resources == {"cpu": tuning.before.resources["cpu"]}:  # That stands for KubeRay's own template.
        return
    if template.value != original.value:
        if original.value is USUAL_SUBMITTER:
            _fill_in_submitter(template, document)
        holder.value["submitterPodTemplate" if role == "submitter" else "template"] = template.value


def _fill_in_submitter(template: Value, document: Value) -> None:
    container = template.value["spec"]["containers"][0]
    container["image"] = ray_container(cluster_spec(document)["headGroupSpec"])["image"].text(IMAGE)
    template.value["spec"]["restartPolicy"] = "Never"


def _note_losses(draft: Draft, written: InFile, child: Child) -> None:
    scenario, jobs = draft.wanted, pod_jobs(child, draft.wanted)
    skipped = (*_NOT_COMPARED, *PodReader.of(scenario.admission.policy).from_other_objects)
    tunings = [
        _tuning(own, jobs[role], scenario) for role, own in written.jobs.items() if role in jobs and role != "submitter"
    ]
    draft.notes += losses(
        scenario, [(comparable_job(each.job), comparable_job(each.before, each.job, skipped)) for each in tunings]
    )
    wanted = KubeRaySettings.of(child.entry)
    paths = [f"{child.path}.{name}" for name in _differing(wanted, written.settings)]
    draft.note("The file cannot give these settings exactly as the scenario has them", paths)


def _differing(wanted: KubeRaySettings, written: KubeRaySettings) -> Iterator[str]:
    if wanted.gcs_fault_tolerance != written.gcs_fault_tolerance:
        yield "gcs_fault_tolerance"
    if bool(wanted.ray_job) != bool(written.ray_job):
        yield "ray_job"
    if wanted.autoscaler.kind == "ray":
        changed = changed_keys(dict(written.autoscaler), dict(wanted.autoscaler))
        yield from (f"autoscaler.{name}" for name in changed if name != "head")
    timeouts = {each.name: each.idle_timeout for each in written.pools}
    yield from (f"pools[{each.name}].idle_timeout" for each in wanted.pools if each.idle_timeout != timeouts[each.name])


class ChildClustersFile(DataFormat):
    key, title, file_name = RayClusterFile.key, RayClusterFile.title, RayClusterFile.file_name
    reader = Reader(INSIDE_KUBERNETES.title, INSIDE_KUBERNETES.recognises, _read)
    sections = ("jobs",)
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)
    objections = staticmethod(versions.objections)

    def suits(self, scenario: Scenario) -> bool:
        return bool(scenario.ray_clusters)

    def without_untuned(self, untuned: Untuned) -> Scenario:
        scenario, file, reset = untuned.scenario, untuned.file.found, {}
        for document, child in matched([each.origin for each in file.children.values() if each.origin], scenario):
            own = reread(document, scenario, file).jobs
            for role, job in (item for item in pod_jobs(child, scenario).items() if item[0] in own):
                if was_moved(child, scenario):
                    unset = (name for name, value in job if value == Job.model_fields[name].default)
                    job = job.model_copy(update={name: getattr(own[role], name) for name in unset})
                reset[job.name] = reset_job(job, own[role], untuned)
        return scenario.model_copy(update={"jobs": tuple(reset.get(job.name, job) for job in scenario.jobs)})
