"""Phrases that the wording of every system shares."""

from collections.abc import Iterable, Sequence

from ...notation.durations import format_duration
from ...notation.phrases import listed, verb
from ...notation.quantities import describe_amount, describe_resources
from ...simulation.causes import Amounts
from ...simulation.reasons.pending import LimitUse, Misfit
from ...simulation.reasons.still_up import IdleTimer

_EXACT_SECONDS = 60


def amounts(named: Amounts) -> str:
    return describe_resources(dict(named))


def pools(names: Iterable[str]) -> str:
    """With no names, it is the head node, which is in no pool."""
    given = list(names)
    return f"{verb(len(given), 'pool', 'pools')} {listed(given)}" if given else "the head node"


def clauses(items: Iterable[str], most: int = 4) -> str:
    """Like `listed`, for items that hold commas or "and" themselves."""
    given = list(items)
    if len(given) > most:
        given[most - 1 :] = [f"likewise for {len(given) - most + 1:,} more"]
    return "; and ".join(filter(None, ["; ".join(given[:-1]), *given[-1:]]))


def only(named: Amounts) -> str:
    return f"only {amounts(named)}" if any(amount for _, amount in named) else amounts(named)


def are(count: int) -> str:
    return verb(count, "is", "are")


def were(count: int) -> str:
    return verb(count, "was", "were")


def roughly(seconds: float) -> str:
    """Past a minute, fractions of a second only get in the way."""
    return format_duration(round(seconds) if seconds > _EXACT_SECONDS else seconds)


def span(first: str, last: str) -> str:
    """`2m to 5m`, or `2m` if both ends read the same."""
    return first if first == last else f"{first} to {last}"


def so_far(timer: IdleTimer) -> str:
    return span(roughly(timer.shortest), roughly(timer.longest))


def moments(first: float, last: float) -> str:
    """`at 2m`, or `between 2m and 5m`."""
    return (
        f"at {roughly(first)}" if roughly(first) == roughly(last) else f"between {roughly(first)} and {roughly(last)}"
    )


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def queue_usage(use: LimitUse, kind: str, noun: str) -> str:
    """How a queue stands against its limit or guarantee, where one more ask would take it over."""
    most, used, asked = (describe_amount(each, use.resource) for each in (use.limit, use.used, use.asked))
    if use.asked > use.limit:
        return f"{use.queue} has a {kind} of {most}, which is less than the {asked} that one {noun} requests"
    if use.used == use.limit:
        return f"{use.queue} is at its {kind} of {most}"
    if use.used > use.limit:
        return f"{use.queue} uses {used}, which is already over its {kind} of {most}"
    return f"{use.queue} uses {used}, and {asked} more would put it over its {kind} of {most}"


def mismatch(misfit: Misfit, noun: str) -> str:
    """What a pool's node lacks. It follows "such a node"."""
    lacks = [f"offers {only(misfit.offers)}"] if misfit.offers else []
    if misfit.unmet:
        lacks.append(f"does not match the {noun}'s selector {listed(misfit.unmet)}")
    if misfit.taints:
        lacks.append(f"has {the_taints(misfit.taints)}, which the {noun} does not tolerate")
    return listed(lacks) or "has no single GPU that is large enough"


def the_taints(taints: Sequence[str]) -> str:
    return f"the {verb(len(taints), 'taint', 'taints')} {listed(taints)}"
