"""Words for why no node has come, and why a node is still up.

An answer about nodes may be for one or for many, so its sentences say "there" or "a node".
"""

from ...notation.durations import format_duration
from ...notation.phrases import capitalised, counted, listed, verb
from ...simulation.causes import Cause
from ...simulation.reasons import no_node, still_up
from .describing import Wording
from .phrases import amounts, are, moments, pools, so_far, were


def why_no_node(reason: Cause, words: Wording) -> str | None:
    noun = words.noun
    match reason:
        case no_node.NodeBooting():
            nodes = f"{counted(reason.nodes, 'node')} of {pools(reason.pools)} {are(reason.nodes)}"
            return f"{nodes} booting, and will be ready {moments(reason.first_at, reason.last_at)}"
        case no_node.NodeNotJoined():
            since = f"{verb(reason.nodes, 'at', 'from')} {format_duration(reason.launched_at)}"
            return (
                f"{counted(reason.nodes, 'node')} of {pools(reason.pools)} {were(reason.nodes)} launched {since} and "
                f"will never join the cluster, but still {verb(reason.nodes, 'counts', 'count')} as booting"
            )
        case no_node.NextPass():
            return (
                f"The autoscaler has not acted yet. If nothing changes, its next pass will grow {pools(reason.pools)}"
            )
        case no_node.OverheadMisjudged():
            return (
                f"The autoscaler expects a new node of pool {reason.pool} to offer {amounts(reason.expected)}, "
                f"but the node really offers {amounts(reason.real)}"
            )
        case no_node.SeesRoom():
            return (
                f"The autoscaler adds no node, because it expects the {noun} to fit on {counted(reason.nodes, 'node')} "
                f"of {pools(reason.pools)}. The scheduler will not place it there"
            )
        case no_node.NoCapacity():
            refused_at = format_duration(reason.refused_at)
            return f"The cloud refused the launch at {refused_at}, because it has no capacity for {pools(reason.pools)}"
        case no_node.DemandLate():
            lag = format_duration(reason.lag)
            return f"The autoscaler sees demand {lag} late, so it acts on the {noun}s that were pending {lag} ago"
        case no_node.PoolMax():
            return _at_maximum([(f"pool {pool}", counted(most, "node")) for pool, most in reason.limits], reason)
        case no_node.ClusterMax():
            return _at_maximum([("the cluster", counted(reason.max, "worker node"))], reason)
        case no_node.NoPoolFits():
            return f"The autoscaler adds no node, because it knows of no pool whose node could hold the {noun}"
        case no_node.AutoscalerStopped():
            until = "for the rest of the run" if reason.back_at is None else f"until {format_duration(reason.back_at)}"
            return f"No node is added or removed, because the autoscaler is stopped {until}"
        case no_node.AutoscalerOff():
            return "The cluster has no autoscaler, so nodes are added and removed only by hand"
    return None


def _at_maximum(limits: list[tuple[str, str]], reason: no_node.PoolMax | no_node.ClusterMax) -> str:
    state = "would reach" if reason.whole_group else "is at"
    reached = listed(f"{name} {state} its maximum of {most}" for name, most in limits)
    if reason.whole_group:
        return f"No node is added, because {reached} before the whole placement group had room"
    return f"No more nodes can be added, because {reached}, counting any that are booting or about to be launched"


def why_still_up(reason: Cause, words: Wording) -> str | None:
    match reason:
        case still_up.Busy():
            jobs = listed(f"{words.asks(count)} of job {job}" for job, count in reason.jobs)
            return f"{capitalised(jobs)} {are(sum(count for _, count in reason.jobs))} running there"
        case still_up.PoolMin():
            return f"Pool {reason.pool} must keep its minimum of {counted(reason.min, 'node')}"
        case still_up.IdleTimer():
            return (
                f"The autoscaler removes a node at its first pass after {format_duration(reason.timeout)} of idle "
                f"time. The idle time so far is {so_far(reason)}"
            )
        case still_up.NeededByPending():
            return f"The autoscaler expects pending {words.noun}s of {listed(reason.jobs)} to be placed there"
        case still_up.Draining():
            left = f"{words.asks(reason.asks)} must still leave. " if reason.asks else ""
            return f"{left}The node began to drain because {words.describe(reason.cause)}"
        case still_up.GoesNext():
            when = "later in this same instant" if reason.this_instant else "at the autoscaler's next pass"
            return f"Nothing prevents removal, which comes {when}"
        case still_up.IsHead():
            return "It is the head node, which stays up for as long as the cluster does"
    return None
