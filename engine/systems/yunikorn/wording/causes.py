"""Words for YuniKorn's causes."""

from ....analysis.wording.lists import amounts
from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted
from .. import causes


@because.register
def _first_with_room(cause: causes.FirstWithRoom) -> str:
    return f"next in line, on the {'fullest' if cause.node_sort == 'binpacking' else 'emptiest'} node with room"


@because.register
def _reservation_met(cause: causes.ReservationMet) -> str:
    return "room came free on the reserved node" if cause.on_own_node else "a reservation goes first for any free room"


@because.register
def _placeholder_swapped(cause: causes.PlaceholderSwapped) -> str:
    return "the whole gang has room, so members replace their placeholders"


@because.register
def _no_node_has_room(cause: causes.NoNodeHasRoom) -> str:
    return "the cluster has the room, but no one open node does"


@because.register
def _awaiting_victims(cause: causes.AwaitingVictims) -> str:
    return "to keep the room that the victims will free"


@because.register
def _under_guarantee(cause: causes.UnderGuarantee) -> str:
    loser = "is above its own" if cause.victim_is_guaranteed else "has none to protect it"
    return (
        f"{cause.guarantor} has waited {format_duration(cause.delay)} or more for its guarantee of "
        f"{amounts(cause.guaranteed)}, and {cause.victim_queue} {loser}"
    )


@because.register
def _victim_shared(cause: causes.VictimShared) -> str:
    return (
        f"{counted(cause.count, 'ask')} of {cause.job} chose a victim that was already leaving, "
        "and can never preempt again (YUNIKORN-2270)"
    )


@because.register
def _max_lowered(cause: causes.MaxLowered) -> str:
    return f"{cause.queue} is above its lowered max of {amounts(cause.max)}"


@because.register
def _sent_to_parent(cause: causes.SentToParent) -> str:
    return f"Rejected {cause.application}: {cause.queue} is a parent, and only leaf queues take jobs"


@because.register
def _gang_in_fair_queue(cause: causes.GangInFairQueue) -> str:
    return f"Rejected the gang {cause.application}: {cause.queue} orders applications by fair, and gangs need fifo"


@because.register
def _gang_over_max(cause: causes.GangOverMax) -> str:
    return (
        f"Rejected the gang {cause.application}: it needs {amounts(cause.total)} at once, "
        f"and the max of {cause.queue} is {amounts(cause.max)}"
    )


@because.register
def _gang_timed_out(cause: causes.GangTimedOut) -> str:
    sequel = "it is hard, so it fails" if cause.style == "hard" else "it is soft, so its members go on one by one"
    return (
        f"The gang {cause.application} timed out after {format_duration(cause.timeout)} with room for "
        f"{cause.placed:,} of {counted(cause.members, 'member')}: {sequel}"
    )


@because.register
def _placeholders_unused(cause: causes.PlaceholdersUnused) -> str:
    return f"Dropped {counted(cause.count, 'placeholder')} of {cause.application}: no member came before the timeout"


@because.register
def _marked_unschedulable(cause: causes.MarkedUnschedulable) -> str:
    return f"Marked {counted(cause.count, 'ask')} of {cause.job} unschedulable, for the autoscaler to see"


@because.register
def _over_quota(cause: causes.OverQuota) -> str:
    return (
        f"No node is asked for {counted(cause.count, 'ask')} of {cause.job}: "
        f"{cause.queue} would pass its max of {amounts(cause.max)}"
    )
