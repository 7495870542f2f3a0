"""Karpenter's requirements: for each label, the values that are still possible."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple, Protocol

from ...notation.label_selectors import Expression, Selector

COMPARISONS = {"Gt": (1, math.inf), "Gte": (0, math.inf), "Lt": (-math.inf, -1), "Lte": (-math.inf, 0)}
"""The lowest and the highest value allowed, counted from the number that is compared with."""
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


class Test(Protocol):
    """A NodePool's requirement, or an expression of a pod's node affinity."""

    @property
    def key(self) -> str: ...
    @property
    def operator(self) -> str: ...
    @property
    def values(self) -> Sequence[str]: ...


class Values(NamedTuple):
    """The possible values of one label. By default it may have any, or be missing."""

    named: frozenset[str] = frozenset()
    all_but: bool = True
    """Whether the named values are those that are ruled out."""
    may_lack: bool = True
    lowest: float = -math.inf
    highest: float = math.inf

    @classmethod
    def among(cls, values: Iterable[str]) -> "Values":
        return cls(frozenset(values), all_but=False, may_lack=False)

    @classmethod
    def of(cls, test: Test) -> "Values":
        if test.operator in COMPARISONS:
            if not (test.values and _INTEGER.fullmatch(test.values[0])):
                return cls.among(())
            lowest, highest = (int(test.values[0]) + offset for offset in COMPARISONS[test.operator])
            return cls(may_lack=False, lowest=lowest, highest=highest)
        if test.operator in ("In", "NotIn"):
            return cls.among(test.values) if test.operator == "In" else cls(frozenset(test.values))
        return cls(may_lack=False) if test.operator == "Exists" else MISSING

    def allows(self, value: str | None) -> bool:
        """`None` stands for a missing label."""
        if value is None:
            return self.may_lack
        if (value in self.named) == self.all_but:
            return False
        return not self._is_bounded or bool(_INTEGER.fullmatch(value) and self.lowest <= int(value) <= self.highest)

    def within(self, other: "Values") -> "Values":
        may_lack = self.may_lack and other.may_lack
        lowest, highest = max(self.lowest, other.lowest), min(self.highest, other.highest)
        if self.all_but and other.all_but and lowest <= highest:
            return Values(self.named | other.named, True, may_lack, lowest, highest)
        both = (value for value in self.named | other.named if self.allows(value) and other.allows(value))
        return Values(frozenset(both), all_but=False, may_lack=may_lack)

    @property
    def is_possible(self) -> bool:
        return bool(self.named) or self.all_but or self.may_lack

    @property
    def listed(self) -> list[str]:
        """The possible values in order, or none if they cannot be listed."""
        return [] if self.all_but else sorted(self.named)

    def any_value(self) -> str | None:
        """Where Karpenter would draw a value at random, this takes the first. Any value at all becomes a number."""
        if not self.all_but:
            return min(self.named, default=None)
        numbers = map(str, count(int(min(max(self.lowest, 0), self.highest))))
        return next(number for number in numbers if number not in self.named)

    def as_selector(self, key: str) -> Selector:
        if not self.all_but:
            is_missing = self.may_lack and not self.named
            return (Expression(key, "DoesNotExist") if is_missing else Expression(key, "In", tuple(self.listed)),)
        tests = [] if self.may_lack or self._is_bounded else [Expression(key, "Exists")]
        tests += [Expression(key, "NotIn", tuple(sorted(self.named)))] if self.named else []
        bounds = (("Gt", self.lowest - 1), ("Lt", self.highest + 1))
        return (*tests, *(Expression(key, test, (str(bound),)) for test, bound in bounds if math.isfinite(bound)))

    @property
    def _is_bounded(self) -> bool:
        return self.lowest > -math.inf or self.highest < math.inf


ANY, MISSING = Values(), Values(all_but=False)

Requirements = tuple[tuple[str, Values], ...]
"""In order of key, each key once."""


def combined(requirements: Iterable[tuple[str, Values]]) -> Requirements:
    by_key: dict[str, Values] = {}
    for key, values in requirements:
        by_key[key] = by_key[key].within(values) if key in by_key else values
    return tuple(sorted(by_key.items()))


def of_labels(labels: Mapping[str, str]) -> Requirements:
    return combined((key, Values.among([value])) for key, value in labels.items())


def of_tests(tests: Iterable[Test]) -> Requirements:
    return combined((test.key, Values.of(test)) for test in tests)


def are_met(requirements: Requirements, labels: Mapping[str, str]) -> bool:
    return all(values.allows(labels.get(key)) for key, values in requirements)


def holds(test: Test, labels: Mapping[str, str]) -> bool:
    return Values.of(test).allows(labels.get(test.key))
