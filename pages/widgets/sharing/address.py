"""Opens the link that a browser session arrives by, and keeps its scenario where a reload will find it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4
from zlib import crc32

import streamlit as st

from engine.api.links import AT, MAX_LINK_CHARACTERS, SCENARIO, moment_text, read_link, scenario_tokens
from engine.api.notation import Problem, ScenarioError
from engine.api.scenarios import Scenario

from ..assets import run_script
from ..playhead import Playhead, current_cue, move_playhead
from ..state import current_scenario, is_untouched, resume_scenario
from ..text import list_problems

_KEPT = "kept"
"""Says that the tab's storage has the scenario, which is too large for the address or has more than a link carries."""
_NOT_KEPT = Problem(
    "",
    "Its scenario is too large for a link, and was kept only in the browser tab that had it open. "
    "Download it in that tab, or ask its sender for the file.",
)


@dataclass
class _Visit:
    session: str = field(default_factory=lambda: uuid4().hex)
    recalling: bool = False
    """The tab has been asked for the scenario in its storage."""
    problems: tuple[Problem, ...] = ()
    packed: tuple[Scenario, str, str | None] | None = None
    """The open scenario, its token, and that of its link if the two differ."""
    moment: str = ""
    """The playhead moves in the browser, which reports where it is while the Share menu is open."""


def _visit() -> _Visit:
    visit: _Visit = st.session_state["visit"]
    return visit


def open_address() -> None:
    """Only a session's first address counts. Later ones come from the Back button, which must not undo edits."""
    if "visit" in st.session_state:
        return
    visit, parameters = _Visit(), st.query_params.to_dict()
    if _KEPT in parameters:
        visit.recalling = True
    elif AT in parameters or SCENARIO in parameters:
        visit.problems = _open(parameters)
        visit.recalling = bool(visit.problems)
    st.session_state["visit"] = visit


def awaits_tab_storage() -> bool:
    """Whether there is no scenario to show until the tab has answered."""
    return _visit().recalling and not _visit().problems


def keep_address() -> None:
    visit, cue = _visit(), current_cue()
    token, link = _current_tokens()
    revision = f"{cue.token}-{crc32(token.encode())}"
    st.html(f'<span data-revision="{revision}"></span>')  # The script marks the document alike once it has caught up.
    run_script("sharing/history.js", "history", {"ignored": [AT, SCENARIO, _KEPT]})
    data = {
        "session": visit.session,
        "token": None if visit.recalling else token,
        "link": link,
        "revision": revision,
        "cue": cue.token,
        "at": moment_text(cue.playhead.time, cue.playhead.position),
        "untouched": is_untouched(),
        "longest": MAX_LINK_CHARACTERS,
    }
    run_script("sharing/address.js", "address", data, on_recalled_change=_recalled, on_moment_change=_note_moment)


def reported_moment() -> str:
    """Empty until the browser has reported it."""
    return _visit().moment


def forget_moment() -> None:
    _visit().moment = ""


def _note_moment() -> None:
    if answer := st.session_state["address"].get("moment"):
        _visit().moment = str(answer["at"])


def _current_tokens() -> tuple[str, str | None]:
    visit, scenario = _visit(), current_scenario()
    if visit.packed is None or visit.packed[0] is not scenario:
        visit.packed = scenario, *scenario_tokens(scenario)
    return visit.packed[1:]


def show_link_refusal() -> None:
    def dismiss() -> None:
        visit.problems = ()

    visit = _visit()
    if visit.problems:
        with st.container(key="refused-link", horizontal=True, vertical_alignment="center"):
            heading = "**The link was not opened**, and your scenario is as it was."
            st.error(f"{heading}\n\n{list_problems(visit.problems)}", icon=":material/link_off:")
            st.button("Dismiss", on_click=dismiss)


def _recalled() -> None:
    visit, answer = _visit(), st.session_state["address"].get("recalled")
    if not answer or not visit.recalling:
        return
    visit.recalling, token = False, str(answer["token"])
    if visit.problems:  # The link was broken, so the tab goes back to what it had open, if anything.
        _open({SCENARIO: token}, is_from_tab=True)
    elif token:
        visit.problems = _open({AT: str(answer["at"]), SCENARIO: token}, is_from_tab=True)
    elif SCENARIO in st.query_params:  # The address was copied to another tab.
        visit.problems = _open(st.query_params.to_dict())
    else:
        visit.problems = (_NOT_KEPT,)


def _open(parameters: Mapping[str, str], is_from_tab: bool = False) -> tuple[Problem, ...]:
    try:
        shared = read_link(parameters, is_from_tab)
    except ScenarioError as error:
        return error.problems
    resume_scenario(shared.scenario)
    move_playhead(Playhead(shared.time, shared.position))
    return ()
