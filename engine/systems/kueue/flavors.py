"""What a pod needs of a ClusterQueue, which of its flavors suit the pod, and what those add to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from ...notation.label_selectors import Selector
from ...notation.quantities import units
from ...notation.taints import untolerated
from ...scenario.model.node_filters import NodeFilter
from ...scenario.model.pool_machines import PODS
from ...scenario.model.queues import Queue
from ...scenario.model.quotas import PodAdditions
from ...scenario.model.workload import Job
from .queue_tree import is_managed, quota_requests, resource_groups
from .settings import DEFAULT_FLAVOR, KueueQueueSettings, KueueSettings, ResourceFlavor


class FlavorOption(NamedTuple):
    name: str
    taints: tuple[str, ...] = ()
    """Those of the flavor that the pod does not tolerate."""
    unmet: Selector = ()
    """What the pod's node selector or affinity demands, and the flavor's node labels fail."""

    @property
    def suits(self) -> bool:
        return not (self.taints or self.unmet)


class GroupNeeds(NamedTuple):
    """What one pod requests of one resource group, in units."""

    requests: Mapping[str, int]
    flavors: tuple[FlavorOption, ...]


class PodNeeds(NamedTuple):
    groups: tuple[GroupNeeds, ...]
    uncovered: tuple[str, ...]
    """The resources that it requests, for which the queue has no quota, and that Kueue does not ignore."""


class QueueFlavors:
    """The resource groups of one ClusterQueue."""

    def __init__(self, queue: Queue, settings: KueueSettings) -> None:
        self._settings = settings
        self._flavors = {flavor.name: flavor for flavor in settings.flavors}
        if KueueQueueSettings.of(queue).nominal_quota:
            self._flavors.setdefault(DEFAULT_FLAVOR, ResourceFlavor.model_construct(name=DEFAULT_FLAVOR))
        self._groups = [(tuple(each[0].nominal_quota), [one.name for one in each]) for each in resource_groups(queue)]
        self._covered = {resource for resources, _ in self._groups for resource in resources}
        self._options: dict[NodeFilter, list[tuple[FlavorOption, ...]]] = {}
        self._additions: dict[tuple[str, ...], PodAdditions] = {}
        self.names = [name for _, names in self._groups for name in names]
        self.missing = tuple(name for name in self.names if name not in self._flavors)
        """A queue that names a flavor which does not exist is inactive."""

    def flavor(self, name: str) -> ResourceFlavor:
        return self._flavors.get(name) or ResourceFlavor.model_construct(name=name)

    def needs(self, job: Job) -> PodNeeds:
        excluded, node_filter = self._settings.excluded_resources, NodeFilter.of(job)
        requests = {
            name: units(amount) for name, amount in quota_requests(job).items() if not name.startswith(excluded)
        }
        requests[PODS] = units(1) if PODS in self._covered else 0
        if node_filter not in self._options:
            self._options[node_filter] = [
                tuple(option_for(self.flavor(name), node_filter) for name in names) for _, names in self._groups
            ]
        groups = tuple(
            GroupNeeds(own, options)
            for (resources, _), options in zip(self._groups, self._options[node_filter], strict=True)
            if (own := {name: requests[name] for name in resources if name in requests})
        )
        uncovered = tuple(name for name, amount in requests.items() if amount and name not in self._covered)
        return PodNeeds(groups, uncovered if self._settings.quota_check == "BlockUndeclared" else ())

    def additions(self, names: Iterable[str]) -> PodAdditions:
        if (key := tuple(names)) not in self._additions:
            self._additions[key] = self._add_up([self.flavor(name) for name in dict.fromkeys(key)])
        return self._additions[key]

    @staticmethod
    def _add_up(flavors: Sequence[ResourceFlavor]) -> PodAdditions:
        """Where two flavors give one label, the first counts."""
        labels = {key: value for flavor in reversed(flavors) for key, value in flavor.node_labels.items()}
        tolerations = {toleration for flavor in flavors for toleration in flavor.tolerations}
        return PodAdditions(tuple(sorted(labels.items())), tuple(sorted(tolerations)))

    def choices(self, job: Job) -> list[list[str]]:
        """For each resource group that it uses, the flavors that suit it."""
        return [[option.name for option in group.flavors if option.suits] for group in self.needs(job).groups]


def option_for(flavor: ResourceFlavor, pod: NodeFilter) -> FlavorOption:
    """Only the labels that the flavor has count, so a term that names none of them matches."""
    labels = flavor.node_labels
    selector, *terms = (tuple(each for each in part if each.key in labels) for part in (pod.selector, *pod.terms))
    unmet = NodeFilter(selector, tuple(terms)).unmet(labels, {})
    return FlavorOption(flavor.name, untolerated(pod.tolerations + flavor.tolerations, flavor.node_taints), unmet)


def versions_by_path(queues: Iterable[Queue], settings: KueueSettings) -> dict[str, list[QueueFlavors]]:
    versions: dict[str, list[QueueFlavors]] = {}
    for queue in queues:
        versions.setdefault(queue.path, []).append(QueueFlavors(queue, settings))
    return versions


def possible_additions(
    jobs: Iterable[Job], queues: Iterable[Queue], settings: KueueSettings
) -> dict[str, dict[PodAdditions, None]]:
    """By job, leaving out the flavors that add nothing."""
    if not any(flavor.node_labels or flavor.tolerations for flavor in settings.flavors):
        return {}
    versions, known = versions_by_path(queues, settings), dict[object, dict[PodAdditions, None]]()
    found = {}
    for job in jobs:
        if job.queue in versions and is_managed(job, versions):
            if (key := (job.queue, NodeFilter.of(job), tuple(quota_requests(job)))) not in known:
                known[key] = dict.fromkeys(filter(any, _additions(job, versions[job.queue])))
            found[job.name] = known[key]
    return found


def _additions(job: Job, versions: Sequence[QueueFlavors]) -> Iterator[PodAdditions]:
    for version in versions:
        yield from map(version.additions, product(*version.choices(job)))


def usable_flavors(jobs: Iterable[Job], queues: Iterable[Queue], settings: KueueSettings) -> dict[str, frozenset[str]]:
    if not any(flavor.node_labels or flavor.node_taints for flavor in settings.flavors):
        return {}
    versions = versions_by_path(queues, settings)
    return {
        job.name: frozenset(name for each in versions[job.queue] for names in each.choices(job) for name in names)
        for job in jobs
        if job.queue in versions
    }
