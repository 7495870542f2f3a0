"""The YAML tab: the whole scenario as the text of its file."""

from dataclasses import dataclass

import streamlit as st

from engine.api.notation import Problem, ScenarioError
from engine.api.scenarios import Scenario, dump_scenario, parse_scenario

from ..callbacks import when_clicked, when_edited
from ..state import current_scenario, set_scenario
from ..text import list_problems
from .inputs import typed_into, widget_key


@dataclass(frozen=True)
class _Text:
    text: str
    scenario: Scenario
    """The scenario that was current once the text had been read."""
    problems: tuple[Problem, ...] = ()


def yaml_tab() -> None:
    scenario = current_scenario()
    shown: _Text | None = st.session_state.get("yaml-text")
    # Refused text is the user's unfinished work, so it is kept through other changes.
    if shown is None or (shown.scenario is not scenario and not shown.problems):
        shown = st.session_state["yaml-text"] = _Text(dump_scenario(scenario), scenario)
    key = widget_key("yaml", shown.text)
    left, right = st.columns([2, 1])
    with left, st.container(key="yaml"):
        st.text_area(
            "Scenario as YAML",
            shown.text,
            680,
            key=key,
            on_change=when_edited(_apply, key),
            label_visibility="collapsed",
        )
    with right:
        st.markdown(
            "This is the whole scenario, as **Download** saves it, with defaults left out. "
            "A change is applied when you press Ctrl+Enter or leave the box."
        )
        with st.container(horizontal=True):
            st.button("Apply", type="primary", on_click=when_clicked(_apply, key))
            st.button("Discard my text", on_click=when_clicked(_discard), disabled=not shown.problems)
        if shown.problems:
            _explain(shown)


def _apply(key: str) -> None:
    if key not in st.session_state:
        return
    text, problems = st.session_state[key], tuple[Problem, ...]()
    try:
        set_scenario(parse_scenario(text))
    except ScenarioError as error:
        problems = error.problems
    earlier: _Text | None = st.session_state.get("yaml-text")
    st.session_state["yaml-text"] = _Text(
        text, earlier.scenario if earlier and problems else current_scenario(), problems
    )
    typed_into("yaml", key, text)


def _discard() -> None:
    st.session_state.pop("yaml-text", None)


def _explain(shown: _Text) -> None:
    st.error(f"**Not applied.** The last good scenario is kept.\n\n{list_problems(shown.problems)}")
    if line := shown.problems[0].line:
        near = list(enumerate(shown.text.split("\n"), 1))[max(line - 3, 0) : line + 2]
        st.code("\n".join(f"{'▶' if n == line else ' '}{n:>4}  {text[:200]}" for n, text in near), language=None)
    if shown.scenario is not current_scenario():
        st.warning("The scenario has changed since you wrote this text. Applying the text replaces those changes.")
