"""The search for a node and victims on behalf of a queue that is under its guarantee."""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import compress
from operator import attrgetter, lt, or_
from typing import NamedTuple

from ....simulation.state import Ask, JobState, Node, Shape
from ....simulation.vectors import Vector, fits, plus
from .allocations import PlacedAsks, protection
from .guarantees import Trial
from .nodes import OpenNodes
from .queues import QueueNode
from .victim_queues import Barrier, Reach

_ORDINARY, _HAS_NO_CANDIDATES = 0, 4
"""The first and last tier of nodes. Those between have protected asks among their first candidates."""
_AMOUNTS = attrgetter("shape.amounts")
_GUARANTEE = Barrier.GUARANTEE  # Looking a member up on its enum shows in a profile.


class Plan(NamedTuple):
    node: Node
    victims: list[Ask]


class Offer(NamedTuple):
    """A node on which the ask would fit once these victims are gone. The least offer is the best."""

    tier: int
    size: int
    order: int
    node: Node
    victims: list[Ask]


def covers(total: Vector, needed: Vector) -> bool:
    """YuniKorn's test for enough victims. One resource in excess passes it, even if another falls short."""
    shared = [(has, need) for has, need in zip(total, needed, strict=True) if has and need]
    return bool(shared) and (any(has > need for has, need in shared) or all(has == need for has, need in shared))


