"""Pods that exist already, as in a dump. Those of one workload that are alike become one job, on their own nodes."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ...formats import Data, Found, Value
from ...formats.found import RESTARTED, WAITING_ARRIVE_AT, usable_name
from ...registry import parts
from . import annotations
from .daemon_pods import keep_to_their_nodes, without_own_node
from .likeness import likeness
from .objects import Identity, identity, is_dumped, name_of, of_one_kind, training_owner, workload_of
from .placement import selected_pod_labels
from .pod_status import Status, has_ended, status_of
from .pods import ROLE_LABELS, DumpedPod, Manifests, Pod, PodReader, application_of, job_name
from .requests import sleep_time
from .workloads import CONTROLLERS, controller_fields, is_listed_pod, sized_job, template_of

_CONTROLLERS = CONTROLLERS | {"Node": "DaemonSet"}
"""A static pod, which its node owns, comes and goes with the node as a DaemonSet's does."""


@dataclass(eq=False)
class _Template:
    """What is read once for all the replicas that are in the same state."""

    name: str
    workload: Identity
    job: Data
    tied_to: str
    """For a DaemonSet's pod: the node that it was made for."""


@dataclass
class _Listed:
    document: Value
    created: str
    status: Status
    template: _Template

    @cached_property
    def pod(self) -> Pod:
        return template_of(self.document, self.template.name)


@dataclass
class _Group:
    """Pods that become one job."""

    members: list[_Listed]
    """The oldest first."""
    job: Data

    @property
    def first(self) -> _Listed:
        return self.members[0]

    @property
    def turn(self) -> str:
        """The scheduler takes the jobs of one instant in listed order, so they are listed as their pods came."""
        return next((each for each in self.members if not each.status.node), self.first).created


def read_listed_pods(found: Found) -> None:
    """Call this before the workloads are read, which leave their templates out if their pods are here."""
    nodes = found.named_nodes()
    pods = sorted(_live_pods(found), key=lambda each: each.created)
    examples = {each.template: each for each in reversed(pods)}
    selected = selected_pod_labels((template.job for template in examples), found)
    shape_of = {template: _shape(each, selected, bool(nodes)) for template, each in examples.items()}
    alike: dict[Identity, dict[str, list[_Listed]]] = {}
    for each in pods:
        alike.setdefault(each.template.workload, {}).setdefault(shape_of[each.template], []).append(each)
    groups = []
    for workload, shapes in alike.items():
        own = [_group(members, nodes.keys(), found) for members in shapes.values()]
        _share_out(workload, own, found)
        groups += own
    for group in sorted(groups, key=lambda each: each.turn):
        _add(group, found)


def _live_pods(found: Found) -> Iterator[_Listed]:
    objects, systems = found.shared(Manifests).objects, parts(PodReader)
    templates: dict[object, _Template | str] = {}
    for document in filter(is_listed_pod, of_one_kind("Pod", objects)):
        if has_ended(document):
            found.report.skipped("Pods that have finished are left out.", name_of(document))
            continue
        pod = template_of(document, name_of(document))
        if any(system.keeps(pod, found) for system in systems):
            continue
        status = status_of(document)
        if (key := (likeness(document), status.stuck, status.is_terminating, bool(status.node))) not in templates:
            reasons = (system.why_left_out(pod, found) for system in systems)
            templates[key] = next(filter(None, reasons), "") or _template(pod, status, found)
        if isinstance(template := templates[key], str):
            found.report.skipped(template, pod.name)
        else:
            yield _Listed(document, pod.created, status, template)


def _template(pod: Pod, status: Status, found: Found) -> _Template:
    document, objects = pod.owner, found.shared(Manifests).objects
    training = training_owner(document, objects)
    workload = training or workload_of(document, objects) or identity(document)
    if workload.kind == "Node":  # The kubelet adds its node's name to a static pod's.
        workload = workload._replace(name=pod.name.removesuffix(f"-{workload.name}"))
    roles = (*(system.role(pod) for system in parts(PodReader)), *(pod.label(key).text() for key in ROLE_LABELS))
    role = next(filter(None, roles), "")
    role = (role or ("pods" if workload.kind == "Pod" else "")) if pod.made_by else ""
    pod = replace(pod, name=job_name(pod.namespace, f"{workload.name}-{role}" if role else workload.name, found))
    job = sized_job(pod, found) | {"node_name": None, "controller": _CONTROLLERS.get(workload.kind)}
    if training and not status.is_terminating:
        job |= {"controller": "Job", "application": usable_name(application_of(document, training.name))}
        job |= {"stops_as_a_whole": not status.stuck, "runtime": sleep_time(pod.spec)}
    job, tied_to = without_own_node(job) if job["controller"] == "DaemonSet" else (job, "")
    return _Template(pod.name, workload, job, tied_to)


