import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine import load_scenario
from engine.cli import app
from engine.scenario.imported.stand_ins import marked
from engine.scenario.storing.files import dump_scenario

GUARD = Path(__file__).parents[2] / "docs/examples/guard"
SHORTER = "autoscaler.idle_timeout=1m"


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def output(*words):
    return json.loads(invoke(*words, "--json").stdout)


def test_each_compared_run_has_the_figures_that_run_gives_it():
    compared = output(
        "compare", "gpu-preemption", "--with", "duration=4m; pools[gpu].price_per_hour=1;", "--set", "seed=3"
    )
    alone = output("run", "gpu-preemption", "--figures", "--set", "duration=4m", "--set", "pools[gpu].price_per_hour=1")
    assert list(compared["settings"]) == ["duration", "pools[gpu].price_per_hour"]
    assert (compared["runs"][1]["summary"], compared["runs"][1]["findings"]) == (alone["summary"], alone["findings"])
    assert alone["findings"]


def test_compare_prints_the_settings_the_changes_and_each_queue():
    text = invoke("compare", "ray-burst", "--with", SHORTER).stdout
    for words in ("autoscaler.idle_timeout", "\u2212$", "root.trickle", "Idle nodes", "Findings of B"):
        assert words in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compare", "ray-burst"], "only one run"),
        (["compare", *["ray-burst"] * 4, "--with", SHORTER], "5 runs, and the limit is 4"),
        (["compare", "ray-burst", "nothing.yaml"], "nothing.yaml: There is no such file"),
        (["compare", "ray-burst", "--with", "pools[worker].max=-1"], "--with pools[worker].max=-1: pools[worker].max:"),
        (["compare", "ray-burst", "--with", ""], "is not PATH=VALUE"),
        (["report", "gpu-preemption", "-o", "no/such/folder.html"], "could not be written"),
    ],
)
def test_refused_input_exits_with_2(words, message):
    result = invoke(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_report_never_overwrites_its_scenario(tmp_path):
    file = Path(shutil.copy(GUARD / "guard.yaml", tmp_path))
    assert invoke("report", file, "-o", file).exit_code == 2
    assert file.read_text() == (GUARD / "guard.yaml").read_text()


def test_run_prints_its_findings_and_every_result_names_its_stand_ins(tmp_path):
    file, report = tmp_path / "imported.yaml", tmp_path / "report.html"
    file.write_text(dump_scenario(marked(load_scenario("gpu-preemption"), ["jobs[filler]"])))
    printed = invoke("run", file).stdout
    assert "root.a was held below its guarantee" in printed
    invoke("report", file, "-o", report)
    for text in (printed, invoke("compare", file, "--with", "duration=4m").stdout, report.read_text("utf-8")):
        assert "rest on stand-ins, not on your own figures: workload (root.b)" in text


@pytest.mark.parametrize(("guarantee", "status"), [(16, 0), (8, 1)])
def test_the_manuals_recipe_fails_a_queue_file_that_starves_a_team(tmp_path, guarantee, status):
    queues, scenario = tmp_path / "queues.yaml", tmp_path / "scenario.yaml"
    queues.write_text((GUARD / "queues.yaml").read_text().replace("gpu: 16", f"gpu: {guarantee}"))
    scenario.write_text(invoke("import", GUARD / "guard.yaml", queues).stdout)
    result = invoke("check", scenario)
    assert result.exit_code == status
    assert ("queues[root.serving].wait_p95: expected at most 2m00s" in result.stdout) == bool(status)


def test_run_and_compare_give_the_splits_and_tell_tasks_from_pods():
    alone = output("run", "kuberay-cold-start", "--figures")
    splits, summary = alone["splits"], alone["summary"]
    assert sum(splits["wait"]["parts"].values()) == pytest.approx(summary["wait_mean"])
    assert sum(splits["cost"]["parts"].values()) == pytest.approx(summary["cost"])
    assert output("compare", "kuberay-cold-start", "--with", "seed=0")["runs"][0]["splits"] == splits
    text = invoke("run", "kuberay-cold-start").stdout
    for words in ("Worker group", "Tasks of job", "Pods of job", "idle inside Ray workers", "the node's boot"):
        assert words in text
