"""Which nodes the cluster could do without, and since when."""

from dataclasses import dataclass

from ...simulation.state import Cluster, Node
from ...simulation.vectors import Vector, fits
from .packing import Bin
from .pods import PodReader, Pods, add
from .relocation import Relocation
from .snapshot import Snapshot
from .utilisation import Gauge


@dataclass(slots=True)
class Candidate:
    node: Node
    bin: Bin
    free: Vector
    """Before any other candidate's pods were moved onto it."""
    pods: Pods
    """Its own, and the pending ones that this pass expects it to take."""


class UnneededNodes:
    def __init__(self, cluster: Cluster, reader: PodReader) -> None:
        self._reader = reader
        self.gauges = {pool: Gauge(pool, cluster.space, cluster.scenario.autoscaler) for pool in cluster.pools.values()}
        self.since: dict[Node, int] = {}
        """In the order in which they were tried."""
        self.settled = True
        """Whether another look at the same cluster would try the same order, and so find the same nodes."""

    def update(self, snapshot: Snapshot, now: int) -> list[Candidate]:
        """The nodes that are unneeded now, the empty ones first."""
        for node in snapshot.draining:
            # Pods on their way out will be back, and their room must not be promised twice.
            snapshot.place(self._reader.placed(ask for ask in node.asks if ask.job.spec.on_preempt == "requeue"))
        candidates, others = self._split(snapshot)
        # Those found before go first, so that a newcomer does not take their room and break their run.
        rank = {node: position for position, node in enumerate(self.since)}
        candidates.sort(key=lambda candidate: (bool(candidate.pods), rank.get(candidate.node, len(rank))))
        relocation = Relocation(others + [candidate.bin for candidate in reversed(candidates)])
        unneeded = [candidate for candidate in candidates if self._can_go(candidate, relocation)]
        since = {candidate.node: self.since.get(candidate.node, now) for candidate in unneeded}
        self.settled = list(since) == list(self.since)
        self.since = since
        return unneeded

    def _split(self, snapshot: Snapshot) -> tuple[list[Candidate], list[Bin]]:
        """The underused nodes of pools above their min, and all other ready nodes."""
        candidates: list[Candidate] = []
        others: list[Bin] = []
        for pool, bins in snapshot.ready.items():
            if snapshot.sizes[pool] <= pool.spec.min:
                others += bins
                continue
            least_free = self.gauges[pool].least_free
            underused = {free for free in {each.free for each in bins} if fits(least_free, free)}
            for each in bins:
                if each.free in underused and each.node:
                    pods = self._reader.placed(each.node.asks)
                    add(pods, each.added)
                    candidates.append(Candidate(each.node, each, each.free, pods))
                else:
                    others.append(each)
        return candidates, others

    def _can_go(self, candidate: Candidate, relocation: Relocation) -> bool:
        pods = candidate.pods
        if not all(pod.safe_to_evict for pod in pods):
            return False
        if candidate.bin.added:  # The pods of nodes tried earlier have to move on too.
            pods = self._reader.placed(candidate.node.asks)
            add(pods, candidate.bin.added)
        return relocation.vacate(candidate.bin, pods)
