import json

import pytest
from typer.testing import CliRunner

from engine import parse_scenario
from engine.cli import app
from tests.importing.support import FILES

QUEUES = str(FILES / "queues.yaml")


def invoke(*words):
    return CliRunner().invoke(app, ["import", *map(str, words)], catch_exceptions=False)


def test_the_scenario_goes_to_standard_output_and_the_report_to_standard_error():
    as_yaml, as_json = invoke(QUEUES), invoke(QUEUES, "--json")
    assert parse_scenario(as_yaml.stdout) == parse_scenario(as_json.stdout)
    assert "preemptible" not in as_yaml.stdout
    assert json.loads(as_json.stdout)["jobs"][0]["preemptible"] is True
    assert [
        word for word in ("Read\n", "Assumed\n", "Ignored\n", "rest on stand-ins") if word not in as_yaml.stderr
    ] == []


def test_a_setting_replaces_a_stand_in():
    result = invoke(QUEUES, "--set", "pools[stand-in].price_per_hour=4")
    assert parse_scenario(result.stdout).pools[0].price_per_hour == 4
    assert "price per hour" not in result.stderr


def test_each_column_goes_to_the_table_that_has_its_header(tmp_path):
    (tmp_path / "jobs").write_text("wall,wanted\n60,2\n")
    (tmp_path / "nodes").write_text("box,offered\nn,8\n")
    flags = ["--column=runtime=wall:s", "--column=cpu=wanted", "--column=cpu=offered"]
    scenario = parse_scenario(invoke(tmp_path / "jobs", tmp_path / "nodes", *flags).stdout)
    assert (scenario.jobs[0].resources, scenario.pools[0].resources) == ({"cpu": 2}, {"cpu": 8})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.yaml"], "missing.yaml: The file cannot be read"),
        ([QUEUES, "--column", "cpu"], "is not FIELD=HEADER[:UNIT]"),
        ([QUEUES, "--column", "cpu=x"], "None of the files is a table"),
        ([FILES / "trace.csv", "--column", "cpu=cores"], 'trace.csv: line 1: The table has no column "cores"'),
    ],
)
def test_refused_input_exits_with_2_and_prints_no_scenario(words, message):
    result = invoke(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_unit_is_asked_for_with_the_flag_that_gives_it(tmp_path):
    (trace := tmp_path / "jobs").write_text("Wall time,cpu\n90,2\n")
    result = invoke(trace, "--column", "runtime=Wall time")
    assert result.exit_code == 2
    assert "--column 'runtime=Wall time:s'" in result.stderr
    assert parse_scenario(invoke(trace, "--column", "runtime=Wall time:m").stdout).jobs[0].runtime == 5400


def test_jobs_on_several_nodes_can_be_given_one_checkpoint_interval(tmp_path):
    (trace := tmp_path / "jobs").write_text("runtime,cpu,split\n9h,2,2\n9h,2,1\n")
    jobs = parse_scenario(invoke(trace, "--checkpoint-every", "1h").stdout).jobs
    assert [job.checkpoint_every for job in jobs] == [3600, None]
    assert "needs a unit" in invoke(trace, "--checkpoint-every", "30").stderr


def test_a_file_is_written_and_replaced_only_by_force(tmp_path):
    output = tmp_path / "mine.yaml"
    assert invoke(QUEUES, "-o", output).stdout == ""
    assert output.read_text() == invoke(QUEUES).stdout
    output.write_text("name: tuned")
    assert (invoke(QUEUES, "-o", output).exit_code, output.read_text()) == (2, "name: tuned")
    assert invoke(QUEUES, "-o", output, "--force").exit_code == 0
    assert parse_scenario(output.read_text()).jobs


def test_a_folder_is_refused_with_a_pattern_for_its_files(tmp_path):
    assert str(tmp_path / "*.yaml") in invoke(tmp_path).stderr
