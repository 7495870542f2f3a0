"""The cron schedules of Karpenter's budgets, read as its cron library (robfig/cron) reads them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from ...notation.durations import TICKS_PER_SECOND, ticks

_START = datetime(2024, 1, 1, tzinfo=UTC)
"""A Monday."""
_MINUTE_TICKS = ticks(60)
_NAMED = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_VALUE = r"(?:[0-9]{1,2}|[a-zA-Z]{3})"
_TERM = rf"(?:[*?]|{_VALUE}(?:-{_VALUE})?)(?:/[0-9]{{1,4}})?"
_FIELD = re.compile(rf"{_TERM}(?:,{_TERM})*")


def is_schedule(schedule: str) -> bool:
    """False too of one that never fires, such as on 30 February."""
    from cronsim import CronSimError

    fields = _NAMED.get(schedule, schedule).split()
    if len(fields) != 5 or not all(map(_FIELD.fullmatch, fields)) or re.search(r"(?<![/0-9])0?7", fields[4]):
        return False
    try:
        return next(_firings(schedule, 0), None) is not None
    except CronSimError:
        return False


def window(schedule: str, duration: int, time: int) -> tuple[bool, int | None]:
    """Whether a firing lies within `duration` before `time`, and until when that holds at least. All are ticks."""
    return _window(schedule, duration, time - time % _MINUTE_TICKS)


@lru_cache(2**14)
def _window(schedule: str, duration: int, minute: int) -> tuple[bool, int | None]:
    last = next(_firings(schedule, minute + TICKS_PER_SECOND, reverse=True), None)
    if last is not None and minute < last + duration:
        return True, last + duration
    return False, next(_firings(schedule, minute), None)


def _firings(schedule: str, time: int, *, reverse: bool = False) -> Iterator[int]:
    from cronsim import CronSim  # Few scenarios have a schedule.

    minute, hour, day, month, weekday = _NAMED.get(schedule, schedule).replace("?", "*").split()
    # Given both a day and a weekday, either will do. cronsim would take a stepped star for no day given.
    day, weekday = re.sub(r"^\*/(?!1$)", "1-31/", day), re.sub(r"^\*/(?!1$)", "0-6/", weekday)
    start = _START + timedelta(seconds=time / TICKS_PER_SECOND)
    for firing in CronSim(f"{minute} {hour} {day} {month} {weekday}", start, reverse):
        yield ticks((firing - _START).total_seconds())
