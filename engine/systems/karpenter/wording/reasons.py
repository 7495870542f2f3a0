"""Words for Karpenter's answers."""

from ....analysis.wording.lists import amounts, between
from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted
from .. import reasons
from .causes import describe_limit, hourly

_PASSED_OVER = {
    "too small": "too small",
    "unsuited": "ruled out by the asks' labels or tolerations",
    "sold out": "sold out within the last 3m",
    "limits": "ruled out by the pool's limits or min_values",
    "not spot": "on demand, and spot is bought first",
    "later pool": "later by weight and then by name, and prices are never compared across pools",
}


@because.register
def _pool_limits(reason: reasons.PoolLimits) -> str:
    return "Pool " + "; pool ".join(map(describe_limit, reason.limits))


@because.register
def _too_few_types(reason: reasons.TooFewTypes) -> str:
    return "Too few instance types suit it to meet a requirement's min_values"


@because.register
def _boot_too_slow(reason: reasons.BootTooSlow) -> str:
    boot_time, allowed = format_duration(reason.boot_time), format_duration(reason.allowed)
    return f"Nodes of pool {reason.pool} take {boot_time} to boot, and Karpenter gives a node up after {allowed}"


@because.register
def _consolidation_off(reason: reasons.ConsolidationOff) -> str:
    return f"Pool {reason.pool} has consolidate_after: never, which keeps even empty nodes"


@because.register
def _only_when_empty(reason: reasons.OnlyWhenEmpty) -> str:
    return f"Pool {reason.pool} has the policy WhenEmpty, so no ask is moved to free a node"


@because.register
def _quiet_timer(reason: reasons.QuietTimer) -> str:
    quiet, timeout = between(reason.shortest, reason.longest), format_duration(reason.timeout)
    return f"No ask has come or gone for {quiet}, and a node is consolidated only after {timeout} of that"


@because.register
def _nominated(reason: reasons.Nominated) -> str:
    return f"Karpenter has just counted on the room there, which keeps a node for {format_duration(reason.window)}"


@because.register
def _node_budget(reason: reasons.NodeBudget) -> str:
    schedule = f" (on the schedule {reason.schedule})" if reason.schedule else ""
    going = f", with {counted(reason.going, 'node')} already going" if reason.going else ""
    lets = f"only {reason.budget} of its nodes go at once" if reason.budget.strip("0%") else "no node go"
    return f"The disruption budget of pool {reason.pool} lets {lets}{schedule}{going}"


@because.register
def _nothing_cheaper(reason: reasons.NothingCheaper) -> str:
    offering = reason.offering
    machine = f"the {offering.instance_type or 'node'} at {hourly(offering.price_per_hour)}"
    return f"The asks there would not fit on the other nodes, and nothing cheaper than {machine} would hold them"


@because.register
def _refused_move(reason: reasons.SpotForSpot | reasons.SavesTooLittle | reasons.Futile) -> str:
    return because(reason.refusal)


@because.register
def _validating(reason: reasons.Validating) -> str:
    return f"Picked for removal, which starts at {format_duration(reason.until)} if it still holds when checked again"


@because.register
def _awaits_replacement(reason: reasons.AwaitsReplacement) -> str:
    return "Its asks are evicted only once the cheaper replacement is ready"


@because.register
def _cheapest_fit(cause: reasons.CheapestFit) -> str:
    price = f", at {hourly(cause.offering.price_per_hour)}" if cause.offering.price_per_hour else ""
    asks = counted(cause.asks, "ask") + (f" ({amounts(cause.used)})" if cause.used else "")
    return f"the cheapest machine of pool {cause.offering.pool} that holds the {asks} planned for it{price}"


@because.register
def _dearer(cause: reasons.Dearer) -> str:
    return "no cheaper, at " + " to ".join(dict.fromkeys(map(hourly, (cause.least, cause.most))))


@because.register
def _passed_over(cause: reasons.PassedOver) -> str:
    return _PASSED_OVER[cause.why]


@because.register
def _nodes_packed(cause: reasons.NodesPacked) -> str:
    return (
        f"It packs the {counted(cause.asks, 'ask')} so as to fill the largest allowed machine before it plans another"
    )


@because.register
def _first_to_pass(cause: reasons.FirstToPass) -> str:
    return "the first whose asks fit elsewhere for less, trying the highest price for the least disruption first"


@because.register
def _outranked(cause: reasons.Outranked) -> str:
    return "tried earlier, and could not go" if cause.tried else "later in that order"
