"""The managed service: it runs Ray's autoscaler with fixed settings, or none, and may refuse a resize by hand."""

from collections.abc import Iterable, Iterator, Sequence

from ....scenario.model.actions import Scale
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.common_reasons import pool_names
from ....simulation.decisions import Decision, Note
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason, NodeReason, Reason
from ....simulation.reasons.no_node import AutoscalerOff, PoolMax
from ....simulation.state import JobState, Node
from ...ray.policy.autoscaler.v2 import RayAutoscalerV2
from ...ray.settings import RaySettings
from ..causes import AboveCeiling, AboveOwnMax, CeilingSet, MergedWithHead, NotAutoscaled, Refused
from ..pools import IDLE_TIMEOUT, UPSCALING_SPEED, is_merged_with_head, node_ceiling, nodes_at_creation
from ..reasons import AtCeiling, MaxCountsHead, ResizeRefused, ScaledByHand
from ..settings import VertexSettings
from . import resize_refusals


class VertexService:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        is_auto = VertexSettings.of(cluster.scenario.autoscaler).mode == "auto"
        fixed_settings = RaySettings(upscaling_speed=UPSCALING_SPEED, idle_timeout=IDLE_TIMEOUT)
        self._ray = RayAutoscalerV2(cluster, fixed_settings) if is_auto else None
        self._pending_notes = list(self._opening_notes())
        self._noted_waiting_tasks = False
        self._refused: dict[str, Refused | None] = {}
        """Why each pool's latest resize was refused, if it was."""

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        if demand and not self._ray and not self._noted_waiting_tasks:
            self._pending_notes.append(NotAutoscaled(sum(each.count for each in demand)))
            self._noted_waiting_tasks = True
        notes, self._pending_notes = [Note(cause) for cause in self._pending_notes], []
        return [*notes, *(self._ray.decide(now, demand) if self._ray else ())]

    def next_wake(self, now: int) -> int | None:
        return self._ray.next_wake(now) if self._ray else None

    def refusal(self, action: Scale) -> Cause | None:
        self._refused[action.pool] = resize_refusals.refusal(self._cluster, action)
        return self._refused[action.pool]

    def why_off(self) -> AutoscalerOff | None:
        return None if self._ray else ScaledByHand()

    def why_not_by_hand(self, job: JobState) -> Iterable[Reason]:
        found: list[Reason] = []
        for name in () if self._ray else pool_names(job.shape.pools):
            one_more = Scale(at=0, do="scale", pool=name, to=resize_refusals.size(self._cluster, name) + 1)
            match resize_refusals.refusal(self._cluster, one_more):
                case AboveCeiling(created_with=created_with, ceiling=ceiling):
                    found.append(AtCeiling(created_with, ceiling))
                case AboveOwnMax(max=most):
                    found.append(PoolMax(((name, most),)))
            if refused := self._refused.get(name):
                found.append(ResizeRefused(refused))
        return found

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[JobReason]:
        merged = {note.pool: note for note in self._opening_notes() if isinstance(note, MergedWithHead)}
        for each in self._ray.why_no_node(now, demand) if self._ray else ():
            yield each
            if isinstance(each.reason, PoolMax):
                notes = (merged[pool] for pool, _ in each.reason.limits if pool in merged)
                yield from (each._replace(reason=MaxCountsHead(note)) for note in notes)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterable[NodeReason]:
        return self._ray.why_up(nodes, now, demand) if self._ray else ()

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        return self._ray.why_chosen(decision, batch, now) if self._ray else ()

    def _opening_notes(self) -> Iterator[Cause]:
        scenario = self._cluster.scenario
        if ceiling := node_ceiling(scenario):
            yield CeilingSet(nodes_at_creation(scenario), ceiling)
        for name, pool in self._cluster.pools.items():
            if self._ray and is_merged_with_head(scenario, pool.spec):
                yield MergedWithHead(name, pool.spec.max or 0)
