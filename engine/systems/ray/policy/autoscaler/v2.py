"""Ray's autoscaler v2."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from .....notation.durations import ticks
from .....simulation.causes import BelowMin, Cause
from .....simulation.cluster import Cluster
from .....simulation.common_reasons import busy
from .....simulation.decisions import Cordon, Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, NodeReason, Reason
from .....simulation.reasons.no_node import AutoscalerOff, NextPass
from .....simulation.state import MachinePool, Node, NodeState
from ...causes import (
    AboveClusterMax,
    AbovePoolMax,
    HeldByLaunchLimit,
    IdleTooLong,
    LaunchedFromQueue,
    RetriesLeftOut,
)
from ...reasons import RetriesNotSimulated, UpscalingLimit, stored_results
from ...settings import RayPoolSettings, RaySettings
from .boot_timeouts import BootTimeouts
from .launch_obstacles import Obstacles, new_notes
from .launch_queue import LAUNCHES_PER_PASS, LaunchQueue, allowance
from .node_sets import NodeSet, PoolChoice, future_nodes, running_nodes
from .planned_cluster import CRITERIA, PlannedCluster
from .pool_instances import PoolInstances, instances_of, remove_surplus
from .v2_demand_scheduler import DemandSchedulerV2, SchedulingReply
from .why_chosen import why_this_many, why_this_pool, why_this_removal
from .why_no_node import NoNodeExplainer
from .why_up import for_min, for_pending, for_request, for_timer

_Surplus = list[tuple[MachinePool, Node | None, Cause]]


class RayAutoscalerV2:
    def __init__(self, cluster: Cluster, fixed_settings: RaySettings | None = None) -> None:
        """A managed service gives `fixed_settings`, which take the place of the scenario's."""
        self._cluster = cluster
        self._settings = fixed_settings or RaySettings.of(cluster.scenario.autoscaler)
        self._idle_timeout_path = "" if fixed_settings else "autoscaler.idle_timeout"
        self._scheduler = DemandSchedulerV2(cluster)
        self._queue = LaunchQueue()
        self._boot_timeouts = BootTimeouts(cluster.scenario)
        self._draining: list[Cordon] = []
        self._obstacles: Obstacles = {}
        self._wakes: list[int] = []
        self._speed = 1.0 if self._settings.upscaling_speed is None else self._settings.upscaling_speed
        self._demand: Sequence[Demand] = ()
        self._choices: dict[tuple[MachinePool, Cause], PoolChoice] = {}
        """For the nodes that are queued, or have just left the queue."""

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        self._wakes, self._demand = [], demand
        queued, by_pool = self._queue.sizes(), self._instances()
        decisions: list[Decision] = [Terminate(drained.node, drained.cause) for drained in self._draining]
        decisions += self._boot_timeouts.remove_overdue(by_pool.values(), now)

        planned, surplus, reply = self._simulate_pass(by_pool, demand, now)
        if not queued:
            self._choices.clear()
        self._choices |= planned.choices
        self._queue_new_nodes(planned, now)
        removals = [*self._remove(surplus), *self._remove_idle(by_pool, reply, now)]
        self._draining = [removal for removal in removals if isinstance(removal, Cordon)]
        decisions += removals
        decisions += self._launch(by_pool, reply, now)

        decisions += new_notes(reply.obstacles, self._obstacles)
        self._obstacles = reply.obstacles
        if decisions or self._queue.sizes() != queued:
            self._wakes.append(now + 1)
        return decisions

    def next_wake(self, now: int) -> int | None:
        return min(filter(None, [*self._wakes, self._boot_timeouts.next_wake(now)]), default=None)

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[JobReason]:
        by_pool = self._instances()
        reply = self._simulate_pass(by_pool, demand, now)[2]
        queued, allowances = self._queue.sizes(), self._allowances(by_pool)
        overall = sum(min(count, allowances[pool]) for pool, count in queued.items()) > LAUNCHES_PER_PASS

        def unlaunched(node_set: NodeSet, nodes: int) -> Iterator[tuple[int, Reason]]:
            pool, name = node_set.pool, node_set.pool.spec.name
            if nodes and not allowances[pool]:
                yield nodes, RetriesNotSimulated(RetriesLeftOut(name))
            elif node_set.reason:
                yield nodes, NextPass((name,))
            elif nodes:
                limit = LAUNCHES_PER_PASS if overall else min(allowances[pool], LAUNCHES_PER_PASS)
                running, of_all = len(by_pool[pool].ready), limit == LAUNCHES_PER_PASS
                yield nodes, UpscalingLimit(name, queued.get(pool, 0), limit, self._speed, running, False, of_all)

        explainer = NoNodeExplainer(self._cluster, self._scheduler.needs, unlaunched, reply.obstacles)
        for asks, result in reply.results:
            yield from explainer.of(asks, result)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[NodeReason]:
        by_pool = self._instances()
        reply, instances = self._simulate_pass(by_pool, demand, now)[2], by_pool[nodes[0].pool]
        staying = set(instances.ready)
        if not (nodes := [node for node in nodes if node in staying]):
            return
        idle = {node: (due, for_the_min) for node, due, for_the_min in self._longest_idle_first(instances, reply)}
        timing = {node: node.idle_since or 0 for node in nodes if node in idle and idle[node][0] > now}
        spared = {node for node, (_, for_the_min) in idle.items() if for_the_min and not reply.needs(node)}
        yield from busy(nodes)
        yield from stored_results(nodes)
        yield from for_min(nodes, spared, instances.size)
        yield from for_request(self._cluster, filter(reply.needed_by_request.__contains__, nodes))
        yield from for_pending(reply.counting_on(nodes), filter(reply.needed_by_pending.__contains__, nodes))
        yield from for_timer(timing, now, *self._idle_timeout(instances.pool))

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        match decision:
            case Launch(pool, cause=LaunchedFromQueue(reason)):
                if choice := self._choices.get((pool, reason)):
                    yield why_this_pool(self._cluster, pool, choice, CRITERIA)
                yield why_this_many(decision, batch, self._queue.sizes().get(pool, 0), choice, self._obstacles)
            case Cordon() | Terminate():
                yield from why_this_removal(decision, batch, partial(self.why_up, now=now, demand=self._demand))

    def _instances(self) -> dict[MachinePool, PoolInstances]:
        queued = self._queue.sizes()
        return {pool: instances_of(pool, queued.get(pool, 0)) for pool in self._cluster.pools.values()}

    def _simulate_pass(
        self, by_pool: dict[MachinePool, PoolInstances], demand: Sequence[Demand], now: int
    ) -> tuple[PlannedCluster, _Surplus, SchedulingReply]:
        """It changes only `by_pool`, whose instances gain the nodes to add and lose those above a max."""
        planned = self._planned_with_mins(by_pool, now)
        surplus = list(self._surplus(list(by_pool.values()), now))
        if surplus:  # As in Ray, they count until the pass is over, and are the first to be offered demand.
            planned.put_first({node for _, node, _ in surplus if node})
        reply = self._scheduler.schedule(planned, demand)
        for node_set in planned.node_sets:
            if node_set.reason and not isinstance(node_set.reason, BelowMin):
                by_pool[node_set.pool].queued += node_set.size
        return planned, surplus, reply

    def _planned_with_mins(self, by_pool: dict[MachinePool, PoolInstances], now: int) -> PlannedCluster:
        below_min, others = [], []
        if head := self._cluster.head:
            others.append(running_nodes(head, head.nodes.values()))
        for pool, instances in by_pool.items():
            present = [
                running_nodes(pool, instances.ready),
                future_nodes(pool, instances.size - len(instances.ready), instances.booting),
            ]
            if (missing := pool.spec.min - instances.size) > 0:
                below_min += [future_nodes(pool, missing, reason=BelowMin(pool.spec.min)), *present]
                instances.queued += missing
            else:
                others += present
        preference = {pool: self._boot_timeouts.preference(pool, now) for pool in self._cluster.pools_and_head}
        return PlannedCluster(self._cluster, below_min + others, preference)

    def _surplus(self, by_pool: list[PoolInstances], now: int) -> Iterator[tuple[MachinePool, Node | None, Cause]]:
        for instances in by_pool:
            if (most := instances.pool.spec.max) is not None:
                yield from ((*removed, AbovePoolMax(most)) for removed in remove_surplus([instances], most, now))
        if (most := self._cluster.max_workers) is not None:
            yield from ((*removed, AboveClusterMax(most)) for removed in remove_surplus(by_pool, most, now))

    def _queue_new_nodes(self, planned: PlannedCluster, now: int) -> None:
        """Pool by pool, in the order in which the pools first come in the planned cluster."""
        new: dict[MachinePool, dict[Cause, int]] = {}
        for node_set in planned.node_sets:
            if node_set.reason:
                counts = new.setdefault(node_set.pool, {})
                counts[node_set.reason] = counts.get(node_set.reason, 0) + node_set.size
        for pool, counts in new.items():
            for reason, count in counts.items():
                self._queue.add(pool, count, reason, now)

    def _remove(self, surplus: _Surplus) -> Iterator[Cordon | Terminate]:
        for pool, node, cause in surplus:
            if node is None:
                self._queue.cancel(pool)
            else:
                yield Cordon(node, cause) if node.state is NodeState.READY else Terminate(node, cause)

    def _remove_idle(
        self, by_pool: dict[MachinePool, PoolInstances], reply: SchedulingReply, now: int
    ) -> Iterator[Cordon | Terminate]:
        for pool, instances in by_pool.items():
            removed: dict[Node, None] = {}
            for node, due, for_the_min in self._longest_idle_first(instances, reply):
                if for_the_min:
                    break
                if due > now:
                    self._wakes.append(due)
                    break
                if not reply.needs(node):
                    removed[node] = None
            if removed:
                instances.ready = [node for node in instances.ready if node not in removed]
                cause = IdleTooLong(self._idle_timeout(pool)[0])
                yield from (Cordon(node, cause) for node in removed)

    def _longest_idle_first(self, instances: PoolInstances, reply: SchedulingReply) -> Iterator[tuple[Node, int, bool]]:
        """Each idle node comes with the end of its timeout, and whether the pool is down to its min by its turn."""
        above_min, wait = instances.size - instances.pool.spec.min, ticks(self._idle_timeout(instances.pool)[0]) + 1
        idle = [(node.idle_since + wait, node) for node in instances.ready if node.idle_since is not None]
        for due, node in sorted(idle, key=itemgetter(0)):
            yield node, due, above_min <= 0
            above_min -= not reply.needs(node)

    def _idle_timeout(self, pool: MachinePool) -> tuple[float, str]:
        """With the path of its setting, which is empty if it cannot be set."""
        if (own := RayPoolSettings.of(pool.spec).idle_timeout) is not None:
            return own, f"pools[{pool.spec.name}].idle_timeout"
        return self._settings.idle_timeout, self._idle_timeout_path

    def _allowances(self, by_pool: dict[MachinePool, PoolInstances]) -> dict[MachinePool, int]:
        allowances = {pool: allowance(self._speed, len(instances.ready)) for pool, instances in by_pool.items()}
        if self._cluster.scenario.duration is None:  # Ray retries for ever, and such a run has to settle.
            allowances.update(dict.fromkeys(self._boot_timeouts.pools_that_never_join(), 0))
        return allowances

    def _launch(self, by_pool: dict[MachinePool, PoolInstances], reply: SchedulingReply, now: int) -> list[Launch]:
        if not self._queue.sizes():
            return []
        allowances = self._allowances(by_pool)
        launches = self._queue.send(allowances, now)
        for pool, queued in self._queue.sizes().items():
            name, most = pool.spec.name, allowances[pool]
            cause = HeldByLaunchLimit(name, queued, most, LAUNCHES_PER_PASS) if most else RetriesLeftOut(name)
            reply.obstacles["queued", pool, most > 0] = cause
        return launches
