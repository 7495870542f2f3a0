"""The pods that Cluster Autoscaler takes into account, which are all but the expendable ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ....kubernetes.pods import Pod, PodCounts, PodReader
from ....simulation.cluster import Cluster
from ....simulation.policies import Demand
from ....simulation.state import Ask, JobState
from ..settings import ClusterAutoscalerSettings
from .drainability import Drainability


class PodLister:
    def __init__(self, cluster: Cluster) -> None:
        jobs = cluster.jobs.values()
        self.cutoff = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler).expendable_pods_priority_cutoff
        self.expendable = frozenset(job for job in jobs if job.spec.priority < self.cutoff)
        self._never_moved = self.expendable.union(job for job in jobs if job.is_daemon)
        self.drainability = Drainability(cluster)
        self._reader = PodReader(cluster, equivalence=self.drainability.blocks_when_new)
        self.rules = self._reader.rules

    def pending(self, demand: Sequence[Demand]) -> Iterator[tuple[JobState, Pod, int]]:
        return self._reader.pending([each for each in demand if each.job not in self.expendable])

    def to_move(self, asks: Collection[Ask]) -> Collection[Ask]:
        """Those that need another node if theirs is removed: all but expendable pods and DaemonSets' pods."""
        return [ask for ask in asks if ask.job not in self._never_moved] if self._never_moved else asks

    def as_pods(self, asks: Iterable[Ask]) -> PodCounts:
        """The asks must all be on one node. Pods of strict placement groups come last."""
        if strict := self._reader.strict_group_jobs:
            asks = sorted(asks, key=lambda ask: ask.job in strict)
        return self._reader.running(asks)
