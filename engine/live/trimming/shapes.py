"""How an allow-list is written. A shape is a mapping of the fields to keep, or a function for one value.

A list has the shape of its entries. A function gives `None` to drop its value. Trimming twice changes nothing more.
"""

import json
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...notation.errors import ScenarioError
from ...notation.yaml_text import read_yaml
from .names import Names

_LONGEST_MESSAGE = 1500
_ADDRESS = re.compile(r"\b\w+://.*|\b\d{1,3}(?:\.\d{1,3}){3}\b|\[[\da-f]*:[\da-f:]+\]", re.DOTALL)
"""A scheduler that cannot bind a pod quotes the API server's URL, and then a network error that names it again."""


@dataclass
class Context:
    names: Names
    annotations: Mapping[str, "Shape"]
    kept_labels: Container[str] | None = None
    """`None` keeps all."""
    selected: set[str] = field(default_factory=set)
    """The label keys that the selectors met so far look at."""


Leaf = Callable[[Any, Context], Any]
Shape = Mapping[str, "Shape"] | Leaf


def keep(value: Any, shape: Shape, context: Context) -> Any:
    if type(value) is list:
        return [kept for each in value if (kept := keep(each, shape, context)) is not None]
    if callable(shape):
        return None if value is None else shape(value, context)
    if type(value) is not dict:
        return None
    known = (key for key in value if key in shape)
    return {key: kept for key in known if (kept := keep(value[key], shape[key], context)) is not None}


def plain(value: Any, context: Context) -> Any:
    """A number, a time or one of the API's own words."""
    return value if isinstance(value, str | int | float) else None


def plain_fields(names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), plain)


def _text(spell: Callable[[Names, str], str]) -> Leaf:
    return lambda value, context: spell(context.names, str(value)) if isinstance(value, str | int) else None


name = _text(lambda names, text: names.name(text))
key = _text(lambda names, text: names.key(text))
resource = _text(lambda names, text: names.resource(text))
pattern = _text(lambda names, text: names.pattern(text))
address = _text(lambda names, text: names.address(text))
message = _text(lambda names, text: names.message(_ADDRESS.sub("*", text[:_LONGEST_MESSAGE])))
api_version = _text(lambda names, text: names.key(text) if "." in text else text)


def entries(keys: Leaf, values: Shape) -> Leaf:
    """A mapping whose keys are free."""

    def leaf(mapping: Any, context: Context) -> Any:
        if not isinstance(mapping, dict):
            return None
        pairs = ((keys(each, context), keep(value, values, context)) for each, value in mapping.items())
        return {each: value for each, value in pairs if each is not None and value is not None}

    return leaf


amounts = entries(resource, plain)


def selected_key(value: Any, context: Context) -> Any:
    context.selected.add(str(value))
    return key(value, context)


def _pairs(mapping: Any, context: Context, kept: Container[str] | None) -> dict[str, str]:
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    names = context.names
    return {names.key(each): names.value(each, str(value)) for each, value in pairs if kept is None or each in kept}


def labels(mapping: Any, context: Context) -> Any:
    return _pairs(mapping, context, context.kept_labels) or None


def selected_labels(mapping: Any, context: Context) -> Any:
    """Labels that another object must have, as in a nodeSelector."""
    context.selected.update(mapping if isinstance(mapping, dict) else ())
    return _pairs(mapping, context, None)


def annotations(mapping: Any, context: Context) -> Any:
    return keep(mapping, context.annotations, context) or None


def keyed(others: str, keys: Leaf = key) -> Leaf:
    """A key with a value or values, as in a taint or an expression, and these plain fields."""
    shape = {"key": keys, **plain_fields(others)}

    def leaf(entry: Any, context: Context) -> Any:
        if not isinstance(entry, dict):
            return None
        value = _text(lambda names, text: names.value(str(entry.get("key")), text))
        return keep(entry, shape | {"value": value, "values": value}, context)

    return leaf


def only(test: Callable[[dict[str, Any]], object], shape: Shape) -> Leaf:
    """For the entries of a list that pass the test."""
    return lambda entry, context: keep(entry, shape, context) if isinstance(entry, dict) and test(entry) else None


def conditions(*types: str, with_message: tuple[str, ...] = (), others: str = "") -> Leaf:
    """Only the types in `with_message` keep theirs. Other messages can quote anything, such as a failed job's log."""
    shape = plain_fields(f"type status reason {others}")
    bare = only(lambda condition: condition.get("type") in types, shape)
    whole = only(lambda condition: condition.get("type") in with_message, shape | {"message": message})
    return lambda entry, context: whole(entry, context) or bare(entry, context)


def embedded(shape: Shape, dump: Callable[[Any], str] = json.dumps) -> Leaf:
    """YAML or JSON inside a string."""

    def leaf(text: Any, context: Context) -> Any:
        try:
            kept = keep(read_yaml(str(text), []), shape, context)
        except ScenarioError:
            return None
        return None if kept is None else dump(kept)

    return leaf
