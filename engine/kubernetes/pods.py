"""Reads the simulation's asks as pods. Equal pods are counted and not listed, so that they are judged once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..registry import Feature
from ..simulation.cluster import Cluster
from ..simulation.policies import Demand
from ..simulation.state import Application, Ask, JobState, Shape
from ..simulation.vectors import times
from .pod_rules import PodRules, RuleBook

PlacementGroup = tuple[JobState, Application]


@dataclass(frozen=True, slots=True, eq=False)
class Pod:
    """Equal pods share one object, so it can key a dict cheaply."""

    job: JobState
    """Its job, or the first of the jobs whose pods the reader takes to be equivalent."""
    shape: Shape
    asks: int
    """The asks that it stands for: one, or all the bundles of a STRICT_PACK placement group."""
    spread_group: PlacementGroup | None
    """Its STRICT_SPREAD placement group, if it has one. No two pods of the group may share a node."""
    rules: PodRules


PodCounts = dict[Pod, int]


def count_pods(pods: Iterable[tuple[Pod, int]]) -> PodCounts:
    counts: PodCounts = {}
    for pod, count in pods:
        counts[pod] = counts.get(pod, 0) + count
    return counts


def count_asks(pods: PodCounts) -> int:
    return sum(pod.asks * count for pod, count in pods.items())


def _waiting_groups(job: JobState) -> Iterator[Application]:
    """A repeating job has one demand for each of its waiting placement groups, in this order."""
    yield from dict.fromkeys(ask.application for ask in job.asks if ask.node is None)
    while True:  # Demand that is reported late may be of a group that has started since.
        yield Application(job.spec.name, job.spec.queue, (job,), None)


class PodReader:
    def __init__(self, cluster: Cluster, equivalence: Callable[[JobState], Hashable] = lambda job: job) -> None:
        """Jobs with the same shape and `equivalence` have the same pods, unless a rule about pods involves them."""
        self._cluster = cluster
        self.rules = RuleBook(cluster)
        self._pod = cache(self._new_pod)
        jobs = cluster.jobs.values()
        first_jobs: dict[Hashable, JobState] = {}

        def first_like(job: JobState) -> JobState:
            return job if self.rules.is_involved(job) else first_jobs.setdefault((equivalence(job), job.shape), job)

        self._job_pods = {job: self._pod(first_like(job), job.shape, 1, None) for job in jobs}
        has_groups = cluster.scenario.has(Feature.PLACEMENT_GROUPS)
        self.strict_group_jobs = frozenset(
            job for job in jobs if has_groups and job.spec.placement_group in ("STRICT_PACK", "STRICT_SPREAD")
        )

    def pending(self, demand: Sequence[Demand]) -> Iterator[tuple[JobState, Pod, int]]:
        groups: dict[JobState, Iterator[Application]] = {}
        for each in demand:
            if each.count:
                is_strict = each.job in self.strict_group_jobs
                group = next(groups.setdefault(each.job, _waiting_groups(each.job))) if is_strict else None
                yield each.job, *self._as_pods(each.job, group, each.count)

    def running(self, asks: Iterable[Ask]) -> PodCounts:
        """The asks must all be on one node."""
        if not self.strict_group_jobs:  # The usual case, which is worth a shortcut.
            return count_pods([(self._job_pods[ask.job], 1) for ask in asks])
        counts = Counter((ask.job, ask.application) for ask in asks)
        return count_pods(self._as_pods(job, application, count) for (job, application), count in counts.items())

    def _as_pods(self, job: JobState, application: Application | None, asks: int) -> tuple[Pod, int]:
        pod, shape = self._job_pods[job], job.shape
        if application is None or job not in self.strict_group_jobs:
            return pod, asks
        if job.spec.placement_group == "STRICT_SPREAD":
            return self._pod(pod.job, shape, 1, (job, application)), asks
        summed = self._cluster.resized(shape, times(shape.amounts, asks))
        return self._pod(pod.job, summed, asks, None), 1

    def _new_pod(self, job: JobState, shape: Shape, asks: int, spread_group: PlacementGroup | None) -> Pod:
        return Pod(job, shape, asks, spread_group, self.rules.of(job))
