"""The pods of a head, a worker group or a submitter, as workloads of Kubernetes' controller manager."""

from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Protocol

from ....kubernetes.controllers.workload import Workload
from ....notation.limits import MAX_NODES
from ....simulation.causes import Cause
from ....simulation.decisions import Adopt, Decision, Delete, Want
from ....simulation.events import Outcome
from ....simulation.reasons import Reason
from ....simulation.state import Arrival, Ask, MachinePool, Node, NodeState
from ..causes import PodStopped, ReplicaBroken, ReplicasLowered
from ..settings import AutoscalerOptions, WorkerGroup


class Owner(Protocol):
    """The RayCluster or RayJob. It hears of each change to its pods."""

    @property
    def wants_pods(self) -> bool: ...
    @property
    def is_finished(self) -> bool: ...
    @property
    def is_ready(self) -> bool: ...
    @property
    def outlasts_its_pods(self) -> bool: ...
    def reconcile(self) -> None: ...
    def hold(self, reason: Reason, outcome: Outcome) -> None: ...
    def release_hold(self) -> None: ...
    def pod_wanted(self, pods: "PodSet", pod: Ask, *, is_replacement: bool) -> None: ...
    def pod_created(self, pods: "PodSet", pod: Ask) -> None: ...
    def pod_ready(self, pods: "PodSet", pod: Ask) -> None: ...
    def pod_stopping(self, pods: "PodSet", pod: Ask, cause: Cause) -> None: ...
    def pod_gone(self, pods: "PodSet", pod: Ask) -> None: ...


class PodSet(Workload):
    """It counts a terminating pod, so a replacement appears only once that has gone."""

    def __init__(self, arrival: Arrival, owner: Owner, pool: MachinePool | None, hosts: int = 1) -> None:
        """`pool` is that of the Ray cluster to which its pods belong, if they are nodes."""
        super().__init__(arrival)
        self.owner, self.pool, self.hosts = owner, pool, hosts
        self.replicas = self.size = self.spec.count // hosts
        self.is_paused = False
        """It wants no pods for now, whatever its replicas."""
        self.doomed: dict[Ask, tuple[Outcome, Cause]] = {}
        self._replica_of: dict[Ask, list[Ask]] = {}
        self._newest: list[Ask] = []
        self._slots = 0
        """The pods of all the replicas of which any pod is left."""
        self._lost = 0

    @property
    def desired(self) -> int:
        return self.replicas * self.hosts if self.owner.wants_pods and not self.is_paused else 0

    @property
    def is_complete(self) -> bool:
        return len(self.ready) == self._slots == self.desired

    @property
    def quota_pods(self) -> int:
        """A submitter counts before it is wanted, and a RayJob keeps its quota between attempts."""
        return self.replicas * self.hosts

    @property
    def is_ready(self) -> bool:
        return self.owner.is_ready

    @property
    def is_finished(self) -> bool:
        return self.owner.is_finished

    @property
    def is_pod_group(self) -> bool:
        return self.owner.outlasts_its_pods

    def hold(self, reason: Reason, outcome: Outcome) -> None:
        self.owner.hold(reason, outcome)

    def release(self) -> None:
        self.owner.release_hold()

    def adopt(self, node: Node, count: int) -> Adopt:
        return Adopt(self.job, self.application, [None] * count, node)

    def doom(self, pod: Ask, cause: Cause, outcome: Outcome = Outcome.CANCELLED) -> None:
        """Its whole replica is deleted."""
        for each in self._replica_of[pod]:
            if each in self.active or each in self.uncreated:
                self.doomed.setdefault(each, (outcome, cause if each is pod else ReplicaBroken()))

    def doom_all(self, cause: Cause, outcome: Outcome) -> None:
        """Only a pod that has a node counts as preempted."""
        unplaced = Outcome.RESTARTED if outcome is Outcome.PREEMPTED else outcome
        self.doomed |= {pod: (outcome if pod.node else unplaced, cause) for pod in (*self.uncreated, *self.active)}

    def start_afresh(self) -> None:
        """Pods that are still terminating belong to the last cluster."""
        self._replica_of, self._newest, self._slots, self._lost = {}, [], 0, 0

    def wanted(self, asks: Sequence[Ask]) -> None:
        super().wanted(asks)
        for pod in asks:
            if not 0 < len(self._newest) < self.hosts:
                self._newest = []
            self._newest.append(pod)
            self._replica_of[pod] = self._newest
            self._slots += 1
            self.owner.pod_wanted(self, pod, is_replacement=self._lost > 0)
            self._lost -= self._lost > 0

    def created(self, ask: Ask) -> None:
        super().created(ask)
        self.owner.pod_created(self, ask)

    def became_ready(self, ask: Ask) -> None:
        self.ready[ask] = None
        self.owner.pod_ready(self, ask)

    def stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        for pods in (self.uncreated, self.active, self.ready):
            pods.pop(ask, None)
        self.awaited[ask] = None
        self._lost += outcome in (Outcome.PREEMPTED, Outcome.EVICTED)
        self.owner.pod_stopping(self, ask, self.doomed.pop(ask, (outcome, PodStopped(outcome)))[1])

    def ended(self, ask: Ask, outcome: Outcome, now: int) -> None:
        del self.awaited[ask]
        if ask not in self._replica_of:
            return
        self.doom(ask, ReplicaBroken())
        replica = self._replica_of.pop(ask)
        if not any(pod in self._replica_of for pod in replica):
            self._slots -= len(replica)
            self._newest = [] if self._newest is replica else self._newest
        self.owner.pod_gone(self, ask)

    def sync(self, now: int) -> Sequence[Decision]:
        self.owner.reconcile()
        if self.doomed:
            return [Delete(pod, outcome) for pod, (outcome, _) in self.doomed.items()]
        if (missing := self.desired - self._slots) <= 0:
            self._lost = min(self._lost, len(self.awaited))
            return []
        return [Want(self.job, self.application, [None] * missing, requeued=self._lost >= missing)]


