"""Which nodes v1 launches in one pass, and which of those that it has it needs. It works both out afresh each time."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from .....simulation.causes import Cause
from .....simulation.decisions import Launch
from .....simulation.policies import Demand
from .....simulation.state import Cluster, JobState, MachinePool, Node, Shape
from ...causes import BelowMin, DemandCapped, ForAsks, ForGroup, ForRequest, GroupTooLarge, RequestPartlyMet
from .bin_packing import Amounts, Need, as_floats, deduct, fill, headroom, packing_order, wins_in_a_row
from .first_fit import first_fit, in_a_row, planned
from .fit_results import Choice, Fitting
from .launch_limit import LaunchLimit
from .launch_obstacles import Obstacles, fits_no_pool, without_a_node
from .node_groups import Lot, empty_lot
from .resource_demands import Needs, pools_that_hold
from .utilization_score import uses

ASKS_SEEN = 1000
"""Ray's `AUTOSCALER_MAX_RESOURCE_DEMAND_VECTOR_SIZE`."""


@dataclass(slots=True)
class Sketch:
    """The cluster as one pass imagines it."""

    room: list[Lot]
    sizes: Counter[MachinePool]
    """Without the head."""
    obstacles: Obstacles
    wanted: dict[MachinePool, Counter[Cause]] = field(default_factory=dict)
    choices: dict[tuple[MachinePool, Cause], Choice] = field(default_factory=dict)
    fittings: list[tuple[list[Demand], Fitting]] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)

    def add(self, counts: Mapping[MachinePool, int], reason: Cause, fitting: Fitting | None = None) -> None:
        self.sizes.update(counts)
        if fitting:
            self.choices |= {(pool, reason): choice for pool, choice in fitting.choices.items()}
        for pool, count in counts.items():
            self.wanted.setdefault(pool, Counter())[reason] += count

    def pool_headroom(self, pools: Iterable[MachinePool]) -> dict[MachinePool, int]:
        return {pool: headroom(pool.spec.max, self.sizes[pool]) for pool in pools}