class VictimSearch:
    """It serves every ask of one leaf, shape and priority, for as long as nothing changes."""

    def __init__(self, reach: Reach, shape: Shape, placed: PlacedAsks, open_nodes: OpenNodes) -> None:
        self._leaf = reach.asker
        self._shape = shape
        self._named = set(shape.named)
        self._placed = placed
        self._open_nodes = open_nodes
        self._trial = Trial(reach.asker, reach.guarantors)
        self.fence = reach.fence
        self._barriers = reach.barriers.copy()
        self.too_large: dict[JobState, None] = {}
        """The jobs of victims that were more than the asker's guarantee had left, in the plans tried so far."""
        self._highest_victims = self._not_within_guarantee(reach)
        self.is_entitled = self._is_entitled()
        self.is_hopeful = bool(self._highest_victims) and self.is_entitled
        self._plans: dict[Node | None, Plan | None] = {}

    def plan(self, reserved: Node | None) -> Plan | None:
        """`reserved` is the ask's own reservation, which closes that node to the others only."""
        if self.is_hopeful and reserved not in self._plans:
            best, own = self._best_open_offer, reserved and self.offer(reserved)
            if own and not (best and best < own):
                self._plans[reserved] = self._plan_for(own)
            else:
                self._plans[reserved] = self.plan(None) if reserved else best and self._plan_for(best)
        return self._plans.get(reserved)

    def barrier(self, leaf: QueueNode) -> Barrier | None:
        """For another leaf than the asker's. Its guarantee is a barrier too if a plan tried so far ran into it."""
        if self.fence not in leaf.lineage:
            return Barrier.FENCE
        return next(filter(None, map(self._barriers.get, leaf.lineage)), None)

    def highest_victim(self, leaf: QueueNode) -> float | None:
        """The highest priority that a victim there may have. None for a leaf that is out of reach."""
        return self._highest_victims.get(leaf)

    def _plan_for(self, offer: Offer) -> Plan | None:
        """The choice of node is final: if its victims do not suffice, no other node is tried."""
        victims = self._final_victims(offer)
        return Plan(offer.node, victims) if victims else None

    def _not_within_guarantee(self, reach: Reach) -> dict[QueueNode, float]:
        found, in_leaf = {}, self._placed.in_leaf
        for leaf, highest in reach.highest_victims.items():
            if in_leaf.get(leaf):
                above = reach.guarantors[leaf]
                if above and not any(map(QueueNode.is_over_guarantee, above)):
                    self._barriers[leaf] = _GUARANTEE
                else:
                    found[leaf] = highest
        return found

    def candidates(self, asks: Iterable[Ask]) -> list[Ask]:
        leaf_of, highest, named = self._placed.leaf_of, self._highest_victims, self._named
        is_pod = self._shape.is_pod
        found = [
            ask
            for ask in asks
            if (leaf := leaf_of.get(ask)) in highest
            and ask.job.spec.priority <= highest[leaf]
            and (not named.isdisjoint(ask.shape.named) or (is_pod and ask.shape.is_pod))
        ]
        if len(found) > 1:
            found.sort(key=self._placed.rank.__getitem__)
        return found

    def _is_entitled(self) -> bool:
        trial, guarantors = self._trial, self._trial.guarantors[self._leaf]
        if not guarantors:
            return False
        if trial.asker_can_take(self._shape.amounts):
            return True
        # Only a guarantee shared with the victims gains from their going.
        trial.add(self._leaf, self._shape.amounts)
        for leaf in self._highest_victims:
            if guarantors[-1] in leaf.lineage:
                for ask in self.candidates(self._placed.in_leaf[leaf]):
                    trial.take(leaf, ask.shape.amounts)
        return not trial.is_overdrawn(self._leaf, self._shape)

    @cached_property
    def _best_open_offer(self) -> Offer | None:
        fewest = 0 if self._open_nodes.have_room(self._shape) else 1
        best = None
        for pool in self._shape.pools:
            for node in self._open_nodes.in_pool(pool):
                if (offer := self.offer(node)) and (best is None or offer < best):
                    if (offer.tier, offer.size) == (_ORDINARY, fewest):
                        return offer
                    best = offer
        return best

    def offer(self, node: Node) -> Offer | None:
        """An ask that fits the free room gets here only when headroom holds it back."""
        candidates = self.candidates(node.asks)
        if fits(self._shape.amounts, node.free):
            return Offer(_ORDINARY if candidates else _HAS_NO_CANDIDATES, 0, node.order, node, [])
        if not candidates or not (victims := self._victims_on(node, candidates)):
            return None
        tier = reduce(or_, map(protection, candidates[: len(victims)]))
        return Offer(tier, len(victims), node.order, node, victims)

    def _victims_on(self, node: Node, candidates: list[Ask]) -> list[Ask]:
        trial, shape, free, victims = self._trial, self._shape, node.free, []
        trial.reset()
        for ask in candidates:
            leaf, amounts = self._placed.leaf_of[ask], ask.shape.amounts
            if not trial.is_over(leaf, shape):
                self._barriers[leaf] = _GUARANTEE
                continue
            trial.take(leaf, amounts)
            if not trial.asker_can_take(amounts):
                self.too_large[ask.job] = None
                break
            if not any(compress(amounts, map(lt, free, shape.amounts))):  # It holds nothing that the node lacks.
                trial.add(leaf, amounts)
                continue
            trial.add(self._leaf, amounts)
            victims.append(ask)
            free = plus(free, amounts)
            if fits(shape.amounts, free):
                return victims
        return []

    def _final_victims(self, offer: Offer) -> list[Ask]:
        """Free room is not credited here: the victims must add up to the whole ask."""
        trial = self._trial
        trial.reset()
        for ask in offer.victims:
            trial.take(self._placed.leaf_of[ask], ask.shape.amounts)
        # Further victims cannot overdraw the asker's guarantee, nor mend it, unless it is overdrawn now.
        if not trial.is_overdrawn(self._leaf, self._shape):
            if enough := self._until_covered(offer.victims):
                return enough
            if offer.victims and not self._until_covered(self.candidates(offer.node.asks)):
                return []
        further = list(self._further_victims(offer.victims))
        if further and trial.is_overdrawn(self._leaf, self._shape):
            return []
        return self._until_covered(offer.victims + [ask for ask in further if not offer.size or ask.node is offer.node])

    def _further_victims(self, chosen: list[Ask]) -> Iterator[Ask]:
        trial, placed = self._trial, self._placed
        guaranteed = [index for queue in trial.guarantors[self._leaf] for index in queue.guaranteed]
        for ask in self.candidates(ask for leaf in self._highest_victims for ask in placed.in_leaf[leaf]):
            leaf, amounts = placed.leaf_of[ask], ask.shape.amounts
            if ask in chosen or not trial.is_over(leaf, self._shape):
                continue
            trial.take(leaf, amounts)
            if not trial.asker_can_take(amounts):
                trial.add(leaf, amounts)
                return
            if any(amounts[index] for index in guaranteed):
                trial.add(self._leaf, amounts)
                yield ask
            else:
                trial.add(leaf, amounts)

    def _until_covered(self, victims: list[Ask]) -> list[Ask]:
        """An ask that is a pod needs one of `pods`, so two victims that are pods always pass the test."""
        needed = (*self._shape.amounts, self._shape.is_pod)
        total = (0,) * len(needed)
        for taken, ask in enumerate(victims, 1):
            total = plus(total, (*ask.shape.amounts, ask.shape.is_pod))
            if covers(total, needed):
                return victims[:taken]
        return []


class QuickSearch(VictimSearch):
    """It passes over a node that would lack room with every candidate gone, so it cannot tell what was in the way."""

    def _victims_on(self, node: Node, candidates: list[Ask]) -> list[Ask]:
        room = tuple(map(sum, zip(node.free, *map(_AMOUNTS, candidates), strict=True)))
        return super()._victims_on(node, candidates) if fits(self._shape.amounts, room) else []
