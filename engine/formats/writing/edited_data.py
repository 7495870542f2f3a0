"""A document's plain data, which a writer edits in place, and how it then differs from what the file holds."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from ...notation.errors import quote
from ...notation.yaml_text import read_yaml

_NAMING_KEYS = ("name", "groupName", "key")


class Embedded(dict[Any, Any]):
    """Takes the place of a string that holds YAML, as in a ConfigMap."""


def unshared(value: Any) -> Any:
    """A copy in which a change shows at one place only, whatever aliases the file has."""
    if isinstance(value, dict):
        return {key: unshared(each) for key, each in value.items()}
    return [unshared(each) for each in value] if isinstance(value, list) else value


def put(data: dict[Any, Any], path: Sequence[Any], value: Any) -> None:
    """`None` removes the value, and the mappings that this leaves empty. A number in quotes stays in quotes."""
    key, *rest = path
    old = data.get(key)
    if rest:
        inner = old if isinstance(old, dict) else {}
        had_entries = bool(inner)
        put(inner, rest, value)
        if inner or had_entries:
            put(data, [key], inner or None)
    elif value is None:
        data.pop(key, None)
    else:
        is_quoted = isinstance(old, str) and old.isdecimal() and type(value) is int
        data[key] = str(value) if is_quoted else value


def plain_number(number: float) -> float:
    return int(number) if number == int(number) else number


def is_same(old: Any, new: Any) -> bool:
    return next(changes(old, new), None) is None


def changes(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """A sentence for each difference, under the file's own keys."""
    if isinstance(new, Embedded) and isinstance(old, str):
        old = read_yaml(old)
    if isinstance(old, dict) and isinstance(new, dict):
        renamed = renamed_keys(old, new)
        yield from (f"{path}: {before} is now called {after}." for before, after in renamed.items())
        old = {renamed.get(key, key): value for key, value in old.items()}
        for key in old | new:
            where = f"{path}[{key}]" if "." in str(key) else f"{path}.{key}".removeprefix(".")
            if key in old and key in new:
                yield from changes(old[key], new[key], where)
            else:
                yield from _added(new[key], where) if key in new else [f"{where}: removed."]
    elif isinstance(old, list) and isinstance(new, list):
        for before, after in aligned(old, new):
            if before is None:
                yield f"{path}: added {_name(new[after or 0]) or 'an entry'}."
            elif after is None:
                yield f"{path}: removed {_name(old[before]) or 'an entry'}."
            else:
                step = _name(old[before]) if isinstance(old[before], dict) else ""
                yield from changes(old[before], new[after], f"{path}[{step or before}]")
    elif old is None and new is not None:
        yield from _added(new, path)
    elif repr(old) != repr(new):  # Unlike ==, this tells 1 from true and takes NaN for itself.
        yield f"{path}: {_shown(old)} is now {_shown(new)}."


def renamed_keys(old: dict[Any, Any], new: dict[Any, Any]) -> dict[Any, Any]:
    """A new key in the place of one that has gone is its new name, if both hold mappings with a key in common."""
    return {
        before: after
        for before, after in zip(old, new, strict=False)
        if before not in new and after not in old
        if isinstance(old[before], dict) and isinstance(new[after], dict) and old[before].keys() & new[after].keys()
    }


def aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Each entry's position before and after, in order. One that was added or removed has only one of them."""
    before, after = ([_name(each) or repr(each) for each in entries] for entries in (old, new))
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        kept = min(old_end - old_start, new_end - new_start)
        yield from ((old_start + step, new_start + step) for step in range(kept))
        yield from ((index, None) for index in range(old_start + kept, old_end))
        yield from ((None, index) for index in range(new_start + kept, new_end))


def _added(value: Any, path: str) -> Iterator[str]:
    if value and isinstance(value, dict | list):
        yield from changes(type(value)(), value, path)
    else:
        yield f"{path}: set to {_shown(value)}."


def _name(entry: Any) -> str:
    if isinstance(entry, dict):
        return next((str(entry[key]) for key in _NAMING_KEYS if key in entry), "")
    return "" if isinstance(entry, list) else str(entry)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value else quote(value)
