"""Reads a scenario's queue tree as Kueue's cohorts and ClusterQueues."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from ...scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, parent_of
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .settings import DEFAULT_FLAVOR, QUOTA_FIELDS, FlavorQuota, KueueJobSettings, KueueQueueSettings, LocalQueue


class StatedQuota(NamedTuple):
    quota: FlavorQuota
    location: tuple[str | int, ...]
    """Where its fields stand within the queue. Empty for the queue's own fields."""

    def setting(self, queue: str, field: str) -> str:
        """The setting path of `nominal_quota`, `borrowing_limit` or `lending_limit`."""
        return f"scheduler.queues[{queue}]{f'.flavors[{self.quota.name}]' if self.location else ''}.{field}"


def stated_quotas(queue: Queue) -> list[StatedQuota]:
    """Its quota in each flavor, however that is written, in the order in which they are tried."""
    own = KueueQueueSettings.of(queue)
    listed = [StatedQuota(each, ("flavors", index)) for index, each in enumerate(own.flavors)]
    if not (own.nominal_quota or own.borrowing_limit or own.lending_limit):
        return listed
    amounts = {field: getattr(own, field) for field in QUOTA_FIELDS}
    return [StatedQuota(FlavorQuota.model_construct(name=DEFAULT_FLAVOR, **amounts), ()), *listed]


def resource_groups(queue: Queue) -> list[list[FlavorQuota]]:
    groups: dict[frozenset[str], list[FlavorQuota]] = {}
    for quota, _ in stated_quotas(queue):
        groups.setdefault(frozenset(quota.nominal_quota), []).append(quota)
    return list(groups.values())


def cohort_of(path: str, cohort_paths: Container[str]) -> str | None:
    return parent if (parent := parent_of(path)) and parent in cohort_paths else None


def cohorts(queues: Iterable[Queue]) -> dict[str, None]:
    """The paths of the cohorts among and above the listed queues, parents first. The root is one only if it says so."""
    paths: dict[str, None] = {}
    for queue in queues:
        if queue.path == ROOT and KueueQueueSettings.of(queue).is_cohort:
            paths = {ROOT: None} | paths
        parts = queue.path.split(".")
        own = len(parts) + KueueQueueSettings.of(queue).is_cohort
        paths |= dict.fromkeys(".".join(parts[:length]) for length in range(2, own))
    return paths


def cluster_queues(scenario: Scenario) -> dict[str, Queue]:
    above = cohorts(scenario.scheduler.queues)
    return {each.path: each for each in scenario.scheduler.queues if each.path != ROOT and each.path not in above}


def object_name(queue: Queue) -> str:
    return KueueQueueSettings.of(queue).object_name or queue.path.rpartition(".")[2]


def is_managed(job: Job, queues: Container[str]) -> bool:
    """Whether Kueue holds the job until it admits it. `queues` are the paths of the ClusterQueues."""
    own = KueueJobSettings.of(job)
    names_none = job.queue == DEFAULT_QUEUE and job.queue not in queues and not own.local_queue
    return not (names_none or own.bypasses_kueue or job.controller == "DaemonSet")


def quota_requests(job: Job) -> Mapping[str, float]:
    """What one of its pods takes of a quota."""
    return KueueJobSettings.of(job).counted_requests or job.resources


def local_queue_of(job: Job, queue: Queue) -> LocalQueue | None:
    for each in KueueQueueSettings.of(queue).local_queues:
        if each.namespace == job.namespace and KueueJobSettings.of(job).local_queue in (None, each.name):
            return each
    return None
