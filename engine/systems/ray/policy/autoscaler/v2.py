"""Ray's autoscaler v2."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from .....notation.durations import ticks
from .....simulation.causes import Cause
from .....simulation.common_reasons import busy
from .....simulation.decisions import Cordon, Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import Held, Kept, Reason
from .....simulation.reasons.no_node import AutoscalerOff, NextPass
from .....simulation.state import Cluster, MachinePool, Node, NodeState
from ...causes import (
    AboveClusterMax,
    AbovePoolMax,
    BelowMin,
    HeldByLaunchLimit,
    IdleTooLong,
    LeftQueue,
    NeverJoined,
    RetriesLeftOut,
)
from ...reasons import LeftOut, UpscalingLimit, stored_results
from .boot_timeouts import BOOT_LIMIT_SECONDS, BootWatch
from .fit_results import Choice
from .launch_obstacles import Obstacles, news
from .launch_queue import LAUNCHES_PER_PASS, LaunchQueue, allowance
from .node_groups import Lot, empty_lot, running_lot
from .planned_cluster import CRITERIA, Draft
from .pool_instances import Stock, remove_surplus, take_stock
from .rejected_candidates import this_many, this_removal, this_type
from .v2_launches import Plan, Planner
from .why_no_node import Attribution
from .why_up import for_min, for_pending, for_request, for_timer

_Surplus = list[tuple[MachinePool, Node | None, Cause]]


class RayAutoscalerV2:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._settings = cluster.scenario.autoscaler
        self._planner = Planner(cluster)
        self._queue = LaunchQueue()
        self._boots = BootWatch(cluster.scenario)
        self._draining: list[Cordon] = []
        self._obstacles: Obstacles = {}
        self._wakes: list[int] = []
        self._speed = 1.0 if self._settings.upscaling_speed is None else self._settings.upscaling_speed
        self._demand: Sequence[Demand] = ()
        self._choices: dict[tuple[MachinePool, Cause], Choice] = {}
        """For the nodes that are queued, or have just left the queue."""

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        self._wakes, self._demand = [], demand
        queued, stocks = self._queue.sizes(), self._take_stock()
        decisions: list[Decision] = [Terminate(drained.node, drained.cause) for drained in self._draining]
        overdue = self._boots.remove_overdue(stocks.values(), now)
        decisions += [Terminate(node, NeverJoined(BOOT_LIMIT_SECONDS)) for node in overdue]

        draft, surplus, plan = self._reckon(stocks, demand, now)
        if not queued:
            self._choices.clear()
        self._choices |= draft.choices
        self._queue_new_nodes(draft, now)
        removals = [*self._remove(surplus), *self._remove_idle(stocks, plan, now)]
        self._draining = [removal for removal in removals if isinstance(removal, Cordon)]
        decisions += removals
        decisions += self._launch(stocks, plan, now)

        decisions += news(plan.obstacles, self._obstacles)
        self._obstacles = plan.obstacles
        if decisions or self._queue.sizes() != queued:
            self._wakes.append(now + 1)
        return decisions

    def next_wake(self, now: int) -> int | None:
        return min(filter(None, [*self._wakes, self._boots.next_wake(now)]), default=None)

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[Held]:
        stocks = self._take_stock()
        plan, queued, allowances = self._reckon(stocks, demand, now)[2], self._queue.sizes(), self._allowances(stocks)
        overall = sum(min(count, allowances[pool]) for pool, count in queued.items()) > LAUNCHES_PER_PASS

        def unlaunched(lot: Lot, nodes: int) -> Iterator[tuple[int, Reason]]:
            pool, name = lot.pool, lot.pool.spec.name
            if nodes and not allowances[pool]:
                yield nodes, LeftOut(RetriesLeftOut(name))
            elif lot.reason:
                yield nodes, NextPass((name,))
            elif nodes:
                limit = LAUNCHES_PER_PASS if overall else min(allowances[pool], LAUNCHES_PER_PASS)
                running, of_all = len(stocks[pool].ready), limit == LAUNCHES_PER_PASS
                yield nodes, UpscalingLimit(name, queued[pool], limit, self._speed, running, False, of_all)

        attribution = Attribution(self._cluster, self._planner.needs, unlaunched, plan.obstacles)
        for asks, fitting in plan.fittings:
            yield from attribution.of(asks, fitting)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[Kept]:
        stocks = self._take_stock()
        plan, stock = self._reckon(stocks, demand, now)[2], stocks[nodes[0].pool]
        staying = set(stock.ready)
        if not (nodes := [node for node in nodes if node in staying]):
            return
        idle = {node: (due, for_the_min) for node, due, for_the_min in self._idle_in_turn(stock, plan)}
        timing = {node: node.idle_since or 0 for node in nodes if node in idle and idle[node][0] > now}
        spared = {node for node, (_, for_the_min) in idle.items() if for_the_min and not plan.needs(node)}
        yield from busy(nodes)
        yield from stored_results(nodes)
        yield from for_min(nodes, spared, stock.size)
        yield from for_request(self._cluster, filter(plan.needed_by_request.__contains__, nodes))
        yield from for_pending(plan.counting_on(nodes), filter(plan.needed_by_pending.__contains__, nodes))
        yield from for_timer(timing, now, *self._idle_timeout(stock.pool))

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        match decision:
            case Launch(pool, cause=LeftQueue(reason)):
                if choice := self._choices.get((pool, reason)):
                    yield this_type(self._cluster, pool, choice, CRITERIA)
                yield this_many(decision, batch, self._queue.sizes()[pool], choice, self._obstacles)
            case Cordon() | Terminate():
                yield from this_removal(decision, batch, partial(self.why_up, now=now, demand=self._demand))

    def _take_stock(self) -> dict[MachinePool, Stock]:
        queued = self._queue.sizes()
        return {pool: take_stock(pool, queued[pool]) for pool in self._cluster.pools.values()}

    def _reckon(
        self, stocks: dict[MachinePool, Stock], demand: Sequence[Demand], now: int
    ) -> tuple[Draft, _Surplus, Plan]:
        """It changes only the stocks, which gain the nodes to add and lose those above a max."""
        draft = self._draft_with_mins(stocks, now)
        surplus = list(self._surplus(list(stocks.values()), now))
        if surplus:  # As in Ray, they count until the pass is over, and are the first to be offered demand.
            draft.put_first({node for _, node, _ in surplus if node})
        plan = self._planner.plan(draft, demand)
        for lot in draft.lots:
            if lot.reason and not isinstance(lot.reason, BelowMin):
                stocks[lot.pool].queued += lot.size
        return draft, surplus, plan

    def _draft_with_mins(self, stocks: dict[MachinePool, Stock], now: int) -> Draft:
        below_min, others = [], []
        if head := self._cluster.head:
            others.append(running_lot(head, head.nodes.values()))
        for pool, stock in stocks.items():
            present = [running_lot(pool, stock.ready), empty_lot(pool, stock.size - len(stock.ready), stock.booting)]
            if (missing := pool.spec.min - stock.size) > 0:
                below_min += [empty_lot(pool, missing, reason=BelowMin(pool.spec.min)), *present]
                stock.queued += missing
            else:
                others += present
        preference = {pool: self._boots.preference(pool, now) for pool in self._cluster.pools_and_head}
        return Draft(self._cluster, below_min + others, preference)

    def _surplus(self, stocks: list[Stock], now: int) -> Iterator[tuple[MachinePool, Node | None, Cause]]:
        for stock in stocks:
            if (most := stock.pool.spec.max) is not None:
                yield from ((*going, AbovePoolMax(most)) for going in remove_surplus([stock], most, now))
        if (most := self._settings.max_workers) is not None:
            yield from ((*going, AboveClusterMax(most)) for going in remove_surplus(stocks, most, now))

    def _queue_new_nodes(self, draft: Draft, now: int) -> None:
        """Pool by pool, in the order in which the pools first come in the draft."""
        new: dict[MachinePool, dict[Cause, int]] = {}
        for lot in draft.lots:
            if lot.reason:
                counts = new.setdefault(lot.pool, {})
                counts[lot.reason] = counts.get(lot.reason, 0) + lot.size
        for pool, counts in new.items():
            for reason, count in counts.items():
                self._queue.add(pool, count, reason, now)

    def _remove(self, surplus: _Surplus) -> Iterator[Cordon | Terminate]:
        for pool, node, cause in surplus:
            if node is None:
                self._queue.cancel(pool)
            else:
                yield Cordon(node, cause) if node.state is NodeState.READY else Terminate(node, cause)

    def _remove_idle(self, stocks: dict[MachinePool, Stock], plan: Plan, now: int) -> Iterator[Cordon]:
        for pool, stock in stocks.items():
            going: dict[Node, None] = {}
            for node, due, for_the_min in self._idle_in_turn(stock, plan):
                if for_the_min:
                    break
                if due > now:
                    self._wakes.append(due)
                    break
                if not plan.needs(node):
                    going[node] = None
            if going:
                stock.ready = [node for node in stock.ready if node not in going]
                cause = IdleTooLong(self._idle_timeout(pool)[0])
                yield from (Cordon(node, cause) for node in going)

    def _idle_in_turn(self, stock: Stock, plan: Plan) -> Iterator[tuple[Node, int, bool]]:
        """The longest idle first. With each come the end of its timeout, and whether the pool is at its min by then."""
        above_min, wait = stock.size - stock.pool.spec.min, ticks(self._idle_timeout(stock.pool)[0]) + 1
        idle = [(node.idle_since + wait, node) for node in stock.ready if node.idle_since is not None]
        for due, node in sorted(idle, key=itemgetter(0)):
            yield node, due, above_min <= 0
            above_min -= not plan.needs(node)

    def _idle_timeout(self, pool: MachinePool) -> tuple[float, str]:
        """With the path of its setting. Vertex AI has none."""
        if pool.spec.idle_timeout is not None:
            return pool.spec.idle_timeout, f"pools[{pool.spec.name}].idle_timeout"
        return self._settings.idle_timeout, "autoscaler.idle_timeout" if self._settings.kind == "ray" else ""

    def _allowances(self, stocks: dict[MachinePool, Stock]) -> dict[MachinePool, int]:
        allowances = {pool: allowance(self._speed, len(stock.ready)) for pool, stock in stocks.items()}
        if self._cluster.scenario.duration is None:  # Ray retries for ever, and such a run has to settle.
            allowances.update(dict.fromkeys(self._boots.hopeless_pools(), 0))
        return allowances

    def _launch(self, stocks: dict[MachinePool, Stock], plan: Plan, now: int) -> list[Launch]:
        allowances = self._allowances(stocks)
        launches = self._queue.send(allowances, now)
        for pool, queued in self._queue.sizes().items():
            name, most = pool.spec.name, allowances[pool]
            cause = HeldByLaunchLimit(name, queued, most, LAUNCHES_PER_PASS) if most else RetriesLeftOut(name)
            plan.obstacles["queued", pool, most > 0] = cause
        return launches
