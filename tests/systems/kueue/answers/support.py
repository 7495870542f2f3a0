"""One cohort on one node of 16 GPUs, unless a test says otherwise."""

from engine import simulate
from engine.scenario.checks.validation import from_data

NODE = {"name": "p", "resources": {"gpu": 16}, "initial": 1}
MODELS = {
    "flavors": [{"name": name, "node_labels": {"model": name}} for name in ("a100", "t4")],
    "pools": [{**NODE, "name": name, "labels": {"model": name}} for name in ("a100", "t4")],
}


def queue(name, gpus=4, **fields):
    return {"path": name if name.startswith("root") else f"root.all.{name}", "nominal_quota": {"gpu": gpus}, **fields}


def by_flavor(name, fields=(), **gpus):
    flavors = [{"name": flavor, "nominal_quota": {"gpu": amount}} for flavor, amount in gpus.items()]
    return {"path": f"root.all.{name}", "flavors": flavors, **dict(fields)}


def job(name, path, count, at=0, **fields):
    path = path if path.startswith("root") else f"root.all.{path}"
    return {
        "name": name,
        "queue": path,
        "controller": "Job",
        "count": count,
        "at": at,
        "resources": {"gpu": 1},
    } | fields


def scenario_of(queues, jobs, pools=(NODE,), actions=(), autoscaler=None, **admission):
    data = {"duration": "10m", "pools": list(pools), "jobs": jobs, "actions": list(actions), "autoscaler": autoscaler}
    return from_data(data | {"admission": {"kind": "kueue", **admission}, "scheduler": {"queues": queues}})


def run_of(*arguments, **fields):
    return simulate(scenario_of(*arguments, **fields))


def lent_out(a=(), b=(), owner=(), borrower=(), **fields):
    """Queue b borrows all of a's quota, and then job j of a arrives."""
    queues = [queue("a") | dict(a), queue("b") | dict(b)]
    return {
        "queues": queues,
        "jobs": [job("borrower", "b", 8) | dict(borrower), job("j", "a", 3, 10) | dict(owner)],
    } | fields
