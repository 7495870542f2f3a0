from collections import Counter

from engine.scenario.checks.validation import from_data
from engine.simulation.events import AskPlaced
from tests.support import events_of, run_checked


def pool(name="n", nodes=1, **resources):
    return {"name": name, "initial": nodes, "resources": resources or {"cpu": 4}}


def job(name, count=1, resources=None, **fields):
    return {"name": name, "count": count, "resources": resources or {"cpu": 1}, **fields}


def run(pools, jobs, **more):
    return run_checked(from_data({"scheduler": {"kind": "ray"}, "pools": pools, "jobs": jobs, **more}))


def nodes_of(result, name):
    return [event.node for event in events_of(result, AskPlaced, job=name)]


def layout(result, name):
    return dict(Counter(nodes_of(result, name)))


def starts(result, name):
    return [event.time / 1000 for event in events_of(result, AskPlaced, job=name)]
