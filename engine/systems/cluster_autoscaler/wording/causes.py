"""Words for what Cluster Autoscaler did, and for the notes that it leaves in the log."""

from ....analysis.wording import Wording
from ....notation.durations import format_clock, format_duration
from ....notation.phrases import counted, listed
from ....simulation.causes import Cause
from .. import causes

_PREFERENCES = {
    "least-waste": "the pool that leaves the least CPU and memory unused",
    "most-pods": "the pool that holds the most pods",
    "least-nodes": "the pool that needs the fewest nodes",
    "priority": "the pool with the highest priority",
    "price": "the pool that is the best value for a cluster of this size",
    "random": "any suitable pool",
}
_LIMITS = {
    "pool_max": "The pool's maximum of {}",
    "cluster_max": "The cluster's maximum of {}",
    "launch_limit": "The limit of {} in one scale-up",
}


def _scale_up(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.Unschedulable():
            parts = [f"there was no room for {words.asks(cause.asks, 'pending')}"]
            if cause.limit:
                limit = _LIMITS[cause.limit.kind].format(counted(cause.limit.nodes, "node"))
                parts.append(f"{limit} left room for only {cause.helped:,} of them")
            elif cause.helped < cause.asks:
                parts.append(f"This pool suits {cause.helped:,} of them")
            if cause.expander:
                parts.append(f"The pool was chosen over {listed(cause.passed_over)}, because {prefers(cause.expander)}")
            return ". ".join(parts)
        case causes.BackingOff():
            why = "the cloud had no capacity for it" if cause.no_capacity else "its last nodes took too long to boot"
            length = format_duration(cause.backoff)
            return f"Pool {cause.pool} is in backoff and gets no new node for {length}, because {why}"
        case causes.PoolsAtMax():
            pools = listed(f"pool {pool} is at its maximum of {counted(most, 'node')}" for pool, most in cause.pools)
            return f"No node can be added for {words.asks(cause.asks, 'pending')}, because {pools}"
        case causes.ClusterAtMax():
            asks, most = words.asks(cause.asks, "pending"), counted(cause.max, "node")
            return f"No node can be added for {asks}, because the cluster is at its maximum of {most}"
        case causes.FitsNoPool():
            what = "all its bundles together" if cause.whole_group else f"one of its {words.noun}s"
            return f"No node will be added for job {cause.job}, because no pool's node could hold {what}"
        case causes.Expendable():
            return f"No node will be added for job {cause.job}, because {expendable(cause.priority, cause.cutoff)}"
        case causes.RoomHeldByExpendable():
            why = left_to_preemption(cause.cutoff, words)
            return f"No node will be added for some pending {words.noun}s, because they {why}"
    return None


def _scale_down(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.NeverReady():
            return f"it was still not ready after the maximum provision time of {format_duration(cause.allowed)}"
        case causes.Empty():
            but_for = f" except for {words.asks(cause.expendable, 'expendable')}" if cause.expendable else ""
            return f"it was empty{but_for}, and {_unneeded(cause.unneeded_time)}"
        case causes.Underused():
            moved = f"the other nodes had room for its {words.asks(cause.asks)}"
            if not cause.resource:
                return f"it {_unneeded(cause.unneeded_time)}, and {moved}"
            return (
                f"it {_unneeded(cause.unneeded_time)}. Its {utilisation(cause.resource)} was {cause.share:.0%}, "
                f"against a threshold of {cause.threshold:.0%}, and {moved}"
            )
        case causes.ScaleDownHeld():
            nodes, until = counted(cause.nodes, "unneeded node"), format_clock(cause.until)
            return f"Cluster Autoscaler keeps {nodes} until at least {until}, because {delay(cause.after, cause.delay)}"
    return None


def prefers(expander: str) -> str:
    return f"the {expander} expander picks {_PREFERENCES[expander]}"


def expendable(priority: int, cutoff: int) -> str:
    return f"its priority of {priority} is below the cutoff of {cutoff}, which makes it expendable"


def left_to_preemption(cutoff: int, words: Wording) -> str:
    return (
        f"would fit in place of expendable {words.noun}s, whose priority is below {cutoff}. "
        "Cluster Autoscaler leaves it to the scheduler to preempt those"
    )


def utilisation(resource: str) -> str:
    return f"{resource.upper() if resource in ('cpu', 'gpu') else resource} utilisation"


def delay(after: str, seconds: float) -> str:
    return (
        f"scale-down pauses for {format_duration(seconds)} after a node is {'added' if after == 'add' else 'removed'}"
    )


def _unneeded(seconds: float) -> str:
    return f"had been unneeded for at least {format_duration(seconds)}" if seconds else "was unneeded"


DESCRIBERS = (_scale_up, _scale_down)