class Sizer:
    _least_running = 1
    """What the launch limit takes for the running nodes of a pool that has none."""
    criteria: tuple[str, ...] = ("gpu", "resources", "least_use", "mean_use", "name")
    """The parts of a pool's merit: its score, then its name."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.needs = Needs(cluster, reads_labels=False)
        self._limit = LaunchLimit(cluster, self._least_running)
        self._gpu = cluster.space.index.get("gpu")

    def sketch(self, nodes: list[Node], demand: Sequence[Demand], obstacles: Obstacles) -> Sketch:
        """`nodes` are the head and the workers, in the provider's order."""
        sizes = Counter(node.pool for node in nodes if not node.pool.is_head)
        sketch = Sketch(in_a_row(nodes, emptied=False) if demand else [], sizes, obstacles)
        self._add_for_mins_and_request(sketch, nodes)
        for group in (each for each in demand if each.group == "STRICT_SPREAD"):
            self._reserve_spread(sketch, group)
        exempt = Counter({pool: reasons.total() for pool, reasons in sketch.wanted.items()})
        groups = [each for each in demand if each.group not in (None, "STRICT_SPREAD")]
        homeless = first_fit(sketch.room, self._in_order(self._bundles(groups)))[1]
        exempt += self._new_nodes(sketch, homeless, Fitting())[0]
        self._add_for_asks(sketch, nodes, groups, [each for each in demand if not each.group])
        sketch.launches = self._limit.cut(sketch.wanted, exempt, nodes, obstacles)
        return sketch

    def nodes_needed(self, ranked: list[Node], groups: list[Demand]) -> dict[Node, frozenset[Shape]]:
        """A fit of its own, on total resources, which may differ from the one that launches nodes.

        With each node come the shapes that it is needed for, those of STRICT_SPREAD groups aside.
        """
        if not (groups or self._cluster.standing_request):
            return {}
        lots = in_a_row(ranked, emptied=True)
        for group in (each for each in groups if each.group == "STRICT_SPREAD"):
            after, left = first_fit(lots, dict(self._bundles([group])))
            lots = lots if left else after
        loose = self._bundles(each for each in groups if each.group != "STRICT_SPREAD")
        lots, _ = first_fit(lots, self._in_order([*loose, *self.needs.of_request().items()]))
        return {node: lot.shapes for lot in lots if lot.free != lot.total for node in lot.nodes}

    def _add_for_mins_and_request(self, sketch: Sketch, nodes: list[Node]) -> None:
        for pool in self._cluster.pools.values():
            if (missing := pool.spec.min - sketch.sizes[pool]) > 0:
                sketch.add({pool: missing}, BelowMin(pool.spec.min))
                sketch.room += planned({pool: missing})
        if request := self.needs.of_request():
            for_mins = planned({pool: reasons.total() for pool, reasons in sketch.wanted.items()})
            by_pool: dict[MachinePool, list[Lot]] = {}
            for lot in [*in_a_row(nodes, emptied=True), *for_mins]:
                by_pool.setdefault(lot.pool, []).append(lot)
            totals = (lot for lots in by_pool.values() for lot in lots)
            bundles, fitting = sum(request.values()), Fitting()
            counts, left = self._new_nodes(sketch, first_fit(totals, self._in_order(request.items()))[1], fitting)
            sketch.add(counts, ForRequest(bundles), fitting)
            sketch.room += planned(counts)
            if left:
                sketch.obstacles[self._cluster.standing_request] = RequestPartlyMet(bundles, sum(left.values()))

    def _reserve_spread(self, sketch: Sketch, group: Demand) -> None:
        need, count = self.needs.of_group(group)
        sketch.fittings.append(([group], fitting := Fitting()))
        room, homeless = first_fit(sketch.room, {need: count}, fitting)
        counts, left = self._new_nodes(sketch, homeless, fitting)
        if left:
            fitting.undone = True
            self._spread_failed(sketch, group, need, left[need])
        else:
            sketch.add(counts, ForGroup(group.job.spec.name, count), fitting)
            sketch.room = self._after_spread(room) + first_fit(planned(counts), homeless)[0]

    def _add_for_asks(self, sketch: Sketch, nodes: list[Node], groups: list[Demand], tasks: list[Demand]) -> None:
        pending = Counter[Shape]()
        for each in tasks:
            pending[each.job.shape] += each.count
        seen = self._seen(pending, nodes)
        if seen.total() < pending.total():
            sketch.obstacles[DemandCapped] = DemandCapped(pending.total(), seen.total())
        asks = [*self._bundles(groups), *((self.needs.of(shape), count) for shape, count in seen.items())]
        sketch.fittings.append(([*groups, *tasks], fitting := Fitting()))
        counts, left = self._new_nodes(sketch, first_fit(sketch.room, self._in_order(asks), fitting)[1], fitting)
        total = pending.total() + sum(group.count for group in groups)
        reason = ForGroup(groups[0].job.spec.name, total) if len(groups) == 1 and not tasks else ForAsks(total)
        sketch.add(counts, reason, fitting)
        if left:
            jobs: dict[tuple[Shape, int], list[JobState]] = {}
            for each in (*groups, *tasks):
                need = self.needs.of_group(each)[0]
                jobs.setdefault((need.shape, need.bundles), []).append(each.job)
            room = sketch.pool_headroom(self._cluster.pools.values())
            left = self._explain_own_refusals(sketch, left)
            sketch.obstacles |= without_a_node(self._cluster, left, lambda need: jobs[need.shape, need.bundles], room)

    def _bundles(self, groups: Iterable[Demand]) -> list[tuple[Need, int]]:
        return [self.needs.of_group(group) for group in groups]

    def _new_nodes(
        self, sketch: Sketch, wanted: Mapping[Need, int], record: Fitting
    ) -> tuple[Counter[MachinePool], dict[Need, int]]:
        """Add the empty node that scores best once filled, again and again. Gives those nodes, and the asks left."""
        left, added = dict(wanted), Counter[MachinePool]()
        room = sketch.pool_headroom(self._cluster.pools.values())
        most = headroom(self._cluster.scenario.autoscaler.max_workers, sketch.sizes.total())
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
            merits = {pool: (*self._score(pool, free, asked_for), pool.spec.name) for pool, (_, free) in offers.items()}
            best = max(merits, key=merits.__getitem__)
            taken = offers[best][0]
            if best not in record.choices:
                by_pool = {pool: (offers[pool][0], merit) for pool, merit in merits.items()}
                record.choices[best] = Choice(by_pool, [pool for pool in room if room[pool] > 0], dict(left))
            size = min(most, room[best], wins_in_a_row(taken, [rival for rival, _ in offers.values()], left))
            record.placed.append((empty_lot(best, size), taken))
            deduct(left, taken, size)
            added[best] += size
            room[best] -= size
            most -= size
        record.left, record.cluster_is_full = left, most <= 0
        record.growable = [pool for pool in room if room[pool] > 0]
        return added, left

    def _wastes_gpus(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return self._gpu is not None and pool.expected[self._gpu] > 0 and self._gpu not in asked_for

    # The rest is where 1.3 differs.

    def _seen(self, pending: Counter[Shape], nodes: list[Node]) -> Counter[Shape]:
        """One ask of each shape in turn, until it has seen enough."""
        seen, spare = Counter[Shape](), min(ASKS_SEEN, pending.total())
        while spare:
            shapes = [shape for shape, count in pending.items() if count > seen[shape]][:spare]
            turns = min(spare // len(shapes), *(pending[shape] - seen[shape] for shape in shapes))
            seen.update(dict.fromkeys(shapes, turns))
            spare -= turns * len(shapes)
        return seen

    def _in_order(self, asks: Iterable[tuple[Need, int]]) -> dict[Need, int]:
        wanted = Counter[Need]()
        for need, count in asks:
            wanted[need] += count
        return packing_order(wanted, self._cluster.space)

    def _is_candidate(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return True

    def _score(self, pool: MachinePool, free: Amounts, asked_for: set[int]) -> tuple[float, ...]:
        """Unlike v2's, it looks at what every unplaced ask wants, not only at those that the node took."""
        matching = sum(pool.expected[at] > 0 for at in asked_for)
        return not self._wastes_gpus(pool, asked_for), matching, *uses(as_floats(pool.expected), free)

    def _after_spread(self, room: list[Lot]) -> list[Lot]:
        return room

    def _spread_failed(self, sketch: Sketch, group: Demand, need: Need, without_room: int) -> None:
        job = group.job
        sketch.obstacles.setdefault(
            job,
            GroupTooLarge(job.spec.name, group.count, without_room)
            if pools_that_hold(need)
            else fits_no_pool(self._cluster, job, need),
        )

    def _explain_own_refusals(self, sketch: Sketch, left: dict[Need, int]) -> dict[Need, int]:
        """Gives the asks that remain to be explained."""
        return left
