"""What a search for victims ran into."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ....simulation.common_reasons import amounts_at
from ....simulation.reasons import Reason
from ....simulation.reasons.no_preemption import (
    GuaranteeMet,
    NoGuarantee,
    Outranked,
    VictimsHigherPriority,
    VictimsProtected,
)
from ....simulation.reasons.pending import LimitUse
from ....simulation.state import Ask, Cluster, JobState, Node, NodeState, Shape
from ....simulation.vectors import minus
from ..reasons import Fenced, NoVictims, VictimsReserved, VictimsTooFew, VictimsTooLarge
from .allocations import PlacedAsks
from .guarantees import guarantors
from .nodes import OpenNodes
from .preemption import VictimSearch
from .queues import QueueNode
from .victim_queues import Barrier

Holders = dict[QueueNode, dict[JobState, None]]


class Prospects:
    """What an attempt by an ask of one leaf, shape and priority would come to now."""

    def __init__(
        self,
        cluster: Cluster,
        search: VictimSearch,
        leaf: QueueNode,
        shape: Shape,
        priority: int,
        placed: PlacedAsks,
        open_nodes: OpenNodes,
    ) -> None:
        self._leaf, self._shape, self._priority = leaf, shape, priority
        self._placed, self._open_nodes = placed, open_nodes
        self._asked = amounts_at(cluster, shape.amounts, shape.named)
        self._search = search
        self.is_entitled = leaf.could_be_entitled(shape) and self._search.is_entitled

    def would_succeed(self, reserved: Node | None) -> bool:
        return self.is_entitled and bool(self._search.plan(reserved))

    @cached_property
    def obstacles(self) -> list[Reason]:
        """For an attempt that would fail."""
        leaf, shape, search = self._leaf, self._shape, self._search
        if not (above := guarantors(leaf, leaf)):
            return [NoGuarantee(leaf.path, self._asked)]
        own, holders = _guarantees(above, shape), holders_of(shape, leaf, self._placed)
        met = tuple(each for each in own if each.asked and each.used + each.asked > each.limit)
        self.would_succeed(None)  # The search notes what it runs into.
        if met or not self.is_entitled:  # Then only victims under the same guarantee would help.
            within = {other: jobs for other, jobs in holders.items() if above[-1] in other.lineage}
            return [GuaranteeMet(met or own), *_barriers(search, leaf, shape, self._priority, within)]
        if not holders:
            return [NoVictims(leaf.path, self._asked)]
        barriers = list(_barriers(search, leaf, shape, self._priority, holders))
        open_to_it = (other for other in holders if not search.barrier(other))
        givers = tuple(other.path for other in open_to_it if search.candidates(self._placed.in_leaf[other]))
        setbacks = list(self._setbacks(own))
        if not setbacks and (givers or not barriers):
            setbacks.append(VictimsTooFew(self._asked, givers))
        return barriers + setbacks

    def _setbacks(self, own: tuple[LimitUse, ...]) -> Iterator[Reason]:
        search, nodes = self._search, (node for pool in self._shape.pools for node in pool.nodes.values())
        if search.too_large:
            yield VictimsTooLarge(tuple(job.spec.name for job in search.too_large), own)
        reserved = (node for node in nodes if node.state is NodeState.READY and node not in self._open_nodes)
        if with_victims := sum(bool((plan := search.plan(node)) and plan.node is node) for node in reserved):
            yield VictimsReserved(with_victims)


def holders_of(shape: Shape, asker: QueueNode, placed: PlacedAsks) -> Holders:
    """The other leaves' jobs that hold something that the ask needs."""

    def shares_a_resource(held: Shape) -> bool:
        return (held.is_pod and shape.is_pod) or any(held.amounts[index] for index in shape.named)

    def of_use(asks: Iterable[Ask]) -> dict[JobState, None]:
        jobs = dict.fromkeys(ask.job for ask in asks)
        return {job: None for job in jobs if shares_a_resource(job.shape)}

    return {leaf: jobs for leaf, asks in placed.in_leaf.items() if leaf is not asker and (jobs := of_use(asks))}


def _barriers(search: VictimSearch, leaf: QueueNode, shape: Shape, priority: int, holders: Holders) -> Iterator[Reason]:
    behind = {kind: [other for other in holders if search.barrier(other) is kind] for kind in Barrier}
    if outside := behind[Barrier.FENCE]:
        at_max = search.fence.properties.preemption_policy != "fence"
        yield Fenced(search.fence.path, tuple(other.path for other in outside), at_max)
    if behind[Barrier.GUARANTEE] or behind[Barrier.DISABLED]:
        queues = dict.fromkeys(queue for other in behind[Barrier.GUARANTEE] for queue in guarantors(other, leaf))
        disabled = tuple(other.path for other in behind[Barrier.DISABLED])
        yield VictimsProtected(_guarantees(queues, shape), disabled)
    outranked = [
        Outranked(job.spec.name, other.path, job.spec.priority, highest)
        for other, jobs in holders.items()
        for highest in [search.highest_victim(other)]
        for job in jobs
        if (other in behind[Barrier.PRIORITY_FENCE] if highest is None else job.spec.priority > highest)
    ]
    if outranked:
        yield VictimsHigherPriority(priority, tuple(outranked))


def _guarantees(queues: Iterable[QueueNode], shape: Shape) -> tuple[LimitUse, ...]:
    """Of the resources that the ask needs, or of all if they name none of those. Chosen victims count as gone."""
    limits = [
        queue.against(queue.guaranteed, index, shape, minus(queue.allocated, queue.leaving))
        for queue in queues
        for index in queue.guaranteed
    ]
    return tuple([each for each in limits if each.asked] or limits)
