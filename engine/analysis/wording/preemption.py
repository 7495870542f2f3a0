"""Words for why an ask has preempted nothing."""

from ...notation.quantities import describe_amount
from ...simulation.causes import Cause
from ...simulation.reasons import no_preemption
from ...simulation.reasons.pending import LimitUse
from .describing import Wording
from .phrases import clauses, queue_usage


def _no_preemption(reason: Cause, words: Wording) -> str | None:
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


DESCRIBERS = (_no_preemption,)
