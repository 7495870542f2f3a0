"""Ray core: no queues, priorities or preemption. Whatever has room starts."""

from collections.abc import Iterator, Mapping, Sequence

from ...scenario.quantities import whole
from ...scenario.queues import Queue
from ...scenario.workload import Strategy
from ...simulation.chance import generator
from ...simulation.decisions import Decision, Place, Reject
from ...simulation.policies import Demand
from ...simulation.state import Application, Ask, Cluster, Node, NodeState, Shape
from ...simulation.vectors import Vector
from .backlog import Backlog, Batch
from .causes import GroupHadRoom, HadRoom, SplitGpuRefused
from .groups import nodes_for_group
from .ranking import Rankings
from .rooms import ONE_GPU, Rooms

_BEST_FEW = 0.2
"""Ray's `scheduler_top_k_fraction`: the pick is random among this share of the cluster's nodes."""
_SHAPES_REPORTED = 100


class RayScheduler:
    """It books an ask in its own rooms as it decides, so that one cycle can place everything that fits."""

    def __init__(self, cluster: Cluster) -> None:
        self._space = cluster.space
        self._head: Node | None = None
        self._rooms = Rooms(cluster.space)
        self._rankings = Rankings(self._rooms)
        self._backlog = Backlog()
        self._chance = generator(cluster.scenario.seed, "placement")
        self._causes: dict[tuple[Shape, bool], HadRoom] = {}
        self._worth_a_cycle = False

    def admit(self, application: Application) -> Sequence[Decision]:
        for job in application.jobs:
            gpus = self._rooms.gpus(job.shape.amounts)
            if gpus > ONE_GPU and gpus % ONE_GPU:
                return [Reject(application, SplitGpuRefused(job.spec.name, whole(gpus)))]
        return []

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        self._backlog.add(asks)
        self._worth_a_cycle = True

    def ask_placed(self, ask: Ask) -> None:
        """It was booked when it was decided."""

    def ask_leaving(self, ask: Ask) -> None:
        """It holds its room until it ends."""

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        assert ask.node, "only a running parent lends its CPUs"
        self._rooms.resize(ask.node, before, ask.shape)
        self._rankings.changed.append(ask.node)
        self._worth_a_cycle = True

    def ask_ended(self, ask: Ask) -> None:
        if ask.node:
            self._rooms.release(ask, ask.node)
            self._rankings.changed.append(ask.node)
            self._worth_a_cycle = True
        else:
            self._backlog.remove(ask)

    def node_changed(self, node: Node) -> None:
        if node.state is NodeState.READY:
            self._rooms.add(node)
            if node.pool.is_head:
                self._head = node
            self._worth_a_cycle = True
        elif node in self._rooms.of:
            self._rooms.remove(node)
        self._rankings.changed.append(node)

    def queue_changed(self, queue: Queue, now: int) -> None:
        """A queue is only a label here."""

    def restarted(self) -> None:
        """Ray's state outlives a restart of its head."""

    def decide(self, now: int) -> Sequence[Decision]:
        if not self._worth_a_cycle:
            return []
        self._worth_a_cycle = False
        placed: list[Decision] = []
        for batch in self._backlog.worth_trying():
            strategy = batch.job.spec.placement_group
            placed += self._place_group(batch, strategy) if strategy else self._place_tasks(batch)
        return placed

    def next_wake(self, now: int) -> int | None:
        return None

    def demand(self) -> Sequence[Demand]:
        shown = [Demand(batch.job, len(batch.asks), batch.job.spec.placement_group) for batch in self._backlog]
        shapes = dict.fromkeys(each.job.shape for each in shown if not each.group)
        if len(shapes) <= _SHAPES_REPORTED:
            return shown
        reported = set(sorted(shapes, key=lambda shape: not shape.pools)[:_SHAPES_REPORTED])
        return [each for each in shown if each.group or each.job.shape in reported]

    def queue_use(self) -> Mapping[str, Vector]:
        return {}

    def _place_tasks(self, batch: Batch) -> Iterator[Place]:
        shape, asks = batch.job.shape, batch.asks
        ranking = self._rankings.current(shape)
        best_few = int(len(self._rooms.of) * _BEST_FEW)
        while asks and ranking:
            first_choices = ranking.first_choices()
            ask, _ = asks.popitem(last=False)
            submitter = ask.parent.node if ask.parent else self._head
            if submitter and ranking.ties_for_best(submitter):
                node = submitter
            elif best_few > 1:
                node = ranking[int(self._chance.random() * min(best_few, first_choices or len(ranking)))]
            else:
                node = ranking[0]
            self._book(ask, node)
            ranking.update((node,))
            yield Place(ask, node, self._had_room(shape, borrows_gpu_node=not first_choices))

    def _place_group(self, batch: Batch, strategy: Strategy) -> Iterator[Place]:
        job, bundles = batch.job, len(batch.asks)
        candidates = list(self._rankings.current(job.shape))
        if strategy == "STRICT_SPREAD" and bundles < job.spec.count:
            in_use = {ask.node for ask in job.asks if ask.application is batch.application}
            candidates = [node for node in candidates if node not in in_use]
        cause = GroupHadRoom(strategy, bundles)
        for node in nodes_for_group(strategy, job.shape, bundles, candidates, self._rooms):
            ask, _ = batch.asks.popitem(last=False)
            self._book(ask, node)
            yield Place(ask, node, cause)

    def _book(self, ask: Ask, node: Node) -> None:
        self._rooms.book(ask, node)
        self._rankings.changed.append(node)

    def _had_room(self, shape: Shape, *, borrows_gpu_node: bool) -> HadRoom:
        cause = self._causes.get((shape, borrows_gpu_node))
        if cause is None:
            resources = tuple(self._space.nonzero(shape.amounts).items())
            cause = self._causes[shape, borrows_gpu_node] = HadRoom(resources, borrows_gpu_node)
        return cause
