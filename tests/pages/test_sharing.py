"""Public addresses are mocks here: no server is started."""

from types import SimpleNamespace

import pytest
import streamlit as st

from engine import load_scenario
from engine.api.scenarios import may_save, may_see_saved
from engine.notation.limits import MAX_UNPACKED_BYTES
from pages.widgets.navigation import page_address
from pages.widgets.privacy import is_private
from pages.widgets.sharing.link import link_to
from tests.pages.support import Editor


@pytest.fixture
def visit(monkeypatch):
    def pretend(listening="127.0.0.1", url="http://localhost:8501", headers=None, **variables):
        monkeypatch.setattr(st, "context", SimpleNamespace(url=url, headers=headers or {}))
        monkeypatch.setattr(st, "get_option", {"server.address": listening}.get)
        for name in ("SAVING", "PRESETS"):
            monkeypatch.setenv(f"SCALESCOPE_{name}", variables.get(name, ""))

    return pretend


@pytest.mark.parametrize("way", [{}, {"listening": "::1", "url": "http://[::1]:8501"}, {"listening": "localhost"}])
def test_saving_is_on_for_this_machine_alone_unless_it_is_switched_off(visit, way):
    visit(**way)
    assert may_save(is_private())
    visit(**way, SAVING="off")
    assert (may_save(is_private()), may_see_saved(is_private())) == (False, True)


@pytest.mark.parametrize(
    "way",
    [
        {"listening": "0.0.0.0"},
        {"listening": None},
        {"listening": "192.0.2.7"},
        {"url": "https://scalescope.example"},
        {"url": "http://localhost.example"},
        {"headers": {"Host": "scalescope.example"}},
        {"headers": {"X-Forwarded-For": "192.0.2.9"}},
    ],
)
def test_saving_is_off_on_a_public_address_unless_it_is_switched_on(visit, way):
    visit(**way)
    assert (may_save(is_private()), may_see_saved(is_private())) == (False, False)
    visit(**way, PRESETS="team")
    assert (may_save(is_private()), may_see_saved(is_private())) == (False, True)
    visit(**way, SAVING="on")
    assert (may_save(is_private()), may_see_saved(is_private())) == (True, True)


@pytest.mark.parametrize("here", ["", "/", "/queues"])
def test_a_link_keeps_the_proxys_name_and_base_path(visit, here):
    visit(url=f"https://tools.example/scalescope{here}")
    assert page_address("Cluster", {"a": "b c"}) == "https://tools.example/scalescope/cluster?a=b+c"


def test_no_link_is_made_that_its_reader_would_refuse(visit):
    visit()
    assert link_to("Simulate", {"data": [" " * (MAX_UNPACKED_BYTES - 10)]})
    assert link_to("Simulate", {"data": [" " * MAX_UNPACKED_BYTES]}) is None


@pytest.mark.parametrize(("name", "message"), [("...", "needs a letter"), ("Ray burst", "Choose another name")])
def test_the_save_menu_says_why_a_name_is_refused(name, message, tmp_path, monkeypatch):
    monkeypatch.setenv("SCALESCOPE_PRESETS", str(tmp_path))
    monkeypatch.setenv("SCALESCOPE_SAVING", "on")
    editor = open_save_menu()
    editor.input("Save as a preset named").set_value(name)
    editor.app.session_state["save"] = True
    editor.click("Save preset")
    assert message in editor.errors[0]
    assert list(tmp_path.iterdir()) == []


def test_the_save_menu_has_no_form_while_saving_is_off(monkeypatch):
    monkeypatch.setenv("SCALESCOPE_SAVING", "off")
    editor = open_save_menu()
    assert "Saving is off" in editor.text
    assert "Save as a preset named" not in editor.labels


def test_a_teams_file_that_changed_since_it_was_opened_is_replaced_only_after_a_warning(tmp_path, monkeypatch):
    def click(name):
        editor.app.session_state["save"] = True
        editor.click(name)

    monkeypatch.setenv("SCALESCOPE_PRESETS", str(tmp_path))
    monkeypatch.setenv("SCALESCOPE_SAVING", "on")
    file = tmp_path / "nameless.yaml"
    file.write_text("seed: 1")
    editor = Editor("queues")
    editor.app.session_state["presets"] = True
    editor.run()
    editor.app.session_state["presets"] = True
    editor.click("saved-nameless")
    file.write_text("seed: 2")
    editor.app.session_state["save"] = True
    editor.run()
    click("save-over")
    assert "has changed since" in editor.app.warning[0].value
    assert file.read_text() == "seed: 2"
    click("Replace it")
    assert (list(tmp_path.iterdir()), load_scenario(file).seed) == ([file], 1)


def open_save_menu():
    editor = Editor("queues")
    editor.app.session_state["save"] = True
    editor.run()
    return editor
