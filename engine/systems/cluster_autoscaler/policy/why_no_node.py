"""Why Cluster Autoscaler has added no node, and why it chose a pool, from the steps of a pass made on trial."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain

from ....simulation.causes import Cause
from ....simulation.common_reasons import misfit, pool_names, rivals
from ....simulation.reasons import Held, Reason
from ....simulation.reasons.choice import AlreadyAtMax, ThisMany, ThisType, Unsuited
from ....simulation.reasons.no_node import ClusterMax, CountsOn, NextPass, NoPoolFits, PoolMax
from ....simulation.state import Cluster, JobState, MachinePool
from ..reasons import BestBy, ExpendableRoom, ScaleUpLimit, WasResting
from .backoff import Provisioning
from .estimator import estimate
from .pods import Pod, Pods
from .scale_up import Choice, ScaleUp
from .snapshot import Snapshot

Fates = dict[Pod, deque[tuple[int, list[Reason]]]]
"""For each kind of pod, what becomes of so many of them, the best served first."""


class NoNode:
    def __init__(self, cluster: Cluster, scale_up: ScaleUp, provisioning: Provisioning) -> None:
        self._cluster = cluster
        self._scale_up = scale_up
        self._provisioning = provisioning

    def held(
        self, pending: Iterable[tuple[JobState, Pod, int]], unschedulable: Pods, snapshot: Snapshot, now: int
    ) -> Iterator[Held]:
        """The snapshot has the other pending pods on its nodes."""
        fates: Fates = {}
        for pod, count, why in chain(self._on_nodes(snapshot), self._without_nodes(unschedulable, snapshot, now)):
            fates.setdefault(pod, deque()).append((count, why))
        for job, pod, count in sorted(pending, key=lambda entry: -entry[0].spec.priority):
            if not pod.shape.expected_pools:
                yield Held(job, count * pod.asks, NoPoolFits())
                continue
            while count:
                pods, why = fates[pod].popleft()
                if pods > count:
                    fates[pod].appendleft((pods - count, why))
                yield from (Held(job, min(pods, count) * pod.asks, reason) for reason in why)
                count = max(count - pods, 0)

    def _on_nodes(self, snapshot: Snapshot) -> Iterator[tuple[Pod, int, list[Reason]]]:
        cutoff = self._cluster.scenario.autoscaler.expendable_pods_priority_cutoff
        for each in chain(*snapshot.ready.values(), *snapshot.booting):
            assert each.node, "a snapshot holds real nodes only"
            reason: Reason = ExpendableRoom(cutoff) if each.is_overbooked() else CountsOn((each.node,))
            yield from ((pod, count, [reason]) for pod, count in each.added)

    def _without_nodes(self, pods: Pods, snapshot: Snapshot, now: int) -> Iterator[tuple[Pod, int, list[Reason]]]:
        """Each pool grows as far as it may, as it would over the coming passes."""
        left = dict(pods)
        for pool in [pool for pool in snapshot.sizes if not self._provisioning.resting(pool, now)]:
            reason: Reason = NextPass((pool.spec.name,))
            while True:
                room, limit = self._scale_up.headroom(pool, snapshot)
                if not (option := estimate(left, pool, room, self._cluster.space)):
                    break
                snapshot.sizes[pool] += option.nodes
                served = Counter({pod: count for pod, count in left.items() if pool in pod.shape.expected_pools})
                served.subtract(option.left)
                yield from ((pod, count, [reason]) for pod, count in (+served).items())
                left = +(Counter(left) - served)
                reason = ScaleUpLimit(limit.nodes)
        for pod, count in left.items():
            yield pod, count, list(self._obstacles(pod, snapshot, now))

    def _obstacles(self, pod: Pod, snapshot: Snapshot, now: int) -> Iterator[Reason]:
        at_max, capped = [], []
        for pool in pod.shape.expected_pools:
            room, limit = self._scale_up.headroom(pool, snapshot)
            if room > 0:
                yield self._provisioning.why_resting(pool, now)
            elif limit.kind == "pool_max":
                at_max.append((pool.spec.name, limit.nodes))
            else:
                capped.append((pool, limit.nodes))
        if at_max:
            yield PoolMax(tuple(at_max))
        if capped:
            yield ClusterMax(capped[0][1], pool_names(pool for pool, _ in capped))


def why_this_pool(cluster: Cluster, choice: Choice) -> Iterator[Reason]:
    best, name = choice.best, choice.best.pool.spec.name
    losses = [(pool.spec.name, _loss(cluster, choice, pool)) for pool in choice.headroom if pool is not best.pool]
    yield ThisType(name, BestBy(choice.expander), rivals(losses))
    unlimited = estimate(choice.pods, best.pool, sum(choice.pods.values()), cluster.space) or best
    limit = choice.headroom[best.pool][1]
    bounds: dict[str, Reason] = {
        "pool_max": PoolMax(((name, limit.nodes),)),
        "cluster_max": ClusterMax(limit.nodes, (name,)),
        "launch_limit": ScaleUpLimit(limit.nodes),
    }
    yield ThisMany(name, best.nodes, unlimited.nodes, (bounds[limit.kind],) if best.left else ())


def _loss(cluster: Cluster, choice: Choice, pool: MachinePool) -> Cause:
    if pool in choice.losses:
        return choice.losses[pool]
    if not any(pool in pod.shape.expected_pools for pod in choice.pods):
        shape = next(iter(choice.pods)).shape
        return Unsuited(misfit(cluster, shape, pool, shape.amounts, pool.expected))
    room, limit = choice.headroom[pool]
    return AlreadyAtMax(limit.nodes) if room <= 0 else WasResting()
