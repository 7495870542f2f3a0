"""What a backtest is given: the observations, further files, and settings."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.api.backtests import BacktestRequest, is_recording, sample_recordings
from engine.api.notation import MAX_UPLOAD_BYTES
from engine.api.recordings import OpenRecording

from ..callbacks import when_clicked, when_edited
from ..drops import drop_zone
from ..live.session import open_recording
from ..memory import remembered
from ..state import current_scenario
from ..text import escape_markdown

_NO_RECORDING = "none"


@dataclass
class _Inputs:
    """Streamlit forgets a widget's value while its tab is closed, so they are kept here."""

    chosen: str = ""
    """The identity of a recording. Empty until the visitor has chosen."""
    dropped: OpenRecording | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    node_counts: dict[str, bytes] = field(default_factory=dict)
    settings: str = ""
    columns: str = ""
    uses_scenario: bool = False


def _inputs() -> _Inputs:
    return remembered("backtest-inputs", _Inputs)


def _kept(name: str, value: object) -> dict[str, Any]:
    """The options of a widget that edits that input."""
    key = f"backtest-{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": when_edited(lambda: setattr(_inputs(), name, st.session_state.get(key, value)))}


def _recordings() -> dict[str, OpenRecording]:
    return {each.identity: each for each in (_inputs().dropped, open_recording(), *sample_recordings()) if each}


def current_request() -> BacktestRequest:
    inputs, recordings = _inputs(), _recordings()
    recording = (
        None if inputs.chosen == _NO_RECORDING else recordings.get(inputs.chosen, next(iter(recordings.values())))
    )
    scenario = current_scenario() if inputs.uses_scenario and _can_use_scenario(recording) else None
    files, counts = dict(inputs.files), dict(inputs.node_counts)
    return BacktestRequest(recording, files, counts, inputs.settings, inputs.columns, scenario)


def _can_use_scenario(recording: OpenRecording | None) -> bool:
    """A preset's settings have nothing to do with a recorded cluster."""
    return not recording or current_scenario().imported_labels is not None


def _take_files(files: dict[str, bytes]) -> None:
    inputs = _inputs()
    for name, content in files.items():
        if is_recording(content):
            inputs.dropped = OpenRecording.of(name, content)
            inputs.chosen = inputs.dropped.identity
        else:
            inputs.files[name] = content
    _leave_the_sample()


def _take_counts(files: dict[str, bytes]) -> None:
    _inputs().node_counts = files
    _leave_the_sample()


def _leave_the_sample() -> None:
    """Somebody who brings files does not mean them for the sample, unless they chose it."""
    if not (_inputs().chosen or open_recording()):
        _inputs().chosen = _NO_RECORDING


def show_form() -> None:
    inputs, request = _inputs(), current_request()
    names = {identity: each.name for identity, each in _recordings().items()}
    names[_NO_RECORDING] = "None: use a job trace or counts of nodes"
    observed, files, counts = st.columns(3, gap="medium")
    with observed:
        chosen = _kept("chosen", request.recording.identity if request.recording else _NO_RECORDING)
        st.selectbox("Recording", names, format_func=names.__getitem__, **chosen)
        if _can_use_scenario(request.recording):
            st.checkbox(
                f"Use the settings of **{escape_markdown(current_scenario().name)}**",
                help="The open scenario's autoscaler, scheduler, queues and pools. A recording keeps its own work.",
                **_kept("uses_scenario", inputs.uses_scenario),
            )
    with files:
        drop_zone(
            "A recording, a job trace with start times, or configuration",
            "backtest-files",
            _take_files,
            most_bytes=MAX_UPLOAD_BYTES,
        )
        _list_files(inputs.files, "file")
    with counts:
        drop_zone(
            "Counts of nodes from Grafana or Prometheus (optional)", "backtest-counts", _take_counts, several=False
        )
        _list_files(inputs.node_counts, "counts")
    with st.container(horizontal=True, gap="medium"):
        example = "pools[gpu].boot_time=3m"
        st.text_area(
            "Settings to change, one on each line", placeholder=example, height=68, **_kept("settings", inputs.settings)
        )
        if inputs.files:
            label = "A trace's columns, if its headers are not the fields' names"
            st.text_area(label, placeholder="arrival=Submitted", height=68, **_kept("columns", inputs.columns))


def _list_files(files: dict[str, bytes], kind: str) -> None:
    for name in files:
        st.button(
            escape_markdown(name),
            key=f"backtest-remove-{kind}-{name}",
            icon=":material/close:",
            type="tertiary",
            help="Leave this file out",
            on_click=when_clicked(files.pop, name, None),
        )
