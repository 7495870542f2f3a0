"""Words for Karpenter's causes."""

from collections import Counter
from collections.abc import Iterable

from ....analysis.wording.phrases import because
from ....notation.durations import format_duration
from ....notation.phrases import counted, listed
from ....notation.quantities import describe_amount
from .. import causes
from ..settings import NODES

_NO_TYPE = {
    "fit": "no pool has a machine with the resources, labels and taints to suit one of its asks",
    "group": "no pool has a machine that would hold all of its bundles together",
    "sold out": "the cloud has just been short of every machine that suits it, and Karpenter avoids those for 3m",
    "min values": "too few instance types suit it to meet a requirement's min_values",
}
_VALIDATION = {
    "changed": "asks had come or gone, or were about to",
    "budget": "the pool's budget or min no longer allowed it",
    "room": "the asks no longer fitted as planned",
}


def hourly(price: float) -> str:
    return f"${price:,.{3 if price < 0.1 else 2}f}/h"


def _machines(counts: Iterable[tuple[causes.Offering, int]]) -> str:
    """Such as "2 g5.xlarge and 1 spot m5.large ($2.05/h)"."""
    names, price = [], 0.0
    for offering, count in counts:
        spot = "spot " * offering.spot
        own = counted(count, f"{spot}{offering.pool} node")
        names.append(f"{count:,} {spot}{offering.instance_type}" if offering.instance_type else own)
        price += offering.price_per_hour * count
    return listed(names) + (f" ({hourly(price)})" if price else "")


def _old_machines(move: causes.Underutilised) -> str:
    return _machines(Counter(offering for _, offering in move.nodes).items())


@because.register
def _unschedulable(cause: causes.Unschedulable) -> str:
    asks = [counted(cause.pending, "pending ask")] if cause.pending else []
    asks += [f"{counted(cause.moving, 'ask')} on nodes that are going"] if cause.moving else []
    clause = f"no room for {listed(asks)}"
    if cause.has_choice:
        return f"{clause}; the cheapest fit for each node is {_machines(cause.first_choices)}"
    return f"{clause}, which takes {_machines(cause.first_choices)}"


@because.register
def _below_min(cause: causes.BelowMin) -> str:
    return f"the pool was below its min of {counted(cause.min, 'node')}"


@because.register
def _never_registered(cause: causes.NeverRegistered) -> str:
    return f"still not ready after the {format_duration(cause.allowed)} that Karpenter allows"


@because.register
def _expired(cause: causes.Expired) -> str:
    return f"expired at the age of {format_duration(cause.age)}"


@because.register
def _interrupted(cause: causes.Interrupted) -> str:
    return "the cloud gave notice of a spot interruption"


@because.register
def _drain_timed_out(cause: causes.DrainTimedOut) -> str:
    return f"the longest drain of {format_duration(cause.allowed)} ran out with {counted(cause.asks, 'ask')} left"


@because.register
def _empty(cause: causes.Empty) -> str:
    clause = f"empty for over {format_duration(cause.consolidate_after)}" if cause.consolidate_after else "empty"
    if cause.price_per_hour:
        clause += f", which saves {hourly(cause.price_per_hour)}"
    if cause.waiting:
        clause += f"; the pool's disruption budget or min holds back {cause.waiting:,} more"
    return clause


@because.register
def _underutilised(cause: causes.Underutilised) -> str:
    asks = f"the {counted(cause.asks, 'ask')} on {_old_machines(cause)} {'fits' if cause.asks == 1 else 'fit'}"
    if cause.replacement:
        return f"consolidation, as {asks} for less with {_machines([(cause.replacement, 1)])} instead"
    return f"consolidation, as {asks} on the other nodes"


@because.register
def _replacing(cause: causes.Replacing) -> str:
    move = cause.move
    assert move.replacement, "only a move that has one launches a node"
    names = listed([name for name, _ in move.nodes])
    return f"to replace {names} for less, with {_machines([(move.replacement, 1)])} in place of {_old_machines(move)}"


@because.register
def _replacement_failed(cause: causes.ReplacementFailed) -> str:
    what = f"was not ready after {format_duration(cause.waited)}" if cause.waited else "was refused or lost"
    return f"Keeping {listed(cause.nodes)} after all: the cheaper replacement {what}"


def describe_limit(limit: causes.Limit) -> str:
    if limit.resource == NODES:
        return f"{limit.pool} is at its limit of {counted(int(limit.limit), 'node')}"
    used, most = (describe_amount(amount, limit.resource) for amount in (limit.used, limit.limit))
    return f"{limit.pool} has {used}, and another node would pass its limit of {most}"


@because.register
def _limits_reached(cause: causes.LimitsReached) -> str:
    return f"No node can be added for {cause.job}: {'; '.join(map(describe_limit, cause.limits))}"


@because.register
def _no_type_left(cause: causes.NoTypeLeft) -> str:
    return f"No node can be added for {cause.job}: {_NO_TYPE[cause.why]}"


@because.register
def _boots_too_slowly(cause: causes.BootsTooSlowly) -> str:
    return (
        f"No more {cause.pool} nodes will be added: they take {format_duration(cause.boot_time)} to boot and are given "
        f"up after {format_duration(cause.allowed)}. The real Karpenter would go on buying them. "
        "Give the scenario a duration to see that"
    )


@because.register
def _budget_blocks(cause: causes.BudgetBlocks) -> str:
    what = f"Empty {cause.pool} nodes must wait" if cause.empty else f"No {cause.pool} node in use is consolidated"
    budget = f"the pool's disruption budget of {cause.budget}"
    budget += f" (on the schedule {cause.schedule})" if cause.schedule else ""
    state = f"is used up by {counted(cause.going, 'node')} already going" if cause.going else "lets no node go"
    return f"{what}: {budget} {state}"


@because.register
def _shielded(cause: causes.Shielded) -> str:
    what = f"The drain of {cause.draining} waits for" if cause.draining else "Consolidation passes over nodes that run"
    if cause.max_unavailable is None:
        return f"{what} {cause.job}: it is marked do-not-disrupt"
    most = f"only {counted(cause.max_unavailable, 'ask')}" if cause.max_unavailable else "no ask"
    return f"{what} {cause.job}: its pod disruption budget lets {most} be pending or leaving"


@because.register
def _pool_shielded(cause: causes.PoolShielded) -> str:
    return f"Consolidation passes over the {cause.pool} nodes: they are marked do-not-disrupt"


@because.register
def _spot_stays(cause: causes.SpotStays) -> str:
    why = "spot-to-spot consolidation is off"
    if cause.cheaper_types is not None:
        why = f"that takes a choice of {cause.needed} cheaper types, not {cause.cheaper_types}"
    return f"A cheaper spot node would do in {cause.pool}, but is not bought: {why}"


@because.register
def _not_worth_it(cause: causes.NotWorthIt) -> str:
    return (
        f"A consolidation in {cause.pool} is not worth it: it would save {cause.saving:.0%} of the pool's cost and "
        f"disrupt {cause.disruption:.0%} of the pool, and Balanced wants a saving of at least half that"
    )


@because.register
def _validation_failed(cause: causes.ValidationFailed) -> str:
    waited = format_duration(cause.waited)
    return (
        f"Called off the removal of {listed(cause.nodes)}: when checked again after {waited}, {_VALIDATION[cause.why]}"
    )


@because.register
def _going_in_circles(cause: causes.GoingInCircles) -> str:
    return (
        f"A consolidation in {cause.pool} was made {cause.times} times and never made the cluster cheaper, so it is "
        "not made again. The real Karpenter would go on evicting these asks. Give the scenario a duration to see that"
    )
