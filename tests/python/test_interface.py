"""Python gives what the commands give."""

import json
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import engine
from engine import ScenarioError, backtest, compare, export, import_files, load_scenario, simulate, sweep
from engine.cli import app

ROOT = Path(__file__).parents[2]
COLUMNS = {"arrival": "Submitted", "runtime": "Minutes:m", "queue": "Team", "gpu": "GPUs"}


@pytest.fixture(autouse=True)
def _among_the_examples(monkeypatch):
    monkeypatch.chdir(ROOT / "docs/examples")


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def data_of(*words):
    return json.loads(command(*words, "--json").stdout)


def words(text):
    return str(text).split()


def test_a_dict_may_hold_numpys_values_and_timedeltas_and_is_left_unchanged():
    job = {"name": "a", "count": np.int64(2), "runtime": timedelta(minutes=2), "at": np.timedelta64(5 * 10**9, "ns")}
    data = {"pools": ({"name": "p", "resources": {"cpu": np.float32(2)}, "max": 1},), "jobs": [job]}
    typed = "{pools: [{name: p, resources: {cpu: 2}, max: 3}], jobs: [{name: a, count: 2, runtime: 2m, at: 5s}]}"
    assert load_scenario(data, {"pools[p].max": np.int64(3)}) == engine.parse_scenario(typed)
    assert data["pools"][0]["max"] == 1
    with pytest.raises(ScenarioError) as refusal:
        load_scenario(data | {"jobs": [job | {"count": -1}]})
    assert [each.path for each in refusal.value.problems] == ["jobs[a].count"]


def test_an_import_gives_the_commands_scenario_and_report():
    options = [word for pair in COLUMNS.items() for word in ("--column", "=".join(pair))]
    imported = import_files("team-queues.yaml", Path("trace.csv"), columns=COLUMNS)
    done = command("import", "team-queues.yaml", "trace.csv", *options)
    assert (engine.dump_scenario(imported), words(imported)) == (done.stdout, words(done.stderr))
    assert all(line in str(imported) for lines in imported.notes.values() for line in lines)


def test_a_runs_notes_name_the_stand_ins_once():
    assert sum("stand-ins" in each for each in simulate(import_files("kueue-queues.yaml")).notes) == 1


def test_a_dataframe_is_imported_as_its_csv_file_is():
    trace = pd.read_csv("trace.csv", parse_dates=["Submitted"], index_col="Job")
    trace["Minutes"] = pd.to_timedelta(trace["Minutes"], unit="min")
    from_frame = import_files(trace, columns=COLUMNS | {"runtime": "Minutes", "name": "Job"})
    assert from_frame.scenario.jobs == import_files("trace.csv", columns=COLUMNS | {"name": "Job"}).scenario.jobs


@pytest.mark.parametrize(
    ("call", "line"),
    [
        (lambda: import_files("missing.yaml"), "import missing.yaml"),
        (lambda: backtest("gpu-pool.yaml"), "backtest gpu-pool.yaml"),
        (lambda: simulate("first.yaml").why(job="trainin"), "why first.yaml --job trainin"),
        (lambda: simulate("first.yaml").why(job="training", at="2h"), "why first.yaml --job training --at 2h"),
        (lambda: sweep("first.yaml", {"pools[cpu].max": [1]}), "sweep first.yaml --vary pools[cpu].max=1"),
    ],
)
def test_a_refusal_has_the_commands_words(call, line):
    with pytest.raises(ScenarioError) as refusal:
        call()
    assert str(refusal.value) in command(*line.split()).stderr


def test_a_run_and_its_answers_are_the_commands():
    run = simulate("first.yaml")
    answer = run.why(job="inference", at="10m")
    assert words(run) == words(command("run", "first.yaml").stdout)
    assert answer.to_data() == data_of("why", "first.yaml", "--job", "inference", "--at", "10m")
    assert run.why(events=True, at=300).to_data() == data_of("why", "first.yaml", "--events", "--at", "5m")
    assert simulate(engine.with_settings(run, answer.fixes[0].set)).snapshot("10m")["jobs"]["inference"]["running"]
    assert export(run, "asks").text.splitlines() == command("export", "first.yaml", "--to", "asks").stdout.splitlines()


