"""Words for Karpenter's answers to "why?"."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts, so_far, span
from ....notation.durations import format_duration
from ....notation.phrases import counted
from ....simulation.causes import Cause
from .. import reasons
from .causes import TOO_FEW_TYPES, hourly, limits_reached, on_schedule

_RULED_OUT = {
    "too small": "would have been too small",
    "unsuited": "did not match the workload's node selector or tolerations",
    "sold out": "had no capacity in the cloud within the last 3m",
    "limits": "would have broken the NodePool's limits or min_values",
    "not spot": "would have been on demand. Karpenter buys spot first",
    "later pool": "came later by weight and then by name. Karpenter never compares prices across NodePools",
}


def _no_node(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.PoolLimits():
            return f"Karpenter adds no node, because {limits_reached(reason.limits)}"
        case reasons.TooFewTypes():
            return f"Karpenter adds no node for this {words.noun}, because {TOO_FEW_TYPES}"
        case reasons.BootTooSlow():
            return (
                f"Nodes of NodePool {reason.pool} take {format_duration(reason.boot_time)} to boot, but Karpenter "
                f"deletes a node that has not registered after {format_duration(reason.allowed)}"
            )
    return None


def _still_up(reason: Cause, words: Wording) -> str | None:
    noun = words.noun
    match reason:
        case reasons.ConsolidationOff():
            return f"Karpenter keeps even empty nodes, because NodePool {reason.pool} has consolidate_after: never"
        case reasons.OnlyWhenEmpty():
            policy = f"NodePool {reason.pool} has the consolidation policy WhenEmpty"
            return f"Karpenter moves no {noun} to free a node, because {policy}"
        case reasons.ConsolidateAfterTimer():
            return (
                f"Karpenter consolidates a node only after {format_duration(reason.timeout)} in which no {noun} is "
                f"added to it or removed. The last such change was {so_far(reason)} ago"
            )
        case reasons.Nominated():
            window = format_duration(reason.window)
            return f"Karpenter has just nominated pending {noun}s to run there, which protects a node for {window}"
        case reasons.NodeBudget():
            allows = f"only {reason.budget} of its nodes" if reason.budget.strip("0%") else "no node"
            going = f". Karpenter is already removing {counted(reason.going, 'node')}" if reason.going else ""
            budget = f"The disruption budget of NodePool {reason.pool}{on_schedule(reason.schedule)}"
            return f"{budget} allows {allows} to be disrupted at a time{going}"
        case reasons.NothingCheaper(offering=offering):
            price = f" ({hourly(offering.price_per_hour)})" if offering.price_per_hour else ""
            return (
                f"The {noun}s that run there would not fit on the other nodes, and no instance type cheaper than the "
                f"current {offering.instance_type or 'one'}{price} would hold them"
            )
        case reasons.Validating():
            until = format_duration(reason.until)
            return f"Karpenter has planned a consolidation there, and starts it at {until} if it is still valid then"
        case reasons.AwaitsReplacement():
            return f"Karpenter evicts the {noun}s there only when the cheaper replacement node is ready"
    return None


def _choices(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.CheapestFit(offering=offering):
            price = f", at {hourly(offering.price_per_hour)}" if offering.price_per_hour else ""
            asks = f"{words.asks(cause.asks)} planned for the node{f' ({amounts(cause.used)})' if cause.used else ''}"
            return f"it was the cheapest instance type in NodePool {offering.pool} that holds the {asks}{price}"
        case reasons.NoCheaper():
            return f"cost as much or more, at {span(hourly(cause.least), hourly(cause.most))}"
        case reasons.RuledOut():
            return _RULED_OUT[cause.why]
        case reasons.NodesPacked():
            return (
                f"Karpenter had {words.asks(cause.asks)} to place, and fills the largest allowed instance type before "
                "it plans another node"
            )
        case reasons.FirstCandidate():
            return (
                f"it was the first candidate whose {words.noun}s fit elsewhere at a lower cost. Karpenter starts with "
                "the nodes that cost the most for the least disruption"
            )
        case reasons.NotFirstCandidate():
            return "came earlier in that order, but could not be removed" if cause.tried else "came later in that order"
    return None


DESCRIBERS = (_no_node, _still_up, _choices)
