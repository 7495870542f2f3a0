"""Ray core: no queues, priorities or preemption. Whatever has room starts."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from .....notation.quantities import whole
from .....scenario.model.queues import Queue
from .....scenario.model.workload import Strategy
from .....simulation.cluster import Cluster
from .....simulation.common_reasons import lack_of_room, never_fits
from .....simulation.decisions import Decision, Place, Reject
from .....simulation.policies import Demand
from .....simulation.random_streams import generator
from .....simulation.reasons import JobReason, Reason
from .....simulation.reasons.pending import GangIncomplete
from .....simulation.state import Application, Ask, JobState, Node, NodeState, Shape
from .....simulation.vectors import ResourceSpace, Vector, fits, times
from ...causes import GroupHadRoom, HadRoom, NodeHasCpus, SplitGpuRefused
from ...reasons import BundleKeepsCpus, ShapesUnreported
from .bundles import Bundles
from .free_resources import ONE_GPU, ClusterResources
from .node_ranking import Rankings, top_k
from .pending_tasks import Batch, PendingTasks
from .placement_groups import bundles_held, nodes_for_group
from .why_chosen import why_this_node

_SHAPES_REPORTED = 100


class RayScheduler:
    """It books each ask's resources as it decides, so that one cycle can place everything that fits."""

    def __init__(self, cluster: Cluster) -> None:
        self.listener = self
        self._cluster = cluster
        self._head: Node | None = None
        self._resources = ClusterResources(cluster.space)
        self._rankings = Rankings(self._resources)
        self._pending = PendingTasks()
        self._bundles = Bundles(cluster)
        self._has_bundles = bool(self._bundles.guests)
        self._random = generator(cluster.scenario.seed, "placement")
        self._had_room = cache(partial(_had_room, cluster.space))
        self._has_changed = False

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        for job in application.jobs:
            gpus = self._resources.gpus(job.shape.amounts)
            if gpus > ONE_GPU and gpus % ONE_GPU:
                return [Reject(application, SplitGpuRefused(job.spec.name, whole(gpus)))]
        return []

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        if not (self._has_bundles and self._bundles.take(asks)):
            self._pending.add(asks)
        self._has_changed = True

    def ask_placed(self, ask: Ask) -> None:
        """It was booked when it was decided."""
        if self._has_bundles:
            self._bundles.ask_placed(ask)

    def ask_leaving(self, ask: Ask) -> None:
        """It holds its room until it ends."""

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        assert ask.node, "only a running parent lends its CPUs"
        self._resources.resize(ask.node, before, ask.shape)
        self._rankings.changed.append(ask.node)
        self._has_changed = True

    def ask_ended(self, ask: Ask) -> None:
        if self._has_bundles and self._bundles.release(ask):
            return
        if ask.node:
            self._resources.release(ask, ask.node)
            self._rankings.changed.append(ask.node)
            self._has_changed = True
        else:
            self._pending.remove(ask)

    def node_changed(self, node: Node) -> None:
        if node.state is NodeState.READY:
            self._resources.add(node)
            self._bundles.node_ready(node)
            if node.pool.is_head:
                self._head = node
            self._has_changed = True
        elif node in self._resources.of:
            self._resources.remove(node)
        self._rankings.changed.append(node)

    def queue_changed(self, queue: Queue, now: int) -> None:
        """A queue is only a label here."""

    def restarted(self) -> None:
        """Ray's state outlives a restart of its head."""

    def decide(self, now: int) -> Sequence[Decision]:
        if self._has_bundles and (inside_groups := self._bundles.decide()):
            return inside_groups
        if not self._has_changed:
            return []
        self._has_changed = False
        placed: list[Decision] = []
        for batch in self._pending.schedulable():
            strategy = batch.job.spec.placement_group
            placed += self._place_group(batch, strategy) if strategy else self._place_tasks(batch)
        return placed

    def next_wake(self, now: int) -> int | None:
        return None

    def demand(self) -> Sequence[Demand]:
        shown = self._pending.demand()
        if self._pending.class_count <= _SHAPES_REPORTED:
            return shown
        shapes = dict.fromkeys(each.job.shape for each in shown if not each.group)
        if len(shapes) <= _SHAPES_REPORTED:
            return shown
        reported = set(sorted(shapes, key=lambda shape: not shape.pools)[:_SHAPES_REPORTED])
        return [each for each in shown if each.group or each.job.shape in reported]

    def queue_use(self) -> Mapping[str, Vector]:
        return {}

    def explainer(self) -> "RayScheduler":
        return self

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        by_class: dict[Hashable, list[Reason]] = {}
        for batch in (batch for batch in self._pending if batch.job in jobs):
            strategy = batch.job.spec.placement_group
            scheduling_class = (
                (batch.job, batch.scheduling_class, len(batch.asks)) if strategy else batch.scheduling_class
            )
            if scheduling_class not in by_class:
                waits = self._why_group_waits(batch, strategy) if strategy else self._why_tasks_wait(batch.job.shape)
                by_class[scheduling_class] = waits
            yield from (JobReason(batch.job, len(batch.asks), reason) for reason in by_class[scheduling_class])
            parent = next(iter(batch.asks)).parent
            if parent and batch.job.shape.pools and (group := _group_that_keeps_cpus(parent.job, batch.job)):
                yield JobReason(batch.job, len(batch.asks), BundleKeepsCpus(parent.job.spec.name, group))
        yield from self._bundles.why_pending(jobs)

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        shown = {each.job for each in self.demand()}
        hidden = (batch for batch in self._pending if batch.job in jobs and batch.job not in shown)
        return (JobReason(batch.job, len(batch.asks), ShapesUnreported(_SHAPES_REPORTED)) for batch in hidden)

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterable[JobReason]:
        """The question does not arise."""
        return ()

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        if isinstance(decision, Place) and isinstance(decision.cause, HadRoom | GroupHadRoom):
            submitter = decision.ask.parent.node if decision.ask.parent else self._head
            yield why_this_node(self._cluster, self._resources, decision, batch, submitter)

    def _place_tasks(self, batch: Batch) -> Iterator[Place]:
        shape, asks = batch.job.shape, batch.asks
        ranking = self._rankings.current(shape)
        if not (ranking or batch.job.holds_cpus):
            yield from self._place_on_busy_cpus(batch)
        top = top_k(self._resources)
        while asks and ranking:
            borrows_gpu_node = not ranking.preferred_count()
            ask, _ = asks.popitem(last=False)
            submitter = ask.parent.node if ask.parent else self._head
            if submitter and ranking.ties_for_best(submitter):
                node = submitter
            elif top > 1:
                node = ranking[int(self._random.random() * ranking.draw_size(top))]
            else:
                node = ranking[0]
            self._book(ask, node)
            ranking.update((node,))
            yield Place(ask, node, self._had_room(shape, borrows_gpu_node))

    def _place_on_busy_cpus(self, batch: Batch) -> Iterator[Place]:
        """With no CPU free, Ray still picks a node that has CPUs, and there such an actor waits for none of them."""
        shape = batch.job.shape
        running = self._cluster.resized(shape, self._cluster.space.without(shape.amounts, "cpu"))
        ranking = self._rankings.current(running)
        while batch.asks and (node := next((each for each in ranking if each.pool in shape.pools), None)):
            ask, _ = batch.asks.popitem(last=False)
            self._book(ask, node)
            ranking.update((node,))
            yield Place(ask, node, NodeHasCpus())

    def _place_group(self, batch: Batch, strategy: Strategy) -> Iterator[Place]:
        job, bundles = batch.job, len(batch.asks)
        cause = GroupHadRoom(strategy, bundles)
        for node in nodes_for_group(strategy, job.shape, bundles, self._candidates(batch), self._resources):
            ask, _ = batch.asks.popitem(last=False)
            self._book(ask, node)
            yield Place(ask, node, cause)

    def _candidates(self, group: Batch) -> list[Node]:
        """The nodes that could take one of its bundles."""
        job, nodes = group.job, list(self._rankings.current(group.job.shape))
        if job.spec.placement_group == "STRICT_SPREAD" and len(group.asks) < job.spec.count:
            in_use = {ask.node for ask in job.asks if ask.application is group.application}
            return [node for node in nodes if node not in in_use]
        return nodes

    def _why_tasks_wait(self, shape: Shape) -> list[Reason]:
        if not shape.pools:
            return [never_fits(self._cluster, shape)]
        return [] if self._rankings.current(shape) else [lack_of_room(self._cluster, shape)]

    def _why_group_waits(self, batch: Batch, strategy: Strategy) -> list[Reason]:
        shape, bundles = batch.job.shape, len(batch.asks)
        together = bundles if strategy == "STRICT_PACK" else 1
        if not any(fits(times(shape.amounts, together), pool.capacity) for pool in shape.pools):
            return [never_fits(self._cluster, shape, together)]
        copies = bundles_held(strategy, shape, bundles, self._candidates(batch), self._resources).values()
        with_room = max(copies, default=0) if strategy == "STRICT_PACK" else sum(copies)
        if with_room >= bundles:
            return []
        no_room = lack_of_room(self._cluster, shape, bundles, strategy)
        return [no_room, GangIncomplete(with_room, bundles, (batch.job.spec.name,))] if bundles > 1 else [no_room]

    def _book(self, ask: Ask, node: Node) -> None:
        self._resources.book(ask, node)
        self._rankings.changed.append(node)


def _group_that_keeps_cpus(parent: JobState, nested: JobState) -> str | None:
    spec = parent.spec
    if spec.waits_for_children and spec.resources.get("cpu") and nested.spec.resources.get("cpu"):
        return spec.name if spec.placement_group else spec.in_group
    return None


def _had_room(space: ResourceSpace, shape: Shape, borrows_gpu_node: bool) -> HadRoom:
    return HadRoom(tuple(space.nonzero(shape.amounts).items()), borrows_gpu_node)
