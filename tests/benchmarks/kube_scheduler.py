"""CPU time of kube-scheduler's runs of 10,000 pods on 1,000 nodes:  python -m tests.benchmarks.kube_scheduler [LOAD]...

It leaves out starting Python and reading the scenario.
"""

import random
import sys
import time

from engine import simulate
from engine.process import collect_garbage_seldom
from engine.scenario.checks.validation import from_data
from tests.benchmarks.measuring import tell

PODS = 10_000
SMALL = {"cpu": 1, "memory": "2Gi"}


def workloads(count, **fields):
    return [{"name": f"w{number}", "count": PODS // count, "resources": SMALL, **fields} for number in range(count)]


def own_shapes(span, priorities=1):
    """They run for half an hour on average, so over a short span thousands of them wait."""
    draw = random.Random(0).randint
    return [
        {"name": f"j{number}", "at": draw(0, span * 1000) / 1000, "runtime": draw(60, 3540)}
        | {"resources": {"cpu": draw(1000, 15_000) / 1000, "memory": f"{draw(1000, 30_000)}Mi"}}
        | {"priority": draw(1, priorities), "grace_period": 30, "on_preempt": "drop"}
        for number in range(PODS)
    ]


LOADS = {
    "plain": lambda: workloads(1),
    "deployments": lambda: workloads(20, controller="Deployment"),
    "spread": lambda: workloads(20, topology_spread=[{}], pod_anti_affinity=[{}]),
    "preemption": lambda: [
        {"name": "low", "count": 8000, "resources": {"cpu": 2}, "grace_period": 30},
        {"name": "high", "count": 2000, "resources": {"cpu": 4}, "priority": 1, "at": 60},
    ],
    "shapes": lambda: own_shapes(36_000),
    "backlog": lambda: own_shapes(600),
    "backlog-priorities": lambda: own_shapes(600, 3),
}

if __name__ == "__main__":
    collect_garbage_seldom()
    pool = {"name": "p", "resources": {"cpu": 16, "memory": "64Gi"}, "initial": 1000, "zones": ["a", "b", "c"]}
    for name in sys.argv[1:] or LOADS:
        scenario = from_data({"scheduler": {"kind": "kube-scheduler"}, "pools": [pool], "jobs": LOADS[name]()})
        start = time.process_time()
        simulate(scenario)
        seconds = time.process_time() - start
        tell(f"kube-scheduler, {name}", f"{seconds:.1f} s", "10 s", seconds <= 10)
