"""The player: a component that is sent a whole run once, and moves the playhead in the browser."""

import json
from dataclasses import asdict
from typing import Any

import streamlit as st
from plotly.offline import get_plotlyjs

from engine.api.player import player_script, player_styles
from engine.api.runs import Recording

from ..assets import read_asset
from ..playhead import Cue, Playhead
from ..streamlit_dom import with_selectors

_relay = st.components.v2.component("scalescope_relay", js=read_asset("player/relay.js"), isolate_styles=False)
# On its own, so that the library's 5 MB are not sent again with every run.
_plotly = st.components.v2.component("scalescope_plotly", js=read_asset("player/load_plotly.js"), isolate_styles=False)
_PLOTLY_JS = get_plotlyjs().encode()
_player = st.components.v2.component(
    "scalescope_player",
    css=with_selectors(player_styles()),
    js=with_selectors(player_script("main.js")),
    isolate_styles=False,
)


def latest_request() -> dict[str, Any]:
    """What the Why panel and the charts want of the server; see `Request` in types.d.ts."""
    return dict(st.session_state.get("relay", {}).get("request") or {})


def send_reply(reply: object) -> tuple[str | None, bool]:
    """It does not send the run again. Returns the fix whose Apply button was clicked, and whether Undo was."""
    result = _relay(key="relay", data=reply, **_listening("request", "apply", "undo"))
    return result.get("apply"), bool(result.get("undo"))


@st.fragment
def load_plotly() -> None:
    """A browser keeps the library from page to page, so it is sent until the browser says that it has it."""

    def remember() -> None:
        st.session_state["plotly-loaded"] = True

    if "plotly-loaded" not in st.session_state:
        _plotly(key="plotly", data=_PLOTLY_JS, on_loaded_change=remember)


def show_player(
    recording: Recording, cue: Cue, lesson_charts: list[str] | None = None
) -> tuple[Playhead | None, dict[str, Any] | None]:
    """Returns where the playhead was last paused since the cue, and if Act was clicked, the `cluster` in focus.

    For a lesson it is in large type, with only the charts given and a playhead of its own.
    """
    projection = None if lesson_charts is None else {"charts": lesson_charts}
    # A line of JSON and then the recording. Inside the JSON, in base 64, it would be a third larger.
    head = json.dumps({"digest": recording.digest, "cue": asdict(cue), "projection": projection})
    data = f"{head}\n".encode() + recording.packed
    result = _player(key="projector" if projection else "player", data=data, **_listening("playhead", "act"))
    sent = result.get("playhead")
    playhead = None
    if sent and sent["cue"] == cue.token:
        playhead = Playhead(int(sent["time"]), None if sent["position"] is None else int(sent["position"]))
    return playhead, result.get("act")


def show_live_player(head: dict[str, Any]) -> None:
    """For a real cluster; see `LiveHead` in types.d.ts. It asks for what to show through the relay."""
    _player(key="live-player", data=f"{json.dumps({'observed': head})}\n".encode())


def _listening(*names: str) -> dict[str, Any]:
    """Streamlit passes on only those values of a component that have a callback."""
    return {f"on_{name}_change": lambda: None for name in names}
