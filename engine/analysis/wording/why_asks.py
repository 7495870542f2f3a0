"""Words for why an ask is pending, and why it has preempted nobody."""

from ...notation.durations import format_duration
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_amount
from ...simulation.reasons import Told
from ...simulation.reasons.no_preemption import (
    CannotPreempt,
    GuaranteeMet,
    NoGuarantee,
    Outranked,
    VictimsHigherPriority,
    VictimsProtected,
)
from ...simulation.reasons.pending import (
    Fragmented,
    GangIncomplete,
    HalfStarted,
    LimitUse,
    MaxApplications,
    Misfit,
    NeverFits,
    NextInLine,
    NoRoom,
    PassedOver,
    QueueMax,
    SchedulerDown,
    VictimLeaving,
)
from ...systems.yunikorn.reasons import Fenced, PhantomUsage, PreemptionDelay, PreemptionSpent
from .lists import amounts, pools, roughly
from .phrases import because


@because.register
def _told(reason: Told) -> str:
    return because(reason.note)


def _against(limit: LimitUse, kind: str) -> str:
    most, used, asked = (describe_amount(each, limit.resource) for each in (limit.limit, limit.used, limit.asked))
    if limit.asked > limit.limit:
        return f"{limit.queue} has a {kind} of {most}, less than the {asked} that one ask needs"
    if limit.used == limit.limit:
        return f"{limit.queue} is at its {kind} of {most}"
    if limit.used > limit.limit:
        return f"{limit.queue} uses {used}, above its {kind} of {most}"
    return f"{limit.queue} uses {used} of its {kind} of {most}, and an ask needs {asked}"


@because.register
def _queue_max(reason: QueueMax) -> str:
    return "; ".join(_against(limit, "max") for limit in reason.limits)


@because.register
def _max_applications(reason: MaxApplications) -> str:
    limits = listed(f"{queue} is at its limit of {counted(most, 'application')}" for queue, most in reason.limits)
    return f"{limits}, so {counted(reason.waiting, 'more application')} must wait for one to finish"


def shortfall(misfit: Misfit) -> str:
    faults = [f"offers only {amounts(misfit.offers)}"] if misfit.offers else []
    faults += ["lacks the labels that it selects"] * misfit.wrong_labels
    faults += [f"has the taint {listed(misfit.taints)}, which it does not tolerate"] * bool(misfit.taints)
    return listed(faults) or "has no one GPU with that much"


@because.register
def _never_fits(reason: NeverFits) -> str:
    asked = amounts(reason.asked)
    what = f"all {reason.bundles:,} bundles of the STRICT_PACK group, {asked} in all" if reason.bundles > 1 else asked
    alike: dict[str, list[str]] = {}
    for each in reason.pools:
        alike.setdefault(shortfall(each), []).append(each.pool)
    offers = listed(f"a node of {pools(names)} {lack}" for lack, names in alike.items()) or "there is no pool"
    return f"No pool's node could hold {what}: {offers}"


@because.register
def _no_room(reason: NoRoom) -> str:
    if not reason.nodes:
        return "No node that it may use is ready"
    who = f"the group's {reason.bundles:,} bundles need" if reason.bundles > 1 else "an ask needs"
    nodes = "The 1 ready node that it may use has" if reason.nodes == 1 else "The {:,} ready nodes that it may use have"
    return f"{nodes.format(reason.nodes)} {amounts(reason.free)} free, and {who} {amounts(reason.asked)}"


@because.register
def _fragmented(reason: Fragmented) -> str:
    free = (
        f"{counted(reason.nodes, 'ready node')} {verb(reason.nodes, 'has', 'have')} {amounts(reason.free)} free in all"
    )
    most, asked = amounts(reason.most_on_one), amounts(reason.asked)
    if reason.bundles > 1:
        layout = {"STRICT_PACK": " on one node", "STRICT_SPREAD": ", each on its own node"}.get(
            reason.strategy or "", ""
        )
        return f"{free}, but not so as to hold {reason.bundles:,} bundles of {asked}{layout}"
    if all(has >= needs for (_, has), (_, needs) in zip(reason.most_on_one, reason.asked, strict=True)):
        return f"{free}, but no one node has {asked} together, with any share of a GPU on one device"
    return f"{free}, but no one node has {asked}: the most on one is {most}"


@because.register
def _passed_over(reason: PassedOver) -> str:
    total = sum(count for _, count in reason.passers)
    jobs = listed(f"{count:,} of job {job}" for job, count in reason.passers)
    whose = f"all of job {reason.passers[0][0]}" if len(reason.passers) == 1 else jobs
    return (
        f"Smaller asks that arrived later keep taking the room that comes free before there is enough for it. Since "
        f"it arrived at {roughly(reason.since)}, {total:,} have started ahead of it ({whose}), the latest at "
        f"{roughly(reason.last_at)}"
    )


