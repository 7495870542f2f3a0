"""What the engine's tests share."""

import re

import pytest

from engine.analysis.wording import wording_for
from engine.run import Run, build
from engine.scenario.checks.notes import notes
from engine.scenario.model.pool_machines import machines
from engine.scenario.storing.files import parse_scenario

PRESETS_ABOUT_A_NOTE = ("ray-v1-nested-tasks", "karpenter-blocked-node")
"""Each teaches a setting that deserves a note: an upscaling speed of 0, and a budget that allows no eviction."""

every_release = pytest.mark.parametrize("version", ["v2", "v1", "1.3", "1.0"])
by_demand = pytest.mark.parametrize("version", ["v2", "v1", "1.3"])


def run_checked(scenario):
    """Run a scenario, or its YAML, checking the invariants after every event."""
    simulation = build(parse_scenario(scenario) if isinstance(scenario, str) else scenario, check_invariants=True)
    simulation.run()
    return Run(simulation)


def notes_on(text):
    return [str(note) for note in notes(parse_scenario(text))]


def offered(pool, autoscaler="kind: karpenter", rest=""):
    scenario = parse_scenario(f"pools: [{{name: p, {pool}}}]\nautoscaler: {{{autoscaler}}}\n{rest}")
    return machines(scenario, scenario.pools[0])


def events_of(run, kind, **fields):
    return [
        event
        for event in run.events
        if isinstance(event, kind) and all(getattr(event, name) == value for name, value in fields.items())
    ]


def seconds(events):
    return [event.time / 1000 for event in events]


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def in_words(run, cause):
    return wording_for(run.scenario).describe(cause)


class Mentions:
    """Equal to any text that holds these names, figures and terms, each whole and in this order."""

    def __init__(self, *facts):
        self.facts = facts

    def __eq__(self, text):
        pattern = ".*".join(rf"(?<![\w.,]){re.escape(fact)}(?!\w|[.,]\d)" for fact in self.facts)
        return isinstance(text, str) and re.search(pattern, " ".join(text.split())) is not None

    def __repr__(self):
        return f"Mentions{self.facts}"
