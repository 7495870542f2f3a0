"""Adding nodes: one pool a pass, for the pods that fit on no node that is ready or booting."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....simulation.decisions import Launch
from ....simulation.state import Cluster, MachinePool
from ..causes import BelowMin, ClusterAtMax, Limit, PoolsAtMax, Unschedulable
from ..reasons import LostBy
from ..settings import Expander
from .backoff import Provisioning
from .estimator import Option, estimate
from .expanders import Expanders
from .pods import Pods, asks_in
from .snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Choice:
    pods: Pods
    headroom: dict[MachinePool, tuple[int, Limit]]
    best: Option
    losses: dict[MachinePool, LostBy]

    @property
    def expander(self) -> Expander | None:
        """The one that left the winner alone; None if it had no rival."""
        return next((loss.expander for loss in reversed(self.losses.values())), None)


class ScaleUp:
    def __init__(self, cluster: Cluster, provisioning: Provisioning) -> None:
        self._space = cluster.space
        self._settings = cluster.scenario.autoscaler
        self._provisioning = provisioning
        self._expanders = Expanders(cluster)
        self.last_choice: Choice | None = None

    def for_pods(self, pods: Pods, snapshot: Snapshot, now: int) -> Launch | None:
        headroom = {pool: self.headroom(pool, snapshot) for pool in snapshot.sizes}
        options = [
            option
            for pool, (room, _) in headroom.items()
            if not self._provisioning.resting(pool, now) and (option := estimate(pods, pool, room, self._space))
        ]
        if not options:
            return None
        best, losses = self._expanders.choose(options, snapshot.registered)
        self.last_choice = choice = Choice(pods, headroom, best, losses)
        passed_over = tuple(option.pool.spec.name for option in options if option is not best)
        limit = headroom[best.pool][1] if best.left else None
        snapshot.sizes[best.pool] += best.nodes
        cause = Unschedulable(asks_in(pods), best.asks, choice.expander, passed_over, limit)
        return Launch(best.pool, best.nodes, cause)

    def to_min(self, snapshot: Snapshot, now: int) -> Iterator[Launch]:
        for pool, size in snapshot.sizes.items():
            count = min(pool.spec.min - size, self.headroom(pool, snapshot)[0])
            if count > 0 and not self._provisioning.resting(pool, now):
                snapshot.sizes[pool] += count
                yield Launch(pool, count, BelowMin(pool.spec.min))

    def at_max(self, pods: Pods, snapshot: Snapshot) -> PoolsAtMax | ClusterAtMax | None:
        """Which maximums leave pods with no pool to grow."""
        limits = {
            pool: limit for pool in snapshot.sizes for room, limit in [self.headroom(pool, snapshot)] if room <= 0
        }
        stuck = {
            pod: count
            for pod, count in pods.items()
            if pod.shape.expected_pools and all(pool in limits for pool in pod.shape.expected_pools)
        }
        wanted = {
            pool: limit for pool, limit in limits.items() if any(pool in pod.shape.expected_pools for pod in stuck)
        }
        for limit in wanted.values():
            if limit.kind == "cluster_max":
                return ClusterAtMax(asks_in(stuck), limit.nodes)
        pools = tuple((pool.spec.name, limit.nodes) for pool, limit in wanted.items())
        return PoolsAtMax(asks_in(stuck), pools) if pools else None

    def headroom(self, pool: MachinePool, snapshot: Snapshot) -> tuple[int, Limit]:
        """How many nodes the pool may gain in this pass, and the limit that says so."""
        limits = []
        if (most := pool.spec.max) is not None:
            limits.append((most - snapshot.sizes[pool], Limit("pool_max", most)))
        if (most := self._settings.max_workers) is not None:
            limits.append((most - sum(snapshot.sizes.values()), Limit("cluster_max", most)))
        most = self._settings.max_nodes_per_scaleup
        limits.append((most, Limit("launch_limit", most)))
        return min(limits, key=lambda entry: entry[0])
