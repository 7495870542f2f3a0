"""Gives each moment of each wait to one part, by following the ask to its node, and a Ray worker to its pod's node."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ...registry import Feature
from ...run import Run
from ...scenario.model.node_filters import NodeFilter
from ...scenario.model.pods import ZONE
from ...simulation.causes import AtStart, BelowMin, Resized
from ...simulation.reasons.layers import ByOperator
from ...simulation.vectors import Vector, fits
from .history import History, NodeHistory, Wait
from .parts import WaitPart
from .tracks import ALWAYS, Route, Track, cut, legs, pieces

_NOT_FOR_PENDING_WORK = AtStart | BelowMin | Resized | ByOperator


@dataclass(slots=True)
class WaitTotals:
    """Of one job, in ticks."""

    asks: int
    own_startup: int
    is_counted: bool
    """Whether the run's waits include it. They leave out DaemonSets and Ray's workers."""
    parts: list[int] = field(default_factory=lambda: [0] * len(WaitPart))


class _Coming(NamedTuple):
    """The nodes that suit a job and took time to be ready."""

    nodes: list[NodeHistory]
    """In order of launch."""
    track: Track
    """What most of those on their way were waiting for. With none on its way, the job waits for room."""


def wait_totals(run: Run) -> dict[str, WaitTotals]:
    """For every job that had an ask, with the child clusters' first."""
    root = _Cluster(run, None)
    clusters = [*(_Cluster(view, root) for view in run.children.values()), root]
    return {job: totals for cluster in clusters for job, totals in cluster.totals().items()}


