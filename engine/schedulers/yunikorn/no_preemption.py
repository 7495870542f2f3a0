"""What a search for victims ran into."""

from collections.abc import Iterable, Iterator, Sequence

from ...simulation import reasons
from ...simulation.common_reasons import amounts_at
from ...simulation.reasons import Reason
from ...simulation.state import Ask, Cluster, JobState, Node, NodeState, Shape
from ...simulation.vectors import minus
from .guarantees import guarantors
from .nodes import OpenNodes
from .placed import PlacedAsks
from .preemption import Barrier, VictimSearch
from .queues import QueueNode
from .reasons import NoVictims, VictimsReserved, VictimsTooFew, VictimsTooLarge

Holders = dict[QueueNode, dict[JobState, None]]


def why_no_plan(
    cluster: Cluster,
    leaf: QueueNode,
    shape: Shape,
    priority: int,
    placed: PlacedAsks,
    open_nodes: OpenNodes,
    reserved: Sequence[Node],
) -> list[Reason]:
    """Empty if an attempt would succeed now. `reserved` are the nodes that such asks have reserved."""
    asked, above = amounts_at(cluster, shape.amounts, shape.named), guarantors(leaf, leaf)
    if not above:
        return [reasons.NoGuarantee(leaf.path, asked)]
    own = _guarantees(above, shape)
    met = reasons.GuaranteeMet(tuple(each for each in own if each.used + each.asked > each.limit) or own)
    if not leaf.could_be_entitled(shape):
        return [met]
    search, holders = VictimSearch(leaf, shape, priority, placed, open_nodes), holders_of(shape, leaf, placed)
    if not search.is_entitled:  # Only victims under the same guarantee would help.
        within = {other: jobs for other, jobs in holders.items() if above[-1] in other.lineage}
        return [met, *_barriers(search, leaf, shape, priority, within)]
    if any(map(search.plan, [None, *reserved])):
        return []
    if not holders:
        return [NoVictims(leaf.path, asked)]
    found = list(_barriers(search, leaf, shape, priority, holders))
    if search.too_large:
        found.append(VictimsTooLarge(tuple(job.spec.name for job in search.too_large), own))
    closed = (node for pool in shape.pools for node in pool.nodes.values() if node not in open_nodes)
    if taken := [node for node in closed if node.state is NodeState.READY and search.plan(node)]:
        found.append(VictimsReserved(len(taken)))
    givers = [other.path for other in holders if not search.barrier(other) and search.candidates(placed.in_leaf[other])]
    if not found or (givers and not (taken or search.too_large)):
        found.append(VictimsTooFew(asked, tuple(givers)))
    return found


def holders_of(shape: Shape, asker: QueueNode, placed: PlacedAsks) -> Holders:
    """The other leaves' jobs that hold something that the ask needs."""

    def of_use(asks: Iterable[Ask]) -> dict[JobState, None]:
        jobs = dict.fromkeys(ask.job for ask in asks)
        return {job: None for job in jobs if any(job.shape.amounts[index] for index in shape.named)}

    return {leaf: jobs for leaf, asks in placed.in_leaf.items() if leaf is not asker and (jobs := of_use(asks))}


def _barriers(search: VictimSearch, leaf: QueueNode, shape: Shape, priority: int, holders: Holders) -> Iterator[Reason]:
    behind = {kind: [other for other in holders if search.barrier(other) is kind] for kind in Barrier}
    if outside := behind[Barrier.FENCE]:
        at_max = search.fence.preemption_policy != "fence"
        yield reasons.Fenced(search.fence.path, tuple(other.path for other in outside), at_max)
    if behind[Barrier.GUARANTEE] or behind[Barrier.DISABLED]:
        queues = dict.fromkeys(queue for other in behind[Barrier.GUARANTEE] for queue in guarantors(other, leaf))
        disabled = tuple(other.path for other in behind[Barrier.DISABLED])
        yield reasons.VictimsProtected(_guarantees(queues, shape), disabled)
    outranked = [
        reasons.Outranked(job.spec.name, other.path, job.spec.priority, highest)
        for other, jobs in holders.items()
        for highest in [search.highest_victim(other)]
        for job in jobs
        if (other in behind[Barrier.PRIORITY_FENCE] if highest is None else job.spec.priority > highest)
    ]
    if outranked:
        yield reasons.VictimsHigherPriority(priority, tuple(outranked))


def _guarantees(queues: Iterable[QueueNode], shape: Shape) -> tuple[reasons.Limit, ...]:
    """Of the resources that the ask needs, or of all if they name none of those. Chosen victims count as gone."""
    limits = [
        queue.against(queue.guaranteed, index, shape, minus(queue.allocated, queue.leaving))
        for queue in queues
        for index in queue.guaranteed
    ]
    return tuple([each for each in limits if each.asked] or limits)
