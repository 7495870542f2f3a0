"""The mark that every page puts beside results that rest on stand-ins, or on an import that ignored something."""

import zlib
from collections.abc import Iterable

import streamlit as st

from engine.api.notation import counted
from engine.api.scenarios import Scenario
from engine.api.stand_ins import bounded, dismissed, stand_in_sentence

from .callbacks import when_clicked
from .navigation import go_to_files
from .state import current_scenario, set_scenario
from .text import escape_markdown


def mark_stand_ins(*scenarios: Scenario, key: str = "results") -> None:
    """One line for stand-ins and one for what was ignored. Two marks on one page need different keys."""
    if sentences := dict.fromkeys(filter(None, map(stand_in_sentence, scenarios))):
        with st.container(key=f"stand-in-mark-{key}", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(escape_markdown(" ".join(sentences)), width="stretch")
            # The Files page works on the open scenario, which a pin, a sweep or a lesson need not be.
            is_open = stand_in_sentence(current_scenario()) in sentences
            if is_open and st.button("Replace them", key=f"replace-stand-ins-{key}", type="tertiary"):
                go_to_files("Import")
    if lines := bounded(dict.fromkeys(line for scenario in scenarios for line in scenario.ignored)):
        with st.container(
            key=f"stand-in-mark-ignored-{key}", horizontal=True, vertical_alignment="center", gap="xsmall"
        ):
            heading = f"The import ignored {counted(len(lines), 'thing')} that could change these results:"
            others = f" Review lists {len(lines) - 1:,} more." if lines[1:] else ""
            st.caption(f"**{heading}** {escape_markdown(lines[0])}{others}", width="stretch")
            with st.popover("Review", type="tertiary", key=f"review-ignored-{key}"):
                list_ignored(lines, key)


def list_ignored(lines: Iterable[str], key: str) -> None:
    """Those of the open scenario can be dismissed. A pinned run or a finished sweep keeps its own."""
    own = bounded(current_scenario().ignored)
    for line in dict.fromkeys(bounded(lines)):
        identity = f"{key}-{zlib.crc32(line.encode()):08x}"
        with st.container(key=f"ignored-line-{identity}", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(escape_markdown(line), width="stretch")
            if line in own:
                st.button(
                    "Dismiss",
                    key=f"dismiss-{identity}",
                    on_click=when_clicked(_dismiss, line),
                    help="It does not matter here, so stop showing it",
                )


def _dismiss(line: str) -> None:
    set_scenario(dismissed(current_scenario(), [line]))