def _shape(listed: _Listed, selected: set[str], has_nodes: bool) -> str:
    job = listed.template.job
    labels = sorted((key, value) for key, value in job["labels"].items() if key in selected)
    state = listed.status.stuck, listed.status.is_terminating, has_nodes or bool(listed.status.node)
    return repr((job | {"labels": labels}, state, [each.read_later(listed.pod) for each in parts(PodReader)]))


def _group(members: list[_Listed], nodes: Collection[str], found: Found) -> _Group:
    first, status = members[0], members[0].status
    labels, templates = first.template.job["labels"].items(), {each.template for each in members}
    placed = Counter(each.status.node for each in members if each.status.node)
    job: Data = first.template.job | {
        "count": len(members),
        "labels": {
            key: value for key, value in labels if all(each.job["labels"].get(key) == value for each in templates)
        },
        "stuck": status.stuck or None,
        "running_on": {node: count for node, count in placed.items() if node in nodes},
    }
    if not nodes and is_dumped(first.pod.owner):
        found.report.assumed(f"{RESTARTED} To keep pods on their nodes, import the nodes with them.")
        job |= {"already_running": True} if placed else {"at": WAITING_ARRIVE_AT}
    elif nodes and len(job["running_on"]) < len(placed):
        found.report.ignored("Pods on nodes that are not among the files are scheduled again.", first.pod.name)
    if status.is_terminating:
        job["grace_period"] = first.pod.owner["metadata"]["deletionGracePeriodSeconds"].duration(job["grace_period"])
    if job["controller"] == "StatefulSet":
        job["pod_management_policy"] = "Parallel"
    return _Group(members, job)


def _share_out(workload: Identity, groups: list[_Group], found: Found) -> None:
    """The newest healthy pods bear the workload's name, and any pods that it still wants will be like them."""
    manifests = found.shared(Manifests)
    owner = manifests.objects.get(workload) if workload.kind in CONTROLLERS else None
    live = [each for each in groups if not each.first.status.is_terminating]
    live.sort(key=lambda each: (not each.first.status.stuck, "at" not in each.job, each.members[-1].created))
    main = {each.job["name"]: each for each in live}
    for group in groups:
        if main.get(group.job["name"]) is not group and group.first.pod.made_by:
            status = group.first.status
            state = "terminating" if status.is_terminating else "stuck" if status.stuck else ""
            group.job["name"] += f"-{state or ('waiting' if 'at' in group.job else 'other')}"
    if not live:
        return
    manifests.with_listed_pods.add(workload)
    if owner is not None:
        _follow_owner(owner, live[-1].job, sum(len(each.members) for each in live[:-1]), found)
        found.report.read("A workload whose pods are among the files is counted through them.", live[-1].job["name"])
    if live[-1].job["controller"] == "DaemonSet":
        nodes = [[each.status.node or each.template.tied_to for each in group.members] for group in live]
        keep_to_their_nodes([(each.job, names) for each, names in zip(live, nodes, strict=True)], owner, found)


def _follow_owner(owner: Value, job: Data, in_other_jobs: int, found: Found) -> None:
    listed = job["count"]
    job |= controller_fields(owner, job["name"], found)
    job["count"] = max(job["count"] - in_other_jobs, listed)
    if job.get("completions") is not None:
        job["completions"] = max(job["completions"] - in_other_jobs, listed)


def _add(group: _Group, found: Found) -> None:
    manifests, pod, job = found.shared(Manifests), group.first.pod, group.job
    owner = manifests.objects.get(group.first.template.workload, pod.owner)
    places = [owner["metadata"], *pod.metadata]
    timing = annotations.job_fields(places, pod.name, found)
    timing.pop("at", None)  # These pods exist already.
    if is_terminating := group.first.status.is_terminating:
        job |= {"controller": None, "on_preempt": "drop", "pod_management_policy": None}
        timing = {"runtime": "forever"}
    name = found.add_job(pod.owner, job | timing)
    manifests.pods[name] = pod
    if is_terminating:
        annotations.delete(name, 0, pod.owner, found)
        found.report.assumed("A pod that is terminating holds its room for its whole grace period, from 0s.", name)
    elif job["name"] == pod.name:
        annotations.add_actions(places, name, found)
    if job["stuck"]:
        found.report.read("Pods that are stuck, as in ImagePullBackOff, hold their room but never run.", name)
    found.report.read("Listed pods that are alike and have the same owner become one job.", name)
    for each in (each for each in group.members if is_dumped(each.document)):
        title, status = f"{pod.namespace}/{name_of(each.document)}", each.status
        has_preempted = not status.node and bool(each.document["status"]["nominatedNodeName"])
        manifests.dumped_pods.append(DumpedPod(title, name, status.node, status.message, is_terminating, has_preempted))
