"""PodDisruptionBudgets: the one place that says how many pods may be disrupted, for preemption and for drains."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..notation.label_selectors import EVERYTHING, parse_selector, selects
from ..scenario.model.namespaces import PodDisruptionBudget, in_pods
from ..simulation.cluster import Cluster
from ..simulation.state import Ask, JobState
from .reasons import PodBudget, SelectorBudget, SeveralBudgets

BudgetReason = PodBudget | SelectorBudget | SeveralBudgets


@dataclass(eq=False)
class Budget:
    """A PodDisruptionBudget with the jobs that it selects."""

    spec: PodDisruptionBudget | None
    """None for a job's own `max_unavailable`."""
    jobs: tuple[JobState, ...] = field(repr=False)

    @property
    def unscalable_job(self) -> JobState | None:
        """maxUnavailable and percentages need the owners' replicas, which a Job or a DaemonSet does not have."""
        if self.spec is None or not _needs_replicas(self.spec):
            return None
        return next((job for job in self.jobs if job.spec.controller in ("Job", "DaemonSet") and job.asks), None)

    def healthy(self) -> int:
        return sum(ask.is_ready for job in self.jobs for ask in job.asks if not ask.placeholder)

    def desired_healthy(self) -> int | None:
        """None if Kubernetes cannot work it out, and so allows no disruption."""
        if self.spec is None:
            return sum(map(_replicas, self.jobs)) - (self.jobs[0].spec.max_unavailable or 0)
        if not _needs_replicas(self.spec):
            return None if self.spec.min_available is None else int(self.spec.min_available)
        replicas = sum(_replicas(job) for job in self.jobs if job.spec.controller or job.spec.on_preempt == "requeue")
        if not replicas or self.unscalable_job:
            return None
        if self.spec.max_unavailable is not None:
            return max(replicas - in_pods(self.spec.max_unavailable, replicas), 0)
        return in_pods(self.spec.min_available or "0", replicas)

    def spare(self) -> int:
        """The healthy pods beyond those that must stay. It is negative while too few are healthy."""
        desired = self.desired_healthy()
        return 0 if desired is None else self.healthy() - desired

    def reason(self, evicted: int = 0) -> PodBudget | SelectorBudget:
        """`evicted` counts the evictions that have been decided, and not yet carried out."""
        if (spec := self.spec) is None:
            return PodBudget(self.jobs[0].spec.name, self.jobs[0].spec.max_unavailable or 0)
        limits = spec.min_available, spec.max_unavailable
        unscalable = job.spec.name if (job := self.unscalable_job) else None
        healthy = self.healthy() - evicted
        return SelectorBudget(spec.name, spec.namespace, *limits, healthy, self.desired_healthy(), unscalable)


class DisruptionBudgets:
    def __init__(self, cluster: Cluster) -> None:
        limited = (job for job in cluster.jobs.values() if job.spec.max_unavailable is not None and job.listed is job)
        own = (Budget(None, job.with_variants()) for job in limited)
        self.all = (*own, *_by_selector(cluster))
        self._of: dict[JobState, tuple[Budget, ...]] = {}
        for budget in self.all:
            for job in budget.jobs:
                self._of[job] = (*self._of.get(job, ()), budget)

    def of(self, job: JobState) -> tuple[Budget, ...]:
        return self._of.get(job, ())

    def covering(self, ask: Ask) -> tuple[Budget, ...]:
        """A gang's placeholder has labels of its own, so no budget selects it."""
        return () if ask.placeholder else self._of.get(ask.job, ())

    def allowance(self) -> "Allowance":
        return Allowance(self)


class Allowance:
    """What the budgets allow as the cluster stands. Use one for a pass, or a search, and then throw it away."""

    def __init__(self, budgets: DisruptionBudgets) -> None:
        self._budgets = budgets
        self._spare: dict[Budget, int] = {}

    def left(self, budget: Budget) -> int:
        """The budget's `disruptionsAllowed`, less the evictions made here."""
        if budget not in self._spare:
            self._spare[budget] = budget.spare()
        return max(self._spare[budget], 0)

    def blocking(self, asks: Iterable[Ask]) -> list[Budget]:
        """The budgets of these pods that allow no disruption now."""
        budgets = dict.fromkeys(budget for ask in asks for budget in self._budgets.covering(ask))
        return [budget for budget in budgets if not self.left(budget)]

    def evict(self, ask: Ask) -> Budget | None:
        """The Eviction API. Returns the budget that refuses, or else takes the eviction from the pod's budgets."""
        budgets = self._budgets.covering(ask)
        if ask.leaving or ask.starting or not budgets:  # A pod that is still in the phase Pending can always go.
            return None
        if self.has_several(ask):
            return budgets[-1]
        if refusing := next((budget for budget in budgets if not self.left(budget)), None):
            return refusing
        for budget in budgets:
            self._spare[budget] -= 1
        return None

    def covering(self, ask: Ask) -> tuple[Budget, ...]:
        return self._budgets.covering(ask)

    def has_several(self, ask: Ask) -> bool:
        """Kubernetes refuses to evict a pod that more than one PodDisruptionBudget selects, whatever they allow."""
        return sum(budget.spec is not None for budget in self._budgets.covering(ask)) > 1

    def reason(self, ask: Ask, budget: Budget) -> BudgetReason:
        """Why `evict` returned that budget."""
        if not self.has_several(ask):
            return budget.reason(evicted=budget.spare() - self._spare.get(budget, budget.spare()))
        names = tuple(each.spec.name for each in self._budgets.covering(ask) if each.spec)
        return SeveralBudgets(ask.job.spec.name, names)

    def violating(self, asks: Iterable[Ask]) -> set[Ask]:
        """Those that would break a budget if all went in this order. Nothing is taken, so each call starts afresh.

        To preemption, unlike the Eviction API, an empty selector selects no pods.
        """
        used, found = Counter[Budget](), set()
        for ask in asks:
            for budget in self._budgets.covering(ask):
                if budget.spec and budget.spec.selector == EVERYTHING:
                    continue
                used[budget] += 1
                if used[budget] > self.left(budget):
                    found.add(ask)
        return found


def _needs_replicas(spec: PodDisruptionBudget) -> bool:
    return spec.max_unavailable is not None or (spec.min_available or "").endswith("%")


def _replicas(job: JobState) -> int:
    """A Deployment or a Job has already replaced a pod that is terminating, so that pod is not one of its replicas."""
    spec = job.spec
    replaces_at_once = spec.controller == "Deployment" or (spec.controller == "Job" and not spec.pod_failure_policy)
    return len(job.uncreated) + sum(not (ask.placeholder or (ask.leaving and replaces_at_once)) for ask in job.asks)


def _by_selector(cluster: Cluster) -> Iterator[Budget]:
    if not (specs := cluster.scenario.disruption_budgets):
        return
    index: dict[tuple[str, ...], list[JobState]] = defaultdict(list)
    for job in cluster.jobs.values():
        for label in ((), *job.spec.labels.items()):
            index[job.spec.namespace, *label].append(job)
    for spec in specs:
        selector = parse_selector(spec.selector)
        labels = [(each.key, *each.values) for each in selector if each.operator == "In" and len(each.values) == 1]
        candidates = min((index.get((spec.namespace, *label), []) for label in ((), *labels)), key=len)
        if jobs := tuple(job for job in candidates if selects(selector, job.spec.labels)):
            yield Budget(spec, jobs)
