"""The managed service: Ray's autoscaler with fixed settings or none at all, and a say in resizing by hand."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from ...scenario.actions import Scale
from ...scenario.vertex_pools import is_merged_with_head, node_ceiling, nodes_at_creation, with_fixed_settings
from ...simulation.causes import Cause
from ...simulation.decisions import Decision, Note
from ...simulation.policies import Demand
from ...simulation.state import Cluster
from ..ray import RayAutoscalerV2
from . import updates
from .causes import CeilingSet, MergedWithHead, NotAutoscaled


class VertexService:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        is_auto = cluster.scenario.autoscaler.mode == "auto"
        self._ray = RayAutoscalerV2(cast(Cluster, _WithFixedSettings(cluster))) if is_auto else None
        self._untold = list(self._opening_notes())
        self._told_of_waiting = False

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        if demand and not self._ray and not self._told_of_waiting:
            self._untold.append(NotAutoscaled(sum(each.count for each in demand)))
            self._told_of_waiting = True
        notes, self._untold = [Note(cause) for cause in self._untold], []
        return [*notes, *(self._ray.decide(now, demand) if self._ray else ())]

    def next_wake(self, now: int) -> int | None:
        return self._ray.next_wake(now) if self._ray else None

    def refusal(self, action: Scale) -> Cause | None:
        return updates.refusal(self._cluster, action)

    def _opening_notes(self) -> Iterator[Cause]:
        scenario = self._cluster.scenario
        if ceiling := node_ceiling(scenario):
            yield CeilingSet(nodes_at_creation(scenario), ceiling)
        for name, pool in self._cluster.pools.items():
            if self._ray and is_merged_with_head(scenario, pool.spec):
                yield MergedWithHead(name, pool.spec.max or 0)


class _WithFixedSettings:
    """The live cluster, under a scenario from which every setting of Ray's autoscaler has been taken."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.scenario = with_fixed_settings(cluster.scenario)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cluster, name)
