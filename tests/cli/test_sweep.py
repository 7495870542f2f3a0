import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import psutil
import pytest
from typer.testing import CliRunner

from engine.cli import app
from tests.analysis.sweeps.support import GANGS, WAVES
from tests.support import Mentions

ROOT = Path(__file__).parents[2]
SIZES = ("--vary", "pools[cpu].max=1,2")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("waves.yaml").write_text(WAVES)
    Path("gangs.yaml").write_text(GANGS)


def sweep(*arguments):
    return CliRunner().invoke(app, ["sweep", *arguments, *["--workers", "1"] * ("--ray-address" not in arguments)])


def test_the_json_has_a_run_for_each_combination_with_the_summary_that_run_gives():
    vary = ["--vary", "autoscaler.idle_timeout=1m,90", *SIZES]
    runs = json.loads(sweep("waves.yaml", *vary, "--set", "jobs[wave].count=9", "--json").stdout)["runs"]
    assert [tuple(run["set"].values()) for run in runs] == [("1m", 1), ("1m", 2), (90, 1), (90, 2)]
    sets = ["--set=autoscaler.idle_timeout=90", "--set=pools[cpu].max=2", "--set=jobs[wave].count=9"]
    single = CliRunner().invoke(app, ["run", "waves.yaml", *sets, "--json"])
    assert runs[-1]["summary"] == json.loads(single.stdout)["summary"]


def test_people_get_the_table_the_work_not_done_and_the_recommendation():
    result = sweep("gangs.yaml", "--vary", "scheduler.queues[root.b].max.cpu=-1,8,12", "--target", "lowest cost")
    assert result.exit_code == 0
    for text in ("12 rejected", "does less work", "Recommended: keep the current settings.", "could not be run"):
        assert text in result.stdout
    assert "--set 'scheduler.queues[root.b].max.cpu=12'" in result.stdout
    assert "[4/4] root.b: max (CPU) = 12 -> cost $" in result.stderr


def test_a_stored_sweep_goes_on_from_where_it_was_cut_off():
    whole = sweep("waves.yaml", *SIZES, "--target", "lowest cost", "-o", "kept", "--json")
    complete = Path("kept").read_text()
    for again in (["kept"], ["waves.yaml", *SIZES, "--target", "lowest cost", "-o", "kept"]):
        Path("kept").write_text("".join(complete.splitlines(keepends=True)[:4])[:-50])
        resumed = sweep(*again, "--json")
        assert resumed.stderr.startswith("[3/3]")
        assert (resumed.stdout, Path("kept").read_text()) == (whole.stdout, complete)
    assert sweep("kept", "--csv", "runs.csv").stderr == ""
    assert len(Path("runs.csv").read_text().splitlines()) == len(complete.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to sweep"),
        (["--vary", "pools[cpu].max=1..1000000000"], "at most 20,000"),
        ([*SIZES, "--against", "wiat"], "--against"),
        ([*SIZES, "-o", "gangs.yaml"], "holds something other than this sweep"),
        ([*SIZES, "-o", "missing/kept"], "could not be written"),
        ([*SIZES, "--csv", "missing/runs.csv"], "could not be written"),
        ([*SIZES, "-o", "kept", "--csv", "waves.yaml"], "would overwrite"),
    ],
)
def test_bad_input_is_refused_before_any_run_and_no_file_is_lost(arguments, message):
    result = sweep("waves.yaml", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert "[1/" not in result.stderr
    assert (Path("waves.yaml").read_text(), Path("gangs.yaml").read_text()) == (WAVES, GANGS)


def test_a_missing_ray_or_a_dead_address_is_refused_with_the_remedy(monkeypatch):
    def refusal(address):
        result = sweep("waves.yaml", *SIZES, "--ray-address", address)
        assert result.exit_code == 2
        return result.stderr

    monkeypatch.setitem(sys.modules, "ray", None)
    assert "scalescope[ray]" in refusal("auto")
    monkeypatch.setitem(sys.modules, "ray", ModuleType("ray"))
    assert "is not a Ray address" in refusal("local")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Nothing answers" in refusal(f"127.0.0.1:{deaf.getsockname()[1]}")


@contextmanager
def sweep_in_mid_run():
    """Three short runs are over, and both workers are in runs that take many seconds."""
    options = ["--vary", "jobs[wave].count=1,2,600000,600001", "--workers", "2", "-o", "kept", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "engine", "sweep", "waves.yaml", *options],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
    ) as process:
        try:
            next(line for line in process.stderr if line.startswith("[3/5]"))
            workers = psutil.Process(process.pid).children(recursive=True)
            assert len(workers) >= 2
            yield process, workers
        finally:
            process.kill()
    alive = psutil.wait_procs(workers, timeout=10)[1]
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert len(Path("kept").read_text().splitlines()) == 4


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupted_sweep_prints_what_it_has_and_leaves_no_process(send, number):
    with sweep_in_mid_run() as (process, _):
        send(process.pid, number)
        printed, notes = process.communicate(timeout=30)
    assert process.returncode == 130
    assert [run["summary"]["completed"] for run in json.loads(printed)["runs"]] == [3, 6]
    assert notes == Mentions("3 of 5 runs", "scalescope sweep kept")
    assert notes.count("\n") == 1


def test_a_sweep_that_is_killed_outright_keeps_its_file_and_leaves_no_process():
    with sweep_in_mid_run() as (process, _):
        process.kill()
        assert process.communicate(timeout=30) == ("", "")


def test_a_worker_that_is_killed_ends_the_sweep_with_what_it_has():
    with sweep_in_mid_run() as (process, workers):
        workers[-1].kill()
        printed, notes = process.communicate(timeout=30)
    assert (process.returncode, json.loads(printed)["finished"]) == (2, False)
    assert notes == Mentions("worker", "killed", "3 of 5 runs")
