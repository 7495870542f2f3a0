"""The provisioner adds nodes for batches of pods, and to bring a pool up to its min."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain

from ....simulation.causes import BelowMin
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Launch
from ....simulation.notices import Notices
from ....simulation.state import JobState, Node
from ..causes import Offering, Unschedulable, fact_of
from ..settings import KarpenterSettings
from .node_claims import NodeClaim
from .node_lifecycle import NodeLifecycle
from .nominations import Nominations
from .obstacles import why_unschedulable
from .scheduler import Origin, Results, Scheduler
from .snapshot import Snapshot
from .timers import next_multiple, round_up_to_pass

_RETRY_SECONDS = 10


class Provisioner:
    def __init__(
        self, cluster: Cluster, scheduler: Scheduler, nominations: Nominations, lifecycle: NodeLifecycle
    ) -> None:
        self._cluster = cluster
        self._scheduler = scheduler
        self._nominations = nominations
        self._lifecycle = lifecycle
        self._batcher = _Batcher(KarpenterSettings.of(cluster.scenario.autoscaler))
        self._notices = Notices(fact_of)
        self.cluster_changed = True
        """Whether anything has changed since it last ran the scheduler."""
        self.last_results: Results | None = None
        self.last_launches: list[tuple[Launch, NodeClaim]] = []

    def step(self, snapshot: Snapshot) -> list[Decision]:
        batcher, nominations = self._batcher, self._nominations
        if (skipped_at := batcher.catch_up(snapshot.now)) is not None:
            nominations.nominate(nominations.renewed, skipped_at)
        is_due = batcher.is_due(snapshot)
        if batcher.retry_at is None:
            nominations.renewed = frozenset()
        if launches := list(self._launches_to_min(snapshot)):
            if is_due:  # The batch must see these nodes before it buys more.
                batcher.closes_at = snapshot.now + 1
            return [*launches]
        if not (snapshot.pending or snapshot.deleting):
            return [*self._notices.news(())]
        return self._provision(snapshot) if is_due else []

    def next_wake(self, now: int) -> int | None:
        if self._batcher.closes_at is not None:
            return self._batcher.closes_at
        return self._batcher.retry_at if self.cluster_changed else None

    def _launches_to_min(self, snapshot: Snapshot) -> Iterator[Launch]:
        """Of a pool's offerings, it uses those of which the limits allow the most nodes."""
        for pool in self._cluster.scenario.pools:
            missing = pool.min and pool.min - snapshot.pool_size(pool.name)
            if missing > 0 and not self._lifecycle.has_given_up_on(pool.name):
                template = self._scheduler.templates.get(pool.name)
                if template is None:  # Its own node group keeps a pool that is no NodePool at its min.
                    if self._cluster.pools[pool.name] not in snapshot.unavailable:
                        yield Launch(self._cluster.pools[pool.name], missing, BelowMin(pool.min))
                    continue
                table, remaining = template.table, template.limits.remaining(snapshot.active_counts)
                available = table.listed(template.limits.within(remaining) & ~snapshot.sold_out(table))
                allowed = {each: template.limits.nodes_allowed(each, remaining, missing) for each in available}
                if count := max(allowed.values(), default=0):
                    offerings = table.mask_of(each for each in allowed if allowed[each] == count)
                    yield NodeClaim.new(template, offerings).launch(count, BelowMin(pool.min))

    def _provision(self, snapshot: Snapshot) -> list[Decision]:
        self.cluster_changed = False
        results = self.last_results = self._scheduler.solve(snapshot)
        self._nominations.nominate(results.nominated, snapshot.now)
        self._nominations.renewed = frozenset(results.nominated)
        if results.node_claims:
            self.last_launches = list(self._launches(results))
            return [launch for launch, _ in self.last_launches]
        causes = (
            why_unschedulable(results.packing, pod, self._scheduler.stages(pod.job)) for pod in results.unschedulable
        )
        return [*self._notices.news(chain.from_iterable(causes))]

    def _launches(self, results: Results) -> Iterator[tuple[Launch, NodeClaim]]:
        by_pool: dict[str, dict[Hashable, list[NodeClaim]]] = {}
        for claim in results.node_claims:
            alike = claim.template.launchable(claim.offerings), claim.requirements
            by_pool.setdefault(claim.pool, {}).setdefault(alike, []).append(claim)
        for pool, launches in by_pool.items():
            first_choices = Counter[Offering]()
            for claims in launches.values():
                first_choices[Offering.of(claims[0].first_choice)] += len(claims)
            pending, moving = (results.asks_on_node_claims[pool, each] for each in (Origin.PENDING, Origin.DELETING))
            cause = Unschedulable(pending, moving, tuple(first_choices.items()), len(self._cluster.offerings[pool]) > 1)
            if not self._lifecycle.has_given_up_on(pool):
                yield from ((claims[0].launch(len(claims), cause), claims[0]) for claims in launches.values())


class _Batcher:
    """Says when to provision: at the close of a batch, and again every 10s while pods wait."""

    def __init__(self, settings: KarpenterSettings) -> None:
        self._idle, self._max = round_up_to_pass(settings.batch_idle), round_up_to_pass(settings.batch_max)
        self._retry_period = max(round_up_to_pass(_RETRY_SECONDS), min(self._idle, self._max))
        self._pending: dict[JobState, int] = {}
        self._deleting: set[Node] = set()
        self._opened_at = 0
        self.closes_at: int | None = None
        self.retry_at: int | None = None

    def catch_up(self, now: int) -> int | None:
        """Retries that could change nothing are skipped. Returns the time of the last, if any were."""
        if self.retry_at is None or self.retry_at >= now:
            return None
        self.retry_at = next_multiple(self.retry_at, self._retry_period, now)
        return self.retry_at - self._retry_period

    def is_due(self, snapshot: Snapshot) -> bool:
        now = snapshot.now
        if self._is_triggered(snapshot):
            if self.closes_at is None:
                self._opened_at = now
            self.closes_at, self.retry_at = min(now + self._idle, self._opened_at + self._max), None
        is_due = self.retry_at == now or (self.closes_at is not None and self.closes_at <= now)
        if is_due:
            self.closes_at, self.retry_at = None, now + self._retry_period
        if not (snapshot.pending or snapshot.deleting):
            self.retry_at = None
        return is_due

    def _is_triggered(self, snapshot: Snapshot) -> bool:
        """Whether there is a new pending pod, or a node whose deletion has just begun."""
        pending: dict[JobState, int] = {}
        for pod, count in snapshot.pending.items():
            pending[pod.job] = pending.get(pod.job, 0) + pod.asks * count
        has_new_pod = any(count > self._pending.get(job, 0) for job, count in pending.items())
        has_new_deletion = not self._deleting.issuperset(snapshot.deleting)
        self._pending, self._deleting = pending, set(snapshot.deleting)
        return has_new_pod or has_new_deletion
