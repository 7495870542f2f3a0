"""Taints, as `key[=value][:Effect]`, and tolerations, as `key`, `key=value` or `*`, perhaps with `:Effect`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

NO_SCHEDULE, PREFER_NO_SCHEDULE, NO_EXECUTE = EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
UNSCHEDULABLE = f"node.kubernetes.io/unschedulable:{NO_SCHEDULE}"
"""A pod that tolerates this may be placed on a cordoned node."""

_SPELLINGS = {effect.lower(): effect for effect in EFFECTS}


class Taint(NamedTuple):
    key: str
    value: str
    effect: str


class Toleration(NamedTuple):
    """A part that is None matches anything. Without a value, the operator is Exists."""

    key: str | None
    value: str | None
    effect: str | None

    def matches(self, taint: Taint) -> bool:
        return all(part is None or part == its for part, its in zip(self, taint, strict=True))


@lru_cache(maxsize=4096)
def parse_toleration(text: str) -> Toleration:
    named, _, effect = text.partition(":")
    key, equals, value = named.partition("=")
    return Toleration(
        None if key == "*" else key, value if equals else None, _SPELLINGS.get(effect.lower(), effect or None)
    )


@lru_cache(maxsize=4096)
def parse_taint(text: str) -> Taint:
    key, value, effect = parse_toleration(text)
    return Taint(key or "*", value or "", effect or NO_SCHEDULE)


def untolerated(tolerations: Sequence[str], taints: Iterable[str], *, preferences: bool = False) -> tuple[str, ...]:
    """The taints that shut a pod out, or with `preferences` the PreferNoSchedule ones that count against a node."""
    return tuple(
        text
        for text in taints
        if ((taint := parse_taint(text)).effect == PREFER_NO_SCHEDULE) == preferences
        and not any(parse_toleration(each).matches(taint) for each in tolerations)
    )


def is_cordon(taint: str) -> bool:
    return parse_taint(taint) == parse_taint(UNSCHEDULABLE)
