"""What the sweep command writes and prints can be trusted, and destroys nothing."""

import json
import os
import re
import resource
import shlex
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine.cli import app
from tests.analysis.sweeps.support import RANDOM_WAVES, WAVES

ROOT = Path(__file__).parents[2]
SWEEP = ("sweep", "waves.yaml", "--vary", "autoscaler.idle_timeout=10s,1m,2m", "--workers", "1")
IGNORED = "Pod anti-affinity was left out."


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("waves.yaml").write_text(WAVES)


def invoke(*arguments):
    return CliRunner().invoke(app, arguments)


def with_room_for(size, *arguments):
    return subprocess.run(
        [sys.executable, "-B", "-m", "engine", *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


def test_when_room_runs_out_the_results_stay_whole_and_go_on_and_the_old_table_is_kept():
    invoke(*SWEEP, "-o", "whole", "--csv", "runs.csv")
    lines, table = Path("whole").read_bytes().splitlines(keepends=True), Path("runs.csv").read_bytes()
    stopped = with_room_for(len(b"".join(lines[:3])) + 100, *SWEEP, "-o", "kept")
    assert (stopped.returncode, Path("kept").read_bytes()) == (2, b"".join(lines[:3]))
    for words in ("kept could not be written: File too large", "Stopped after 2 of 4 runs"):
        assert words in stopped.stderr
    assert invoke("sweep", "kept", "--workers", "1").exit_code == 0
    assert Path("kept").read_bytes() == b"".join(lines)

    failed = with_room_for(100, "sweep", "kept", "--csv", "runs.csv", "--json")
    assert (failed.returncode, Path("runs.csv").read_bytes()) == (2, table)
    assert json.loads(failed.stdout)["finished"]
    assert sorted(path.name for path in Path().iterdir()) == ["kept", "runs.csv", "waves.yaml", "whole"]


@pytest.mark.parametrize("flag", ["-o", "--csv", "--report"])
def test_a_file_of_another_kind_is_replaced_only_by_force_and_an_input_never(flag):
    Path("mine").write_text(mine := "<!doctype html><title>My notes</title>")
    os.link("waves.yaml", "same.yaml")
    assert [invoke(*SWEEP, flag, *rest).exit_code for rest in (["mine"], ["same.yaml", "--force"])] == [2, 2]
    assert (Path("mine").read_text(), Path("waves.yaml").read_text()) == (mine, WAVES)
    assert [invoke(*SWEEP, flag, *rest).exit_code for rest in (["mine", "--force"], ["mine"])] == [0, 0]
    assert Path("mine").read_text("utf-8") != mine


def test_two_outputs_cannot_share_a_file_and_a_refusal_leaves_no_empty_file():
    assert invoke(*SWEEP, "-o", "out", "--csv", "./out").exit_code == 2
    assert invoke(*SWEEP, "--csv", "runs.csv", "--against", "wiat").exit_code == 2
    assert [path.name for path in Path().iterdir()] == ["waves.yaml"]


def test_force_does_not_throw_away_the_runs_of_the_same_sweep():
    invoke(*SWEEP, "-o", "kept")
    assert invoke(*SWEEP, "-o", "kept", "--force").stderr == ""


def test_the_options_that_it_prints_give_the_run_that_it_describes():
    Path("waves.yaml").write_text(RANDOM_WAVES)
    options = (*SWEEP, "--set", "jobs[wave].count=9", "--target", "lowest cost with p95 wait under 1h")
    printed, run = invoke(*options).stdout, json.loads(invoke(*options, "--json").stdout)["recommendation"]["run"]
    flags = shlex.split(printed.partition("To use it:")[2].splitlines()[0])
    summary = json.loads(invoke("run", "waves.yaml", *flags, "--json").stdout)["summary"]
    assert {"cost": summary["cost"], "wait_p95": summary["wait_p95"]} == run["figures"]
    assert f"seed={run['seed']}" in flags
    assert f"cost is ${summary['cost']:.2f}" in " ".join(printed.split())


def test_what_the_import_ignored_stands_beside_every_recommendation_and_comparison():
    Path("waves.yaml").write_text(f"{WAVES}ignored: ['{IGNORED}']")
    sweep, compare = (*SWEEP, "--target", "lowest cost"), ("waves.yaml", "--with", "duration=1h")
    invoke("report", *compare, "-o", "compared.html")
    for command in ((*sweep, "--report", "swept.html"), ("compare", *compare)):
        assert IGNORED in " ".join(invoke(*command).stdout.split())
        assert IGNORED in json.loads(invoke(*command, "--json").stdout)["caveats"][0]
    for report in ("compared.html", "swept.html"):
        assert Path(report).read_text("utf-8").count(IGNORED) == 1


def test_reports_leave_out_the_imported_labels_that_no_run_uses():
    labelled = WAVES.replace("max: 4,", "max: 4, labels: {owner-email: kim@example.com},")
    Path("waves.yaml").write_text(f"{labelled}imported_labels: [owner-email]")
    invoke(*SWEEP, "--report", "swept.html")
    invoke("report", "waves.yaml", "--with", "pools[cpu].labels.owner-email=lee@example.com", "-o", "compared.html")
    for report in ("swept.html", "compared.html"):
        html = Path(report).read_text("utf-8")
        files = [b64decode(each).decode() for each in re.findall(r"data:text/\w+;base64,([^\"]+)", html)]
        assert any("idle_timeout" in each for each in files)
        assert not any("@example.com" in each for each in (html, *files))


def test_a_sweep_stored_in_format_1_gives_a_report():
    Path("old").write_bytes(stored := (ROOT / "tests/analysis/sweeps/format-1.jsonl").read_bytes())
    assert invoke("sweep", "old", "--report", "old.html").exit_code == 0
    assert "<h2>Recommended: " in Path("old.html").read_text("utf-8")
    assert Path("old").read_bytes() == stored
