"""The reasons that any scheduler or autoscaler gives in the same way, from the cluster's state alone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from weakref import WeakKeyDictionary

from ..notation.label_selectors import Selector
from ..notation.quantities import whole
from ..notation.taints import untolerated
from ..scenario.model.near_misses import near_tolerations
from ..scenario.model.pods import ZONE
from ..scenario.model.pool_machines import PODS
from .causes import Amounts, Cause
from .cluster import Cluster
from .reasons import JobReason, NodeReason
from .reasons.choice import RejectedCandidate, Unsuited
from .reasons.no_node import CountsOn
from .reasons.pending import Fragmented, Misfit, NeverFits, NoRoom
from .reasons.still_up import Busy
from .state import JobState, MachinePool, Node, NodeState, Shape
from .vectors import Vector, copies_that_fit, fits, minus, times

_NEVER_FITTING = WeakKeyDictionary[Cluster, dict[tuple[Shape, int], NeverFits]]()
"""The answer holds for the whole run, and takes a look at each of thousands of instance types."""


def amounts_at(cluster: Cluster, vector: Vector, positions: Iterable[int]) -> Amounts:
    return tuple((cluster.space.names[at], whole(vector[at])) for at in positions)


def pool_names(pools: Iterable[MachinePool]) -> tuple[str, ...]:
    """Each once, and without the head node's."""
    return tuple(dict.fromkeys(pool.spec.name for pool in pools if not pool.is_head))


def misfit(cluster: Cluster, shape: Shape, pool: MachinePool, asked: Vector, offered: Vector) -> Misfit:
    """For a new node of the pool."""
    open_labels = cluster.open_labels(pool.spec)
    unmet = shape.filter.unmet(pool.machine.labels, open_labels)
    return _misfit(cluster, shape, pool, asked, offered, unmet, pool.spec.taints)


def _misfit(
    cluster: Cluster,
    shape: Shape,
    pool: MachinePool,
    asked: Vector,
    offered: Vector,
    unmet: Selector,
    taints: Iterable[str],
) -> Misfit:
    short = amounts_at(cluster, offered, [at for at in shape.named if offered[at] < asked[at]])
    return Misfit(pool.spec.name, short, untolerated(shape.tolerations, taints), tuple(map(str, unmet)))


def unsuited(cluster: Cluster, shape: Shape, pool: MachinePool) -> Unsuited:
    return Unsuited(misfit(cluster, shape, pool, shape.amounts, pool.capacity))


def never_fits(cluster: Cluster, shape: Shape, bundles: int = 1) -> NeverFits:
    """`bundles` is the number of asks that must share one node."""
    known = _NEVER_FITTING.setdefault(cluster, {})
    if (shape, bundles) not in known:
        known[shape, bundles] = _never_fits(cluster, shape, bundles)
    return known[shape, bundles]


def _never_fits(cluster: Cluster, shape: Shape, bundles: int) -> NeverFits:
    asked = times(shape.amounts, bundles)
    misfits = {
        name: [misfit(cluster, shape, pool, asked, pool.capacity) for pool in offerings]
        for name, offerings in cluster.offerings.items()
    }
    for kind, name in {kind: name for name, kind in reversed(cluster.listed.items())}.items():
        zones = {key: each for key, each in cluster.open_labels(kind.pool.spec).items() if key == ZONE}
        unmet = shape.filter.unmet(kind.labels, {} if ZONE in kind.labels else zones)
        own = _misfit(cluster, shape, kind.pool, asked, kind.pool.capacity, unmet, kind.taints)
        misfits[own.pool].append(own._replace(node=name))
    closest = tuple(min(each, key=_distance) for each in misfits.values())
    unmatched = cluster.node_labels.unmatched_by(shape.filter) if all(each.unmet for each in closest) else ()
    taints = dict.fromkeys(taint for each in closest if not each.unmet for taint in each.taints)
    shown = _worth_naming(cluster, shape, {name for each in closest for name, _ in each.offers})
    near = near_tolerations(cluster.scenario, shape.tolerations, taints)
    return NeverFits(amounts_at(cluster, asked, shown), bundles, closest, unmatched if closest else (), near)


def _distance(misfit: Misfit) -> tuple[int, int, list[float], int]:
    return len(misfit.unmet), len(misfit.offers), [-amount for _, amount in misfit.offers], len(misfit.taints)


def _worth_naming(cluster: Cluster, shape: Shape, short: Collection[str]) -> list[int]:
    """The positions of the ask's resources. Nobody asks for the pod slot, so it is left out unless it is short."""
    names = cluster.space.names
    return [at for at in shape.named if names[at] != PODS or PODS in short or not shape.is_pod] or [*shape.named]


def lack_of_room(cluster: Cluster, shape: Shape, bundles: int = 1, strategy: str | None = None) -> NoRoom | Fragmented:
    """For an ask, or a placement group, that its scheduler finds no node for."""
    allowed = cluster.resized(shape, cluster.space.zero).pools
    suitable = (node for pool in allowed for node in pool.nodes.values() if shape.allows[node.kind])
    return lack_of_room_on(cluster, shape, suitable, bundles, strategy)


def lack_of_room_on(
    cluster: Cluster, shape: Shape, suitable: Iterable[Node], bundles: int = 1, strategy: str | None = None
) -> NoRoom | Fragmented:
    """Among the nodes that the placement rules leave it."""
    wanted, holding = _worth_naming(cluster, shape, ()), set(shape.pools)
    is_useful = cache(lambda pool: pool in holding or any(pool.capacity[at] for at in wanted))
    ready = [node for node in suitable if node.state is NodeState.READY and is_useful(node.pool)]
    rooms, has_head = Counter(node.free for node in ready), any(node.pool.is_head for node in ready)
    asked, pools, nodes = times(shape.amounts, bundles), pool_names(shape.pools), rooms.total()
    free = tuple(sum(max(room[at], 0) * count for room, count in rooms.items()) for at in range(len(asked)))
    if not nodes or not fits(asked, free):
        short = [at for at in shape.named if free[at] < asked[at]]
        needed, left = amounts_at(cluster, asked, short), amounts_at(cluster, free, short)
        return NoRoom(needed, left, nodes, pools, bundles, has_head)
    most = tuple(max(room[at] for room in rooms) for at in range(len(asked)))
    lacking = {cluster.space.names[at] for room in rooms for at in shape.named if room[at] < shape.amounts[at]}
    shown = _worth_naming(cluster, shape, lacking)
    one, in_all, on_one = (amounts_at(cluster, vector, shown) for vector in (shape.amounts, free, most))
    return Fragmented(one, in_all, on_one, nodes, pools, bundles, strategy, has_head)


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
    if holding := [node for node in nodes if not node.is_empty]:
        jobs = Counter(ask.job.spec.name for node in holding for ask in node.asks if not ask.job.is_daemon)
        yield NodeReason(holding, Busy(tuple(jobs.most_common())))


def rivals(losses: Iterable[tuple[str, Cause]]) -> tuple[RejectedCandidate, ...]:
    """Group the candidates that lost for the same reason, in the order given."""
    names: dict[Cause, dict[str, None]] = {}
    for name, lost_on in losses:
        names.setdefault(lost_on, {})[name] = None
    return tuple(RejectedCandidate(tuple(each), lost_on) for lost_on, each in names.items())
