from collections import Counter

from engine.scenario.checks.validation import from_data
from engine.simulation.causes import AtStart
from engine.simulation.events import NodeLaunched, Noted
from tests.support import events_of, in_words, run_checked


def pool(name="n", resources=None, **fields):
    return {"name": name, "resources": resources or {"cpu": 4}, "boot_time": 60, **fields}


def job(name="a", count=1, resources=None, **fields):
    return {"name": name, "count": count, "resources": resources or {"cpu": 4}, **fields}


def request(count, at=0, resources=None):
    return {"at": at, "do": "request_resources", "bundles": [{"count": count, "resources": resources or {"cpu": 4}}]}


def run(pools, jobs=(), actions=(), *, duration=None, scheduler="ray", **settings):
    data = {
        "duration": duration,
        "pools": pools,
        "jobs": list(jobs),
        "actions": list(actions),
        "scheduler": {"kind": scheduler},
        "autoscaler": {"kind": "ray", "upscaling_speed": 1000, **settings},
    }
    return run_checked(from_data(data))


def launches(result):
    return [event for event in events_of(result, NodeLaunched) if not isinstance(event.cause, AtStart)]


def launched(result, at=None):
    return dict(Counter(event.pool for event in launches(result) if at is None or event.time == at * 1000))


def with_causes(result, events):
    """When, to which node and why."""
    return [(event.time / 1000, event.node, in_words(result, event.cause)) for event in events]


def notes(result):
    return [(event.time / 1000, in_words(result, event.cause)) for event in events_of(result, Noted)]
