"""The button that pins the open scenario, for any page."""

import streamlit as st

from ..callbacks import when_clicked
from ..navigation import PAGES
from ..pins import pin_of, pin_open_scenario, pinned
from ..state import current_scenario
from .tab_storage import keep_in_tab


def pin_button() -> None:
    """It pins a baseline, and from then on leads to the comparison."""
    keep_in_tab()
    if not pinned():
        st.button(
            "Pin as baseline",
            key="pin",
            icon=":material/keep:",
            help="Keep this run, change anything, and see the difference on the Compare page.",
            on_click=when_clicked(_pin_baseline),
        )
        return
    changed = not pin_of(current_scenario())
    label = "Compare with baseline" if changed else "Pinned"
    help_text = None if changed else "Change a setting, and Compare shows the difference. Click to go there now."
    icon = ":material/compare_arrows:" if changed else ":material/keep:"
    if st.button(label, key="to-compare", icon=icon, help=help_text, type="primary" if changed else "secondary"):
        st.switch_page(PAGES["Compare"])


def _pin_baseline() -> None:
    pin_open_scenario()
    st.toast(
        "Pinned as the baseline. Now change a setting, and press **Compare with baseline**.", icon=":material/keep:"
    )
