"""The autoscaler of Ray 1.3, as far as it differs from v1."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from .....simulation.decisions import Terminate
from .....simulation.policies import Demand
from .....simulation.state import MachinePool, Node, NodeState, Shape
from ...causes import AboveClusterMax, GpuPoolPassedOver, PassFailed
from .bin_packing import Amounts, Need, as_floats, headroom, utilization
from .node_sets import NodeSet
from .resource_demands import pools_that_hold
from .standard_pass import PassFailure
from .v1 import PassV1
from .v1_demand_scheduler import ASKS_SEEN, DemandSchedulerV1, LaunchPlan


class DemandScheduler13(DemandSchedulerV1):
    _least_running = 0
    criteria = ("least_use", "mean_use", "name")

    def _visible_demand(self, pending: Counter[Shape], nodes: list[Node]) -> Counter[Shape]:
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

    def _in_packing_order(self, asks: Iterable[tuple[Need, int]]) -> dict[Need, int]:
        """As they come. A need that comes twice keeps both its places."""
        return {replace(need): count for need, count in asks}

    def _is_candidate(self, pool: MachinePool, asked_for: set[int]) -> bool:
        return not self._wastes_gpus(pool, asked_for)

    def _score(self, pool: MachinePool, free: Amounts, asked_for: set[int]) -> tuple[float, ...]:
        return utilization(as_floats(pool.expected), free)

    def _after_spread(self, room: list[NodeSet]) -> list[NodeSet]:
        """The nodes that took a bundle move to the end."""
        return sorted(room, key=lambda node_set: bool(node_set.shapes))

    def _spread_failed(self, plan: LaunchPlan, group: Demand, need: Need, without_room: int) -> None:
        raise PassFailure(PassFailed(group.job.spec.name, group.count, without_room))

    def _note_skipped_pools(self, plan: LaunchPlan, left: dict[Need, int]) -> dict[Need, int]:
        asked_for = {at for need in left for at in need.shape.named}
        room = plan.pool_headroom(self._cluster.pools.values())
        others, passed_over = {}, Counter[MachinePool]()
        for need, count in left.items():
            growable = [pool for pool in pools_that_hold(need) if room[pool] > 0]
            if growable and all(self._wastes_gpus(pool, asked_for) for pool in growable):
                passed_over.update(dict.fromkeys(growable, count * need.bundles))
            else:
                others[need] = count
        for pool, count in passed_over.items():
            plan.obstacles["gpus", pool] = GpuPoolPassedOver(pool.spec.name, count)
        return others


class Pass13(PassV1):
    def removals(self) -> list[Terminate]:
        """No placement group keeps a node, and a pool's max removes none."""
        state, idle, ranks = self._state, [], Counter[MachinePool]()
        for node, is_needed in self._most_recently_used_first([]):
            ranks[node.pool] += 1
            if ranks[node.pool] <= node.pool.spec.min:
                state.kept_for_min.append(node)
            elif not is_needed and state.has_timed_out(node):
                idle.append(node)
        most = headroom(self._cluster.max_workers, 0)
        return state.remove_idle_and_newest(idle, most, AboveClusterMax(most))
