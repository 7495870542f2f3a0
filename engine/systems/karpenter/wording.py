"""Karpenter's causes and reasons, put into words."""

from collections import Counter
from collections.abc import Iterable

from ...analysis.wording import Wording
from ...analysis.wording.describing import SystemWording
from ...analysis.wording.phrases import amounts, so_far, span
from ...kubernetes.wording import describe_kubernetes_reason
from ...notation.durations import format_duration
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_amount
from ...simulation.causes import Cause
from . import causes, reasons
from .rule_wording import describe_rules
from .settings import NODES

_TOO_FEW_TYPES = "too few instance types suit it to meet the min_values of a NodePool's requirement"
_NO_TYPE = {
    "fit": "no NodePool has an instance type whose resources, labels and taints suit it",
    "group": "no NodePool has an instance type that would hold all its bundles together",
    "sold out": "the cloud recently had no capacity for any instance type that suits it. Karpenter avoids those for 3m",
    "min values": _TOO_FEW_TYPES,
}
_VALIDATION = {
    "changed": "the workload there had changed, or was about to",
    "budget": "the NodePool's disruption budget or minimum no longer allowed it",
    "room": "the workload no longer fitted on the other nodes as planned",
}
_RULED_OUT = {
    "too small": "would have been too small",
    "unsuited": "did not match the workload's node selector, affinity or tolerations",
    "sold out": "had no capacity in the cloud within the last 3m",
    "limits": "would have broken the NodePool's limits or min_values",
    "limits or topology": "would have broken the NodePool's limits or min_values, or the workload's spread or affinity",
    "not spot": "would have been on demand. Karpenter buys spot first",
    "later pool": "came later by weight and then by name. Karpenter never compares prices across NodePools",
}


