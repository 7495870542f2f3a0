"""The search for a node and victims on behalf of a queue that is under its guarantee."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, compress
from operator import attrgetter, lt, or_
from typing import NamedTuple

from ....simulation.state import Ask, JobState, Node, Shape
from ....simulation.vectors import Vector, fits, plus
from .allocations import Allocations
from .guarantees import GuaranteeSnapshot
from .nodes import UnreservedNodes
from .queues import QueueState
from .victim_queues import OUT_OF_REACH, WITHIN_GUARANTEE, Barrier, VictimLeaves, VictimQueues

_ORDINARY, _NO_POTENTIAL_VICTIMS = 0, 4
"""The first and last tier of nodes. Those between have protected asks among their first victims."""
_AMOUNTS = attrgetter("shape.amounts")


class PreemptionResult(NamedTuple):
    node: Node
    victims: list[Ask]


class CandidateNode(NamedTuple):
    """A node on which the ask would fit once these victims are gone. The one that sorts first is the best."""

    tier: int
    victim_count: int
    order: int
    node: Node
    victims: list[Ask]
    potential_victims: list[Ask]


def covers(total: Vector, needed: Vector) -> bool:
    """YuniKorn's test for enough victims. One resource in excess passes it, even if another falls short."""
    excesses = [has - need for has, need in zip(total, needed, strict=True) if has and need]
    return bool(excesses) and (max(excesses) > 0 or not any(excesses))


