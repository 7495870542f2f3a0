"""The top bar's Save menu."""

import streamlit as st

from engine.scenario.edits import Address, with_values
from engine.scenario.errors import ScenarioError
from engine.scenario.gallery import shipped_cards
from engine.scenario.model import Scenario
from engine.scenario.preset_folder import SAVING_VARIABLE, preset_folder
from engine.scenario.saving import save_preset

from ..refusals import note_refusal, show_refusal
from ..state import current_scenario, note_saved
from ..text import escape_markdown, list_problems
from .permissions import may_save

_CLASH = "save-clash"


def save_menu() -> None:
    menu = st.popover("Save", icon=":material/bookmark_add:", key="save", on_change=_forget_clash)
    if not menu.open:
        return
    with menu, st.container(width=420, gap="xsmall"):
        if not may_save():
            st.markdown("**Saving is off on this server.** To keep your scenario, use Share or Download.")
            st.caption(f"Whoever runs the server can switch it on with `--saving`, or with `{SAVING_VARIABLE}=on`.")
            return
        _form(current_scenario())
        show_refusal("save")
        if clash := st.session_state.get(_CLASH):
            _ask(*clash)


def _form(scenario: Scenario) -> None:
    is_shipped = any(card.title == scenario.name for card in shipped_cards())
    with st.form("save-form", border=False):
        st.text_input(
            "Save as a preset named", f"{scenario.name} (copy)" if is_shipped else scenario.name, key="save-name"
        )
        st.text_input("The question that it answers", scenario.question, key="save-question")
        st.form_submit_button("Save preset", type="primary", on_click=_submit)
    st.caption(f"It becomes a plain scenario file in {escape_markdown(preset_folder())}.")


def _ask(scenario: Scenario, file: str) -> None:
    st.warning(f"**{escape_markdown(file)}** is already there. Replace it, or save under another name.")
    with st.container(horizontal=True):
        st.button("Replace it", on_click=_save, args=(scenario, True))
        st.button("Keep it", on_click=_forget_clash)


def _submit() -> None:
    _forget_clash()
    typed: dict[Address, str] = {(field,): st.session_state[f"save-{field}"].strip() for field in ("name", "question")}
    try:
        _save(with_values(current_scenario(), typed), replace=False)
    except ScenarioError as error:
        note_refusal("save", list_problems(error.problems))


def _save(scenario: Scenario, replace: bool) -> None:
    _forget_clash()
    try:
        path = save_preset(scenario, replace)
    except FileExistsError as error:
        st.session_state[_CLASH] = scenario, str(error)
    except ScenarioError as error:
        note_refusal("save", list_problems(error.problems))
    else:
        note_saved(scenario)
        st.session_state["save"] = False
        st.toast(f"Saved under **Presets**. The commands know it as **{escape_markdown(path.stem)}**.")


def _forget_clash() -> None:
    st.session_state.pop(_CLASH, None)
