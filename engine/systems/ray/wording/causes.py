"""Words for the causes of Ray core and autoscaler v2, many of which the older autoscalers share."""

from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted
from ....notation.quantities import describe_amount, describe_resources
from .. import causes as autoscaler
from .. import causes as core

_LAYOUTS = {
    "PACK": "packed onto few nodes",
    "SPREAD": "spread over the nodes",
    "STRICT_PACK": "all on one node",
    "STRICT_SPREAD": "each on a node of its own",
}


@because.register
def _had_room(cause: core.HadRoom) -> str:
    resources = describe_resources(dict(cause.resources))
    if cause.borrows_gpu_node:
        return f"only GPU nodes had room for {resources}"
    if not cause.resources:
        return "it needs no resources"
    return f"there was room for {resources}; Ray fills nodes to half, then spreads"


@because.register
def _group_had_room(cause: core.GroupHadRoom) -> str:
    if cause.bundles == 1:
        return "there was room for the placement group's 1 pending bundle"
    return f"all {cause.bundles:,} pending bundles of the placement group had room, {_LAYOUTS[cause.strategy]}"


@because.register
def _split_gpu_refused(cause: core.SplitGpuRefused) -> str:
    return (
        f"Ray refused {cause.job}, which asks for {describe_amount(cause.gpus, 'gpu')}: "
        "use a fraction of one GPU, or a whole number"
    )


@because.register
def _below_min(cause: autoscaler.BelowMin) -> str:
    return f"the pool below its min of {cause.min:,}"


@because.register
def _for_request(cause: autoscaler.ForRequest) -> str:
    return f"room for {counted(cause.bundles, 'bundle')} requested"


@because.register
def _for_group(cause: autoscaler.ForGroup) -> str:
    return f"{counted(cause.bundles, 'bundle')} of placement group {cause.job} pending"


@because.register
def _for_asks(cause: autoscaler.ForAsks) -> str:
    return f"{counted(cause.pending, 'ask')} pending"


@because.register
def _left_queue(cause: autoscaler.LeftQueue) -> str:
    queued = f"decided {format_duration(cause.waited)} ago with " if cause.waited else ""
    limit = f", launch limit {cause.limit:,}" if cause.limit else ""
    return f"{queued}{because(cause.reason)}{limit}"


@because.register
def _idle_too_long(cause: autoscaler.IdleTooLong) -> str:
    return f"idle for longer than the timeout of {format_duration(cause.timeout)}"


@because.register
def _above_pool_max(cause: autoscaler.AbovePoolMax) -> str:
    return f"the pool was above its max of {cause.max:,}"


@because.register
def _above_cluster_max(cause: autoscaler.AboveClusterMax) -> str:
    return f"the cluster was above its max of {counted(cause.max, 'worker')}"


@because.register
def _never_joined(cause: autoscaler.NeverJoined) -> str:
    return f"still booting after {format_duration(cause.allowed)}, the longest that Ray waits"


@because.register
def _fits_no_pool(cause: autoscaler.FitsNoPool) -> str:
    wanted = [describe_resources(dict(cause.resources))] if cause.resources else []
    wanted += [f"label {label}: {condition}" for label, condition in cause.selector]
    lacking = f"no pool's node offers {' with '.join(wanted)}" if wanted else "there is no pool"
    return f"No node will be added for {cause.job}: {lacking}"


@because.register
def _pool_at_max(cause: autoscaler.PoolAtMax) -> str:
    return (
        f"Pool {cause.pool} can have at most {counted(cause.max, 'node')}, too few for what is pending: "
        f"{counted(cause.asks, 'ask')} must wait for room"
    )


@because.register
def _cluster_at_max(cause: autoscaler.ClusterAtMax) -> str:
    return (
        f"The cluster can have at most {counted(cause.max, 'worker')}, too few for what is pending: "
        f"{counted(cause.asks, 'ask')} must wait for room"
    )


@because.register
def _group_too_large(cause: autoscaler.GroupTooLarge) -> str:
    return (
        f"No node is added for placement group {cause.job}, which starts whole or not at all: even with the most "
        f"nodes allowed, {cause.without_room:,} of its {counted(cause.bundles, 'bundle')} would have no room"
    )


@because.register
def _request_too_large(cause: autoscaler.RequestTooLarge) -> str:
    return (
        "No node is added or kept for the standing request, which is met whole or not at all: even with the most "
        f"nodes allowed, {cause.without_room:,} of its {counted(cause.bundles, 'bundle')} would have no room"
    )


@because.register
def _held_by_launch_limit(cause: autoscaler.HeldByLaunchLimit) -> str:
    limit = (
        f"the upscaling speed lets the pool launch {cause.allowance:,} a pass for now"
        if cause.allowance < cause.overall
        else f"Ray launches at most {cause.overall:,} a pass over all pools"
    )
    return f"{counted(cause.queued, f'more {cause.pool} node')} will follow: {limit}"


@because.register
def _retries_left_out(cause: autoscaler.RetriesLeftOut) -> str:
    return (
        f"Nodes of pool {cause.pool} boot too slowly to join in time, and Ray would replace them for ever. "
        "Give the scenario a duration to see those retries"
    )
