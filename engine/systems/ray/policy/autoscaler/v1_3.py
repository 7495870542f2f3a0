"""The autoscaler of Ray 1.3, as far as it differs from v1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .....simulation.decisions import Decision, Launch, Note, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import Held
from .....simulation.reasons.no_node import AutoscalerOff
from .....simulation.state import Cluster, MachinePool, Node, NodeState, Shape
from ...causes import AboveClusterMax, GaveUp, GpuPoolPassedOver, PassFailed
from ...reasons import AssertionFails, Crashed
from .bin_packing import Amounts, Need, as_floats
from .launch_obstacles import Obstacles
from .node_groups import Lot
from .old_releases import EarlyAutoscaler
from .resource_demands import pools_that_hold
from .utilization_score import uses
from .v1 import RayAutoscalerV1
from .v1_launches import ASKS_SEEN, Sizer, Sketch

FAILURES_SURVIVED = 5
"""Ray's `AUTOSCALER_MAX_NUM_FAILURES`, over the autoscaler's whole life."""


class _FailedAssertion(Exception):
    def __init__(self, cause: PassFailed) -> None:
        self.cause = cause


class _Sizer(Sizer):
    _least_running = 0
    criteria = ("least_use", "mean_use", "name")

    def _seen(self, pending: Counter[Shape], nodes: list[Node]) -> Counter[Shape]:
        """Asks that a running node could hold have one allowance, and the others another.

        It reads shape after shape, and no further once it has too many. Their order is arbitrary: here the kind with
        fewer asks is read first, which loses least.
        """
        live = {node.pool for node in nodes if node.state is NodeState.READY}
        waiting = {shape: 0 for shape in pending if not live.isdisjoint(self.needs.of(shape).shape.pools)}
        infeasible = {shape: 0 for shape in pending if shape not in waiting}
        read = 0
        for kind in sorted((waiting, infeasible), key=lambda kind: sum(pending[shape] for shape in kind)):
            spare = ASKS_SEEN
            for shape in kind:
                if read <= ASKS_SEEN:
                    kind[shape] = min(pending[shape], spare)
                    spare -= kind[shape]
                    read += pending[shape]
        return +Counter(waiting | infeasible)

    def _in_order(self, asks: Iterable[tuple[Need, int]]) -> dict[Need, int]:
        """As they come. A need that comes twice keeps both its places."""
        return {replace(need): count for need, count in asks}

    def _is_candidate(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return not self._wastes_gpus(pool, asked_for)

    def _score(self, pool: MachinePool, free: Amounts, asked_for: set[int]) -> tuple[float, ...]:
        return uses(as_floats(pool.expected), free)

    def _after_spread(self, room: list[Lot]) -> list[Lot]:
        """The nodes that took a bundle move to the end."""
        return sorted(room, key=lambda lot: bool(lot.shapes))

    def _spread_failed(self, sketch: Sketch, group: Demand, need: Need, without_room: int) -> None:
        raise _FailedAssertion(PassFailed(group.job.spec.name, group.count, without_room))

    def _explain_own_refusals(self, sketch: Sketch, left: dict[Need, int]) -> dict[Need, int]:
        asked_for = {at for need in left for at in need.shape.named}
        room = sketch.pool_headroom(self._cluster.pools.values())
        rest, passed_over = {}, Counter[MachinePool]()
        for need, count in left.items():
            growable = [pool for pool in pools_that_hold(need) if room[pool] > 0]
            if growable and all(self._wastes_gpus(pool, asked_for) for pool in growable):
                passed_over.update(dict.fromkeys(growable, count * need.bundles))
            else:
                rest[need] = count
        for pool, count in passed_over.items():
            sketch.obstacles["gpus", pool] = GpuPoolPassedOver(pool.spec.name, count)
        return rest


class RayAutoscaler13(EarlyAutoscaler, RayAutoscalerV1):
    _sizer_type = _Sizer

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._failures = 0

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        if self._failures > FAILURES_SURVIVED:
            return []
        decisions = super().decide(now, demand)
        if self._failures > FAILURES_SURVIVED:
            self._wakes = []
            return [*decisions, Note(GaveUp(self._failures))]
        return decisions

    def why_off(self) -> AutoscalerOff | None:
        return Crashed(self._failures) if self._failures > FAILURES_SURVIVED else None

    def _waits(self, now: int, workers: list[Node], demand: Sequence[Demand], told: Obstacles) -> Iterable[Held]:
        try:
            return super()._waits(now, workers, demand, told)
        except _FailedAssertion as failure:
            return [Held(each.job, each.count, AssertionFails(failure.cause)) for each in demand]

    def _removals(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Terminate]:
        """No group spares a node, and a pool's max removes none."""
        idle, ranks = {}, Counter[MachinePool]()
        for node, spared in self._most_recently_used_first(now, workers, []):
            ranks[node.pool] += 1
            if ranks[node.pool] <= node.pool.spec.min:
                self._kept_for_min.append(node)
            elif not spared and self._has_timed_out(node, now):
                idle[node] = self._remove_as_idle(node)
        removals = list(idle.values())
        if (most := self._settings.max_workers) is not None:
            removals += self._remove_newest([node for node in workers if node not in idle], most, AboveClusterMax(most))
        return removals

    def _launches(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Launch]:
        try:
            return super()._launches(now, workers, demand)
        except _FailedAssertion as failure:
            self._obstacles[PassFailed] = failure.cause
            self._failures += 1
            self._wakes.append(now + 1)
            return []