@because.register
def _half_started(reason: HalfStarted) -> str:
    holders = listed(f"{each.application} has {each.running:,} of its {each.ranks:,} asks" for each in reason.holders)
    return f"A job that stops as a whole holds its room and does no work until all its asks run. So far {holders}"


@because.register
def _gang_incomplete(reason: GangIncomplete) -> str:
    if reason.timeout is None:
        room = f"{reason.with_room:,} of its {counted(reason.members, 'pending bundle')}"
        return f"The placement group starts whole or not at all, and there is room for {room}"
    held = f"The gang starts only when all of it has room, and holds room for {reason.with_room:,} of its "
    held += counted(reason.members, "member")
    if reason.times_out_at is None:
        return f"{held}. Its timeout of {format_duration(reason.timeout)} begins when the first has room"
    sequel = "fails" if reason.style == "hard" else "lets its members go on one by one"
    return f"{held}. At {format_duration(reason.times_out_at)} it times out and {sequel}"


@because.register
def _victim_leaving(reason: VictimLeaving) -> str:
    graces = listed(f"{format_duration(grace)} for {job}" for job, grace in reason.grace_periods)
    keep = verb(reason.victims, "keeps its room through its", "keep their room through their")
    return f"It has preempted, but {counted(reason.victims, 'victim')} {keep} grace period ({graces})"


@because.register
def _phantom_usage(reason: PhantomUsage) -> str:
    reported, real, lost, limit = (
        describe_amount(each, reason.resource)
        for each in (reason.reported, reason.real, round(reason.reported - reason.real, 4), reason.limit)
    )
    return (
        f"{reason.queue} counts {reported} against its {reason.kind} of {limit}, but its asks hold only {real}: "
        f"{lost} belong to asks that have ended (YUNIKORN-2950)"
    )


@because.register
def _scheduler_down(reason: SchedulerDown) -> str:
    return f"The scheduler is restarting, and places nothing until {format_duration(reason.back_at)}"


@because.register
def _next_in_line(reason: NextInLine) -> str:
    return "Their turn comes later in this same instant"


@because.register
def _no_guarantee(reason: NoGuarantee) -> str:
    return f"Only a queue below its guarantee may preempt, and neither {reason.queue} nor a queue above it has one"


@because.register
def _guarantee_met(reason: GuaranteeMet) -> str:
    limits = "; ".join(_against(limit, "guarantee") for limit in reason.limits)
    return f"{limits}. A queue preempts only within its guarantee"


@because.register
def _preemption_delay(reason: PreemptionDelay) -> str:
    return (
        f"An ask in {reason.queue} waits {format_duration(reason.delay)} before it may preempt, "
        f"which for the oldest of these is until {format_duration(reason.first_at)}"
    )


@because.register
def _cannot_preempt(reason: CannotPreempt) -> str:
    return f"{reason.job} is set not to preempt (can_preempt: false)"


@because.register
def _fenced(reason: Fenced) -> str:
    fence = "is exactly at its max, which acts as a fence" if reason.at_max else "has a preemption fence"
    return f"{reason.queue} {fence}: no victim may come from outside it, so none from {listed(reason.outside)}"


@because.register
def _victims_protected(reason: VictimsProtected) -> str:
    parts = []
    for limit in reason.guarantees:
        used, most = describe_amount(limit.used, limit.resource), describe_amount(limit.limit, limit.resource)
        above = "too little above" if limit.used > limit.limit else "within"
        parts.append(f"{limit.queue} uses {used}, {above} its guarantee of {most}")
    parts += [f"{queue} has preemption disabled" for queue in reason.disabled]
    return f"The asks that it could displace are protected: {listed(parts)}"


@because.register
def _victims_higher_priority(reason: VictimsHigherPriority) -> str:
    def outranks(victim: Outranked) -> str:
        if victim.highest is None:
            return f"{victim.job} is behind a priority fence with a higher offset"
        shifted = f" (after the queues' offsets it may take only {victim.highest:,.0f} or less there)"
        return f"{victim.job} in {victim.queue} has {victim.priority:,}{shifted * (victim.highest != reason.priority)}"

    return f"Its priority of {reason.priority:,} is too low for these victims: {listed(map(outranks, reason.victims))}"


@because.register
def _preemption_spent(reason: PreemptionSpent) -> str:
    how = f"the room went to another ask ({reason.bug})" if reason.bug else "that did not make room for it"
    return f"An ask preempts only once. Each of these has done so, and {how}"
