"""The export command."""

import json

import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.formats.exports import FORMATS
from engine.scenario.files import dump_scenario, preset_names
from tests.formats.clusters.support import CONFIG_MAP, imported


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text(CONFIG_MAP)
    (tmp_path / "scenario.yaml").write_text(dump_scenario(imported(CONFIG_MAP).scenario))
    return tmp_path


def export(*words):
    return CliRunner().invoke(app, ["export", *words])


def test_the_original_chooses_the_format_and_the_changes_go_to_standard_error(folder):
    result = export(
        "scenario.yaml", "--original", "mine.yaml", "--set", "scheduler.queues[root.web].max_applications=9"
    )
    assert result.stdout == CONFIG_MAP.replace("maxapplications: 5", "maxapplications: 9")
    assert "maxapplications: 5 is now 9." in result.stderr
    assert (folder / "mine.yaml").read_text() == CONFIG_MAP


def test_the_output_may_replace_the_original(folder):
    result = export(
        "scenario.yaml", "--original", "mine.yaml", "-o", "mine.yaml", "--set", "scheduler.node_sort=binpacking"
    )
    assert (result.exit_code, result.stdout) == (0, "")
    assert "type: binpacking" in (folder / "mine.yaml").read_text()


def test_json_holds_the_text_and_the_notes():
    output = json.loads(export("ray-burst", "--json").stdout)
    assert output["format"] == "ray"
    assert "available_node_types:" in output["text"]
    assert any("Boot time" in note for note in output["notes"])


@pytest.mark.parametrize("table", ["events", "timelines"])
def test_a_run_comes_as_csv(table):
    assert export("ray-burst", "--to", table).stdout.startswith("time,")


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_is_exported_in_every_format_or_refused_with_a_reason(preset):
    for key in FORMATS:
        result = export(preset, "--to", key)
        assert result.stdout if result.exit_code == 0 else (result.exit_code == 2 and preset in result.stderr), key


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--to", "karpentr"], "Did you mean karpenter?"),
        (["--original", "gone.yaml"], "gone.yaml: It cannot be read"),
        (["--original", "scenario.yaml"], "holds none of these"),
        (["--to", "events", "--original", "mine.yaml"], "Leave out --original"),
        (["-o", "./scenario.yaml"], "It is the scenario file"),
        (["-o", "no/such/folder.yaml"], "cannot be written"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(words, message):
    result = export("scenario.yaml", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
