"""The Actions tab: a table of all actions, and a form for the chosen one."""

import streamlit as st

from engine.api.forms import Form, action_form, action_row, available_actions, new_action, verb_title

from ..refusals import show_refusal
from ..state import current_scenario
from .blocks import draw
from .lists import add_menu, picker, remove_button, table

_ACTIONS = ("actions",)


def actions_tab() -> None:
    scenario = current_scenario()
    if not scenario.actions:
        st.info("There is no action yet. An action happens at a set time in the run, as when a node fails.")
        _add_menu()
        show_refusal(str(_ACTIONS))
        return
    rows = [action_row(action) for action in scenario.actions]
    table(_ACTIONS, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [f"{number}. {row['Action']} at {row['At']}" for number, row in enumerate(rows, 1)]
        index = picker("Action to edit", _ACTIONS, names)
        remove_button("Remove", (*_ACTIONS, index))
        st.space("stretch")
        _add_menu()
    show_refusal(str(_ACTIONS))
    show_refusal(str((*_ACTIONS, index)))
    with st.container(border=True):
        draw(action_form(Form(scenario, (*_ACTIONS, index), f"action {index + 1}")))


def _add_menu() -> None:
    verbs = available_actions(current_scenario())
    add_menu("Add an action", _ACTIONS, verbs, lambda now, _, verb: new_action(now, verb), format_func=verb_title)
