"""The export format. Each object is compared with the scenario, changed where they differ, and read back."""

from collections.abc import Collection, Iterator
from typing import Any

from ....formats import Data, Found, Reader, Value
from ....formats.writing import DataFormat, Draft, changed_keys, put
from ....formats.writing.draft import validated
from ....formats.writing.losses import losses
from ....formats.writing.untuned import Untuned
from ....notation.errors import refuse
from ....notation.label_selectors import parse_selector
from ....notation.phrases import some_of
from ....notation.taints import parse_toleration
from ....registry import Feature
from ....scenario.model.namespaces import PodDisruptionBudget, ResourceQuota
from ....scenario.model.pool_machines import PODS
from ....scenario.model.scenario import Scenario
from ....scenario.model.untuned_marks import job_path
from ....scenario.model.workload import Job
from .. import READERS, spark
from ..objects import identity, name_of, of_kubernetes
from ..pods import Manifests, PodReader
from ..rereading import NOT_IN_MANIFESTS, SIMULATED_ONLY, read_alone
from ..workloads import CONTROLLERS
from .namespaces import tune_budget, tune_quota
from .new_objects import IMAGE, as_workloads, new_objects, object_name, without_children
from .rules import in_kubernetes_terms
from .workloads import PodWriter, PriorityClasses, Tuning, timing_annotations, tune_spark_role, tune_workload

_is_workload = of_kubernetes("Pod", *CONTROLLERS)
_is_context = of_kubernetes("PodDisruptionBudget", "ResourceQuota", "PriorityClass", "RuntimeClass", "LimitRange")


class _Workloads(list[Value]):
    """The file's workloads, which are read once the rest has been."""


def _recognises(document: dict[Any, Any]) -> bool:
    return _is_workload(document) or _is_context(document) or spark.READER.recognises(document)


def _read(document: Value, found: Found) -> None:
    if _is_context(document.value):
        next(reader for reader in READERS if reader.recognises(document.value)).read(document, found)
    elif _recognises(document.value):
        found.shared(_Workloads).append(document)
    found.shared(Manifests).objects[identity(document)] = document


def _matched(found: Found, scenario: Scenario) -> Iterator[tuple[Value, Job, Job]]:
    """Each workload that the scenario has, with the job that the file gives for it and the scenario's."""
    jobs = {(job.namespace, object_name(job)): job for job in scenario.jobs}
    for document in found.shared(_Workloads):
        for pod, entry in read_alone(document, scenario.placement, found):
            if job := jobs.get((pod.namespace, entry.data["name"])):
                yield document, in_kubernetes_terms(validated(Job, entry)), job


def in_its_terms(job: Job, before: Job, scenario: Scenario) -> Job:
    """A link drops the labels that its run does not use, which is not the same as the person removing them."""
    seen = scenario.imported_labels or ()
    labels = {key: value for key, value in before.labels.items() if key not in seen} | job.labels
    resources = {name: amount for name, amount in job.resources.items() if name != PODS}
    return in_kubernetes_terms(job.model_copy(update={"labels": labels, "resources": resources}))


def priority_classes(found: Found) -> PriorityClasses:
    return {
        (each["value"].integer(), each["preemptionPolicy"].text() != "Never"): name_of(each)
        for each in found.shared(Manifests).priority_classes.values()
    }


def _tune(draft: Draft) -> None:
    limits = _tune_limits(draft, draft.read().found)
    found, scenario = draft.read().found, draft.wanted
    classes = priority_classes(found)
    wanted, workloads = {}, []
    for document, before, job in _matched(found, scenario):
        wanted[job.name] = job = in_its_terms(job, before, scenario)
        if spark.READER.recognises(document.value):
            tune_spark_role(document, "driver" if before.driver else "executor", Tuning(before, job, scenario), classes)
        else:
            tune_workload(document, Tuning(before, job, scenario), classes)
        _retime(document, before, job)
        workloads.append((document, job))
    draft.notes += PodWriter.of(scenario.admission.policy).label_workloads(workloads, scenario, is_new=draft.is_new)
    if not (wanted or limits or draft.is_new):
        names = some_of(map(name_of, draft.objects))
        remedy = "Give the file that was imported, or none."
        raise draft.objects[0].refuse(f"The scenario has none of this file's objects ({names}). {remedy}")
    derived = PodReader.of(scenario.admission.policy).from_other_objects
    skipped = (*NOT_IN_MANIFESTS, *derived, *(() if draft.is_new else SIMULATED_ONLY))
    written = _matched(draft.read().found, scenario)
    pairs = [(comparable_job(wanted[job.name]), comparable_job(read, job, skipped)) for _, read, job in written]
    draft.notes += losses(scenario, pairs)
    if draft.is_new:
        _note_new_file(draft)


def _retime(document: Value, before: Job, job: Job) -> None:
    """A person's own file gains no annotations, but those that it has are kept up to date."""
    for key, value in changed_keys(timing_annotations(before), timing_annotations(job)).items():
        if key in document["metadata"]["annotations"]:
            put(document.value, ["metadata", "annotations", key], value)


