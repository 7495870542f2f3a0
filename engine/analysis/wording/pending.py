"""Words for why an ask is pending, and why it has preempted nothing."""

from ...notation.durations import format_duration
from ...notation.phrases import capitalised, counted, listed, verb
from ...notation.quantities import describe_amount
from ...simulation.causes import Cause
from ...simulation.reasons import FromNote, no_preemption, pending
from ...simulation.reasons.pending import LimitUse
from .describing import Wording
from .phrases import amounts, are, clauses, mismatch, only, pools, queue_usage, roughly

_LAYOUTS = {"STRICT_PACK": " on one node", "STRICT_SPREAD": " with each on a node of its own"}


def why_pending(reason: Cause, words: Wording) -> str | None:
    noun = words.noun
    match reason:
        case FromNote():
            return words.describe(reason.note)
        case pending.QueueMax():
            limits = clauses(queue_usage(limit, "limit", noun) for limit in reason.limits)
            return f"The {noun} cannot start, because {limits}"
        case pending.MaxApplications():
            limits = listed(
                f"{queue} is at its limit of {counted(most, 'application')}" for queue, most in reason.limits
            )
            return f"{counted(reason.waiting, 'application')} must wait for another to finish, because {limits}"
        case pending.NeverFits():
            return _never_fits(reason, words)
        case pending.NoRoom():
            return _no_room(reason, noun)
        case pending.Fragmented():
            return _fragmented(reason, noun)
        case pending.PassedOver():
            return _passed_over(reason, noun)
        case pending.HalfStarted():
            started = (
                f"{each.application} has {each.running:,} of its {words.asks(each.ranks)}" for each in reason.holders
            )
            return (
                "Resources are held without doing any work, because an application that stops as a whole waits until "
                f"all its {noun}s run. So far {listed(started)}"
            )
        case pending.GangIncomplete():
            return _gang_incomplete(reason)
        case pending.VictimLeaving():
            graces = listed(f"{format_duration(grace)} for job {job}" for job, grace in reason.grace_periods)
            return (
                f"The {noun} has preempted, but {counted(reason.victims, 'victim')} {are(reason.victims)} still "
                f"terminating. A victim keeps its resources through its grace period, which is {graces}"
            )
        case pending.SchedulerDown():
            return f"The scheduler is restarting, and places no {noun} until {format_duration(reason.back_at)}"
        case pending.NextInLine():
            return f"The {noun} is waiting for its turn, which comes later in this same instant"
    return None


def _never_fits(reason: pending.NeverFits, words: Wording) -> str:
    noun = words.noun
    what = f"the {noun}, which requests {amounts(reason.asked)}"
    if reason.bundles > 1:
        what = f"all {reason.bundles:,} bundles of the STRICT_PACK group, which add up to {amounts(reason.asked)}"
    if reason.unmatched:
        lacks = " ".join(each.in_words(f"No node or {words.pool_noun}") for each in reason.unmatched[:2])
        return f"The {noun}'s node selector or affinity matches nothing. {lacks.removesuffix('.')}"
    alike: dict[tuple[str | None, str], list[str]] = {}
    for each in sorted(reason.pools, key=lambda each: len(each.unmet)):
        alike.setdefault((each.node, mismatch(each, noun)), []).append(each.pool)
    offers = clauses(
        f"{f'node {node}' if node else 'a node'} of {pools(names)} {lacks}" for (node, lacks), names in alike.items()
    )
    sentences = [f"No pool has a node that could hold {what}", capitalised(offers) or "The scenario has no pools"]
    return ". ".join([*sentences, *(each.in_words(noun) for each in reason.near_tolerations[:2])])


def _head_and_workers(nodes: int) -> str:
    return "the head node" + (f" and {counted(nodes - 1, 'ready worker node')}" if nodes > 1 else "")


def _no_room(reason: pending.NoRoom, noun: str) -> str:
    if not reason.nodes:
        return f"The cluster has no ready node that this {noun} can run on"
    wants = f"The group's {reason.bundles:,} bundles request" if reason.bundles > 1 else f"Each {noun} requests"
    nodes = "the only ready node" if reason.nodes == 1 else f"the {reason.nodes:,} ready nodes"
    nodes = _head_and_workers(reason.nodes) if reason.has_head else nodes
    free = f"{verb(reason.nodes, 'has', 'have')} {only(reason.free)} free"
    return f"{wants} {amounts(reason.asked)}, but {nodes} that it can run on {free}"


