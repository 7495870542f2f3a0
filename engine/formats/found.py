"""What a reader is, and where it puts what it finds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from ..notation.limits import MAX_ENTRIES, MAX_NODES, TO_RAISE
from ..scenario.model.scenario import Scenario
from .placement import Placement
from .report import Report
from .values import Value

Data = dict[str, Any]
"""A section of a scenario, as a scenario file would spell it. A value of `None` is the same as none."""

WAITING_ARRIVE_AT = 0.001
"""In a picture of a running cluster, what was waiting must not take the room of what was running."""

_LONGEST_NAME = 240


@dataclass(frozen=True, slots=True)
class Entry:
    data: Data
    origin: Value | None
    """What is blamed if the scenario refuses the entry. `None` for one of the open scenario, or a stand-in."""


@dataclass(frozen=True)
class PriorityClass:
    value: int
    preemptible: bool = True
    can_preempt: bool = True


@dataclass(frozen=True, slots=True)
class Node:
    """One machine of a list. Nodes that are alike become a pool."""

    origin: Value
    resources: dict[str, float]
    labels: dict[str, str]
    taints: tuple[str, ...] = ()
    count: int = 1


@dataclass
class Found:
    """All that the files of one import have given so far.

    A reader leaves out what its file leaves open. A pool without `boot_time`, without a price or machine type, or
    without any size, and a job without `runtime`, get marked stand-ins later; so do missing pools and jobs.
    """

    into: Scenario | None = None
    report: Report = field(default_factory=Report)
    pools: dict[str, Entry] = field(default_factory=dict)
    jobs: dict[str, Entry] = field(default_factory=dict)
    queues: dict[str, Entry] = field(default_factory=dict)
    instance_types: dict[str, Entry] = field(default_factory=dict)
    autoscaler: Entry | None = None
    scheduler: Data = field(default_factory=dict)
    top: Data = field(default_factory=dict)
    """Other fields of the scenario, such as `name` or `faults`."""
    stand_ins: list[str] = field(default_factory=list)
    """Setting paths of values that a reader made up, such as `pools[gpu].resources` or `autoscaler.head`."""
    placement: Placement = field(default_factory=Placement)
    priority_classes: dict[str, PriorityClass] = field(default_factory=dict)
    """The global default, if there is one, is under the empty name too."""
    nodes: list[Node] = field(default_factory=list)
    capacity: dict[str, float] = field(default_factory=dict)
    """The size of the whole cluster, where a file gives that but not its nodes."""
    objects: set[tuple[str, str, str]] = field(default_factory=set)
    """The kind, namespace and name of every Kubernetes object that will be read."""
    pod_groups: dict[str, str] = field(default_factory=dict)
    """The job that has taken in pods of each owner and shape."""
    replies: dict[str, list[Value]] = field(default_factory=dict)
    """YuniKorn's REST replies by kind. They are read together, since each tells only a part."""
    tolerated: Collection[str] = ()
    """The pools whose tolerations a trace's GPU jobs are to get."""
    tainted_pools: tuple[str, ...] = ()
    """Those that could be chosen for that."""
    known_pools: Collection[str] = ()
    """The names of the pools of the scenario that is open, or is being exported."""
    _last_number: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.into:
            self.known_pools = {pool.name for pool in self.into.pools}
        if self.into and self.into.scheduler_kind == "yunikorn":
            for queue in self.into.scheduler.queues:
                self.placement.know(queue.path)

    def add_pool(self, origin: Value | None, pool: Data) -> str:
        """Gives the pool's name, which gets a number if another pool has it."""
        return self._add(self.pools, origin, pool)

    def add_job(self, origin: Value | None, job: Data) -> str:
        """Gives the job's name, which gets a number if another job has it."""
        return self._add(self.jobs, origin, job)

    def add_node(self, node: Node) -> None:
        if len(self.nodes) >= MAX_NODES:
            raise node.origin.refuse(f"A scenario has at most {MAX_NODES:,} nodes. Import a part of the list.")
        self.nodes.append(node)

    def add_queue(self, origin: Value, queue: Data) -> None:
        """A queue that an earlier file gave is replaced."""
        queue = _without_empty(queue)
        if (earlier := self.queues.get(queue["path"])) and earlier.data != queue:
            self.report.ignored("An earlier definition of a queue, in favour of the last.", queue["path"])
        _check_room(self.queues, origin)
        self.queues[queue["path"]] = Entry(queue, origin)
        self.placement.know(queue["path"])

    def add_instance_type(self, origin: Value, instance_type: Data) -> None:
        self.instance_types[instance_type["name"]] = Entry(instance_type, origin)

    def set_autoscaler(self, origin: Value, settings: Data) -> None:
        """`settings` has a `kind`. Settings of the same kind add up, and the last value wins."""
        settings = _without_empty(settings)
        earlier = self.autoscaler.data if self.autoscaler else {}
        if earlier and earlier["kind"] != settings["kind"]:
            kinds = f"Its autoscaler is {settings['kind']}, but an earlier one is {earlier['kind']}"
            raise origin.refuse(f"{kinds}, and a scenario has only one. Import them separately.")
        for name in (name for name, value in settings.items() if earlier.get(name, value) != value):
            self.report.ignored("An earlier value of an autoscaler setting, in favour of the last.", name)
        self.autoscaler = Entry(earlier | settings, origin)

    @property
    def autoscaler_kind(self) -> str:
        if self.autoscaler:
            return str(self.autoscaler.data["kind"])
        return self.into.autoscaler.kind if self.into else "none"

    @property
    def is_kubernetes(self) -> bool:
        """Whether there are NodePools or YuniKorn queues, in the files or in the open scenario."""
        has_queues = self.into and self.into.scheduler_kind == "yunikorn" and self.into.scheduler.queues
        return bool(self.queues or has_queues) or self.autoscaler_kind in ("karpenter", "cluster-autoscaler")

    def _add(self, entries: dict[str, Entry], origin: Value | None, data: Data) -> str:
        _check_room(entries, origin)
        name = stem = usable_name(str(data["name"]))
        while name in entries:
            self._last_number[stem] = self._last_number.get(stem, 1) + 1
            name = f"{stem}-{self._last_number[stem]}"
        if name != stem:
            self.report.assumed("A name that is used again gets a number.", name)
        entries[name] = Entry(_without_empty(data) | {"name": name}, origin)
        return name


