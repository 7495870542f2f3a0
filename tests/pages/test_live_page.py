import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlit as st

from engine.live.serving import app_arguments
from pages.widgets.live.session import commands_recording
from tests.pages.support import Editor

RECORDING = Path(__file__).parents[1] / "stored" / "recording-1.jsonl"


@pytest.mark.parametrize(
    ("listening", "headers", "is_private"),
    [
        ("127.0.0.1", {"Origin": "http://localhost:8501"}, True),
        ("0.0.0.0", {}, False),
        (None, {}, False),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.9"}, False),
        ("127.0.0.1", {"Host": "scalescope.example"}, False),
        ("127.0.0.1", {"Origin": "https://elsewhere.example"}, False),
        ("127.0.0.1", {"Origin": "null"}, False),
    ],
)
def test_the_commands_cluster_is_shown_beyond_this_machine_only_with_the_flag(
    monkeypatch, listening, headers, is_private
):
    monkeypatch.setattr(st, "context", SimpleNamespace(url="http://localhost:8501", headers=headers))
    monkeypatch.setattr(st, "get_option", {"server.address": listening}.get)
    monkeypatch.setattr(sys, "argv", ["app.py", *app_arguments(RECORDING, to_network=False)])
    assert bool(commands_recording()) == is_private
    monkeypatch.setattr(sys, "argv", ["app.py", *app_arguments(RECORDING, to_network=True)])
    assert commands_recording().source == RECORDING.resolve()


def test_a_link_cannot_name_a_file():
    page = Editor("cluster")
    page.app.query_params.update(example=str(RECORDING), recording=str(RECORDING))
    page.go("live")
    assert "chosen-recording" not in page.app.session_state
    assert "scalescope watch" in page.app.code[0].value
