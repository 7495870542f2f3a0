"""Words for the causes of Ray on Vertex AI."""

from ...analysis.wording.phrases import because
from ...notation.phrases import counted
from . import causes
from .node_ceiling import smallest_start


def _refused(cause: causes.Refused) -> str:
    return f"Vertex AI refused to resize {cause.pool} to {counted(cause.to, 'node')}"


@because.register
def _below_one_node(cause: causes.BelowOneNode) -> str:
    return f"{_refused(cause)}: a pool cannot be removed or go below 1, unless it is merged with the head's"


@because.register
def _outside_limits(cause: causes.OutsideLimits) -> str:
    return (
        f"{_refused(cause)}: the pool autoscales between {cause.min:,} and {counted(cause.max, 'worker')}, "
        "and an update cannot change those limits"
    )


@because.register
def _above_own_max(cause: causes.AboveOwnMax) -> str:
    return f"{cause.pool} was not resized to {cause.to:,}: the scenario gives it a max of {cause.max:,}"


@because.register
def _pools_alike(cause: causes.PoolsAlike) -> str:
    return (
        f"{_refused(cause)}: {cause.first} and {cause.second} have the same machine type and accelerators, "
        "and an update may not list two alike. Make them one pool"
    )


@because.register
def _above_ceiling(cause: causes.AboveCeiling) -> str:
    return (
        f"{_refused(cause)}: that makes {cause.total:,} with the head, and under VPC peering a cluster created with "
        f"{cause.created_with:,} has a ceiling of {cause.ceiling:,}. "
        f"One created with {smallest_start(cause.total):,} would reach it"
    )


@because.register
def _ceiling_set(cause: causes.CeilingSet) -> str:
    reach = f"can grow to {cause.ceiling:,}" if cause.ceiling > cause.created_with else "can never be larger"
    return f"Under VPC peering, this cluster of {counted(cause.created_with, 'node')} with the head {reach}"


@because.register
def _merged_with_head(cause: causes.MergedWithHead) -> str:
    return (
        f"Vertex AI merged {cause.pool} into the head's pool, since they have the same machine. "
        f"Its min and max count the head, which leaves at most {counted(cause.most_workers, 'worker')}"
    )


@because.register
def _not_autoscaled(cause: causes.NotAutoscaled) -> str:
    return f"No node is added for {counted(cause.pending, 'pending ask')}: this cluster is scaled only by hand"
