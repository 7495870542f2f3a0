"""v1's `ResourceDemandScheduler`: which nodes to launch and which to keep, worked out afresh in each pass."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from .....simulation.causes import BelowMin, Cause
from .....simulation.cluster import Cluster
from .....simulation.decisions import Launch
from .....simulation.policies import Demand
from .....simulation.state import MachinePool, Node, Shape
from ...causes import DemandCapped, ForAsks, ForGroup, ForRequest, RequestPartlyMet
from .bin_packing import Amounts, Need, as_floats, consecutive_wins, deduct, fill, headroom, packing_order, utilization
from .first_fit import first_fit, in_listed_order, new_node_sets
from .launch_limit import LaunchLimit
from .launch_obstacles import Obstacles, group_obstacle, unmet_demand_obstacles
from .node_sets import FitResult, NodeSet, PoolChoice, future_nodes
from .resource_demands import Needs

ASKS_SEEN = 1000
"""Ray's `AUTOSCALER_MAX_RESOURCE_DEMAND_VECTOR_SIZE`."""


@dataclass(slots=True)
class LaunchPlan:
    """The cluster as one pass plans it."""

    room: list[NodeSet]
    sizes: Counter[MachinePool]
    """Without the head."""
    obstacles: Obstacles
    wanted: dict[MachinePool, Counter[Cause]] = field(default_factory=dict)
    choices: dict[tuple[MachinePool, Cause], PoolChoice] = field(default_factory=dict)
    results: list[tuple[list[Demand], FitResult]] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)

    def add(self, counts: Mapping[MachinePool, int], reason: Cause, result: FitResult | None = None) -> None:
        self.sizes.update(counts)
        if result:
            self.choices |= {(pool, reason): choice for pool, choice in result.choices.items()}
        for pool, count in counts.items():
            self.wanted.setdefault(pool, Counter())[reason] += count

    def pool_headroom(self, pools: Iterable[MachinePool]) -> dict[MachinePool, int]:
        return {pool: headroom(pool.spec.max, self.sizes[pool]) for pool in pools}


