"""Kubernetes' label selectors, written as `kubectl --selector` takes them: `app=web, zone in (a,b), !legacy, gen>4`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from .errors import quote

EVERYTHING = "*"
UNNAMED_VALUE = "(another)"
"""Stands for any value that no selector names. No selector can spell it."""

_WORD = r"[^\s,=!<>()]"
_EXPRESSION = re.compile(
    rf"\s*(?:!\s*(?P<absent>{_WORD}+)|(?P<key>{_WORD}+)"
    rf"(?:\s*(?P<sign>==|!=|=|>|<)\s*(?P<value>{_WORD}*)|\s+(?P<set>in|notin)\s*\((?P<values>[^()]*)\))?)\s*(?:,|$)",
    re.IGNORECASE,
)
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", ">": "Gt", "<": "Lt"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


class Expression(NamedTuple):
    key: str
    operator: str
    """In, NotIn, Exists, DoesNotExist, Gt or Lt."""
    values: tuple[str, ...] = ()

    def allows(self, value: str | None) -> bool:
        """`None` stands for a missing label."""
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if value is None or not _INTEGER.fullmatch(value):
            return False
        return int(value) > int(self.values[0]) if self.operator == "Gt" else int(value) < int(self.values[0])

    def __str__(self) -> str:
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if len(self.values) == 1:
            sign = next(sign for sign, operator in _OPERATORS.items() if operator == self.operator)
            return f"{self.key}{sign}{self.values[0]}"
        return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"


Selector = tuple[Expression, ...]
"""All of its expressions must hold, so one with none selects everything."""


@lru_cache(maxsize=4096)
def parse_selector(text: str) -> Selector:
    text = text.strip()
    expressions, position = [], len(text) if text == EVERYTHING else 0
    while position < len(text):
        if not (match := _EXPRESSION.match(text, position)):
            raise ValueError(
                f"{quote(text[position:].strip())} is not a label selector. Write it as kubectl takes it, such as "
                "app=web, tier!=db, zone in (a,b), gpu, !legacy or generation>4."
            )
        expressions.append(_expression(match))
        position = match.end()
    return tuple(expressions)


def _expression(match: re.Match[str]) -> Expression:
    if not (sign := match["sign"] or match["set"]):
        return Expression(match["key"], "Exists") if match["key"] else Expression(match["absent"], "DoesNotExist")
    operator = _OPERATORS[sign.lower()]
    if operator in ("Gt", "Lt") and not _INTEGER.fullmatch(match["value"]):
        raise ValueError(f"{quote(match['value'])} cannot be compared with {sign}. Use a whole number.")
    values = [match["value"]] if match["sign"] else match["values"].split(",")
    return Expression(match["key"], operator, tuple(value.strip() for value in values))


def format_selector(selector: Iterable[Expression]) -> str:
    return ", ".join(map(str, selector)) or EVERYTHING


def selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return all(expression.allows(labels.get(expression.key)) for expression in selector)


def can_all_hold(expressions: Sequence[Expression]) -> bool:
    """Whether some value of one label, or its absence, satisfies all these expressions."""
    named = [value for each in expressions for value in each.values]
    steps = range(1, len(named) + 1)  # So many numbers beside a bound cannot all be excluded by name.
    bounds = [int(each.values[0]) for each in expressions if each.operator in ("Gt", "Lt")]
    numbers = (str(bound + sign * step) for bound in bounds for step in steps for sign in (1, -1))
    values = chain(named, [None, UNNAMED_VALUE], numbers)
    return any(all(each.allows(value) for each in expressions) for value in values)
