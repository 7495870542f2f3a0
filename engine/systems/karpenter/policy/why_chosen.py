"""Explains why Karpenter bought this instance type or consolidated this node, and why the alternatives lost."""

from collections.abc import Iterator, Sequence

from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.common_reasons import rivals
from ....simulation.decisions import Launch
from ....simulation.reasons import Reason
from ....simulation.reasons.choice import ThisMany, ThisNode, ThisType
from ....simulation.state import MachinePool, Node
from ....simulation.vectors import Vector
from ..causes import Offering, Unschedulable
from ..reasons import CheapestFit, FirstCandidate, NoCheaper, NodesPacked, NotFirstCandidate, RuledOut
from .node_claims import NodeClaim
from .offering_table import Mask
from .scheduler import Results
from .templates import Template


def why_provisioned(
    cluster: Cluster, launch: Launch, cause: Unschedulable, claim: NodeClaim, results: Results
) -> Iterator[Reason]:
    yield why_this_type(cluster, launch, claim, results)
    nodes = sum(count for _, count in cause.first_choices)
    yield ThisMany(claim.pool, nodes, nodes, (NodesPacked(cause.pending + cause.moving),))


def why_this_type(cluster: Cluster, launch: Launch, claim: NodeClaim, results: Results) -> ThisType:
    winner = launch.pool
    asks = sum(pod.asks * count for pod, count in claim.pods.items())
    rule = CheapestFit(Offering.of(winner), asks, tuple(cluster.space.nonzero(claim.requested).items()))
    losses = [*_other_offerings(winner, claim, results), *_other_pools(claim, results)]
    return ThisType(_name(winner), rule, rivals(losses))


def why_this_node(node: Node, removed: Sequence[str], candidates: Sequence[Node]) -> ThisNode:
    position = candidates.index(node)
    losses = (
        (each.name, NotFirstCandidate(at < position)) for at, each in enumerate(candidates) if each.name not in removed
    )
    return ThisNode(node.name, FirstCandidate(), rivals(losses))


def _other_offerings(winner: MachinePool, claim: NodeClaim, results: Results) -> Iterator[tuple[str, Cause]]:
    template, table = claim.template, claim.template.table
    cheaper = table.cheaper_than(winner.machine.price_per_hour)
    suited = template.narrow(template.requirements, claim.requirements)
    checks = _checks(template, claim.requested, suited.offerings if suited else 0, results)
    left, losses = cheaper, dict[MachinePool, RuledOut]()
    for why, passing in (*checks, (RuledOut("limits"), claim.offerings), (RuledOut("not spot"), 0)):
        losses |= dict.fromkeys(table.listed(left & ~passing), why)
        left &= passing
    yield from ((_name(each), losses[each]) for each in table.listed(cheaper))
    dearer = [each for each in table.listed(claim.offerings & ~cheaper) if each is not winner]
    if prices := [each.machine.price_per_hour for each in dearer]:
        no_cheaper = NoCheaper(min(prices), max(prices))
        yield from ((_name(each), no_cheaper) for each in dearer)


def _other_pools(claim: NodeClaim, results: Results) -> Iterator[tuple[str, Cause]]:
    """The first pod on a NodeClaim picks its NodePool."""
    order = list(results.packing.available)
    position, pod = order.index(claim.template), next(iter(claim.pods))
    assert claim.first_stage, "a NodeClaim that is launched has a pod"
    for template in order[:position]:
        narrowed = NodeClaim.new(template, template.table.all).narrowed(claim.first_stage)
        left = template.table.all
        for why, passing in _checks(template, pod.shape.amounts, narrowed.offerings if narrowed else 0, results):
            if not (left := left & passing):
                yield f"pool {template.name}", why
                break
        else:
            has_terms = results.packing.topology.terms(claim.first_stage)
            yield f"pool {template.name}", RuledOut("limits or topology" if has_terms else "limits")
    yield from ((f"pool {template.name}", RuledOut("later pool")) for template in order[position + 1 :])


def _checks(template: Template, requested: Vector, suited: Mask, results: Results) -> list[tuple[RuledOut, Mask]]:
    """In order, each with the offerings that pass it."""
    return [
        (RuledOut("too small"), template.holding(template.table.all, requested)),
        (RuledOut("unsuited"), suited),
        (RuledOut("sold out"), results.packing.available[template]),
    ]


def _name(offering: MachinePool) -> str:
    name = offering.machine.instance_type or offering.spec.name
    return f"spot {name}" if offering.machine.spot else name
