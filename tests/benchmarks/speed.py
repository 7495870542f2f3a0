"""CPU time and peak memory of the whole `run` command:  python -m tests.benchmarks.speed [presets|loads|trace]...

`trace` needs AccaSim, and OPENB set to a folder with the pod and node lists of Alibaba's cluster-trace-gpu-v2023.
"""

import json
import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from engine import dump_scenario, preset_names
from engine.importing.files import File, import_files
from tests.benchmarks.loads import load
from tests.benchmarks.measuring import measure, tell

HERE = Path(__file__).parent
OPENB_FILES = ("openb_node_list_all_node.csv", "openb_pod_list_default.csv")


def command(source):
    return "-m", "engine", "run", source, "--json"


def presets(_):
    for preset in preset_names():
        [use] = measure(command(preset), times=5)
        tell(f"run {preset}", str(use), "0.6 s", use.seconds <= 0.6)


def loads(folder):
    for kind in ("queues", "ray"):
        files = {size: folder / f"{kind}-{size}.json" for size in (0.1, 1, 10)}
        for size, file in files.items():
            file.write_text(json.dumps(load(kind, size)))
        tenth, whole, bare = measure(command(files[0.1]), command(files[1]), [HERE / "bare_simpy.py"], times=3)
        ratio = whole.seconds / bare.seconds
        figure = f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s"
        tell(f"{kind}, size 1", figure, "6 times, 300 MB", ratio <= 6 and whole.megabytes <= 300)
        [tenfold] = measure(command(files[10]))
        uses = {0.1: tenth, 1: whole, 10: tenfold}
        for small, large in pairwise(uses):
            time, memory = (more / less for less, more in zip(uses[small], uses[large], strict=True))
            figure = f"{time:.1f} times the time, {memory:.1f} times the memory"
            tell(f"{kind}, size {large} against {small}", figure, "15 times, 12 times", time <= 15 and memory <= 12)


def trace(folder):
    if not (source := os.environ.get("OPENB")):
        print(f"The trace is left out. Set OPENB to a folder with {' and '.join(OPENB_FILES)}.")
        return
    scenario = import_files([File(name, Path(source, name).read_bytes()) for name in OPENB_FILES]).scenario
    (folder / "openb.yaml").write_text(dump_scenario(scenario))
    (folder / "openb.json").write_text(json.dumps(for_accasim(scenario)))
    ours, theirs = measure(command(folder / "openb.yaml"), [HERE / "accasim_trace.py", folder / "openb.json"], times=3)
    ratio = theirs.seconds / ours.seconds
    tell("openb trace", f"{ours}; {ratio:.1f} times as fast as AccaSim's {theirs.seconds:.1f} s", "5 times", ratio >= 5)


def for_accasim(scenario):
    """It counts in whole numbers: here thousandths of a core or GPU, and MiB."""

    def whole(resources):
        scales = {"core": ("cpu", 1000), "mem": ("memory", 2**-20), "gpu": ("gpu", 1000)}
        return {theirs: round(resources.get(ours, 0) * scale) for theirs, (ours, scale) in scales.items()}

    pods = [
        {"job_id": number, "queued_time": int(job.at), "duration": int(job.runtime)}
        | {"expected_duration": int(job.runtime), "requested_nodes": 1, "requested_resources": whole(job.resources)}
        for number, job in enumerate(sorted(scenario.jobs, key=lambda job: job.at))
    ]
    groups = {f"g{number}": whole(pool.resources) for number, pool in enumerate(scenario.pools)}
    counts = {f"g{number}": pool.initial_nodes for number, pool in enumerate(scenario.pools)}
    return {"groups": groups, "counts": counts, "pods": pods}


if __name__ == "__main__":
    parts = {"presets": presets, "loads": loads, "trace": trace}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
