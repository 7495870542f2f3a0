"""A lever is a way to change a scenario, by degrees. These are the shapes that levers come in."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....scenario.durations import format_duration
from ...wording.lists import listed

Settings = Mapping[str, object]

_MINUTES = (1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 120, 180, 360, 720, 1440)
_ROUND_SECONDS = (0, 1, 2, 5, 10, 15, 20, 30, 45, *(60 * minutes for minutes in _MINUTES))


@dataclass(frozen=True)
class Change:
    settings: Settings
    words: str
    """An order, in lower case: "raise pools[gpu].max to 12"."""

    def overlaps(self, other: "Change") -> bool:
        return any(_within(a, b) or _within(b, a) for a in self.settings for b in other.settings)


@dataclass(frozen=True)
class Lever:
    at: Callable[[int], Change]
    """The change at each stop, from the smallest at 1."""
    stops: int = 1
    ends_fault: bool = False

    @property
    def furthest(self) -> Change:
        return self.at(self.stops)


def _within(path: str, whole: str) -> bool:
    return path == whole or path.startswith((f"{whole}.", f"{whole}["))


def change(verb: str, settings: Settings, remark: str = "") -> Change:
    values = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in settings.values())
    told = listed((f"{path} to {value}" for path, value in zip(settings, values, strict=True)), len(settings))
    return Change(settings, f"{verb} {told}{f' ({remark})' if remark else ''}")


def joined(changes: Sequence[Change]) -> Change:
    settings = {path: value for each in changes for path, value in each.settings.items()}
    return Change(settings, ", and ".join(each.words for each in changes))


def only(single: Change, *, ends_fault: bool = False) -> Lever:
    return Lever(lambda _: single, ends_fault=ends_fault)


def switch(path: str, now: object, wanted: object, remark: str = "") -> Iterator[Lever]:
    if now != wanted:
        yield only(change("set", {path: wanted}, remark))


def through(verb: str, path: str, values: Sequence[object], remark: str = "") -> Iterator[Lever]:
    """The values begin with the smallest change."""
    if values:
        yield Lever(lambda stop: change(verb, {path: values[stop - 1]}, remark), len(values))


def durations_below(seconds: float, floor: float) -> list[str]:
    """Round ones, longest first. The floor keeps them sensible, and gives way if the setting is there already."""
    below = [each for each in _ROUND_SECONDS[::-1] if each < seconds]
    return [format_duration(each) for each in [each for each in below if each >= floor] or below]


def shorten(path: str, seconds: float, floor: float = 0, remark: str = "") -> Iterator[Lever]:
    return through("lower", path, durations_below(seconds, floor), remark)