class WorkerPods(PodSet):
    """Ray's autoscaler adds and removes nodes, and this turns those into `replicas` and `workersToDelete`."""

    def __init__(
        self,
        arrival: Arrival,
        owner: Owner,
        pool: MachinePool,
        group: WorkerGroup,
        options: AutoscalerOptions,
        draw: Random,
    ) -> None:
        super().__init__(arrival, owner, pool, group.num_of_hosts)
        self.group, self._options, self._draw, self._nodes = group, options, draw, pool.nodes
        self.without_pod: deque[Node] = deque()
        """Nodes that the autoscaler has asked for, and for which no pod is wanted yet."""
        self.launched = self.removed = 0
        """In the autoscaler's latest pass, until that is written into `replicas`."""
        self.written = group.initial
        """The replicas as a person wrote them, even outside the min and max. None once the autoscaler has set them."""

    @property
    def quota_pods(self) -> int:
        return (self.replicas if self.written is None else self.written) * self.hosts

    @property
    def uncounted_pods(self) -> int:
        return max(self.replicas * self.hosts - self.quota_pods, 0)

    def resize(self, size: int, runtimes: object) -> None:
        self.written = size
        self.replicas = self.size = self.group.within_bounds(size)
        if self._options.kind == "none":  # With an autoscaler, the operator deletes only the pods that it names.
            staying = [pod for pod in (*self.uncreated, *self.active) if self._replica_of[pod][0] is pod]
            for pod in self._draw.sample(staying, max(len(staying) - self.replicas, 0)):
                self.doom(pod, ReplicasLowered(self.replicas))

    def sync(self, now: int) -> Sequence[Decision]:
        if self.launched or self.removed:
            self._write_replicas()
            self.launched, self.removed, self.written = 0, 0, None
        return super().sync(now)

    def _write_replicas(self) -> None:
        if self._options.version == "v1":  # It writes the number of pods, undivided.
            pods = sum(node.state is not NodeState.DRAINING for node in self._nodes.values())
            self.replicas = self.group.within_bounds(min(pods, MAX_NODES // self.hosts))  # It multiplies each time.
            return
        seen = len(self.uncreated) + len(self.active)
        if self.removed:
            self._round_down(max(self.replicas * self.hosts, seen) - self.removed)
        if self.launched:
            self._round_down(max(self.replicas * self.hosts, seen - len(self.doomed)) + self.launched)

    def _round_down(self, pods: int) -> None:
        self.replicas = self.group.within_bounds(pods // self.hosts)
