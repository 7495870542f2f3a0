"""A candidate is a change of settings that may turn out to be a fix. It can be made in steps, from small to large."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....notation.durations import format_duration
from ....scenario.editing.setting_words import describe_change, setting_name
from ....scenario.model.scenario import Scenario

Settings = Mapping[str, object]

_MINUTES = (1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 120, 180, 360, 720, 1440)
_ROUND_SECONDS = (0, 1, 2, 5, 10, 15, 20, 30, 45, *(60 * minutes for minutes in _MINUTES))


@dataclass(frozen=True)
class Change:
    settings: Settings
    words: str = ""
    """An instruction in lower case, where the settings alone would read badly: "restart the scheduler at 5m"."""
    remark: str = ""
    parts: tuple["Change", ...] = ()
    """The separate changes, if this one combines several."""

    def instruction(self, scenario: Scenario) -> str:
        """Such as "raise the maximum size of pool gpu from 8 to 12"."""
        if self.parts:
            return ", and ".join(part.instruction(scenario) for part in self.parts)
        text = self.words or describe_change(scenario, self.settings)
        return f"{text} ({self.remark})" if self.remark else text

    def subject(self, scenario: Scenario) -> str:
        """The name of the setting that it changes, for the list of everything that was tried."""
        if self.parts:
            return self.parts[0].subject(scenario)
        path = next(iter(self.settings))
        if path == f"pools[{len(scenario.pools)}]":
            return "the list of pools"
        return "a manual action" if path == "actions" else setting_name(scenario, path)

    def overlaps(self, other: "Change") -> bool:
        return any(_within(a, b) or _within(b, a) for a in self.settings for b in other.settings)


@dataclass(frozen=True)
class Candidate:
    at: Callable[[int], Change]
    """The change at each step. Step 1 is the smallest."""
    steps: int = 1
    ends_fault: bool = False
    """Whether it ends an injected failure or a replayed bug. Such a fix is offered first."""
    is_trade: bool = False
    """Whether it takes elsewhere what it gives. It is then offered even beside a fix that only gives."""

    @property
    def largest(self) -> Change:
        return self.at(self.steps)


def _within(path: str, whole: str) -> bool:
    return path == whole or path.startswith((f"{whole}.", f"{whole}["))


def joined(changes: Sequence[Change]) -> Change:
    return Change({path: value for each in changes for path, value in each.settings.items()}, parts=tuple(changes))


def only(single: Change, *, ends_fault: bool = False) -> Candidate:
    return Candidate(lambda _: single, ends_fault=ends_fault)


def switch(path: str, now: object, wanted: object, remark: str = "") -> Iterator[Candidate]:
    if now != wanted:
        yield only(Change({path: wanted}, remark=remark))


def through(path: str, values: Sequence[object], remark: str = "") -> Iterator[Candidate]:
    """Steps through the values, which begin with the smallest change."""
    if values:
        yield Candidate(lambda step: Change({path: values[step - 1]}, remark=remark), len(values))


def durations_below(seconds: float, floor: float) -> list[str]:
    """Round durations, longest first. Those under `floor` are used only if the setting is already that short."""
    below = [each for each in _ROUND_SECONDS[::-1] if each < seconds]
    return [format_duration(each) for each in [each for each in below if each >= floor] or below]


def lengthen(path: str, seconds: float, longest: float) -> Iterator[Candidate]:
    """Steps through round durations, up to the first that is at least `longest`."""
    above = [each for each in _ROUND_SECONDS if each > seconds]
    enough = sum(each < longest for each in above) + 1
    return through(path, [format_duration(each) for each in above[:enough]])


def shorten(path: str, seconds: float, floor: float = 0, remark: str = "") -> Iterator[Candidate]:
    return through(path, durations_below(seconds, floor), remark)
