"""Levers that end a replayed fault: an upgrade, a restart, or a belief put right."""

from collections.abc import Iterator

from ....notation.durations import TICKS_PER_SECOND, format_duration
from ....scenario.model.actions import RestartScheduler, StopAutoscaler
from ....systems.ray.reasons import AssertionFails, Crashed
from ...answers import Answer
from ..situation import Situation
from .candidate import Candidate, Change, durations_below, only

_BELIEFS = {
    "ignore_pending_groups": (False, "upgrade Ray, so that idle removal spares what a pending group needs"),
    "show_over_quota": (False, "stop showing the autoscaler asks that are over their queue's max"),
    "demand_lag": ("0s", ""),
    "extra_overhead": ({}, ""),
    "missing_overhead": ({}, ""),
}


def upgrade(situation: Situation) -> Iterator[Candidate]:
    scenario = situation.scenario
    bugs = scenario.scheduler.bugs if scenario.scheduler_kind == "yunikorn" else ()
    for bug in bugs:
        settings = {"scheduler.bugs": [other for other in bugs if other != bug]}
        yield only(Change(settings, f"upgrade YuniKorn to a release without {bug}"), ends_fault=True)
    for name, (healthy, words) in _BELIEFS.items():
        if getattr(scenario.faults, name) and situation.reads(scenario.faults, name):
            yield only(Change({f"faults.{name}": healthy}, words), ends_fault=True)


def restart_scheduler(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Now, or else earlier, since near the end of the run there may be no time left for it to tell."""
    for time in (situation.clock, format_duration(situation.time // (2 * TICKS_PER_SECOND))):
        action = {"at": time, "do": "restart_scheduler"}
        yield only(Change(situation.with_action(action), f"restart the scheduler at {time}"), ends_fault=True)


def end_scheduler_outage(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for path, action in situation.actions(RestartScheduler)[:1]:
        yield from _back_after(path, "scheduler", action.lasts, durations_below(action.lasts, floor=1))


def end_autoscaler_outage(situation: Situation, _: Answer) -> Iterator[Candidate]:
    now = situation.time / TICKS_PER_SECOND
    for path, action in situation.actions(StopAutoscaler):
        if action.lasts is None or action.at + action.lasts > now:
            outages = durations_below(action.lasts or now - action.at + 2, floor=1)
            yield from _back_after(path, "autoscaler", action.lasts, outages)


def _back_after(path: str, what: str, now: float | None, outages: list[str]) -> Iterator[Candidate]:
    def back(step: int) -> Change:
        words = f"have the {what} back after {outages[step - 1]} instead of {format_duration(now) if now else 'never'}"
        return Change({f"{path}.lasts": outages[step - 1]}, words)

    if outages:
        yield Candidate(back, len(outages), ends_fault=True)


def upgrade_ray(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if autoscaler.kind == "ray" and autoscaler.version != "v2":
        is_fault = isinstance(answer.reason, AssertionFails | Crashed)
        words = f"upgrade Ray's autoscaler from {autoscaler.version} to v2"
        yield only(Change({"autoscaler.version": "v2"}, words), ends_fault=is_fault)
