"""The events of a recording's pods. A pod is pending until it is bound to a node, and running from then on."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ...formats import Value
from ...kubernetes.manifests.objects import Identity
from ...kubernetes.manifests.pod_status import has_ended, status_of
from ...simulation.causes import AlreadyRunning, ClusterSays, Observed
from ...simulation.events import AskEnded, AskPlaced, AskPreempted, AsksSubmitted, Event, Noted, Outcome
from ..trimming.kinds import Verdict
from .jobs import Belonging, JobBook
from .nodes import NodeLog

_MOST_HELD = 100_000
"""Kubernetes' own limit for the parallelism of an indexed Job."""


@dataclass(slots=True)
class PodHistory:
    """Times are ticks since the recording began. What had happened before that is at 0."""

    ask: int
    belonging: Belonging
    submitted: int
    """When it was created, or was first wanted by a suspended Job."""
    key: str = ""
    """Empty while it is only wanted."""
    uid: str = ""
    created: int | None = None
    placed: int | None = None
    started: int | None = None
    """When its phase became Running."""
    ended: int | None = None
    node: str = ""
    outcome: Outcome | None = None
    failed: bool = False
    """A pod that failed by itself has the outcome `COMPLETED`, since it ran to its end."""
    ended_in_gap: bool = False
    """Then it ended at some time in the gap, perhaps in another way."""
    messages: tuple[tuple[int, str], ...] = ()
    """The cluster's reasons why it is pending or stuck, each from its time on."""

    @property
    def job(self) -> str:
        return self.belonging.job


class Waiting(NamedTuple):
    pod: str
    """NAMESPACE/NAME. Empty if its suspended Job has not created it."""
    job: str
    since: int
    message: str
    """The cluster's own words. Empty if it has given none yet."""
    node: str
    """Empty unless the pod has a node and is stuck there, as in ImagePullBackOff."""


@dataclass(slots=True)
class _Live:
    history: PodHistory
    priority: int = 0
    bound_to: str = ""
    fate: Outcome | None = None
    """How it will end, once it has been told to stop."""


@dataclass
class _Preemptions:
    """Kubernetes does not tell a victim who preempts it. That is the pod of higher priority which is given its node."""

    unclaimed: dict[str, list[tuple[AskPreempted, int]]] = field(default_factory=dict)
    nominated: dict[str, _Live] = field(default_factory=dict)

    def add(self, event: AskPreempted, victim: _Live) -> None:
        self.unclaimed.setdefault(victim.bound_to, []).append((event, victim.priority))
        if (pod := self.nominated.get(victim.bound_to)) and pod.history.placed is None and not pod.history.outcome:
            self.claim(victim.bound_to, pod)

    def claim(self, node: str, pod: _Live) -> None:
        for event, priority in self.unclaimed.pop(node, ()):
            if priority < pod.priority:
                event.for_job = pod.history.job
            else:
                self.unclaimed.setdefault(node, []).append((event, priority))


