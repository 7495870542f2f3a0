"""Candidates that end an injected failure or a replayed bug."""

from collections.abc import Iterator

from ....notation.durations import TICKS_PER_SECOND, format_duration
from ....scenario.model.actions import RestartScheduler, StopAutoscaler
from ...answers import Answer
from ..situation import Situation
from .candidate import Candidate, Change, durations_below, only
from .system_part import Aim


def fault_repairs(situation: Situation) -> Iterator[Candidate]:
    """These are tried for every question, whatever its answers say."""
    yield from Aim.FIX_BUGS(situation, situation.answers[0])
    hide = f"stop showing the autoscaler {situation.scenario.placement.ask_noun}s that are over their queue's limit"
    yield from end_fault(situation, "show_over_quota", False, hide)
    yield from end_fault(situation, "demand_lag", "0s")
    yield from end_fault(situation, "extra_overhead", {})
    yield from end_fault(situation, "missing_overhead", {})


def end_fault(situation: Situation, field: str, healthy: object, words: str = "") -> Iterator[Candidate]:
    faults = situation.scenario.faults
    if getattr(faults, field) and situation.reads(faults, field):
        yield only(Change({f"faults.{field}": healthy}, words), ends_fault=True)


def restart_scheduler(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """At this moment, or else earlier, since near the end of the run a restart may have no time to take effect."""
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
        words = f"bring the {what} back after {outages[step - 1]} instead of {format_duration(now) if now else 'never'}"
        return Change({f"{path}.lasts": outages[step - 1]}, words)

    if outages:
        yield Candidate(back, len(outages), ends_fault=True)
