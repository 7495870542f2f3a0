"""Ray's `StandardAutoscaler`, of which v1, 1.3 and 1.0 are releases. Each pass removes nodes, then launches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from .....simulation.cluster import Cluster
from .....simulation.common_reasons import busy
from .....simulation.decisions import Decision, Launch, Note, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, NodeReason, Reason
from .....simulation.reasons.no_node import AutoscalerOff
from .....simulation.state import Node
from ...causes import AutoscalerExited, PassFailed, SelectorIgnored
from ...reasons import AssertionFails, Crashed, stored_results
from .launch_obstacles import new_notes
from .load_metrics import LoadMetrics
from .loop_detection import LoopDetector
from .standard_pass import PassFailure, PassState, ReleasePass
from .why_chosen import why_this_removal
from .why_up import for_min, for_timer

FAILURES_SURVIVED = 5
"""Ray's `AUTOSCALER_MAX_NUM_FAILURES`, over the autoscaler's whole life."""


class StandardAutoscaler:
    def __init__(self, cluster: Cluster, metrics: LoadMetrics, release: Callable[[PassState], ReleasePass]) -> None:
        self._cluster = cluster
        self._release = release
        self._loops = LoopDetector(cluster)
        self._failures = 0
        self._last_state = PassState(cluster, 0, (), metrics)
        self._last_pass = release(self._last_state)

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        if self._failures > FAILURES_SURVIVED:
            return []
        known_obstacles = self._last_state.obstacles
        state, self._last_pass, removals = self._begin_pass(now, demand)
        self._last_state, launches = state, []
        try:
            launches = self._last_pass.launches()
        except PassFailure as failure:
            self._failures += 1
            state.obstacles[PassFailed] = failure.cause
            state.wakes.append(now + 1)
        launches = self._loops.filter_launches(state, removals, launches)
        for job in (each.job for each in demand if each.job.shape.selector):
            state.obstacles["selector", job] = SelectorIgnored(job.spec.name)
        notes = new_notes(state.obstacles, known_obstacles)
        if self._failures > FAILURES_SURVIVED:
            state.wakes.clear()
            notes.append(Note(AutoscalerExited(self._failures)))
        return [*removals, *launches, *notes]

    def next_wake(self, now: int) -> int | None:
        return min(self._last_state.wakes, default=None)

    def why_off(self) -> AutoscalerOff | None:
        return Crashed(self._failures) if self._failures > FAILURES_SURVIVED else None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterable[JobReason]:
        try:
            return list(self._begin_pass(now, demand)[1].why_no_node(self._last_state.obstacles))
        except PassFailure as failure:
            return [JobReason(each.job, each.count, AssertionFails(failure.cause)) for each in demand]

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[NodeReason]:
        state, release_pass, _ = self._begin_pass(now, demand)
        staying = {node for node in state.workers if node.pool is nodes[0].pool}
        if not (nodes := [node for node in nodes if node in staying]):
            return
        idle = [node for node in nodes if not state.metrics.is_busy(node)]
        idle_since = {node: state.metrics.last_used[node] for node in idle if not state.has_timed_out(node)}
        yield from busy(filter(state.metrics.is_busy, nodes))
        yield from stored_results(nodes)
        yield from for_min(nodes, set(idle).intersection(state.kept_for_min), len(staying))
        yield from release_pass.why_kept(nodes)
        yield from for_timer(idle_since, now, state.settings.idle_timeout, "autoscaler.idle_timeout")

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        if isinstance(decision, Terminate):
            return why_this_removal(decision, batch, partial(self.why_up, now=now, demand=self._last_state.demand))
        return self._last_pass.why_launched(decision, batch) if isinstance(decision, Launch) else ()

    def _begin_pass(self, now: int, demand: Sequence[Demand]) -> tuple[PassState, ReleasePass, list[Terminate]]:
        """Decide the removals. This changes nothing in the autoscaler, so answers can call it too."""
        state = PassState(self._cluster, now, demand, self._last_state.metrics)
        release_pass = self._release(state)
        removals = release_pass.removals()
        if removed := {removal.node for removal in removals}:
            state.workers = [node for node in state.workers if node not in removed]
        return state, release_pass, removals
