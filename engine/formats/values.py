"""A value inside an imported document. It knows its place, so whatever is wrong with it names the file and the line."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, TypeVar, overload

from ..notation.durations import parse_duration
from ..notation.errors import Location, Problem, ScenarioError, quote
from ..notation.quantities import parse_quantity, resource_name

_T = TypeVar("_T")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LONGEST_NUMBER = 20
_LONGEST_TITLE = 200
_EMPTY: tuple[object, ...] = ("", [], {})


@dataclass(frozen=True)
class FileProblem(Problem):
    """A problem that says which of several files it is in."""

    file: str = ""

    def __str__(self) -> str:
        return f"{self.file}: {super().__str__()}" if self.file else super().__str__()


def refuse_file(file: str, message: str, line: int | None = None, path: str = "") -> ScenarioError:
    return ScenarioError([FileProblem(path, message, line=line, file=file)])


@dataclass(frozen=True)
class Source:
    file: str
    line_of: Callable[[Location], int | None]
    """Called only when something is wrong, since it reads the text again."""
    items: Any = field(default=None, compare=False, repr=False)
    """Those of a Kubernetes List."""

    def object_at(self, location: Location) -> str:
        """Such as `Pod team/web`, for a place inside one of the `items`. Empty if it has no name."""
        match location:
            case ("items", int(index), *_) if isinstance(self.items, list):
                match item := self.items[index]:
                    case {"metadata": {"name": str(name)} as metadata}:
                        space = f"{metadata['namespace']}/" if metadata.get("namespace") else ""
                        return f"{item.get('kind', '')} {space}{name}".strip()[:_LONGEST_TITLE]
        return ""


@dataclass(slots=True)  # Not frozen, which would double the cost of the million that a large dump makes.
class Value:
    """A missing or empty value is one too: it is false, has no entries, and every method gives its default."""

    value: Any
    source: Source
    location: Location = ()

    def __bool__(self) -> bool:
        """Whether the file has a value here. Both 0 and false count as values."""
        return self.value is not None and self.value not in _EMPTY

    def __getitem__(self, key: str) -> Value:
        mapping = self.value if type(self.value) is dict else self._mapping()
        return Value(mapping.get(key), self.source, (*self.location, key))

    def at(self, *path: str) -> Value:
        return reduce(getitem, path, self)

    def field(self, *names: str) -> Value:
        """The first of these that the mapping has, in any case: Go programs spell one field in several ways."""
        keys = {str(key).lower(): key for key in self._mapping()}
        return self[next((keys[name.lower()] for name in names if name.lower() in keys), names[0])]

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __iter__(self) -> Iterator[Value]:
        """The entries of a list."""
        if self and not isinstance(self.value, list):
            raise self.refuse(f"A list is expected here, not {quote(self.value)}. Start each entry with a dash.")
        return (Value(each, self.source, (*self.location, index)) for index, each in enumerate(self.value or ()))

    def as_list(self) -> list[Value]:
        """The entries of a list, or else this one value."""
        return list(self) if isinstance(self.value, list) or not self else [self]

    def items(self) -> list[tuple[str, Value]]:
        pairs = self._mapping().items()
        return [(str(key), Value(value, self.source, (*self.location, str(key)))) for key, value in pairs]

    def values(self) -> list[Value]:
        return [value for _, value in self.items()]

    def other_keys(self, known: Collection[str]) -> list[str]:
        """The keys, apart from these, that have a value."""
        return [key for key, part in self.items() if part and key not in known]

    def _mapping(self) -> dict[Any, Any]:
        if isinstance(self.value, dict):
            return self.value
        if self.value is not None and self:
            raise self.refuse(f"A mapping is expected here, not {quote(self.value)}. Check the indentation around it.")
        return {}

    def required(self, example: str) -> Value:
        if not self:
            raise self.refuse(f"This value is required. Add it, for example {example}.")
        return self

    def text(self, default: str = "") -> str:
        if type(self.value) is str and self.value:  # The usual case, which a large dump has a million times.
            return self.value.strip()
        if self and isinstance(self.value, dict | list):
            raise self.refuse(f"Text is expected here, not {quote(self.value)}. Fill in any template, or add quotes.")
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return str(self.value).strip() if self else default

    def texts(self) -> dict[str, str]:
        """A mapping such as labels."""
        return {key: part.text() for key, part in self.items()}

    @overload
    def read(self, parse: Callable[[Any], _T], default: _T) -> _T: ...
    @overload
    def read(self, parse: Callable[[Any], _T], default: None = None) -> _T | None: ...
    def read(self, parse: Callable[[Any], _T], default: _T | None = None) -> _T | None:
        """`parse` raises `ValueError` with the remedy, which becomes a refusal that names this place."""
        try:
            return parse(self.value) if self else default
        except ValueError as error:
            raise self.refuse(str(error)) from None

    def integer(self, default: int = 0) -> int:
        return self.read(_parse_integer, default)

    def flag(self, default: bool = False) -> bool:
        return self.read(_parse_flag, default)

    def duration(self, default: float = 0) -> float:
        """Seconds."""
        return self.read(parse_duration, default)

    def quantity(self, resource: str = "") -> float:
        return self.read(lambda value: parse_quantity(value, resource)) or 0

    def resources(self) -> dict[str, float]:
        """Kubernetes quantities, under the scenario's names for them."""
        return {resource_name(key): part.quantity(resource_name(key)) for key, part in self.items() if part}

    @property
    def path(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) or "." in step else f".{step}" for step in self.location)
        return "".join(steps).removeprefix(".")

    @property
    def line(self) -> int | None:
        return self.source.line_of(self.location)

    def refuse(self, message: str) -> ScenarioError:
        owner = self.source.object_at(self.location)
        return refuse_file(self.source.file, message, self.line, f"{self.path} ({owner})" if owner else self.path)


def _parse_integer(value: object) -> int:
    text = str(value).strip().removesuffix(".0")
    digits = text[1:] if text.startswith(("-", "+")) else text
    if not (digits.isdecimal() and len(digits) <= _LONGEST_NUMBER):
        raise ValueError(f"{quote(value)} is not a whole number. Use digits alone, such as 12.")
    return int(text)


def _parse_flag(value: object) -> bool:
    if (flag := _FLAGS.get(str(value).strip().lower())) is None:
        raise ValueError(f"{quote(value)} is not allowed. Use true or false.")
    return flag
