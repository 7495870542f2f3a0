"""Which nodes the cluster could do without, and since when."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ....notation.durations import ticks
from ....simulation.state import Cluster, Node
from ....simulation.vectors import Vector, fits
from .packing import Bin
from .pods import PodReader, add, asks_in
from .relocation import Relocation
from .snapshot import Snapshot
from .utilization import Gauge


@dataclass(slots=True)
class Unneeded:
    node: Node
    free: Vector
    """Before any other node's pods were moved onto it."""
    asks: int
    """Its own and the pending ones that this pass expects it to take, the expendable ones aside."""


@dataclass(slots=True)
class Unmovable:
    """An underused node whose pods cannot all go elsewhere."""

    node: Node
    pods_may_go: bool
    """If so, it is room that is lacking."""


class UnneededNodes:
    def __init__(self, cluster: Cluster, reader: PodReader) -> None:
        settings = cluster.scenario.autoscaler
        self._reader = reader
        # It looks for no more nodes than it could remove in one unneeded time, with one pass's worth to spare.
        passes = max(ticks(settings.scale_down_unneeded_time) // ticks(settings.pass_interval), 1)
        self._most = settings.max_scale_down_parallelism * (passes + 1)
        self._most_new = settings.max_scale_down_parallelism * 2
        self.gauges = {pool: Gauge(pool, cluster.space, settings) for pool in cluster.pools.values()}
        self.since: dict[Node, int] = {}
        """In the order in which they were tried."""
        self.settled = True
        """Whether another look at the same cluster would try the same order, and so find the same nodes."""

    def update(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """The nodes that are unneeded now, the empty ones first."""
        most = min(self._most, len(self.since) + self._most_new)
        unneeded = list(islice((each for each in self.survey(snapshot) if isinstance(each, Unneeded)), most))
        since = {each.node: self.since.get(each.node, now) for each in unneeded}
        self.settled = list(since) == list(self.since)
        self.since = since
        return unneeded

    def survey(self, snapshot: Snapshot) -> Iterator[Unneeded | Unmovable]:
        """A verdict on each underused node of a pool that is above its min."""
        for node in snapshot.draining:
            # Pods on their way out will be back, and their room must not be promised twice.
            snapshot.place(self._reader.placed(ask for ask in node.asks if ask.job.spec.on_preempt == "requeue"))
        return self._find(*self._split(snapshot))

    def _split(self, snapshot: Snapshot) -> tuple[dict[Node, Bin], list[Bin]]:
        """The underused nodes of pools above their min, and all other ready nodes."""
        underused: dict[Node, Bin] = {}
        others: list[Bin] = []
        for pool, bins in snapshot.ready.items():
            rooms = {each.free for each in bins} if snapshot.sizes[pool] > pool.spec.min else ()
            ample = {free for free in rooms if fits(self.gauges[pool].least_free, free)}
            for each in bins:
                if each.free in ample and each.node:
                    underused[each.node] = each
                else:
                    others.append(each)
        return underused, others

    def _find(self, underused: dict[Node, Bin], others: list[Bin]) -> Iterator[Unneeded | Unmovable]:
        # Those found before go first, so that a newcomer does not take their room and break their run.
        order = dict.fromkeys([*filter(underused.__contains__, self.since), *underused])
        occupied: list[tuple[Node, Vector, int]] = []
        for node in order:
            each = underused[node]
            if each.added or not self._reader.all_expendable(node.asks):
                occupied.append((node, each.free, len(each.added)))
            else:
                yield Unneeded(node, each.free, 0)
        relocation = Relocation(others + [underused[node] for node, _, _ in reversed(occupied)])
        for node, free, expected in occupied:
            source = underused[node]
            pods = self._reader.placed(node.asks)
            add(pods, source.added[:expected])
            asks = asks_in(pods)
            add(pods, source.added[expected:])  # The pods of nodes tried earlier have to move on too.
            may_go = all(pod.safe_to_evict for pod in pods) and not self._reader.out_of_budget(node.asks)
            yield Unneeded(node, free, asks) if may_go and relocation.vacate(source, pods) else Unmovable(node, may_go)