class DemandSchedulerV1:
    _least_running = 1
    """What the launch limit takes for the running nodes of a pool that has none."""
    criteria: tuple[str, ...] = ("gpu", "resources", "least_use", "mean_use", "name")
    """The parts of a pool's rank: its score, then its name."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.needs = Needs(cluster, reads_labels=False)
        self._limit = LaunchLimit(cluster, self._least_running)
        self._gpu = cluster.space.index.get("gpu")

    def schedule(self, nodes: list[Node], demand: Sequence[Demand], obstacles: Obstacles) -> LaunchPlan:
        """`nodes` are the head and the workers, in the provider's order."""
        sizes = Counter(node.pool for node in nodes if not node.pool.is_head)
        plan = LaunchPlan(in_listed_order(nodes, emptied=False) if demand else [], sizes, obstacles)
        self._add_for_mins_and_request(plan, nodes)
        for group in (each for each in demand if each.group == "STRICT_SPREAD"):
            self._reserve_spread(plan, group)
        exempt = Counter({pool: reasons.total() for pool, reasons in plan.wanted.items()})
        groups = [each for each in demand if each.group not in (None, "STRICT_SPREAD")]
        unplaced = first_fit(plan.room, self._in_packing_order(map(self.needs.of_group, groups)))[1]
        exempt += self._new_nodes(plan, unplaced, FitResult())[0]
        self._add_for_asks(plan, nodes, groups, [each for each in demand if not each.group])
        plan.launches = self._limit.apply(plan.wanted, exempt, nodes, obstacles)
        return plan

    def nodes_needed(self, ranked: list[Node], groups: list[Demand]) -> dict[Node, frozenset[Shape]]:
        """A fit of its own, on total resources, which may differ from the one that launches nodes.

        With each node come the shapes that it is needed for, those of STRICT_SPREAD groups aside.
        """
        if not (groups or self._cluster.standing_request):
            return {}
        node_sets = in_listed_order(ranked, emptied=True)
        for group in (each for each in groups if each.group == "STRICT_SPREAD"):
            after, left = first_fit(node_sets, dict([self.needs.of_group(group)]))
            node_sets = node_sets if left else after
        loose = [self.needs.of_group(each) for each in groups if each.group != "STRICT_SPREAD"]
        node_sets, _ = first_fit(node_sets, self._in_packing_order([*loose, *self.needs.of_request().items()]))
        in_use = (node_set for node_set in node_sets if node_set.free != node_set.total)
        return {node: node_set.shapes for node_set in in_use for node in node_set.nodes}

    def _add_for_mins_and_request(self, plan: LaunchPlan, nodes: list[Node]) -> None:
        for pool in self._cluster.pools.values():
            if (missing := pool.spec.min - plan.sizes[pool]) > 0:
                plan.add({pool: missing}, BelowMin(pool.spec.min))
                plan.room += new_node_sets({pool: missing})
        if request := self.needs.of_request():
            for_mins = new_node_sets({pool: reasons.total() for pool, reasons in plan.wanted.items()})
            by_pool: dict[MachinePool, list[NodeSet]] = {}
            for node_set in [*in_listed_order(nodes, emptied=True), *for_mins]:
                by_pool.setdefault(node_set.pool, []).append(node_set)
            totals = (node_set for node_sets in by_pool.values() for node_set in node_sets)
            bundles, result = sum(request.values()), FitResult()
            counts, left = self._new_nodes(plan, first_fit(totals, self._in_packing_order(request.items()))[1], result)
            plan.add(counts, ForRequest(bundles), result)
            plan.room += new_node_sets(counts)
            if left:
                plan.obstacles[self._cluster.standing_request] = RequestPartlyMet(bundles, sum(left.values()))

    def _reserve_spread(self, plan: LaunchPlan, group: Demand) -> None:
        need, count = self.needs.of_group(group)
        plan.results.append(([group], result := FitResult()))
        room, unplaced = first_fit(plan.room, {need: count}, result)
        counts, left = self._new_nodes(plan, unplaced, result)
        if left:
            result.rolled_back = True
            self._spread_failed(plan, group, need, left[need])
        else:
            plan.add(counts, ForGroup(group.job.spec.name, count), result)
            plan.room = self._after_spread(room) + first_fit(new_node_sets(counts), unplaced)[0]

    def _add_for_asks(self, plan: LaunchPlan, nodes: list[Node], groups: list[Demand], tasks: list[Demand]) -> None:
        pending = Counter[Shape]()
        for each in tasks:
            pending[each.job.shape] += each.count
        seen = self._visible_demand(pending, nodes)
        if seen.total() < pending.total():
            plan.obstacles[DemandCapped] = DemandCapped(pending.total(), seen.total())
        asks = [*map(self.needs.of_group, groups), *((self.needs.of(shape), count) for shape, count in seen.items())]
        plan.results.append(([*groups, *tasks], result := FitResult()))
        counts, left = self._new_nodes(plan, first_fit(plan.room, self._in_packing_order(asks), result)[1], result)
        total = pending.total() + sum(group.count for group in groups)
        reason = ForGroup(groups[0].job.spec.name, total) if len(groups) == 1 and not tasks else ForAsks(total)
        plan.add(counts, reason, result)
        if left:
            room = plan.pool_headroom(self._cluster.pools.values())
            left = self._note_skipped_pools(plan, left)
            plan.obstacles |= unmet_demand_obstacles(self._cluster, self.needs, [*groups, *tasks], left, room)

    def _new_nodes(
        self, plan: LaunchPlan, wanted: Mapping[Need, int], result: FitResult
    ) -> tuple[Counter[MachinePool], dict[Need, int]]:
        """Add the empty node that scores best once filled, again and again. Gives those nodes, and the asks left."""
        left, added = dict(wanted), Counter[MachinePool]()
        room = plan.pool_headroom(self._cluster.pools.values())
        most = headroom(self._cluster.max_workers, plan.sizes.total())
        while left and most > 0:
            asked_for = {at for need in left for at in need.shape.named}
            offers = {
                pool: offer
                for pool in room
                if room[pool] > 0
                and self._is_candidate(pool, asked_for)
                and (offer := fill(pool, as_floats(pool.expected), left))[0]
            }
            if not offers:
                break
            ranks = {pool: (*self._score(pool, free, asked_for), pool.spec.name) for pool, (_, free) in offers.items()}
            best = max(ranks, key=ranks.__getitem__)
            taken = offers[best][0]
            if best not in result.choices:
                by_pool = {pool: (offers[pool][0], rank) for pool, rank in ranks.items()}
                result.choices[best] = PoolChoice(by_pool, [pool for pool in room if room[pool] > 0], dict(left))
            size = min(most, room[best], consecutive_wins(taken, [rival for rival, _ in offers.values()], left))
            result.placed.append((future_nodes(best, size), taken))
            deduct(left, taken, size)
            added[best] += size
            room[best] -= size
            most -= size
        result.left, result.cluster_is_full = left, most <= 0
        result.growable = [pool for pool in room if room[pool] > 0]
        return added, left

    def _wastes_gpus(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return self._gpu is not None and pool.expected[self._gpu] > 0 and self._gpu not in asked_for

    # Ray 1.3 differs in the methods below.

    def _visible_demand(self, pending: Counter[Shape], nodes: list[Node]) -> Counter[Shape]:
        """One ask of each shape in turn, until it has seen enough."""
        seen, spare = Counter[Shape](), min(ASKS_SEEN, pending.total())
        while spare:
            shapes = [shape for shape, count in pending.items() if count > seen[shape]][:spare]
            turns = min(spare // len(shapes), *(pending[shape] - seen[shape] for shape in shapes))
            seen.update(dict.fromkeys(shapes, turns))
            spare -= turns * len(shapes)
        return seen

    def _in_packing_order(self, asks: Iterable[tuple[Need, int]]) -> dict[Need, int]:
        wanted = Counter[Need]()
        for need, count in asks:
            wanted[need] += count
        return packing_order(wanted, self._cluster.space)

    def _is_candidate(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return True

    def _score(self, pool: MachinePool, free: Amounts, asked_for: set[int]) -> tuple[float, ...]:
        """Unlike v2's, it looks at what every unplaced ask wants, not only at those that the node took."""
        matching = sum(pool.expected[at] > 0 for at in asked_for)
        return not self._wastes_gpus(pool, asked_for), matching, *utilization(as_floats(pool.expected), free)

    def _after_spread(self, room: list[NodeSet]) -> list[NodeSet]:
        return room

    def _spread_failed(self, plan: LaunchPlan, group: Demand, need: Need, without_room: int) -> None:
        plan.obstacles.setdefault(group.job, group_obstacle(self._cluster, group, need, without_room))

    def _note_skipped_pools(self, plan: LaunchPlan, left: dict[Need, int]) -> dict[Need, int]:
        """Gives the asks that remain to be explained."""
        return left
