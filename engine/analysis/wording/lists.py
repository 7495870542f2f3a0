"""Names and amounts in running text."""

from collections.abc import Iterable

from ...notation.durations import format_duration
from ...notation.quantities import describe_resources
from ...simulation.causes import Amounts

_EXACT_SECONDS = 60


def listed(items: Iterable[str], most: int = 4) -> str:
    """`a`, `a and b`, or `a, b, c and 7 more`."""
    told = list(items)
    if len(told) > most:
        told[most - 1 :] = [f"{len(told) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(told[:-1]), *told[-1:]]))


def amounts(named: Amounts) -> str:
    return describe_resources(dict(named))


def pools(names: Iterable[str]) -> str:
    told = list(names)
    return f"pool{'s' * (len(told) > 1)} {listed(told)}" if told else "the head"


def roughly(seconds: float) -> str:
    """Past a minute, fractions of a second only get in the way."""
    return format_duration(round(seconds) if seconds > _EXACT_SECONDS else seconds)


def between(first: float, last: float) -> str:
    return " to ".join(dict.fromkeys(map(roughly, (first, last))))


def verb(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural
