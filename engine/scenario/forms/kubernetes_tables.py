"""Placement rules in a few words, and the tables of named nodes, namespaces, budgets and quotas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ...notation.label_selectors import parse_selector, selects
from ...notation.phrases import some_of
from ...notation.quantities import describe_resources
from ..model.cluster import Pool
from ..model.pods import HOSTNAME, ZONE, PodAffinityTerm
from ..model.scenario import Scenario
from ..model.workload import Job

_DOMAINS = {ZONE: "zone", HOSTNAME: "node"}
_Row = dict[str, object]


def rules_in_words(job: Job) -> Iterator[str]:
    """Where a job's pods may run, such as `spread by zone` or `one per node`."""
    if job.node_name:
        yield f"pinned to {job.node_name}"
    if job.label_selector:
        yield f"on {labels_in_words(job.label_selector)}"
    if required := [term.selector for term in job.node_affinity if term.weight is None]:
        yield f"on {' or '.join(required)}"
    yield from (f"prefers {term.selector}" for term in job.node_affinity if term.weight is not None)
    for spread in job.topology_spread:
        softly = " if possible" if spread.when_unsatisfiable == "ScheduleAnyway" else ""
        yield f"spread by {_domain(spread.topology_key)}{softly}"
    yield from (_term(term, "together in one {}", "in a {} with {}") for term in job.pod_affinity)
    yield from (_term(term, "one per {}", "in no {} with {}") for term in job.pod_anti_affinity)
    for words, values in (("tolerates", job.tolerations), ("host port", job.host_ports)):
        if values:
            yield f"{words} {some_of(values, 2)}"
    if job.scheduling_gates:
        yield "gated"
    if job.other_scheduler:
        yield f"left to {job.other_scheduler}"


def _term(term: PodAffinityTerm, own: str, others: str) -> str:
    words = own if term.selector is None else others
    return words.format(_domain(term.topology_key), term.selector) + (" if possible" if term.weight else "")


def _domain(key: str) -> str:
    return _DOMAINS.get(key, key)


def labels_in_words(labels: Mapping[str, str]) -> str:
    return some_of((f"{key}={value}" for key, value in labels.items()), 3)


def node_rows(pool: Pool) -> list[_Row]:
    return [
        {
            "Node": node.name,
            "Zone": node.labels.get(ZONE) or pool.labels.get(ZONE, ""),
            "Cordoned": "yes" if node.unschedulable else "",
            "Taints": ", ".join(node.taints),
            "Machine type": node.machine_type or pool.machine_type or "",
            "Other labels": labels_in_words({key: each for key, each in node.labels.items() if key not in _DOMAINS}),
        }
        for node in pool.nodes
    ]


def budget_rows(scenario: Scenario) -> list[_Row]:
    jobs, rows = _by_namespace(scenario), list[_Row]()
    for budget in scenario.disruption_budgets:
        selector = parse_selector(budget.selector)
        limits = {"at least {} available": budget.min_available, "at most {} unavailable": budget.max_unavailable}
        rows.append(
            {
                "Budget": budget.name,
                "Namespace": budget.namespace,
                "Pod selector": budget.selector,
                "Requires": "".join(words.format(limit) for words, limit in limits.items() if limit is not None),
                "Selects": _names(job for job in jobs.get(budget.namespace, ()) if selects(selector, job.labels)),
            }
        )
    return rows


def quota_rows(scenario: Scenario) -> list[_Row]:
    jobs = _by_namespace(scenario)
    return [
        {
            "Quota": quota.name,
            "Namespace": quota.namespace,
            "Hard limits": describe_resources(quota.hard) if quota.hard else "none",
            "Applies to": _names(jobs.get(quota.namespace, ())),
        }
        for quota in scenario.resource_quotas
    ]


def namespace_rows(scenario: Scenario) -> list[_Row]:
    jobs, quotas = _by_namespace(scenario), defaultdict(list)
    for quota in (quota for quota in scenario.resource_quotas if quota.hard):
        quotas[quota.namespace].append(describe_resources(quota.hard))
    return [
        {"Namespace": name, "Quota": "; ".join(quotas.get(name, ["none"])), "Jobs": _names(jobs.get(name, ()))}
        for name in sorted({*jobs, *quotas})
    ]


def priority_rows(scenario: Scenario) -> list[_Row]:
    jobs = defaultdict(list)
    for job in scenario.jobs:
        jobs[job.priority].append(job)
    return [{"Priority": priority, "Jobs": _names(jobs[priority])} for priority in sorted(jobs, reverse=True)]


def _by_namespace(scenario: Scenario) -> dict[str, list[Job]]:
    jobs: dict[str, list[Job]] = {}
    for job in scenario.jobs:
        jobs.setdefault(job.namespace, []).append(job)
    return jobs


def _names(jobs: Iterable[Job]) -> str:
    return some_of((job.name for job in jobs), 3) or "no job"
