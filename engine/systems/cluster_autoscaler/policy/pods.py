"""The pods that Cluster Autoscaler takes into account, which are all but the expendable ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ....kubernetes.pods import Pod, PodCounts, PodReader
from ....simulation.policies import Demand
from ....simulation.state import Ask, Cluster, JobState
from ..settings import ClusterAutoscalerJobSettings, ClusterAutoscalerSettings


class PodLister:
    def __init__(self, cluster: Cluster) -> None:
        jobs = cluster.jobs.values()
        self.cutoff = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler).expendable_pods_priority_cutoff
        self.expendable = frozenset(job for job in jobs if job.spec.priority < self.cutoff)
        self.unsafe_to_evict = {job for job in jobs if not ClusterAutoscalerJobSettings.of(job.spec).safe_to_evict}
        self._reader = PodReader(cluster, equivalence=lambda job: (job.shape, job in self.unsafe_to_evict))

    def pending(self, demand: Sequence[Demand]) -> Iterator[tuple[JobState, Pod, int]]:
        return self._reader.pending([each for each in demand if each.job not in self.expendable])

    def running(self, asks: Iterable[Ask]) -> PodCounts:
        """The asks must all be on one node. Pods of strict placement groups come last."""
        if self.expendable:
            asks = [ask for ask in asks if ask.job not in self.expendable]
        if strict := self._reader.strict_group_jobs:
            asks = sorted(asks, key=lambda ask: ask.job in strict)
        return self._reader.running(asks)

    def jobs_out_of_budget(self, asks: Iterable[Ask]) -> list[JobState]:
        """The jobs of these asks whose pod disruption budget allows no eviction now."""
        jobs = dict.fromkeys(ask.job for ask in asks if ask.job.spec.max_unavailable is not None)
        return [job for job in jobs if job not in self.expendable and job.disruptions_allowed() < 1]

    def are_all_expendable(self, asks: Collection[Ask]) -> bool:
        return all(ask.job in self.expendable for ask in asks) if self.expendable else not asks
