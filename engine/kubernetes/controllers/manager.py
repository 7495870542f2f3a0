"""Plays the workload controller's role: it keeps each workload in step, and admits the pods that they create."""

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, islice
from operator import itemgetter

from ...notation.durations import TICKS_PER_SECOND
from ...scenario.model import actions
from ...scenario.model.namespaces import ResourceQuota
from ...simulation.arrivals import runtimes_of
from ...simulation.causes import BoundByName, PodsNotCreated, StartedWithNode
from ...simulation.cluster import Cluster
from ...simulation.decisions import Bind, Create, Decision, Delete, Note
from ...simulation.events import Outcome
from ...simulation.reasons import JobReason, Reason
from ...simulation.reasons.not_created import JobBackoff, NodeNotThere, QuotaRetry, Suspended
from ...simulation.state import Application, Arrival, Ask, JobState, Node, NodeState
from .daemon_set import DaemonSet
from .deployment import Deployment
from .job import Job
from .kubelet import Kubelet
from .quotas import NamespaceQuotas
from .stateful_set import StatefulSet
from .workload import Workload

_KINDS = {None: Workload, "Deployment": Deployment, "StatefulSet": StatefulSet, "Job": Job, "DaemonSet": DaemonSet}


class ControllerManager:
    def __init__(self, cluster: Cluster, jobs: frozenset[JobState]) -> None:
        self._cluster = cluster
        self.jobs = jobs
        by_namespace: dict[str, list[ResourceQuota]] = {}
        for quota in cluster.scenario.resource_quotas:
            by_namespace.setdefault(quota.namespace, []).append(quota)
        self._quotas = {namespace: NamespaceQuotas(quotas) for namespace, quotas in by_namespace.items()}
        self._workloads: dict[JobState, dict[Application, Workload]] = {job: {} for job in self.jobs}
        self._delegated: dict[JobState, Workload] = {}
        self._daemon_sets: list[DaemonSet] = []
        """The highest priority first."""
        self._actions: dict[JobState, dict[bool, actions.WorkloadAction]] = {}
        """The latest resize, and the latest suspend or resume, which also hold for later submissions."""
        self._spare_runtimes: dict[JobState, Iterator[int | None]] = {}
        self._nodes: dict[str, Node] = {}
        self._stale = OrderedDict[Workload, None]()
        self._changed_quotas: dict[NamespaceQuotas, None] = {}
        self._awaiting_node: dict[Workload, object] = {}
        """Workloads with a `node_name`, each with how that node was when it refused a pod."""
        self._timers: list[tuple[int, int, Workload]] = []
        self._serials = count()

    @cached_property
    def _kubelet(self) -> Kubelet:
        return Kubelet(self._cluster)

    def delegate(self, workload: Workload) -> None:
        """An operator brings its own workload, for the only submission of a job."""
        self._delegated[workload.job] = workload

    def resync(self, workload: Workload) -> None:
        """Its operator has changed what it wants."""
        self._stale[workload] = None

    def already_running(self, arrival: Arrival) -> Sequence[Decision]:
        if self._workloads[arrival.job]:  # Its application has stopped and starts again.
            return []
        workload, running_on = self._workload(arrival), arrival.job.spec.running_on
        return [workload.adopt(self._nodes[name], pods) for name, pods in running_on.items() if name in self._nodes]

    def submitted(self, arrival: Arrival) -> None:
        workload = self._workload(arrival)
        workload.submitted = True
        for action in self._actions.get(arrival.job, {}).values():
            self._apply(action, workload)
        if isinstance(workload, DaemonSet):
            workload.nodes_changed(self._nodes.values())
            self._daemon_sets = sorted([*self._daemon_sets, workload], key=lambda each: -each.spec.priority)
        self._stale[workload] = None

    def _workload(self, arrival: Arrival) -> Workload:
        workloads = self._workloads[arrival.job]
        if arrival.application not in workloads:
            workloads[arrival.application] = self._delegated.get(arrival.job) or _KINDS[arrival.job.spec.controller](
                arrival
            )
        return workloads[arrival.application]

    def take(self, action: actions.WorkloadAction) -> None:
        job = self._cluster.jobs[action.job]
        self._actions.setdefault(job, {})[isinstance(action, actions.Resize)] = action
        for workload in self._workloads[job].values():
            self._apply(action, workload)
            self._stale[workload] = None

    def _apply(self, action: actions.WorkloadAction, workload: Workload) -> None:
        match action:
            case actions.Resize():
                if workload.job not in self._spare_runtimes:
                    drawn = runtimes_of(workload.spec, self._cluster.scenario.seed, 1, stream="resized")
                    self._spare_runtimes[workload.job] = map(itemgetter(0), drawn)
                workload.resize(action.to, self._spare_runtimes[workload.job])
            case actions.Suspend():
                workload.hold(Suspended(action.job), Outcome.RESTARTED)
            case actions.Resume():
                workload.release()

    def job_cancelled(self, job: JobState) -> None:
        """The simulation ends its pods."""

    def _changed(self, ask: Ask) -> Workload:
        workload = self._workloads[ask.job.listed][ask.application]
        self._stale[workload] = None
        return workload

    def asks_wanted(self, asks: Sequence[Ask]) -> None:
        self._changed(asks[0]).wanted(asks)

    def asks_created(self, asks: Sequence[Ask]) -> None:
        workload = self._changed(asks[0])
        for ask in asks:
            workload.created(ask)
        self._charge(workload, len(asks))

    def ask_ready(self, ask: Ask) -> None:
        if ask.job.spec.controller == "StatefulSet" or ask.job.listed in self._delegated:
            self._changed(ask).became_ready(ask)

    def ask_stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        workload = self._changed(ask)
        workload.ready.pop(ask, None)
        workload.terminating += ask.node is not None
        workload.stopping(ask, outcome, now)

    def ask_ended(self, ask: Ask, outcome: Outcome, now: int, *, was_created: bool) -> None:
        workload = self._changed(ask)
        workload.terminating -= ask.node is not None
        workload.succeeded += outcome is Outcome.COMPLETED
        workload.ended(ask, outcome, now)
        if was_created:
            self._charge(workload, -1)

    def _charge(self, workload: Workload, pods: int) -> None:
        if quotas := self._quotas.get(workload.spec.namespace):
            quotas.charge(workload.spec, pods)
            self._changed_quotas[quotas] = None

    def node_changed(self, node: Node) -> None:
        if node.pool.is_head:  # Ray's head is no node of Kubernetes.
            return
        if node.state is NodeState.GONE:
            del self._nodes[node.name]
        else:
            self._nodes[node.name] = node
        for daemon_set in self._daemon_sets:
            daemon_set.nodes_changed([node])
            self._stale[daemon_set] = None

    def decide(self, now: int) -> Sequence[Decision]:
        for workload, before in self._awaiting_node.items():
            if self._state_of_node(workload) != before:
                self._stale[workload] = None
        while self._stale or self._fire_timer(now):
            workload = next(iter(self._stale))
            if decided := self._sync(workload, now):
                return decided
            del self._stale[workload]
        return ()

    def _fire_timer(self, now: int) -> bool:
        for quotas in self._changed_quotas:
            if retry := quotas.next_success(now):
                self._wake(retry[1], retry[0])
        self._changed_quotas.clear()
        if (time := self.next_wake(now)) is None or time > now:
            return False
        workload = heappop(self._timers)[2]
        workload.wake_at, self._stale[workload] = None, None
        return True

    def _wake(self, workload: Workload, time: int | None) -> None:
        if time is not None and time != workload.wake_at:
            heappush(self._timers, (time, next(self._serials), workload))
        workload.wake_at = time

    def next_wake(self, now: int) -> int | None:
        while self._timers and self._timers[0][0] != self._timers[0][2].wake_at:
            heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def _sync(self, workload: Workload, now: int) -> Sequence[Decision]:
        if not workload.submitted:
            return ()
        if not workload.is_over and (decided := workload.sync(now)):
            return decided
        self._awaiting_node.pop(workload, None)
        quotas = self._quotas.get(workload.spec.namespace)
        has_wanted = bool(workload.uncreated) and not workload.is_over
        self._wake(workload, workload.delayed_until(now) if has_wanted else None)
        if quotas:
            self._changed_quotas[quotas] = None
        if not has_wanted or (delay := self._delay(workload, now)):
            if quotas:
                quotas.forget(workload)
            return self._refused(workload, delay if has_wanted and isinstance(delay, JobBackoff | Suspended) else None)
        most = len(workload.uncreated)
        if quotas and workload.is_bare and workload.refusal and not workload.spec.node_name:
            return ()
        if quotas and not (most := quotas.room_for(workload.spec, most)):
            if not workload.is_bare:
                quotas.retry_later(workload, now)
            return self._refused(workload, quotas.refusal(workload))
        return self._create(workload, most, now)

    def _delay(self, workload: Workload, now: int) -> Reason | None:
        return workload.delay(now)

    def _create(self, workload: Workload, most: int, now: int) -> Sequence[Decision]:
        if workload.spec.node_name:
            return self._bind(workload, next(iter(workload.creatable(now))))
        asks = list(islice(workload.creatable(now), most))
        # A real node registers some time before it is ready, which gives its DaemonSets' pods a head start.
        new = ((ask, node) for ask in asks if (node := ask.tied_to) and now and node.joins_at == now)
        first = (
            Bind(ask, node, StartedWithNode()) for ask, node in new if self._kubelet.starts_with_node(ask.job, node)
        )
        spec = workload.spec
        affect_each_other = spec.topology_spread or spec.pod_affinity or spec.pod_anti_affinity
        return list(islice(first, 1 if affect_each_other else None)) or [Create(asks)]

    def _bind(self, workload: Workload, ask: Ask) -> Sequence[Decision]:
        name = workload.spec.node_name or ""
        node = self._nodes.get(name)
        refusal = self._kubelet.refusal(ask.job, node) if node else NodeNotThere(workload.spec.name, name)
        if node and not refusal:
            return [Bind(ask, node, BoundByName())]
        if node and refusal and workload.kubelet_rejects_for_good():
            return [Note(PodsNotCreated(workload.spec.name, refusal)), Delete(ask, Outcome.REJECTED)]
        if quotas := self._quotas.get(workload.spec.namespace):
            quotas.forget(workload)
        self._awaiting_node[workload] = self._state_of_node(workload)
        return self._refused(workload, refusal)

    def _state_of_node(self, workload: Workload) -> object:
        node = self._nodes.get(workload.spec.node_name or "")
        return node and (node.free, node.changed_at, len(node.asks))

    def _refused(self, workload: Workload, reason: Reason | None) -> Sequence[Decision]:
        """A refusal is noted when it begins, and not again while only its figures change."""
        is_news = type(reason) is not type(workload.refusal)
        workload.refusal = reason
        return [Note(PodsNotCreated(workload.spec.name, reason))] if reason and is_news else ()

    def why_not_created(self, jobs: Collection[JobState], now: int) -> Iterator[JobReason]:
        for job in jobs:
            for workload in self._workloads[job].values() if job.uncreated else ():
                if workload.uncreated:
                    yield JobReason(job, len(workload.uncreated), self._obstacle(workload, now))

    def _obstacle(self, workload: Workload, now: int) -> Reason:
        quotas, name = self._quotas.get(workload.spec.namespace), workload.spec.name
        if reason := workload.delay(now) or (quotas and quotas.refusal(workload)):
            return reason
        if quotas and (time := quotas.next_try(workload, now)) is not None:
            return QuotaRetry(name, workload.spec.namespace, time / TICKS_PER_SECOND)
        assert workload.refusal, "a pod that nothing refuses has been created"
        return workload.refusal