class PodLog:
    def __init__(self, events: list[Event], nodes: NodeLog, jobs: JobBook) -> None:
        self._events, self._nodes, self._jobs = events, nodes, jobs
        self.histories: list[PodHistory] = []
        """By the number of their asks."""
        self.sees_nodes, self.is_in_gap = True, False
        self._live: dict[str, _Live] = {}
        self._over: set[str] = set()
        """The pods that have ended, but still exist."""
        self._bound = defaultdict[str, dict[str, None]](dict)
        self._held: dict[Identity, list[PodHistory]] = {}
        self._owed = Counter[str]()
        """For each job: its pods that were displaced, and are not yet replaced."""
        self._last_said: dict[str, str] = {}
        self._verdicts: dict[str, list[tuple[int, Verdict]]] = {}
        self._job_of_uid: dict[str, str] = {}
        self._preemptions = _Preemptions()

    def change(self, time: int, key: str, document: Value) -> None:
        if key in self._over or (key not in self._live and has_ended(document)):
            self._over.add(key)
            return
        pod = self._live.get(key) or self._create(time, key, document)
        history, status, phase = pod.history, status_of(document), document["status"]["phase"].text()
        if status.node and not pod.bound_to:
            pod.bound_to, self._bound[status.node][key] = status.node, None
            self._place(time, pod)
        if nominated := document["status"]["nominatedNodeName"].text():
            self._preemptions.nominated[nominated] = pod
            self._preemptions.claim(nominated, pod)
        if phase == "Running" and history.started is None:
            history.started = time
        self._say(time, history, status.stuck or status.message)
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
            self._end(time, key, self._live[key].fate or Outcome.EVICTED)
        self._preemptions.unclaimed.pop(node, None)
        self._preemptions.nominated.pop(node, None)

    def hold(self, time: int, workload: Identity, document: Value) -> None:
        """The pods that a suspended Job wants are pending, as in the model. `document` is empty if the Job has gone."""
        spec, status = document["spec"], document["status"]
        is_over = not document or any(each["status"].flag() for each in status["conditions"])
        if not (is_over or spec["suspend"].flag()):
            return
        left = spec["completions"].integer(_MOST_HELD) - status["succeeded"].integer()
        wanted = 0 if is_over else max(min(spec["parallelism"].integer(1), left, _MOST_HELD), 0)
        held = self._held.pop(workload, [])
        while len(held) > wanted:
            self._close(time, held.pop(), Outcome.CANCELLED)
        if len(held) < wanted:
            belonging, uid = self._jobs.belonging(document), document["metadata"]["uid"].text()
            self._job_of_uid[uid] = belonging.job
            held += [self._submit(time, belonging, uid) for _ in range(wanted - len(held))]
        if held:
            self._held[workload] = held

    def judge(self, time: int, verdict: Verdict) -> None:
        for uid in verdict.owners:
            if not (earlier := self._verdicts.setdefault(uid, [])) or earlier[-1][1] != verdict:
                earlier.append((time, verdict))
                self._note(time, self._job_of_uid.get(uid, ""), verdict.message)

    def waiting_at(self, time: int) -> list[Waiting]:
        waiting = []
        for each in self.histories:
            if each.submitted <= time and (each.ended is None or time < each.ended):
                is_placed = each.placed is not None and each.placed <= time
                message = next((text for at, text in reversed(each.messages) if at <= time), "")
                if (message or not is_placed) and not each.belonging.is_placeholder:
                    verdict = None if is_placed else self._verdict_on(each, time)
                    name = each.key.partition("/")[2] if each.created is not None and each.created <= time else ""
                    message = (verdict and verdict.message) or message or ("" if name else "Its Job is suspended.")
                    waiting.append(Waiting(name, each.job, each.submitted, message, each.node if is_placed else ""))
        return waiting

    def _verdict_on(self, history: PodHistory, time: int) -> Verdict | None:
        known = (self._verdicts.get(uid, ()) for uid in (history.uid, *history.belonging.owners))
        return next((verdict for each in known for at, verdict in reversed(each) if at <= time), None)

    def _submit(self, time: int, belonging: Belonging, uid: str) -> PodHistory:
        ask, job = len(self.histories), belonging.job
        is_requeued = self._owed[job] > 0
        if is_requeued:
            self._owed[job] -= 1
        self._events.append(AsksSubmitted(time, job, range(ask, ask + 1), belonging.is_placeholder, is_requeued, job))
        self.histories.append(PodHistory(ask, belonging, time, uid=uid))
        return self.histories[-1]

    def _create(self, time: int, key: str, document: Value) -> _Live:
        belonging, uid = self._jobs.belonging(document), document["metadata"]["uid"].text()
        priority, held = document["spec"]["priority"].integer(), self._held.get(belonging.workload)
        history = held.pop() if held else self._submit(time, belonging, uid)
        if history.job != belonging.job:  # Admission has changed its requests. The pod waits on as another job's.
            self._close(time, history, Outcome.RESTARTED)
            history = self._submit(time, belonging, uid)
        history.key, history.uid, history.created, history.belonging = key, uid, time, belonging
        self._job_of_uid |= dict.fromkeys(belonging.owners or [uid], belonging.job)
        pod = self._live[key] = _Live(history, priority)
        return pod

    def _place(self, time: int, pod: _Live) -> None:
        history = pod.history
        if not self.sees_nodes and not self._nodes.name_in_log(pod.bound_to):
            self._nodes.assume(time, pod.bound_to)
        if history.placed is None and (node := self._nodes.name_in_log(pod.bound_to)):
            history.placed, history.node = time, node
            cause = Observed("the cluster's scheduler chose so") if time else AlreadyRunning()
            self._events.append(
                AskPlaced(time, history.job, history.ask, history.belonging.is_placeholder, node, cause)
            )
            self._preemptions.claim(pod.bound_to, pod)

    def _say(self, time: int, history: PodHistory, message: str) -> None:
        if message != (history.messages[-1][1] if history.messages else ""):
            if not history.messages:
                self._note(time, history.job, message)
            last = self._last_said.get(history.job)
            history.messages += ((time, last if last == message else message),)  # Its job's pods share one text.

    def _note(self, time: int, job: str, message: str) -> None:
        if job and message and self._last_said.get(job) != message:
            self._last_said[job] = message
            self._events.append(Noted(time, ClusterSays(job, message)))

    def _settle_fate(self, time: int, pod: _Live, document: Value) -> None:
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

    def _preempt_by_verdict(self, time: int, pod: _Live) -> None:
        verdict = self._verdict_on(pod.history, time)
        if not (verdict and verdict.is_preempted and pod.fate in (None, Outcome.CANCELLED)):
            return
        if event := self._preempt(time, pod, "another workload needed the quota"):
            event.for_job = self._job_of_uid.get(verdict.preemptor)

    def _preempt(self, time: int, pod: _Live, why: str) -> AskPreempted | None:
        history = pod.history
        if not history.node:
            return None
        self._displace(pod, Outcome.PREEMPTED)
        is_placeholder = history.belonging.is_placeholder
        event = AskPreempted(time, history.job, history.ask, is_placeholder, history.node, None, Observed(why))
        self._events.append(event)
        return event

    def _displace(self, pod: _Live, outcome: Outcome) -> None:
        pod.fate = outcome
        if pod.history.belonging.owners:
            self._owed[pod.history.job] += 1

    def _end(self, time: int, key: str, outcome: Outcome) -> None:
        pod = self._live.pop(key)
        self._over.add(key)
        if pod.bound_to:
            del self._bound[pod.bound_to][key]
            if not self._bound[pod.bound_to]:
                del self._bound[pod.bound_to]
        if pod.history.failed:
            self._note(time, pod.history.job, "A pod has failed.")
        self._close(time, pod.history, outcome)

    def _close(self, time: int, history: PodHistory, outcome: Outcome) -> None:
        is_placeholder = history.belonging.is_placeholder
        if is_placeholder and outcome is not Outcome.PREEMPTED:
            outcome = Outcome.RELEASED
        history.ended, history.outcome, history.ended_in_gap = time, outcome, self.is_in_gap
        self._events.append(AskEnded(time, history.job, history.ask, is_placeholder, history.node or None, outcome))
