import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
# Ray hands the driver's folder and its script's to the workers. Started like this, neither is the checkout.
COMMAND = [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r}); from engine.cli import main; main()"]
SWEEP = ["sweep", "four-teams", "--json", "--seeds", "2", "--target", "lowest cost with p95 wait under 2h"]
GRID = ["--vary", "pools[gpu].consolidate_after=1m,10m", "--vary", "pools[gpu].limits.gpu=-1,64"]


def sweep(folder, *options):
    done = subprocess.run([*COMMAND, *SWEEP, *GRID, *options], cwd=folder, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def busy_workers():
    """Of the cluster that this process started."""
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            found += [process] * "".join(process.cmdline()).startswith("ray::work")
        except psutil.Error:
            continue
    return found


def test_one_process_the_pool_and_a_ray_cluster_give_identical_rows(ray_address, tmp_path):
    assert subprocess.run([sys.executable, "-c", "import engine"], cwd=tmp_path, capture_output=True).returncode
    ways = {"alone": ["--workers", "1"], "pool": ["--workers", "2"], "ray": ["--ray-address", ray_address]}
    printed = {way: sweep(tmp_path, *options, "-o", way) for way, options in ways.items()}
    stored = {way: sorted((tmp_path / way).read_text().splitlines()) for way in ways}
    assert printed["alone"] == printed["pool"] == printed["ray"]
    assert stored["alone"] == stored["pool"] == stored["ray"]
    assert [run["summary"] is None for run in printed["ray"]["runs"]] == [True, True, False, False] * 2
    assert printed["ray"]["recommendation"]["state"] == "confirmed"


def test_an_interrupted_sweep_keeps_its_rows_and_leaves_no_work_on_the_cluster(ray_address, tmp_path):
    options = ["--vary", "jobs[ray-tuning].count=1,100000", "--ray-address", ray_address, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
    with subprocess.Popen([*COMMAND, "sweep", "four-teams", *options], cwd=tmp_path, **pipes) as driver:
        try:
            next(line for line in driver.stderr if line.startswith("[2/3]"))
            deadline = time.monotonic() + 60
            while not (workers := busy_workers()) and time.monotonic() < deadline:
                time.sleep(0.1)
            driver.send_signal(signal.SIGINT)
            printed, _ = driver.communicate(timeout=60)
        finally:
            driver.kill()
    assert driver.returncode == 130
    assert [run["set"] for run in json.loads(printed)["runs"]] == [{"jobs[ray-tuning].count": 1}]
    assert workers
    assert psutil.wait_procs(workers, timeout=30)[1] == []
