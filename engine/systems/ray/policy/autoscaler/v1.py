"""A pass of Ray's autoscaler v1, as it is in Ray 2.61."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .....simulation.decisions import Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, NodeReason, Reason
from .....simulation.reasons.no_node import NextPass
from .....simulation.state import MachinePool, Node, Shape
from ...causes import AboveClusterMax, AbovePoolMax, HeldByBootingLimit, WithinLimit
from ...reasons import RetriesNotSimulated, UpscalingLimit
from .launch_obstacles import Obstacles
from .node_sets import NodeSet
from .standard_pass import PassState
from .v1_demand_scheduler import DemandSchedulerV1, LaunchPlan
from .why_chosen import why_this_many, why_this_pool
from .why_no_node import NoNodeExplainer
from .why_up import for_pending, for_request


class PassV1:
    def __init__(self, scheduler: DemandSchedulerV1, state: PassState) -> None:
        self._scheduler = scheduler
        self._state = state
        self._cluster = state.cluster
        self._obstacles = state.obstacles
        self._plan = LaunchPlan([], Counter(), {})
        self._needed: dict[Node, frozenset[Shape]] = {}
        self._groups: list[Demand] = []
        """The placement groups that, with the standing request, need the nodes in `_needed`."""

    def removals(self) -> list[Terminate]:
        state, ignores_groups = self._state, self._cluster.scenario.faults.ignore_pending_groups
        groups = [each for each in state.demand if each.group and not ignores_groups]
        removals, removable, kept = [], [], Counter[MachinePool]()
        for node, is_needed in self._most_recently_used_first(groups):
            pool = node.pool.spec
            if pool.max is not None and kept[node.pool] >= pool.max:
                removals.append(Terminate(node, AbovePoolMax(pool.max)))
            elif kept[node.pool] < pool.min:
                kept[node.pool] += 1
                state.kept_for_min.append(node)
            elif not is_needed and state.has_timed_out(node):
                removals.append(state.remove_as_idle(node))
            else:
                kept[node.pool] += 1
                if not is_needed:
                    removable.append(node)
        if (most := self._cluster.max_workers) is not None and (surplus := kept.total() - most) > 0:
            removals += [Terminate(node, AboveClusterMax(most)) for node in removable[-surplus:]]
        return removals

    def launches(self) -> list[Launch]:
        state = self._state
        self._plan = self._scheduler.schedule([*state.head, *state.workers], state.demand, state.obstacles)
        return self._plan.launches

    def why_no_node(self, last_obstacles: Obstacles) -> Iterable[JobReason]:
        allowed = Counter[MachinePool]()
        for launch in self.launches():
            allowed[launch.pool] += launch.count

        def unlaunched(node_set: NodeSet, nodes: int) -> Iterator[tuple[int, Reason]]:
            pool, held = node_set.pool, self._obstacles.get(("held", node_set.pool))
            if loop := last_obstacles.get(("loop", pool)):
                yield nodes, RetriesNotSimulated(loop)
            elif isinstance(held, HeldByBootingLimit):
                at_once = min(nodes, allowed[pool])
                allowed[pool] -= at_once
                yield at_once, NextPass((pool.spec.name,))
                yield nodes - at_once, UpscalingLimit(held.pool, held.held, held.limit, held.speed, held.running, True)
            else:
                yield nodes, NextPass((pool.spec.name,))

        explainer = NoNodeExplainer(self._cluster, self._scheduler.needs, unlaunched, self._obstacles)
        return [each for asks, result in self._plan.results for each in explainer.of(asks, result)]

    def why_kept(self, nodes: Sequence[Node]) -> Iterator[NodeReason]:
        needs, needed = self._scheduler.needs, {node: self._needed[node] for node in nodes if node in self._needed}
        requested = {need.shape for need in needs.of_request()}
        grouped = {needs.of_group(group)[0].shape for group in self._groups}
        yield from for_request(self._cluster, (node for node, shapes in needed.items() if shapes & requested))
        yield from for_pending(
            self._groups, (node for node, shapes in needed.items() if shapes & grouped or not shapes)
        )

    def why_launched(self, launch: Launch, batch: Sequence[Decision]) -> Iterator[Reason]:
        assert isinstance(launch.cause, WithinLimit), "every launch has that cause"
        pool, held = launch.pool, self._obstacles.get(("held", launch.pool))
        if choice := self._plan.choices.get((pool, launch.cause.reason)):
            yield why_this_pool(self._cluster, pool, choice, self._scheduler.criteria)
        held_back = held.held if isinstance(held, HeldByBootingLimit) else 0
        yield why_this_many(launch, batch, held_back, choice, self._obstacles)

    def _most_recently_used_first(self, groups: list[Demand]) -> Iterator[tuple[Node, bool]]:
        """Booting nodes come last. With each comes whether the standing request or one of the groups needs it."""
        state, last_used = self._state, self._state.metrics.last_used
        if any(time == state.now and not state.metrics.is_busy(node) for node, time in last_used.items()):
            state.wakes.append(state.now + 1)  # It ranks with the busy nodes now, and behind them in the next pass.
        ranked = sorted(state.workers, key=lambda node: -last_used.get(node, -1))
        self._needed, self._groups = self._scheduler.nodes_needed([*state.head, *ranked], groups), groups
        return ((node, node in self._needed) for node in ranked)
