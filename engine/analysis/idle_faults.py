"""Faults that were switched on and changed nothing, found by running the scenario without each."""

from collections import Counter
from collections.abc import Iterator

from ..run import Run, simulate
from ..scenario.errors import Problem
from ..scenario.model import Scenario
from ..simulation.causes import ReleaseLost
from ..simulation.events import AskEnded, AskPlaced, NodeEvent, Noted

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
    "no_capacity": f"{_NO_LAUNCH} in that pool during the shortage",
    "never_join": f"{_NO_LAUNCH} in that pool afterwards",
    "stop_autoscaler": "The autoscaler had nothing to do while it was down",
    "restart_scheduler": "The scheduler had no wrong counter or reservation to lose, and nothing to place meanwhile",
}


def idle_faults(run: Run) -> list[Problem]:
    """It costs one more run for each fault that is on."""
    trials = list(_without_each_fault(run.scenario))
    outcome = _outcome(run, run.end) if trials else None
    return [
        Problem(path, f"{name} had no effect on this run. {_NEEDS[name]}.")
        for path, name, scenario in trials
        if _outcome(simulate(scenario, run.duration), run.end) == outcome
    ]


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


def _outcome(run: Run, end: int) -> Counter[object]:
    """What came and went when. Which of a job's asks it was, and on which node, makes no difference."""
    seen = Counter[object]()
    for event in run.events:
        if event.time > end:
            break
        if isinstance(event, AskPlaced | AskEnded):
            seen[event.time, event.job, event.placeholder, getattr(event, "outcome", None)] += 1
        elif isinstance(event, NodeEvent):
            seen[
                event.time, event.pool, type(event), getattr(getattr(event, "machine", None), "instance_type", "")
            ] += 1
        elif isinstance(event, Noted) and isinstance(event.cause, ReleaseLost):
            seen[event.time, event.cause] += 1
    return seen
