"""The Instance types tab: the machines that the scenario adds, beside the whole catalogue."""

import streamlit as st

from engine.api.forms import Form, catalogue_table, new_instance_type

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .blocks import draw
from .lists import add_button, page_of, remove_button

_TYPES = ("instance_types",)
_TYPES_ON_A_PAGE = 3


def instance_types_tab() -> None:
    scenario = current_scenario()
    names = [each.name for each in scenario.instance_types]
    left, right = st.columns(2)
    with left:
        st.subheader("Added by this scenario", anchor=False)
        st.caption(
            "A pool can name these types, and an autoscaler that picks its own machines can buy them. A type that has "
            "the name of a built-in one replaces it."
        )
        with st.container():
            for index in page_of(_TYPES, names, _TYPES_ON_A_PAGE):
                _card(Form(scenario, (*_TYPES, index), names[index]))
        add_button("Add an instance type", _TYPES, new_instance_type)
        show_refusal(str(_TYPES))
    with right:
        st.subheader("The catalogue", anchor=False)
        draw(catalogue_table(scenario))


def _card(form: Form) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape_markdown(form.subject)}**")
            st.space("stretch")
            remove_button("Remove", form.address)
        show_refusal(str(form.address))
        draw(form.all_rows(3))