def test_a_question_about_a_time_after_a_run_has_settled_is_answered_for_that_time():
    run = simulate(load_scenario("first.yaml", {"duration": None, "expect": []}))
    assert run.why(pool="gpu", at=run.duration + 600, fixes=False).to_data()["time"] == run.duration + 600


def test_a_comparison_is_the_commands_and_uses_a_run_that_it_is_given():
    run = simulate("first.yaml")
    both = compare(run, engine.with_settings(run, {"pools[gpu].max": 3}))
    assert both.to_data() == data_of("compare", "first.yaml", "--with", "pools[gpu].max=3")
    assert words(both) == words(command("compare", "first.yaml", "--with", "pools[gpu].max=3").stdout)
    assert both.runs[0] is run
    assert both.table().loc["cost"].tolist() == [each.summary()["cost"] for each in both.runs]
    assert both.table("queue-waits").loc["root.serving", "wait_max"].is_monotonic_decreasing
    assert compare(run, switch="kueue").runs[1].scenario.admission.kind == "kueue"


def test_a_backtest_is_the_commands():
    tested = backtest("started.csv", "gpu-pool.yaml", nodes="node-counts.csv")
    assert tested.to_data() == data_of("backtest", "started.csv", "gpu-pool.yaml", "--nodes", "node-counts.csv")
    assert tested.table().loc["wait_p95", "observed"] == tested.to_data()["figures"]["wait_p95"]["observed"]
    assert {trace.name for trace in tested.chart().data} == {"Observed", "Simulated"}


def test_an_export_changes_only_what_was_tuned_and_replaces_no_other_file(tmp_path):
    tuned = load_scenario("three-teams", {"scheduler.queues[root.research].guaranteed.gpu": 20})
    export(tuned, original="team-queues.yaml", output=tmp_path / "new.yaml")
    assert (tmp_path / "new.yaml").read_text() == Path("team-queues.yaml").read_text().replace(": 24}", ": 20}")
    (notes := tmp_path / "notes.txt").write_text("mine")
    for write in (lambda: export(tuned, output=notes), lambda: simulate("first.yaml").report(notes)):
        with pytest.raises(ScenarioError):
            write()
    assert notes.read_text() == "mine"


UNGUARDED = """
import multiprocessing, sys
import numpy as np
from engine import sweep

multiprocessing.set_start_method("spawn")
print("began")
vary = {"pools[gpu].max": np.arange(2, 5)}
sweep("docs/examples/first.yaml", vary, target=sys.argv[1], workers=2, output=sys.argv[2])
"""


def test_a_sweep_in_a_script_with_no_guard_is_the_commands_and_opens_again(tmp_path):
    target, stored = "lowest cost with p95 wait under 5m", tmp_path / "runs.jsonl"
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    printed = subprocess.check_output([sys.executable, script, target, stored], cwd=ROOT, env={"PYTHONPATH": str(ROOT)})
    swept = sweep(stored)
    assert printed.split() == [b"began"]
    options = "--vary", "pools[gpu].max=2,3,4", "--target", target, "--workers", 1
    assert swept.to_data() == data_of("sweep", "first.yaml", *options)
    assert swept.recommended == {"pools[gpu].max": 3}
    assert swept.table()["pools[gpu].max"].dropna().tolist() == [2, 3, 4]
    assert all(swept.chart(name).layout.title.text for name in ("trade-off", "cost", "wait"))


@pytest.mark.parametrize("name", ["overview", "nodes", "use", "pending", "reasons", "tasks", "pods", "wait", "cost"])
def test_a_chart_has_a_title_and_something_to_show(name):
    figure = simulate("kuberay-cold-start").chart(name)
    assert load_scenario("kuberay-cold-start").name in figure.layout.title.text
    assert figure.data


def test_names_stay_text_in_a_notebook():
    run = simulate(load_scenario("first.yaml", {"name": "</script><img src=x>"}))
    for shown in (run, compare(run, run)):
        assert "<img" not in shown._repr_html_()
        assert "&lt;img src=x&gt;" in shown._repr_html_()
