"""Decides whether some candidates can be removed: their pods must fit elsewhere, and the cluster must cost less."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ....machines.aws import CAPACITY_TYPE, INSTANCE_TYPE
from ....scenario.model.pods import HOSTNAME
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.state import MachinePool, Node
from ....simulation.vectors import added
from ..causes import NotWorthIt, SpotNotReplaced
from ..reasons import CannotMove
from ..settings import KarpenterSettings, NodePoolSettings
from .node_claims import NodeClaim
from .obstacles import why_not_elsewhere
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
    replacement: NodeClaim | None = None
    """It has only the offerings that are cheap enough."""


class Consolidation:
    def __init__(self, cluster: Cluster, scheduler: Scheduler) -> None:
        self._allows_spot_to_spot = KarpenterSettings.of(cluster.scenario.autoscaler).spot_to_spot
        self._scheduler = scheduler
        jobs = cluster.scenario.jobs
        keys = {term.topology_key for job in jobs for term in job.pod_affinity + job.pod_anti_affinity}
        keys.update(each.topology_key for job in jobs for each in job.topology_spread)
        self.topology_keys = sorted(keys - {HOSTNAME})

    def compute(self, snapshot: Snapshot, nodes: Sequence[Node]) -> Command | Cause | Unconsolidatable:
        """A cause is a refusal that the event feed reports."""
        results = self._scheduler.solve(snapshot, nodes)
        claims = results.node_claims
        if results.strands_pods or len(claims) > 1:
            return Unconsolidatable.NO_ROOM
        if not claims:
            return Command(nodes)
        claim, table = claims[0], claims[0].template.table
        is_spot = _may_be_spot(claim)
        claim.offerings &= table.spot if is_spot else ~table.spot
        price = total_price(node.pool for node in nodes)
        if len(nodes) > 1:
            price = min(price, _price_of_same_type(claim, nodes))
        claim.offerings &= table.cheaper_than(price)
        if not claim.template.meets(claim.min_values, claim.offerings):
            return Unconsolidatable.NOTHING_CHEAPER
        if is_spot and all(node.pool.machine.spot for node in nodes):
            return self._spot_to_spot(nodes, claim)
        return Command(nodes, claim)

    def validate(self, snapshot: Snapshot, command: Command) -> Results | None:
        """Simulate the command again. Returns None if the scheduler no longer comes to the same answer."""
        results, wanted = self._scheduler.solve(snapshot, command.nodes), command.replacement
        claims = results.node_claims
        if results.strands_pods or len(claims) != bool(wanted):
            return None
        if wanted and (claims[0].template is not wanted.template or wanted.offerings & ~claims[0].offerings):
            return None
        return results

    def why_not_elsewhere(self, snapshot: Snapshot, node: Node) -> list[CannotMove]:
        return list(why_not_elsewhere(self._scheduler.solve(snapshot, [node])))

    def _spot_to_spot(self, nodes: Sequence[Node], claim: NodeClaim) -> Command | Cause:
        pool, template = nodes[0].pool.spec.name, claim.template
        if not self._allows_spot_to_spot:
            return SpotNotReplaced(pool, None, _MIN_SPOT_TYPES)
        if len(nodes) > 1:
            return Command(nodes, claim)
        if (types := claim.offerings.bit_count()) < _MIN_SPOT_TYPES:
            return SpotNotReplaced(pool, types, _MIN_SPOT_TYPES)
        cheapest = (claim.offerings & ((1 << bits) - 1) for bits in range(claim.offerings.bit_length() + 1))
        enough = (each for each in cheapest if each.bit_count() >= _MIN_SPOT_TYPES)
        offerings = next(each for each in enough if template.meets(claim.min_values, each))
        return Command(nodes, replace(claim, offerings=offerings))


class BalancedPolicy:
    """A command must save a share of the NodePool's price that is worth its share of the disruption cost."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._pool_totals: dict[str, tuple[float, float]] = {}

    def refusal(self, command: Command) -> NotWorthIt | None:
        """Each Balanced pool judges its own nodes, and is credited with the saving in proportion to their price."""
        price = total_price(node.pool for node in command.nodes)
        saving = price - total_price([command.replacement.first_choice] if command.replacement else [])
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


def _may_be_spot(claim: NodeClaim) -> bool:
    """If the replacement may be spot it must be, or a lack of spot capacity could buy a dearer on-demand node."""
    template = claim.template
    return bool(template.table.spot) and template.possible(claim.requirements, CAPACITY_TYPE).allows("spot")


def _price_of_same_type(claim: NodeClaim, nodes: Sequence[Node]) -> float:
    """Replacing several nodes with one of their own type would be a deletion with needless evictions.

    A pool that gives its own resources counts as an instance type of its own.
    """
    by_type = claim.template.table.by_label(INSTANCE_TYPE)

    def is_offered(machine: MachinePool) -> bool:
        if not machine.machine.instance_type:
            return machine.spec.name == claim.pool
        return bool(by_type.get(machine.machine.instance_type, 0) & claim.offerings)

    return min((node.pool.machine.price_per_hour for node in nodes if is_offered(node.pool)), default=math.inf)
