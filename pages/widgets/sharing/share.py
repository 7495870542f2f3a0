"""The top bar's Share and Download menus."""

from functools import partial

import streamlit as st

from engine.api.links import read_moment, share_parameters
from engine.api.notation import format_tick
from engine.api.scenarios import Scenario, download_stem, dump_scenario

from ..downloads import download_button
from ..navigation import EDITORS, go_to_files
from ..state import current_scenario
from ..text import escape_markdown
from .address import forget_moment, reported_moment
from .link import show_link


def share_menu(page: str) -> None:
    menu = st.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    if not menu.open:
        forget_moment()
    scenario, moment = current_scenario(), reported_moment()
    if not moment:
        return
    page = page if page in EDITORS else "Simulate"
    time = format_tick(read_moment(moment)[0])
    with menu, st.container(width=460):
        show_link(
            page,
            share_parameters(scenario, moment),
            {_file_name(scenario): partial(dump_scenario, scenario)},
            key="scenario",
            caption=f"It opens this scenario on the {page} page, with the playhead at **{time}**. "
            "Everything is in the link itself, and nothing is stored on the server.",
        )


def download_menu() -> None:
    def close() -> None:
        st.session_state["downloads"] = False

    if st.session_state.get("to-export"):
        go_to_files("Export")
    # A bare button would hand out the file from before an edit that the click itself commits, by leaving its input.
    menu = st.popover("Download", icon=":material/download:", key="downloads", on_change="rerun")
    if menu.open:
        scenario = current_scenario()
        with menu, st.container(width=360, gap="xsmall"):
            name = _file_name(scenario)
            download_button(f"Save {escape_markdown(name)}", name, dump_scenario(scenario))
            st.caption("The whole scenario, for Upload or for `scalescope run`.")
            st.button("Export settings or CSV", key="to-export", icon=":material/output:", on_click=close)
            st.caption("Configuration files for your cluster, and the run as a spreadsheet.")


def _file_name(scenario: Scenario) -> str:
    return f"{download_stem(scenario)}.yaml"
