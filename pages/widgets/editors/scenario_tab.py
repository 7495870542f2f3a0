"""The Scenario tab: the title, the length of the run, the seed and the sliders."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from engine.notation.quantities import parse_typed_quantity
from engine.scenario.editing.new_entries import NEW_SLIDER
from engine.scenario.editing.paths import slider_problem
from engine.scenario.forms.form import Form
from engine.scenario.forms.input_text import read_list

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .blocks import draw
from .inputs import grid
from .lists import add_button, remove_button


def scenario_tab() -> None:
    scenario = current_scenario()
    form = Form(scenario, ())
    left, right = st.columns(2)
    with left, st.container(border=True):
        st.subheader("About this scenario", anchor=False)
        grid([form.input("name"), form.input("question", kind="lines"), form.input("description", kind="lines")], 1)
        draw(form.rows(["seed", "duration"], 2))
    with right, st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Sliders", anchor=False)
            add_button("Add a slider", ("sliders",), lambda _: NEW_SLIDER)
        st.caption("A slider puts one setting above the charts on the Simulate page, so that it is easy to try.")
        show_refusal(str(("sliders",)))
        for index in range(len(scenario.sliders)):
            with st.container(border=True):
                _slider(form.inner("sliders", index, subject=f"slider {index + 1}"))


def _slider(form: Form) -> None:
    slider = form.section
    grid([form.input("path"), form.input("label")], 2)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        grid([form.input("values", read=partial(_read_values, slider.path))], 1)
        remove_button("Remove", form.address)
    show_refusal(str(form.address))
    try:
        if problem := slider_problem(form.scenario, slider):
            raise ValueError(problem)
        _check_units(slider.path, slider.values)
    except ValueError as error:
        st.warning(escape_markdown(error))


def _read_values(path: str, text: str) -> object:
    values = read_list(text)
    _check_units(path, values if isinstance(values, list) else [])
    return values


def _check_units(path: str, values: Iterable[object]) -> None:
    """Memory without a unit would be bytes, which nobody means."""
    for value in values if path.lower().endswith((".memory", "[memory]")) else ():
        parse_typed_quantity(value, "memory")