@dataclass(frozen=True)
class Reader:
    title: str
    """What it reads, for the list in the refusal of an unknown file: `KubeRay RayCluster`."""
    recognises: Callable[[dict[Any, Any]], bool]
    """Is given every document that is a mapping, with Kubernetes Lists unpacked. It must not raise."""
    read: Callable[[Value, Found], None]
    """Says in `found.report` what it read. Raises `ScenarioError`, through `Value.refuse`."""
    late: bool = False
    """Read after all that are not, when queues, NodePools and PriorityClasses are known."""


def of_kind(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """Recognises Kubernetes objects."""
    return lambda document: document.get("kind") in kinds


def usable_name(text: str) -> str:
    """Setting paths keep square brackets to themselves, and a name is one line."""
    name = " ".join(text.replace("[", "(").replace("]", ")").split())[:_LONGEST_NAME].strip()
    return (name if name.isprintable() else "".join(filter(str.isprintable, name)).strip()) or "unnamed"


def _without_empty(data: Data) -> Data:
    return {key: value for key, value in data.items() if value is not None}


def _check_room(entries: dict[str, Entry], origin: Value | None) -> None:
    if origin is not None and len(entries) >= MAX_ENTRIES:
        remedy = f"Import a part of it. {TO_RAISE}"
        raise origin.refuse(f"An import takes at most {MAX_ENTRIES:,} jobs, pools or queues. {remedy}")
