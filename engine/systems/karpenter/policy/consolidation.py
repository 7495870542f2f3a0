"""Decides whether some candidates can be removed: their pods must fit elsewhere, and the cluster must cost less."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ....kubernetes.placement_rules import new_node_pools
from ....simulation.causes import Cause
from ....simulation.state import Cluster, MachinePool, Node
from ....simulation.vectors import added
from ..causes import NotWorthIt, SpotNotReplaced
from ..settings import KarpenterSettings, NodePoolSettings
from .node_claims import NodeClaim, meets_min_values
from .offerings import total_price
from .scheduler import Results, Scheduler
from .snapshot import Snapshot

_MIN_SPOT_TYPES = 15
_MIN_BALANCED_SCORE = 0.5


class Unconsolidatable(Enum):
    """These refusals are too common to report in the event feed."""

    NO_ROOM = auto()
    NOTHING_CHEAPER = auto()


@dataclass(frozen=True, slots=True)
class Command:
    """Delete these nodes, or replace them with one new node."""

    nodes: Sequence[Node]
    replacement: tuple[MachinePool, ...] = ()
    """The offerings that will do for the new node, cheapest first."""


class Consolidation:
    def __init__(self, cluster: Cluster, scheduler: Scheduler) -> None:
        self._offerings = cluster.offerings
        self._allows_spot_to_spot = KarpenterSettings.of(cluster.scenario.autoscaler).spot_to_spot
        self._scheduler = scheduler

    def compute(self, snapshot: Snapshot, nodes: Sequence[Node]) -> Command | Cause | Unconsolidatable:
        """A cause is a refusal that the event feed reports."""
        results = self._scheduler.solve(snapshot, nodes)
        claims = results.node_claims
        if results.strands_pods or len(claims) > 1:
            return Unconsolidatable.NO_ROOM
        if not claims:
            return Command(nodes)
        is_spot = self._may_be_spot(claims[0])
        offerings = [each for each in claims[0].offerings if each.machine.spot == is_spot]
        price = total_price(node.pool for node in nodes)
        if len(nodes) > 1:
            price = min(price, _price_of_same_type(offerings, nodes))
        offerings = [each for each in offerings if each.machine.price_per_hour < price]
        if not meets_min_values(offerings):
            return Unconsolidatable.NOTHING_CHEAPER
        if is_spot and all(node.pool.machine.spot for node in nodes):
            return self._spot_to_spot(nodes, offerings)
        return Command(nodes, tuple(offerings))

    def validate(self, snapshot: Snapshot, command: Command) -> Results | None:
        """Simulate the command again. Returns None if the scheduler no longer comes to the same answer."""
        results = self._scheduler.solve(snapshot, command.nodes)
        claims = results.node_claims
        if results.strands_pods or len(claims) != bool(command.replacement):
            return None
        return results if all(set(claim.offerings).issuperset(command.replacement) for claim in claims) else None

    def _may_be_spot(self, claim: NodeClaim) -> bool:
        """If the replacement may be spot it must be, or a lack of spot capacity could buy a dearer on-demand node."""
        spot = {each for each in self._offerings[claim.pool] if each.machine.spot}
        return bool(spot.intersection(*(new_node_pools(pod) for pod, _ in claim.pods)))

    def _spot_to_spot(self, nodes: Sequence[Node], offerings: list[MachinePool]) -> Command | Cause:
        pool = nodes[0].pool.spec.name
        if not self._allows_spot_to_spot:
            return SpotNotReplaced(pool, None, _MIN_SPOT_TYPES)
        if len(nodes) > 1:
            return Command(nodes, tuple(offerings))
        if len(offerings) < _MIN_SPOT_TYPES:
            return SpotNotReplaced(pool, len(offerings), _MIN_SPOT_TYPES)
        cheapest = (tuple(offerings[:count]) for count in range(_MIN_SPOT_TYPES, len(offerings) + 1))
        return Command(nodes, next(filter(meets_min_values, cheapest)))


class BalancedPolicy:
    """A command must save a share of the NodePool's price that is worth its share of the disruption cost."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._pool_totals: dict[str, tuple[float, float]] = {}

    def refusal(self, command: Command) -> NotWorthIt | None:
        """Each Balanced pool judges its own nodes, and is credited with the saving in proportion to their price."""
        price = total_price(node.pool for node in command.nodes)
        saving = price - total_price(command.replacement[:1])
        pools = {node.pool.spec.name: NodePoolSettings.of(node.pool.spec) for node in command.nodes}
        for pool in (name for name, settings in pools.items() if settings.consolidation_policy == "Balanced"):
            if pool not in self._pool_totals:
                self._pool_totals[pool] = self._price_and_disruption(self._snapshot.nodes, pool)
            pool_price, pool_disruption = self._pool_totals[pool]
            own_price, own_disruption = self._price_and_disruption(command.nodes, pool)
            saving_share = saving * own_price / price / pool_price if own_price else 0
            disruption_share = own_disruption / pool_disruption
            if round(saving_share / disruption_share, 9) < _MIN_BALANCED_SCORE:
                return NotWorthIt(pool, saving_share, disruption_share)
        return None

    def _price_and_disruption(self, nodes: Iterable[Node], pool: str) -> tuple[float, float]:
        own = [node for node in nodes if node.pool.spec.name == pool]
        disruption = added(self._snapshot.pods_on(node).disruption_cost for node in own)
        return total_price(node.pool for node in own), disruption


def _price_of_same_type(offerings: Sequence[MachinePool], nodes: Sequence[Node]) -> float:
    """Replacing several nodes with one of their own type would be a deletion with needless evictions."""
    types = set(map(_instance_type, offerings))
    prices = (node.pool.machine.price_per_hour for node in nodes if _instance_type(node.pool) in types)
    return min(prices, default=math.inf)


def _instance_type(offering: MachinePool) -> str:
    """A pool that gives its own resources counts as an instance type of its own."""
    return offering.machine.instance_type or f"[{offering.spec.name}]"
