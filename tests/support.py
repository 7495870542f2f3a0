"""What the engine's tests share."""

from engine.run import Run, build
from engine.scenario.files import parse_scenario


def run_checked(scenario):
    """Run a scenario, or its YAML, checking the invariants after every event."""
    simulation = build(parse_scenario(scenario) if isinstance(scenario, str) else scenario, check_invariants=True)
    simulation.run()
    return Run(simulation)


def events_of(run, kind, **fields):
    return [
        event
        for event in run.events
        if isinstance(event, kind) and all(getattr(event, name) == value for name, value in fields.items())
    ]


def seconds(events):
    return [event.time / 1000 for event in events]
