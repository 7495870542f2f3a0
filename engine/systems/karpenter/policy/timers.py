"""Arithmetic for timers that keep running while passes are skipped."""

from collections.abc import Iterable

from ....notation.durations import TICKS_PER_SECOND, ticks


def round_up_to_pass(seconds: float) -> int:
    """In ticks. Passes fall on whole seconds."""
    return next_multiple(0, TICKS_PER_SECOND, ticks(seconds))


def next_multiple(start: int, period: int, time: int) -> int:
    """The first of start, start + period and so on that is not before `time`."""
    return max(start, time + (start - time) % period)


def earliest(times: Iterable[int | None]) -> int | None:
    return min(known) if (known := [time for time in times if time is not None]) else None
