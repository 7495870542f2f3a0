"""100,000 tasks in 10 Ray clusters, through Kueue and Karpenter:  python -m tests.benchmarks.stack

It takes the CPU time and peak memory of the whole command.
"""

import json
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import measure, tell
from tests.benchmarks.speed import HERE, command

CLUSTERS, BURSTS, TASKS_IN_BURST = 10, 50, 200


def ray_cluster(name):
    """Bursts over six hours, far enough apart for its workers to come and go."""
    runtime = {"distribution": "lognormal", "mean": "2m"}
    repeat = {"every": "7m", "pattern": "random", "times": BURSTS}
    tasks = {"name": f"{name}-work", "count": TASKS_IN_BURST, "runtime": runtime, "repeat": repeat}
    return {"name": name, "autoscaler": {"head": {"cpu": 0}}, "pools": [{"name": "cpu", "max": 40}], "jobs": [tasks]}


def pods(name):
    shared = {"queue": f"root.org.{name}", "elastic": True, "startup_time": "30s", "grace_period": "30s"}
    return [
        {"name": f"{name}-head", "resources": {"cpu": 1, "memory": "4Gi"}, "do_not_disrupt": True, **shared},
        {"name": f"{name}-cpu", "resources": {"cpu": 7, "memory": "16Gi"}, **shared},
    ]


def load():
    names = [f"team{number}" for number in range(CLUSTERS)]
    queues = [{"path": f"root.org.{name}", "nominal_quota": {"cpu": 200, "memory": "1Ti"}} for name in names]
    node_pool = {"name": "default", "machine_type": "m5.4xlarge", "boot_time": "1m", "consolidate_after": "2m"}
    return {
        "admission": {"kind": "kueue"},
        "scheduler": {"queues": queues},
        "autoscaler": {"kind": "karpenter"},
        "pools": [node_pool | {"consolidation_policy": "WhenEmpty"}],
        "ray_clusters": list(map(ray_cluster, names)),
        "jobs": [job for name in names for job in pods(name)],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stack.json")
        file.write_text(json.dumps(load()))
        bare, whole = measure([HERE / "bare_simpy.py"], command(file))
    summary = json.loads(whole.output)["summary"]
    assert summary["completed"] == CLUSTERS * BURSTS * TASKS_IN_BURST, summary
    ratio = whole.seconds / bare.seconds
    figure = f"{whole}; {ratio:.1f} times bare SimPy's {bare.seconds:.2f} s"
    tell("100,000 tasks in 10 Ray clusters", figure, "8 times, 400 MB", ratio <= 8 and whole.megabytes <= 400)
