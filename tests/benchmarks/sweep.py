"""A 100-run sweep of the three-teams preset, on one core and on two:  python -m tests.benchmarks.sweep"""

import json
import subprocess
import sys
import time

from engine.analysis.sweeps.running import usable_cores

COMMAND = [sys.executable, "-m", "engine", "sweep", "three-teams", "--json"]
GRID = ["--vary", "pools[large].max=5..14", "--vary", "autoscaler.scale_down_unneeded_time=2m..20m:2m"]
LEAST_SPEED_UP = 1.6
MOST_SECONDS = 60
TRIES = 3


def measure(workers):
    """The wall time of the whole command, and its runs."""
    started = time.perf_counter()
    done = subprocess.run([*COMMAND, *GRID, "--workers", str(workers)], capture_output=True, check=True)
    return time.perf_counter() - started, json.loads(done.stdout)["runs"]


if __name__ == "__main__":
    if usable_cores() < 2:
        sys.exit("This needs two cores.")
    tries = [(measure(1), measure(2)) for _ in range(TRIES)]
    for (_, alone), (_, pooled) in tries:
        if alone != pooled or sum(run["summary"] is not None for run in alone) != 100:
            sys.exit("The two did not give the same 100 runs.")
    one, two = (min(seconds for seconds, _ in each) for each in zip(*tries, strict=True))
    print(f"100 runs, best of {TRIES}: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f} times as fast")
    if one / two < LEAST_SPEED_UP or two > MOST_SECONDS:
        sys.exit(f"The target is {LEAST_SPEED_UP} times as fast, and within {MOST_SECONDS} s.")
