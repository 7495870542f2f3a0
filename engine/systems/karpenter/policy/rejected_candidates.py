"""Why Karpenter bought this machine, or consolidated this node: the candidates that lost."""

from collections.abc import Iterator, Sequence

from ....simulation.causes import Cause
from ....simulation.common_reasons import rivals
from ....simulation.decisions import Launch
from ....simulation.reasons.choice import ThisNode, ThisType
from ....simulation.state import Cluster, MachinePool, Node
from ....simulation.vectors import fits
from ..causes import Offering
from ..reasons import CheapestFit, Dearer, FirstToPass, Outranked, PassedOver
from .node_claim_planning import Plan, ranked
from .node_claims import Claim


def why_this_type(cluster: Cluster, launch: Launch, claim: Claim, plan: Plan) -> ThisType:
    winner = launch.pool
    asks = sum(pod.asks * count for pod, count in claim.pods)
    rule = CheapestFit(Offering.of(winner), asks, tuple(cluster.space.nonzero(claim.used).items()))
    losses = [*_other_types(cluster, launch, claim, plan), *_other_pools(cluster, winner, claim, plan)]
    return ThisType(_name(winner), rule, rivals(losses))


def why_this_node(node: Node, going: Sequence[str], candidates: Sequence[Node]) -> ThisNode:
    position = candidates.index(node)
    losses = ((each.name, Outranked(at < position)) for at, each in enumerate(candidates) if each.name not in going)
    return ThisNode(node.name, FirstToPass(), rivals(losses))


def _other_types(cluster: Cluster, launch: Launch, claim: Claim, plan: Plan) -> Iterator[tuple[str, Cause]]:
    price = launch.pool.machine.price_per_hour
    others = [each for each in cluster.offerings[launch.pool.spec.name] if each is not launch.pool]
    for each in others:
        if each.machine.price_per_hour < price:
            yield _name(each), _unfit([each], claim, plan) or PassedOver("not spot")
    dearer = [each for each in others if each.machine.price_per_hour >= price and each in claim.options]
    prices = [each.machine.price_per_hour for each in dearer]
    yield from ((_name(each), Dearer(min(prices), max(prices))) for each in dearer)


def _other_pools(cluster: Cluster, winner: MachinePool, claim: Claim, plan: Plan) -> Iterator[tuple[str, Cause]]:
    order = [pool.name for pool in ranked(cluster.scenario.pools)]
    position, first = order.index(winner.spec.name), claim.pods[0][0]
    # The pod that opens a node picks its pool.
    alone = Claim((), first.shape.amounts, ((first, 1),))
    for name in order[:position]:
        yield f"pool {name}", _unfit(cluster.offerings[name], alone, plan) or PassedOver("limits")
    yield from ((f"pool {name}", PassedOver("later pool")) for name in order[position + 1 :])


def _unfit(offerings: Sequence[MachinePool], claim: Claim, plan: Plan) -> PassedOver | None:
    """What rules out the last of them. None if one is among the claim's options."""
    if not (left := [each for each in offerings if fits(claim.used, each.expected)]):
        return PassedOver("too small")
    if not (left := [each for each in left if all(each in pod.shape.expected_pools for pod, _ in claim.pods)]):
        return PassedOver("unsuited")
    if not (left := [each for each in left if each not in plan.sold_out]):
        return PassedOver("sold out")
    return None if any(each in claim.options for each in left) else PassedOver("limits")


def _name(offering: MachinePool) -> str:
    return "spot " * offering.machine.spot + (offering.machine.instance_type or offering.spec.name)
