"""The cluster as one v2 pass plans it: the nodes that it has, those that it adds, and what it would put on them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter

from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.state import MachinePool, Node, Shape
from .....simulation.vectors import fits
from .bin_packing import UNLIMITED, Amounts, Need, consecutive_wins, deduct, fill, headroom, packing_order, score
from .node_sets import FitResult, NodeSet, PoolChoice, by_free_room, future_nodes, merged, split_off

CRITERIA = ("selector", "gpu", "resources", "least_use", "mean_use", "failure", "priority", "failure")
"""The parts of a candidate's rank: its score, then the pool's preference."""


@dataclass(slots=True)
class _Candidate:
    """What each node of a set would take."""

    taken: dict[Need, int]
    free: Amounts
    shapes: frozenset[Shape]
    rank: tuple[float, ...]
    position: int


class PlannedCluster:
    def __init__(
        self, cluster: Cluster, node_sets: Iterable[NodeSet], preference: Mapping[MachinePool, tuple[float, ...]]
    ) -> None:
        """Of pools that score the same, the one with the higher `preference` wins."""
        self.node_sets = merged(node_sets)
        self._cluster = cluster
        self._preference = preference
        self.last_filled: list[NodeSet] = []
        """The sets that were there and took something in the latest fit."""
        self.last_result = FitResult()
        self.choices: dict[tuple[MachinePool, Cause], PoolChoice] = {}
        """Why each pool gets the nodes that are added for each reason."""

    def fit(
        self, wanted: Mapping[Need, int], reason: Cause, *, whole: bool, avoid: Collection[Node] = ()
    ) -> dict[Need, int]:
        """Fit asks onto the nodes there are, then onto new ones. Gives those that found no room.

        If they must fit `whole` and do not, the planned cluster stays as it was.
        """
        left = packing_order(wanted, self._cluster.space)
        result = self.last_result = FitResult(left=left)
        usable, avoided = split_off(self.node_sets, avoid) if avoid else (list(self.node_sets), [])
        filled = self._fill_best_first(usable, left, UNLIMITED, take_turns=False)
        added = []
        if left:
            empty = [future_nodes(pool, size, reason=reason) for pool, size in self.pool_headroom().items() if size > 0]
            most = self._cluster_headroom()
            added = self._fill_best_first(empty, left, most, take_turns=True)
            result.growable = [node_set.pool for node_set in empty if node_set.size]
            result.cluster_is_full = sum(node_set.size for node_set in added) >= most
        result.rolled_back = whole and bool(left)
        if not result.rolled_back:
            self.choices |= {(pool, reason): choice for pool, choice in result.choices.items()}
            self.node_sets, self.last_filled = merged([*filled, *usable, *avoided, *added]), filled
        return left

    def put_first(self, nodes: Collection[Node]) -> None:
        """Of nodes that score the same, the first wins."""
        others, first = split_off(self.node_sets, nodes)
        self.node_sets = first + others

    def start_on_free_room(self) -> None:
        """Forget what was fitted onto total resources, but keep the nodes that it added."""
        self.node_sets = merged(part for node_set in self.node_sets for part in by_free_room(node_set))

    def nodes_in_use(self) -> set[Node]:
        return {node for node_set in self.node_sets if node_set.shapes for node in node_set.nodes}

    def pool_headroom(self) -> dict[MachinePool, int]:
        sizes = dict.fromkeys(self._cluster.pools_and_head, 0)
        for node_set in self.node_sets:
            sizes[node_set.pool] += node_set.size
        return {pool: headroom(pool.spec.max, sizes[pool]) for pool in self._cluster.pools.values()}

    def _cluster_headroom(self) -> int:
        workers = sum(node_set.size for node_set in self.node_sets if not node_set.pool.is_head)
        return headroom(self._cluster.max_workers, workers)

    def _fill_best_first(
        self, node_sets: list[NodeSet], left: dict[Need, int], most: int, *, take_turns: bool
    ) -> list[NodeSet]:
        """Fill up to `most` nodes, always the one that then scores best. They leave `node_sets`, their asks `left`."""
        filled = []
        # Under load most nodes are too full for any ask, which the least amount asked of each resource shows at once.
        least = tuple(map(min, zip(*(need.amounts for need in left), strict=True)))
        roomy = (at for at, node_set in enumerate(node_sets) if left and fits(least, node_set.free))
        candidates = [candidate for at in roomy if (candidate := self._candidate(node_sets[at], at, left))]
        while candidates and most > 0:
            best = max(candidates, key=attrgetter("rank"))
            wins = consecutive_wins(best.taken, [each.taken for each in candidates], left)
            size = min(most, node_sets[best.position].size, wins)
            if take_turns:
                self._record_choice(node_sets, node_sets[best.position].pool, candidates, left)
                candidates.remove(best)
                if any(candidate.rank == best.rank for candidate in candidates):
                    size = 1
                candidates.append(best)
            winners, node_sets[best.position] = node_sets[best.position].split(size)
            filled.append(winners._replace(free=best.free, shapes=best.shapes))
            self.last_result.placed.append((winners, best.taken))
            most -= size
            deduct(left, best.taken, size)
            refreshed = (self._refresh(each, node_sets[each.position], left) for each in candidates)
            candidates = list(filter(None, refreshed))
        return filled

    def _record_choice(
        self, node_sets: list[NodeSet], winner: MachinePool, candidates: list[_Candidate], left: dict[Need, int]
    ) -> None:
        if winner not in self.last_result.choices:
            offers = {node_sets[each.position].pool: (each.taken, each.rank) for each in candidates}
            growable = [node_set.pool for node_set in node_sets if node_set.size]
            self.last_result.choices[winner] = PoolChoice(offers, growable, dict(left))

    def _refresh(self, candidate: _Candidate, node_set: NodeSet, left: dict[Need, int]) -> _Candidate | None:
        if not (node_set.size and left):
            return None
        if all(left.get(need, 0) >= count for need, count in candidate.taken.items()):
            return candidate
        return self._candidate(node_set, candidate.position, left)

    def _candidate(self, node_set: NodeSet, position: int, left: dict[Need, int]) -> _Candidate | None:
        taken, free = fill(node_set.pool, node_set.free, left)
        if not taken:
            return None
        shapes = node_set.shapes.union(need.shape for need in taken)
        fit_score = score(node_set.total, free, shapes, self._cluster.space.index.get("gpu"))
        return _Candidate(taken, free, shapes, fit_score + self._preference[node_set.pool], position)
