"""What each queue is assured of and limited to, whichever system enforces that."""

from collections.abc import Collection, Iterable, Mapping, Set
from typing import NamedTuple

from ...notation.fields import Section
from ...registry import Part
from .admission import Admission
from .queues import Queue, effective_limit
from .workload import Job


class QueueQuota(NamedTuple):
    """By resource. One that is not named is not assured, or has no limit."""

    assured: Mapping[str, float]
    limit: Mapping[str, float]


class QuotaSetting(NamedTuple):
    path: str
    """The setting path of a set of resources. `path_within` gives that of one amount."""
    amounts: Mapping[str, float]
    flavor: str | None = None


class PodAdditions(NamedTuple):
    """What admission adds to a pod, to send it to the nodes of its flavors."""

    node_labels: tuple[tuple[str, str], ...] = ()
    tolerations: tuple[str, ...] = ()


AdditionsByJob = Mapping[str, Collection[PodAdditions]]


def with_tolerations(job: Job, additions: Iterable[PodAdditions]) -> Job:
    added = dict.fromkeys(each for one in additions for each in one.tolerations if each not in job.tolerations)
    return job.model_copy(update={"tolerations": (*job.tolerations, *added)}) if added else job


class Quotas(Part):
    """Get it from `scenario.quotas`. This one reads `guaranteed` and `max`."""

    module = "quotas"
    assured_noun = "guarantee"
    limit_noun = "max"
    """The name of the setting that `limit_settings` gives."""

    def of_tree(self, tree: Mapping[str, Queue], flavor: str | None = None) -> dict[str, QueueQuota]:
        """For every queue of `Scenario.queue_tree`, to which actions may have been applied. No flavor means all."""
        return {
            path: QueueQuota(effective_limit(queue.guaranteed), effective_limit(queue.max))
            for path, queue in tree.items()
        }

    def flavors(self, queues: Iterable[Queue]) -> list[str]:
        """The kinds of node in which these queues have separate quotas."""
        return []

    def node_labels(self, admission: Admission, flavor: str) -> Mapping[str, str]:
        """The labels by which the nodes of a flavor are known."""
        return {}

    def assured_settings(self, queue: Queue) -> list[QuotaSetting]:
        """Where the queue's own assured amounts are set: one place for each flavor."""
        return [QuotaSetting(f"scheduler.queues[{queue.path}].guaranteed", queue.guaranteed)]

    def limit_settings(self, queue: Queue) -> list[QuotaSetting]:
        return [QuotaSetting(f"scheduler.queues[{queue.path}].max", queue.max)]

    def pod_additions(self, jobs: Iterable[Job], queues: Iterable[Queue], admission: Section) -> AdditionsByJob:
        """All that each job's pods can be given. `queues` has every version of each queue that the run will see."""
        return {}

    def usable_flavors(
        self, jobs: Iterable[Job], queues: Iterable[Queue], admission: Section
    ) -> Mapping[str, Set[str]]:
        """By job, the flavors of its queue that suit it. Empty if every flavor suits every job."""
        return {}

    def resources(self, queue: Queue) -> Iterable[str]:
        """The resources that its settings name, beyond those of `guaranteed` and `max`."""
        return ()


class NoQuotas(Quotas):
    """For a scenario whose queues are only labels."""

    def of_tree(self, tree: Mapping[str, Queue], flavor: str | None = None) -> dict[str, QueueQuota]:
        return dict.fromkeys(tree, QueueQuota({}, {}))

    def assured_settings(self, queue: Queue) -> list[QuotaSetting]:
        return []

    def limit_settings(self, queue: Queue) -> list[QuotaSetting]:
        return []
