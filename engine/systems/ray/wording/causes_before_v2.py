"""Words for the causes that only Ray's autoscalers v1, 1.3 and 1.0 have."""

from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted
from .. import causes


def _number(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".") if value >= 0.0001 or not value else f"{value:g}"


@because.register
def _within_limit(cause: causes.WithinLimit) -> str:
    reason = because(cause.reason)
    if cause.limit is None:
        return reason
    if cause.exempt:
        return f"{reason}; mins, requests and placement groups are exempt from the launch limit of {cause.limit:,}"
    return f"{reason}, launch limit {cause.limit:,}" + (f" less {cause.booting:,} booting" if cause.booting else "")


@because.register
def _load_target(cause: causes.LoadTarget) -> str:
    load = round(cause.nodes_in_use, 2)
    return (
        f"a load of {_number(load)} node{'' if load == 1 else 's'} at a target of {_number(100 * cause.fraction)}% "
        f"calls for {counted(cause.target, 'worker')} beside the head"
    )


@because.register
def _looked_idle(cause: causes.LookedIdle) -> str:
    return (
        f"nothing booked for longer than the timeout of {format_duration(cause.timeout)}, so this release takes it "
        f"for idle although it holds {counted(cause.asks, 'ask')}"
    )


@because.register
def _circles_left_out(cause: causes.CirclesLeftOut) -> str:
    return (
        f"Ray has removed nodes of pool {cause.pool} and wanted them back {cause.rounds} times with no work done, and "
        "may go on for ever. Give the scenario a duration to see more rounds"
    )


@because.register
def _speed_read_as(cause: causes.SpeedReadAs) -> str:
    unset = "No upscaling speed is set" if cause.given is None else "An upscaling speed of 0 is read as not set"
    source = f", from the target utilisation of {_number(cause.target)}" if cause.target else ""
    return f"{unset}, so Ray uses {_number(cause.speed)}{source}. No speed switches scaling off"


@because.register
def _held_by_booting_limit(cause: causes.HeldByBootingLimit) -> str:
    if cause.limit == cause.always_allowed:
        why = f"The limit is never below {cause.always_allowed}, however low the speed"
    elif cause.running:
        why = f"The limit is the speed of {_number(cause.speed)} times {counted(cause.running, 'running node')}"
    else:
        why = "With no node running, the limit is the speed"
    return (
        f"Ray wants {counted(cause.held, f'more {cause.pool} node')}, but the pool may have only {cause.limit:,} "
        f"booting at once. {why}"
    )


@because.register
def _demand_capped(cause: causes.DemandCapped) -> str:
    return (
        f"The autoscaler looks at only {cause.seen:,} of the {cause.pending:,} pending asks, and adds nodes for those"
    )


@because.register
def _request_partly_met(cause: causes.RequestPartlyMet) -> str:
    return (
        "The standing request is met as far as it can be: even with the most nodes allowed, "
        f"{cause.without_room:,} of its {counted(cause.bundles, 'bundle')} would have no room"
    )


@because.register
def _selector_ignored(cause: causes.SelectorIgnored) -> str:
    return (
        f"Only autoscaler v2 reads label selectors: this one may add nodes on which {cause.job} cannot run, "
        "or count on them and add none"
    )


@because.register
def _gpu_pool_passed_over(cause: causes.GpuPoolPassedOver) -> str:
    return (
        f"Pool {cause.pool} could hold {counted(cause.asks, 'waiting ask')}, but Ray 1.3 launches a GPU node only "
        "while an ask wants a GPU"
    )


@because.register
def _pass_failed(cause: causes.PassFailed) -> str:
    return (
        f"Ray 1.3's autoscaler fails an assertion and launches nothing at all: it can find no node for "
        f"{cause.without_room:,} of the {counted(cause.bundles, 'bundle')} of STRICT_SPREAD group {cause.job}"
    )


@because.register
def _gave_up(cause: causes.GaveUp) -> str:
    return f"The autoscaler has stopped for good after {cause.failures} failed passes. The nodes that are up stay up"


@because.register
def _kept_for_target(cause: causes.KeptForTarget) -> str:
    return f"Ray 1.0 keeps {counted(cause.idle, 'idle node')} past the timeout: {because(cause.target)}"


@because.register
def _queue_adds_nothing(cause: causes.QueueAddsNothing) -> str:
    reckoning = (
        f"it counts a queue of any length as one more node at most, and {because(cause.target)}"
        if cause.target.nodes_in_use
        else "it measures load on nodes that have resources, and there is none. Give the head a CPU, or the pool a min"
    )
    return f"Ray 1.0 adds no node for {counted(cause.pending, 'pending ask')}: {reckoning}"


@because.register
def _load_above_max(cause: causes.LoadAboveMax) -> str:
    return f"The load calls for {counted(cause.wanted, 'worker')}, but the max is {cause.max:,}"


@because.register
def _load_only(cause: causes.LoadOnly) -> str:
    ignored = f"placement group {cause.group}" if cause.group else "the standing request"
    return f"Ray 1.0 scales on load and queued tasks alone: it adds and keeps no node for {ignored}"
