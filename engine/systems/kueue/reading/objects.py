"""Kueue's objects by name, as files give them or as a scenario has them. Import and export both work on these."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ....formats import Value
from ....notation.phrases import numbered
from ....scenario.model.queues import ROOT, Queue, parent_of
from ....scenario.model.scenario import Scenario
from ..queue_tree import cohorts, object_name, stated_quotas
from ..settings import DEFAULT_FLAVOR, KueueQueueSettings, KueueSettings, LocalQueue, ResourceFlavor
from .schema import CLUSTER_QUEUE, COHORT


class Key(NamedTuple):
    kind: str
    name: str


@dataclass
class Member:
    """A ClusterQueue or a cohort."""

    queue: Queue
    """Only a scenario's has its real path, LocalQueues and namespaces."""
    parent: str
    origin: Value | None = None
    is_implied: bool = False
    """True of a cohort that is only named by its members."""
    is_repeated: bool = False
    """Whether it replaced an earlier object of its name."""


@dataclass
class Flavor:
    flavor: ResourceFlavor
    origin: Value | None = None


@dataclass
class Entrance:
    """A LocalQueue."""

    local_queue: LocalQueue
    cluster_queue: str
    origin: Value | None = None
    path: str = ""
    """In a scenario, that of the queue that lists it."""


@dataclass
class Objects:
    members: dict[Key, Member] = field(default_factory=dict)
    flavors: dict[str, Flavor] = field(default_factory=dict)
    local_queues: dict[tuple[str, str], Entrance] = field(default_factory=dict)
    """By namespace and name."""
    configuration: Value | None = None
    """The document that holds it."""
    documents: list[Value] = field(default_factory=list)
    """All that were read, including those that a later one of the same name replaced."""

    @property
    def has_cluster_queues(self) -> bool:
        return any(key.kind == CLUSTER_QUEUE for key in self.members)


def objects_of(scenario: Scenario) -> Objects:
    objects, names = Objects(), object_names(scenario)
    listed = {queue.path: queue for queue in scenario.scheduler.queues}
    for path, key in names.items():
        queue, parent = listed.get(path) or Queue(path=path), names.get(parent_of(path) or "")
        own = KueueQueueSettings.of(queue)
        if not own.missing:
            objects.members[key] = Member(queue, parent.name if parent else "", is_implied=path not in listed)
        for each in own.local_queues:
            objects.local_queues[each.namespace, each.name] = Entrance(each, key.name, path=path)
    objects.flavors = {each.name: Flavor(each) for each in KueueSettings.of(scenario.admission).flavors}
    if any(not each.location for queue in listed.values() for each in stated_quotas(queue)):
        objects.flavors.setdefault(DEFAULT_FLAVOR, Flavor(ResourceFlavor(name=DEFAULT_FLAVOR)))
    return objects


def object_names(scenario: Scenario) -> dict[str, Key]:
    """By path. In Kubernetes a name is valid and stands for one object, which the end of a path need not."""
    plain = dict(_plain_names(scenario))
    uses, names = Counter(plain.values()), {}
    for path, key in plain.items():
        if uses[key] > 1:
            stem = _valid(path.removeprefix(f"{ROOT}.").replace(".", "-"))
            is_free = stem == key.name or Key(key.kind, stem) not in uses
            key = Key(key.kind, stem if is_free else numbered(stem, (each.name for each in uses), 2))
            uses[key] += 1
        names[path] = key
    return names


def _plain_names(scenario: Scenario) -> Iterator[tuple[str, Key]]:
    above = cohorts(scenario.scheduler.queues)
    listed = {queue.path: queue for queue in scenario.scheduler.queues if queue.path != ROOT}
    for path in above | listed:
        name = object_name(listed.get(path) or Queue.model_construct(path=path))
        yield path, Key(COHORT if path in above else CLUSTER_QUEUE, _valid(name))


def _valid(name: str) -> str:
    return re.sub(r"[^a-z0-9.-]", "-", name.lower()).strip("-.") or "queue"
