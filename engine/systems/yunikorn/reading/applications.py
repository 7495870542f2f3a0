"""YuniKorn's labels and annotations on pods, and the applications that the pods form.

An application's first pod decides its queue, its task groups and their parameters. The later pods' are not read.
"""

from ....formats import Data, Entry, Found
from ....formats.found import usable_name
from ....formats.queue_tree import queue_path
from ....kubernetes.manifests.pods import Manifests, Pod, PodReader, priority_class
from ....registry import Feature
from ....scenario.model.queues import DEFAULT_QUEUE
from .gangs import gang_parameters, join_task_groups
from .placement import PREFIX, Placement

_TASK_GROUP, _TASK_GROUPS = f"{PREFIX}task-group-name", f"{PREFIX}task-groups"
_GANG_PARAMETERS = f"{PREFIX}schedulingPolicyParameters"
PLACEHOLDER_KEYS = ("yunikorn-internal.apache.org/placeholder", f"{PREFIX}placeholder", "placeholder")


class YuniKornPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        if any(pod.owner["metadata"]["labels"][key] and not pod.label(key) for key in ("queue", f"{PREFIX}queue")):
            found.report.skipped("YuniKorn does not see a queue label that is outside the pod template.", pod.name)
        application = pod.label(f"{PREFIX}app-id") or pod.annotation(f"{PREFIX}app-id")
        application = application or pod.label("applicationId") or pod.label("spark-app-selector")
        own_class, key = priority_class(pod, found), f"{PREFIX}allow-preemption"
        if (allowed := pod.annotation(key).text()) not in ("true", "false"):
            allowed = own_class.at("metadata", "annotations", key).text()
        if why := _sign_of_yunikorn(pod):
            found.show_scheduler("yunikorn", why)
        return {"application": application.text() or None, "preemptible": allowed != "false"}

    def read_later(self, pod: Pod) -> object:
        return _named_queue(pod), *(pod.annotation(key).value for key in (_TASK_GROUP, _TASK_GROUPS, _GANG_PARAMETERS))

    def why_left_out(self, pod: Pod, found: Found) -> str:
        if any("true" in (pod.label(key).text(), pod.annotation(key).text()) for key in PLACEHOLDER_KEYS):
            return "A gang's placeholder pods are left out, because the simulation makes its own."
        return ""


def _sign_of_yunikorn(pod: Pod) -> str:
    """Its admission controller sets the schedulerName, so a manifest may show it only by its labels."""
    if pod.spec["schedulerName"].text() == "yunikorn":
        return "a pod names it as its schedulerName"
    if pod.spec["schedulerName"]:
        return ""
    keys = [*pod.labels, *(key for each in pod.metadata for key, _ in each["annotations"].items())]
    is_marked = "applicationId" in pod.labels or any(key.startswith(PREFIX) for key in keys)
    return "a pod has its labels or annotations" if is_marked or _named_queue(pod).startswith("root.") else ""


def _named_queue(pod: Pod | None) -> str:
    return (pod.label(f"{PREFIX}queue") or pod.annotation(f"{PREFIX}queue") or pod.label("queue")).text() if pod else ""


def join_applications(found: Found) -> None:
    pods = found.shared(Manifests).pods
    runs_tasks = any(Feature.TASKS in scheduler.has for scheduler in found.implied_schedulers)
    applications: dict[tuple[bool, str], list[str]] = {}
    for name, job in found.jobs.items():
        # Whatever a real queues.yaml schedules is a pod, so a trace's rows are pods when one comes with them.
        if found.queues or (name in pods and not runs_tasks):
            job.data["counts_as_pod"] = True
        if name in pods or "application" in job.data:
            applications.setdefault(("application" in job.data, job.data.get("application", name)), []).append(name)
    if found.queues and Feature.QUOTAS in found.chosen_scheduler.has:
        _report_shared_applications({name: pods[name] for has_id, name in applications if not has_id}, found)
    for (_, application), names in applications.items():
        created = {name: pods[name].created if name in pods else "" for name in names}
        names.sort(key=lambda name: (not created[name], created[name], not found.jobs[name].data.get("driver")))
        _join(application, [found.jobs[name] for name in names], [pods.get(name) for name in names], found)


def _join(name: str, jobs: list[Entry], pods: list[Pod | None], found: Found) -> None:
    first, lead = pods[0], jobs[0].data
    if first:
        has_queues = Feature.QUOTAS in found.chosen_scheduler.has or Feature.TASKS in found.chosen_scheduler.has
        lead["queue"] = _placed(first, lead["name"], found) if has_queues else DEFAULT_QUEUE
    other_queues = set(map(_named_queue, pods[1:])) - {"", _named_queue(first)}
    if other_queues or any(job.data.get("queue", lead["queue"]) != lead["queue"] for job in jobs):
        found.report.read("All pods of an application go to the queue of its first pod.", name)
    # An operator that is asked for a gang writes the task groups itself, over any that the pods have.
    is_gang = any(job.data.get("gang") for job in jobs)
    if not is_gang and first and first.annotation(_TASK_GROUPS):
        member_of = [pod.annotation(_TASK_GROUP).text() if pod else "" for pod in pods]
        is_gang = join_task_groups(name, first.annotation(_TASK_GROUPS), jobs, member_of, found)
    elif not is_gang and any(pod and (pod.annotation(_TASK_GROUPS) or pod.annotation(_TASK_GROUP)) for pod in pods):
        found.report.warning("An application is not a gang unless its first pod declares the task groups.", name)
    parameters = first.annotation(_GANG_PARAMETERS).text() if first and is_gang else ""
    gang = gang_parameters(parameters, name, found) or is_gang
    for job in jobs:
        job.data.pop("application", None)
        if len(jobs) > 1:
            job.data.update(application=usable_name(name), queue=lead["queue"], gang=gang)
        elif gang:
            job.data["gang"] = gang


def _placed(pod: Pod, name: str, found: Found) -> str:
    tree, named, report = found.queue_tree, _named_queue(pod), found.report
    if not (path := found.shared(Placement).place(tree, named, pod.namespace)):
        reason = "no placement rule finds a queue that they may submit to"
        report.caveat(f"YuniKorn would reject some workloads, because {reason}. Here they get a queue.", name)
        return tree.create(queue_path(named))
    if named and path != queue_path(named):
        report.read("Placement rules send some workloads to a queue other than the one they name.", f"{name} to {path}")
    elif not named and not tree.is_configured and path != DEFAULT_QUEUE:
        report.assumed("A workload that names no queue goes to its namespace's queue, as by default.", name)
    return path


def _report_shared_applications(without_id: dict[str, Pod], found: Found) -> None:
    first_named: dict[str, str] = {}
    for name, pod in without_id.items():
        if first_named.setdefault(pod.namespace, _named_queue(pod)) != _named_queue(pod):
            found.report.assumed(
                "A workload with no applicationId is an application of its own, as with generateUniqueAppIds. By "
                "default YuniKorn makes one application of those in a namespace, in the queue of the first.",
                name,
            )
