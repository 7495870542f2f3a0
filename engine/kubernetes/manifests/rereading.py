"""What a workload's own manifest says of its jobs. An export compares the scenario with that."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...formats import Data, Entry, Found, Importer, Reader, Value
from ...registry import Policy, parts
from ...scenario.model.untuned_marks import job_path
from ...scenario.model.workload import Job
from . import READERS
from .jobs import drop_generated_labels
from .objects import identity, is_dumped, workload_of
from .pods import Manifests, Pod, PodReader

NOT_IN_MANIFESTS = (
    "name",
    "already_running",
    "counts_as_pod",
    "default_spread_selector",
    "on_preempt",
    "scored_requests",
    "unstated_requests",
)
"""The fields of a job that follow from the rest, or from other objects."""
SIMULATED_ONLY = ("at", "runtime", "startup_time", "running_on", "stuck")
"""The fields that say what is to happen in a run, and mean nothing to a cluster."""


def _readers() -> tuple[Reader, ...]:
    return (*READERS, *(reader for system in parts(PodReader) for reader in system.workloads))


def read_alone(document: Value, scheduler: Policy, file: Found | None = None) -> list[tuple[Pod, Entry]]:
    """Its jobs, without its status and its listed pods. `file` has the classes, LimitRanges and quotas to apply."""
    found = found_alone(document, scheduler, file)
    return [(pod, found.jobs[name]) for name, pod in found.shared(Manifests).pods.items()]


def found_alone(document: Value, scheduler: Policy, file: Found | None = None) -> Found:
    found = Found(chosen_scheduler=scheduler)
    manifests = found.shared(Manifests)
    if file:
        context, found.resource_quotas = file.shared(Manifests), file.resource_quotas
        manifests.priority_classes, manifests.runtime_classes = context.priority_classes, context.runtime_classes
        manifests.limit_ranges, manifests.objects = context.limit_ranges, context.objects
    alone = replace(document, value={key: value for key, value in document.value.items() if key != "status"})
    next(reader for reader in _readers() if reader.recognises(alone.value)).read(alone, found)
    drop_generated_labels(found)
    for system in parts(Importer):
        system.after_workloads(found)
    return found


def from_elsewhere(found: Found) -> Iterator[str]:
    """The setting paths of the jobs' values that their own manifests do not give, such as a LimitRange's defaults."""
    manifests, derived = found.shared(Manifests), PodReader.of(found.admission_policy).from_other_objects
    namesakes = Counter(pod.name for pod in manifests.pods.values())  # Objects can share a generateName.
    for name, pod in manifests.pods.items():
        document: Value | None = pod.owner
        if pod.owner["kind"].text() == "Pod" and (pod.made_by or is_dumped(pod.owner)):
            owner = workload_of(pod.owner, manifests.objects) or identity(pod.owner)
            document = manifests.objects.get(owner)
        is_readable = document is not None and any(
            each.is_workload and each.recognises(document.value) for each in _readers()
        )
        own = (
            read_alone(document, found.chosen_scheduler)
            if document and is_readable and namesakes[pod.name] == 1
            else []
        )
        job = found.jobs[name].data
        if same := [entry.data for _, entry in own if entry.data["name"] == name.rpartition("/")[2]]:
            yield from (f"{job_path(name)}.{field}" for field in _differing(same[0], job) if field not in derived)
        else:
            yield job_path(name)


def _differing(own: Data, job: Data) -> Iterable[str]:
    for field in (field for field in own | job if field not in (*NOT_IN_MANIFESTS, *SIMULATED_ONLY)):
        if field == "resources":
            amounts = own[field], job[field]
            yield from (
                f"{field}.{key}" for key in amounts[0] | amounts[1] if amounts[0].get(key) != amounts[1].get(key)
            )
        elif own.get(field, default := Job.model_fields[field].default) != job.get(field, default):
            yield field
