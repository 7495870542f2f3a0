"""The search for a node and victims on behalf of a queue that is under its guarantee."""

import math
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from ...simulation.state import Ask, JobState, Node, Shape
from ...simulation.vectors import Vector, fits, plus
from .guarantees import Trial
from .nodes import OpenNodes
from .placed import PlacedAsks, protection
from .queues import QueueNode

_ORDINARY, _HAS_NO_CANDIDATES = 0, 4
"""The first and last tier of nodes. Those between have protected asks among their first candidates."""


class Barrier(StrEnum):
    """What keeps a search from a queue's asks."""

    FENCE = "fence"
    PRIORITY_FENCE = "priority_fence"
    DISABLED = "disabled"
    GUARANTEE = "guarantee"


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

    def __init__(self, leaf: QueueNode, shape: Shape, priority: int, placed: PlacedAsks, open_nodes: OpenNodes) -> None:
        self._leaf = leaf
        self._shape = shape
        self._placed = placed
        self._open_nodes = open_nodes
        self._trial = Trial(leaf)
        self.fence = leaf.lineage[-1]
        """Victims come only from below it."""
        self._barriers: dict[QueueNode, Barrier] = {}
        self.too_large: dict[JobState, None] = {}
        """The jobs of victims that were more than the asker's guarantee had left, in the plans tried so far."""
        self._highest_victims = dict(self._reachable_leaves(priority))
        self._hopeful = bool(self._highest_victims) and self.is_entitled
        self._plans: dict[Node | None, Plan | None] = {}

    def plan(self, reserved: Node | None) -> Plan | None:
        """`reserved` is the ask's own reservation, which closes that node to the others only."""
        if self._hopeful and reserved not in self._plans:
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

    def _reachable_leaves(self, priority: float) -> Iterator[tuple[QueueNode, float]]:
        """The leaves that can give victims, each with the highest priority that a victim there may have."""
        below = None
        for queue in self._leaf.lineage:
            for child in queue.children:
                if child is not below:
                    yield from self._descend(child, priority, fenced=False)
            if queue.preemption_policy == "fence" or _is_exactly_at_max(queue):
                self.fence = queue
                return
            priority = queue.priority_offset + (0 if queue.priority_fence else priority)
            below = queue

    def _descend(self, queue: QueueNode, priority: float, *, fenced: bool) -> Iterator[tuple[QueueNode, float]]:
        if not queue.priority_fence:
            priority -= queue.priority_offset
        elif queue.priority_offset > priority:
            self._barriers[queue] = Barrier.PRIORITY_FENCE
            return
        fenced = fenced or queue.priority_fence
        for child in queue.children:
            yield from self._descend(child, priority, fenced=fenced)
        if not self._placed.in_leaf.get(queue):
            return
        if queue.preemption_policy == "disabled":
            self._barriers[queue] = Barrier.DISABLED
        elif (left := [amount for _, amount in self._trial.left(queue)]) and min(left) >= 0:
            self._barriers[queue] = Barrier.GUARANTEE
        else:
            yield queue, math.inf if fenced else priority

    def candidates(self, asks: Iterable[Ask]) -> list[Ask]:
        leaf_of, highest, named = self._placed.leaf_of, self._highest_victims, self._shape.named
        found = [
            ask
            for ask in asks
            if (leaf := leaf_of.get(ask)) in highest
            and ask.job.spec.priority <= highest[leaf]
            and any(map(ask.shape.amounts.__getitem__, named))
        ]
        found.sort(key=self._placed.rank.__getitem__)
        return found

    @cached_property
    def is_entitled(self) -> bool:
        trial, guarantors = self._trial, self._trial.guarantors(self._leaf)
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
                self._barriers[leaf] = Barrier.GUARANTEE
                continue
            trial.take(leaf, amounts)
            if not trial.asker_can_take(amounts):
                self.too_large[ask.job] = None
                break
            if not any(amounts[index] and free[index] < shape.amounts[index] for index in shape.named):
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
        guaranteed = [index for index, _ in trial.left(self._leaf)]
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
        total = (0,) * len(self._shape.amounts)
        for taken, ask in enumerate(victims, 1):
            total = plus(total, ask.shape.amounts)
            if covers(total, self._shape.amounts):
                return victims[:taken]
        return []


def _is_exactly_at_max(queue: QueueNode) -> bool:
    return bool(queue.max) and all(queue.max.get(index, 0) == used for index, used in enumerate(queue.allocated))
