"""The pods that Cluster Autoscaler does not evict, and that therefore keep their node."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from ....kubernetes.budgets import Budget, DisruptionBudgets
from ....kubernetes.reasons import DoNotDisrupt
from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.cluster import Cluster
from ....simulation.reasons import Reason
from ....simulation.state import Ask, JobState
from ..reasons import BudgetPromised, HasLocalStorage, NotReplicated, SystemPod
from ..settings import SYSTEM_NAMESPACE, ClusterAutoscalerJobSettings, ClusterAutoscalerSettings


class Drainability:
    """The rules apply in the source's order, and the first that allows an eviction overrules those after it."""

    def __init__(self, cluster: Cluster) -> None:
        self._settings = settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self.budgets = DisruptionBudgets(cluster)
        jobs = [job for job in cluster.jobs.values() if not job.is_daemon]
        self._always = {job for job in jobs if _own(job).safe_to_evict and _own(job).marked_safe_to_evict}
        judged = [job for job in jobs if job not in self._always]
        self._not_replicated = {job: reason for job in judged if (reason := self._why_not_replicated(job))}
        self._system = [
            job
            for job in (judged if settings.skip_nodes_with_system_pods else ())
            if job.spec.namespace == SYSTEM_NAMESPACE and not self.budgets.of(job)
        ]
        self._marked = {job: reasons for job in judged if (reasons := tuple(self._why_marked(job)))}
        self._blocking = {*self._not_replicated, *self._system, *self._marked}
        self._is_system = frozenset(self._system).__contains__

    def _why_not_replicated(self, job: JobState) -> NotReplicated | None:
        owner = _own(job).owned_by
        if owner == "nothing" or (owner == "custom" and self._settings.skip_nodes_with_custom_controller_pods):
            return NotReplicated(job.spec.name, has_custom_controller=owner == "custom")
        return None

    def _why_marked(self, job: JobState) -> Iterator[Reason]:
        if not _own(job).safe_to_evict:
            yield DoNotDisrupt(job.spec.name, f"jobs[{job.spec.name}].safe_to_evict")
        if _own(job).local_storage and self._settings.skip_nodes_with_local_storage:
            yield HasLocalStorage(job.spec.name)

    def blocks_when_new(self, job: JobState) -> bool:
        """Whether a pod of the job that is yet to be placed would keep its node, whatever the budgets allow."""
        return job in self._blocking

    def blockers(self, asks: Iterable[Ask], remaining: "RemainingBudgets", now: int) -> list[Reason]:
        """Every reason why these pods, which are on one node, may not all be evicted."""
        if not (self._blocking or self.budgets.all):
            return []
        return list(dict.fromkeys(reason for ask in asks for reason in self._of_ask(ask, remaining, now)))

    def _of_ask(self, ask: Ask, remaining: "RemainingBudgets", now: int) -> Iterator[Reason]:
        if (job := ask.job) in self._always:
            return
        if job in self._not_replicated:
            yield self._not_replicated[job]
        if self._is_system(job):
            if (until := self._blocks_until(ask)) is not None and now >= until:
                return
            yield SystemPod(job.spec.name, None if until is None else until / TICKS_PER_SECOND)
        yield from self._marked.get(job, ())
        yield from filter(None, map(remaining.why_spent, self.budgets.covering(ask)))

    def _blocks_until(self, ask: Ask) -> int | None:
        if isinstance(timeout := self._settings.blocking_system_pod_timeout, str):
            return None
        age = 0 if ask.created_at else _own(ask.job).pod_age
        return ask.created_at + ticks(timeout) - ticks(age)

    def wakes(self, now: int) -> Iterator[int]:
        times = (self._blocks_until(ask) for job in self._system for ask in job.asks if ask.node)
        return (time for time in times if time is not None and time > now)


class RemainingBudgets:
    """What the budgets allow in one pass. Each unneeded node is charged for its pods, so that nodes share a budget."""

    def __init__(self, budgets: DisruptionBudgets) -> None:
        self._budgets = budgets
        self._allowance = budgets.allowance()
        self._charged = Counter[Budget]()

    def charge(self, asks: Collection[Ask]) -> None:
        if self._budgets.all:
            self._charged.update(budget for ask in asks for budget in self._budgets.covering(ask))

    def why_spent(self, budget: Budget) -> Reason | None:
        if not (allowed := self._allowance.left(budget)):
            return budget.reason()
        if allowed > self._charged[budget]:
            return None
        name = f"{budget.spec.namespace}/{budget.spec.name}" if budget.spec else ""
        return BudgetPromised(name, budget.jobs[0].spec.name, allowed)


def _own(job: JobState) -> ClusterAutoscalerJobSettings:
    return ClusterAutoscalerJobSettings.of(job.spec)