class _Cluster:
    def __init__(self, run: Run, parent: "_Cluster | None") -> None:
        self._history, self._parent, self._end = History(run), parent, run.end
        scenario, has = run.scenario, run.scenario.has
        self._additions = scenario.quotas.pod_additions(
            scenario.served_jobs(), scenario.queue_versions(), scenario.admission
        )
        self._has_pods, self._scales = has(Feature.PODS), has(Feature.AUTOMATIC_SCALING)
        self._reaction = ALWAYS[WaitPart.RAY_REACTION if has(Feature.HEAD_NODE) else WaitPart.NODE_REACTION]
        self._stages: dict[NodeHistory, Route] = {}
        self._coming_for_job: dict[str, _Coming] = {}
        self._coming_for_needs: dict[tuple[Vector, NodeFilter], _Coming] = {}
        self._coming_of_kinds: dict[tuple[int, ...], _Coming] = {}

    def totals(self) -> dict[str, WaitTotals]:
        history = self._history
        totals = {
            name: WaitTotals(history.asks[name], history.own_startup[name], job.waits_count)
            for name, job in history.counts.jobs.items()
            if history.asks[name]
        }
        alike = Counter((wait, self._running_since(ask)) for ask, wait in history.waits.items())
        for (wait, running_since), asks in alike.items():
            parts = totals[wait.job].parts
            for start, end, track in legs(self._route(wait, running_since), wait.arrived_at, wait.counted_until):
                track.add_to(parts, start, end, asks)
        return totals

    def _running_since(self, ask: int) -> int:
        return self._history.limits.running_since.get(ask, self._end) if self._history.limits else 0

    def pod_route(self, ask: int) -> Route:
        """Until it is placed."""
        wait = self._history.waits.get(ask)
        return cut(self._route(wait, self._running_since(ask)), wait.pending_until) if wait else []

    def _route(self, wait: Wait, running_since: int) -> Route:
        route = self._to_node(wait)
        start, end = wait.released_at, wait.pending_until
        for until, cover in self._covers(wait, running_since):
            if start < (stop := min(until, end)) and not cover.is_clear(start, stop):
                route = [(upto, cover.over(track)) for _, upto, track in legs(route, start, stop)] + route
        if self._parent and wait.node:
            # A worker that joined after its head was up kept the task waiting by itself.
            worker = self._history.nodes[wait.node]
            if start < (joined_at := worker.on_its_way_until) and self._head_down.at(joined_at - 1) is None:
                route = [*cut(route, worker.launch.time), *self._stages_of(worker), *route]
        return [
            (start, ALWAYS[WaitPart.QUEUE]),
            *route,
            (wait.gone_at, ALWAYS[WaitPart.STARTUP]),
            (wait.counted_until, ALWAYS[WaitPart.ABANDONED]),
        ]

    def _covers(self, wait: Wait, running_since: int) -> Route:
        """What holds an ask whatever its node is doing, each with the time until which it can."""
        if self._parent:
            return [(self._end, self._head_down)]
        if not (limits := self._history.limits):
            return []
        job = self._history.counts.jobs[wait.job]
        at_max = limits.at_max[job.queue, job.amounts]
        return [(self._end, at_max), (running_since, limits.at_max_applications[job.queue])]

    def _to_node(self, wait: Wait) -> Route:
        coming, end = self._coming(wait.job), wait.pending_until
        if wait.node:
            node = self._history.nodes[wait.node]
            if node.on_its_way_until <= wait.released_at:
                return [(end, coming.track)]
            route = [*self._to_launch(node, coming), *self._stages_of(node)]
        else:
            after = bisect_left(coming.nodes, wait.released_at, key=lambda node: node.launch.time)
            too_late = (
                node
                for node in coming.nodes[after : after + 1]
                if node.launch.time < end and (node.ready_at is None or node.ready_at > end)
            )
            route = [leg for node in too_late for leg in self._to_launch(node, coming)]
        return [*cut(route, end), (end, coming.track)]

    def _to_launch(self, node: NodeHistory, coming: _Coming) -> Route:
        is_reaction = self._scales and not isinstance(node.launch.cause, _NOT_FOR_PENDING_WORK)
        return [(node.possible_from, coming.track), (node.launch.time, self._reaction if is_reaction else coming.track)]

    def _stages_of(self, node: NodeHistory) -> Route:
        """From its launch until it is ready or removed."""
        until = node.on_its_way_until
        if not self._parent:
            return [(until, ALWAYS[WaitPart.BOOT])]
        if node not in self._stages:
            route = [(node.pod.time if node.pod else until, ALWAYS[WaitPart.RAY_REACTION])]
            route += self._parent.pod_route(node.pod.ask) if node.pod else ()
            route = [*route, (until, ALWAYS[WaitPart.STARTUP])]
            self._stages[node] = [(end, track) for _, end, track in legs(route, node.launch.time, until)]
        return self._stages[node]

    @cached_property
    def _head_down(self) -> Track:
        """No task starts without a head, so until one is up its tasks wait for whatever it does."""
        route: Route = []
        for head in (node for node in self._history.nodes.values() if node.launch.pool is None):
            route += [(head.launch.time, ALWAYS[WaitPart.ROOM]), *self._stages_of(head), (head.removed_at, Track())]
        return Track.along([*route, (self._end, ALWAYS[WaitPart.ROOM])], self._end)

    @cached_property
    def _kinds(self) -> list[tuple[Vector, list[NodeHistory]]]:
        """The nodes that took time to be ready, in groups that jobs judge alike, each with what one offers."""
        kinds = defaultdict[Hashable, list[NodeHistory]](list)
        for node in self._history.nodes.values():
            if (launch := node.launch).pool is not None and node.on_its_way_until > launch.time:
                kinds[launch.pool, launch.machine.instance_type, launch.machine.spot, launch.labels.get(ZONE)] += [node]
        space = self._history.counts.space
        return [(space.vector(nodes[0].launch.machine.resources), nodes) for nodes in kinds.values()]

    def _coming(self, job: str) -> _Coming:
        if job not in self._coming_for_job:
            size = self._history.counts.jobs[job].amounts
            own = NodeFilter.of(self._history.specs[job], is_pod=self._has_pods)
            added = (toleration for each in self._additions.get(job, ()) for toleration in each.tolerations)
            needs = size, own._replace(tolerations=(*own.tolerations, *added))
            if needs not in self._coming_for_needs:
                self._coming_for_needs[needs] = self._suiting(*needs)
            self._coming_for_job[job] = self._coming_for_needs[needs]
        return self._coming_for_job[job]

    def _suiting(self, size: Vector, node_filter: NodeFilter) -> _Coming:
        suited = tuple(
            number
            for number, (offered, nodes) in enumerate(self._kinds)
            if fits(size, offered) and node_filter.allows(nodes[0].launch.labels, nodes[0].launch.taints)
        )
        if suited not in self._coming_of_kinds:
            nodes = [node for number in suited for node in self._kinds[number][1]]
            nodes.sort(key=lambda node: node.launch.time)
            self._coming_of_kinds[suited] = _Coming(nodes, self._commonest_stage(nodes))
        return self._coming_of_kinds[suited]

    def _commonest_stage(self, nodes: list[NodeHistory]) -> Track:
        steps = [
            (time, part, step)
            for node in nodes
            for start, end, part in pieces(self._stages_of(node), node.launch.time, node.on_its_way_until)
            for time, step in ((start, 1), (end, -1))
            if part is not None
        ]
        track, at_stage = Track(WaitPart.ROOM), dict.fromkeys(reversed(WaitPart), 0)
        for time, changes in groupby(sorted(steps), itemgetter(0)):
            for _, part, step in changes:
                at_stage[part] += step
            commonest = max(at_stage, key=at_stage.__getitem__)
            track.set(time, commonest if at_stage[commonest] else WaitPart.ROOM)
        return track
