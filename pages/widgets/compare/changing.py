"""Changes one setting of the open scenario without leaving the page."""

import streamlit as st

from engine.analysis.sweeps.grid import refuse_bare_memory, spell_value
from engine.analysis.sweeps.sweepable_settings import SweepableSetting, sweepable_settings
from engine.notation.errors import ScenarioError
from engine.scenario.editing.paths import get_setting, parse_assignment, type_value, with_settings
from engine.scenario.editing.switching import is_switch, switched
from engine.scenario.model.scenario import Scenario

from ..callbacks import when_clicked, when_edited
from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown, list_problems
from .pins import pinned


def change_a_setting() -> None:
    scenario = current_scenario()
    offered = sweepable_settings(scenario)
    by_label = {choice.label: choice for choice in offered.values()}
    label = st.selectbox(
        "Change a setting",
        by_label,
        key="setting",
        accept_new_options=True,
        help="Pick one, or type a setting path such as `pools[gpu].max`. Every other page's edits count too.",
        width=290,
    )
    choice = by_label.get(label or "") or offered.get(label or "") or SweepableSetting(label or "", "", "", None, ())
    try:
        now = _typed(scenario, choice.path)
    except ScenarioError as error:
        note_refusal("setting", list_problems(error.problems))
        return
    key, menu_key = f"setting-value-{choice.path}", f"setting-values-{choice.path}"
    if st.session_state.get(key) != now:  # It shows what was understood.
        st.session_state[key] = now
    # Not a list that takes new values, which forgets what was typed unless Enter is pressed.
    help_text = f"{escape_markdown(choice.help)} Type a value, or pick one."
    st.text_input(
        "To", key=key, placeholder="not set", help=help_text, on_change=when_edited(_change, choice, key), width=130
    )
    if choice.values:
        st.menu_button(
            "Pick",
            list(dict.fromkeys(map(type_value, choice.values))),
            key=menu_key,
            format_func=escape_markdown,
            on_click=when_edited(_change, choice, menu_key),
        )


def back_to_baseline() -> None:
    st.button(
        "Start from the baseline",
        key="from-baseline",
        icon=":material/restart_alt:",
        help="Changes add up. This takes the open scenario back to the baseline, to try one change alone.",
        disabled=pinned()[0].scenario == current_scenario(),
        on_click=when_clicked(_open_baseline),
        type="tertiary",
    )


def _open_baseline() -> None:
    for baseline in pinned()[:1]:
        set_scenario(baseline.scenario)


def _typed(scenario: Scenario, path: str) -> str:
    value = get_setting(scenario, path)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else type_value(value)


def _change(choice: SweepableSetting, key: str) -> None:
    if (typed := st.session_state.get(key)) is None:
        return
    try:
        path, value = parse_assignment(f"{choice.path}={typed}")
        refuse_bare_memory(path, value)
        if is_switch(path) and str(value) in choice.values:  # As on the Cluster page, what it would refuse is adapted.
            switch = switched(current_scenario(), path, str(value))
            set_scenario(switch.scenario)
            if told := [*switch.changes, *switch.restored]:
                st.toast(escape_markdown(" ".join(told)), duration="long")
        else:
            set_scenario(with_settings(current_scenario(), {path: value}))
    except ScenarioError as error:
        heading = f"**{escape_markdown(spell_value(typed))}** was refused, and the scenario is as it was."
        note_refusal("setting", f"{heading}\n\n{list_problems(error.problems)}")
