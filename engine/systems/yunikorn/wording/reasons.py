"""Words for the reasons that only YuniKorn or Ray core gives, and for their contests."""

from ....analysis.wording.lists import amounts
from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted, listed, verb
from ....notation.quantities import describe_amount
from ...ray import reasons as ray
from .. import reasons as yunikorn

_SPARED = {
    "opted_out": "opted out of preemption, which puts it last",
    "driver": "a driver, which is taken late",
    "priority": "of higher priority",
    "older": "older",
    "unhelpful": "taking it would not have helped",
}
_OUT_OF_REACH = {
    "fence": "{} lies beyond a preemption fence",
    "priority_fence": "{} is behind a priority fence with a higher offset",
    "disabled": "{} has preemption disabled",
    "guarantee": "{} is protected by a guarantee",
    "priority": "of too high a priority in {}",
}


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


@because.register
def _node_reserved(reason: yunikorn.NodeReserved) -> str:
    nodes = f"{counted(reason.nodes, 'node')} with room for it {verb(reason.nodes, 'is', 'are')}"
    return f"The {nodes} reserved for {listed(reason.jobs)}, and a reserved node takes no other ask"


@because.register
def _beyond_quota(reason: yunikorn.BeyondQuota) -> str:
    limit = amounts(reason.max)
    return f"No node is requested, because starting the ask would put {reason.queue} over its max of {limit}"


@because.register
def _not_admitted(reason: yunikorn.NotAdmitted) -> str:
    limit = counted(reason.max_applications, "application")
    return f"No node is requested, because the application waits behind the limit of {limit} in {reason.queue}"


@because.register
def _not_marked_yet(reason: yunikorn.NotMarkedYet) -> str:
    return "YuniKorn has yet to mark these asks unschedulable, which is how the autoscaler learns of them"


@because.register
def _no_victims(reason: yunikorn.NoVictims) -> str:
    return f"Victims come only from other queues than {reason.queue}, and none holds any of the {amounts(reason.asked)}"


@because.register
def _victims_too_large(reason: yunikorn.VictimsTooLarge) -> str:
    left = listed(
        f"{describe_amount(max(round(each.limit - each.used, 4), 0), each.resource)} in {each.queue}"
        for each in reason.guarantees
    )
    return (
        f"Its victims must fit what is left of its guarantee, {left}, and those of {listed(reason.jobs)} are too large"
    )


@because.register
def _victims_too_few(reason: yunikorn.VictimsTooFew) -> str:
    where = f" in {listed(reason.queues)}" * bool(reason.queues)
    return f"The asks that it may take{where} do not add up to {amounts(reason.asked)} on a node that it could use"


@because.register
def _victims_reserved(reason: yunikorn.VictimsReserved) -> str:
    nodes = f"{counted(reason.nodes, 'node')} with victims for it {verb(reason.nodes, 'is', 'are')}"
    return f"The {nodes} reserved by other asks, and a node serves one preemption at a time"


@because.register
def _next_attempt(reason: yunikorn.NextAttempt) -> str:
    every, at = format_duration(reason.every), format_duration(reason.at)
    return f"There are victims for it now, but an ask tries only every {every}: next at {at}"


@because.register
def _no_attempts(reason: yunikorn.NoAttempts) -> str:
    return (
        f"Only the first {reason.first} pending asks of {reason.queue} may try to preempt, even if they cannot or "
        "have done so already, and these are behind them (YUNIKORN-2270)"
    )


@because.register
def _best_usage(cause: yunikorn.BestUsage) -> str:
    best = "fullest" if cause.node_sort == "binpacking" else "emptiest"
    return f"the {best} open node with room, at {_percent(cause.usage)} of CPU and memory"


@because.register
def _worse_usage(cause: yunikorn.WorseUsage) -> str:
    return f"{'emptier' if cause.node_sort == 'binpacking' else 'fuller'}, at {_percent(cause.usage)}"


@because.register
def _reserved_for(cause: yunikorn.ReservedFor) -> str:
    return f"reserved for {cause.job}"


@because.register
def _least_waste(cause: yunikorn.LeastWaste) -> str:
    return "the open node on which waiting leaves least room unused"


@because.register
def _more_waste(cause: yunikorn.MoreWaste) -> str:
    return "more room would stand unused"


@because.register
def _fewest_victims(cause: yunikorn.FewestVictims) -> str:
    if not cause.victims:
        return "it has room already, and victims are needed only for the queue's headroom"
    return f"the node that needs the fewest victims, {cause.victims:,}, of those with the least protected asks"


@because.register
def _more_victims(cause: yunikorn.MoreVictims) -> str:
    return f"it would take {counted(cause.victims, 'victim')}"


@because.register
def _worse_victims(cause: yunikorn.WorseVictims) -> str:
    return "no ordinary victim comes first there"


@because.register
def _not_enough_victims(cause: yunikorn.NotEnoughVictims) -> str:
    return "too little there may be taken"


@because.register
def _first_victim(cause: yunikorn.FirstVictim) -> str:
    if cause.for_quota:
        return "the newest ask of the lowest priority goes first, and drivers and those that opted out last"
    return f"on {cause.node} the newest ask that may be taken goes first, and drivers and those that opted out last"


@because.register
def _spared(cause: yunikorn.Spared) -> str:
    return _SPARED[cause.trait]


@because.register
def _out_of_reach(cause: yunikorn.OutOfReach) -> str:
    return _OUT_OF_REACH[cause.barrier].format(cause.queue)


@because.register
def _elsewhere(cause: yunikorn.Elsewhere) -> str:
    return "not on the node that was chosen"


@because.register
def _shapes_unreported(reason: ray.ShapesUnreported) -> str:
    return f"Ray tells the autoscaler of only {reason.most} different sizes of pending task, and this is not among them"


@because.register
def _best_score(cause: ray.BestScore) -> str:
    booked = f"{_percent(cause.score)} booked" if cause.score else "under half booked, which Ray counts as empty"
    if cause.is_submitter:
        return f"the task was submitted there, and no node was better ({booked})"
    if cause.drawn_from > 1:
        return f"drawn at random from the {cause.drawn_from:,} least booked nodes with room ({booked})"
    return f"the least booked node with room ({booked})"


@because.register
def _worse_score(cause: ray.WorseScore) -> str:
    return f"{_percent(cause.score)} booked"


@because.register
def _lost_the_draw(cause: ray.LostTheDraw) -> str:
    return "in the draw, but not drawn"


@because.register
def _saved_for_gpu_work(cause: ray.SavedForGpuWork) -> str:
    return "GPU nodes are tried last for work that needs no GPU"


@because.register
def _roomiest(cause: ray.Roomiest) -> str:
    return f"a {cause.strategy} group takes first the nodes that a bundle leaves roomiest"


@because.register
def _no_roomier(cause: ray.NoRoomier) -> str:
    return "no roomier than those chosen"
