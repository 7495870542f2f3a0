"""The jobs and queues of a recording. The pods of one workload that request the same are one job."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...formats import Found, Value
from ...formats.found import STAND_IN_RUNTIME, usable_name
from ...importing.files import file_of, import_files
from ...kubernetes.manifests.objects import Identity, controller_of, identity, workload_of
from ...kubernetes.manifests.requests import add_up
from ...kubernetes.manifests.workloads import template_of
from ...notation.errors import ScenarioError
from ...scenario.checks.validation import validated
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from ..entries import Document, Objects, key_of
from ..trimming.kinds import watched_kinds, watchings

_MOST_OWNERS = 3
_CONTROLLERS = {"Deployment": "Deployment", "StatefulSet": "StatefulSet", "DaemonSet": "DaemonSet", "Node": "DaemonSet"}
_ANY_NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "any"}, "status": {"allocatable": {"cpu": "1"}}}


class _Route(NamedTuple):
    """All that decides a pod's queue."""

    namespace: str
    scheduler: str
    marks: tuple[tuple[str, str], ...]

    def as_job(self, name: str) -> Document:
        labels, containers = dict(self.marks), [{"name": "main", "resources": {"requests": {"cpu": "1m"}}}]
        template = {"metadata": {"labels": labels}, "spec": {"schedulerName": self.scheduler, "containers": containers}}
        metadata = {"name": name, "namespace": self.namespace, "labels": labels}
        return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": template}}


@dataclass(frozen=True, slots=True)
class Belonging:
    job: str
    workload: Identity
    family: Identity
    """What its like have in common: the topmost owner, such as a CronJob, or else their generateName."""
    owners: tuple[str, ...]
    """The UIDs of its owners, the nearest first."""
    requests: tuple[tuple[str, float], ...]
    is_placeholder: bool


def _workload(document: Value) -> Identity:
    own = identity(document)
    workload = (workload_of(document, {}) if own.kind == "Pod" else None) or own
    if workload.kind == "Node":  # The kubelet adds its node's name to a static pod's.
        return workload._replace(name=own.name.removesuffix(f"-{workload.name}"))
    return workload


def _family(lineage: list[Value]) -> Identity:
    top = lineage[-1]
    if owner := workload_of(top, {}):
        return owner
    return identity(top)._replace(name=(top["metadata"]["generateName"] or top["metadata"]["name"]).text())


