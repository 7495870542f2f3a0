"""The reasons that any scheduler or autoscaler gives in the same way, from the cluster's state alone."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..notation.quantities import whole
from ..notation.selectors import tolerates
from .causes import Amounts, Cause
from .reasons import JobReason, NodeReason
from .reasons.choice import RejectedCandidate, Unsuited
from .reasons.no_node import CountsOn
from .reasons.pending import Fragmented, Misfit, NeverFits, NoRoom
from .reasons.still_up import Busy
from .state import Cluster, JobState, MachinePool, Node, NodeState, Shape
from .vectors import Vector, copies_that_fit, fits, minus, times


def amounts_at(cluster: Cluster, vector: Vector, positions: Iterable[int]) -> Amounts:
    return tuple((cluster.space.names[at], whole(vector[at])) for at in positions)


def pool_names(pools: Iterable[MachinePool]) -> tuple[str, ...]:
    """Each once, and without the head node's."""
    return tuple(dict.fromkeys(pool.spec.name for pool in pools if not pool.is_head))


def misfit(cluster: Cluster, shape: Shape, pool: MachinePool, asked: Vector, offered: Vector) -> Misfit:
    short = [at for at in shape.named if offered[at] < asked[at]]
    taints = tuple(taint for taint in pool.spec.taints if not tolerates(shape.tolerations, (taint,)))
    wrong_labels = not cluster.could_select(shape.filter, pool)
    return Misfit(pool.spec.name, amounts_at(cluster, offered, short), wrong_labels, taints)


def unsuited(cluster: Cluster, shape: Shape, pool: MachinePool) -> Unsuited:
    return Unsuited(misfit(cluster, shape, pool, shape.amounts, pool.capacity))


def never_fits(cluster: Cluster, shape: Shape, bundles: int = 1) -> NeverFits:
    """`bundles` is the number of asks that must share one node."""
    asked = times(shape.amounts, bundles)

    def distance(misfit: Misfit) -> tuple[bool, int, list[float]]:
        return misfit.wrong_labels, len(misfit.offers), [-amount for _, amount in misfit.offers]

    closest = (
        min((misfit(cluster, shape, pool, asked, pool.capacity) for pool in machines), key=distance)
        for machines in cluster.machine_pools.values()
    )
    return NeverFits(amounts_at(cluster, asked, shape.named), bundles, tuple(closest))


def lack_of_room(cluster: Cluster, shape: Shape, bundles: int = 1, strategy: str | None = None) -> NoRoom | Fragmented:
    """For an ask, or a placement group, that its scheduler finds no node for."""
    allowed = cluster.resized(shape, cluster.space.zero).pools
    ready = NodeState.READY
    useful = (pool for pool in allowed if pool in shape.pools or any(pool.capacity[at] for at in shape.named))
    suitable = (node for pool in useful for node in pool.nodes.values() if shape.allows[node.kind])
    rooms = Counter(node.free for node in suitable if node.state is ready)
    asked, pools, nodes = times(shape.amounts, bundles), pool_names(shape.pools), rooms.total()
    free = tuple(sum(max(room[at], 0) * count for room, count in rooms.items()) for at in range(len(asked)))
    if not nodes or not fits(asked, free):
        short = [at for at in shape.named if free[at] < asked[at]]
        return NoRoom(amounts_at(cluster, asked, short), amounts_at(cluster, free, short), nodes, pools, bundles)
    most = tuple(max(room[at] for room in rooms) for at in range(len(asked)))
    one, in_all, on_one = (amounts_at(cluster, vector, shape.named) for vector in (shape.amounts, free, most))
    return Fragmented(one, in_all, on_one, nodes, pools, bundles, strategy)


def on_booting_nodes(
    cluster: Cluster, waiting: Iterable[tuple[JobState, int]]
) -> Iterator[tuple[JobState, list[JobReason], int]]:
    """Share the booting nodes' room among the jobs in turn. With each job comes the number of asks left over."""
    rooms = {node: node.free for node in cluster.nodes() if node.state is NodeState.BOOTING}
    for job, left in waiting:
        coming = []
        for node in (node for node in rooms if left and job.shape.allows[node.kind]):
            if count := copies_that_fit(job.shape.amounts, rooms[node], left):
                rooms[node], left = minus(rooms[node], times(job.shape.amounts, count)), left - count
                coming.append(JobReason(job, count, CountsOn((node,))))
        yield job, coming, left


def busy(nodes: Iterable[Node]) -> Iterator[NodeReason]:
    if holding := [node for node in nodes if node.asks]:
        jobs = Counter(ask.job.spec.name for node in holding for ask in node.asks)
        yield NodeReason(holding, Busy(tuple(jobs.most_common())))


def rivals(losses: Iterable[tuple[str, Cause]]) -> tuple[RejectedCandidate, ...]:
    """Group the candidates that lost for the same reason, in the order given."""
    names: dict[Cause, dict[str, None]] = {}
    for name, lost_on in losses:
        names.setdefault(lost_on, {})[name] = None
    return tuple(RejectedCandidate(tuple(each), lost_on) for lost_on, each in names.items())
