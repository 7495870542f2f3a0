"""Gives each moment of each real node's price to a part of the bill, and to a Ray cluster, other pods or nobody."""

from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush

from ...notation.durations import ticks
from ...registry import Feature
from ...run import Run
from ...scenario.model.children import children_of
from ...simulation.causes import AlreadyRunning
from ...simulation.counts import Counts
from ...simulation.events import (
    AskEnded,
    AskPlaced,
    ChildClusterEvent,
    CpusLent,
    Event,
    NodeIsPod,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
)
from ...simulation.ledger import TICKS_PER_HOUR
from ...simulation.vectors import Vector, minus, plus
from ..figures.node_costs import dominant_share, weight_of
from .parts import CostPart

_Parts = list[float]
"""Dollars, by `CostPart`."""


@dataclass(slots=True)
class _Node:
    price: float
    """Of one tick."""
    capacity: Vector
    used: Vector
    settled_at: int
    is_ready: bool = False
    keepers: int = 0
    """Its asks, without DaemonSets' pods."""
    weight: int = 0
    requested: float = 0.0
    """What each unit of weight has paid so far for the room that was requested. An ask pays the rise while it stays."""
    spare: float = 0.0
    """The same for the rest of the node."""


@dataclass(slots=True)
class _Payer:
    """An ask on a real node."""

    node: _Node
    owner: _Parts
    size: Vector
    is_starting: bool
    busy: float
    """The part of it that works: for a Ray pod, the part that tasks hold."""
    weight: int = 0
    requested: float = 0.0
    spare: float = 0.0
    """The node's two totals when it last paid."""


@dataclass(slots=True)
class _Worker:
    capacity: Vector
    used: Vector
    pod: int = -1


