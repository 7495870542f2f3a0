"""The Scenario tab: the title, the length of the run, the seed and the sliders."""

from functools import partial

import streamlit as st

from engine.api.forms import NEW_SLIDER, Form, read_slider_values, slider_warning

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
        grid([form.input("values", read=partial(read_slider_values, slider.path))], 1)
        remove_button("Remove", form.address)
    grid([form.input("sweep")], 1)
    show_refusal(str(form.address))
    if warning := slider_warning(form.scenario, slider):
        st.warning(escape_markdown(warning))
