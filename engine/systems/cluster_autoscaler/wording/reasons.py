"""Words for Cluster Autoscaler's answers."""

from ....analysis.wording.lists import between, pools
from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted
from .. import reasons
from .causes import CHOICES


@because.register
def _pool_resting(reason: reasons.PoolResting) -> str:
    rest = "is not tried again" if reason.until is None else f"rests until {format_duration(reason.until)}"
    return (
        f"Pool {reason.pool} {rest}: its last nodes were not ready within the {format_duration(reason.allowed)} allowed"
    )


@because.register
def _resting_after_refusal(reason: reasons.RestingAfterRefusal) -> str:
    refused_at, until = format_duration(reason.refused_at), format_duration(reason.until)
    return (
        f"The cloud had no capacity for {pools(reason.pools)} at {refused_at}, so it is not tried again until {until}"
    )


@because.register
def _scale_up_limit(reason: reasons.ScaleUpLimit) -> str:
    return f"One pass adds at most {counted(reason.limit, 'node')}, so these asks wait for a later one"


@because.register
def _is_expendable(reason: reasons.IsExpendable) -> str:
    return f"Its priority of {reason.priority} is below {reason.cutoff}, so it is expendable and buys no node"


@because.register
def _expendable_room(reason: reasons.ExpendableRoom) -> str:
    return (
        f"It would fit in place of expendable asks (priority below {reason.cutoff}), so the autoscaler leaves it to "
        "the scheduler to preempt those"
    )


@because.register
def _scale_down_off(reason: reasons.ScaleDownOff) -> str:
    return "Scale-down is switched off"


@because.register
def _above_threshold(reason: reasons.AboveThreshold) -> str:
    shares = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (reason.least, reason.most)))
    return (
        f"{shares} of the {reason.resource} is asked for, and a node is considered for removal only at "
        f"{reason.threshold:.0%} or less"
    )


@because.register
def _unneeded_timer(reason: reasons.UnneededTimer) -> str:
    unneeded, timeout = between(reason.shortest, reason.longest), format_duration(reason.timeout)
    return f"Not needed for {unneeded}, and a node goes only after {timeout} without a break"


@because.register
def _scale_down_delay(reason: reasons.ScaleDownDelay) -> str:
    change = "added" if reason.after == "add" else "removed"
    delay, until = format_duration(reason.delay), format_duration(reason.until)
    return f"No node goes within {delay} of any node being {change}, so none before {until}"


@because.register
def _removal_limit(reason: reasons.RemovalLimit) -> str:
    return f"At most {counted(reason.nodes, 'node')} may be going at once, only {reason.drains:,} of them with asks"


@because.register
def _best_by(cause: reasons.BestBy) -> str:
    return f"picked {CHOICES[cause.expander]}" if cause.expander else "the only pool that could help"


@because.register
def _lost_by(cause: reasons.LostBy) -> str:
    score, best = cause.score, cause.best
    return {
        "least-waste": f"more idle CPU and memory, with shares that sum to {score:.0%} against {best:.0%}",
        "most-pods": f"room for {-score:,.0f} of the pods against {-best:,.0f}",
        "least-nodes": f"{score:,.0f} nodes against {best:,.0f}",
        "priority": f"a priority of {-score + 0:,.0f} against {-best + 0:,.0f}",
        "price": f"worse value, with a price score of {score:,.2f} against {best:,.2f}",
        "random": "as good, and the pick among equals is random",
    }[cause.expander]


@because.register
def _was_resting(cause: reasons.WasResting) -> str:
    return "resting after a failed launch"
