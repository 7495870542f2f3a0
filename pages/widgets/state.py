"""The scenario that a browser session has open, and the ones before it."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from engine.api.scenarios import Scenario, first_scenario, shipped_preset_titled

from .memory import remembered
from .text import escape_markdown

_UNDO_STEPS = 100


@dataclass(frozen=True)
class _Version:
    scenario: Scenario
    opened: Scenario
    """The preset or file that it was edited from."""
    originals: Mapping[str, bytes] = field(default_factory=dict)
    """The files that it was imported from, by name, for exports to write into."""
    saved: Scenario | None = None
    preset_file: Path | None = None
    """The saved preset that it was opened from, or last saved as."""


@dataclass
class _Session:
    now: _Version
    earlier: deque[_Version] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))
    origin: int = 0

    def move_to(self, version: _Version) -> None:
        self.earlier.append(self.now)
        self.now = version


def _session() -> _Session:
    return remembered("scenario-session", lambda: _Session(_Version(first_scenario(), first_scenario())))


def current_scenario() -> Scenario:
    return _session().now.scenario


def set_scenario(scenario: Scenario) -> None:
    """Keep an edit. Call it from a widget's callback, so that the whole page is drawn from the new scenario."""
    session = _session()
    if scenario != session.now.scenario:
        session.move_to(replace(session.now, scenario=scenario))


def open_scenario(
    scenario: Scenario,
    originals: Mapping[str, bytes] | None = None,
    again: bool = False,
    preset_file: Path | None = None,
) -> None:
    """Replace the scenario with a whole other one. `again` leaves no step for Undo, as when an import is corrected."""
    session, had_edits = _session(), is_edited()
    version = _Version(scenario, scenario, originals or {}, preset_file=preset_file)
    previous = session.now.scenario
    if again or version == session.now:
        session.now = version
    else:
        session.move_to(version)
    session.origin += 1
    if had_edits:
        notice = f"**Undo** brings back your edits to {escape_markdown(previous.name)}."
        st.toast(notice, icon=":material/undo:", duration="long")


def resume_scenario(scenario: Scenario) -> None:
    """Begin the session with the scenario of a link or a reload. It counts as an edit of the preset of its name."""
    session, preset = _session(), shipped_preset_titled(scenario.name)
    session.now = _Version(scenario, preset.load() if preset else scenario)
    session.origin += 1


def note_saved(scenario: Scenario, preset_file: Path) -> None:
    """The open scenario has been saved as this one, which may have a new name and question."""
    set_scenario(scenario)
    session = _session()
    session.now = replace(session.now, saved=scenario, preset_file=preset_file)


def opened_preset() -> tuple[Path, Scenario] | None:
    """The saved preset that the open scenario came from, with what its file held then."""
    now = _session().now
    return (now.preset_file, now.saved or now.opened) if now.preset_file else None


def opened_scenario() -> Scenario:
    """The preset, file or import that the open scenario was edited from."""
    return _session().now.opened


def current_originals() -> Mapping[str, bytes]:
    return _session().now.originals


def add_originals(files: Mapping[str, bytes]) -> None:
    session = _session()
    session.now = replace(session.now, originals={**session.now.originals, **files})


def scenario_origin() -> int:
    """A counter that goes up when a whole other scenario is opened, and stays as it is through edits."""
    return _session().origin


def is_edited() -> bool:
    now = _session().now
    return now.scenario != (now.saved or now.opened)


def is_untouched() -> bool:
    """Whether a plain address would open the same scenario."""
    return current_scenario() == first_scenario()


def can_undo() -> bool:
    return bool(_session().earlier)


def undo() -> None:
    session = _session()
    if session.earlier:
        undone, session.now = session.now, session.earlier.pop()
        if undone.opened is not session.now.opened:
            session.origin += 1
