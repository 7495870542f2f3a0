"""Words for Cluster Autoscaler's answers to "why?"."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import pools, so_far, span
from ....notation.durations import format_duration
from ....notation.phrases import counted
from ....simulation.causes import Cause
from .. import reasons
from .causes import delay, expendable, left_to_preemption, prefers, utilisation


def _no_node(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.BackoffAfterSlowBoot():
            state = (
                "is not tried again" if reason.until is None else f"is in backoff until {format_duration(reason.until)}"
            )
            allowed = f"the maximum provision time of {format_duration(reason.allowed)}"
            return f"Pool {reason.pool} {state}, because its last nodes were not ready within {allowed}"
        case reasons.BackoffAfterRefusal():
            return (
                f"Cluster Autoscaler has put {pools(reason.pools)} in backoff until {format_duration(reason.until)}, "
                f"because the cloud had no capacity at {format_duration(reason.refused_at)}"
            )
        case reasons.ScaleUpLimit():
            most = counted(reason.limit, "node")
            return f"Some {words.noun}s must wait for a later scale-up, because one scale-up adds at most {most}"
        case reasons.IsExpendable():
            return f"No node is added for this {words.noun}, because {expendable(reason.priority, reason.cutoff)}"
        case reasons.ExpendableRoom():
            return f"No node is added, because this {words.noun} {left_to_preemption(reason.cutoff, words)}"
    return None


def _still_up(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.ScaleDownOff():
            return "Cluster Autoscaler removes no node, because scale-down is switched off"
        case reasons.AboveThreshold():
            return (
                f"The {utilisation(reason.resource)} there is {span(f'{reason.least:.0%}', f'{reason.most:.0%}')} by "
                f"requests, and Cluster Autoscaler considers removing a node only at {reason.threshold:.0%} or less"
            )
        case reasons.UnneededTimer():
            return (
                "Cluster Autoscaler removes a node only after it has been unneeded for "
                f"{format_duration(reason.timeout)} without a break. The unneeded time so far is {so_far(reason)}"
            )
        case reasons.ScaleDownDelay():
            until = format_duration(reason.until)
            return f"No node is removed before {until}, because {delay(reason.after, reason.delay)}"
        case reasons.RemovalLimit():
            return (
                f"Cluster Autoscaler removes at most {counted(reason.nodes, 'node')} at once, and drains at most "
                f"{reason.drains:,} at once"
            )
    return None


def _choices(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.BestBy():
            return prefers(cause.expander) if cause.expander else "it was the only pool that could help"
        case reasons.LostBy(score=score, best=best):
            return {  # The lowest score wins, so those of most-pods and priority are negated.
                "least-waste": f"would have left more unused: {score:.0%} against {best:.0%}, adding CPU and memory",
                "most-pods": f"had room for {-score:,.0f} of the pods against {-best:,.0f}",
                "least-nodes": f"would have needed {score:,.0f} nodes against {best:,.0f}",
                "priority": f"had a priority of {-score + 0:,.0f} against {-best + 0:,.0f}",
                "price": f"had a worse price score, {score:,.2f} against {best:,.2f}",
                "random": "would have done equally well. The pick among equals is random",
            }[cause.expander]
        case reasons.WasInBackoff():
            return "had been put in backoff after a failed scale-up"
    return None


DESCRIBERS = (_no_node, _still_up, _choices)
