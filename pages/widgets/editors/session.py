"""The session's draft: every form changes the scenario through it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from engine.api.editing import Address, Draft, Edit, Identity, in_words, is_under, labels_left_behind
from engine.api.notation import ScenarioError, quote

from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown, list_problems

_CLASHES_SHOWN = 2


def current_draft() -> Draft:
    """Refused edits last until the scenario is changed by other means, such as Undo or a preset."""
    draft: Draft | None = st.session_state.get("draft")
    if draft is None or draft.scenario is not current_scenario():
        draft = st.session_state["draft"] = Draft(current_scenario())
    return draft


def keep(draft: Draft) -> None:
    for sentence in labels_left_behind(current_scenario(), draft.scenario):
        st.toast(escape_markdown(sentence), icon=":material/label_off:", duration="long")
    set_scenario(draft.scenario)
    st.session_state["draft"] = replace(draft, scenario=current_scenario())


def discard_refused() -> None:
    keep(replace(current_draft(), refused={}))


def identity(address: Address) -> Identity:
    """For widgets' keys and callbacks: by the time that a callback runs, another entry may have this address."""
    return current_draft().identities.of(address)


def located(callback: Callable[[Address], object], address: Address) -> Callable[[], None]:
    """The callback gets the address that this entry has when it runs. If its entry is gone, nothing happens."""
    wanted = identity(address)

    def call() -> None:
        if (now := current_draft().identities.locate(wanted)) is not None:
            callback(now)

    return call


def attempt(place: str, change: Callable[[Draft], Draft]) -> bool:
    """Make a change that is not a typed value. If it is refused, `show_refusal(place)` says why."""
    try:
        keep(change(current_draft()))
    except ScenarioError as error:
        note_refusal(place, list_problems([in_words(current_scenario(), problem) for problem in error.problems]))
        return False
    return True


def refusal_text(address: Address, edit: Edit) -> str:
    """Markdown that names the input, its value and what is allowed."""
    own = [problem.message for problem in edit.problems if is_under(problem.location, address)]
    if not own:
        typed = ", ".join(edit.typed) if isinstance(edit.typed, list) else edit.typed
        value = "Leaving it empty" if typed in ("", None) else quote(typed)
        own = [f"{value} clashes with {in_words(current_scenario(), each)}" for each in edit.problems[:_CLASHES_SHOWN]]
    return f"**{escape_markdown(edit.label)}:** {escape_markdown(' '.join(own))}"
