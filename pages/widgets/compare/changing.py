"""Changes one setting of the open scenario without leaving the page."""

import streamlit as st

from engine.analysis.sweeps.axes import spell_value
from engine.analysis.sweeps.choices import Choice, choices
from engine.scenario.errors import ScenarioError
from engine.scenario.model import Scenario
from engine.scenario.paths import get_setting, parse_assignment, type_value, with_settings
from engine.scenario.switching import switched

from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown, list_problems

_NOT_SET = "not set"
_SWITCHES = ("autoscaler.kind", "autoscaler.version", "autoscaler.mode")
"""As on the Cluster page, whatever the new choice would refuse is adapted."""


def change_a_setting() -> None:
    scenario = current_scenario()
    offered = choices(scenario)
    by_label = {choice.label: choice for choice in offered.values()}
    label = st.selectbox(
        "Change a setting",
        by_label,
        key="setting",
        accept_new_options=True,
        help="Pick one, or type a setting path such as `pools[gpu].max`. Every other page's edits count too.",
        width=290,
    )
    choice = by_label.get(label or "") or offered.get(label or "") or Choice(label or "", "", "", None, ())
    try:
        now = _typed(scenario, choice.path)
    except ScenarioError as error:
        note_refusal("setting", list_problems(error.problems))
        return
    key, values = "setting-value", [type_value(value) for value in choice.values]
    now = next((value for value in values if _means_the_same(value, now)), now)
    st.session_state[key] = now
    st.selectbox(
        "To",
        dict.fromkeys(values if now in values else [now, *values]),
        key=key,
        accept_new_options=True,
        help=f"{escape_markdown(choice.help)} Pick a value, or type your own.",
        on_change=_change,
        args=(choice, key),
        width=160,
    )


def back_to(baseline: Scenario) -> None:
    st.button(
        "Start from the baseline",
        key="from-baseline",
        icon=":material/restart_alt:",
        help="Changes add up. This takes the open scenario back to the baseline, to try one change alone.",
        disabled=baseline == current_scenario(),
        on_click=set_scenario,
        args=(baseline,),
        type="tertiary",
    )


def _typed(scenario: Scenario, path: str) -> str:
    value = get_setting(scenario, path)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _NOT_SET if value is None else type_value(value)


def _means_the_same(first: str, second: str) -> bool:
    return first.removesuffix(".0") == second.removesuffix(".0")


def _change(choice: Choice, key: str) -> None:
    typed = st.session_state[key]
    try:
        path, value = parse_assignment(f"{choice.path}={'' if typed in (None, _NOT_SET) else typed}")
        if path in _SWITCHES and value in choice.values:
            switch = switched(current_scenario(), path.removeprefix("autoscaler."), value)
            set_scenario(switch.scenario)
            if switch.changes:
                st.toast(escape_markdown(" ".join(switch.changes)), duration="long")
        else:
            set_scenario(with_settings(current_scenario(), {path: value}))
    except ScenarioError as error:
        heading = f"**{escape_markdown(spell_value(typed))}** was refused, and the scenario is as it was."
        note_refusal("setting", f"{heading}\n\n{list_problems(error.problems)}")
