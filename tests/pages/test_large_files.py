"""Large files are imported and exported in a worker. Here every file counts as large."""

import gzip
import json
import time

import pytest

from engine import dump_scenario
from engine.api import uploads
from engine.scenario.storing.files import load_preset
from tests.benchmarks.loads import load
from tests.pages.test_files_page import NODES, QUEUES, Files


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(uploads, "_SMALL_BYTES", 10)
    return Files()


def wait(page):
    deadline = time.monotonic() + 60
    while any(button.label == "Cancel" for button in page.app.button) and time.monotonic() < deadline:
        time.sleep(0.2)
        page.run()


def test_a_large_import_can_be_cancelled_and_started_again_and_names_a_bad_value(page):
    page.drop(queues=QUEUES.replace(b"gpu: 16", b"gpu: lots"))
    page.click("Cancel")
    assert "cancelled" in page.text
    page.click("Start it again")
    wait(page)
    assert "queues: line 8" in page.errors[0]
    assert page.scenario == load_preset("gpu-preemption")


def test_a_file_that_comes_during_a_large_import_joins_it_and_an_export_writes_into_it(page):
    page.drop(nodes=NODES)
    page.drop(queues=QUEUES)
    assert page.scenario == load_preset("gpu-preemption")
    wait(page)
    assert "root.vision" in page.queues
    assert "nodes" not in page.marks
    page.go("files", "Export")
    assert "Nothing has changed" not in page.text
    wait(page)
    assert "Nothing has changed** in queues" in page.text


def test_a_large_scenario_file_is_told_from_a_dump_by_its_top(monkeypatch):
    monkeypatch.setattr(uploads, "_SMALL_BYTES", 10)
    scenario = load_preset("three-teams")
    assert uploads.is_scenario_file(dump_scenario(scenario).encode())
    assert uploads.is_scenario_file(scenario.model_dump_json(indent=2).encode())
    assert not any(map(uploads.is_scenario_file, (QUEUES, NODES, b'{\n "apiVersion": "v1", "items": []}')))


def test_a_scenario_of_2000_jobs_opens_at_once_but_a_larger_or_gzipped_one_is_imported():
    content = json.dumps(load("queues")).encode()
    assert uploads.is_scenario_file(content)
    assert uploads.opens_at_once(content)
    assert not uploads.opens_at_once(json.dumps(load("queues", 2)).encode())
    assert not uploads.opens_at_once(gzip.compress(content))
