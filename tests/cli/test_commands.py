import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from engine import load_scenario, parse_scenario, preset_names
from engine.cli import app

SCENARIO = """
name: "[bold]Queue[/bold] :fire: \\e[31m"
duration: 10m
pools: [{name: n, resources: {cpu: 2}, initial: 1, price_per_hour: 6}]
jobs: [{name: j, count: 3, runtime: 2m}]
expect: [{at: 1m, cost: [0, 1], jobs: {j: {running: 2}}, queues: {root: {allocated: {cpu: 2, gpu: 0}}}}]
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "scenario.yaml"
    path.write_text(SCENARIO)
    return str(path)


def invoke(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


def test_run_gives_one_snapshot_for_each_time_in_the_order_asked(file):
    output = json.loads(invoke("run", file, "--json", "--at", "3m", "--at", "30").stdout)
    assert [(each["time"], each["jobs"]["j"]["running"]) for each in output["snapshots"]] == [(180, 1), (30, 2)]
    assert (output["summary"]["duration"], output["summary"]["cost"]) == (600, 1)


def test_run_gives_the_end_by_default_and_takes_settings(file):
    result = invoke("run", file, "--json", "--set", "jobs[j].count=30", "--set", "pools[n].initial=2")
    (snapshot,) = json.loads(result.stdout)["snapshots"]
    assert (snapshot["time"], snapshot["jobs"]["j"]["completed"]) == (600, 20)


def test_notes_go_to_standard_error_and_leave_the_json_whole(file):
    result = invoke("run", file, "--json", "--set", "autoscaler.upscaling_speed=2")
    assert "has no effect" in result.stderr
    assert json.loads(result.stdout)["summary"]["completed"] == 3


def test_run_prints_for_people_and_keeps_names_as_text(file):
    output = invoke("run", file, "--events").stdout
    assert "[bold]Queue[/bold] :fire:" in output
    assert "\x1b" not in output
    assert "$1.00" in output
    assert "2 pods of job j" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--at", "11m"], "--at: 11m is past the end. Use 10m or less"),
        (["--at", "soon"], '--at: "soon" is not a duration.'),
        (["--set", "pools[n].initial=-1"], "scenario.yaml: pools[n].initial: -1 is too small."),
        (["--set", "nonsense"], '--set: "nonsense" is not PATH=VALUE.'),
    ],
)
def test_refused_input_exits_with_2_and_prints_no_result(file, words, message):
    result = invoke("run", file, "--json", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("source", "message"), [("gpu-premption", "Did you mean gpu-preemption?"), (".", "cannot be read")]
)
def test_a_source_that_cannot_be_opened_is_named(source, message):
    result = invoke("run", source)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("setting", "status", "message"),
    [
        ("seed=1", 0, "1 of 1 hold"),
        ("jobs[j].count=1", 1, "at 1m, jobs j running: expected 2, got 1"),
        ("pools[n].price_per_hour=120", 1, "cost: expected 0 to 1, got 2.0"),
        ("jobs[j].name=k", 1, "jobs j: the snapshot has no such entry."),
        ("expect=[]", 2, "There is nothing to check."),
        ("duration=30s", 2, "expect: 1m is past the end."),
    ],
)
def test_check_exits_with_0_when_it_holds_1_when_it_differs_and_2_when_refused(file, setting, status, message):
    result = invoke("check", file, "--set", setting)
    assert result.exit_code == status
    assert message in result.output


def test_check_goes_on_past_a_refused_file(file):
    result = invoke("check", "missing.yaml", file, "--json")
    assert (result.exit_code, [each["holds"] for each in json.loads(result.stdout)["checks"]]) == (2, [False, True])


@pytest.mark.parametrize("preset", preset_names())
def test_a_preset_is_listed_and_prints_as_a_scenario_file(preset):
    assert preset in invoke("presets").stdout
    assert parse_scenario(invoke("presets", preset).stdout) == load_scenario(preset)


def test_run_loads_none_of_the_dashboards_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "engine", "run", "gpu-preemption", "--events"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "simpy" in loaded
    assert not loaded & {"pandas", "plotly", "streamlit"}


def test_a_misspelt_command_is_refused_with_the_nearest_one():
    result = invoke("improt")
    assert (result.exit_code, "import?" in result.stderr) == (2, True)


def test_an_empty_answer_about_the_end_of_the_run_points_to_earlier_moments(file):
    assert "--at" in invoke("why", file, "--job", "j").stderr
    assert "--at" not in invoke("why", file, "--job", "j", "--at", "9m").stderr