def comparable_job(job: Job, like: Job | None = None, skipped: Collection[str] = ()) -> Job:
    """With one spelling for what means the same, and with the `skipped` fields as they are in `like`."""
    fields: Data = {name: getattr(like, name) for name in skipped}
    fields["tolerations"] = tuple(sorted({parse_toleration(each): each for each in job.tolerations}.values()))
    fields["limits"] = {}
    fields["gang"] = job.gang or None
    for name in ("node_affinity", "topology_spread", "pod_affinity", "pod_anti_affinity"):
        entries = (each.model_copy(update={"selector": _sorted(each.selector)}) for each in getattr(job, name))
        fields[name] = tuple(sorted(entries, key=repr))
    fields["count"] = 1 if job.controller == "DaemonSet" else job.count
    return job.model_copy(update=fields)


def _sorted(selector: str) -> str:
    return ", ".join(sorted(map(str, parse_selector(selector))))


def _tune_limits(draft: Draft, found: Found) -> int:
    """Gives how many of the file's budgets and quotas the scenario has."""
    kinds: tuple[tuple[str, Any, Any], ...] = (
        ("disruption_budgets", PodDisruptionBudget, tune_budget),
        ("resource_quotas", ResourceQuota, tune_quota),
    )
    matched = 0
    for section, model, tune in kinds:
        entries = getattr(found, section)
        wanted = {(each.namespace, each.name): each for each in getattr(draft.wanted, section)}
        for key in (key for key in entries if key in wanted):
            tune(entries[key].origin, validated(model, entries[key]), wanted[key])
            matched += 1
        kind = model.__name__
        sentence = f"This file lacks some {kind}s, and they were not added. Export them into their own, or a new one"
        draft.note(sentence, (key[1] for key in wanted if key not in entries))
        gone = (key[1] for key in entries if key not in wanted)
        draft.note(f"The scenario does not have these {kind}s. They stay in the file until you delete them", gone)
    return matched


def _note_new_file(draft: Draft) -> None:
    scenario = draft.wanted
    draft.note_kubernetes_names(map(object_name, scenario.jobs))
    held = ("cancel", "resize")
    draft.note(
        "The file has no place for these actions", dict.fromkeys(a.do for a in scenario.actions if a.do not in held)
    )
    if scenario.jobs:
        draft.notes.append(f"Each pod has one container, with the image {IMAGE}. Put in your own.")
    if any(each["kind"].text() == "Node" for each in draft.objects):
        draft.notes.append("The Nodes are for importing. Leave them out of what you apply to a real cluster.")
    if (
        scenario.has(Feature.AUTOSCALER)
        or scenario.has(Feature.QUEUE_TREE)
        or scenario.scheduler.model_dump(exclude_defaults=True, exclude={"kind"})
    ):
        draft.notes.append(
            "The settings of the scheduler and the autoscaler are not in this file. Import it beside theirs."
        )


class ManifestsFile(DataFormat):
    key, title, file_name = "kubernetes", "Kubernetes manifests", "manifests.yaml"
    reader = Reader(title, _recognises, _read)
    tune = staticmethod(_tune)

    def suits(self, scenario: Scenario) -> bool:
        if scenario.ray_clusters and not without_children(scenario).jobs:  # Ray's pods have a format of their own.
            return bool(new_objects(self.for_new_file(scenario)))
        return scenario.has(Feature.PODS)

    def for_new_file(self, scenario: Scenario) -> Scenario:
        return as_workloads(without_children(scenario))

    def blank(self, scenario: Scenario) -> list[Data]:
        if not (objects := new_objects(scenario)):
            raise refuse("jobs", "There is no job or node to write as a manifest. Add one.")
        return objects

    def without_untuned(self, untuned: Untuned) -> Scenario:
        scenario = untuned.scenario
        reset = {job.name: reset_job(job, own, untuned) for _, own, job in _matched(untuned.file.found, scenario)}
        return scenario.model_copy(update={"jobs": tuple(reset.get(job.name, job) for job in scenario.jobs)})


def reset_job(job: Job, own: Job, untuned: Untuned) -> Job:
    """The file's own value wherever the job's came from elsewhere, and the person has not changed it."""
    path, resources = job_path(job.name), dict(job.resources)
    for name in changed_keys(own.resources, job.resources):
        if not untuned.marked.isdisjoint((path, f"{path}.resources.{name}")):
            untuned.left_out += [f"{path}.resources.{name}"] if name != PODS else []
            resources.pop(name, None)
            resources |= {name: own.resources[name]} if name in own.resources else {}
    reset = untuned.reset(in_kubernetes_terms(job), own, kept=("resources", *NOT_IN_MANIFESTS, *SIMULATED_ONLY))
    return reset.model_copy(update={"resources": resources})


MANIFESTS = ManifestsFile()
