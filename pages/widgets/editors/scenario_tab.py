"""The Scenario tab: the title, the length of the run, the seed and the sliders."""

from dataclasses import replace
from functools import partial

import streamlit as st

from engine.notation.errors import ScenarioError
from engine.notation.quantities import parse_typed_quantity
from engine.scenario.checks.validation import section_in
from engine.scenario.editing.new_entries import new_slider
from engine.scenario.editing.paths import with_settings
from engine.scenario.forms.input_text import read_list
from engine.scenario.model.scenario import Scenario, Slider

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form
from .inputs import grid
from .lists import add_button, remove_button

_PROSE = ("question", "description")


def about_tab() -> None:
    scenario = current_scenario()
    form = Form(scenario, ())
    left, right = st.columns(2)
    with left, st.container(border=True):
        st.subheader("About this scenario", anchor=False)
        parts = [name for name, field in form.fields.items() if section_in(field.annotation)]
        grid([form.input("name")], 1)
        grid([replace(form.input(name), kind="lines") for name in _PROSE], 1)
        form.draw(form.names(rare=False, but=["format", "name", *_PROSE, *parts]), 2)
    with right, st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Sliders", anchor=False)
            add_button("Add a slider", ("sliders",), lambda _: new_slider())
        st.caption("Settings worth trying, which the Simulate page offers above its charts.")
        show_refusal(str(("sliders",)))
        for index, slider in enumerate(scenario.sliders):
            _slider(scenario, index, slider)


def _slider(scenario: Scenario, index: int, slider: Slider) -> None:
    form = Form(slider, ("sliders", index), f"slider {index + 1}")
    with st.container(border=True):
        form.draw(form.names(rare=False, but=["values"]), 2)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            grid([replace(form.input("values"), read=partial(_read_stops, slider.path))], 1)
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        for stop in (slider.values[0], slider.values[-1]):
            try:
                with_settings(scenario, {slider.path: stop})
                _check_unit(slider.path, stop)
            except ScenarioError as error:
                st.warning(escape_markdown(f"The slider cannot be set to {stop}. {error.problems[0]}"))
                break
            except ValueError as error:
                st.warning(escape_markdown(error))
                break


def _read_stops(path: str, text: str) -> object:
    stops = read_list(text)
    for stop in stops if isinstance(stops, list) else ():
        _check_unit(path, stop)
    return stops


def _check_unit(path: str, stop: object) -> None:
    if path.lower().endswith((".memory", "[memory]")):
        parse_typed_quantity(stop, "memory")
