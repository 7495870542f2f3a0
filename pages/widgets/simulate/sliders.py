"""The sliders that a scenario names. They edit the scenario, like the editors do."""

from contextlib import suppress
from typing import Any

import streamlit as st

from engine.notation.durations import parse_duration
from engine.notation.errors import ScenarioError
from engine.notation.quantities import parse_quantity
from engine.scenario.editing.paths import get_setting, with_settings
from engine.scenario.model.scenario import Scenario, Slider

from ..callbacks import when_edited
from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown

_Stop = int | float | str | None
_WIDTH = 185


def show_sliders(scenario: Scenario) -> None:
    for number, slider in enumerate(scenario.sliders):
        with suppress(ScenarioError):  # Its pool, queue or job has been renamed or removed.
            current = get_setting(scenario, slider.path)
            if not isinstance(current, dict | list):
                _show_slider(slider, current, f"slider-{number}")


def _show_slider(slider: Slider, current: _Stop, key: str) -> None:
    stops, chosen = _stops(slider, current)
    labels = {_label(stop): stop for stop in stops}

    def slide() -> None:
        label = st.session_state[key]
        try:
            set_scenario(with_settings(current_scenario(), {slider.path: labels[label]}))
        except ScenarioError as error:
            heading = f"{slider.label} stays at {_label(chosen)}: {label} was refused."
            note_refusal("slider", escape_markdown(f"{heading} {error.problems[0]}"))

    if len(labels) > 1:
        st.session_state[key] = _label(chosen)
        st.select_slider(
            escape_markdown(slider.label),
            labels,
            format_func=escape_markdown,
            key=key,
            on_change=when_edited(slide),
            width=_WIDTH,
        )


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
