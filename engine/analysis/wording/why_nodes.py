"""Words for why no node has come, why a node is still up, and why something was chosen."""

from ...notation.durations import format_duration
from ...notation.phrases import counted, listed, verb
from ...simulation.reasons.choice import AlreadyAtMax, Contest, Decided, Stays, ThisMany, Tied, TooFull, Unsuited
from ...simulation.reasons.no_node import (
    AutoscalerOff,
    AutoscalerStopped,
    ClusterMax,
    DemandLate,
    NextPass,
    NoCapacity,
    NodeBooting,
    NodeNotJoined,
    NoPoolFits,
    OverheadMisjudged,
    PoolMax,
    SeesRoom,
)
from ...simulation.reasons.still_up import Busy, Draining, GoesNext, IdleTimer, IsHead, NeededByPending, PoolMin
from ...systems.ray.reasons import StandingRequest, StoredResult, UpscalingLimit
from .lists import amounts, between, pools
from .phrases import because
from .why_asks import shortfall

_MOST_RIVALS = 5
_COMING = ", counting any that are booting or still to be launched"
_WHOLE_GROUP = " before the whole placement group had room, so no node is added for it"


@because.register
def _node_booting(reason: NodeBooting) -> str:
    nodes = f"{counted(reason.nodes, 'node')} of {pools(reason.pools)} {verb(reason.nodes, 'is', 'are')}"
    return f"{nodes} booting, and will be ready at {between(reason.first_at, reason.last_at)}"


@because.register
def _node_not_joined(reason: NodeNotJoined) -> str:
    since = f"{verb(reason.nodes, 'at', 'from')} {format_duration(reason.launched_at)}"
    return (
        f"{counted(reason.nodes, 'node')} of {pools(reason.pools)}, launched {since}, will never join, "
        f"but still {verb(reason.nodes, 'counts', 'count')} as on the way"
    )


@because.register
def _overhead_misjudged(reason: OverheadMisjudged) -> str:
    return (
        f"The autoscaler reckons that a new node of pool {reason.pool} offers {amounts(reason.reckoned)}, "
        f"but it really offers {amounts(reason.real)}"
    )


@because.register
def _sees_room(reason: SeesRoom) -> str:
    return (
        f"The autoscaler adds no node, as it counts on room on {counted(reason.nodes, 'node')} of "
        f"{pools(reason.pools)}, which the scheduler will not give to these asks"
    )


@because.register
def _next_pass(reason: NextPass) -> str:
    return f"The autoscaler has yet to act: as things stand, it will grow {pools(reason.pools)} when it next does"


@because.register
def _no_capacity(reason: NoCapacity) -> str:
    refused_at = format_duration(reason.refused_at)
    return f"The cloud has no capacity for {pools(reason.pools)}: it refused the launch at {refused_at}"


@because.register
def _demand_late(reason: DemandLate) -> str:
    return f"The autoscaler goes by the asks that were pending {format_duration(reason.lag)} ago, not by those of now"


@because.register
def _launch_limit(reason: UpscalingLimit) -> str:
    wants = f"The autoscaler wants {counted(reason.held, 'more node')} in pool {reason.pool}"
    if reason.overall:
        return f"{wants}, but launches at most {reason.limit:,} a pass over all pools, whatever the upscaling speed"
    limit = f"have {reason.limit:,} booting at once" if reason.at_once else f"launch {reason.limit:,} a pass"
    return f"{wants}, which may {limit} (upscaling speed {reason.speed:g}, with {reason.running:,} running)"


@because.register
def _pool_max(reason: PoolMax) -> str:
    state = "would reach" if reason.whole_group else "is at"
    limits = listed(f"pool {pool} {state} its max of {counted(most, 'node')}" for pool, most in reason.limits)
    return f"P{limits[1:]}{_WHOLE_GROUP if reason.whole_group else _COMING}"


