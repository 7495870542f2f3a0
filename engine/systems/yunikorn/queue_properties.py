"""YuniKorn's queue properties: their values, defaults and inheritance."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from ...notation.durations import parse_duration, parse_go_duration


@dataclass(frozen=True)
class Property:
    title: str
    description: str
    default: str
    choices: tuple[str, ...] = ()
    is_delay: bool = False

    @property
    def allowed(self) -> str:
        if self.choices:
            return " or ".join(self.choices)
        return "a duration above zero with its unit, such as 30s or 2m" if self.is_delay else "a whole number"

    def accepts(self, value: str) -> bool:
        if self.choices:
            return value.lower() in self.choices
        if self.is_delay:
            return bool(parse_go_duration(value))
        return bool(re.fullmatch(r"[+-]?[0-9]{1,10}", value)) and -(2**31) <= int(value) < 2**31


PROPERTIES = {
    "preemption.delay": Property(
        "Preemption delay", "How long a pod waits before it may preempt. Children inherit it.", "30s", is_delay=True
    ),
    "preemption.policy": Property(
        "Preemption policy",
        "With fence, pods under this queue preempt only pods under it. With disabled, no pod under it is preempted.",
        "default",
        ("default", "fence", "disabled"),
    ),
    "application.sort.policy": Property(
        "Application order",
        "fifo serves the oldest application first, and fair the one that uses least. A fair queue rejects gangs. "
        "Children inherit it.",
        "fifo",
        ("fifo", "fair"),
    ),
    "application.sort.priority": Property(
        "Priority comes first",
        "With disabled, priority counts after the application order, or in a parent after fairness. "
        "Children inherit it.",
        "enabled",
        ("enabled", "disabled"),
    ),
    "priority.offset": Property("Priority offset", "This is added to the priority of the queue's pods.", "0"),
    "priority.policy": Property(
        "Priority policy",
        "With fence, other queues see only this queue's offset, not the priorities inside it.",
        "default",
        ("default", "fence"),
    ),
    "preemption.quota.delay": Property(
        "Quota preemption delay",
        "How long after the max is lowered pods over it are preempted; if empty, never. Children inherit it.",
        "",
        is_delay=True,
    ),
}


def inherited(ancestors: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """From the properties of a queue's ancestors, root first."""
    return reduce(lambda above, own: passed_down(above | dict(own)), ancestors, dict[str, str]())


def passed_down(properties: Mapping[str, str]) -> dict[str, str]:
    """What a child inherits from a queue whose properties, its own inheritance included, are these."""
    return {
        name: value
        for name, value in properties.items()
        if not name.startswith("priority.") and (name != "preemption.policy" or value.lower() == "disabled")
    }


def value_of(name: str, properties: Mapping[str, str]) -> str:
    """The value in force. As in YuniKorn, an invalid one falls back to the default."""
    value, known = properties.get(name, ""), PROPERTIES[name]
    return value.lower() if known.accepts(value) else known.default


def delays(properties: Mapping[str, str]) -> Iterator[float]:
    """In seconds."""
    for name, value in properties.items():
        if name in PROPERTIES and PROPERTIES[name].is_delay:
            with suppress(ValueError):
                yield parse_duration(value)
