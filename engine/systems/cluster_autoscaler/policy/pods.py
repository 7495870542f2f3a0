"""Asks as Cluster Autoscaler sees them: pods, counted by kind."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ....simulation.placement_groups import WaitingGroups
from ....simulation.policies import Demand
from ....simulation.state import Application, Ask, Cluster, JobState, Shape
from ....simulation.vectors import times


class Pod(NamedTuple):
    shape: Shape
    safe_to_evict: bool
    asks: int = 1
    """More than one if it stands for the bundles of a STRICT_PACK group."""
    apart: Application | None = None
    """The STRICT_SPREAD group, no two of whose pods share a node."""


Pods = dict[Pod, int]


def asks_in(pods: Pods) -> int:
    return sum(pod.asks * count for pod, count in pods.items())


def add(pods: Pods, more: Iterable[tuple[Pod, int]]) -> None:
    for pod, count in more:
        pods[pod] = pods.get(pod, 0) + count


class PodReader:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        jobs = cluster.jobs.values()
        cutoff = cluster.scenario.autoscaler.expendable_pods_priority_cutoff
        self.expendable = frozenset(job for job in jobs if job.spec.priority < cutoff)
        self._plain = {job: Pod(job.shape, job.spec.safe_to_evict) for job in jobs}
        has_groups = cluster.scenario.scheduler_kind == "ray"
        self._strict = frozenset(
            job for job in jobs if has_groups and job.spec.placement_group in ("STRICT_PACK", "STRICT_SPREAD")
        )

    def pending(self, demand: Sequence[Demand]) -> Iterator[tuple[JobState, Pod, int]]:
        """The demand, without the expendable pods."""
        groups = WaitingGroups()
        for each in demand:
            job = each.job
            if job in self.expendable or not each.count:
                continue
            if job in self._strict:
                yield job, *self._group(job, groups.next_of(job), each.count)
            else:
                yield job, self._plain[job], each.count

    def placed(self, asks: Iterable[Ask]) -> Pods:
        """The asks of one node, without the expendable pods."""
        pods: Pods = {}
        bundles: list[tuple[JobState, Application]] = []
        for ask in asks:
            job = ask.job
            if job in self.expendable:
                continue
            if job in self._strict:
                bundles.append((job, ask.application))
            else:
                pod = self._plain[job]
                pods[pod] = pods.get(pod, 0) + 1
        if bundles:
            add(pods, (self._group(job, group, count) for (job, group), count in Counter(bundles).items()))
        return pods

    def out_of_budget(self, asks: Iterable[Ask]) -> list[JobState]:
        """The jobs among them whose pod disruption budget allows no eviction now."""
        jobs = dict.fromkeys(ask.job for ask in asks if ask.job.spec.max_unavailable is not None)
        return [job for job in jobs if job not in self.expendable and job.disruptions_allowed() < 1]

    def all_expendable(self, asks: Collection[Ask]) -> bool:
        """True of no asks at all."""
        return all(ask.job in self.expendable for ask in asks) if self.expendable else not asks

    def _group(self, job: JobState, application: Application, bundles: int) -> tuple[Pod, int]:
        pod = self._plain[job]
        if job.spec.placement_group == "STRICT_SPREAD":
            return pod._replace(apart=application), bundles
        summed = self._cluster.shape(times(job.shape.amounts, bundles), job.shape.selector, job.shape.tolerations)
        return pod._replace(shape=summed, asks=bundles), 1
