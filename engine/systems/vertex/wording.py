"""Vertex AI's causes and reasons, put into words. When it autoscales, they are those of Ray's autoscaler."""

from ...analysis.wording.describing import SystemWording, Wording
from ...notation.phrases import counted
from ...simulation.causes import Cause
from ..ray.wording import RayWording
from . import causes, reasons
from .node_ceiling import smallest_start


def _refusals(cause: Cause, words: Wording) -> str | None:
    if not isinstance(cause, causes.Refused):
        return None
    size = counted(cause.to, "node")
    refused = f"Vertex AI refused to resize pool {cause.pool} to {size}, because"
    match cause:
        case causes.BelowOneNode():
            return f"{refused} a pool cannot be removed or go below 1 node, unless it is merged with the head's pool"
        case causes.OutsideLimits():
            limits = f"{cause.min:,} and {counted(cause.max, 'worker node')}"
            return f"{refused} the pool autoscales between {limits}, and an update cannot change those limits"
        case causes.AboveOwnMax():
            return f"Pool {cause.pool} was not resized to {size}, because its maximum in the scenario is {cause.max:,}"
        case causes.PoolsAlike():
            return (
                f"{refused} pools {cause.first} and {cause.second} have the same machine type and accelerators, and an "
                "update may not list two such pools. Merge them into one pool"
            )
        case causes.AboveCeiling():
            return (
                f"{refused} the cluster would have {cause.total:,} nodes, counting the head. With VPC peering, "
                f"a cluster created with {counted(cause.created_with, 'node')} can have at most {cause.ceiling:,}. "
                f"Create it with {smallest_start(cause.total):,} to reach this size"
            )
    return None


def _notes_and_answers(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.CeilingSet():
            reach = f"can grow to at most {cause.ceiling:,}" if cause.ceiling > cause.created_with else "can never grow"
            created = counted(cause.created_with, "node")
            return f"This cluster uses VPC peering and was created with {created}, counting the head, so it {reach}"
        case causes.MergedWithHead():
            return (
                f"Vertex AI merged pool {cause.pool} into the head's pool, because they have the same machine type. "
                f"Its min and max count the head, which leaves at most {counted(cause.most_workers, 'worker node')}"
            )
        case causes.NotAutoscaled():
            return (
                f"No node is added for {words.asks(cause.pending, 'pending')}, because this cluster is scaled by hand"
            )
        case reasons.ScaledByHand():
            return (
                "This Vertex AI cluster is scaled by hand, so nodes are added and removed only when a pool is resized"
            )
        case reasons.AtCeiling():
            return (
                f"The cluster cannot be grown by hand either, because it has {cause.ceiling:,} nodes, counting the "
                f"head. VPC peering allows no more for a cluster created with {counted(cause.created_with, 'node')}"
            )
    return None


class VertexWording(SystemWording):
    describers = (_refusals, _notes_and_answers, *RayWording.describers)
