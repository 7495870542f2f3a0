"""Words for Cluster Autoscaler's causes."""

from ....analysis.wording.phrases import because
from ....notation.durations import format_clock, format_duration
from ....notation.phrases import counted, listed
from .. import causes

CHOICES = {
    "least-waste": "as it leaves less CPU and memory idle",
    "most-pods": "as it takes more asks",
    "least-nodes": "as it needs fewer nodes",
    "priority": "for its higher priority",
    "price": "as the better value for a cluster of this size",
    "random": "at random",
}
_LIMITS = {
    "pool_max": "the pool's max of {}",
    "cluster_max": "the cluster's max of {}",
    "launch_limit": "the limit of {} at once",
}


def _unneeded(seconds: float) -> str:
    return f"not needed for at least {format_duration(seconds)}" if seconds else "not needed"


@because.register
def _unschedulable(cause: causes.Unschedulable) -> str:
    clauses = [f"no room for {counted(cause.asks, 'pending ask')}"]
    if cause.limit:
        limit = _LIMITS[cause.limit.kind].format(counted(cause.limit.nodes, "node"))
        clauses.append(f"{limit} allows for {cause.helped:,} of them")
    elif cause.helped < cause.asks:
        clauses.append(f"this pool suits {cause.helped:,} of them")
    if cause.expander:
        clauses.append(f"picked over {listed(cause.passed_over)} {CHOICES[cause.expander]}")
    return "; ".join(clauses)


@because.register
def _below_min(cause: causes.BelowMin) -> str:
    return f"the pool was below its min of {counted(cause.min, 'node')}"


@because.register
def _never_ready(cause: causes.NeverReady) -> str:
    return f"still not ready after the {format_duration(cause.allowed)} allowed to boot"


@because.register
def _empty(cause: causes.Empty) -> str:
    but_for = f" but for {counted(cause.expendable, 'expendable ask')}" if cause.expendable else ""
    return f"empty{but_for}, and {_unneeded(cause.unneeded_time)}"


@because.register
def _underused(cause: causes.Underused) -> str:
    facts = [f"room on other nodes for its {counted(cause.asks, 'ask')}"]
    if cause.resource:
        facts.insert(0, f"{cause.share:.0%} of its {cause.resource} in use (threshold {cause.threshold:.0%})")
    return f"{_unneeded(cause.unneeded_time)}, with {listed(facts)}"


@because.register
def _backing_off(cause: causes.BackingOff) -> str:
    why = "the cloud had none" if cause.no_capacity else "the last took too long to boot"
    return f"No {cause.pool} node will be added for {format_duration(cause.rest)}: {why}"


@because.register
def _pools_at_max(cause: causes.PoolsAtMax) -> str:
    pools = [f"{pool} is at its max of {counted(most, 'node')}" for pool, most in cause.pools]
    return f"No node can be added for {counted(cause.asks, 'pending ask')}: {listed(pools)}"


@because.register
def _cluster_at_max(cause: causes.ClusterAtMax) -> str:
    asks = counted(cause.asks, "pending ask")
    return f"No node can be added for {asks}: the cluster is at its max of {counted(cause.max, 'node')}"


@because.register
def _fits_no_pool(cause: causes.FitsNoPool) -> str:
    what = "all of its bundles together" if cause.whole_group else "one of its asks"
    return f"No node will be added for {cause.job}: no pool has a node with the resources and labels for {what}"


@because.register
def _expendable(cause: causes.Expendable) -> str:
    why = f"its priority of {cause.priority} is below {cause.cutoff}, so it is expendable"
    return f"No node will be added for {cause.job}: {why}"


@because.register
def _room_held(cause: causes.RoomHeldByExpendable) -> str:
    return (
        "No node will be added for pending asks that would fit in place of expendable ones "
        f"(priority below {cause.cutoff}): it is left to the scheduler to preempt those"
    )


@because.register
def _scale_down_held(cause: causes.ScaleDownHeld) -> str:
    change = "added" if cause.after == "add" else "removed"
    return (
        f"Keeping {counted(cause.nodes, 'unneeded node')} until at least {format_clock(cause.until)}: "
        f"no node goes within {format_duration(cause.delay)} of one being {change}"
    )
