"""The life of a Ray cluster as a whole: it gets ready, loses its head, and is suspended, made anew or deleted."""

from functools import partial

from ....kubernetes.controllers.manager import ControllerManager
from ....notation.durations import ticks
from ....scenario.model.actions import Cancel
from ....scenario.model.children import Child
from ....simulation.control_plane import ControlPlane
from ....simulation.events import Noted, Outcome
from ....simulation.nodes import NodeLifecycle
from ....simulation.reasons import Reason
from ....simulation.reasons.layers import HeadNotUp
from ....simulation.state import MachinePool, Node
from .. import causes
from ..settings import KubeRaySettings
from .pod_sets import PodSet, WorkerPods
from .ray_job import Phase, RayJobRun
from .ray_nodes import RayNodes
from .sidecar import PodSince, Sidecar
from .work import Work


class RayCluster:
    def __init__(self, child: Child, parent: ControlPlane, nodes: NodeLifecycle, pod_since: PodSince) -> None:
        assert isinstance(parent.controller, ControllerManager), "pods have controllers"
        self._child, self._parent, self._manager = child, parent, parent.controller
        self._settings, self._clock = KubeRaySettings.of(child.entry), parent.agenda.clock
        self._ray = RayNodes(nodes, self._before_loss)
        self._sidecar = Sidecar(nodes.cluster, self._settings.autoscaler, pod_since, HeadNotUp(child.name))
        self._groups: dict[MachinePool, WorkerPods] = {}
        self._submitter: PodSet | None = None
        self._sets: list[PodSet] = []
        """The head's first."""
        self._held: Reason | None = None
        self._exists = self._is_deleted = self.head_is_up = False
        self._is_clearing = False
        """Its pods are being deleted, and new ones will follow."""
        self._has_had_head = False
        self.is_ready = False
        """Its state is ready once all its pods have run at one time, and stays so if it loses some."""

    def start(self, plane: ControlPlane) -> None:
        self._plane, spec = plane, self._settings.ray_job
        self._job = RayJobRun(self._child.name, spec, plane, self) if spec else None
        self._work = self._job.work if self._job else Work(plane)
        if not self._job:
            self._work.schedule(plane.arrivals)
        for action in self._parent.cluster.scenario.actions:
            if isinstance(action, Cancel) and action.job in self._child.templates:
                self._parent.agenda.at(ticks(action.at)).calls.append(partial(self._cancel, action))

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
            self._is_clearing = self._has_had_head = False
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

    def _head_stopping(self) -> None:
        self.head_is_up = False
        self._sidecar.stop(HeadNotUp(self._child.name))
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
        if self._has_had_head:  # Otherwise its tasks just go on waiting.
            self._work.stop(restarts=True)
        self._tear_down(why, outcome)
        self._plane.cluster.standing_request = ()
        if self._job:
            self._job.cluster_stopped()
            for group in self._groups.values():
                group.replicas, group.written = group.group.initial_replicas, group.group.initial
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
            if self._job and any(pod.is_ready for pod in self._submitter.active):  # It has run since before 0s.
                self._job.submitter_ready()

    def end_submitter(self, *, has_succeeded: bool) -> None:
        if pods := self._submitter:
            pods.is_paused = True
            self._parent.agenda.at(self._clock.now).calls.append(partial(self._end_submitter, pods, has_succeeded))

    def _end_submitter(self, pods: PodSet, has_succeeded: bool) -> None:
        """It exits by itself, so it takes no grace period."""
        for pod in (*pods.uncreated, *pods.active):
            is_done = has_succeeded and pod.is_ready
            self._parent.asks.end(pod, Outcome.COMPLETED if is_done else Outcome.CANCELLED)
