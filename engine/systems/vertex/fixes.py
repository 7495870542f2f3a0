"""Which of Vertex AI's settings may fix each reason. The reasons of the Ray autoscaler inside it apply too."""

import math
from collections.abc import Callable, Iterator, Mapping

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import growth
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, switch
from ...analysis.fixes.candidates.system_part import Aim
from ...analysis.fixes.situation import Situation
from ...registry import Feature
from ...scenario.model.actions import Scale
from ...scenario.model.cluster import Pool
from ...scenario.model.scenario import Scenario
from ..ray.fixes import RayFixes
from .pools import node_ceiling
from .settings import VertexPoolSettings, VertexSettings


def _stop_peering(situation: Situation, _: Answer) -> Iterator[Candidate]:
    is_peered = VertexSettings.of(situation.scenario.autoscaler).vpc_peering
    return switch("autoscaler.vpc_peering", is_peered, False, "to lift the ceiling on nodes")


def _scale_automatically(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Vertex AI then requires every pool to have a max that is above its min."""
    scenario = situation.scenario
    if not scenario.has(Feature.AUTOMATIC_SCALING):
        largest = {pool.name: max(pool.initial_nodes, pool.min + 1) for pool in scenario.pools if pool.max is None}
        for action in scenario.actions:
            if isinstance(action, Scale) and action.pool in largest:
                largest[action.pool] = max(largest[action.pool], action.to)
        yield only(
            Change({"autoscaler.mode": "auto", **{f"pools[{name}].max": size for name, size in largest.items()}})
        )


class VertexFixes(RayFixes):
    for_asks = {
        **RayFixes.for_asks,
        "resize_refused": (growth.start_larger, growth.scale_up, _stop_peering),
        "node_ceiling": (growth.start_larger, _stop_peering),
        "merged_with_head": (growth.raise_pool_max,),
    }
    for_aims = {**RayFixes.for_aims, Aim.SWITCH_SCALING_ON: (_scale_automatically,)}
    smallest_pool = 1

    def most_workers(self, scenario: Scenario) -> float:
        ceiling = node_ceiling(scenario)
        return math.inf if ceiling is None else ceiling - 1  # The head counts towards the ceiling.

    def larger_machine(self, pool: Pool, asked: Mapping[str, float], fits: Callable[..., bool]) -> Change | None:
        count = 1 << (math.ceil(asked.get("gpu", 1)) - 1).bit_length()  # Accelerators come in powers of two.
        if VertexPoolSettings.of(pool).accelerator_type and fits(accelerator_count=count):
            return Change({f"pools[{pool.name}].accelerator_count": count})
        return None

    def with_higher_min(self, scenario: Scenario, pool: Pool, size: int) -> Iterator[Change]:
        """Vertex AI accepts no pool that starts below its min."""
        if pool.initial is not None and pool.initial < size:
            yield Change({f"pools[{pool.name}].initial": size})
