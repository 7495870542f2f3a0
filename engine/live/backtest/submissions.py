"""What was submitted during a recording, as against the pods that controllers made of it."""

from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from ...formats import Value
from ...kubernetes.manifests.objects import Identity, controller_of, identity, workload_of
from ...notation.durations import ticks
from ...notation.errors import ScenarioError
from ...simulation.events import AsksSubmitted, Outcome
from ..booting import booting_nodes, without_booting
from ..entries import Document, key_of_document, kind_of
from ..observed import ObservedCluster, PodHistory
from ..reader import Source
from ..trimming.kinds import NODES, PODS, WholeWorkload, watchings
from ..values import value_of

DISPLACED = (Outcome.PREEMPTED, Outcome.EVICTED)
_CONTROLLERS = ("Job", "Deployment", "StatefulSet", "DaemonSet")
_LONGEST_TO_REPLACE = ticks(300)
"""An operator's pod that comes later than this after one was displaced is new work."""


@dataclass(eq=False)
class Submission:
    """A workload, or one pod with those that replaced it. Times are ticks."""

    document: Document
    """As it was first seen."""
    at: int
    """0 if it was there when the recording began."""
    pods: list[PodHistory] = field(default_factory=list)
    sizes: list[tuple[int, int]] = field(default_factory=list)
    suspensions: list[tuple[int, int]] = field(default_factory=list)
    """The first entry of each is how it was submitted."""
    finished: int | None = None
    deleted: int | None = None
    """Set only if it was deleted before it had finished. A later deletion would give away when it ran."""
    owner: Identity | None = None
    """For an admission's description of a whole workload: the object that it stands for."""
    scheduler: str = ""
    """That of its pods, which a webhook such as YuniKorn's may have changed from the template's."""
    later_roles: tuple[str, ...] = ()
    role_sizes: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    @property
    def resizes(self) -> dict[str, list[tuple[int, int]]]:
        """For a whole workload: the later sizes of each role that has any."""
        later = {role: [each for each in sizes[1:] if each[0]] for role, sizes in self.role_sizes.items()}
        return {role: sizes for role, sizes in later.items() if sizes}

    @property
    def is_pod(self) -> bool:
        return self.document.get("kind") == PODS.kind

    @property
    def is_owned_pod(self) -> bool:
        """An operator that is not modelled made it."""
        return self.is_pod and bool(self.pods[0].belonging.owners)


