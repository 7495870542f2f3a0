"""Which ClusterQueue a job goes to: by its LocalQueue, or by what a trace calls its queue."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ....formats import Data, Found, Value
from ....formats.found import usable_name
from ....notation.errors import quote, suggest
from ....notation.phrases import listed, numbered
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ....scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, lineage
from ..queue_tree import cohorts, object_name
from ..settings import ALL_NAMESPACES, KueueQueueSettings
from .schema import DEFAULT_LOCAL_QUEUE, PREFIX

_MOST_SUGGESTED = 50
_Routes = dict[str, Data]
"""By the path of a ClusterQueue, the settings that send a job there."""


@dataclass
class Routes:
    queues: dict[str, Queue] = field(default_factory=dict)
    """The ClusterQueues by path, including those that LocalQueues name but that do not exist."""
    by_name: dict[str, str] = field(default_factory=dict)
    local: dict[tuple[str, str], Data] = field(default_factory=dict)
    """By a LocalQueue's namespace and name, the settings that send a job through it."""
    outside: Data = field(default_factory=dict)
    """The settings of a job that bypasses Kueue. Empty if the scenario has no Kueue."""
    _labels: tuple[dict[str, _Routes], ...] = ()
    """What a trace's label may be, best first: a ClusterQueue, a LocalQueue, a namespace."""
    _unknown: set[str] = field(default_factory=set)

    def learn(self, queues: Iterable[Queue]) -> None:
        above = cohorts(queues := list(queues))
        self.queues = {each.path: each for each in queues if each.path not in above and each.path != ROOT}
        self.by_name = {object_name(each): path for path, each in self.queues.items()}
        paths, spare = {*above, *self.queues}, f"{ROOT}.unmanaged"
        spare = numbered(spare, paths, 2) if spare in paths else spare
        self.outside = {"queue": spare, "bypasses_kueue": True} if DEFAULT_QUEUE in paths else {"queue": DEFAULT_QUEUE}
        clusters, locals_, namespaces = self._labels = tuple(defaultdict[str, _Routes](dict) for _ in range(3))
        for path, queue in self.queues.items():
            own = KueueQueueSettings.of(queue)
            for name in (path, path.removeprefix(f"{ROOT}."), object_name(queue)):
                clusters[name][path] = {"queue": path, "namespace": namespace_for(queue)}
            spaces = [each.namespace for each in own.local_queues]
            for each in own.local_queues:
                route = {"queue": path} | ({"local_queue": each.name} if spaces.count(each.namespace) > 1 else {})
                self.local[each.namespace, each.name] = route
                for table, name in ((locals_, each.name), (locals_, f"{each.namespace}/{each.name}")):
                    table[name].setdefault(path, route | {"namespace": each.namespace})
            for namespace in dict.fromkeys([*spaces, *own.namespaces]).keys() - {ALL_NAMESPACES}:
                if namespace in spaces or not own.local_queues:
                    namespaces[namespace][path] = {"queue": path, "namespace": namespace}
        for (namespace, name), route in self.local.items():
            if name == DEFAULT_LOCAL_QUEUE:
                namespaces[namespace] = {route["queue"]: route | {"namespace": namespace}}

    def through(self, namespace: str, name: str, job: str, found: Found) -> Data:
        if route := self.local.get((namespace, name)):
            return route
        others = [space for space, own in self.local if own == name]
        hint = f" There is one of that name in {listed(others)}." if others else ""
        sentence = f"Some workloads wait for ever, because the files have no LocalQueue {name} in {namespace}."
        found.report.warning(sentence + hint, job)
        return {"queue": DEFAULT_QUEUE, "local_queue": usable_name(name)}

    def for_label(self, label: str, place: Value | None, found: Found) -> Data:
        """A label that could mean several queues is refused at `place`, if there is one."""
        if not label:
            return self._without_label(found)
        spellings = dict.fromkeys([label, re.sub(r"[^a-z0-9./]+", "-", label).strip("-")])
        routes = next((table[each] for each in spellings for table in self._labels if each in table), {})
        if len(routes) == 1:
            found.report.read(
                "The queues that the work names are matched to ClusterQueues.", f"{label} to {next(iter(routes))}"
            )
            return next(iter(routes.values()))
        if routes and place is not None:
            names = listed(object_name(self.queues[path]) for path in routes)
            raise place.refuse(
                f"{quote(label)} could mean the ClusterQueues {names}. Write a ClusterQueue's name or "
                "NAMESPACE/LOCALQUEUE, or choose another column as the queue."
            )
        self._unknown.add(label)
        found.report.warning(
            "Some work waits for ever, because its queue is not one ClusterQueue, LocalQueue or namespace.", label
        )
        if len(self._unknown) <= _MOST_SUGGESTED and (hint := suggest(label, self.by_name)).startswith("Did"):
            found.report.warning(f"There is no queue {label}. {hint}")
        return {"queue": DEFAULT_QUEUE, "local_queue": usable_name(label)}

    def _without_label(self, found: Found) -> Data:
        if route := self.local.get((DEFAULT_NAMESPACE, DEFAULT_LOCAL_QUEUE)):
            return route
        if len(self.queues) == 1:
            [(path, queue)] = self.queues.items()
            found.report.assumed("Work that names no queue goes to the only ClusterQueue.", path)
            return {"queue": path, "namespace": namespace_for(queue)}
        found.report.warning("Work that names no queue bypasses Kueue, and uses no quota. Give it a queue.")
        return self.outside