@because.register
def _cluster_max(reason: ClusterMax) -> str:
    most = f"its max of {counted(reason.max, 'worker')}"
    if reason.whole_group:
        return f"The cluster would reach {most}{_WHOLE_GROUP}"
    return f"The cluster is at {most}{_COMING}"


@because.register
def _no_pool_fits(reason: NoPoolFits) -> str:
    return "The autoscaler knows of no pool whose new node would hold it"


@because.register
def _autoscaler_off(reason: AutoscalerOff) -> str:
    return "There is no autoscaler, so nodes come and go only by hand"


@because.register
def _autoscaler_stopped(reason: AutoscalerStopped) -> str:
    until = "for good" if reason.back_at is None else f"until {format_duration(reason.back_at)}"
    return f"The autoscaler has stopped {until}, and neither adds nor removes nodes"


@because.register
def _busy(reason: Busy) -> str:
    return "In use by " + listed(f"{counted(count, 'ask')} of {job}" for job, count in reason.jobs)


@because.register
def _pool_min(reason: PoolMin) -> str:
    return f"Pool {reason.pool} keeps its min of {counted(reason.min, 'node')}"


@because.register
def _idle_timer(reason: IdleTimer) -> str:
    idle = between(reason.shortest, reason.longest)
    return f"Idle for {idle}, and a node goes only at the first pass after {format_duration(reason.timeout)}"


@because.register
def _stored_result(reason: StoredResult) -> str:
    return f"Results of {listed(reason.jobs)} are stored there, and Ray does not count such a node as idle"


@because.register
def _standing_request(reason: StandingRequest) -> str:
    return f"Needed for the standing request of {counted(reason.bundles, 'bundle')} (request_resources)"


@because.register
def _needed_by_pending(reason: NeededByPending) -> str:
    return f"The autoscaler counts on the room there for pending asks of {listed(reason.jobs)}"


@because.register
def _draining(reason: Draining) -> str:
    waiting = f", with {counted(reason.asks, 'ask')} yet to leave" * bool(reason.asks)
    return f"Draining{waiting}: {because(reason.cause)}"


@because.register
def _goes_next(reason: GoesNext) -> str:
    when = "later in this same instant" if reason.this_instant else "when the autoscaler next acts"
    return f"Nothing stands in the way of removal, which comes {when}"


@because.register
def _is_head(reason: IsHead) -> str:
    return "It is Ray's head, which stays for as long as the cluster does"


@because.register
def _decided(reason: Decided) -> str:
    return f"The cause: {because(reason.cause)}"


@because.register
def _contest(reason: Contest) -> str:
    shown, rest = reason.rivals[:_MOST_RIVALS], reason.rivals[_MOST_RIVALS:]
    losses = [f"Not {listed(rival.names, 3)}: {because(rival.lost_on)}" for rival in shown]
    if rest:
        losses.append(f"{sum(len(rival.names) for rival in rest):,} more lost too")
    return ". ".join([f"{reason.winner}: {because(reason.rule)}", *(losses or ["There was no other candidate"])])


@because.register
def _this_many(reason: ThisMany) -> str:
    wanted = f"{counted(reason.wanted, 'new node')} in pool {reason.pool}"
    launched = f"launched {reason.launched:,} of them" if reason.launched < reason.wanted else "launched what it wanted"
    return ". ".join([f"The autoscaler wanted {wanted}, and {launched}", *map(because, reason.bounds)])


@because.register
def _unsuited(cause: Unsuited) -> str:
    return f"such a node {shortfall(cause.misfit)}"


@because.register
def _too_full(cause: TooFull) -> str:
    return "too full"


@because.register
def _already_at_max(cause: AlreadyAtMax) -> str:
    return f"at its max of {counted(cause.max, 'node')}"


@because.register
def _stays(cause: Stays) -> str:
    told = because(cause.reason)
    return told if told.startswith("Ray") else told[0].lower() + told[1:]


@because.register
def _tied(cause: Tied) -> str:
    return "as good, but later in the order that breaks ties"
