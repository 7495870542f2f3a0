"""The large scenarios that the benchmarks run. Size 1 is 100,000 asks on 1,000 nodes over six hours."""

import math
import random

SPAN_SECONDS = 6 * 3600
LEAVES = [f"root.{parent}.q{index}" for parent in "ab" for index in range(5)]


def own_shapes(size=1.0, *, has_kueue):
    """A day of 10,000 jobs of their own shapes that ask for 110% of 200 nodes. Kueue has 300 queues in one tree."""
    draw, count, nodes = random.Random(1), round(10_000 * size), round(200 * size)
    paths = [f"root.org{index % 10}.team{index:04}" for index in range(round(300 * size))]
    mean_runtime, cpus = 1.1 * nodes * 64 * 86400 / (count * 3.75 * 4.5), nodes * 64 // len(paths)
    jobs = []
    for index in range(count):
        queue = paths[int(len(paths) * draw.random() ** 2)]
        job = {"name": f"j{index}", "at": draw.randrange(86400), "count": draw.choice([1, 2, 4, 8])}
        job["resources"] = {"cpu": draw.randint(1, 8), "memory": f"{draw.randint(1, 24)}Gi"}
        job["runtime"] = 1 + int(draw.expovariate(1 / mean_runtime))
        jobs.append(job | ({"queue": queue} if has_kueue else {}))
    pool = {"name": "n", "resources": {"cpu": 64, "memory": "256Gi"}, "initial": nodes}
    data = {"duration": "1d", "pools": [pool], "scheduler": {"kind": "kube-scheduler"}, "jobs": jobs}
    if has_kueue:
        queues = [{"path": path, "nominal_quota": {"cpu": cpus, "memory": f"{4 * cpus}Gi"}} for path in paths]
        data["scheduler"]["queues"] = [{"path": "root", "is_cohort": True}, *queues]
        data["admission"] = {"kind": "kueue"}
    return data


def karpenter(size=1.0):
    """5,000 pods of 200 shapes in two hours, on one NodePool that may buy any type. Above size 1 the jobs grow."""
    draw, jobs = random.Random(1), []
    for index in range(round(200 * min(size, 1))):
        job = {"name": f"j{index}", "at": draw.randrange(600), "count": max(1, round(5 * size))}
        job["resources"] = {"cpu": f"{draw.randrange(2, 80) * 50}m", "memory": f"{draw.randrange(2, 64) * 128}Mi"}
        job["runtime"] = {"distribution": "exponential", "mean": "20m"}
        jobs.append(job | {"repeat": {"every": "20m", "pattern": "random", "times": 5}})
    on_demand = {"key": "karpenter.sh/capacity-type", "values": ["on-demand"]}
    pool = {"name": "general", "boot_time": "1m", "requirements": [on_demand]}
    return {"duration": "2h", "autoscaler": {"kind": "karpenter"}, "pools": [pool], "jobs": jobs}


def trace(size=1.0, *, queues=1, nodes=1, backlog=1, odd_memory=False):
    """The jobs of `own_shapes` in 300 YuniKorn queues. `queues`, `nodes` and `backlog` multiply that one thing.

    With `odd_memory`, hardly two jobs have the same shape, and memory is as scarce as CPU.
    """
    draw, count, node_count = random.Random(1), round(10_000 * size), round(200 * size * nodes)
    paths = [f"root.org{index % 10}.team{index:04}" for index in range(round(300 * size * queues))]
    mean_runtime = (1 + 0.1 * backlog) * node_count * 64 * 86400 / (count * 3.75 * 4.5)
    jobs = []
    for index in range(count):
        job = {"name": f"j{index}", "queue": paths[int(len(paths) * draw.random() ** 2)], "at": draw.randrange(86400)}
        job["count"], job["resources"] = draw.choice([1, 2, 4, 8]), {"cpu": draw.randint(1, 8)}
        job["resources"]["memory"] = f"{draw.randint(500, 36_000)}Mi" if odd_memory else f"{draw.randint(1, 24)}Gi"
        jobs.append(job | {"runtime": 1 + int(draw.expovariate(1 / mean_runtime))})
    pool = {"name": "n", "resources": {"cpu": 64, "memory": "256Gi"}, "initial": node_count}
    guarantees = [{"path": path, "guaranteed": {"cpu": node_count * 64 // len(paths)}} for path in paths]
    return {"duration": "1d", "pools": [pool], "scheduler": {"queues": guarantees}, "jobs": jobs}


def load(kind, size=1.0):
    """`queues`: ten YuniKorn queues contend for a fixed cluster. `ray`: Ray follows a load that rises and falls."""
    draw, nodes, jobs = random.Random(0), round(1000 * size), []
    while len(jobs) < round(2000 * size):
        at = draw.uniform(0, SPAN_SECONDS)
        if kind == "ray" and draw.random() > math.sin(3 * math.pi * at / SPAN_SECONDS) ** 2:
            continue
        gpus = draw.choice((1, 1, 2, 4, 8))
        job = {"name": f"job-{len(jobs)}", "at": round(at), "count": 50, "runtime": draw.randint(300, 900)}
        job["resources"] = {"gpu": gpus, "cpu": 4 * gpus, "memory": f"{32 * gpus}Gi"}
        jobs.append(job | ({"queue": draw.choice(LEAVES)} if kind == "queues" else {}))
    pool = {"name": "gpu", "resources": {"cpu": 64, "memory": "512Gi", "gpu": 8}, "max": nodes, "price_per_hour": 30}
    if kind == "ray":
        autoscaler = {"kind": "ray", "max_workers": nodes, "idle_timeout": "1m"}
        return {"pools": [pool | {"boot_time": "2m"}], "autoscaler": autoscaler, "jobs": jobs}
    queues = [{"path": leaf, "guaranteed": {"gpu": round(600 * size)}} for leaf in LEAVES]
    return {"pools": [pool | {"min": nodes}], "scheduler": {"queues": queues}, "jobs": jobs}
