"""Why an attempt to preempt would fail: what the search for victims runs into."""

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
from ....simulation.state import JobState, Node, NodeState, Shape
from ....simulation.vectors import minus
from ..reasons import Fenced, NoVictims, VictimsReserved, VictimsTooFew, VictimsTooLarge
from .allocations import Allocations
from .guarantees import guaranteed_queues
from .queues import QueueState
from .scheduler_cache import SchedulerCache
from .victim_queues import Barrier
from .victim_search import VictimSearch

Holders = dict[QueueState, dict[JobState, None]]


class PreemptionOutlook:
    """What an attempt by an ask of one leaf, shape and priority would achieve now."""

    def __init__(self, cache: SchedulerCache, leaf: QueueState, shape: Shape, priority: int) -> None:
        self._leaf, self._shape, self._priority = leaf, shape, priority
        self._allocations, self._nodes = cache.allocations, cache.nodes
        self._asked = amounts_at(cache.cluster, shape.amounts, shape.named)
        self._search = cache.victim_search(leaf, shape, priority)
        self.is_entitled = leaf.could_be_entitled(shape) and self._search.is_entitled

    def would_succeed(self, reserved: Node | None) -> bool:
        return self.is_entitled and bool(self._search.result(reserved))

    @cached_property
    def obstacles(self) -> list[Reason]:
        """For an attempt that would fail."""
        leaf, shape, search = self._leaf, self._shape, self._search
        if not (above := guaranteed_queues(leaf, leaf)):
            return [NoGuarantee(leaf.path, self._asked)]
        own, holders = _guarantees(above, shape), holders_of(shape, leaf, self._allocations)
        met = tuple(each for each in own if each.asked and each.used + each.asked > each.limit)
        self.would_succeed(None)  # The search notes what it runs into.
        if met or not self.is_entitled:  # Then only victims under the same guarantee would help.
            within = {other: jobs for other, jobs in holders.items() if above[-1] in other.lineage}
            return [GuaranteeMet(met or own), *_barriers(search, leaf, shape, self._priority, within)]
        if not holders:
            return [NoVictims(leaf.path, self._asked)]
        barriers = list(_barriers(search, leaf, shape, self._priority, holders))
        reachable = (other for other in holders if not search.barrier(other))
        victim_queues = tuple(
            other.path for other in reachable if search.potential_victims(self._allocations.in_leaf[other])
        )
        shortfalls = list(self._shortfalls(own))
        if not shortfalls and (victim_queues or not barriers):
            shortfalls.append(VictimsTooFew(self._asked, victim_queues))
        return barriers + shortfalls

    def _shortfalls(self, own: tuple[LimitUse, ...]) -> Iterator[Reason]:
        search, nodes = self._search, (node for pool in self._shape.pools for node in pool.nodes.values())
        if search.too_large:
            yield VictimsTooLarge(tuple(job.spec.name for job in search.too_large), own)
        reserved = (node for node in nodes if node.state is NodeState.READY and node not in self._nodes.group_of)
        if with_victims := sum(bool((result := search.result(node)) and result.node is node) for node in reserved):
            yield VictimsReserved(with_victims)


def holders_of(shape: Shape, ask_queue: QueueState, allocations: Allocations) -> Holders:
    """The other leaves' jobs that hold something that the ask needs."""

    def shares_a_resource(held: Shape) -> bool:
        return (held.is_pod and shape.is_pod) or any(held.amounts[index] for index in shape.named)

    holders: Holders = {}
    for leaf, asks in allocations.in_leaf.items():
        jobs = () if leaf is ask_queue else dict.fromkeys(ask.job for ask in asks)
        if useful := {job: None for job in jobs if shares_a_resource(job.shape)}:
            holders[leaf] = useful
    return holders


def _barriers(
    search: VictimSearch, leaf: QueueState, shape: Shape, priority: int, holders: Holders
) -> Iterator[Reason]:
    behind = {kind: [other for other in holders if search.barrier(other) is kind] for kind in Barrier}
    if outside := behind[Barrier.FENCE]:
        at_max = search.fence.properties.preemption_policy != "fence"
        yield Fenced(search.fence.path, tuple(other.path for other in outside), at_max)
    if behind[Barrier.GUARANTEE] or behind[Barrier.DISABLED]:
        queues = dict.fromkeys(queue for other in behind[Barrier.GUARANTEE] for queue in guaranteed_queues(other, leaf))
        disabled = tuple(other.path for other in behind[Barrier.DISABLED])
        yield VictimsProtected(_guarantees(queues, shape), disabled)
    outranked = [
        Outranked(job.spec.name, other.path, job.spec.priority, highest)
        for other, jobs in holders.items()
        for highest in [search.max_victim_priority(other)]
        for job in jobs
        if (other in behind[Barrier.PRIORITY_FENCE] if highest is None else job.spec.priority > highest)
    ]
    if outranked:
        yield VictimsHigherPriority(priority, tuple(outranked))


def _guarantees(queues: Iterable[QueueState], shape: Shape) -> tuple[LimitUse, ...]:
    """Of the resources that the ask needs, or of all if they name none of those. Chosen victims count as gone."""
    limits = [
        queue.limit_use(queue.guaranteed, index, shape, minus(queue.allocated, queue.preempting))
        for queue in queues
        for index in queue.guaranteed
    ]
    return tuple([each for each in limits if each.asked] or limits)
