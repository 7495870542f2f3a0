"""A comparison as plain data, for a link or a browser tab's storage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...scenario.checks.validation import from_data, to_data
from ...scenario.model.scenario import Scenario
from ...scenario.storing.link_tokens import damaged_link
from .comparison import MOST_RUNS
from .settings import to_pass_on

RUNS = "runs"
"""The query parameter."""
LONGEST_NAME = 60


@dataclass(frozen=True)
class Pin:
    """A scenario that was pinned to the Compare page."""

    scenario: Scenario
    name: str = ""
    """If it is empty, the run is named after how it differs from the baseline."""


def pins_data(pins: Sequence[Pin], opened: Scenario | None = None) -> dict[str, Any]:
    data: dict[str, Any] = {"pinned": [{"name": pin.name, "scenario": to_data(pin.scenario)} for pin in pins]}
    return data | {"open": to_data(opened)} if opened else data


def link_data(pins: Sequence[Pin], opened: Scenario) -> dict[str, Any]:
    """Like `pins_data`, but without the unused imported labels, since a link goes to other people."""
    *pinned, opened = to_pass_on([*(pin.scenario for pin in pins), opened])
    return pins_data([replace(pin, scenario=each) for pin, each in zip(pins, pinned, strict=True)], opened)


def read_pins(data: Any) -> tuple[list[Pin], Scenario | None]:
    """The pins, and the scenario that was open if it came with them. Raises `ScenarioError`."""
    match data:
        case {"pinned": list(pinned)} if len(pinned) <= MOST_RUNS:
            return list(map(_pin, pinned)), from_data(data["open"]) if "open" in data else None
    raise damaged_link()


def _pin(data: Any) -> Pin:
    match data:
        case {"name": str(name), "scenario": dict(scenario)}:
            return Pin(from_data(scenario), name[:LONGEST_NAME])
    raise damaged_link()
