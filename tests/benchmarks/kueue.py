"""CPU time of Kueue's runs of jobs of their own shapes over 300 queues:  python -m tests.benchmarks.kueue [LOAD]...

Each load is run at two sizes, up to its last arrival. It leaves out starting Python and reading the scenario. With
preemption the jobs are admitted more often the more of them wait, so the time is given for each admission. The loads
strict and fair run only if they are named.
"""

import random
import sys
import time

from engine import simulate
from engine.process import collect_garbage_seldom
from engine.scenario.checks.validation import from_data
from engine.simulation.events import WorkloadAdmitted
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
SIZES = {"preemption": (1_500, 4_500), "fair": (900, 1_200)}
"""The quota is used up after about 600 jobs."""


def scenario(jobs, seconds_apart=1, fair_sharing=False, **queue):
    """The quota serves one job in about three seconds, so at one a second most of them wait."""
    draw = random.Random(0)
    return from_data(
        {
            "duration": jobs * seconds_apart,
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


def milliseconds_and_admissions(load):
    start = time.process_time()
    events = simulate(load).events
    seconds, admissions = time.process_time() - start, sum(isinstance(each, WorkloadAdmitted) for each in events)
    return 1000 * seconds / admissions, admissions


if __name__ == "__main__":
    collect_garbage_seldom()
    for name in sys.argv[1:] or ("steady", "backlog", "preemption"):
        few, many = SIZES.get(name, (2_500, 10_000))
        small, _ = milliseconds_and_admissions(scenario(few, **LOADS[name]))
        large, admissions = milliseconds_and_admissions(scenario(many, **LOADS[name]))
        figure = f"{large:.1f} ms for each of {admissions:,}; {large / small:.1f} times that of {few:,} jobs"
        tell(f"Kueue, {name}: admissions of {many:,} jobs", figure, "1.5 times", large <= 1.5 * small)
