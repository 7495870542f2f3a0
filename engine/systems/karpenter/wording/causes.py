"""Words for what Karpenter did, and for the notes that it leaves in the log."""

from collections import Counter
from collections.abc import Iterable

from ....analysis.wording import Wording
from ....kubernetes.wording import budget_allows
from ....notation.durations import format_duration
from ....notation.phrases import counted, listed, verb
from ....notation.quantities import describe_amount
from ....simulation.causes import Cause
from .. import causes
from ..settings import NODES

TOO_FEW_TYPES = "too few instance types suit it to meet the min_values of a NodePool's requirement"
_NO_TYPE = {
    "fit": "no NodePool has an instance type whose resources, labels and taints suit it",
    "group": "no NodePool has an instance type that would hold all its bundles together",
    "sold out": "the cloud recently had no capacity for any instance type that suits it. Karpenter avoids those for 3m",
    "min values": TOO_FEW_TYPES,
}
_VALIDATION = {
    "changed": "the workload there had changed, or was about to",
    "budget": "the NodePool's disruption budget or minimum no longer allowed it",
    "room": "the workload no longer fitted on the other nodes as planned",
}


def _launches(cause: Cause, words: Wording) -> str | None:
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
    return None


def _removals(cause: Cause, words: Wording) -> str | None:
    match cause:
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
                parts.append(f"This consolidation saves {hourly(cause.price_per_hour)}")
            if cause.waiting:
                held = counted(cause.waiting, "more empty node")
                parts.append(f"The NodePool's disruption budget or minimum holds back {held}")
            return ". ".join(parts)
        case causes.Underutilised():
            where = "on the other nodes"
            if cause.replacement:
                where = f"at a lower cost with {_machines([(cause.replacement, 1)])} instead"
            asks = f"{words.asks(cause.asks)} on {_old_machines(cause)} {verb(cause.asks, 'fits', 'fit')}"
            return f"consolidation found that the {asks} {where}"
    return None


def _no_launch(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.LimitsReached():
            return f"Karpenter adds no node for job {cause.job}, because {limits_reached(cause.limits)}"
        case causes.NoTypeLeft():
            return f"Karpenter adds no node for job {cause.job}, because {_NO_TYPE[cause.why]}"
        case causes.BootsTooSlowly():
            return (
                f"Nodes of NodePool {cause.pool} take {format_duration(cause.boot_time)} to boot, but Karpenter "
                f"deletes a node that has not registered after {format_duration(cause.allowed)}. It would replace them "
                "for ever, so the simulation adds no more. Give the scenario a duration to simulate those retries"
            )
    return None


def _no_consolidation(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.ReplacementFailed():
            fate = f"was not ready after {format_duration(cause.waited)}" if cause.waited else "was refused or lost"
            return f"Karpenter keeps {listed(cause.nodes)} after all, because the cheaper replacement {fate}"
        case causes.BudgetBlocks():
            nodes = "empty nodes" if cause.empty else "nodes that are in use"
            going = f"is used up by {counted(cause.going, 'node')} already being removed"
            return (
                f"Karpenter cannot consolidate {nodes} in NodePool {cause.pool}, because its disruption budget of "
                f"{cause.budget}{on_schedule(cause.schedule)} {going if cause.going else 'allows no disruption'}"
            )
        case causes.EvictionBlocked():
            blocked = (
                f"finish draining {cause.draining}, which runs" if cause.draining else "consolidate nodes that run"
            )
            if cause.max_unavailable is None:
                return f"Karpenter cannot {blocked} job {cause.job}, because the job is marked do-not-disrupt"
            allows = budget_allows(cause.max_unavailable, words)
            return f"Karpenter cannot {blocked} job {cause.job}. The job's PodDisruptionBudget {allows}"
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


def hourly(price: float) -> str:
    return f"${price:,.{3 if price < 0.1 else 2}f}/h"


def limits_reached(limits: Iterable[causes.Limit]) -> str:
    return "; and ".join(map(_limit_reached, limits))


def on_schedule(schedule: str | None) -> str:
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
    return listed(names) + (f" ({hourly(price)})" if price else "")


def _old_machines(move: causes.Underutilised) -> str:
    return _machines(Counter(offering for _, offering in move.nodes).items())


DESCRIBERS = (_launches, _removals, _no_launch, _no_consolidation)
