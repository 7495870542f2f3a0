"""Short ways to run Cluster Autoscaler and to read what it did."""

from collections import Counter

import yaml

from engine.simulation.causes import AtStart
from engine.simulation.events import NodeLaunched, NodeRemoved, Noted
from tests.support import events_of, run_checked


def run(text, **settings):
    scenario = yaml.safe_load(text)
    scenario["autoscaler"] = {"kind": "cluster-autoscaler", **settings}
    return run_checked(yaml.safe_dump(scenario))


def _batches(events):
    return [(*batch, count) for batch, count in Counter((event.time / 1000, event.pool) for event in events).items()]


def launched(result):
    return [event for event in events_of(result, NodeLaunched) if event.cause != AtStart()]


def launches(result):
    """(seconds, pool, nodes) for each scale-up."""
    return _batches(launched(result))


def removals(result):
    return _batches(events_of(result, NodeRemoved))


def notes(result, kind):
    return [(event.time / 1000, event.cause) for event in events_of(result, Noted) if isinstance(event.cause, kind)]
