"""YuniKorn's applications, which only show once all their pods have been read.

An application's first pod decides its queue, its task groups and their parameters. The later pods' are not read.
"""

from dataclasses import dataclass, field

from ...formats.found import Entry, Found, usable_name
from ...formats.placement import queue_path
from ...formats.values import Value
from ...scenario.model.queues import DEFAULT_QUEUE
from .gangs import gang_parameters, join_task_groups

YUNIKORN = "yunikorn.apache.org/"
"""How its labels and annotations begin."""

POD = "<pod>"
"""The key under which a job keeps its `PodMetadata` until `join_applications`."""


@dataclass(frozen=True)
class PodMetadata:
    """What YuniKorn's shim reads from a pod. Pods whose `repr` is the same are alike to it."""

    namespace: str
    queue: str
    task_group: str
    parameters: str
    task_groups: Value = field(repr=False)
    created: str = field(default="", repr=False)
    """A timestamp, which sorts as text. Empty for a pod that has yet to be created."""


def join_applications(found: Found) -> None:
    _count_as_pods(found)
    applications: dict[tuple[bool, str], list[Entry]] = {}
    for name, job in found.jobs.items():
        if POD in job.data or "application" in job.data:
            applications.setdefault(("application" in job.data, job.data.get("application", name)), []).append(job)
    _report_shared_applications([jobs[0] for (has_id, _), jobs in applications.items() if not has_id], found)
    for (_, name), jobs in applications.items():
        jobs.sort(key=_age)
        _join(name, jobs, found)


def _age(job: Entry) -> tuple[bool, str]:
    created = job.data[POD].created if POD in job.data else ""
    return not created, created


def _join(name: str, jobs: list[Entry], found: Found) -> None:
    pods: list[PodMetadata | None] = [job.data.pop(POD, None) for job in jobs]
    first, lead = pods[0], jobs[0].data
    if first:
        lead["queue"] = _placed(first, lead["name"], found)
    named = {pod.queue for pod in pods if pod and pod.queue} - {first.queue if first else ""}
    if named or any(job.data.get("queue", lead["queue"]) != lead["queue"] for job in jobs):
        found.report.read("All pods of an application go to the queue of its first.", name)
    # An operator that is asked for a gang writes the task groups itself, over any that the pods have.
    is_gang = any(job.data.get("gang") for job in jobs)
    if not is_gang and first and first.task_groups:
        is_gang = join_task_groups(
            name, first.task_groups, jobs, [pod.task_group if pod else "" for pod in pods], found
        )
    elif not is_gang and any(pod and (pod.task_groups or pod.task_group) for pod in pods):
        found.report.differs("An application is no gang unless its first pod declares the task groups.", name)
    gang = is_gang and (gang_parameters(first.parameters if first else "", name, found) or True)
    for job in jobs:
        job.data.pop("application", None)
        if len(jobs) > 1:
            job.data.update(application=usable_name(name), queue=lead["queue"], gang=gang)
        elif gang:
            job.data["gang"] = gang


def _placed(pod: PodMetadata, name: str, found: Found) -> str:
    placement = found.placement
    if path := placement.place(pod.queue, pod.namespace):
        if pod.queue and path != queue_path(pod.queue):
            found.report.read(
                "Placement rules send some workloads to another queue than they name.", f"{name} to {path}"
            )
        elif not pod.queue and placement.rules is None and path != DEFAULT_QUEUE:
            found.report.assumed("With no queue named, a workload goes to its namespace's, as by default.", name)
        return path
    found.report.departs(
        "YuniKorn would reject some workloads, for which no placement rule finds a queue that they may submit to. "
        "Here they get one.",
        name,
    )
    return placement.create(queue_path(pod.queue))


def _report_shared_applications(without_id: list[Entry], found: Found) -> None:
    first_named: dict[str, str] = {}
    for job in without_id if found.queues else ():
        pod = job.data[POD]
        if first_named.setdefault(pod.namespace, pod.queue) != pod.queue:
            found.report.assumed(
                "A workload with no applicationId is an application of its own, as with generateUniqueAppIds. By "
                "default YuniKorn makes one application of those in a namespace, in the queue of the first.",
                job.data["name"],
            )


def _count_as_pods(found: Found) -> None:
    """Whatever a real queues.yaml schedules is a pod, so a trace's rows are too when one comes with them."""
    is_ray = found.autoscaler_kind in ("ray", "vertex") or (found.into and found.into.scheduler_kind == "ray")
    for job in found.jobs.values():
        if found.queues or (POD in job.data and not is_ray):
            job.data["counts_as_pod"] = True
