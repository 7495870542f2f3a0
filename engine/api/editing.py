"""Changing the open scenario: drafts that keep refused edits, switching systems, and sliders."""

from dataclasses import dataclass
from typing import Any

from ..notation.durations import parse_duration
from ..notation.errors import ScenarioError
from ..notation.quantities import parse_quantity
from ..scenario.editing.drafts import Draft, Edit, is_under
from ..scenario.editing.edits import QUEUES, Address, entry_at
from ..scenario.editing.entry_identities import Identity
from ..scenario.editing.labels_in_use import labels_left_behind
from ..scenario.editing.paths import get_setting, with_settings
from ..scenario.editing.problem_places import in_words
from ..scenario.editing.removing import removed_with
from ..scenario.editing.switching import Switch, switched
from ..scenario.model.scenario import Scenario, Slider

__all__ = [
    "QUEUES",
    "Address",
    "Draft",
    "Edit",
    "Identity",
    "SliderStops",
    "Switch",
    "entry_at",
    "in_words",
    "is_under",
    "labels_left_behind",
    "removed_with",
    "switched",
]

_Stop = int | float | str | None


@dataclass(frozen=True)
class SliderStops:
    slider: Slider
    values: dict[str, _Stop]
    """By their labels. The setting's present value is among them."""
    current: str

    @classmethod
    def of(cls, scenario: Scenario, slider: Slider) -> "SliderStops | None":
        """None if there is nothing to choose from."""
        try:
            value = get_setting(scenario, slider.path)
        except ScenarioError:  # Its pool, queue or job has been renamed or removed.
            return None
        if isinstance(value, dict | list):
            return None
        stops, current = _stops(slider, value)
        values = {_label(stop): stop for stop in stops}
        return cls(slider, values, _label(current)) if len(values) > 1 else None

    def moved_to(self, label: str, scenario: Scenario) -> Scenario:
        """Raises `ScenarioError`."""
        return with_settings(scenario, {self.slider.path: self.values[label]})


def _stops(slider: Slider, current: _Stop) -> tuple[list[_Stop], _Stop]:
    """The stops with the current value in its place among them, and which of them that is, however it is spelt."""
    stops: list[_Stop] = list(slider.values)
    # A duration is always spelt as text, and of the amounts only memory is. 1m could be either.
    is_duration = isinstance(current, str) and not slider.path.rstrip("]").endswith("memory")
    measure: Any = parse_duration if is_duration else parse_quantity
    try:
        sizes, size = [measure(stop) for stop in stops], measure(current)
    except ValueError:
        alike = [stop for stop in stops if _label(stop).lower() == _label(current).lower()]
        return (stops, alike[0]) if alike else ([current, *stops], current)
    if size in sizes:
        return stops, stops[sizes.index(size)]
    falling = sizes[0] > sizes[-1]
    stops.insert(sum((each > size) == falling for each in sizes), current)
    return stops, current


def _label(stop: _Stop) -> str:
    if stop is None:
        return "not set"
    return f"{stop:,.12g}" if isinstance(stop, int | float) and not isinstance(stop, bool) else str(stop)
