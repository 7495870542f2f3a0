"""The top bar's Save menu."""

from pathlib import Path

import streamlit as st

from engine.api.notation import ScenarioError
from engine.api.scenarios import (
    SAVING_VARIABLE,
    Card,
    Scenario,
    has_changed_on_disk,
    may_save,
    namesake,
    preset_folder,
    save_as,
    saved_cards,
    suggested_name,
)

from ..callbacks import when_clicked
from ..privacy import is_private
from ..refusals import note_refusal, show_refusal
from ..state import current_scenario, note_saved, opened_preset
from ..text import escape_markdown, list_problems

_CLASH = "save-clash"


def save_menu() -> None:
    menu = st.popover("Save", icon=":material/bookmark_add:", key="save", on_change=_forget_clash)
    if not menu.open:
        return
    with menu, st.container(width=420, gap="xsmall"):
        if not may_save(is_private()):
            st.markdown("**Saving is off on this server.** To keep your scenario, use Share or Download.")
            st.caption(f"Whoever runs the server can switch it on with `--saving`, or with `{SAVING_VARIABLE}=on`.")
            return
        _form(current_scenario())
        show_refusal("save")
        if clash := st.session_state.get(_CLASH):
            _ask_to_replace(clash)


def _form(scenario: Scenario) -> None:
    source, folder = _source(), escape_markdown(preset_folder())
    with st.form("save-form", border=False):
        st.text_input("Save as a preset named", suggested_name(scenario, source), key="save-name")
        st.text_input("The question that it answers", scenario.question, key="save-question")
        with st.container(horizontal=True, gap="xsmall"):
            # Enter presses the first, which asks before it replaces anything.
            st.form_submit_button("Save preset", type="primary", on_click=when_clicked(_submit, None))
            if source and source.path:
                label = f"Replace {escape_markdown(source.path.name)}"
                st.form_submit_button(label, key="save-over", on_click=when_clicked(_submit, source.path))
    if source and source.path:
        st.caption(f"{_in_words(source.path)} is in {folder}. Replacing the file does not keep its comments.")
    else:
        st.caption(f"It becomes a plain scenario file in {folder}.")


def _source() -> Card | None:
    """The saved preset that is open. After a reload, a link or an upload, it is found by its title."""
    opened = opened_preset()
    return (opened and _card_of(opened[0])) or namesake(current_scenario().name)


def _card_of(file: Path) -> Card | None:
    return next((card for card in saved_cards() if card.path == file), None)


def _in_words(file: Path) -> str:
    card = _card_of(file)
    title = f"{escape_markdown(card.title)}: " if card and not card.problem else ""
    return f"{title}**{escape_markdown(file.name)}**"


def _has_changed(file: Path) -> bool:
    """Whether somebody has changed the file since it was opened here."""
    opened = opened_preset()
    return opened is not None and opened[0] == file and has_changed_on_disk(*opened)


def _ask_to_replace(file: Path) -> None:
    state = "has changed since you opened it" if _has_changed(file) else "is already there"
    st.warning(f"{_in_words(file)} {state}. Replace it, or save under another name.")
    with st.container(horizontal=True):
        st.button("Replace it", on_click=when_clicked(_save, file, True))
        st.button("Keep it", on_click=when_clicked(_forget_clash))


def _submit(replaced: Path | None) -> None:
    source = _source()
    if replaced:
        _save(replaced, replace=not _has_changed(replaced))
    elif source and source.title.casefold() == _typed("name").casefold():
        _save(source.path, replace=False)
    else:
        _save(None, replace=False)


def _typed(field: str) -> str:
    return str(st.session_state[f"save-{field}"]).strip()


def _save(file: Path | None, replace: bool) -> None:
    _forget_clash()
    try:
        scenario, path = save_as(current_scenario(), _typed("name"), _typed("question"), file, replace)
    except FileExistsError as error:
        st.session_state[_CLASH] = Path(error.filename)
    except ScenarioError as error:
        note_refusal("save", list_problems(error.problems))
    else:
        note_saved(scenario, path)
        st.session_state["save"] = False
        st.toast(f"Saved under **Presets**. The commands know it as **{escape_markdown(path.stem)}**.")


def _forget_clash() -> None:
    st.session_state.pop(_CLASH, None)
