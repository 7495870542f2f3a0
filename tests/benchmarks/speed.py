"""CPU time and peak memory of the whole `run` command:  python -m tests.benchmarks.speed [PART]...

The parts are presets, loads, trace and openb, and only on request growth and tenfold, which are slow. `openb` needs
AccaSim, and OPENB set to a folder with the pod and node lists of Alibaba's cluster-trace-gpu-v2023.
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from engine import dump_scenario, preset_names
from engine.importing.files import File, import_files
from tests.benchmarks.loads import load
from tests.benchmarks.loads import trace as trace_load
from tests.benchmarks.measuring import measure, tell

HERE = Path(__file__).parent
OPENB_FILES = ("openb_node_list_all_node.csv", "openb_pod_list_default.csv")


def command(source):
    return "-m", "engine", "run", source, "--json"


def written(folder, name, data):
    (folder / f"{name}.json").write_text(json.dumps(data))
    return command(folder / f"{name}.json")


def presets(_):
    for preset in preset_names():
        [use] = measure(command(preset), times=3)
        tell(f"run {preset}", str(use), "0.5 s", use.seconds <= 0.5)


def against_bare_simpy(folder, name, make, most):
    sizes = [written(folder, size, make(size)) for size in (0.1, 1)]
    tenth, whole, bare = measure(*sizes, [HERE / "bare_simpy.py"])
    ratio = whole.seconds / bare.seconds
    figure = f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s"
    tell(f"{name}, size 1", figure, f"{most} times, 300 MB", ratio <= most and whole.megabytes <= 300)
    tell_growth(f"{name}, size 1 against 0.1", tenth, whole)


def tell_growth(work, small, large):
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    figure = f"{time:.1f} times the time, {memory:.1f} times the memory"
    tell(work, figure, "15 times, 12 times", time <= 15 and memory <= 12)


def loads(folder):
    for kind, most in (("queues", 4.5), ("ray", 6)):
        against_bare_simpy(folder, kind, partial(load, kind), most)


def trace(folder):
    against_bare_simpy(folder, "trace", trace_load, 8)


def growth(folder):
    """The same jobs each time, so the time should hardly grow."""
    changes = {f"ten times the {what}": {what: 10} for what in ("queues", "nodes", "backlog")}
    [usual] = measure(written(folder, "usual", trace_load(0.3)))
    for name, change in (changes | {"memory of any size": {"odd_memory": True}}).items():
        [use] = measure(written(folder, "changed", trace_load(0.3, **change)))
        ratio = use.seconds / usual.seconds
        tell(f"trace, {name}", f"{use}; {ratio:.1f} times size 0.3 as it is", "3 times", ratio <= 3)


def tenfold(folder):
    for name, make in (("queues", partial(load, "queues")), ("ray", partial(load, "ray")), ("trace", trace_load)):
        tell_growth(f"{name}, size 10 against 1", *measure(*(written(folder, size, make(size)) for size in (1, 10))))


def openb(folder):
    if not (source := os.environ.get("OPENB")):
        print(f"The openb trace is left out. Set OPENB to a folder with {' and '.join(OPENB_FILES)}.")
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
    usual = {"presets": presets, "loads": loads, "trace": trace, "openb": openb}
    parts = usual | {"growth": growth, "tenfold": tenfold}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or usual:
            parts[name](Path(folder))