class VictimSearch:
    """It serves every ask of one leaf, shape and priority, for as long as nothing changes."""

    def __init__(
        self,
        leaf: QueueState,
        victim_queues: VictimQueues,
        shape: Shape,
        allocations: Allocations,
        nodes: UnreservedNodes,
        quick: bool,
    ) -> None:
        """A `quick` search skips nodes that no victims could free enough of, so it cannot tell what was in the way."""
        self._quick = quick
        self._leaf = leaf
        self._shape = shape
        self._named = set(shape.named)
        self._allocations = allocations
        self._exposed = allocations.exposed()
        self._nodes = nodes
        self._snapshot = GuaranteeSnapshot(leaf, victim_queues.guaranteed_queues)
        self.fence = victim_queues.fence
        self._leaves = VictimLeaves(leaf, victim_queues, allocations)
        self.too_large: dict[JobState, None] = {}
        """The jobs whose asks were larger than what is left of the asking queue's guarantee, in the tries so far."""
        self.is_entitled = self._is_entitled()
        self.could_succeed = self.is_entitled and any(self._leaves[each] > OUT_OF_REACH for each in self._exposed)
        self._results: dict[Node | None, PreemptionResult | None] = {}
        self._best_unreserved: CandidateNode | None = None

    def result(self, reserved: Node | None) -> PreemptionResult | None:
        """`reserved` is the ask's own reservation, which closes that node to the others only."""
        if self.could_succeed and reserved not in self._results:
            if not self._results and self._nodes.group_of:
                self._best_unreserved = self._best_unreserved_node()
            best, own = self._best_unreserved, reserved and self.evaluate(reserved)
            if own and not (best and best < own):
                self._results[reserved] = self._result_for(own)
            else:
                if None not in self._results:
                    self._results[None] = best and self._result_for(best)
                self._results[reserved] = self._results[None]
        return self._results.get(reserved)

    def barrier(self, leaf: QueueState) -> Barrier | None:
        """What keeps the search from another leaf. That leaf's guarantee counts once a try has run into it."""
        self.max_victim_priority(leaf)  # It notes what it runs into.
        return self._leaves.barriers.get(leaf)

    def max_victim_priority(self, leaf: QueueState) -> float | None:
        """The highest priority that a victim there may have. None for a leaf that is out of reach."""
        return highest if (highest := self._leaves[leaf]) > OUT_OF_REACH else None

    def _result_for(self, candidate: CandidateNode) -> PreemptionResult | None:
        """The choice of node is final: if its victims do not suffice, no other node is tried."""
        victims = self._final_victims(candidate)
        return PreemptionResult(candidate.node, victims) if victims else None

    def potential_victims(self, asks: Iterable[Ask]) -> list[Ask]:
        return sorted(self._in_reach(asks), key=self._allocations.rank.__getitem__)

    def _in_reach(self, asks: Iterable[Ask]) -> Iterator[Ask]:
        leaf_of, exposed, highest = self._allocations.leaf_of, self._exposed, self._leaves
        named, is_pod = self._named, self._shape.is_pod
        for ask in asks:
            leaf = leaf_of.get(ask)
            if (
                leaf in exposed
                and ask.job.spec.priority <= highest[leaf]
                and (not named.isdisjoint(ask.shape.named) or (is_pod and ask.shape.is_pod))
            ):
                yield ask

    def _is_entitled(self) -> bool:
        snapshot, guaranteed_queues = self._snapshot, self._snapshot.above_ask
        if not guaranteed_queues:
            return False
        if snapshot.ask_queue_can_take(self._shape.amounts):
            return True
        # Only a guarantee shared with the victims gains when they are preempted.
        snapshot.add(self._leaf, self._shape.amounts)
        for leaf in guaranteed_queues[-1].leaves():
            if self._leaves[leaf] > OUT_OF_REACH:
                for ask in self._in_reach(self._allocations.in_leaf[leaf]):
                    snapshot.take(leaf, ask.shape.amounts)
                    if not snapshot.ask_queue_is_overdrawn(self._shape):
                        return True
        return False

    def _best_unreserved_node(self) -> CandidateNode | None:
        fewest = 0 if self._nodes.have_room(self._shape) else 1
        best = None
        for pool in self._shape.pools:
            for node in self._nodes.in_pool(pool, self._shape):
                if (candidate := self.evaluate(node)) and (best is None or candidate < best):
                    if (candidate.tier, candidate.victim_count) == (_ORDINARY, fewest):
                        return candidate
                    best = candidate
        return best

    def evaluate(self, node: Node) -> CandidateNode | None:
        """An ask that fits the free room gets here only when headroom holds it back."""
        potential_victims = self.potential_victims(node.asks)
        predicates = self._nodes.predicates
        if fits(self._shape.needs, node.free):
            if not predicates.pass_on(self._shape, node):
                return None
            tier = _ORDINARY if potential_victims else _NO_POTENTIAL_VICTIMS
            return CandidateNode(tier, 0, node.order, node, [], potential_victims)
        if not potential_victims or not (victims := self._victims_on(node, potential_victims)):
            return None
        if not predicates.pass_after_preempting(self._shape, node, victims):
            return None
        tier = reduce(or_, (self._allocations.rank[ask][0] for ask in potential_victims[: len(victims)]))
        return CandidateNode(tier, len(victims), node.order, node, victims, potential_victims)

    def _victims_on(self, node: Node, potential_victims: list[Ask]) -> list[Ask]:
        snapshot, shape, free, victims = self._snapshot, self._shape, node.free, []
        if self._quick:
            with_all_gone = tuple(map(sum, zip(free, *map(_AMOUNTS, potential_victims), strict=True)))
            if not fits(shape.needs, with_all_gone):
                return []
        snapshot.reset()
        for ask in potential_victims:
            leaf, amounts = self._allocations.leaf_of[ask], ask.shape.amounts
            if not snapshot.is_over(leaf, shape):
                self._leaves.barriers[leaf] = WITHIN_GUARANTEE
                continue
            snapshot.take(leaf, amounts)
            if not snapshot.ask_queue_can_take(amounts):
                self.too_large[ask.job] = None
                break
            if not any(compress(amounts, map(lt, free, shape.amounts))):  # It holds nothing that the node lacks.
                snapshot.add(leaf, amounts)
                continue
            snapshot.add(self._leaf, amounts)
            victims.append(ask)
            free = plus(free, amounts)
            if fits(shape.needs, free):
                return victims
        return []

    def _final_victims(self, candidate: CandidateNode) -> list[Ask]:
        """Free room is not credited here: the victims must add up to the whole ask."""
        snapshot = self._snapshot
        snapshot.reset()
        for ask in candidate.victims:
            snapshot.take(self._allocations.leaf_of[ask], ask.shape.amounts)
        additional: Iterable[Ask] = self._additional_victims(candidate.victims)
        # Further victims cannot overdraw the asking queue's guarantee, nor restore it, unless it is overdrawn now.
        if snapshot.ask_queue_is_overdrawn(self._shape):
            if (additional := list(additional)) and snapshot.ask_queue_is_overdrawn(self._shape):
                return []
        elif enough := self._until_covered(candidate.victims):
            return enough
        elif candidate.victims and not self._until_covered(candidate.potential_victims):
            return []
        usable = (ask for ask in additional if not candidate.victim_count or ask.node is candidate.node)
        return self._until_covered(chain(candidate.victims, usable))

    def _additional_victims(self, chosen: list[Ask]) -> Iterator[Ask]:
        snapshot, allocations = self._snapshot, self._allocations
        guaranteed = {index for queue in snapshot.above_ask for index in queue.guaranteed}
        for ask in self._in_reach(allocations.by_rank()):
            leaf, amounts = allocations.leaf_of[ask], ask.shape.amounts
            if ask in chosen or not snapshot.is_over(leaf, self._shape):
                continue
            snapshot.take(leaf, amounts)
            if not snapshot.ask_queue_can_take(amounts):
                snapshot.add(leaf, amounts)
                return
            if guaranteed.isdisjoint(ask.shape.named):
                snapshot.add(leaf, amounts)
            else:
                snapshot.add(self._leaf, amounts)
                yield ask

    def _until_covered(self, victims: Iterable[Ask]) -> list[Ask]:
        """An ask that is a pod needs one of `pods`, so two victims that are pods always pass the test."""
        needed = (*self._shape.amounts, self._shape.is_pod)
        total, taken = (0,) * len(needed), []
        for ask in victims:
            taken.append(ask)
            total = plus(total, (*ask.shape.amounts, ask.shape.is_pod))
            if covers(total, needed):
                return taken
        return []