def namespace_for(queue: Queue) -> str:
    """One whose workloads the ClusterQueue admits, if there is any."""
    own = KueueQueueSettings.of(queue)
    spaces = [each.namespace for each in sorted(own.local_queues, key=lambda each: each.stop_policy != "None")]
    if ALL_NAMESPACES in own.namespaces:
        return next(iter(spaces), DEFAULT_NAMESPACE)
    return next((each for each in (*spaces, *own.namespaces) if each in own.namespaces), DEFAULT_NAMESPACE)


def release(job: Data) -> None:
    """Its suspension and its gates are how Kueue holds it, which the simulation does by itself."""
    job.pop("suspend", None)
    job["scheduling_gates"] = [gate for gate in job.get("scheduling_gates", ()) if not gate.startswith(PREFIX)]


def route_open_jobs(found: Found) -> None:
    """The jobs of the open scenario, now that the files have brought queues."""
    routes, had_kueue = found.shared(Routes), bool(found.opened and found.opened.admission.kind == "kueue")
    for name, job in ((name, entry.data) for name, entry in found.jobs.items() if entry.origin is None):
        namespace, queue = job.get("namespace", DEFAULT_NAMESPACE), job.get("queue", DEFAULT_QUEUE)
        if job.get("controller") == "DaemonSet" or job.get("bypasses_kueue"):
            job |= routes.outside
        elif local_queue := job.pop("local_queue", None):
            if not had_kueue:
                release(job)
            is_label = had_kueue and (namespace, local_queue) not in routes.local and local_queue in routes.by_name
            by_label = routes.for_label(local_queue, None, found) if is_label and not job.get("controller") else None
            job |= by_label or routes.through(namespace, local_queue, name, found)
        elif had_kueue:
            was_outside = queue == DEFAULT_QUEUE and queue not in (found.queue_moves or {}).values()
            job |= routes.outside if was_outside else {}
        elif queue == DEFAULT_QUEUE and (job.get("controller") or job.get("on_preempt") == "drop"):
            job |= routes.local.get((namespace, DEFAULT_LOCAL_QUEUE)) or routes.outside
        else:
            known = next((path for path in lineage(queue) if path in routes.queues), "")
            route = routes.for_label(known or ("" if queue == DEFAULT_QUEUE else queue.rpartition(".")[2]), None, found)
            job |= route | ({"namespace": namespace} if "namespace" in job else {})
