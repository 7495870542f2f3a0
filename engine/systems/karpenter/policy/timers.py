"""Timers that run on while passes are skipped."""

from collections.abc import Iterable

from ....notation.durations import TICKS_PER_SECOND, ticks


def whole_seconds(seconds: float) -> int:
    """In ticks, rounded up to the grid on which passes fall."""
    return first_beat(0, TICKS_PER_SECOND, ticks(seconds))


def first_beat(start: int, period: int, time: int) -> int:
    """The first of start, start + period and so on that is not before `time`."""
    return max(start, time + (start - time) % period)


def earliest(times: Iterable[int | None]) -> int | None:
    return min(known) if (known := [time for time in times if time is not None]) else None
