"""The cluster as one v2 pass imagines it: the nodes that it has, those that it adds, and what it would put on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter

from .....simulation.causes import Cause
from .....simulation.state import Cluster, MachinePool, Node, Shape
from .bin_packing import UNLIMITED, Amounts, Need, deduct, fill, has_room, headroom, packing_order, wins_in_a_row
from .fit_results import Choice, Fitting
from .node_groups import Lot, by_free_room, empty_lot, merged, set_apart
from .utilization_score import Score, score

CRITERIA = ("selector", "gpu", "resources", "least_use", "mean_use", "failure", "priority", "failure")
"""The parts of an offer's merit: its score, then the pool's preference."""


@dataclass(slots=True)
class _Offer:
    """What each node of a lot would take."""

    taken: dict[Need, int]
    free: Amounts
    shapes: frozenset[Shape]
    merit: tuple[Score, tuple[float, ...]]
    position: int


class Draft:
    def __init__(
        self, cluster: Cluster, lots: Iterable[Lot], preference: Mapping[MachinePool, tuple[float, ...]]
    ) -> None:
        """Of pools that score the same, the one with the higher `preference` wins."""
        self.lots = merged(lots)
        self._cluster = cluster
        self._preference = preference
        self.last_filled: list[Lot] = []
        """The lots that were there and took something in the latest fit."""
        self.last_fitting = Fitting()
        self.choices: dict[tuple[MachinePool, Cause], Choice] = {}
        """Why each pool gets the nodes that are added for each reason."""

    def fit(
        self, wanted: Mapping[Need, int], reason: Cause, *, whole: bool, avoid: Collection[Node] = ()
    ) -> dict[Need, int]:
        """Fit asks onto the nodes there are, then onto new ones. Gives those that found no room.

        If they must fit `whole` and do not, the draft stays as it was.
        """
        left = packing_order(wanted, self._cluster.space)
        fitting = self.last_fitting = Fitting(left=left)
        usable, avoided = set_apart(self.lots, avoid) if avoid else (list(self.lots), [])
        filled = self._fill_best_first(usable, left, UNLIMITED, take_turns=False)
        added = []
        if left:
            empty = [empty_lot(pool, size, reason=reason) for pool, size in self.pool_headroom().items() if size > 0]
            most = self._cluster_headroom()
            added = self._fill_best_first(empty, left, most, take_turns=True)
            fitting.growable = [lot.pool for lot in empty if lot.size]
            fitting.cluster_is_full = sum(lot.size for lot in added) >= most
        fitting.undone = whole and bool(left)
        if not fitting.undone:
            self.choices |= {(pool, reason): choice for pool, choice in fitting.choices.items()}
            self.lots, self.last_filled = merged([*filled, *usable, *avoided, *added]), filled
        return left

    def put_first(self, nodes: Collection[Node]) -> None:
        """Of nodes that score the same, the first wins."""
        others, first = set_apart(self.lots, nodes)
        self.lots = first + others

    def start_on_free_room(self) -> None:
        """Forget what was fitted onto total resources, but keep the nodes that it added."""
        self.lots = merged(part for lot in self.lots for part in by_free_room(lot))

    def nodes_in_use(self) -> set[Node]:
        return {node for lot in self.lots if lot.shapes for node in lot.nodes}

    def pool_headroom(self) -> dict[MachinePool, int]:
        sizes = Counter[MachinePool]()
        for lot in self.lots:
            sizes[lot.pool] += lot.size
        return {pool: headroom(pool.spec.max, sizes[pool]) for pool in self._cluster.pools.values()}

    def _cluster_headroom(self) -> int:
        workers = sum(lot.size for lot in self.lots if not lot.pool.is_head)
        return headroom(self._cluster.scenario.autoscaler.max_workers, workers)

    def _fill_best_first(self, lots: list[Lot], left: dict[Need, int], most: int, *, take_turns: bool) -> list[Lot]:
        """Fill up to `most` nodes, always the one that then scores best. They leave `lots`, and their asks `left`."""
        filled = []
        # Under load most nodes are too full for any ask, which the least amount asked of each resource shows at once.
        least = tuple(map(min, zip(*(need.amounts for need in left), strict=True)))
        roomy = (at for at, lot in enumerate(lots) if left and has_room(least, lot.free))
        offers = [offer for at in roomy if (offer := self._offer(lots[at], at, left))]
        while offers and most > 0:
            best = max(offers, key=attrgetter("merit"))
            size = min(most, lots[best.position].size, wins_in_a_row(best.taken, [each.taken for each in offers], left))
            if take_turns:
                self._note_choice(lots, lots[best.position].pool, offers, left)
                offers.remove(best)
                if any(offer.merit == best.merit for offer in offers):
                    size = 1
                offers.append(best)
            winners, lots[best.position] = lots[best.position].split(size)
            filled.append(winners._replace(free=best.free, shapes=best.shapes))
            self.last_fitting.placed.append((winners, best.taken))
            most -= size
            deduct(left, best.taken, size)
            offers = [renewed for offer in offers if (renewed := self._renew(offer, lots[offer.position], left))]
        return filled

    def _note_choice(self, lots: list[Lot], winner: MachinePool, offers: list[_Offer], left: dict[Need, int]) -> None:
        if winner not in self.last_fitting.choices:
            by_pool = {lots[each.position].pool: (each.taken, (*each.merit[0], *each.merit[1])) for each in offers}
            self.last_fitting.choices[winner] = Choice(by_pool, [lot.pool for lot in lots if lot.size], dict(left))

    def _renew(self, offer: _Offer, lot: Lot, left: dict[Need, int]) -> _Offer | None:
        if not (lot.size and left):
            return None
        if all(left.get(need, 0) >= count for need, count in offer.taken.items()):
            return offer
        return self._offer(lot, offer.position, left)

    def _offer(self, lot: Lot, position: int, left: dict[Need, int]) -> _Offer | None:
        taken, free = fill(lot.pool, lot.free, left)
        if not taken:
            return None
        shapes = lot.shapes.union(need.shape for need in taken)
        suits = score(lot.total, free, shapes, self._cluster.space.index.get("gpu"))
        return _Offer(taken, free, shapes, (suits, self._preference[lot.pool]), position)
