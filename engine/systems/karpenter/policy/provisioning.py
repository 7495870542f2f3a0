"""Adding nodes, for pods and for a pool's min."""

from collections import Counter
from collections.abc import Iterator

from ....simulation.causes import Cause
from ....simulation.decisions import Decision, Launch
from ....simulation.notices import Notices
from ....simulation.state import Cluster, MachinePool
from ..causes import BelowMin, Offering, Unschedulable, fact_of
from .batching import Batcher
from .forceful_disruption import Lifetimes
from .node_claim_planning import Plan
from .nominations import Nominations
from .offerings import launch, launch_order
from .packing import Origin, Packer, Packing
from .snapshot import View


class Provisioning:
    def __init__(self, cluster: Cluster, packer: Packer, nominations: Nominations, lifetimes: Lifetimes) -> None:
        self._cluster = cluster
        self._packer = packer
        self._nominations = nominations
        self._lifetimes = lifetimes
        self._batcher = Batcher(cluster.scenario.autoscaler)
        self._notices = Notices(fact_of)
        self.stale = True
        """Whether anything has changed since it last packed."""
        self.last_plan: Plan | None = None

    def step(self, view: View) -> list[Decision]:
        batcher, nominations = self._batcher, self._nominations
        if (skipped := batcher.skipped_retry(view.now)) is not None:
            nominations.nominate(nominations.standing, skipped)
        due = batcher.is_due(view)
        if batcher.retry_at is None:
            nominations.standing = frozenset()
        if floor := list(self._up_to_min(view)):
            # The batch must see these nodes before it buys more.
            batcher.closes_at = view.now + 1 if due else batcher.closes_at
            return [*floor]
        if not (view.pending or view.deleting):
            return [*self._notices.news(())]
        return self._provision(view) if due else []

    def next_wake(self) -> int | None:
        if self._batcher.closes_at is not None:
            return self._batcher.closes_at
        return self._batcher.retry_at if self.stale else None

    def _up_to_min(self, view: View) -> Iterator[Launch]:
        for pool in self._cluster.scenario.pools:
            if pool.min and (short := pool.min - view.size_of(pool.name)) > 0:
                options = [each for each in self._cluster.offerings[pool.name] if each not in view.sold_out]
                if options and not self._lifetimes.is_hopeless(pool.name):
                    choices, count = self._packer.planner.within_limits(options, view.counts, short)
                    if count:
                        yield launch(launch_order(choices), count, BelowMin(pool.min))

    def _provision(self, view: View) -> list[Decision]:
        self.stale = False
        packing = self._packer.pack(view)
        self.last_plan = packing.plan
        self._nominations.nominate(packing.rooms, view.now)
        self._nominations.standing = frozenset(packing.rooms)
        launches = list(self._launches(packing))
        if packing.plan.claims:  # Limits are charged high within a pass, so only the next shows what is in the way.
            return [*launches]
        obstacles: list[Cause] = [self._packer.planner.obstacle(packing.plan, pod) for pod in packing.unplaced]
        return [*self._notices.news(obstacles)]

    def _launches(self, packing: Packing) -> Iterator[Launch]:
        by_pool: dict[str, Counter[tuple[MachinePool, ...]]] = {}
        for claim, count in Counter(packing.plan.claims).items():
            by_pool.setdefault(claim.options[0].spec.name, Counter())[launch_order(claim.options)] += count
        for pool, orders in by_pool.items():
            first_choices = Counter[Offering]()
            for choices, count in orders.items():
                first_choices[Offering.of(choices[0])] += count
            pending, moving = (packing.planned[pool, origin] for origin in (Origin.PENDING, Origin.DELETING))
            cause = Unschedulable(pending, moving, tuple(first_choices.items()), len(self._cluster.offerings[pool]) > 1)
            if not self._lifetimes.is_hopeless(pool):
                yield from (launch(choices, count, cause) for choices, count in orders.items())
