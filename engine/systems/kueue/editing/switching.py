"""Kueue's quotas, policies and workloads in the terms of other systems, and theirs in Kueue's."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

from ....notation.phrases import listed, numbered, some_of
from ....notation.quantities import describe_resources, format_quantity, parse_quantity, units, whole
from ....notation.taints import untolerated
from ....registry import Feature
from ....scenario.checks.largest_size import most_offered
from ....scenario.checks.size_rules import expected_asks
from ....scenario.editing.handover import Entries, Handover
from ....scenario.model.children import child_with_pods
from ....scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, lineage, parent_of
from ....scenario.model.quotas import QueueQuota
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ..queue_tree import cluster_queues, is_managed, stated_quotas
from ..settings import QUOTA_FIELDS, KueueJobSettings, KueueQueueSettings, KueueSettings, ResourceFlavor


def take_over(scenario: Scenario, handover: Handover) -> None:
    """`scenario` is still that of the systems that are left."""
    _take_rejected_jobs(scenario, handover)
    if all(path in (ROOT, DEFAULT_QUEUE) for path in handover.quotas) and not scenario.scheduler.queues:
        handover.changes.append(
            "There is no ClusterQueue yet, so every job bypasses Kueue. Add one on the Queues page."
        )
        return
    handover.settings["admission", ""]["quota_check"] = "IgnoreUndeclared"
    leaves = scenario.leaf_queues()
    for path in leaves:
        handover.settings["queues", path]["reclaim_within_cohort"] = "Any" if path in handover.reclaiming else None
    _take_quotas(scenario, handover, set(leaves))
    _name_objects(handover)
    _take_jobs(scenario, handover)
    handover.changes.append(
        "Resources without quota is now IgnoreUndeclared. By default Kueue would never admit a workload that requests "
        "a resource for which its queue has no quota."
    )
    if handover.reclaiming:
        handover.changes.append("Queues that could preempt to reach their guarantee have reclaimWithinCohort: Any.")
        handover.gaps.append(
            "Kueue reclaims at once, takes whole workloads of any priority, and does so only for a workload that "
            "fits within its queue's nominal quota. It has no preemption delay."
        )


def _take_rejected_jobs(scenario: Scenario, handover: Handover) -> None:
    """No work runs in a parent queue. In Kueue that is a job whose LocalQueue does not exist."""
    parents = {ROOT, *map(parent_of, handover.quotas)}
    if names := [job.name for job in scenario.jobs if job.queue in parents]:
        leaf = next(iter(scenario.leaf_queues()), DEFAULT_QUEUE)
        for name in names:
            handover.settings["jobs", name] |= {"queue": leaf, "local_queue": "missing"}
        handover.gaps.append(f"A cohort takes no jobs, so these wait for a missing LocalQueue: {some_of(names)}.")


def _take_quotas(scenario: Scenario, handover: Handover, leaves: set[str]) -> None:
    """A cohort's own quota is what it is assured of beyond its members. The root's is the rest of the cluster."""
    quotas = handover.quotas
    assured = {name for each in quotas.values() for name, amount in each.assured.items() if amount}
    limited = {name for each in quotas.values() for name in each.limit}
    if not (resources := [name for name in scenario.resource_names() if name in assured | limited]):
        return
    quotas = quotas | {ROOT: QueueQuota({name: _capacity(scenario, name) for name in resources}, {})}
    below = defaultdict[str | None, Counter[str]](Counter)
    for path, quota in reversed(quotas.items()):
        total = below[path] | Counter({name: units(amount) for name, amount in quota.assured.items()})
        below[parent_of(path)].update(total)
        own = total - below[path]
        # A ClusterQueue counts a resource only if it names it, so it names all that it could be short of.
        shared = assured.union(*(quotas[each].limit for each in lineage(path))) if path in leaves else set()
        nominal = {name: own[name] for name in resources if own[name] or name in quota.limit or name in shared}
        borrowing = {name: max(units(most) - total[name], 0) for name, most in quota.limit.items()}
        if nominal:
            handover.settings["queues", path] |= {
                "nominal_quota": _spelt(nominal),
                "borrowing_limit": _spelt(borrowing),
            }
    handover.settings["queues", ROOT]["is_cohort"] = True
    rest = describe_resources({name: whole(amount) for name, amount in own.items()})
    handover.changes += [
        "Each guarantee is now a nominal quota, and what a max allows beyond it is a borrowing limit.",
        "The root and every parent queue are now cohorts, so the queues can still borrow from each other."
        + (f" The root holds what no queue was guaranteed: {rest}." if own else ""),
    ]
    handover.gaps.append(
        "Kueue admits by quota and does not look at the nodes. If you change the size of the cluster, change the "
        "quotas too."
    )


def _capacity(scenario: Scenario, resource: str) -> float:
    """For a cluster that can grow without end, as much as all the jobs ever request."""
    if math.isfinite(offered := most_offered(scenario, resource)):
        return offered
    return sum(
        job.resources.get(resource, 0)
        * _most_pods(scenario, job)
        * math.ceil(min(2 * job.expected_submissions(scenario.duration), 1e4))
        for job in scenario.served_jobs()
    )


def _most_pods(scenario: Scenario, job: Job) -> int:
    """A worker group with no max is taken to need at most a further worker for each task."""
    child = child_with_pods(scenario, job.name)
    for pool in child.scenario.pools if child else ():
        if child and child.job_of_pool(pool.name) == job.name:
            return job.count + math.ceil(expected_asks(child.scenario)) if pool.max is None else pool.max
    return job.count


def _spelt(amounts: Mapping[str, int]) -> dict[str, float | str]:
    return {name: format_quantity(whole(amount), name) for name, amount in amounts.items()}


def _name_objects(handover: Handover) -> None:
    """Kubernetes has one name for each ClusterQueue in the whole cluster, and allows fewer characters in it."""
    counts = Counter(path.rpartition(".")[2] for path in handover.quotas)
    taken = set(counts)
    for path in list(handover.quotas)[1:]:
        last = path.rpartition(".")[2]
        name = re.sub("[^a-z0-9]+", "-", path.removeprefix(ROOT)).strip("-") or "queue"
        if counts[last] > 1 or not re.fullmatch("[a-z0-9]([a-z0-9-]*[a-z0-9])?", last):
            name = handover.settings["queues", path]["object_name"] = numbered(name, taken) if name in taken else name
            taken.add(name)


def _take_jobs(scenario: Scenario, handover: Handover) -> None:
    apart, joined = [], []
    for jobs in scenario.applications():
        if child := child_with_pods(scenario, jobs[0].name):
            if child.scenario.has(Feature.AUTOMATIC_SCALING):
                handover.settings["jobs", child.pods.head]["elastic"] = True
                handover.changes.append(f"{child.name} is now an elastic workload, as Kueue demands if it autoscales.")
            continue
        is_one_pod = sum(job.count for job in jobs) < 2
        if is_one_pod or any(job.name in handover.together or job.stops_as_a_whole for job in jobs):
            continue
        joined += [job.name for job in jobs if job.controller == "Job"]
        apart += [job.name for job in jobs if job.controller in (None, "StatefulSet")]
    for name in apart:
        handover.settings["jobs", name]["pod_by_pod"] = True
    if handover.together:
        handover.changes.append("Each gang is now one workload, which Kueue admits and preempts whole.")
        handover.gaps.append(
            "Kueue has no placeholders and no gang timeout. An admitted workload's pods are placed one by one, and it "
            "is evicted if they are not all ready in time."
        )
    if apart:
        handover.changes.append(f"These jobs formed no gang, so they are admitted pod by pod: {some_of(apart)}.")
    if joined:
        handover.gaps.append(f"Kueue admits a Job whole, so these no longer start pod by pod: {some_of(joined)}.")


def hand_over(scenario: Scenario, handover: Handover) -> None:
    queues, settings = cluster_queues(scenario), KueueSettings.of(scenario.admission)
    handover.carried |= {*QUOTA_FIELDS[:2], "flavors", "reclaim_within_cohort", "quota_check", "is_cohort"}
    handover.carried |= {"object_name", "pod_by_pod", "workload_priority", "bypasses_kueue"}
    tree = scenario.queue_tree()
    for path, quota in handover.quotas.items():
        if path not in queues and not any(any(each.quota.nominal_quota.values()) for each in stated_quotas(tree[path])):
            handover.quotas[path] = quota._replace(assured={})  # It would only repeat its members'.
    policies = {path: KueueQueueSettings.of(queue).reclaim_within_cohort for path, queue in queues.items()}
    handover.reclaiming |= {path for path, policy in policies.items() if policy != "Never"}
    flavors = {flavor.name: flavor for flavor in settings.flavors}
    for application in scenario.applications():
        managed = [job for job in application if is_managed(job, queues)]
        as_one = [job for job in managed if not KueueJobSettings.of(job).pod_by_pod and job.controller != "Deployment"]
        is_elastic = any(KueueJobSettings.of(job).elastic for job in application)
        if as_one == application and sum(job.count for job in as_one) > 1 and not is_elastic:
            handover.together.update(job.name for job in as_one)
        for job in managed:
            handover.settings["jobs", job.name] |= _as_admitted(job, queues.get(job.queue), flavors)
    if any(KueueJobSettings.of(job).workload_priority is not None for job in scenario.jobs):
        handover.changes.append("Each workload priority is now the priority of the job's pods.")
    if any(flavor.node_labels or flavor.tolerations for flavor in settings.flavors):
        handover.changes.append(
            "Jobs now have the node labels and tolerations of the flavors that they could be given."
        )
    if len(names := scenario.quotas.flavors(scenario.scheduler.queues)) > 1:
        handover.gaps.append(
            f"Only Kueue has flavors, so the quotas in {listed(names)} were added together. A guarantee may now count "
            "nodes that the queue's pods cannot use."
        )
    if any(each.quota.lending_limit for queue in tree.values() for each in stated_quotas(queue)):
        handover.carried.add("lending_limit")
        handover.gaps.append("Only Kueue has lending limits. They lower each borrower's max, but keep nothing free.")


def _as_admitted(job: Job, queue: Queue | None, flavors: Mapping[str, ResourceFlavor]) -> dict[str, Any]:
    """The settings that let its pods run where and when Kueue would have let them."""
    priority = KueueJobSettings.of(job).workload_priority
    settings: dict[str, Any] = {} if priority is None else {"priority": priority or None}
    selector, tolerations = dict(job.label_selector), list(job.tolerations)
    quotas = [each.quota for each in stated_quotas(queue)] if queue else []
    for resource in (name for name, amount in job.resources.items() if amount):
        offered = [
            flavors.get(each.name) or ResourceFlavor(name=each.name)
            for each in quotas
            if resource in each.nominal_quota
        ]
        usable = [each for each in offered if not untolerated((*job.tolerations, *each.tolerations), each.node_taints)]
        tolerations += [toleration for each in usable for toleration in each.tolerations]
        for key in usable[0].node_labels if usable else ():
            if all(key in each.node_labels for each in usable):
                first, *others = dict.fromkeys(each.node_labels[key] for each in usable)
                selector.setdefault(key, f"in({','.join([first, *others])})" if others else first)
    return settings | {"label_selector": selector, "tolerations": list(dict.fromkeys(tolerations)) or None}


def reconcile(scenario: Scenario, entries: Entries) -> None:
    """An amount that was edited under another system comes back with no flavor, and is shared among the queue's."""
    queues = {path: settings for (place, path), settings in entries.items() if place == "queues"}
    if not queues.get(ROOT, {}).get("is_cohort"):
        if all(queue.path != DEFAULT_QUEUE for queue in scenario.scheduler.queues):
            queues.get(DEFAULT_QUEUE, {}).clear()  # It could admit nothing. Unlisted, its jobs bypass Kueue.
        for path, settings in queues.items():
            for field in QUOTA_FIELDS if path == ROOT else QUOTA_FIELDS[1:] if parent_of(path) == ROOT else ():
                settings.pop(field, None)
    usual = next((settings["flavors"] for settings in queues.values() if settings.get("flavors")), None)
    for settings in queues.values():
        if not usual or not (
            settings.get("flavors") or settings.get("nominal_quota") or settings.get("borrowing_limit")
        ):
            continue
        empty = [{"name": each["name"], "nominal_quota": dict.fromkeys(each["nominal_quota"], 0)} for each in usual]
        flavors = [dict(each) for each in settings.get("flavors") or empty]
        edited = [(field, *each) for field in QUOTA_FIELDS for each in settings.get(field, {}).items()]
        covered = {resource for each in flavors for resource in each["nominal_quota"]}
        if edited and (settings.get("flavors") or covered.issuperset(resource for _, resource, _ in edited)):
            for field, resource, amount in edited:
                _share_out([each for each in flavors if resource in each["nominal_quota"]], field, resource, amount)
                settings.pop(field, None)
            settings["flavors"] = flavors
    for path in queues.keys() - set(map(parent_of, queues)):
        for quota in (queues[path], *queues[path].get("flavors", ())):
            _lend_no_more_than_it_has(quota)
        if "reclaim_within_cohort" not in queues[path]:  # Kueue refuses the one without the other.
            queues[path].pop("borrow_within_cohort", None)


def _lend_no_more_than_it_has(quota: dict[str, Any]) -> None:
    """Kueue refuses a ClusterQueue's lending limit above its nominal quota, which an edit may have lowered."""
    if limits := quota.get("lending_limit"):
        nominal = quota.get("nominal_quota", {})
        quota["lending_limit"] = {
            name: min(most, nominal[name], key=partial(parse_quantity, resource=name))
            for name, most in limits.items()
            if name in nominal
        }


def _share_out(flavors: list[dict[str, Any]], field: str, resource: str, amount: object) -> None:
    """In proportion to their nominal quotas. The first takes what whole numbers leave over."""
    total = parse_quantity(amount, resource)
    weights = [parse_quantity(each["nominal_quota"][resource], resource) for each in flavors]
    shares = [total * weight // (sum(weights) or 1) for weight in weights[1:]]
    for flavor, share in zip(flavors, [total - sum(shares), *shares], strict=False):
        flavor[field] = flavor.get(field, {}) | {resource: format_quantity(share, resource)}
