"""One RayCluster or RayJob. It is the controller of its pods in Kubernetes, and the provider of its nodes in Ray.

What happens to a pod reaches its node at once, so that no task outlives its pod. What Ray asks for reaches Kubernetes
through the pod sets, which the controller manager reads in its next cycle.
"""

from ....scenario.model.actions import NeverJoin, NoCapacity
from ....scenario.model.children import Child
from ....simulation.causes import Cause, NodeFailed
from ....simulation.control_plane import ControlPlane
from ....simulation.events import Noted, Outcome
from ....simulation.nodes import NodeLifecycle
from ....simulation.random_streams import generator
from ....simulation.reasons import Reason
from ....simulation.reasons.layers import NotSubmitted
from ....simulation.reasons.not_created import OverQuota, QuotaNeedsAmounts, Suspended
from ....simulation.state import Ask, MachinePool, Node
from .. import causes
from ..children import pods_without_cpus
from ..reasons import NotCreatedYet
from .pod_sets import PodSet, WorkerPods
from .ray_cluster import RayCluster
from .ray_job import Phase
from .retries import Retries
from .why_no_pod import why_no_pod


class RayClusterOperator(RayCluster):
    def __init__(self, child: Child, parent: ControlPlane, nodes: NodeLifecycle) -> None:
        super().__init__(child, parent, nodes, self._pod_since)
        self._no_cpus = [causes.NoCpuFigure(job) for job in pods_without_cpus(child)]
        self.autoscaler = self._sidecar if self._settings.autoscaler.kind == "ray" else None

    def start(self, plane: ControlPlane) -> None:
        super().start(plane)
        self._retries = plane.asks.may_retry = Retries(plane, self._ray.draining.__contains__)
        self._add_pod_sets()
        if self._settings.suspend:
            self.hold(Suspended(self._child.pods.head), Outcome.RESTARTED)

    def _add_pod_sets(self) -> None:
        names, cluster, options = self._child.pods, self._plane.cluster, self._settings.autoscaler
        arrivals = self._parent.first_arrivals
        if names.head not in arrivals:  # It is created after the end of the run.
            return
        for group in self._settings.pools:
            job, pool = names.workers[group.name], cluster.pools[group.name]
            draw = generator(cluster.scenario.seed, "surplus pods", job)
            self._groups[pool] = WorkerPods(arrivals[job], self, pool, group, options, draw)
        self._sets = [PodSet(arrivals[names.head], self, cluster.head), *self._groups.values()]
        if names.submitter in arrivals:
            self._submitter = PodSet(arrivals[names.submitter], self, None)
            self._submitter.is_paused = True
            self._sets.append(self._submitter)
        for pods in self._sets:
            self._manager.delegate(pods)

    # What general code may ask

    def pod_of(self, node: Node) -> Ask | None:
        return self._ray.pods.get(node)

    def node_of(self, pod: Ask) -> Node | None:
        return self._ray.nodes.get(pod)

    def why_no_pod(self, pool: MachinePool | None) -> Reason:
        if not self._exists:
            return NotCreatedYet(self._child.name, self._child.entry.at)
        return why_no_pod(next(pods for pods in self._sets if pods.pool is pool), self._sets)

    def why_not_submitted(self) -> NotSubmitted | None:
        if not self._job:
            return None
        stage = "ended" if self._is_deleted else self._job.stage()
        if self._job.phase is Phase.NEW and not self._is_deleted:
            stage = "held" if self._exists else "not_created"
        return NotSubmitted(self._child.name, stage) if stage else None

    # The provider of Ray's nodes

    def has_capacity(self, pool: MachinePool, now: int) -> bool:
        return True

    def inject_fault(self, action: NoCapacity | NeverJoin) -> None:
        """No scenario can name such a fault inside a Ray cluster."""

    def provision(self, node: Node, *, is_initial: bool) -> None:
        group = self._groups[node.pool]
        group.without_pod.append(node)
        group.launched += 1
        self.resync(group)

    def release(self, node: Node, cause: Cause) -> None:
        self._ray.draining.pop(node, None)
        group, pod = self._groups.get(node.pool), self._ray.unlink(node)
        if group and node in group.without_pod:
            group.without_pod.remove(node)
        elif pod and not pod.leaving:
            pods, has_failed = group or self._sets[0], isinstance(cause, NodeFailed)
            pods.doom(pod, cause, Outcome.EVICTED if has_failed else Outcome.CANCELLED)
            if group and not has_failed:
                group.removed += 1
            self.resync(pods)
        if pod and node.pool.is_head and node.joins_at is not None:
            self._head_stopping()
            self._head_lost()
        if self._retries.report() and self._job and self._job.work.is_running:
            self._job.fail("task")

    def _pod_since(self, node: Node) -> int | None:
        group, pod = self._groups[node.pool], self.pod_of(node)
        return None if pod in group.uncreated and _is_over_quota(group) else self._ray.pod_since.get(node)

    # The owner of the pods

    def pod_wanted(self, pods: PodSet, pod: Ask, *, is_replacement: bool) -> None:
        if isinstance(pods, WorkerPods) and pods.without_pod:
            self._ray.link(pods.without_pod.popleft(), pod)
        elif pods.pool and is_replacement:
            self._ray.add(pods.pool, pod, causes.ReplacesPod())
        elif pods.pool and pods.submitted and self._has_had_head:
            self._plane.nodes.setbacks.add(self._clock.now)  # With several hosts, v1 can cause this for ever.
            self._ray.add(pods.pool, pod, causes.MakesUpReplicas(pods.replicas, pods.hosts))
        elif pods.pool:
            self._ray.add(pods.pool, pod, causes.ClusterCreated())

    def pod_created(self, pods: PodSet, pod: Ask) -> None:
        if _is_over_quota(pods) and (node := self.node_of(pod)):
            self._ray.pod_since[node] = self._clock.now

    def pod_ready(self, pods: PodSet, pod: Ask) -> None:
        if pod in pods.doomed:
            return
        if pods is self._submitter:
            if self._job:
                self._job.submitter_ready()
        elif pods is self._sets[0]:
            self.head_is_up = self._has_had_head = True
            self._ray.head_joined(pod)
            self._sidecar.start(self._clock.now)
            for reason in self._no_cpus[:1] if self.autoscaler else ():
                self._sidecar.stop(reason)
                self._plane.log.record(Noted(self._clock.now, reason))
        elif self.head_is_up:
            self._ray.join(pod)

    def pod_stopping(self, pods: PodSet, pod: Ask, cause: Cause) -> None:
        if pods.job.cancelled:
            self._delete("deleted")
        if pods is self._sets[0]:
            self._head_stopping()
        is_lost = isinstance(cause, causes.PodStopped) and cause.outcome in (Outcome.PREEMPTED, Outcome.EVICTED)
        if pods is self._submitter and is_lost and self._job:
            self._job.submitter_lost()
        self._ray.pod_stopping(pod, cause)

    def pod_gone(self, pods: PodSet, pod: Ask) -> None:
        self._ray.pod_gone(pod)


def _is_over_quota(pods: PodSet) -> bool:
    return isinstance(pods.refusal, OverQuota | QuotaNeedsAmounts)
