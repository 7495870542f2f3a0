"""The runs that a browser session has made lately. A quick one is made on the spot, and a long one by a worker."""

from functools import cached_property
from threading import Lock
from time import thread_time
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from engine.analysis.idle_faults import idle_faults
from engine.charts.recording import Recording, chart_by_reason, record
from engine.run import Run, build
from engine.scenario.checks.size_rules import expected_asks
from engine.scenario.model.scenario import Scenario

from ..scratch import scratch
from .long_runs import LongRun, show_progress

_QUICK_ASKS = 5_000
_QUICK_SECONDS = 2.0
_MOST_RUNS = 8


class QuickRun:
    """Sessions that have equal scenarios share one, so a class that opens a preset costs a single run."""

    def __init__(self, run: Run) -> None:
        self.run, self.scenario, self.stop_notice = run, run.scenario, run.stop_notice

    @cached_property
    def recording(self) -> Recording:
        return record(self.run)

    @cached_property
    def idle_faults(self) -> list[str]:
        return [note.message for note in idle_faults(self.run)]

    @cached_property
    def chart_by_reason(self) -> dict[str, Any]:
        return chart_by_reason(self.run)


RecordedRun = QuickRun | LongRun

_shared = WeakValueDictionary[str, QuickRun]()
_one_at_a_time = Lock()


def run_so_far(scenario: Scenario, slot: str = "run") -> RecordedRun:
    """Each slot keeps one long run, so a page that needs two at once names a second."""
    kept: list[RecordedRun] = scratch().setdefault(f"kept-{slot}", [])
    latest = next((each for each in kept if each.scenario == scenario), None)
    if latest is None:
        with st.spinner("Simulating"):
            latest = _quick_run(scenario) or LongRun(scenario, slot)
            _keep(kept, latest)  # Leaving the spinner can end the script, if a widget has changed meanwhile.
    else:
        _keep(kept, latest)
    return latest


def finished_run(scenario: Scenario, slot: str = "run") -> RecordedRun:
    """Until a long run is over, the page ends here, with its progress."""
    latest = run_so_far(scenario, slot)
    if isinstance(latest, LongRun) and not latest.is_finished:
        show_progress(latest)
        st.stop()
    return latest


def _quick_run(scenario: Scenario) -> QuickRun | None:
    if expected_asks(scenario) > _QUICK_ASKS:
        return None
    key = scenario.model_dump_json()
    with _one_at_a_time:
        if known := _shared.get(key):
            return known
        simulation, deadline = build(scenario), thread_time() + _QUICK_SECONDS
        while simulation.step():
            if thread_time() > deadline:
                return None
        made = _shared[key] = QuickRun(Run(simulation))
        return made


def _keep(kept: list[RecordedRun], latest: RecordedRun) -> None:
    """Long runs are large, so only the latest one stays, and only if it is finished or still wanted."""
    others = [each for each in kept if each is not latest]
    for each in others:
        if isinstance(each, LongRun) and (isinstance(latest, LongRun) or not each.is_finished):
            each.task.cancel()
            kept.remove(each)
    kept[:] = [latest, *(each for each in kept if each is not latest)][:_MOST_RUNS]
