"""Explains why Karpenter bought this instance type or consolidated this node, and why the alternatives lost."""

from collections.abc import Iterator, Sequence

from ....kubernetes.placement_rules import new_node_pools
from ....simulation.causes import Cause
from ....simulation.common_reasons import rivals
from ....simulation.decisions import Launch
from ....simulation.reasons import Reason
from ....simulation.reasons.choice import ThisMany, ThisNode, ThisType
from ....simulation.state import Cluster, MachinePool, Node
from ....simulation.vectors import fits
from ..causes import Offering, Unschedulable
from ..reasons import CheapestFit, FirstCandidate, NoCheaper, NodesPacked, NotFirstCandidate, RuledOut
from .node_claims import NodeClaim
from .offerings import launch_order
from .scheduler import Results, by_weight


def why_provisioned(cluster: Cluster, launch: Launch, cause: Unschedulable, results: Results) -> Iterator[Reason]:
    offerings = (launch.pool, *launch.fallbacks)
    claim = next(claim for claim in results.node_claims if launch_order(claim.offerings) == offerings)
    yield why_this_type(cluster, launch, claim, results)
    nodes = sum(count for _, count in cause.first_choices)
    yield ThisMany(claim.pool, nodes, nodes, (NodesPacked(cause.pending + cause.moving),))


def why_this_type(cluster: Cluster, launch: Launch, claim: NodeClaim, results: Results) -> ThisType:
    winner = launch.pool
    asks = sum(pod.asks * count for pod, count in claim.pods)
    rule = CheapestFit(Offering.of(winner), asks, tuple(cluster.space.nonzero(claim.requested).items()))
    losses = [*_other_offerings(cluster, winner, claim, results), *_other_pools(cluster, claim, results)]
    return ThisType(_name(winner), rule, rivals(losses))


def why_this_node(node: Node, removed: Sequence[str], candidates: Sequence[Node]) -> ThisNode:
    position = candidates.index(node)
    losses = (
        (each.name, NotFirstCandidate(at < position)) for at, each in enumerate(candidates) if each.name not in removed
    )
    return ThisNode(node.name, FirstCandidate(), rivals(losses))


def _other_offerings(
    cluster: Cluster, winner: MachinePool, claim: NodeClaim, results: Results
) -> Iterator[tuple[str, Cause]]:
    price = winner.machine.price_per_hour
    others = [each for each in cluster.offerings[claim.pool] if each is not winner]
    for each in others:
        if each.machine.price_per_hour < price:
            yield _name(each), _why_ruled_out([each], claim, results) or RuledOut("not spot")
    dearer = [each for each in others if each.machine.price_per_hour >= price and each in claim.offerings]
    prices = [each.machine.price_per_hour for each in dearer]
    yield from ((_name(each), NoCheaper(min(prices), max(prices))) for each in dearer)


def _other_pools(cluster: Cluster, claim: NodeClaim, results: Results) -> Iterator[tuple[str, Cause]]:
    order = [pool.name for pool in by_weight(cluster.scenario.pools)]
    position, first_pod = order.index(claim.pool), claim.pods[0][0]
    # The first pod on a NodeClaim picks its NodePool.
    alone = NodeClaim((), first_pod.shape.amounts, ((first_pod, 1),))
    for name in order[:position]:
        yield f"pool {name}", _why_ruled_out(cluster.offerings[name], alone, results) or RuledOut("limits")
    yield from ((f"pool {name}", RuledOut("later pool")) for name in order[position + 1 :])


def _why_ruled_out(offerings: Sequence[MachinePool], claim: NodeClaim, results: Results) -> RuledOut | None:
    """The check that rules out the last of the offerings. None if the NodeClaim still has one of them."""
    if not (left := [each for each in offerings if fits(claim.requested, each.expected)]):
        return RuledOut("too small")
    if not (left := [each for each in left if all(each in new_node_pools(pod) for pod, _ in claim.pods)]):
        return RuledOut("unsuited")
    if not (left := [each for each in left if each not in results.unavailable]):
        return RuledOut("sold out")
    return None if any(each in claim.offerings for each in left) else RuledOut("limits")


def _name(offering: MachinePool) -> str:
    name = offering.machine.instance_type or offering.spec.name
    return f"spot {name}" if offering.machine.spot else name
