"""The mark that every page puts beside results that rest on stand-ins."""

import streamlit as st

from engine.scenario.model import Scenario
from engine.scenario.stand_ins import stand_in_sentence

from ..navigation import go_to_files
from ..text import escape_markdown


def mark_stand_ins(*scenarios: Scenario, key: str = "results") -> None:
    """One slim line, or nothing if nothing stands in. Two marks on one page need different keys."""
    if sentences := dict.fromkeys(filter(None, map(stand_in_sentence, scenarios))):
        with st.container(key=f"stand-in-mark-{key}", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(escape_markdown(" ".join(sentences)), width="stretch")
            if st.button("Replace them", key=f"replace-stand-ins-{key}", type="tertiary"):
                go_to_files("Import")
