"""Where readers put what they find in the files of one import."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from ..notation.limits import MAX_ENTRIES, MAX_NODES, TO_RAISE
from ..registry import (
    NO_ADMISSION,
    NO_AUTOSCALER,
    Feature,
    Policy,
    admissions,
    autoscalers,
    default_scheduler,
    schedulers,
)
from ..scenario.model.scenario import Scenario
from .queue_tree import QueueTree
from .report import Report
from .values import Source, Value

Data = dict[str, Any]
"""A section of a scenario, as a scenario file would spell it. A value of `None` is the same as no value."""

WAITING_ARRIVE_AT = 0.001
"""In a dump of a running cluster, pending work must not take the room of running work."""
RESTARTED = "Work that was running is placed again at 0s, and work that was pending arrives just after."
STAND_IN_RUNTIME = 1800.0
GPU_MODEL_LABEL, POOL_LABEL = "model", "pool"
"""The labels under which a `Node` has its GPU model and its group, where a table gives those."""

SCALESCOPE_POOL = "scalescope/pool"
"""The label that puts a Kubernetes Node into a pool of that name."""

_T = TypeVar("_T")
_LONGEST_NAME = 240
_NOWHERE = Value(None, Source("", lambda _: None))


@dataclass(frozen=True, slots=True)
class Entry:
    data: Data
    origin: Value | None
    """The place to name if the entry is invalid. `None` for an entry of the open scenario, or a stand-in."""


@dataclass(frozen=True, slots=True)
class Node:
    """One machine of a list. Nodes that are alike become a pool."""

    origin: Value
    resources: dict[str, float]
    labels: dict[str, str]
    taints: tuple[str, ...] = ()
    count: int = 1
    name: str = ""
    """For a node that keeps its own name, labels and taints."""
    unschedulable: bool = False


@dataclass
class TraceTimes:
    """What a trace says of the real run. No scenario holds it."""

    starts: dict[str, float] = field(default_factory=dict)
    """In seconds from 0s, by the name of each job that has both an arrival and a start."""
    began_at: float | None = None
    """0s, in seconds since 1970, if the trace has dates."""


@dataclass
class Found:
    """All that the files of one import have given so far.

    A reader leaves out what its file leaves open. A pool without `boot_time`, without a price or machine type, or
    without any size, and a job without `runtime`, get marked stand-ins later; so do missing pools and jobs.
    """

    opened: Scenario | None = None
    """The scenario that the files are merged into."""
    report: Report = field(default_factory=Report)
    pools: dict[str, Entry] = field(default_factory=dict)
    jobs: dict[str, Entry] = field(default_factory=dict)
    children: dict[str, Entry] = field(default_factory=dict)
    """The clusters whose nodes are pods. One without `jobs` keeps the open scenario's, or may get stand-ins."""
    workloads: list[Value] = field(default_factory=list)
    """Every document that is a workload. They are known before any is read."""
    queues: dict[str, Entry] = field(default_factory=dict)
    instance_types: dict[str, Entry] = field(default_factory=dict)
    autoscaler: Entry | None = None
    admission: Entry | None = None
    queue_moves: dict[str, str] | None = None
    """Set if `queues` is the whole tree, with the open scenario's queues. It gives the new path of each of those."""
    scheduler: Data = field(default_factory=dict)
    schedulers_shown: dict[str, str] = field(default_factory=dict)
    """The kinds of scheduler that the files were written for, each with what shows it."""
    chosen_scheduler: Policy = field(default_factory=default_scheduler)
    """It is chosen once every document and table has been read."""
    actions: list[Entry] = field(default_factory=list)
    disruption_budgets: dict[tuple[str, str], Entry] = field(default_factory=dict)
    """By namespace and name, as are the quotas."""
    resource_quotas: dict[tuple[str, str], Entry] = field(default_factory=dict)
    other_fields: Data = field(default_factory=dict)
    """The scenario's other fields, such as `name` or `faults`."""
    stand_ins: list[str] = field(default_factory=list)
    """Setting paths of values that a reader made up, such as `pools[gpu].resources` or `autoscaler.head`."""
    untuned: dict[str, bool] = field(default_factory=dict)
    """Setting paths of what an export must not add to another file, each with whether it is just as these files say."""
    queue_tree: QueueTree = field(default_factory=QueueTree)
    nodes: list[Node] = field(default_factory=list)
    capacity: dict[str, float] = field(default_factory=dict)
    """The size of the whole cluster, where a file gives that but not its nodes."""
    known_pools: Collection[str] = ()
    """The names of the pools of the scenario that is open, or is being exported."""
    _shared: dict[type, Any] = field(default_factory=dict)
    _last_number: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.opened:
            self.known_pools = {pool.name for pool in self.opened.pools}
            for queue in self.opened.scheduler.queues if self.opened.has(Feature.QUOTAS) else ():
                self.queue_tree.add(queue.path)

    def shared(self, kind: type[_T]) -> _T:
        """This import's one object of that class, in which a system's readers keep what only they need."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        return cast(_T, self._shared[kind])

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

    def named_nodes(self) -> dict[str, Node]:
        """Those of the files, and those that the open scenario lists."""
        opened = (
            Node(_NOWHERE, {}, pool.labels | node.labels, (*pool.taints, *node.taints), name=node.name)
            for pool in (self.opened.pools if self.opened else ())
            for node in pool.nodes
        )
        return {node.name: node for node in (*opened, *self.nodes) if node.name and self.keeps_node_names}

    @property
    def keeps_node_names(self) -> bool:
        """To an autoscaler that is not Kubernetes', all nodes of a pool are alike."""
        return self.autoscaler_has(Feature.KUBERNETES_NODES) or not self.autoscaler_has(Feature.AUTOSCALER)

    def show_scheduler(self, kind: str, why: str) -> None:
        """`why` ends the sentence "The scheduler is ..., because"."""
        self.schedulers_shown.setdefault(kind, why)

    def add_queue(self, origin: Value, queue: Data) -> None:
        """A queue that an earlier file gave is replaced."""
        queue = _without_empty(queue)
        if (earlier := self.queues.get(queue["path"])) and earlier.data != queue:
            self.report.ignored("A queue is defined twice, and only its last definition is used.", queue["path"])
        _check_room(self.queues, origin)
        self.queues[queue["path"]] = Entry(queue, origin)
        self.queue_tree.add(queue["path"])

    def set_autoscaler(self, origin: Value, settings: Data) -> None:
        """`settings` has a `kind`. Settings of the same kind add up, and the last value wins."""
        settings = _without_empty(settings)
        earlier = self.autoscaler.data if self.autoscaler else {}
        if earlier and earlier["kind"] != settings["kind"]:
            new, old = (autoscalers()[each["kind"]].title for each in (settings, earlier))
            clash = f"This file's autoscaler is {new}, but an earlier file's is {old}"
            raise origin.refuse(f"{clash}. A scenario has only one autoscaler, so import them separately.")
        for name in (name for name, value in settings.items() if earlier.get(name, value) != value):
            self.report.ignored("The files disagree on an autoscaler setting, and the last value is used.", name)
        self.autoscaler = Entry(earlier | settings, origin)

    @property
    def node_autoscaler(self) -> Policy:
        if self.autoscaler:
            return autoscalers()[self.autoscaler.data["kind"]]
        return self.opened.node_autoscaler if self.opened else NO_AUTOSCALER

    @property
    def admission_policy(self) -> Policy:
        """A scheduler's own queues among the files replace the open scenario's admission."""
        if self.admission:
            return admissions()[self.admission.data["kind"]]
        is_replaced = self.queues or self.queue_tree.is_configured
        return self.opened.admission.policy if self.opened and not is_replaced else NO_ADMISSION

    def autoscaler_has(self, feature: Feature) -> bool:
        return feature in self.node_autoscaler.has

    @property
    def implied_schedulers(self) -> list[Policy]:
        """The one that comes with the autoscaler, and the open scenario's."""
        kinds = (self.node_autoscaler.usual_scheduler, self.opened.scheduler_kind if self.opened else "")
        return [schedulers()[kind] for kind in kinds if kind]

    @property
    def has_children(self) -> bool:
        return bool(self.children or (self.opened and self.opened.ray_clusters))

    @property
    def is_kubernetes(self) -> bool:
        """Whether the files or the open scenario have a queue tree, Kubernetes' nodes, or an autoscaler of those."""
        has_queues = self.opened and self.opened.has(Feature.QUEUE_TREE) and self.opened.scheduler.queues
        has_nodes = self.keeps_node_names and any(node.name for node in self.nodes)
        return (
            self.has_children
            or bool(self.queues or has_queues or has_nodes)
            or self.autoscaler_has(Feature.KUBERNETES_NODES)
        )

    def _add(self, entries: dict[str, Entry], origin: Value | None, data: Data) -> str:
        _check_room(entries, origin)
        name = stem = usable_name(str(data["name"]))
        while name in entries:
            self._last_number[stem] = self._last_number.get(stem, 1) + 1
            name = f"{stem}-{self._last_number[stem]}"
        if name != stem:
            self.report.assumed("A name is used more than once, so a number is added to it.", name)
        entries[name] = Entry(_without_empty(data) | {"name": name}, origin)
        return name


def usable_name(text: str) -> str:
    """A name is one line, without the square brackets that setting paths use."""
    name = " ".join(text.replace("[", "(").replace("]", ")").split())[:_LONGEST_NAME].strip()
    return (name if name.isprintable() else "".join(filter(str.isprintable, name)).strip()) or "unnamed"


def _without_empty(data: Data) -> Data:
    return {key: value for key, value in data.items() if value is not None}


def _check_room(entries: dict[str, Entry], origin: Value | None) -> None:
    if origin is not None and len(entries) >= MAX_ENTRIES:
        remedy = f"Import a part of it. {TO_RAISE}"
        raise origin.refuse(f"An import takes at most {MAX_ENTRIES:,} jobs, pools or queues. {remedy}")
