"""What Kueue's webhooks and its check of the Configuration refuse, and what a scenario needs to describe Kueue."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from math import prod
from typing import get_args

from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, quote, suggest
from ...notation.limits import MAX_ASKS, TO_RAISE
from ...notation.phrases import listed
from ...notation.quantities import describe_amount
from ...scenario.checks.rules import Rules
from ...scenario.model.child_clusters import SECTION, operator
from ...scenario.model.children import children_of
from ...scenario.model.queues import ROOT, Queue, lineage
from ...scenario.model.scenario import Scenario
from .queue_tree import cluster_queues, cohort_of, cohorts, is_managed, resource_groups, stated_quotas
from .settings import QUOTA_FIELDS, KueueJobSettings, KueueQueueSettings, KueueSettings, PreemptionStrategy

_STRATEGIES = get_args(PreemptionStrategy)
_MOST_GROUPS, _MOST_FLAVORS_IN_GROUP, _LEAST_WEIGHT = 16, 64, 1e-9


class KueueRules(Rules):
    def admission_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        if scenario.scheduler_kind != (usual := scenario.admission.policy.usual_scheduler):
            message = f"Kueue is modelled in front of {usual}, not {scenario.placement.title}."
            yield ("scheduler", "kind"), f"{message} Write {usual} here, or set admission.kind to none."
            return
        yield from (
            (("admission", *where), text) for where, text in _own_problems(KueueSettings.of(scenario.admission))
        )
        above = cohorts(scenario.scheduler.queues)
        found = [
            (("scheduler", "queues", index, *where), text)
            for index, queue in enumerate(scenario.scheduler.queues)
            for where, text in queue_problems(queue, above)
        ]
        yield from found or _change_problems(scenario, above)
        yield from _repeated_local_queues(scenario)
        yield from _job_problems(scenario, above)
        yield from _child_cluster_problems(scenario)
        yield from _too_many_choices(scenario)


def _own_problems(settings: KueueSettings) -> Iterator[LocatedProblem]:
    for index, name in _repeats([flavor.name for flavor in settings.flavors]):
        yield ("flavors", index, "name"), f"{quote(name)} is used twice. Give each flavor its own name."
    if settings.preemption_strategies not in (_STRATEGIES, _STRATEGIES[:1], _STRATEGIES[1:]):
        yield ("preemption_strategies",), f"Kueue takes {' or '.join(_STRATEGIES)} alone, or both in that order."
    if settings.pods_ready_timeout == 0:
        yield ("pods_ready_timeout",), "No pod can be ready in no time. Use 1s or more, or never for no timeout."


def _repeats(names: Sequence[Hashable]) -> Iterator[tuple[int, object]]:
    first = {name: index for index, name in reversed(list(enumerate(names)))}
    return ((index, name) for index, name in enumerate(names) if first[name] != index)


def queue_problems(queue: Queue, cohort_paths: Collection[str]) -> Iterator[LocatedProblem]:
    """Each with its place within the queue."""
    own, path = KueueQueueSettings.of(queue), queue.path
    if path.partition(".")[0] != ROOT or "" in path.split("."):
        yield ("path",), f"{quote(path)} is not a queue path. Write it like root.COHORT.QUEUE, or root.QUEUE."
    elif path == ROOT and path not in cohort_paths and stated_quotas(queue):
        yield ("is_cohort",), "The root has quota, but is no cohort. Set this to true, or move the quota to a queue."
    if own.flavors and len(stated_quotas(queue)) > len(own.flavors):
        field = next(name for name in QUOTA_FIELDS if getattr(own, name))
        yield (field,), "This queue has its quota by flavor. Move this into one of its flavors."
        return
    yield from _quota_problems(queue, cohort_paths)
    yield from _group_problems(queue)
    if own.borrow_within_cohort != "Never" and own.reclaim_within_cohort == "Never":
        message = "Kueue refuses this while reclaim_within_cohort is Never. Set that to LowerPriority or Any."
        yield ("borrow_within_cohort",), message
    if own.flavor_preference and {own.when_can_borrow, own.when_can_preempt} != {"TryNextFlavor"}:
        message = "Kueue takes a preference only if when_can_borrow and when_can_preempt are both TryNextFlavor."
        yield ("flavor_preference",), f"{message} Set them so, or clear this."
    if 0 < own.weight <= _LEAST_WEIGHT:
        yield ("weight",), "Kueue refuses a weight as small as this. Use 0, or more than 0.000000001."


def _quota_problems(queue: Queue, cohort_paths: Collection[str]) -> Iterator[LocatedProblem]:
    for quota, where in stated_quotas(queue):
        if where and not quota.nominal_quota:
            yield (*where, "nominal_quota"), "The flavor covers no resource. Give one, such as {gpu: 8} or {gpu: 0}."
        for field in ("borrowing_limit", "lending_limit"):
            limit = getattr(quota, field)
            if limit and not cohort_of(queue.path, cohort_paths):
                message = f"{queue.path} is in no cohort, so it can neither borrow nor lend, and Kueue refuses this."
                yield (*where, field), f"{message} Clear it, or put the queue in a cohort, as in root.COHORT.QUEUE."
                continue
            for name in (name for name in limit if name not in quota.nominal_quota):
                yield (*where, field, name), f"There is no nominal quota of {name} here. Give one; it may be 0."
        for name, most in quota.lending_limit.items() if queue.path not in cohort_paths else ():
            if most > (nominal := quota.nominal_quota.get(name, most)):
                message = f"{describe_amount(most, name)} is above the nominal quota."
                yield (*where, "lending_limit", name), f"{message} Use {describe_amount(nominal, name)} or less."


def _group_problems(queue: Queue) -> Iterator[LocatedProblem]:
    flavors, groups = KueueQueueSettings.of(queue).flavors, resource_groups(queue)
    for index, name in _repeats([flavor.name for flavor in flavors]):
        yield ("flavors", index, "name"), f"The queue has the flavor {quote(name)} twice. Put all its quota in one."
    first_with: dict[str, int] = {}
    for index, flavor in enumerate(flavors):
        others = (flavors[first_with.setdefault(name, index)] for name in flavor.nominal_quota)
        if other := next((each for each in others if each.nominal_quota.keys() != flavor.nominal_quota.keys()), None):
            message = (
                f"{flavor.name} covers {listed(flavor.nominal_quota)}, and {other.name} covers "
                f"{listed(other.nominal_quota)}. Flavors that share a resource are one resource group, so give both "
                "the same resources; a quota may be 0."
            )
            yield ("flavors", index, "nominal_quota"), message
    if len(groups) > _MOST_GROUPS or any(len(group) > _MOST_FLAVORS_IN_GROUP for group in groups):
        message = f"Kueue takes at most {_MOST_GROUPS} resource groups, of {_MOST_FLAVORS_IN_GROUP} flavors each."
        yield ("flavors",), f"{message} Use fewer."


def _change_problems(scenario: Scenario, cohort_paths: Collection[str]) -> Iterator[LocatedProblem]:
    changed = list(scenario.queue_versions())[len(scenario.scheduler.queues) :]
    for (index, action), queue in zip(scenario.queue_changes(), changed, strict=True):
        for where, text in queue_problems(queue, cohort_paths):
            start = f"At {format_duration(action.at)} Kueue would refuse the {where[0]} of {queue.path}."
            yield ("actions", index), f"{start} {text}"
            return


def _repeated_local_queues(scenario: Scenario) -> Iterator[LocatedProblem]:
    places = [
        (("scheduler", "queues", index, "local_queues", number, "name"), local)
        for index, queue in enumerate(scenario.scheduler.queues)
        for number, local in enumerate(KueueQueueSettings.of(queue).local_queues)
    ]
    for position, _ in _repeats([(local.namespace, local.name) for _, local in places]):
        where, local = places[position]
        yield where, f"Namespace {local.namespace} has the LocalQueue {quote(local.name)} twice. Rename one."


def _job_problems(scenario: Scenario, cohort_paths: Collection[str]) -> Iterator[LocatedProblem]:
    queues, reported = cluster_queues(scenario), set[str]()
    for index, job in enumerate(scenario.jobs):
        if job.queue in queues or job.queue in reported:
            continue
        if above := next((path for path in lineage(job.queue) if path in queues), None):
            message = f"{above} is a ClusterQueue, so there is no queue below it. Write {above}."
        elif not is_managed(job, queues):
            continue
        elif job.queue == ROOT or job.queue in cohort_paths:
            message = f"{job.queue} is no ClusterQueue, because there are queues below it. {suggest(job.queue, queues)}"
        elif KueueJobSettings.of(job).local_queue:
            continue
        else:
            message = f"There is no ClusterQueue {quote(job.queue)}. {suggest(job.queue, queues)}"
            message += " Or add it to the scheduler's queues."
        reported.add(job.queue)
        yield ("jobs", index, "queue"), message


def _child_cluster_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    queues, children = cluster_queues(scenario), children_of(scenario).values()
    positions = {job.name: index for index, job in enumerate(scenario.jobs)} if children else {}
    for child in children:
        if not ((head := child.templates.get(child.pods.head)) and is_managed(head, queues)):
            continue
        is_elastic = any(KueueJobSettings.of(job).elastic for job in child.templates.values())
        if child.scenario.autoscaler.scales and not is_elastic:
            message = (
                f"Kueue refuses to create {child.name}, because it autoscales and is not elastic. Turn this on, which "
                'is the annotation kueue.x-k8s.io/elastic-job: "true", or turn its autoscaler off.'
            )
            yield ("jobs", positions[head.name], "elastic"), message
        if setting := operator().keeps_pods_after_its_job(child.entry):
            message = f"Kueue refuses to create {child.name}, because it does not shut down when finished."
            yield (SECTION, child.index, *setting), f"{message} Turn this on, which is shutdownAfterJobFinishes: true."


def _too_many_choices(scenario: Scenario) -> Iterator[LocatedProblem]:
    """A run prepares each job for every combination of flavors that it could get."""
    if any(flavor.node_labels or flavor.tolerations for flavor in KueueSettings.of(scenario.admission).flavors):
        jobs = Counter(job.queue for job in scenario.jobs)
        choices = sum(jobs[each.path] * prod(map(len, resource_groups(each))) for each in scenario.queue_versions())
        if choices > MAX_ASKS:
            message = f"The jobs have {choices:,} combinations of flavors to choose from; the limit is {MAX_ASKS:,}."
            yield ("admission", "flavors"), f"{message} Use fewer flavors or resource groups. {TO_RAISE}"
