"""The cluster's state. Policies read it; only the simulation writes it. Times are ticks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum

from ..scenario.cluster import Pool
from ..scenario.model import Scenario
from ..scenario.selectors import matches
from ..scenario.workload import Gang, Job
from .causes import Cause
from .vectors import ResourceSpace, Vector, fits

HEAD = "head"


class NodeState(Enum):
    BOOTING = "booting"
    READY = "ready"
    DRAINING = "draining"
    GONE = "gone"


@dataclass(slots=True, eq=False)
class NodePool:
    spec: Pool
    index: int
    capacity: Vector
    is_head: bool = False
    """Ray's head is in no pool of the scenario; here it has one to itself."""
    nodes: dict[str, Node] = field(default_factory=dict, repr=False)
    """Those not gone, oldest first."""
    created: int = 0


@dataclass(slots=True, eq=False)
class Node:
    name: str
    pool: NodePool = field(repr=False)
    order: int
    """Pool order, then creation order."""
    launched_at: int
    free: Vector
    state: NodeState = NodeState.BOOTING
    asks: dict[Ask, None] = field(default_factory=dict, repr=False)
    idle_since: int | None = None
    """When it became ready or lost its last ask; None while it boots or holds one."""
    goes_when_empty: Cause | None = None


@dataclass(slots=True, eq=False)
class Shape:
    """What an ask needs of a node. Equal needs share one object, so it can key a dict cheaply."""

    amounts: Vector
    selector: Mapping[str, str]
    named: tuple[int, ...]
    """The positions of its amounts above zero."""
    pools: tuple[NodePool, ...] = field(repr=False)
    """The pools whose labels match and whose empty node would hold it."""

    def fits(self, pool: NodePool, room: Vector) -> bool:
        return pool in self.pools and fits(self.amounts, room)


@dataclass(slots=True, eq=False)
class JobState:
    spec: Job
    shape: Shape
    cancelled: bool = False
    asks: dict[Ask, None] = field(default_factory=dict, repr=False)
    """Pending and placed, placeholders too."""


@dataclass(slots=True, eq=False)
class Application:
    """One submission of one job, or of the jobs that name the same application."""

    name: str
    queue: str
    jobs: tuple[JobState, ...] = field(repr=False)
    gang: Gang | None
    submitted_at: int | None = None
    rejection: Cause | None = None


@dataclass(slots=True, eq=False)
class Ask:
    id: int
    """Ids rise in order of creation."""
    job: JobState = field(repr=False)
    application: Application = field(repr=False)
    shape: Shape = field(repr=False)
    created_at: int
    runtime: int | None
    placeholder: bool = False
    node: Node | None = None
    """None while it is pending. It stays set once the ask has ended."""
    leaving: bool = False
    """Preempted or evicted, and in its grace period."""
    ended: bool = False


class Cluster:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.space = ResourceSpace(scenario.resource_names())
        self.pools = {
            spec.name: NodePool(spec, index, self.space.vector(spec.resources))
            for index, spec in enumerate(scenario.pools)
        }
        self.head: NodePool | None = None
        if scenario.autoscaler.kind == "ray":
            spec = Pool(name=HEAD, resources=scenario.autoscaler.head, min=1, max=1)
            self.head = NodePool(spec, len(self.pools), self.space.vector(spec.resources), is_head=True)
        self.pools_and_head = (*self.pools.values(), *filter(None, [self.head]))
        self._shapes: dict[object, Shape] = {}
        self.jobs = {
            job.name: JobState(job, self.shape(self.space.vector(job.resources), job.label_selector))
            for job in scenario.jobs
        }
        self.standing_request: tuple[tuple[Shape, int], ...] = ()
        """The bundles of the latest `request_resources`, with their counts."""

    def shape(self, amounts: Vector, selector: Mapping[str, str]) -> Shape:
        key = (amounts, tuple(sorted(selector.items())))
        if key not in self._shapes:
            named = tuple(index for index, amount in enumerate(amounts) if amount)
            pools = tuple(
                pool
                for pool in self.pools_and_head
                if fits(amounts, pool.capacity) and matches(selector, pool.spec.labels)
            )
            self._shapes[key] = Shape(amounts, selector, named, pools)
        return self._shapes[key]

    def nodes(self) -> Iterator[Node]:
        """Every node that is not gone, in node order, the head last."""
        for pool in self.pools_and_head:
            yield from pool.nodes.values()
