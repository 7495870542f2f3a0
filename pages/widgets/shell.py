"""What every page starts with: its configuration, the link that it was opened by, and the top bar."""

import streamlit as st

from engine.api.scenarios import new_scenario

from .assets import WIDGETS, add_styles, run_script
from .callbacks import run_callbacks, watch_clicks_and_typing, when_clicked
from .editors.session import current_draft, discard_refused, refusal_text
from .live.session import lead_to_recording, open_recording
from .navigation import EDITORS, PAGES
from .sharing.address import awaits_tab_storage, keep_address, open_address, show_link_refusal
from .sharing.gallery import gallery_menu
from .sharing.save import save_menu
from .sharing.share import download_menu, share_menu
from .sharing.upload import upload_menu
from .state import can_undo, current_scenario, is_edited, open_scenario, undo


def start_page(title: str) -> None:
    """Call this first on every page, with its name in `PAGES`: a deep link runs a page without app.py."""
    st.set_page_config(page_title=f"{title} · Scalescope", page_icon=str(WIDGETS / "logo.svg"), layout="wide")
    run_callbacks()
    add_styles("shell.css", "contrast.css", "stand_in_mark.css", "phone.css")
    open_address()
    lead_to_recording(title)
    # One container holds it all, so that nothing here moves the page's own elements to other places.
    with st.container(key="shell", gap="xsmall"):
        with st.container(key="unseen"):
            keep_address()
            run_script("menus.js", "menus", {})
            watch_clicks_and_typing()
        if awaits_tab_storage():
            st.stop()
        with st.container(key="top-bar", horizontal=True, vertical_alignment="center", gap=None):
            _pages(title)
            if title != "Live":  # What it shows is no scenario.
                _scenario_controls(title)
        show_link_refusal()


def _pages(title: str) -> None:
    with st.container(key="phone-menu"):  # phone.css unfolds the rest of the bar while this is open.
        st.html(f'<details class="phone-menu"><summary aria-label="Menu: {title}">{title}</summary></details>')
    with st.container(key="pages", width="content", horizontal=True, vertical_alignment="center", gap=None):
        st.markdown("**Scalescope**", width="content")
        for name, script in PAGES.items():
            with st.container(key="this-page" if name == title else None, width="content"):
                st.page_link(script, label=name)


def _scenario_controls(title: str) -> None:
    with st.container(key="scenario-controls", horizontal=True, vertical_alignment="center", gap="xxsmall"):
        # In a container of their own, these come and go without Streamlit rebuilding the buttons after them.
        with st.container(key="scenario-name", horizontal=True, vertical_alignment="center", gap="xsmall"):
            if open_recording():
                st.badge("Simulation", color="blue")
            st.text(current_scenario().name)
            if is_edited():
                st.badge("edited", color="gray")
            _refused_edits()
        st.button("Undo", key="undo", icon=":material/undo:", on_click=when_clicked(undo), disabled=not can_undo())
        _new_button(title)
        gallery_menu()
        upload_menu()
        download_menu()
        save_menu()
        share_menu(title)


def _new_button(title: str) -> None:
    def start() -> None:
        open_scenario(new_scenario())

    clicked = st.button("New", key="new-scenario", icon=":material/add:", on_click=when_clicked(start))
    if clicked and title not in EDITORS:
        st.switch_page(PAGES[EDITORS[0]])


def _refused_edits() -> None:
    if refused := current_draft().refused:
        with st.popover(f":red[{len(refused)} not applied]", icon=":material/error:"), st.container(width=420):
            for address, edit in refused.items():
                st.markdown(refusal_text(address, edit))
            st.button("Discard", key="discard-refused", on_click=when_clicked(discard_refused))
