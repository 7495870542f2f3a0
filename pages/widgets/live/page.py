"""Lays out the Live page."""

import streamlit as st

from engine.api.notation import MAX_UPLOAD_BYTES
from engine.api.recordings import OpenRecording, is_recording, recording_names, shipped_recording
from engine.api.watching import Viewer

from ..assets import add_styles
from ..background import session_tasks
from ..callbacks import when_clicked
from ..drops import drop_zone
from ..memory import tab_cache
from ..navigation import PAGES
from ..player import latest_request, load_plotly, send_reply, show_live_player
from ..playhead import Playhead, move_playhead
from ..refusals import note_refusal, show_refusal
from ..state import open_scenario
from ..text import escape_markdown
from .session import choose_recording, commands_recording, open_recording, recording_cue

_EXAMPLE = "example"
"""The parameter of the address that names a shipped recording, so that it outlasts a reload."""
_MENU = "other-recording"


def show_live() -> None:
    add_styles("live/page.css")
    examples = {name: OpenRecording.of(name, path) for name in recording_names() if (path := shipped_recording(name))}
    if "live-visited" not in st.session_state and (linked := examples.get(st.query_params.get(_EXAMPLE, ""))):
        choose_recording(linked)
    st.session_state["live-visited"] = True
    recording = open_recording()
    if recording and recording in examples.values():
        st.query_params[_EXAMPLE] = recording.name
    elif _EXAMPLE in st.query_params:
        del st.query_params[_EXAMPLE]
    if not recording:
        _introduce(examples)
        return
    menu = st.popover("Open another recording", icon=":material/folder_open:", key=_MENU, on_change="rerun")
    with menu, st.container(width=420):
        _offer(examples, recording)
    viewer: Viewer | None = tab_cache().get("viewer")
    if viewer is None or viewer.recording != recording:
        viewer = tab_cache()["viewer"] = Viewer(recording, session_tasks())
    show_live_player({"identity": recording.identity, "name": recording.name, "cue": recording_cue()})
    with st.container(key="unseen-player"):
        load_plotly()
        _serve(viewer)


def _introduce(examples: dict[str, OpenRecording]) -> None:
    st.subheader("Watch a real cluster, or play a recording of one", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**To watch your cluster**, run this where kubectl works:")
        st.code("scalescope watch --context NAME", language=None)
        st.markdown(
            "It opens this page on the cluster, and keeps a recording that you can rewind, pass on and simulate from. "
            "It only reads."
        )
        st.caption("Only whoever starts that command chooses the cluster. No page or link can connect to one.")
    with right:
        st.markdown("**A recording needs no cluster.**")
        _offer(examples, None)


def _offer(examples: dict[str, OpenRecording], current: OpenRecording | None) -> None:
    if (served := commands_recording()) and served != current:
        st.button(f"Back to {escape_markdown(served.name)}", key="to-served", on_click=when_clicked(_choose, None))
    for name, example in examples.items():
        if example != current:
            label, icon = "Play the example recording", ":material/play_arrow:"
            st.button(label, key=f"example-{name}", icon=icon, type="primary", on_click=when_clicked(_choose, example))
            st.caption("It was made on a real control plane, with made-up work.")
    drop_zone("A file that scalescope watch wrote", "recording", _take, several=False, most_bytes=MAX_UPLOAD_BYTES)
    show_refusal("recording")


def _choose(recording: OpenRecording | None) -> None:
    choose_recording(recording)
    st.session_state[_MENU] = False


def _take(files: dict[str, bytes]) -> None:
    ((name, content),) = files.items()
    if is_recording(content):
        _choose(OpenRecording.of(name, content))
    else:
        remedy = "A dump, manifests or a scenario go on the Files page."
        note_refusal("recording", f"**{escape_markdown(name)}** is not a recording. {remedy}")


@st.fragment
def _serve(viewer: Viewer) -> None:
    request = latest_request()
    if request.get("identity") != viewer.recording.identity:
        request = {}
    reply, click = viewer.reply(request), request.get("whatIf")
    if click and click != st.session_state.get("what-if") and (scenario := viewer.what_if()):
        st.session_state["what-if"] = click
        open_scenario(scenario)
        move_playhead(Playhead(0, None))  # By then the pending pods have arrived too.
        st.switch_page(PAGES["Simulate"])
    send_reply(reply)
