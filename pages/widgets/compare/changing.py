"""Changes one setting of the open scenario without leaving the page."""

import streamlit as st

from engine.api.comparing import MOST_RUNS, other_queue_systems, setting_as_typed, switched, with_typed_setting
from engine.api.notation import ScenarioError
from engine.api.sweeps import SweepableSetting, spell_value, sweepable_settings, type_value

from ..callbacks import when_clicked, when_edited
from ..memory import worked_out
from ..pins import compared_runs, pin_open_scenario, pinned
from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown, list_problems


def change_a_setting() -> None:
    scenario = current_scenario()
    offered = worked_out(sweepable_settings, scenario)
    by_label = {choice.label: choice for choice in offered.values()}
    label = st.selectbox(
        "Change a setting",
        by_label,
        key="setting",
        accept_new_options=True,
        help="Pick one, or type a setting path such as `pools[gpu].max`. Edits on other pages count too.",
        width=290,
    )
    choice = by_label.get(label or "") or offered.get(label or "") or SweepableSetting(label or "", "", "", None, ())
    try:
        now = setting_as_typed(scenario, choice.path)
    except ScenarioError as error:
        note_refusal("setting", list_problems(error.problems))
        return
    key, menu_key = f"setting-value-{choice.path}", f"setting-values-{choice.path}"
    if st.session_state.get(key) != now:  # It shows what was understood.
        st.session_state[key] = now
    # A select box that accepts new values would forget what was typed, unless Enter is pressed.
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


def compare_with_other_systems() -> None:
    """One click pins the open scenario, and opens it under another system. It is offered until that run is there."""
    shown = {run.scenario.queue_owner.title for run in compared_runs() if run.scenario.queue_owner}
    for title, (path, kind) in other_queue_systems(current_scenario()).items():
        if title not in shown and len(compared_runs()) < MOST_RUNS:
            explanation = f"Runs the same cluster and jobs under {title}, with the queues' settings translated."
            on_click = when_clicked(_open_under, path, kind)
            st.button(f"Compare with {title}", icon=":material/swap_horiz:", help=explanation, on_click=on_click)


def _open_under(path: str, kind: str) -> None:
    try:
        scenario = switched(current_scenario(), path, kind).scenario
    except ScenarioError as error:
        note_refusal("setting", f"The scenario cannot be switched.\n\n{list_problems(error.problems)}")
        return
    if scenario.queue_owner is not current_scenario().queue_owner:  # A double click asks twice.
        pin_open_scenario()
        set_scenario(scenario)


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


def _change(choice: SweepableSetting, key: str) -> None:
    if (typed := st.session_state.get(key)) is None:
        return
    try:
        changed, consequences = with_typed_setting(current_scenario(), choice.path, typed, choice.values)
        set_scenario(changed)
        if consequences:
            st.toast(escape_markdown(" ".join(consequences)), duration="long")
    except ScenarioError as error:
        heading = f"**{escape_markdown(spell_value(typed))}** was refused, and the scenario is as it was."
        note_refusal("setting", f"{heading}\n\n{list_problems(error.problems)}")
