"""Names and amounts in running text."""

from collections.abc import Iterable

from ...notation.durations import format_duration
from ...notation.phrases import listed
from ...notation.quantities import describe_resources
from ...simulation.causes import Amounts

_EXACT_SECONDS = 60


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