def _fragmented(reason: pending.Fragmented, noun: str) -> str:
    which = capitalised(_head_and_workers(reason.nodes)) if reason.has_head else counted(reason.nodes, "ready node")
    nodes = f"{which} {verb(reason.nodes, 'has', 'have')}"
    free, asked = f"{nodes} {amounts(reason.free)} free in total", amounts(reason.asked)
    if reason.bundles > 1:
        layout = _LAYOUTS.get(reason.strategy or "", "")
        return f"{free}, but the group's {reason.bundles:,} bundles of {asked} cannot all be placed{layout}"
    lacking = f"{free}, but no single node has the {asked} that the {noun} requests"
    if all(has >= needs for (_, has), (_, needs) in zip(reason.most_on_one, reason.asked, strict=True)):
        return f"{lacking}. All of it must be on one node, and a fraction of a GPU must be on one device"
    return f"{lacking}. The most that is free on any node is {amounts(reason.most_on_one)}"


def _passed_over(reason: pending.PassedOver, noun: str) -> str:
    total = sum(count for _, count in reason.passers)
    jobs = listed(f"{count:,} of job {job}" for job, count in reason.passers)
    whose = f"all of job {reason.passers[0][0]}" if len(reason.passers) == 1 else jobs
    return (
        f"Smaller {noun}s that arrived later keep taking resources as they come free, before there is enough for this "
        f"one. Since it arrived at {roughly(reason.since)}, {total:,} have started ahead of it ({whose}), the latest "
        f"at {roughly(reason.last_at)}"
    )


def _gang_incomplete(reason: pending.GangIncomplete) -> str:
    if reason.timeout is None:
        room = f"{reason.with_room:,} of its {counted(reason.members, 'pending bundle')}"
        return f"The placement group starts only when all its bundles fit at once, and there is room for {room}"
    room = f"{reason.with_room:,} of its {counted(reason.members, 'member')}"
    waiting = f"The gang starts only when all its members have room, and so far it holds room for {room}"
    if reason.times_out_at is None:
        return f"{waiting}. Its timeout of {format_duration(reason.timeout)} begins when the first member has room"
    sequel = "it fails" if reason.style == "hard" else "its members are scheduled one by one"
    return f"{waiting}. It times out at {format_duration(reason.times_out_at)}, and then {sequel}"


def why_no_preemption(reason: Cause, words: Wording) -> str | None:
    noun = words.noun
    match reason:
        case no_preemption.NoGuarantee():
            return (
                f"The {noun} may not preempt, because neither {reason.queue} nor any queue above it has a guarantee. "
                "Only a queue that is below its guarantee may preempt"
            )
        case no_preemption.GuaranteeMet():
            limits = clauses(queue_usage(limit, "guarantee", noun) for limit in reason.limits)
            return f"The {noun} may not preempt, because {limits}. A queue may preempt only to reach its guarantee"
        case no_preemption.CannotPreempt():
            return f"The {noun} may not preempt, because job {reason.job} has can_preempt: false"
        case no_preemption.VictimsProtected():
            shields = [
                *map(_protected, reason.guarantees),
                *(f"{queue} has preemption disabled" for queue in reason.disabled),
            ]
            return f"The {noun}s that are in its way cannot be preempted, because {clauses(shields)}"
        case no_preemption.VictimsHigherPriority():
            victims = clauses(_outranks(victim, reason.priority) for victim in reason.victims)
            return f"The {noun}'s priority of {reason.priority:,} is too low to preempt, because {victims}"
    return None


def _protected(use: LimitUse) -> str:
    used, guarantee = describe_amount(use.used, use.resource), describe_amount(use.limit, use.resource)
    if use.used > use.limit:
        return f"{use.queue} uses {used} and cannot give up enough without falling below its guarantee of {guarantee}"
    return f"{use.queue} uses {used}, which is within its guarantee of {guarantee}"


def _outranks(victim: no_preemption.Outranked, priority: int) -> str:
    if victim.highest is None:
        return f"job {victim.job} is behind a priority fence with a higher offset"
    text = f"job {victim.job} in {victim.queue} has priority {victim.priority:,}"
    if victim.highest != priority:
        text += f" (with the queues' priority offsets, a victim there must have {victim.highest:,.0f} or less)"
    return text
