"""Whether the cluster could do without some nodes: their pods must fit, and it must cost less."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ....simulation.causes import Cause
from ....simulation.state import Cluster, MachinePool, Node
from ..causes import SpotStays
from ..settings import KarpenterSettings
from .node_claims import Claim, meets_min_values
from .offerings import price_of, type_of
from .packing import Packer, Packing
from .snapshot import View

_SPOT_CHOICES = 15


class Failure(Enum):
    """Too common to tell in the feed."""

    NO_ROOM = auto()
    NOTHING_CHEAPER = auto()


@dataclass(frozen=True, slots=True)
class Move:
    nodes: Sequence[Node]
    replacement: tuple[MachinePool, ...] = ()
    """The offerings that will do for the one new node, cheapest first; empty if none is needed."""

    @property
    def saving(self) -> float:
        return price_of(node.pool for node in self.nodes) - price_of(self.replacement[:1])


class Trials:
    def __init__(self, cluster: Cluster, packer: Packer) -> None:
        self._offerings = cluster.offerings
        self._settings: KarpenterSettings = cluster.scenario.autoscaler
        self._packer = packer

    def run(self, view: View, nodes: Sequence[Node]) -> Move | Cause | Failure:
        """A cause is a refusal that is worth telling."""
        packing = self._packer.pack(view, nodes)
        claims = packing.plan.claims
        if packing.strands_pods or len(claims) > 1:
            return Failure.NO_ROOM
        if not claims:
            return Move(nodes)
        spot, price = self._may_be_spot(claims[0]), price_of(node.pool for node in nodes)
        options = [each for each in claims[0].options if each.machine.spot == spot]
        options = _cheaper(options, min(price, _price_of_same_type(options, nodes)) if len(nodes) > 1 else price)
        if not meets_min_values(options):
            return Failure.NOTHING_CHEAPER
        if spot and all(node.pool.machine.spot for node in nodes):
            return self._spot_for_spot(nodes, options)
        return Move(nodes, tuple(options))

    def repeat(self, view: View, move: Move) -> Packing | None:
        """The packing, if it still comes to the same move."""
        packing = self._packer.pack(view, move.nodes)
        claims = packing.plan.claims
        if packing.strands_pods or len(claims) != bool(move.replacement):
            return None
        return packing if all(set(claim.options).issuperset(move.replacement) for claim in claims) else None

    def _may_be_spot(self, claim: Claim) -> bool:
        """If so it must be, lest a dearer on-demand node be bought when spot is sold out."""
        suited = {each for each in self._offerings[claim.options[0].spec.name] if each.machine.spot}
        return bool(suited.intersection(*(pod.shape.expected_pools for pod, _ in claim.pods)))

    def _spot_for_spot(self, nodes: Sequence[Node], options: list[MachinePool]) -> Move | Cause:
        pool = nodes[0].pool.spec.name
        if not self._settings.spot_to_spot:
            return SpotStays(pool, None, _SPOT_CHOICES)
        if len(nodes) > 1:
            return Move(nodes, tuple(options))
        if len(options) < _SPOT_CHOICES:
            return SpotStays(pool, len(options), _SPOT_CHOICES)
        enough = next(count for count in range(_SPOT_CHOICES, len(options) + 1) if meets_min_values(options[:count]))
        return Move(nodes, tuple(options[:enough]))


def _cheaper(options: Sequence[MachinePool], price: float) -> list[MachinePool]:
    return [each for each in options if each.machine.price_per_hour < price]


def _price_of_same_type(options: Sequence[MachinePool], nodes: Sequence[Node]) -> float:
    """Replacing several nodes by one of their own type would be a deletion with needless evictions."""
    types = set(map(type_of, options))
    prices = (node.pool.machine.price_per_hour for node in nodes if type_of(node.pool) in types)
    return min(prices, default=float("inf"))
