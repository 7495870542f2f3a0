"""Seeded scenarios in which many workloads of different sizes wait in one tree of cohorts, or in two."""

import random

from engine.scenario.checks.validation import from_data

PATHS = ["org.a", "org.b", "org.c", "org.lab.x", "org.lab.y", "org.shop.x", "org.shop.y", "org.shop.z"]
PREEMPTION = [
    {},
    {"within_cluster_queue": "LowerPriority"},
    {"reclaim_within_cohort": "Any", "within_cluster_queue": "LowerPriority"},
    {"reclaim_within_cohort": "Any"},
    {"reclaim_within_cohort": "LowerPriority", "within_cluster_queue": "LowerOrNewerEqualPriority"},
    {"reclaim_within_cohort": "Any", "borrow_within_cohort": "LowerPriority"},
]
KINDS = [{}, {}, {}, {"completions": 4}, {"repeat": {"every": 15, "times": 2}}, {"on_preempt": "drop"}]


def crowd(seed, jobs=30):
    draw = random.Random(seed)

    def rarely(value):
        return value if draw.random() < 0.2 else {}

    policies = draw.choice([PREEMPTION, PREEMPTION[:1], draw.sample(PREEMPTION, 2)])
    names, has_gpus = draw.choice([["p"], ["p"], ["p", "q"]]), draw.random() < 0.3
    paths = [f"root.{path}" for path in (*PATHS, *rarely(["alone", "other.a", "other.b"]))]

    def quota(name, **amounts):
        flavor, first = {"name": name, "nominal_quota": amounts}, next(iter(amounts))
        return flavor | rarely({"borrowing_limit": {first: 2}}) | rarely({"lending_limit": {first: amounts[first] / 2}})

    def queue(path):
        flavors = [quota(name, cpu=draw.randint(0, 6), memory=f"{draw.randint(2, 8)}Gi") for name in names]
        flavors += [quota(name, gpu=draw.randint(0, 2)) for name in ("g", "h")[: has_gpus * draw.randint(1, 2)]]
        if path == "root.alone":
            flavors = [{"name": each["name"], "nominal_quota": each["nominal_quota"]} for each in flavors]
        settings = {"path": path, "flavors": flavors} | draw.choice(policies) | rarely({"weight": draw.choice([0, 3])})
        settings |= rarely({"when_can_borrow": "TryNextFlavor"}) | rarely({"when_can_preempt": "MayStopSearch"})
        return settings | rarely({"queueing_strategy": "StrictFIFO"})

    def job(number):
        resources = {"cpu": draw.randint(1, 4), "memory": f"{draw.randint(1, 4)}Gi"}
        resources |= {"gpu": 1} if has_gpus and draw.random() < 0.5 else {}
        kind = draw.choice(KINDS)
        return (
            {"name": f"j{number}", "queue": draw.choice(paths), "at": draw.randrange(40), "count": draw.randint(1, 3)}
            | {"resources": resources, "runtime": draw.randint(10, 60), "workload_priority": draw.randint(0, 1)}
            | ({} if "on_preempt" in kind else {"controller": "Job"})
            | kind
            | rarely({"label_selector": {"kind": draw.choice("pq")}})
        )

    drawn = [job(number) for number in range(jobs)]
    for first, second in zip(drawn[:4:2], drawn[1:4:2], strict=True):
        first |= {"application": f"with-{first['name']}", "repeat": None}
        second |= {key: first[key] for key in ("application", "queue", "repeat")}
    cohort = {"path": "root.org.lab", "flavors": [quota("p", cpu=draw.randint(0, 4), memory="2Gi")]}
    flavors = [{"name": name, "node_labels": {"kind": name}} for name in "pq"] + [{"name": "g"}, {"name": "h"}]
    hold = {"do": "set_queue", "queue": paths[0]}
    return from_data(
        {
            "duration": 150,
            "admission": {"kind": "kueue", "flavors": flavors, "fair_sharing": draw.random() < 0.4}
            | rarely(rarely({"block_admission": True})),
            "pools": [
                {"name": name, "labels": {"kind": name}, "initial": 1}
                | {"resources": {"cpu": 200, "memory": "400Gi", "gpu": 50}}
                for name in "pq"
            ],
            "scheduler": {"queues": [cohort, *map(queue, paths)]},
            "jobs": drawn,
            "actions": [hold | {"at": 20, "stop_policy": "Hold"}, hold | {"at": 50, "stop_policy": "None"}][: seed % 3],
        }
    )
