"""Notes on selectors of pods that match nothing, and on disruption budgets that allow no disruption."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from ...notation.errors import Problem
from ...notation.label_selectors import EVERYTHING, parse_selector, selects
from ...notation.phrases import counted
from ...registry import Feature
from ..model.actions import Resize
from ..model.namespaces import PodDisruptionBudget, in_pods
from ..model.near_misses import KnownLabels
from ..model.scenario import Scenario
from ..model.workload import Job

_MOST_OF_A_KIND = 3


class _Pods:
    def __init__(self, scenario: Scenario) -> None:
        self._jobs: dict[str, list[Job]] = {EVERYTHING: list(scenario.jobs)}
        for job in scenario.jobs:
            self._jobs.setdefault(job.namespace, []).append(job)
        self._labels = cache(lambda namespaces: KnownLabels(job.labels for job in self.within(namespaces)))

    def within(self, namespaces: Iterable[str]) -> Iterator[Job]:
        return chain.from_iterable(self._jobs.get(name, ()) for name in namespaces)

    def none_has(self, selector: str | None, namespaces: tuple[str, ...]) -> str | None:
        """Sentences on the part of the selector that no pod satisfies, if there is one."""
        where = "any namespace" if EVERYTHING in namespaces else f"namespace {' or '.join(namespaces)}"
        unmatched = self._labels(namespaces).unmatched(parse_selector(selector)) if selector else ()
        return unmatched[0].in_words(f"No pod in {where}") if unmatched else None


def pod_notes(scenario: Scenario) -> Iterator[Problem]:
    if scenario.has(Feature.PODS):
        pods = _Pods(scenario)
        for found in (_idle_rules(scenario, pods), _idle_budgets(scenario, pods), _rigid_budgets(scenario, pods)):
            yield from islice(found, _MOST_OF_A_KIND)


def _idle_rules(scenario: Scenario, pods: _Pods) -> Iterator[Problem]:
    """An anti-affinity to pods that are not there is usual, so it gets no note."""
    for job in scenario.jobs:
        for index, spread in enumerate(job.topology_spread):
            if lack := pods.none_has(spread.selector, (job.namespace,)):
                path = f"jobs[{job.name}].topology_spread[{index}].selector"
                yield Problem(path, f"This constraint counts no pods, so it spreads nothing. {lack}")
        for index, term in enumerate(job.pod_affinity):
            if term.weight is None and (lack := pods.none_has(term.selector, term.namespaces or (job.namespace,))):
                path = f"jobs[{job.name}].pod_affinity[{index}].selector"
                yield Problem(path, f"This affinity can never be met, so the scheduler places none of the pods. {lack}")


def _idle_budgets(scenario: Scenario, pods: _Pods) -> Iterator[Problem]:
    for index, budget in enumerate(scenario.disruption_budgets):
        if lack := pods.none_has(budget.selector, (budget.namespace,)):
            yield Problem(f"disruption_budgets[{index}].selector", f"Budget {budget.name} protects nothing. {lack}")


def _rigid_budgets(scenario: Scenario, pods: _Pods) -> Iterator[Problem]:
    resized = {action.job for action in scenario.actions if isinstance(action, Resize)}
    for index, budget in enumerate(scenario.disruption_budgets if scenario.has(Feature.KUBERNETES_NODES) else ()):
        selector = parse_selector(budget.selector)
        jobs = [job for job in pods.within([budget.namespace]) if selects(selector, job.labels)]
        vary = any(job.repeat or job.name in resized or job.controller == "DaemonSet" for job in jobs)
        if jobs and (why := _allows_nothing(budget, None if vary else sum(job.count for job in jobs))):
            field = "max_unavailable" if budget.min_available is None else "min_available"
            yield Problem(
                f"disruption_budgets[{index}].{field}",
                f"Budget {budget.name} never allows an eviction, because {why}. {scenario.autoscaler.title} cannot "
                "drain a node that runs one of its pods.",
            )


def _allows_nothing(budget: PodDisruptionBudget, replicas: int | None) -> str | None:
    if budget.max_unavailable in ("0", "0%") or budget.min_available == "100%":
        return "it lets no pod be unavailable"
    if replicas and budget.min_available and in_pods(budget.min_available, replicas) >= replicas:
        return f"it selects {counted(replicas, 'pod')} and has a minAvailable of {budget.min_available}"
    return None
