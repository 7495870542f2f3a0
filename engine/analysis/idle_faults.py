"""Faults that were switched on and changed nothing, found by running the scenario without each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, starmap, zip_longest
from operator import attrgetter, eq

from ..notation.errors import Problem
from ..run import Run, build
from ..scenario.model.scenario import Scenario
from ..simulation.causes import InterruptionNotice, NoMachines, ReleaseLost, SchedulerRestarted, WillNotJoin
from ..simulation.events import AskEnded, AskPlaced, Event, NodeEvent, NodeLaunched, Noted

_NO_LAUNCH = "It acts on launches, and none was made"
_NEEDS = {
    "YUNIKORN-2270": "It needs several asks that preempt while victims are still leaving: give the victims' job a "
    "grace_period",
    "YUNIKORN-2950": "It needs a release and an allocation in one leaf at one instant, which takes a backlog: "
    "submit more short asks than the queue can run at once, or raise race_chance",
    "boot_time_spread": "It needs a launch in a pool whose boot_time is above 0s",
    "no_capacity_chance": f"{_NO_LAUNCH} or none was unlucky",
    "never_join_chance": f"{_NO_LAUNCH} or none was unlucky",
    "spot_lifetime": "It needs spot nodes that live long enough to be taken back",
    "demand_lag": "It needs pending asks that make the autoscaler act",
    "extra_overhead": "It needs asks that fit a node only without that overhead",
    "missing_overhead": "It needs asks that fit a node only with that room",
    "show_over_quota": "It needs asks over their queue's max, and an autoscaler that may still add nodes",
    "ignore_pending_groups": "It needs a placement group that waits for longer than the idle timeout beside idle nodes",
    "no_capacity": "It needs a launch of the machines that are sold out, in that pool, during the shortage",
    "never_join": f"{_NO_LAUNCH} in that pool afterwards",
    "stop_autoscaler": "The autoscaler had nothing to do while it was down",
    "restart_scheduler": "No counter was wrong, and the same asks start at the same times without it",
}
_TOO_LATE = "It is set for a time after the end of the run: move it earlier, or raise the duration"
_NO_AUTOSCALER = "There is no autoscaler to stop, because this cluster is scaled only by hand"
_FAULTS_AT_WORK = (ReleaseLost, SchedulerRestarted, NoMachines, WillNotJoin, InterruptionNotice)
"""These are effects in themselves, even where the same asks and nodes come and go."""


def idle_faults(run: Run) -> list[Problem]:
    """It costs one more run for each fault that is on, up to the first difference."""
    return [
        Problem(path, f"{name} had no effect on this run. {_cause(run.scenario, name)}.")
        for path, name, scenario in _without_each_fault(run.scenario)
        if all(starmap(eq, zip_longest(_outcomes(run.events), _outcomes(_events(scenario, run.end)))))
    ]


def _cause(scenario: Scenario, name: str) -> str:
    times = [action.at for action in scenario.actions if action.do == name]
    if times and scenario.duration is not None and min(times) > scenario.duration:
        return _TOO_LATE
    return _NO_AUTOSCALER if name == "stop_autoscaler" and not scenario.autoscaler.scales else _NEEDS[name]


def _without_each_fault(scenario: Scenario) -> Iterator[tuple[str, str, Scenario]]:
    scheduler, faults = scenario.scheduler, scenario.faults
    for bug in dict.fromkeys(scheduler.bugs) if scenario.scheduler_kind == "yunikorn" else ():
        cured = scheduler.model_copy(update={"bugs": tuple(other for other in scheduler.bugs if other != bug)})
        yield "scheduler.bugs", bug, scenario.model_copy(update={"scheduler": cured})
    for name, field in type(faults).model_fields.items():
        if getattr(faults, name) != field.default and scenario.reads(field):
            off = faults.model_copy(update={name: field.default})
            yield f"faults.{name}", name, scenario.model_copy(update={"faults": off})
    for verb in dict.fromkeys(action.do for action in scenario.actions if action.do in _NEEDS):
        others = tuple(action for action in scenario.actions if action.do != verb)
        yield "actions", verb, scenario.model_copy(update={"actions": others})


def _events(scenario: Scenario, end: int) -> Iterator[Event]:
    simulation, told = build(scenario), 0
    simulation.prolong(end)
    while simulation.step(until=end):
        yield from simulation.events[told:]
        told = len(simulation.events)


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
