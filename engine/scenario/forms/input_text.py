"""Values as the text of an input, and back. A reader raises `ValueError` with the remedy."""

import re
import sys
from collections.abc import Mapping, Sequence
from itertools import chain

import yaml

from ...notation.errors import ScenarioError, quote
from ...notation.quantities import parse_typed_quantity
from ...notation.yaml_text import read_yaml


def value_text(value: object) -> str:
    if isinstance(value, dict | list):
        text = yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=sys.maxsize)
        return text.removesuffix("\n")
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def read_value(text: str) -> object:
    try:
        return read_yaml(text)
    except ScenarioError as error:
        raise ValueError(error.problems[0].message) from None


def read_amount(resource: str, text: str) -> float | None:
    return parse_typed_quantity(text.strip(), resource) if text.strip() else None


def list_text(values: Sequence[object]) -> str:
    return value_text(list(values))[1:-1]


def read_list(text: str) -> object:
    try:
        return read_yaml(f"[{text}]")
    except ScenarioError:
        raise ValueError(f"{quote(text)} is not a list. Put commas between the values, such as 1, 2, 5.") from None


def pairs_text(pairs: Mapping[str, object]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in pairs.items())


def read_pairs(text: str) -> dict[str, str]:
    """Not YAML, in which a condition such as `!spot` would need quotes."""
    pairs = {}
    for line in chain.from_iterable(map(_with_colons, filter(str.strip, text.splitlines()))):
        name, colon, value = (part.strip() for part in line.partition(": " if ": " in line else ":"))
        if not (name and colon):
            raise ValueError(f"{quote(line)} is not a name and a value. Write one on each line, such as zone: a.")
        if name in pairs:
            raise ValueError(f"{quote(name)} is given twice. Keep one.")
        pairs[name] = value
    return pairs


def _with_colons(line: str) -> list[str]:
    """Labels may be pasted as kubectl shows them: `app=web,tier=db`."""
    pairs = [re.fullmatch(r"\s*([\w./-]+)\s*=\s*([\w.-]*)\s*", part) for part in line.split(",")]
    return [f"{pair[1]}: {pair[2]}" for pair in pairs if pair] if all(pairs) else [line]
