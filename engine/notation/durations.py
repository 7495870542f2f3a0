"""Durations as people write them (`1h30m`), as the model keeps them (seconds) and as the clock counts them (ticks)."""

import re

from .errors import quote
from .limits import MAX_SECONDS

TICKS_PER_SECOND = 1000

_GO_UNITS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPELT_UNITS = {"sec": 1, "second": 1, "min": 60, "minute": 60, "hr": 3600, "hour": 3600, "day": 86400}
_UNITS = _GO_UNITS | {"d": 86400} | _SPELT_UNITS | {f"{word}s": size for word, size in _SPELT_UNITS.items()}
_NUMBER = r"(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})"
_PART = re.compile(rf"({_NUMBER}) ?([^\d\s.]+) ?")
_BARE = re.compile(rf"{_NUMBER}(?:e[+-]?\d{{1,2}})?")


def parse_duration(value: object) -> float:
    """Seconds, from a number of seconds or Go's notation with `d` for days."""
    seconds: float | None = None
    if isinstance(value, str):
        text = value.strip().lower()
        seconds = float(text) if _BARE.fullmatch(text) else _sum_parts(text, _UNITS)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value
    if seconds is None or not seconds >= 0:
        raise ValueError(f"{quote(value)} is not a duration. Use 0s or more, written like 90s, 5m, 1h30m or 2d.")
    if seconds > MAX_SECONDS:
        raise ValueError(f"{quote(value)} is too long. Use {format_duration(MAX_SECONDS)} or less.")
    return ticks(seconds) / TICKS_PER_SECOND


def parse_go_duration(text: str) -> float | None:
    """Seconds, if Go's own parser would take the text: it knows no bare numbers, spaces or days."""
    return None if " " in text else _sum_parts(text.removeprefix("+"), _GO_UNITS)


def _sum_parts(text: str, units: dict[str, float]) -> float | None:
    total, position = 0.0, 0
    while part := _PART.match(text, position):
        if part[2] not in units:
            return None
        total += float(part[1]) * units[part[2]]
        position = part.end()
    return total if text and position == len(text) else None


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def format_duration(seconds: float) -> str:
    """The exact spelling, which `parse_duration` reads back. It is padded like a clock's: `2h`, `10m06s`, `0.05s`."""
    rest, text = ticks(seconds), ""
    for unit in "dhm":
        count, rest = divmod(rest, ticks(_UNITS[unit]))
        if count or (text and rest):
            text += f"{count:02d}{unit}" if text else f"{count}{unit}"
    if rest or not text:
        padding = "0" if text and rest < ticks(10) else ""
        text += f"{padding}{rest / TICKS_PER_SECOND:g}s"
    return text


def format_clock(seconds: float) -> str:
    """A time for reading, in its two largest units: `45s`, `2m30s`, `1h05m`, `3d04h`."""
    whole = int(seconds)
    for large, small in ("dh", "hm", "ms"):
        count, rest = divmod(whole, int(_UNITS[large]))
        if count:
            return f"{count}{large}{rest // int(_UNITS[small]):02d}{small}"
    return f"{round(seconds, 2):g}s" if seconds < 10 else f"{whole}s"
