"""The life of each head and worker of a run's child clusters, joined up with that of its pod and of the pod's node."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..run import Run
from ..simulation.causes import NodeFailed, Reclaimed, Resized
from ..simulation.events import (
    AskEnded,
    AskPlaced,
    AskPreempted,
    AsksSubmitted,
    ChildClusterEvent,
    Event,
    NodeDraining,
    NodeIsPod,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    Outcome,
    WorkloadEvicted,
)

Stop = AskPreempted | WorkloadEvicted | NodeDraining | NodeRemoved
"""What the parent did that cost a child a pod."""


def is_by_autoscaler(stop: Stop) -> bool:
    is_nodes = isinstance(stop, NodeDraining | NodeRemoved)
    return is_nodes and not isinstance(stop.cause, NodeFailed | Reclaimed | Resized)


@dataclass(slots=True, eq=False)
class PodLife:
    job: str
    wanted_at: int
    placed: AskPlaced | None = None
    preempted: AskPreempted | None = None
    ended: AskEnded | None = None
    workers: list["WorkerLife"] = field(default_factory=list)
    """More than one if it joined another head. A submitter has none."""

    @property
    def gone_at(self) -> float:
        return self.ended.time if self.ended else math.inf


@dataclass(slots=True, eq=False)
class WorkerLife:
    """A head counts as a worker here."""

    cluster: str
    launch: NodeLaunched
    pod: PodLife | None = None
    joined_at: int | None = None
    told_to_go: NodeDraining | NodeRemoved | None = None
    removal: NodeRemoved | None = None
    tasks: int = 0
    last_task_ended: int | None = None

    @property
    def is_head(self) -> bool:
        return self.launch.pool is None


@dataclass(slots=True)
class Loss:
    """The tasks of one job that were stopped at one instant, because a worker went."""

    time: int
    job: str
    worker: WorkerLife
    outcomes: Counter[Outcome]
    retried: int
    """How many of them the scheduler queued again by itself."""


class Lives:
    def __init__(self, run: Run) -> None:
        self.pods: dict[int, PodLife] = {}
        self.workers: dict[str, dict[str, WorkerLife]] = {name: {} for name in run.children}
        self.node_stops = defaultdict[str, list[NodeDraining | NodeRemoved]](list)
        self.departures = defaultdict[str, list[AskEnded]](list)
        """For each node of the parent: the ends of its pods in order, without DaemonSets' and placeholders."""
        self.node_launches: dict[str, NodeLaunched] = {}
        self._jobs = {job for view in run.children.values() for job in view.child.pods.names()}
        self._daemons = {job.name for job in run.scenario.jobs if job.controller == "DaemonSet"}
        self._evictions: dict[tuple[int, str], WorkloadEvicted] = {}
        self._removed = defaultdict[tuple[int, str], list[WorkerLife]](list)
        self._stopped = defaultdict[tuple[int, str, str], list[AskEnded]](list)
        self._retried = Counter[tuple[int, str]]()
        for event in run.events:
            if isinstance(event, ChildClusterEvent):
                self._inside(event.cluster, event.event)
            else:
                self._outside(event)
        self.losses = [loss for key, tasks in self._stopped.items() if (loss := self._loss(*key, tasks))]

    def _inside(self, cluster: str, event: Event) -> None:
        workers = self.workers[cluster]
        match event:
            case AskPlaced():
                workers[event.node].tasks += 1
            case AskEnded():
                if event.node:
                    workers[event.node].last_task_ended = event.time
                if event.outcome is not Outcome.COMPLETED:
                    self._stopped[event.time, cluster, event.job].append(event)
            case AsksSubmitted(requeued=True):
                self._retried[event.time, event.job] += len(event.asks)
            case NodeLaunched():
                workers[event.node] = WorkerLife(cluster, event)
            case NodeIsPod():
                pod = workers[event.node].pod = self.pods.setdefault(event.ask, PodLife(event.job, event.time))
                pod.workers.append(workers[event.node])
            case NodeReady():
                worker = workers[event.node]
                worker.joined_at, worker.told_to_go = event.time if worker.joined_at is None else worker.joined_at, None
            case NodeDraining():
                workers[event.node].told_to_go = event
            case NodeRemoved():
                worker = workers[event.node]
                worker.told_to_go, worker.removal = worker.told_to_go or event, event
                if worker.joined_at is not None:
                    self._removed[event.time, cluster].append(worker)

    def _outside(self, event: Event) -> None:
        match event:
            case AskEnded(placeholder=False):
                if event.node and event.job not in self._daemons:
                    self.departures[event.node].append(event)
                if event.ask in self.pods:
                    self.pods[event.ask].ended = event
            case AsksSubmitted(placeholder=False) if event.job in self._jobs:
                for ask in event.asks:
                    self.pods.setdefault(ask, PodLife(event.job, event.time))
            case AskPlaced() if event.ask in self.pods:
                self.pods[event.ask].placed = event
            case AskPreempted() if event.ask in self.pods:
                self.pods[event.ask].preempted = event
            case WorkloadEvicted():
                self._evictions |= {(event.time, job): event for job in event.jobs}
            case NodeLaunched():
                self.node_launches[event.node] = event
            case NodeDraining() | NodeRemoved():
                self.node_stops[event.node].append(event)

    def stop_of(self, worker: WorkerLife) -> Stop | None:
        """None if the child or its operator let the worker go, or if it stays."""
        if not ((pod := worker.pod) and (told := worker.told_to_go)):
            return None
        if eviction := self._evictions.get((told.time, pod.job)):
            return eviction
        if pod.preempted and pod.preempted.time <= told.time:
            return pod.preempted
        if pod.placed and getattr(told.cause, "outcome", None) is Outcome.EVICTED:
            stops = self.node_stops.get(pod.placed.node, ())
            return next((each for each in reversed(stops) if each.time < told.time), None) or next(iter(stops), None)
        return None

    def _loss(self, time: int, cluster: str, job: str, tasks: list[AskEnded]) -> Loss | None:
        """One worker's loss can take others with it. The blame goes to the one that was taken from outside."""
        nodes = {task.node for task in tasks}
        outcomes = Counter(task.outcome for task in tasks)
        is_more_than_own = set(outcomes) != {Outcome.EVICTED}

        def blame(worker: WorkerLife) -> tuple[bool, bool, bool]:
            return self.stop_of(worker) is not None, worker.is_head, worker.launch.node in nodes

        removed = self._removed.get((time, cluster), ())
        suspects = [each for each in removed if each.launch.node in nodes or (is_more_than_own and any(blame(each)))]
        return Loss(time, job, max(suspects, key=blame), outcomes, self._retried[time, job]) if suspects else None