class JobBook:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._belongings: dict[Belonging, Belonging] = {}
        self._names: dict[object, str] = {}
        self._uses = Counter[str]()
        self._namespace_of_name: dict[str, str] = {}
        self._jobs: dict[str, tuple[Job, _Route]] = {}
        self._queues: dict[_Route, str] = {}
        self._sent: dict[Identity, tuple[tuple[str, str], ...]] = {}
        self._unmarked: dict[Identity, list[str]] = {}
        """The jobs of each family that name no queue themselves."""
        self._configuration: dict[str, Document] = {}
        """Deleted objects stay, since their queues are still in the log."""
        self._base: Scenario | None = None
        self.refusal = ""
        """Why the queues cannot be read, if they cannot."""

    def configure(self, key: str, document: Document) -> None:
        if any(kind.sets_queues and kind.covers(key) for kind in watched_kinds()):
            self._configuration[key], self._base = document, None

    def send(self, family: Identity, marks: Mapping[str, str]) -> None:
        """A JobSet is not recorded, and its Jobs name no queue. What admits it says which, sooner or later."""
        self._sent[family] = tuple(sorted(marks.items()))
        for name in self._unmarked.pop(family, ()):
            job, route = self._jobs[name]
            self._route(job, route._replace(marks=self._sent[family]))

    def belonging(self, document: Value) -> Belonging:
        """For a pod, or for the pods of a Job. Raises `ScenarioError`."""
        pod, workload, lineage = template_of(document, ""), _workload(document), self._lineage(document)
        places = [*pod.metadata, *(each["metadata"] for each in lineage)]
        owners = [reference["uid"].text() for each in lineage for reference in each["metadata"]["ownerReferences"]]
        marks = {key: text for place in places for each in watchings() for key, text in each.queue_marks(place).items()}
        route = _Route(workload.namespace, pod.spec["schedulerName"].text(), tuple(sorted(marks.items())))
        resources = {name: amount for name, amount in add_up(pod, Found()).items() if amount}
        key = workload, (requests := tuple(sorted(resources.items()))), route.marks
        family = _family(lineage)
        if key not in self._names:
            route = route._replace(marks=route.marks or self._sent.get(family, ()))
            runs_for_ever = pod.made_by != "Job" and pod.spec["restartPolicy"].text("Always") == "Always"
            settings = {"resources": resources, "runtime": "forever" if runs_for_ever else STAND_IN_RUNTIME}
            self._names[key] = self._add(
                workload, route, settings | {"on_preempt": "requeue" if pod.made_by else "drop"}
            )
            if not route.marks and pod.made_by:
                self._unmarked.setdefault(family, []).append(self._names[key])
        is_placeholder = any(each.is_placeholder(pod) for each in watchings())
        belonging = Belonging(self._names[key], workload, family, tuple(owners), requests, is_placeholder)
        return self._belongings.setdefault(belonging, belonging)

    def family_of(self, pod: Value) -> Identity:
        return _family(self._lineage(pod))

    def _lineage(self, document: Value) -> list[Value]:
        """The object, and those of its owners that are recorded."""
        lineage = [document]
        while len(lineage) <= _MOST_OWNERS and (owner := controller_of(lineage[-1])):
            if not (above := self._objects[key_of(*owner)]):
                break
            lineage.append(Value(above, document.source))
        return lineage

    def _add(self, workload: Identity, route: _Route, settings: dict[str, Any]) -> str:
        """It is named as an import would name it."""
        is_first = self._namespace_of_name.setdefault(workload.name, workload.namespace) == workload.namespace
        name = stem = usable_name(workload.name if is_first else f"{workload.namespace}/{workload.name}")
        self._uses[stem] += 1
        if self._uses[stem] > 1:
            name = f"{stem} ({self._uses[stem]})"
        settings |= {"name": name, "namespace": workload.namespace, "controller": _CONTROLLERS.get(workload.kind)}
        self._route(validated(Job, settings), route)
        return name

    def _route(self, job: Job, route: _Route) -> None:
        self._jobs[job.name] = job, route
        if route not in self._queues:
            self._queues[route], self._base = "", None

    def scenario(self) -> Scenario:
        """It has the jobs, the systems and the queues as they were last configured, and no nodes yet."""
        if self._base is None:
            self._base = self._read_queues()
        for name, (job, route) in self._jobs.items():
            if (queue := self._queues[route]) and queue != job.queue:
                self._jobs[name] = job.model_copy(update={"queue": queue}), route
        return self._base.model_copy(update={"jobs": tuple(job for job, _ in self._jobs.values())})

    def _read_queues(self) -> Scenario:
        """The importer says where each route leads, by reading the configuration together with one Job for each."""
        routes = {f"route-{number}": route for number, route in enumerate(self._queues)}
        documents, jobs = list(self._configuration.values()), [each.as_job(name) for name, each in routes.items()]
        for system in watchings():
            documents = system.to_import(documents)
        try:
            imported = import_files([file_of("", [_ANY_NODE, *documents, *jobs])])
            self.refusal = ""
        except ScenarioError as error:
            imported = import_files([file_of("", [_ANY_NODE, _Route("default", "", ()).as_job("any")])])
            self.refusal = error.problems[0].message
        self._queues |= {routes[job.name]: job.queue for job in imported.scenario.jobs if job.name in routes}
        return imported.scenario.model_copy(update={"stand_ins": {}, "ignored": (), "untuned": {}, "actions": ()})