class Bill:
    def __init__(self, run: Run) -> None:
        scenario, children = run.scenario, children_of(run.scenario)
        self.clusters = {name: _nothing() for name in children}
        self.other_work, self.nobody = _nothing(), _nothing()
        self._counts = Counts(scenario)
        self._owners = {job: self.clusters[name] for name, child in children.items() for job in child.pods.names()}
        self._ray_pods = {job for each in children.values() for job in (each.pods.head, *each.pods.workers.values())}
        has_pods = scenario.has(Feature.PODS)
        self._startups = {job.name: ticks(job.startup_time) for job in scenario.jobs_with_children() if has_pods}
        # Where Ray runs on machines, each node is a Ray worker.
        self._spare = CostPart.SPARE_ROOM if has_pods else CostPart.IDLE_IN_WORKERS
        self._empty = CostPart.EMPTY_NODES if has_pods else CostPart.IDLE_IN_WORKERS
        self._share, self._weight = cache(dominant_share), cache(weight_of)
        self._nodes: dict[str, _Node] = {}
        self._payers: dict[int, _Payer] = {}
        self._workers: dict[tuple[str, str], _Worker] = {}
        self._starting: list[tuple[int, int]] = []
        """A heap of the times at which pods finish starting up, with their ids."""
        for event in run.events:
            if self._starting:
                self._start_up_until(event.time)
            if isinstance(event, ChildClusterEvent):
                self._inside(event.cluster, event.event)
            else:
                self._apply(event)
        self._start_up_until(run.end)
        for payer in self._payers.values():
            self._charge(payer, run.end)
        for node in self._nodes.values():
            self._settle(node, run.end)

    def _apply(self, event: Event) -> None:
        match event:
            case AskPlaced():
                self._placed(event)
            case AskEnded() if event.node:
                payer = self._payers.pop(event.ask)
                self._hold(payer, event.time, None)
                payer.node.keepers -= not self._counts.jobs[event.job].is_daemon
            case CpusLent():
                job = self._counts.jobs[event.job]
                self._hold(self._payers[event.ask], event.time, self._counts.less_cpus(job, 1, event.lent))
            case NodeLaunched(machine=machine):
                price, space = machine.price_per_hour / TICKS_PER_HOUR, self._counts.space
                self._nodes[event.node] = _Node(price, space.vector(machine.resources), space.zero, event.time)
            case NodeReady():
                self._settle(self._nodes[event.node], event.time)
                self._nodes[event.node].is_ready = True
            case NodeRemoved():
                self._settle(self._nodes.pop(event.node), event.time)

    def _placed(self, event: AskPlaced) -> None:
        job, node, is_ray = self._counts.jobs[event.job], self._nodes[event.node], event.job in self._ray_pods
        is_starting = is_ray or event.placeholder or event.stuck
        if not is_starting and self._startups.get(event.job) and not isinstance(event.cause, AlreadyRunning):
            heappush(self._starting, (event.time + self._startups[event.job], event.ask))
            is_starting = True
        owner = self._owners.get(event.job, self.other_work)
        payer = self._payers[event.ask] = _Payer(node, owner, self._counts.space.zero, is_starting, 0 if is_ray else 1)
        self._hold(payer, event.time, job.size(placeholder=event.placeholder))
        node.keepers += not job.is_daemon

    def _hold(self, payer: _Payer, time: int, size: Vector | None) -> None:
        """None is for an ask that leaves."""
        self._charge(payer, time)
        node, before, weight_before = payer.node, payer.size, payer.weight
        payer.size = self._counts.space.zero if size is None else size
        payer.weight = 0 if size is None else self._weight(size, node.capacity)
        node.used = plus(minus(node.used, before), payer.size)
        node.weight += payer.weight - weight_before

    def _inside(self, cluster: str, event: Event) -> None:
        counts = self._counts.children[cluster]
        match event:
            case AskPlaced() | AskEnded() if event.node:
                change = plus if isinstance(event, AskPlaced) else minus
                worker = self._workers[cluster, event.node]
                self._use(worker, event.time, change(worker.used, counts.jobs[event.job].amounts))
            case CpusLent():
                job, worker = counts.jobs[event.job], self._workers[cluster, event.node]
                cpus = minus(job.amounts, counts.less_cpus(job, 1, 1))
                self._use(worker, event.time, (minus if event.lent else plus)(worker.used, cpus))
            case NodeLaunched():
                offered = counts.space.vector(event.machine.resources)
                self._workers[cluster, event.node] = _Worker(offered, counts.space.zero)
            case NodeIsPod():
                self._workers[cluster, event.node].pod = event.ask
            case NodeReady():
                self._started_up(self._workers[cluster, event.node].pod, event.time)

    def _use(self, worker: _Worker, time: int, used: Vector) -> None:
        worker.used = used
        if payer := self._payers.get(worker.pod):
            self._charge(payer, time)
            payer.busy = min(self._share(used, worker.capacity), 1)

    def _start_up_until(self, time: int) -> None:
        while self._starting and self._starting[0][0] <= time:
            ready_at, ask = heappop(self._starting)
            self._started_up(ask, ready_at)

    def _started_up(self, ask: int, time: int) -> None:
        if payer := self._payers.get(ask):
            self._charge(payer, time)
            payer.is_starting = False

    def _charge(self, payer: _Payer, time: int) -> None:
        node, owner = payer.node, payer.owner
        self._settle(node, time)
        requested = (node.requested - payer.requested) * payer.weight
        owner[self._spare] += (node.spare - payer.spare) * payer.weight
        payer.requested, payer.spare = node.requested, node.spare
        if payer.is_starting:
            owner[CostPart.STARTING] += requested
        else:
            owner[CostPart.WORKING] += requested * payer.busy
            owner[CostPart.IDLE_IN_WORKERS] += requested * (1 - payer.busy)

    def _settle(self, node: _Node, time: int) -> None:
        paid, node.settled_at = node.price * (time - node.settled_at), time
        if not paid:
            return
        if node.keepers:
            full = min(self._share(node.used, node.capacity), 1)
            node.requested += paid * full / node.weight
            node.spare += paid * (1 - full) / node.weight
        else:
            self.nobody[self._empty if node.is_ready else CostPart.STARTING] += paid


def _nothing() -> _Parts:
    return [0.0] * len(CostPart)
