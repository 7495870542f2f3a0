"""The export command."""

import json

import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.exporting.files import FORMATS
from engine.scenario.storing.files import dump_scenario, preset_names
from tests.formats.support import CONFIG_MAP, LAUNCHER, NODE_POOL, QUEUES, imported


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
        (["--original", "gone.yaml"], "gone.yaml: The file cannot be read"),
        (["--original", "scenario.yaml"], "holds none of these"),
        (["--to", "events", "--original", "mine.yaml"], "Leave out --original"),
        (["-o", "./scenario.yaml"], "scenario's own file"),
        (["-o", "no/such/folder.yaml"], "could not be written"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(words, message):
    result = export("scenario.yaml", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


TUNING = ("--set", "scheduler.queues[root.web].max_applications=9")


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        (CONFIG_MAP, [], "add --original other.yaml"),
        (QUEUES.replace('"*"', "admins"), [], "add --original other.yaml"),
        (LAUNCHER, [], "other content"),
        (f"{NODE_POOL}---\n{CONFIG_MAP}", ["--original", "mine.yaml"], "other content"),
        (CONFIG_MAP.replace("leads", "others"), ["--original", "mine.yaml"], "other content"),
        ("name: My other scenario\n", [], "other content"),
        ("\0\1", [], "other content"),
        ("name,runtime\na,1m\n", ["--to", "events"], "is not a CSV file of events"),
    ],
    ids=range(8),
)
def test_a_file_whose_content_would_be_lost_is_replaced_only_by_force(folder, content, words, message):
    (folder / "other.yaml").write_text(content)
    result = export("scenario.yaml", "-o", "other.yaml", *words)
    assert (result.exit_code, (folder / "other.yaml").read_text()) == (2, content)
    assert message in result.stderr
    assert "--force" in result.stderr
    assert export("scenario.yaml", "-o", "other.yaml", "--force", *words).exit_code == 0
    assert (folder / "other.yaml").read_text() != content


@pytest.mark.parametrize(
    ("words", "tuning"),
    [
        (["scenario.yaml"], TUNING),
        (["scenario.yaml", "--original", "mine.yaml"], TUNING),
        (["scenario.yaml", "--to", "timelines"], ("--set", "duration=1m")),
        (["ray-burst"], ("--set", "autoscaler.idle_timeout=17m")),
        (["ray-burst", "--to", "kuberay"], ("--set", "autoscaler.idle_timeout=17m")),
        (["ray-burst", "--to", "karpenter"], ("--set", "pools[0].max=77")),
        (["karpenter-consolidation", "--to", "karpenter"], ("--set", "pools[0].weight=7")),
        (["vertex-ceiling"], ("--set", "pools[0].initial=3")),
    ],
    ids=range(8),
)
def test_an_earlier_export_is_replaced_unless_it_was_edited(folder, words, tuning):
    out = folder / "out"
    export(*words, "-o", "out")
    earlier = out.read_text()
    assert export(*words, *tuning, "-o", "out").exit_code == 0
    assert out.read_text() != earlier
    out.write_text(f"# Reviewed on Monday\n{earlier}")
    assert export(*words, *tuning, "-o", "out").exit_code == 2


def test_an_original_loses_queues_only_by_force(folder):
    words = ("three-teams", "--original", "mine.yaml", "-o", "mine.yaml")
    result = export(*words)
    assert (result.exit_code, (folder / "mine.yaml").read_text()) == (2, CONFIG_MAP)
    assert "root.web" in result.stderr
    assert export(*words, "--force").exit_code == 0


def test_a_link_is_protected_and_followed_like_its_file(folder):
    (folder / "link.yaml").symlink_to("mine.yaml")
    assert export("scenario.yaml", "-o", "link.yaml").exit_code == 2
    assert export("scenario.yaml", "--original", "mine.yaml", "-o", "link.yaml", *TUNING).exit_code == 0
    assert (folder / "link.yaml").is_symlink()
    assert "maxapplications: 9" in (folder / "mine.yaml").read_text()


def test_not_even_force_replaces_the_scenario():
    assert export("scenario.yaml", "-o", "scenario.yaml", "--force").exit_code == 2


def test_what_was_left_out_is_named_and_can_be_asked_for(folder):
    trace = "name,queue,arrival,runtime,cpu\na,finance,0s,1m,1\n"
    (folder / "scenario.yaml").write_text(dump_scenario(imported(CONFIG_MAP, trace).scenario))
    result = export("scenario.yaml", "--original", "mine.yaml")
    assert result.stdout == CONFIG_MAP
    assert "root.finance. Add --all" in result.stderr
    assert json.loads(export("scenario.yaml", "--original", "mine.yaml", "--json").stdout)["left_out"] == [
        "root.finance"
    ]
    assert "- name: finance" in export("scenario.yaml", "--original", "mine.yaml", "--all").stdout
