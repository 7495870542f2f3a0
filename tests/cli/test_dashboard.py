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
