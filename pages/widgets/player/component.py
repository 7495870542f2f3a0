"""Puts the player, and the Plotly.js that it draws with, on a page."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st
from plotly.offline import get_plotlyjs

from engine.charts.recording import Recording

from ..assets import read_asset


def _read_all(pattern: str) -> dict[str, str]:
    return {path.name: read_asset(f"player/{path.name}") for path in sorted(Path(__file__).parent.glob(pattern))}


_SOURCES = _read_all("*.js")

_relay = st.components.v2.component("scalescope_relay", js=_SOURCES.pop("relay.js"), isolate_styles=False)
_player = st.components.v2.component(
    "scalescope_player",
    css="\n".join(_read_all("*.css").values()),
    js=f"{_SOURCES.pop('link.js')}\nexport default (await link({json.dumps(_SOURCES)}, 'main.js')).default;\n",
    isolate_styles=False,
)
# On its own, so that the library's 5 MB are not sent again with every run.
_plotly = st.components.v2.component(
    "scalescope_plotly",
    js=f"""{get_plotlyjs()};
window.dispatchEvent(new Event("plotly-loaded"));
export default ({{ setStateValue }}) => setStateValue("loaded", true);
""",
    isolate_styles=False,
)


@dataclass(frozen=True)
class Playhead:
    time: int = 0
    """In ticks."""
    position: int | None = 0
    """How many events of the log have happened; None for all of those up to the time."""


@dataclass(frozen=True)
class Cue:
    """An order to pause at a playhead. The player obeys each cue once, and otherwise stays where it is."""

    playhead: Playhead = Playhead()
    afresh: bool = False
    """Forget the zoom, the filter and the picked resource too."""
    token: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Report:
    playhead: Playhead | None
    """Where it last came to rest since the cue, if it has moved."""
    wants_to_act: bool


@dataclass(frozen=True)
class Order:
    """What was clicked in the Why panel."""

    apply: str | None
    """The fix, by its flags."""
    undo: bool


def latest_request() -> dict[str, Any]:
    """What the Why panel and the charts want of the server; see `Request` in types.d.ts."""
    return dict(st.session_state.get("relay", {}).get("request") or {})


def relay(reply: object) -> Order:
    """Send the player a reply, without sending the run again."""
    result = _relay(
        key="relay",
        data=reply,
        on_request_change=lambda: None,
        on_apply_change=lambda: None,
        on_undo_change=lambda: None,
    )
    return Order(result.get("apply"), bool(result.get("undo")))


@st.fragment
def load_plotly() -> None:
    """A browser keeps the library from page to page, so it is sent until the browser says that it has it."""

    def remember() -> None:
        st.session_state["plotly-loaded"] = True

    if "plotly-loaded" not in st.session_state:
        _plotly(key="plotly", on_loaded_change=remember)


def show_player(recording: Recording, cue: Cue) -> Report:
    return _mount("player", recording, cue, None)


def project(recording: Recording, cue: Cue, charts: Sequence[str]) -> None:
    """The player in large type, with a playhead of its own and only these charts."""
    _mount("projector", recording, cue, {"charts": list(charts)})
    load_plotly()


def _mount(key: str, recording: Recording, cue: Cue, projection: object) -> Report:
    # A line of JSON and then the recording. Inside the JSON, in base 64, it would be a third larger.
    head = json.dumps({"digest": recording.digest, "cue": asdict(cue), "projection": projection})
    result = _player(
        key=key,
        data=f"{head}\n".encode() + recording.packed,
        on_playhead_change=lambda: None,
        on_act_change=lambda: None,
    )
    sent = result.get("playhead")
    playhead = None
    if sent and sent["cue"] == cue.token:
        playhead = Playhead(int(sent["time"]), None if sent["position"] is None else int(sent["position"]))
    return Report(playhead, bool(result.get("act")))