class Recorded:
    """A whole recording, read once. Raises `ScenarioError`."""

    def __init__(self, source: Source) -> None:
        self.first: dict[str, Document] = {}
        """The objects at 0s, and the first version of any configuration that came later."""
        self.reconfigured: dict[str, None] = {}
        """The keys of the configuration that came or changed."""
        self.later_nodes: dict[str, Document] = {}
        """The last version of each node that came or changed."""
        self.launches: dict[str, int] = {}
        """By a node's name: when an autoscaler asked for it, where an object of its own tells."""
        self.by_uid: dict[str, Submission] = {}
        self.replaces: dict[int, PodHistory] = {}
        """By a pod's ask: the displaced pod in whose place it was made."""
        self._deployments = defaultdict[Identity | None, list[Submission]](list)
        self._by_key: dict[str, Submission] = {}
        self._newest: dict[str, str] = {}
        self._pods: dict[str, Document] = {}
        self._asked_at: dict[str, int] = {}
        self._deactivations: dict[str, list[tuple[int, int]]] = {}
        """By the UID of each workload that needs admission. They stand for its suspensions."""
        self.cluster = ObservedCluster(source, listener=self._see)
        self.run = self.cluster.run()
        self.booting = booting_nodes(self.first.values(), self.cluster.date_of(0))
        self.later_nodes = self.booting | self.later_nodes
        self.first = {key_of_document(each): each for each in without_booting(self.first.values(), self.booting)}
        self._find_replacements()
        self.submissions = self._gathered()

    def gap_start(self, time: int) -> int | None:
        """That of the gap in which the time lies. What happened in a gap is logged up to its very end."""
        gaps = (gap for gap in self.cluster.gaps if gap.start < time <= (self.run.end if gap.end is None else gap.end))
        return next((gap.start for gap in gaps), None)

    def _see(self, time: int, key: str, document: Document) -> None:
        if not time and document:
            self.first[key] = document
        elif not time:
            self.first.pop(key, None)
        with suppress(ScenarioError):  # The observed log names the objects that cannot be read.
            if not document:
                self._see_deletion(time, key)
            elif kind_of(key) == PODS.kind:
                self._see_pod(time, value_of(document))
            elif kind_of(key) == NODES.kind:
                self.later_nodes |= {key.rpartition("/")[2]: document} if time else {}
            elif kind_of(key) in _CONTROLLERS:
                self._see_controller(time, key, value_of(document))
            else:
                self._see_other(time, key, value_of(document))

    def _see_deletion(self, time: int, key: str) -> None:
        self._asked_at.pop(key, None)
        if (each := self._by_key.pop(key, None)) and each.finished is None and each.deleted is None:
            each.deleted = time

    def _see_pod(self, time: int, pod: Value) -> None:
        """Most pods have a recorded controller, and need not be kept."""
        uid, owners = pod["metadata"]["uid"].text(), [each["uid"].text() for each in pod["metadata"]["ownerReferences"]]
        if first := self._pods.get(uid):
            if value_of(first)["spec"]["schedulingGates"] and not pod["spec"]["schedulingGates"]:
                self._pods[uid] = first | {"spec": first["spec"] | {"schedulingGates": []}}
            return
        owner = next(filter(None, map(self.by_uid.get, owners)), None)
        if each := owner or self._deployment_of(workload_of(pod, {}), time):
            each.scheduler = each.scheduler or pod["spec"]["schedulerName"].text()
        else:
            self._pods[uid] = pod.value

    def _see_controller(self, time: int, key: str, document: Value) -> None:
        spec, uid = document["spec"], document["metadata"]["uid"].text()
        if uid not in self.by_uid:
            self.by_uid[uid] = Submission(document.value, time)
            if kind_of(key) == "Deployment":
                self._deployments[identity(document)].append(self.by_uid[uid])
        each = self._by_key[key] = self.by_uid[uid]
        _note_change(each.sizes, time, (spec["replicas"] or spec["parallelism"]).integer(1))
        _note_change(each.suspensions, time, spec["suspend"].flag())
        if any(system.queue_marks(document["metadata"]) and system.admits for system in watchings()):
            self._deactivations.setdefault(uid, [(0, False)])
        if each.finished is None and any(condition["status"].flag() for condition in document["status"]["conditions"]):
            each.finished = time
        if document["metadata"]["deletionTimestamp"]:
            self._see_deletion(time, key)

    def _see_other(self, time: int, key: str, document: Value) -> None:
        for system in watchings():
            if (node := system.launched_node(document)) is not None:
                self.launches[node] = self._asked_at.setdefault(key, time)
                return
            if verdict := system.verdict(document):
                for uid in verdict.owners:
                    _note_change(self._deactivations.setdefault(uid, [(0, False)]), time, verdict.is_deactivated)
                if whole := system.whole_workload(document):
                    self._see_whole(time, key, document, whole)
                else:
                    self._by_key.pop(key, None)
                return
            if system.unseen_work and any(kind.covers(key) for kind in system.kinds):
                self.first.pop(key, None)
                return
        if time and _settings(self.first.get(key, {})) != _settings(document.value):
            self.reconfigured[key] = None
        self.first.setdefault(key, document.value)

    def _see_whole(self, time: int, key: str, document: Value, whole: WholeWorkload) -> None:
        """When a workload's size changes, another object may take this one's place. The newest counts."""
        new = Submission(document.value, time, owner=whole.owner, later_roles=whole.later_roles)
        each = self.by_uid.setdefault(whole.uid, new)
        if key not in self._by_key:
            self._by_key[key], self._newest[whole.uid], each.deleted = each, key, None
        if self._newest.get(whole.uid) == key:
            each.finished = (each.finished or time) if whole.is_finished else None
            for role, size in whole.sizes.items():
                _note_change(each.role_sizes.setdefault(role, []), time, size)

    def _find_replacements(self) -> None:
        displaced = defaultdict[str, deque[PodHistory]](deque)
        for pod in sorted(
            (each for each in self.cluster.pods if each.outcome in DISPLACED), key=lambda p: p.ended or 0
        ):
            displaced[pod.job].append(pod)
        for event in self.run.events:
            if isinstance(event, AsksSubmitted) and event.requeued:
                earlier, ask = displaced[event.job], event.asks[0]
                self.replaces |= {ask: earlier.popleft()} if earlier and earlier[0].ask < ask else {}

    def _gathered(self) -> list[Submission]:
        self._fold_into_whole_workloads()
        of_ask: dict[int, Submission] = {}
        for pod in self.cluster.pods:
            belonging = pod.belonging
            if belonging.is_placeholder or belonging.workload.kind == "Node":
                continue
            # A pod that owns others, as a Spark driver does, is no controller of the model's.
            owners = filter(None, map(self.by_uid.get, (*reversed(belonging.owners), pod.uid)))
            each = next((owner for owner in owners if not owner.is_pod), None)
            each = each or self._deployment_of(belonging.workload, pod.submitted)
            if not each and (earlier := self.replaces.get(pod.ask)):
                each = of_ask.get(earlier.ask) if pod.submitted - (earlier.ended or 0) <= _LONGEST_TO_REPLACE else None
            if not each and pod.uid in self._pods and belonging.workload.kind != "DaemonSet":
                each = self.by_uid[pod.uid] = Submission(self._pods[pod.uid], pod.submitted)
            if each:
                of_ask[pod.ask] = each
                each.pods.append(pod)
        for uid, each in self.by_uid.items():
            # Other suspensions are the admission's decisions, which the model has to make.
            each.suspensions = self._deactivations.get(uid, each.suspensions)
            if each.is_pod:
                last = each.pods[-1]
                is_unwanted = last.outcome is Outcome.CANCELLED or (each.is_owned_pod and last.outcome in DISPLACED)
                each.deleted = last.ended if is_unwanted else None
        found = [each for each in dict.fromkeys(self.by_uid.values()) if each.pods or each.finished is None]
        for each in found:
            each.at = self._created(each)
        return sorted(found, key=lambda each: each.at)

    def _fold_into_whole_workloads(self) -> None:
        """A JobSet's Jobs, or a RayJob's submitter, are parts of the workload that is admitted."""
        wholes = defaultdict[Identity | None, list[Submission]](list)
        for each in (each for each in self.by_uid.values() if each.owner):
            wholes[each.owner].append(each)
        for uid, each in self.by_uid.items() if wholes else ():
            if not each.owner and (above := wholes.get(controller_of(value_of(each.document)))):
                self.by_uid[uid] = min(above, key=lambda whole: abs(whole.at - each.at))
                self.first.pop(key_of_document(each.document), None)

    def _deployment_of(self, workload: Identity | None, time: int) -> Submission | None:
        """ReplicaSets are not recorded, so a pod's Deployment is known only by name."""
        namesakes = self._deployments.get(workload, [])
        return next((each for each in reversed(namesakes) if each.at <= time), next(iter(namesakes), None))

    def _created(self, each: Submission) -> int:
        """What came in a gap was seen late, but has the API server's timestamp."""
        if (start := self.gap_start(each.at)) is not None and self.cluster.began_at:
            with suppress(ScenarioError, ValueError, TypeError):
                stamp = datetime.fromisoformat(value_of(each.document)["metadata"]["creationTimestamp"].text())
                return min(max(ticks((stamp - self.cluster.began_at).total_seconds()), start + 1), each.at)
        return each.at


def _note_change(changes: list[tuple[int, int]], time: int, value: int) -> None:
    if not changes or changes[-1][1] != value:
        changes.append((time, value))


def _settings(document: Document) -> Document:
    return {key: value for key, value in document.items() if key not in ("metadata", "status")}
