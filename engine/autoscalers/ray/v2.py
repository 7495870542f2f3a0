"""Ray's autoscaler v2."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from ...scenario.durations import ticks
from ...simulation.causes import Cause
from ...simulation.decisions import Cordon, Decision, Launch, Terminate
from ...simulation.policies import Demand
from ...simulation.state import Cluster, Node, NodePool, NodeState
from .boot_watch import BOOT_LIMIT_SECONDS, BootWatch
from .causes import AboveClusterMax, AbovePoolMax, BelowMin, HeldByLaunchLimit, IdleTooLong, NeverJoined, RetriesLeftOut
from .draft import Draft
from .launch_queue import LAUNCHES_PER_PASS, LaunchQueue, allowance
from .lots import empty_lot, running_lot
from .obstacles import Obstacles, news
from .plan import Plan, Planner
from .stock import Stock, remove_surplus, take_stock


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

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        self._wakes = []
        queued = self._queue.sizes()
        stocks = {pool: take_stock(pool, queued[pool]) for pool in self._cluster.pools.values()}
        decisions: list[Decision] = [Terminate(drained.node, drained.cause) for drained in self._draining]
        overdue = self._boots.remove_overdue(stocks.values(), now)
        decisions += [Terminate(node, NeverJoined(BOOT_LIMIT_SECONDS)) for node in overdue]

        draft = self._draft_with_mins(stocks, now)
        surplus = list(self._surplus(list(stocks.values()), now))
        if surplus:  # As in Ray, they count until the pass is over, and are the first to be offered demand.
            draft.put_first({node for _, node, _ in surplus if node})
        plan = self._planner.plan(draft, demand)
        self._queue_new_nodes(draft, stocks, now)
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

    def _draft_with_mins(self, stocks: dict[NodePool, Stock], now: int) -> Draft:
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

    def _surplus(self, stocks: list[Stock], now: int) -> Iterator[tuple[NodePool, Node | None, Cause]]:
        for stock in stocks:
            if (most := stock.pool.spec.max) is not None:
                yield from ((*going, AbovePoolMax(most)) for going in remove_surplus([stock], most, now))
        if (most := self._settings.max_workers) is not None:
            yield from ((*going, AboveClusterMax(most)) for going in remove_surplus(stocks, most, now))

    def _queue_new_nodes(self, draft: Draft, stocks: dict[NodePool, Stock], now: int) -> None:
        """Pool by pool, in the order in which the pools first come in the draft."""
        new: dict[NodePool, dict[Cause, int]] = {}
        for lot in draft.lots:
            if lot.reason:
                counts = new.setdefault(lot.pool, {})
                counts[lot.reason] = counts.get(lot.reason, 0) + lot.size
        for pool, counts in new.items():
            for reason, count in counts.items():
                self._queue.add(pool, count, reason, now)
                if not isinstance(reason, BelowMin):
                    stocks[pool].queued += count

    def _remove(self, surplus: list[tuple[NodePool, Node | None, Cause]]) -> Iterator[Cordon | Terminate]:
        for pool, node, cause in surplus:
            if node is None:
                self._queue.cancel(pool)
            else:
                yield Cordon(node, cause) if node.state is NodeState.READY else Terminate(node, cause)

    def _remove_idle(self, stocks: dict[NodePool, Stock], plan: Plan, now: int) -> Iterator[Cordon]:
        for pool, stock in stocks.items():
            timeout = self._settings.idle_timeout if pool.spec.idle_timeout is None else pool.spec.idle_timeout
            above_min, wait = stock.size - pool.spec.min, ticks(timeout) + 1
            idle = [(node.idle_since + wait, node) for node in stock.ready if node.idle_since is not None]
            going: dict[Node, None] = {}
            for due, node in sorted(idle, key=itemgetter(0)):
                if len(going) >= above_min:
                    break
                if due > now:
                    self._wakes.append(due)
                    break
                if node not in plan.needed_by_request and node not in plan.needed_by_pending:
                    going[node] = None
            if going:
                stock.ready = [node for node in stock.ready if node not in going]
                cause = IdleTooLong(timeout)
                yield from (Cordon(node, cause) for node in going)

    def _launch(self, stocks: dict[NodePool, Stock], plan: Plan, now: int) -> list[Launch]:
        speed = 1.0 if self._settings.upscaling_speed is None else self._settings.upscaling_speed
        allowances = {pool: allowance(speed, len(stock.ready)) for pool, stock in stocks.items()}
        if self._cluster.scenario.duration is None:  # Ray retries for ever, and such a run has to settle.
            allowances.update(dict.fromkeys(self._boots.hopeless_pools(), 0))
        launches = self._queue.send(allowances, now)
        for pool, queued in self._queue.sizes().items():
            name, most = pool.spec.name, allowances[pool]
            cause = HeldByLaunchLimit(name, queued, most, LAUNCHES_PER_PASS) if most else RetriesLeftOut(name)
            plan.obstacles["queued", pool, most > 0] = cause
        return launches