def _launches_and_removals(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.Unschedulable():
            asks = [words.asks(cause.pending, "pending")] if cause.pending else []
            asks += [f"{words.asks(cause.moving)} from nodes that are being removed"] if cause.moving else []
            choice = "The cheapest choice was" if cause.has_choice else "That needed"
            return f"there was no room for {listed(asks)}. {choice} {_machines(cause.first_choices)}"
        case causes.Replacing(move=move):
            assert move.replacement, "only a consolidation that has a replacement launches a node"
            names, new = listed(name for name, _ in move.nodes), _machines([(move.replacement, 1)])
            return f"consolidation can replace {names} with a cheaper node: {new} in place of {_old_machines(move)}"
        case causes.NeverRegistered():
            return f"it had not registered within the {format_duration(cause.allowed)} that Karpenter allows"
        case causes.Expired():
            return f"it expired at the age of {format_duration(cause.age)}"
        case causes.Interrupted():
            return "the cloud sent a spot interruption notice"
        case causes.DrainTimedOut():
            period = format_duration(cause.allowed)
            return f"its termination grace period of {period} ran out with {words.asks(cause.asks)} still on it"
        case causes.Empty():
            after = format_duration(cause.consolidate_after)
            parts = [f"it had been empty for longer than {after}" if cause.consolidate_after else "it was empty"]
            if cause.price_per_hour:
                parts.append(f"This consolidation saves {_hourly(cause.price_per_hour)}")
            if cause.waiting:
                held = counted(cause.waiting, "more empty node")
                parts.append(f"The NodePool's disruption budget or minimum holds back {held}")
            return ". ".join(parts)
        case causes.Underutilised():
            where = "on the other nodes"
            if cause.replacement:
                where = f"at a lower cost with {_machines([(cause.replacement, 1)])} instead"
            moved = f"{words.asks(cause.asks)} on {_old_machines(cause)} {verb(cause.asks, 'fits', 'fit')}"
            return f"consolidation found that the {moved} {where}"
    return None


def _no_node(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.LimitsReached():
            return f"Karpenter adds no node for job {cause.job}, because {_limits_reached(cause.limits)}"
        case causes.NoTypeLeft():
            return f"Karpenter adds no node for job {cause.job}, because {_NO_TYPE[cause.why]}"
        case causes.BootsTooSlowly():
            return (
                f"{_boots_too_slowly(cause)}. It would replace them for ever, so the simulation adds no more. "
                "Give the scenario a duration to simulate those retries"
            )
        case reasons.PoolLimits():
            return f"Karpenter adds no node, because {_limits_reached(cause.limits)}"
        case reasons.TooFewTypes():
            return f"Karpenter adds no node for this {words.noun}, because {_TOO_FEW_TYPES}"
        case reasons.BootTooSlow():
            return _boots_too_slowly(cause)
    return None


def _no_consolidation(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.ReplacementFailed():
            fate = f"was not ready after {format_duration(cause.waited)}" if cause.waited else "was refused or lost"
            return f"Karpenter keeps {listed(cause.nodes)} after all, because the cheaper replacement {fate}"
        case causes.BudgetBlocks():
            nodes = "empty nodes" if cause.empty else "nodes that are in use"
            deleting = f"is used up by {counted(cause.deleting, 'node')} already being removed"
            return (
                f"Karpenter cannot consolidate {nodes} in NodePool {cause.pool}, because its disruption budget of "
                f"{cause.budget}{_on_schedule(cause.schedule)} {deleting if cause.deleting else 'allows no disruption'}"
            )
        case causes.EvictionBlocked():
            blocked = (
                f"finish draining {cause.draining}, which runs" if cause.draining else "consolidate nodes that run"
            )
            if cause.budget is None:
                return f"Karpenter cannot {blocked} job {cause.job}, because the job is marked do-not-disrupt"
            return f"Karpenter cannot {blocked} job {cause.job}. {words.describe(cause.budget)}"
        case causes.PoolNotDisruptable(node=str()):
            return f"Karpenter cannot consolidate node {cause.node}, because it is marked do-not-disrupt"
        case causes.PoolNotDisruptable():
            return f"Karpenter cannot consolidate NodePool {cause.pool}, because its nodes are marked do-not-disrupt"
        case causes.SpotNotReplaced():
            why = "spot-to-spot consolidation is switched off"
            if cause.cheaper_types is not None:
                why = f"it needs {cause.needed} cheaper instance types to choose from, and has {cause.cheaper_types}"
            return f"Karpenter does not replace a spot node of NodePool {cause.pool} with a cheaper one, because {why}"
        case causes.NotWorthIt():
            return (
                f"Karpenter skips a consolidation in NodePool {cause.pool}, because it would save {cause.saving:.0%} "
                f"of the NodePool's cost and disrupt {cause.disruption:.0%} of its workload. The Balanced policy needs "
                "a saving of at least half the disruption"
            )
        case causes.ValidationFailed():
            return (
                f"Karpenter cancelled the removal of {listed(cause.nodes)}, because when it checked again after "
                f"{format_duration(cause.waited)}, {_VALIDATION[cause.why]}"
            )
        case causes.ConsolidationLoop():
            return (
                f"Karpenter has made the same consolidation in NodePool {cause.pool} {cause.times} times without "
                f"making the cluster cheaper. It would go on evicting these {words.noun}s for ever, so the simulation "
                "stops repeating it. Give the scenario a duration to simulate more rounds"
            )
    return None


def _still_up(reason: Cause, words: Wording) -> str | None:
    noun = words.noun
    match reason:
        case reasons.ConsolidationOff():
            return f"Karpenter keeps even empty nodes, because NodePool {reason.pool} has consolidate_after: never"
        case reasons.NotManaged():
            return f"No NodePool owns the nodes of pool {reason.pool}, so Karpenter never removes them"
        case reasons.SearchedRecently():
            return (
                "Karpenter's last search for a consolidation found nothing, and it searches again only at "
                f"{format_duration(reason.until)} or when the cluster changes. A {noun} that is bound or deleted is a "
                "change, but one that finishes is not"
            )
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
            deleting = f". Karpenter is already removing {counted(reason.deleting, 'node')}" if reason.deleting else ""
            budget = f"The disruption budget of NodePool {reason.pool}{_on_schedule(reason.schedule)}"
            return f"{budget} allows {allows} to be disrupted at a time{deleting}"
        case reasons.NothingCheaper(offering=offering):
            price = f" ({_hourly(offering.price_per_hour)})" if offering.price_per_hour else ""
            return (
                f"The {noun}s that run there cannot all move to the other nodes, and no instance type cheaper than the "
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
            price = f", at {_hourly(offering.price_per_hour)}" if offering.price_per_hour else ""
            asks = f"{words.asks(cause.asks)} planned for the node{f' ({amounts(cause.used)})' if cause.used else ''}"
            return f"it was the cheapest instance type in NodePool {offering.pool} that holds the {asks}{price}"
        case reasons.NoCheaper():
            return f"cost as much or more, at {span(_hourly(cause.least), _hourly(cause.most))}"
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


def _boots_too_slowly(cause: causes.BootsTooSlowly | reasons.BootTooSlow) -> str:
    return (
        f"Nodes of NodePool {cause.pool} take {format_duration(cause.boot_time)} to boot, but Karpenter "
        f"deletes a node that has not registered after {format_duration(cause.allowed)}"
    )


def _hourly(price: float) -> str:
    return f"${price:,.{3 if price < 0.1 else 2}f}/h"


def _limits_reached(limits: Iterable[causes.Limit]) -> str:
    return "; and ".join(map(_limit_reached, limits))


def _on_schedule(schedule: str | None) -> str:
    return f" (on the schedule {schedule})" if schedule else ""


def _limit_reached(limit: causes.Limit) -> str:
    if limit.resource == NODES:
        return f"NodePool {limit.pool} is at its limit of {counted(int(limit.limit), 'node')}"
    used, most = (describe_amount(amount, limit.resource) for amount in (limit.used, limit.limit))
    return f"NodePool {limit.pool} has {used} and another node would put it over its limit of {most}"


def _machines(counts: Iterable[tuple[causes.Offering, int]]) -> str:
    """Such as "2 g5.xlarge and 1 spot m5.large ($2.05/h)"."""
    names, price = [], 0.0
    for offering, count in counts:
        spot = "spot " if offering.spot else ""
        untyped = counted(count, f"{spot}{offering.pool} node")
        names.append(f"{count:,} {spot}{offering.instance_type}" if offering.instance_type else untyped)
        price += offering.price_per_hour * count
    return listed(names) + (f" ({_hourly(price)})" if price else "")


def _old_machines(move: causes.Underutilised) -> str:
    return _machines(Counter(offering for _, offering in move.nodes).items())


class KarpenterWording(SystemWording):
    pool_noun = "NodePool"
    describers = (
        _launches_and_removals,
        _no_node,
        _no_consolidation,
        _still_up,
        _choices,
        describe_rules,
        describe_kubernetes_reason,
    )
