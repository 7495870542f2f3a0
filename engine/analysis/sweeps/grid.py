"""The grid of combinations to try, read from text such as `pools[gpu].max=4,8,12` or `...timeout=1m..10m:1m`."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from ...notation.durations import format_duration, parse_duration
from ...notation.errors import ScenarioError, quote, refuse
from ...notation.quantities import format_quantity, parse_quantity, parse_typed_quantity, resource_name
from ...notation.yaml_text import read_yaml
from ...scenario.model.scenario import USUAL_RESOURCES, Scenario
from ...simulation.random_streams import generator

Settings = dict[str, Any]
"""Setting paths and their values."""

_END = r"[-+]?\.?\d[\w+-]*(?:\.\d\w*)*"
_RANGE = re.compile(rf"({_END}) ?\.\. ?({_END})(?: ?: ?({_END}))?")
_MISPUNCTUATED = re.compile(r"\d,0\d\d\b|(?:^|,) ?\d[\w.]*(?:[ ;]+\d[\w.]*)+ ?(?:,|$)")
"""1,000 would be read as 1 and 0, and 1m 5m as 6m."""
_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:\.\d{1,12})?|\.\d{1,12})")


class Axis(Protocol):
    """One dimension of a grid. Its entries are worked out on demand, since there may be billions."""

    @property
    def paths(self) -> tuple[str, ...]: ...

    @property
    def size(self) -> int: ...

    def at(self, index: int) -> Settings: ...


@dataclass(frozen=True)
class Notation:
    """How the numbers of a range are read and written."""

    read: Callable[[str], float | str]
    spell: Callable[[float], object]

    def number(self, text: str) -> Decimal:
        return Decimal(str(self.read(text)))

    def value(self, number: Decimal) -> object:
        return self.spell(int(number) if number == int(number) else float(number))


def amounts_of(resource: str) -> Notation:
    return Notation(lambda text: parse_quantity(text, resource), lambda amount: format_quantity(amount, resource))


@dataclass(frozen=True)
class _Range:
    start: Decimal
    step: Decimal
    size: int
    notation: Notation
    written: tuple[str, ...]
    """Its two ends and its step, as they were written."""

    def at(self, index: int) -> object:
        return self.notation.value(self.start + index * self.step)


@dataclass(frozen=True)
class Values:
    """One setting, over single values and ranges."""

    path: str
    parts: tuple[object, ...]

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,)

    @property
    def size(self) -> int:
        return sum(map(_size, self.parts))

    def at(self, index: int) -> Settings:
        for part in self.parts:
            if index < _size(part):
                return {self.path: part.at(index) if isinstance(part, _Range) else part}
            index -= _size(part)
        raise IndexError(index)

    def written(self) -> list[object]:
        """The single values, and each range's ends and step."""
        return [each for part in self.parts for each in (part.written if isinstance(part, _Range) else [part])]


def _size(part: object) -> int:
    return part.size if isinstance(part, _Range) else 1


def split_variation(text: str) -> tuple[str, str]:
    """The path and the values of `PATH=VALUES`."""
    match = re.fullmatch(r"((?:[^=\[]|\[[^\]]*\])+)=(.*)", text, re.DOTALL)
    if not match:
        raise refuse("", f"{quote(text)} is not PATH=VALUES. Write it like pools[gpu].max=4,8,12.")
    return match[1].strip(), match[2].strip()


def read_values(text: str, scenario: Scenario) -> Values:
    """Reads `PATH=VALUES`. Raises `ScenarioError`."""
    path, listed = split_variation(text)
    listed = _RANGE.sub(lambda match: match[0].replace(" ", ""), listed)  # Or YAML would see a key and its value.
    if _MISPUNCTUATED.search(listed):
        remedy = "Put commas between the values and nowhere else, as in 500,1000 or 5m,1h30m."
        raise refuse(path, f"It is not clear where each value of {quote(listed)} ends. {remedy}")
    try:
        values = read_yaml(f"[{listed}]")
        json.dumps(values, allow_nan=False)
    except (ScenarioError, TypeError, ValueError):
        values = None
    if not values or not isinstance(values, list):
        remedy = "Write it like 4,8,12 or 1m..10m:1m, and put quotes around text that has any of , [ ] { } ! *"
        raise refuse(path, f"{quote(listed)} is not a list of values. {remedy}")
    try:
        return Values(path, tuple(_part(value, path, scenario) for value in values))
    except ValueError as error:
        raise refuse(path, str(error)) from None


