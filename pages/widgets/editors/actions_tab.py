"""The Actions tab: a table of all actions, and a form for the chosen one."""

import streamlit as st

from engine.api.editing import Address
from engine.api.forms import (
    RAY_CLUSTERS,
    Form,
    action_form,
    action_row,
    available_actions,
    cluster_at,
    new_action,
    verb_title,
)
from engine.api.scenarios import Scenario

from ..refusals import show_refusal
from ..state import current_scenario
from .blocks import draw
from .lists import add_menu, picker, remove_button, table


def actions_tab() -> None:
    scenario = current_scenario()
    address = _pick_list(scenario)
    actions = cluster_at(scenario, address).actions
    if not actions:
        st.info("There is no action yet. An action happens at a set time in the run, as when a node fails.")
        _add_menu(address)
        show_refusal(str(address))
        return
    rows = [action_row(action) for action in actions]
    table(address, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [f"{number}. {row['Action']} at {row['At']}" for number, row in enumerate(rows, 1)]
        index = picker("Action to edit", address, names)
        remove_button("Remove", (*address, index))
        st.space("stretch")
        _add_menu(address)
    show_refusal(str(address))
    show_refusal(str((*address, index)))
    with st.container(border=True):
        draw(action_form(Form(scenario, (*address, index), f"action {index + 1}")))


def _add_menu(address: Address) -> None:
    def new(scenario: Scenario, now: Address, verb: str) -> dict[str, object]:
        return new_action(cluster_at(scenario, now), verb)

    verbs = available_actions(cluster_at(current_scenario(), address))
    add_menu("Add an action", address, verbs, new, format_func=verb_title)


def _pick_list(scenario: Scenario) -> Address:
    """The scenario's own actions, or those inside one of its Ray clusters."""
    if not scenario.ray_clusters:
        return ("actions",)
    places = [f"In Kubernetes ({len(scenario.actions):,})"]
    places += [f"Inside Ray cluster {entry.name} ({len(entry.actions):,})" for entry in scenario.ray_clusters]
    position = picker("Actions", ("lists of actions",), places)
    return (RAY_CLUSTERS, position - 1, "actions") if position else ("actions",)
