"""The `scalescope/` annotations of a Ray cluster. A person's own file gains none, but those that it has are updated."""

import yaml

from ....formats import Value
from ....formats.writing import Draft, put
from ....kubernetes.manifests import annotations
from ....kubernetes.manifests.writing.workloads import timing_annotations
from ....notation.durations import format_duration, parse_duration
from ....notation.fields import FOR_PEOPLE
from ....scenario.imported.stand_ins import made_up_work
from ....scenario.model.child_clusters import ChildCluster
from ....scenario.model.children import Child
from ....scenario.model.workload import Job
from ..settings import KubeRaySettings


def annotate_cluster(draft: Draft, document: Value, before: ChildCluster, child: Child) -> None:
    made_up, prefix = made_up_work(draft.wanted), f"{child.name}/"
    tasks = tuple(_without_prefix(job, prefix) for job in child.entry.jobs if job.name not in made_up)
    old, new = _of_entry(before), _of_entry(child.entry.model_copy(update={"jobs": tasks}))
    for key in (key for key in new if old[key] != new[key]):
        if draft.is_new or key in document["metadata"]["annotations"]:
            put(document.value, ["metadata", "annotations", key], new[key])
    deletions = [each.at for each in draft.wanted.actions if each.do == "cancel" and each.job in child.pods.names()]
    if draft.is_new and deletions:
        put(document.value, ["metadata", "annotations", annotations.DELETE_AT], format_duration(min(deletions)))
    if draft.is_new:
        draft.note("The file has no place for these actions", dict.fromkeys(each.do for each in child.entry.actions))


def _without_prefix(job: Job, prefix: str) -> Job:
    """The import puts the cluster's name before a name that another job has."""
    group = job.in_group and job.in_group.removeprefix(prefix)
    return job.model_copy(update={"name": job.name.removeprefix(prefix), "in_group": group})


def _of_entry(entry: ChildCluster) -> dict[str, str | None]:
    job = KubeRaySettings.of(entry).ray_job
    runtime = job.runtime if job else 0.0
    tasks = (each.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE) for each in entry.jobs)
    lines = (yaml.safe_dump(each, default_flow_style=True, sort_keys=False, width=10**6) for each in tasks)
    return {
        annotations.AT: format_duration(entry.at) if entry.at else None,
        annotations.RUNTIME: runtime if isinstance(runtime, str) else format_duration(runtime) if runtime else None,
        annotations.TASKS: "".join(f"- {line}" for line in lines) or None,
    }


def annotate_pods(draft: Draft, document: Value, template: Value, job: Job) -> None:
    """A start-up time on the object is that of all its pods, so a template that differs gets its own."""
    own, shared = (each["metadata"]["annotations"][annotations.STARTUP_TIME] for each in (template, document))
    if (draft.is_new or own or shared) and (own or shared).read(parse_duration, 0.0) != job.startup_time:
        put(template.value, ["metadata", "annotations", annotations.STARTUP_TIME], format_duration(job.startup_time))
    if draft.is_new:
        actions = sorted(
            (each for each in draft.wanted.actions if getattr(each, "job", "") == job.name), key=lambda each: each.at
        )
        put(
            template.value,
            ["metadata", "annotations", annotations.REPLICAS],
            timing_annotations(job, actions)[annotations.REPLICAS],
        )
