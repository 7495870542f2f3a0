"""One RayCluster or RayJob. It is the controller of its pods in Kubernetes, and the provider of its nodes in Ray.

What happens to a pod reaches its node at once, so that no task outlives its pod. What Ray asks for reaches Kubernetes
through the pod sets, which the controller manager reads in its next cycle.
"""

from functools import partial

from ....kubernetes.controllers.manager import ControllerManager
from ....notation.durations import ticks
from ....scenario.model.actions import Cancel, NeverJoin, NoCapacity
from ....scenario.model.children import Child
from ....simulation.causes import Cause, NodeFailed
from ....simulation.control_plane import ControlPlane
from ....simulation.events import Noted, Outcome
from ....simulation.nodes import NodeLifecycle
from ....simulation.random_streams import generator
from ....simulation.reasons import Reason
from ....simulation.reasons.not_created import OverQuota, QuotaNeedsAmounts, Suspended
from ....simulation.state import Ask, MachinePool, Node
from .. import causes
from ..children import pods_without_cpus
from ..settings import KubeRaySettings
from .pod_sets import PodSet, WorkerPods
from .ray_job import Phase, RayJobRun
from .ray_nodes import RayNodes
from .sidecar import Sidecar
from .work import Retries, Work


class RayClusterOperator:
    def __init__(self, child: Child, parent: ControlPlane, nodes: NodeLifecycle) -> None:
        assert isinstance(parent.controller, ControllerManager), "pods have controllers"
        self._child, self._parent, self._manager = child, parent, parent.controller
        self._settings, self._clock = KubeRaySettings.of(child.entry), parent.agenda.clock
        self._ray = RayNodes(nodes, self._before_loss)
        self.head_is_up = self._exists = self._is_deleted = self._is_clearing = self._is_provisioned = False
        self.is_ready = False
        """Its state is ready once all its pods have run at one time, and stays so if it loses some."""
        self._held: Reason | None = None
        self._no_cpus = [causes.NoCpuFigure(job) for job in pods_without_cpus(child)]
        self._sidecar = Sidecar(nodes.cluster, self._settings.autoscaler, self._pod_since, causes.HeadNotUp(child.name))
        self.autoscaler = self._sidecar if self._settings.autoscaler.kind == "ray" else None
        self._groups: dict[MachinePool, WorkerPods] = {}
        self._submitter: PodSet | None = None
        self._sets: list[PodSet] = []

    def start(self, plane: ControlPlane) -> None:
        self._plane, spec = plane, self._settings.ray_job
        self._job = RayJobRun(self._child.name, spec, plane, self) if spec else None
        self._work = self._job.work if self._job else Work(plane)
        self._retries = plane.asks.may_retry = Retries(plane, self._ray.draining.__contains__)
        if not self._job:
            self._work.schedule(plane.arrivals)
        self._add_pod_sets()
        if self._settings.suspend:
            self.hold(Suspended(self._child.pods.head), Outcome.RESTARTED)
        for action in self._parent.cluster.scenario.actions:
            if isinstance(action, Cancel) and action.job in self._child.templates:
                self._parent.agenda.at(ticks(action.at)).calls.append(partial(self._cancel, action))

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

    def why_not_submitted(self) -> Cause | None:
        if not self._job:
            return None
        stage = "ended" if self._is_deleted else self._job.stage()
        if self._job.phase is Phase.NEW and not self._is_deleted:
            stage = "held" if self._exists else "not_created"
        return causes.NotSubmitted(self._child.name, stage) if stage else None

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

    @property
    def wants_pods(self) -> bool:
        return not (self._is_deleted or self._is_clearing)

    @property
    def is_finished(self) -> bool:
        return self._is_deleted or (self._job is not None and self._job.phase is Phase.FINISHED)

    @property
    def outlasts_its_pods(self) -> bool:
        """A RayCluster is suspended only once its pods have gone. A RayJob deletes its cluster and does not wait."""
        return self._job is None

    def resync(self, *changed: PodSet) -> None:
        """Have Kubernetes look at these pod sets, or at all of them, in this instant."""
        for pods in changed or self._sets:
            if pods.submitted:
                self._manager.resync(pods)
                self._parent.agenda.at(self._clock.now)

    def reconcile(self) -> None:
        self._exists = True
        if self._is_clearing and not any(map(self._has_old_pods, self._sets)):
            self._is_clearing = self._is_provisioned = False
            for pods in self._sets:
                pods.start_afresh()
            self.resync()
        if self.head_is_up and not self.is_ready:
            self.is_ready = all(group.is_complete for group in self._groups.values())
        if self._job and self.wants_pods and not self._held:
            if self._job.phase is Phase.NEW:
                self._job.cluster_created()
            self._job.reconcile()

    def _has_old_pods(self, pods: PodSet) -> bool:
        return bool(pods.uncreated or pods.active or (pods.awaited and self.outlasts_its_pods))

    def pod_wanted(self, pods: PodSet, pod: Ask, *, is_replacement: bool) -> None:
        if isinstance(pods, WorkerPods) and pods.without_pod:
            self._ray.link(pods.without_pod.popleft(), pod)
        elif pods.pool and is_replacement:
            self._ray.add(pods.pool, pod, causes.ReplacesPod())
        elif pods.pool and pods.submitted and self._is_provisioned:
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
            self.head_is_up = self._is_provisioned = True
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

    def _head_stopping(self) -> None:
        self.head_is_up = False
        self._sidecar.stop(causes.HeadNotUp(self._child.name))
        for group in self._groups.values():  # Only the autoscaler knew of these.
            for node in list(group.without_pod):
                self._ray.remove(node, causes.HeadGone())

    def _before_loss(self, node: Node) -> None:
        if node.pool.is_head:
            self._head_lost()

    def _head_lost(self) -> None:
        if not self.wants_pods:
            return
        is_tolerant = self._settings.gcs_fault_tolerance
        self._plane.log.record(Noted(self._clock.now, causes.HeadLost(self._child.name, is_tolerant)))
        if self._job:
            self._job.head_lost(is_fault_tolerant=is_tolerant)
        if self.wants_pods:
            self._work.stop(restarts=False, spare_detached=is_tolerant)
            self._ray.head_lost(is_fault_tolerant=is_tolerant)
        if not is_tolerant:
            self._plane.cluster.standing_request = ()

    # Stopping the whole cluster

    def hold(self, reason: Reason, outcome: Outcome) -> None:
        if self.is_finished:
            return
        has_begun = not self._held and any(pods.active or pods.awaited for pods in self._sets)
        self._set_held(reason)
        if has_begun:
            self._clear("suspended", outcome)
        elif self._job:
            self._job.cluster_stopped()

    def release_hold(self) -> None:
        self._set_held(None)

    def _set_held(self, reason: Reason | None) -> None:
        self._held = reason
        for pods in self._sets:
            pods.held = reason
        self.resync()

    def start_afresh(self) -> None:
        self._clear("retried", Outcome.RESTARTED)

    def _clear(self, why: causes.Teardown, outcome: Outcome) -> None:
        """Its pods are deleted and its work stops. It then starts from nothing."""
        self._is_clearing, self.is_ready = True, False
        self._work.stop(restarts=True)
        self._tear_down(why, outcome)
        self._plane.cluster.standing_request = ()
        if self._job:
            self._job.cluster_stopped()
            for group in self._groups.values():
                group.replicas = group.group.initial_replicas
            if self._submitter:
                self._submitter.is_paused = True

    def _tear_down(self, why: causes.Teardown, outcome: Outcome) -> None:
        self._head_stopping()
        for node in list(self._ray.pods):
            self._ray.remove(node, causes.ClusterStopped(why))
        for pods in self._sets:
            pods.doom_all(causes.ClusterStopped(why), outcome)
        for group in self._groups.values():
            group.launched = group.removed = 0
        self.resync()

    def _delete(self, why: causes.Teardown) -> None:
        if not self._is_deleted:
            self._is_deleted = True
            self._work.cancel_for_good()
            self._tear_down(why, Outcome.CANCELLED)
            if self._job:
                self._job.phase = Phase.FINISHED

    def _cancel(self, action: Cancel) -> None:
        self._delete("deleted")
        for pods in self._sets:
            self._parent.asks.cancel(pods.job, gracefully=action.graceful)

    def delete_finished(self) -> None:
        self._delete("finished")

    def delete_workers(self) -> None:
        for group in self._groups.values():
            group.is_paused = True
            group.doom_all(causes.ClusterStopped("finished"), Outcome.CANCELLED)
        self.resync()

    def want_submitter(self) -> None:
        if self._submitter:
            self._submitter.is_paused = False
            self.resync(self._submitter)

    def end_submitter(self, *, has_succeeded: bool) -> None:
        if pods := self._submitter:
            pods.is_paused = True
            self._parent.agenda.at(self._clock.now).calls.append(partial(self._end_submitter, pods, has_succeeded))

    def _end_submitter(self, pods: PodSet, has_succeeded: bool) -> None:
        """It exits by itself, so it takes no grace period."""
        for pod in (*pods.uncreated, *pods.active):
            is_done = has_succeeded and pod.is_ready
            self._parent.asks.end(pod, Outcome.COMPLETED if is_done else Outcome.CANCELLED)


def _is_over_quota(pods: PodSet) -> bool:
    return isinstance(pods.refusal, OverQuota | QuotaNeedsAmounts)