def _part(value: object, path: str, scenario: Scenario) -> object:
    match = _RANGE.fullmatch(value) if isinstance(value, str) else None
    if not match:
        return value
    notation = _notation(path, list(filter(None, match.groups())), scenario)
    if not match[3] and not all(end.lstrip("+-").isdecimal() for end in (match[1], match[2])):
        raise ValueError(f"{quote(value)} has no step. Write FROM..TO:STEP, such as 1m..10m:1m or 0.5..2:0.25.")
    written = (match[1], match[2], match[3] or "1")
    start, end, step = map(notation.number, written)
    if not step:
        raise ValueError(f"{quote(value)} has a step of 0. Use a larger one.")
    return _Range(start, step.copy_sign(end - start), int(abs((end - start) / step)) + 1, notation, written)


def _notation(path: str, ends: list[str], scenario: Scenario) -> Notation:
    """The path decides how numbers are read, since 500m is either half a core or over eight hours."""
    resource = resource_of(path)
    if resource in (*USUAL_RESOURCES, *scenario.resource_names()):
        return amounts_of(resource)
    if all(map(_NUMBER.fullmatch, ends)):
        return Notation(str, lambda number: number)
    return Notation(parse_duration, format_duration)


def resource_of(path: str) -> str:
    """The path's last step, as the name of a resource."""
    return resource_name(re.split(r"\[" if path.endswith("]") else r"\.", path.removesuffix("]"))[-1])


def queue_of(path: str) -> str | None:
    """The queue that a setting belongs to, if its path names one."""
    match = re.match(r"(?i)scheduler\.queues\[(root(?:\.[^\]]+)?)\]", path)
    return match[1].lower() if match else None


def spell_value(value: object) -> str:
    """A setting's value as people read it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Grid:
    """Every combination of the axes' entries, numbered so that the grid can be sampled without being built."""

    axes: tuple[Axis, ...]

    @property
    def paths(self) -> list[str]:
        return [path for axis in self.axes for path in axis.paths]

    @property
    def size(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    def at(self, number: int) -> Settings:
        """The last axis changes fastest."""
        settings: Settings = {}
        for axis in reversed(self.axes):
            number, index = divmod(number, axis.size)
            settings = axis.at(index) | settings
        return settings

    def sample(self, most: int, seed: int) -> Sequence[int]:
        """The numbers of all combinations, or of `most` that are drawn at random, in order."""
        size = self.size
        if size <= most:
            return range(size)
        # Floyd's algorithm, since random.sample cannot take a range longer than 2**63.
        draw, chosen = generator(seed, "sweep"), set[int]()
        for last in range(size - most, size):
            number = draw.randint(0, last)
            chosen.add(last if number in chosen else number)
        return sorted(chosen)


def refuse_bare_memory(path: str, value: object) -> None:
    """In a form, memory without a unit is surely a slip, although in a file it means bytes. Raises `ScenarioError`."""
    if isinstance(value, dict):
        for key, each in value.items():
            refuse_bare_memory(f"{path}.{key}", each)
    elif isinstance(value, list):
        for each in value:
            refuse_bare_memory(path, each)
    elif value is not None and resource_of(path) == "memory" and "label" not in path.rpartition("].")[2]:
        try:
            parse_typed_quantity(value, "memory")
        except ValueError as error:
            raise refuse(path, str(error)) from None


def check_typed_values(grid: Grid) -> None:
    """Checks the values that were typed into a form, and the ends and steps of ranges. Raises `ScenarioError`."""
    for axis in grid.axes:
        if isinstance(axis, Values):
            for value in axis.written():
                refuse_bare_memory(axis.path, value)
