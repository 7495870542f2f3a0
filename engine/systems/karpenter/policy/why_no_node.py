"""Explains why Karpenter has added no node for pending pods, by running its scheduler without acting."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import Pod
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.cluster import Cluster
from ....simulation.common_reasons import pool_names
from ....simulation.reasons import JobReason, Reason
from ....simulation.reasons.no_node import CountsOn, NextPass, NoCapacity, NoPoolFits, PoolMax
from ....simulation.state import Node, NodeState
from ..causes import LimitsReached, NodePoolsRefuse, NoTypeLeft
from ..reasons import BootTooSlow, NoNodePool, PoolLimits, StartupTaint, TooFewTypes
from ..settings import NODES, REGISTRATION_SECONDS
from .node_lifecycle import NodeLifecycle
from .obstacles import why_unschedulable
from .scheduler import Results, Scheduler
from .snapshot import Snapshot, startup_taints


def why_no_node(
    cluster: Cluster, scheduler: Scheduler, lifecycle: NodeLifecycle, snapshot: Snapshot
) -> Iterator[JobReason]:
    results = scheduler.solve(snapshot)
    left, node_counts = Counter(snapshot.pending), Counter(snapshot.active_counts)
    while True:
        for pod, count, target in results.assignments:
            left[pod] -= count
            yield JobReason(pod.job, count * pod.asks, _waits_for(cluster, lifecycle, target))
        # The next pass would place these by where this one's pods went, so this pass's obstacles are the answer.
        for pod in [pod for pod in +left if results.packing.topology.terms(scheduler.stages(pod.job)[-1])]:
            asks = left.pop(pod) * pod.asks
            yield from (JobReason(pod.job, asks, each) for each in _obstacles(snapshot, scheduler, results, pod))
        if not (results.node_claims and +left):
            break
        # A NodeClaim is charged more against the limits than it will use, so a later pass may still buy more.
        node_counts.update(claim.first_choice for claim in results.node_claims)
        later = replace(snapshot, nodes=[], pending=+left)
        later.active_counts = node_counts
        results = scheduler.solve(later)
    for pod, count in (+left).items():
        yield from (
            JobReason(pod.job, count * pod.asks, each) for each in _obstacles(snapshot, scheduler, results, pod)
        )


def _waits_for(cluster: Cluster, lifecycle: NodeLifecycle, target: Node | str) -> Reason:
    pool = target.pool.spec.name if isinstance(target, Node) else target
    if lifecycle.has_failed_to_register(pool) and not (isinstance(target, Node) and target.state is NodeState.READY):
        return BootTooSlow(pool, cluster.pools[pool].spec.boot_time, REGISTRATION_SECONDS)
    if isinstance(target, Node) and (taints := startup_taints(target)):
        return StartupTaint(target.name, taints[0])
    return CountsOn((target,)) if isinstance(target, Node) else NextPass((target,))


def _obstacles(snapshot: Snapshot, scheduler: Scheduler, results: Results, pod: Pod) -> Iterator[Reason]:
    for cause in why_unschedulable(results.packing, pod, scheduler.stages(pod.job)):
        match cause:
            case LimitsReached(limits=limits):
                pools = snapshot.cluster.pools
                at_max = [each for each in limits if (each.resource, each.limit) == (NODES, pools[each.pool].spec.max)]
                if at_max:
                    yield PoolMax(tuple((each.pool, int(each.limit)) for each in at_max))
                if others := tuple(each for each in limits if each not in at_max):
                    yield PoolLimits(others)
            case NodePoolsRefuse():
                yield NoNodePool(cause.job, cause.refusals)
            case NoTypeLeft(why="min values"):
                yield TooFewTypes()
            case NoTypeLeft(why="fit" | "group"):
                yield NoPoolFits()
    if refused := [each for each in new_node_pools(pod) if each in snapshot.unavailable]:
        yield NoCapacity(pool_names(refused), max(each.refused_at or 0 for each in refused) / TICKS_PER_SECOND)
