"""The events of a recording's pods. A pod is pending until it is bound to a node, and running from then on."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice

from ...formats import Value
from ...kubernetes.manifests.pod_status import has_ended, status_of
from ...notation.limits import MAX_ASKS
from ...simulation.causes import AlreadyRunning, Observed
from ...simulation.events import AskEnded, AskPlaced, AskPreempted, AsksHeld, AsksSubmitted, Event, Outcome
from ..trimming.kinds import Held
from .early_pods import LAG
from .histories import LivePod, PodHistory, Preemptions
from .jobs import Belonging, JobBook
from .messages import Messages
from .nodes import NodeLog

TIED_TO_NODES = ("DaemonSet", "Node")
"""The owners whose pods are not replaced elsewhere."""


class PodLog:
    def __init__(self, events: list[Event], nodes: NodeLog, jobs: JobBook) -> None:
        self._events, self._nodes, self._jobs = events, nodes, jobs
        self.histories: list[PodHistory] = []
        """By the number of their asks."""
        self.sees_nodes, self.is_in_gap = True, False
        self._live: dict[str, LivePod] = {}
        self._over: set[str] = set()
        """The pods that have ended, but still exist."""
        self._bound = defaultdict[str, dict[str, None]](dict)
        self._held: dict[str, list[PodHistory]] = {}
        """By the UID of the workload that wants them."""
        self._holders: dict[str, str] = {}
        """That UID, by the key of the object that says so."""
        self._owned = defaultdict[str, dict[str, LivePod]](dict)
        """The live pods, by the UIDs of their owners."""
        self._owed = Counter[str]()
        """For each job: its pods that were displaced, and are not yet replaced."""
        self.messages = Messages(events)
        self._preemptions = Preemptions()

    def knows(self, key: str) -> bool:
        return key in self._live or key in self._over

    def change(self, time: int, key: str, document: Value) -> None:
        if key in self._over or (key not in self._live and has_ended(document)):
            self._over.add(key)
            return
        pod = self._live.get(key) or self._create(time, key, document)
        history, status, phase = pod.history, status_of(document), document["status"]["phase"].text()
        self._set_held(time, history, is_held=bool(document["spec"]["schedulingGates"]) and not status.node)
        if status.node and not pod.bound_to:
            pod.bound_to, self._bound[status.node][key] = status.node, None
            self._place(time, pod)
        if nominated := document["status"]["nominatedNodeName"].text():
            self._preemptions.nominated[nominated] = pod
            self._preemptions.claim(nominated, pod)
        if phase == "Running" and history.started is None:
            history.started = time
        self.messages.say(time, history, status.stuck or status.message)
        self._settle_fate(time, pod, document)
        if has_ended(document):
            history.failed = phase == "Failed" and not pod.fate
            self._end(time, key, pod.fate or Outcome.COMPLETED)

    def delete(self, time: int, key: str) -> None:
        if pod := self._live.get(key):
            self._preempt_by_verdict(time, pod)
            self._end(time, key, pod.fate or Outcome.CANCELLED)
        self._over.discard(key)

    def node_came(self, time: int, node: str) -> None:
        """Nodes and pods arrive by different watches, so a pod can be bound to a node that is not yet known."""
        for key in self._bound.get(node, ()):
            self._place(time, self._live[key])

    def node_goes(self, time: int, node: str) -> None:
        for key in list(self._bound.get(node, ())):
            if not (pod := self._live[key]).fate:
                self._displace(pod, Outcome.EVICTED)
            self._end(time, key, pod.fate or Outcome.EVICTED)
        self._preemptions.unclaimed.pop(node, None)
        self._preemptions.nominated.pop(node, None)

    def hold(self, time: int, key: str, held: Held | None) -> None:
        """The pods that a suspended workload wants are pending, as in the model. `None` if the object has gone."""
        if not (uid := held.owner if held else self._holders.pop(key, "")):
            return
        self._holders |= {key: uid} if held else {}
        wanted = Counter[Belonging]()
        for template, count in held.pods if held else ():
            wanted[self._jobs.belonging(template)] += min(count, MAX_ASKS + 1)
        made = self._made_already(time, uid)
        wanted.subtract({each: made[each.requests] for each in wanted})
        kept = []
        for history in self._held.pop(uid, ()):
            if wanted[history.belonging] > 0:
                wanted[history.belonging] -= 1
                kept.append(history)
            else:
                self._close(time, history, Outcome.CANCELLED)
        if kept := kept + [self._submit(time, each, uid) for each in islice(wanted.elements(), MAX_ASKS + 1)]:
            self._held[uid] = kept
            self.messages.job_of_uid |= dict.fromkeys((uid, *kept[0].belonging.owners), kept[0].job)
        for history in kept:
            self._set_held(time, history, is_held=True)

    def _made_already(self, time: int, owner: str) -> Counter[object]:
        """By their requests. A StatefulSet makes gated pods while it waits, and new pods can be seen before a hold."""
        pods = (each.history for each in self._owned.get(owner, {}).values() if not each.fate)
        return Counter(each.belonging.requests for each in pods if each.is_held or time - (each.created or 0) < LAG)

    def _set_held(self, time: int, history: PodHistory, *, is_held: bool) -> None:
        if history.is_held != is_held and not history.belonging.is_placeholder:
            history.is_held = is_held
            self._events.append(AsksHeld(time, history.job, (history.ask,), is_held))

    def _create(self, time: int, key: str, document: Value) -> LivePod:
        belonging, uid = self._jobs.belonging(document), document["metadata"]["uid"].text()
        priority = document["spec"]["priority"].integer()
        wanted = None if document["metadata"]["deletionTimestamp"] else self._take_held(time, belonging)
        history = wanted or self._submit(time, belonging, uid)
        history.key, history.uid, history.created = key, uid, time
        is_named = not belonging.owners or document["spec"]["schedulingGates"]  # A verdict may be on this pod alone.
        self.messages.job_of_uid |= dict.fromkeys((*belonging.owners, *([uid] if is_named else ())), history.job)
        pod = self._live[key] = LivePod(history, priority)
        for owner in belonging.owners:
            self._owned[owner][key] = pod
        return pod

    def _take_held(self, time: int, belonging: Belonging) -> PodHistory | None:
        """If admission has changed the requests, the wanted pod's wait ends, and the real one's begins."""
        held = next(filter(None, map(self._held.get, belonging.owners)), None)
        if not held or belonging.is_placeholder:
            return None
        for at in reversed(range(len(held))):
            if held[at].belonging.requests == belonging.requests:
                history = held.pop(at)
                history.belonging = replace(belonging, job=history.job)
                return history
        self._close(time, held.pop(), Outcome.RESTARTED)
        return None

    def _submit(self, time: int, belonging: Belonging, uid: str) -> PodHistory:
        ask, job = len(self.histories), belonging.job
        is_requeued = self._owed[job] > 0
        if is_requeued:
            self._owed[job] -= 1
        self._events.append(AsksSubmitted(time, job, range(ask, ask + 1), belonging.is_placeholder, is_requeued, job))
        self.histories.append(PodHistory(ask, belonging, time, uid=uid))
        return self.histories[-1]

    def _place(self, time: int, pod: LivePod) -> None:
        history = pod.history
        if not self.sees_nodes and not self._nodes.name_in_log(pod.bound_to):
            self._nodes.assume(time, pod.bound_to)
        if history.placed is None and (node := self._nodes.name_in_log(pod.bound_to)):
            history.placed, history.node = time, node
            cause = Observed("it was bound there by the cluster's scheduler") if time else AlreadyRunning()
            self._events.append(
                AskPlaced(time, history.job, history.ask, history.belonging.is_placeholder, node, cause)
            )
            self._preemptions.claim(pod.bound_to, pod)

    def _settle_fate(self, time: int, pod: LivePod, document: Value) -> None:
        """A pod can be marked for disruption and then spared, so the mark counts only once the pod is stopping."""
        status, is_deleted = document["status"], document["metadata"]["deletionTimestamp"]
        marks = (each for each in status["conditions"] if each["type"].text() == "DisruptionTarget")
        reason = next((each["reason"].text() for each in marks if each["status"].flag()), "")
        if not (is_deleted or has_ended(document)) or pod.fate not in (None, Outcome.CANCELLED):
            return
        if reason == "PreemptionByScheduler":
            if event := self._preempt(time, pod, "a pod of higher priority needed the room"):
                self._preemptions.add(event, pod)
        elif reason or status["reason"].text() == "Evicted":
            self._displace(pod, Outcome.EVICTED)
        elif is_deleted:
            self._preempt_by_verdict(time, pod)
        pod.fate = pod.fate or (Outcome.CANCELLED if is_deleted else None)

    def _preempt_by_verdict(self, time: int, pod: LivePod) -> None:
        verdict = self.messages.verdict_on(pod.history, time)
        if not (verdict and verdict.is_preempted and pod.fate in (None, Outcome.CANCELLED)):
            return
        if event := self._preempt(time, pod, "another workload needed the quota"):
            event.for_job = self.messages.job_of_uid.get(verdict.preemptor)

    def _preempt(self, time: int, pod: LivePod, why: str) -> AskPreempted | None:
        history = pod.history
        if not history.node:
            return None
        self._displace(pod, Outcome.PREEMPTED)
        is_placeholder = history.belonging.is_placeholder
        event = AskPreempted(time, history.job, history.ask, is_placeholder, history.node, None, Observed(why))
        self._events.append(event)
        return event

    def _displace(self, pod: LivePod, outcome: Outcome) -> None:
        pod.fate = outcome
        if pod.history.belonging.owners and pod.history.belonging.workload.kind not in TIED_TO_NODES:
            self._owed[pod.history.job] += 1

    def _end(self, time: int, key: str, outcome: Outcome) -> None:
        pod = self._live.pop(key)
        self._over.add(key)
        for owner in pod.history.belonging.owners:
            self._owned[owner].pop(key, None)
            if not self._owned[owner]:
                del self._owned[owner]
        if pod.bound_to:
            del self._bound[pod.bound_to][key]
            if not self._bound[pod.bound_to]:
                del self._bound[pod.bound_to]
        if pod.history.failed:
            self.messages.note(time, pod.history.job, "A pod has failed.")
        self._close(time, pod.history, outcome)

    def _close(self, time: int, history: PodHistory, outcome: Outcome) -> None:
        is_placeholder = history.belonging.is_placeholder
        if is_placeholder and outcome is not Outcome.PREEMPTED:
            outcome = Outcome.RELEASED
        history.ended, history.outcome, history.ended_in_gap = time, outcome, self.is_in_gap
        node = history.node or None
        self._events.append(AskEnded(time, history.job, history.ask, is_placeholder, node, outcome, ends_wait=True))
