"""Ray's autoscaler in a head pod. It runs only while the head is up, and each new head brings a new one."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.decisions import Cordon, Decision, Terminate
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason, NodeReason, Reason
from ....simulation.reasons.no_node import AutoscalerOff
from ....simulation.state import MachinePool, Node
from ...ray.policy.autoscaler import ray_autoscaler
from ...ray.policy.autoscaler.boot_timeouts import BootTimeouts
from ...ray.policy.autoscaler.pool_instances import PoolInstances
from ...ray.policy.autoscaler.v2 import RayAutoscalerV2
from ...ray.policy.autoscaler.v2_demand_scheduler import SchedulingReply
from ..causes import NoPodAppeared, PendingAndUnneeded
from ..settings import AutoscalerOptions

REQUEST_SECONDS = 4 * 600
"""v2 waits 10 minutes for a pod to appear, and asks again three times."""

PodSince = Callable[[Node], int | None]
"""When a node's pod appeared. None if it has none."""


class Sidecar:
    def __init__(self, cluster: Cluster, options: AutoscalerOptions, pod_since: PodSince, off: AutoscalerOff) -> None:
        self._cluster, self._options, self._pod_since = cluster, options, pod_since
        self._autoscaler = ray_autoscaler(cluster)
        self._off: AutoscalerOff | None = off

    def start(self, now: int) -> None:
        self._off, cluster, options = None, self._cluster, self._options
        if options.version == "v2":
            self._autoscaler = _V2(cluster, options, _PodTimeouts(cluster, options, self._pod_since, now))
        else:
            self._autoscaler = ray_autoscaler(cluster)

    def stop(self, why: AutoscalerOff) -> None:
        self._off = why

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        return () if self._off else self._autoscaler.decide(now, demand)

    def next_wake(self, now: int) -> int | None:
        return None if self._off else self._autoscaler.next_wake(now)

    def why_off(self) -> AutoscalerOff | None:
        return self._off or self._autoscaler.why_off()

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterable[JobReason]:
        return self._autoscaler.why_no_node(now, demand)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterable[NodeReason]:
        return self._autoscaler.why_up(nodes, now, demand)

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        return self._autoscaler.why_chosen(decision, batch, now)


class _PodTimeouts(BootTimeouts):
    """A pod's clock starts when this autoscaler first sees it."""

    def __init__(self, cluster: Cluster, options: AutoscalerOptions, pod_since: PodSince, started_at: int) -> None:
        super().__init__(cluster.scenario, options.allocate_timeout)
        self.pod_since, self._started_at = pod_since, started_at

    def limit(self, node: Node) -> tuple[int, Cause]:
        if (since := self.pod_since(node)) is None:
            return max(node.launched_at, self._started_at) + ticks(REQUEST_SECONDS), NoPodAppeared(REQUEST_SECONDS)
        return max(since, self._started_at) + self.allowed, self.never_joined


class _V2(RayAutoscalerV2):
    def __init__(self, cluster: Cluster, options: AutoscalerOptions, timeouts: _PodTimeouts) -> None:
        super().__init__(cluster)
        self._boot_timeouts, self._pod_since = timeouts, timeouts.pod_since
        self._pending_timeout = options.pending_idle_timeout
        self._unneeded_since: dict[MachinePool, list[int]] = {}
        """Pending pods are interchangeable, so the times are kept by their number, the oldest first."""

    def _remove_idle(
        self, by_pool: dict[MachinePool, PoolInstances], reply: SchedulingReply, now: int
    ) -> Iterator[Cordon | Terminate]:
        if self._pending_timeout is not None:
            for instances in by_pool.values():
                yield from self._remove_unneeded(instances, reply, now, self._pending_timeout)
        yield from super()._remove_idle(by_pool, reply, now)

    def _remove_unneeded(
        self, instances: PoolInstances, reply: SchedulingReply, now: int, timeout: float
    ) -> Iterator[Terminate]:
        unneeded = [node for node in instances.booting if not reply.needs(node) and self._pod_since(node) is not None]
        since = self._unneeded_since.get(instances.pool, [])[: len(unneeded)]
        since += [now] * (len(unneeded) - len(since))
        spare = max(instances.size - instances.pool.spec.min, 0)
        overdue = min(sum(now - time > ticks(timeout) for time in since), spare)
        removed = dict.fromkeys(unneeded[len(unneeded) - overdue :])
        instances.booting = [node for node in instances.booting if node not in removed]
        since = self._unneeded_since[instances.pool] = since[overdue:]
        if since and overdue < spare:
            self._wakes.append(since[0] + ticks(timeout) + 1)
        return (Terminate(node, PendingAndUnneeded(timeout)) for node in removed)
