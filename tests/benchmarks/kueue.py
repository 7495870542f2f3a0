"""CPU time of Kueue's runs of jobs of their own shapes over 300 queues:  python -m tests.benchmarks.kueue [LOAD]...

Each load is run with 2,500 and with 10,000 jobs. It leaves out starting Python and reading the scenario. The loads
strict, preemption and fair take minutes, and run only if they are named.
"""

import random
import sys
import time

from engine import simulate
from engine.process import collect_garbage_seldom
from engine.scenario.checks.validation import from_data
from tests.benchmarks.measuring import tell

QUEUES = [f"root.all.org-{number % 10}.team-{number}" for number in range(300)]
PREEMPTING = {"reclaim_within_cohort": "Any", "within_cluster_queue": "LowerPriority"}
LOADS = {
    "steady": {"seconds_apart": 3.5},
    "backlog": {},
    "strict": {"queueing_strategy": "StrictFIFO"},
    "preemption": PREEMPTING,
    "fair": {"fair_sharing": True, **PREEMPTING},
}


def scenario(jobs, seconds_apart=1, fair_sharing=False, **queue):
    """The quota serves one job in about three seconds, so at one a second most of them wait."""
    draw = random.Random(0)
    return from_data(
        {
            "admission": {"kind": "kueue", "fair_sharing": fair_sharing},
            "pools": [{"name": "p", "resources": {"cpu": 64, "memory": "256Gi"}, "initial": 100}],
            "scheduler": {
                "queues": [{"path": path, "nominal_quota": {"cpu": 16, "memory": "64Gi"}, **queue} for path in QUEUES]
            },
            "jobs": [
                {"name": f"j{number}", "queue": draw.choice(QUEUES), "controller": "Job"}
                | {"at": round(number * seconds_apart, 3), "runtime": draw.randint(60, 3540)}
                | {"resources": {"cpu": draw.randint(1000, 15_000) / 1000, "memory": f"{draw.randint(1000, 30_000)}Mi"}}
                | {"workload_priority": draw.randint(1, 3), "checkpoint_every": 60}
                for number in range(jobs)
            ],
        }
    )


def seconds(load):
    start = time.process_time()
    simulate(load)
    return time.process_time() - start


if __name__ == "__main__":
    collect_garbage_seldom()
    for name in sys.argv[1:] or ("steady", "backlog"):
        small, large = (seconds(scenario(jobs, **LOADS[name])) for jobs in (2_500, 10_000))
        tell(f"Kueue, {name}", f"{large:.1f} s, {large / small:.1f} times a quarter", "6 times", large <= 6 * small)
