"""No server is started here: the command's last step, and the machine's interfaces, are mocks."""

import os
import socket
from types import SimpleNamespace

import psutil
import pytest
from typer.testing import CliRunner

from engine.cli import app

INTERFACES = {"lo": "127.0.0.1", "eth0": "192.0.2.7", "unplugged": "192.0.2.8", "self-assigned": "169.254.3.3"}


@pytest.fixture
def dashboard(monkeypatch):
    def invoke(*words):
        result = CliRunner().invoke(app, ["dashboard", *words], catch_exceptions=False)
        return result.stdout, started.pop()

    started = []
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=host)] for name, host in INTERFACES.items()}
    monkeypatch.setattr(os, "execv", lambda _, command: started.append(command))
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "unplugged") for n in INTERFACES})
    return invoke


def test_it_listens_on_loopback_and_sends_no_statistics(dashboard):
    _, command = dashboard()
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=false"} <= set(command)
    assert "SCALESCOPE_SAVING" not in os.environ


def test_serving_a_class_prints_the_addresses_that_others_can_reach(dashboard):
    printed, command = dashboard("--address", "0.0.0.0")
    assert [word for word in printed.split() if word.startswith("http")] == ["http://192.0.2.7:8501"]
    assert "no sign-in" in printed
    assert {"--server.port=8501", "--logger.hideWelcomeMessage=true"} <= set(command)


def test_an_ipv6_address_is_printed_in_brackets(dashboard):
    assert "http://[2001:db8::7]:9000" in dashboard("--address", "2001:db8::7", "--port", "9000")[0]


def test_the_folder_and_the_switch_for_saving_reach_the_app(dashboard, tmp_path):
    dashboard("--presets", str(tmp_path), "--saving")
    assert (os.environ["SCALESCOPE_PRESETS"], os.environ["SCALESCOPE_SAVING"]) == (str(tmp_path), "on")


def test_a_recording_is_named_to_the_app_and_served_to_others_only_with_the_flag(dashboard):
    _, command = dashboard("sample-recording")
    assert command[-1].endswith("sample-recording.jsonl.gz")
    assert dashboard("sample-recording", "--address", "0.0.0.0", "--serve-to-network")[1][-1] == "--serve-to-network"
    for words in (["dashboard", "sample-recording"], ["watch"]):
        refusal = CliRunner().invoke(app, [*words, "--address", "0.0.0.0"], env={"KUBECONFIG": os.devnull})
        assert (refusal.exit_code, "--serve-to-network" in refusal.stderr) == (2, True)


def test_a_file_that_is_no_recording_is_refused(dashboard):
    refusal = CliRunner().invoke(app, ["dashboard", __file__])
    assert (refusal.exit_code, "not a recording" in refusal.stderr) == (2, True)
