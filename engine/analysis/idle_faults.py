"""Faults that were switched on and changed nothing, found by running the scenario without each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, starmap, zip_longest
from operator import attrgetter, eq

from ..notation.errors import Problem
from ..registry import Feature
from ..run import Run, build
from ..scenario.model.scenario import Scenario
from ..simulation.causes import InterruptionNotice, NoMachines, ReleaseLost, SchedulerRestarted, WillNotJoin
from ..simulation.events import AskEnded, AskPlaced, Event, NodeEvent, NodeLaunched, Noted
from .wording.describing import SystemWording

_UNLUCKY = "It acts by chance when a node is launched, and either none was launched or none was hit"
_NEEDS = {
    "boot_time_spread": "It needs a launch in a pool whose boot_time is above 0s",
    "no_capacity_chance": _UNLUCKY,
    "never_join_chance": _UNLUCKY,
    "spot_lifetime": "It needs spot nodes that stay up long enough to be reclaimed",
    "demand_lag": "It needs pending {asks} that make the autoscaler act",
    "extra_overhead": "It needs {asks} that fit on a node only without that overhead",
    "missing_overhead": "It needs {asks} that fit on a node only with that extra room",
    "show_over_quota": "It needs {asks} that a queue's limit holds back, and an autoscaler that may still add nodes",
    "ignore_pending_groups": "It needs a placement group that waits beside idle nodes for longer than the idle timeout",
    "no_capacity": "It needs a launch of those instance types, in that pool, while the cloud has no capacity",
    "never_join": "It acts when a node is launched in that pool, and none was launched after it",
    "stop_autoscaler": "The autoscaler had nothing to do while it was down",
    "restart_scheduler": "No usage counter was wrong, and the same {asks} start at the same times without the restart",
}
_TOO_LATE = "It is set for a time after the end of the run. Move it earlier, or raise the duration"
_NO_AUTOSCALER = "There is no autoscaler to stop, because this cluster is scaled only by hand"
_FAULTS_AT_WORK = (ReleaseLost, SchedulerRestarted, NoMachines, WillNotJoin, InterruptionNotice)
"""These are effects in themselves, even where the same asks and nodes come and go."""


def idle_faults(run: Run) -> list[Problem]:
    """It costs one more run for each fault that is on, up to the first difference."""
    return [
        Problem(path, f"{name} had no effect on this run. {_why_idle(run.scenario, name)}.")
        for path, name, scenario in _without_each_fault(run.scenario)
        if all(starmap(eq, zip_longest(_outcomes(run.events), _outcomes(_events(scenario, run.end)))))
    ]


def _why_idle(scenario: Scenario, name: str) -> str:
    times = [action.at for action in scenario.actions if action.do == name]
    if times and scenario.duration is not None and min(times) > scenario.duration:
        return _TOO_LATE
    if name == "stop_autoscaler" and not scenario.autoscaler.scales:
        return _NO_AUTOSCALER
    if name in _NEEDS:
        return _NEEDS[name].format(asks=f"{scenario.placement.ask_noun}s")
    return SystemWording.of(scenario.placement).what_bugs_need[name]


def _without_each_fault(scenario: Scenario) -> Iterator[tuple[str, str, Scenario]]:
    scheduler, faults = scenario.scheduler, scenario.faults
    for bug in scenario.placement.chosen_variants(scheduler).values():
        if Feature.HISTORICAL_BUGS in bug.has:
            others = tuple(other for other in getattr(scheduler, bug.setting) if other != bug.value)
            fixed = scheduler.model_copy(update={bug.setting: others})
            yield f"scheduler.{bug.setting}", bug.value, scenario.model_copy(update={"scheduler": fixed})
    for name, field in type(faults).model_fields.items():
        if getattr(faults, name) != field.default and scenario.reads(field):
            off = faults.model_copy(update={name: field.default})
            yield f"faults.{name}", name, scenario.model_copy(update={"faults": off})
    for verb in dict.fromkeys(action.do for action in scenario.actions if action.do in _NEEDS):
        others = tuple(action for action in scenario.actions if action.do != verb)
        yield "actions", verb, scenario.model_copy(update={"actions": others})


def _events(scenario: Scenario, end: int) -> Iterator[Event]:
    simulation, read = build(scenario), 0
    simulation.prolong(end)
    while simulation.step(until=end):
        yield from simulation.events[read:]
        read = len(simulation.events)


def _outcomes(events: Iterable[Event]) -> Iterator[tuple[int, Counter[object]]]:
    """What came and went at each instant. Which of a job's asks it was, and on which node, makes no difference."""
    for time, at_once in groupby(_without_plain_restarts(events), attrgetter("time")):
        if seen := Counter(filter(None, map(_outcome, at_once))):
            yield time, seen


def _without_plain_restarts(events: Iterable[Event]) -> Iterator[Event]:
    """A restart of the scheduler is an outcome only if it corrects a counter."""
    has_drifted = False
    for event in events:
        cause = event.cause if isinstance(event, Noted) else None
        if has_drifted or not isinstance(cause, SchedulerRestarted):
            yield event
        if isinstance(cause, ReleaseLost | SchedulerRestarted):
            has_drifted = isinstance(cause, ReleaseLost)


def _outcome(event: Event) -> object:
    if isinstance(event, AskPlaced | AskEnded):
        return event.job, event.placeholder, getattr(event, "outcome", None)
    if isinstance(event, NodeEvent):
        return event.pool, type(event), event.machine.instance_type if isinstance(event, NodeLaunched) else ""
    if isinstance(event, Noted) and isinstance(event.cause, _FAULTS_AT_WORK):
        return type(event.cause), getattr(event.cause, "pool", None)
    return None
