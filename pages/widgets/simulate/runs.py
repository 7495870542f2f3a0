"""The runs that a browser session has made lately, so that undoing or sliding back is instant."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st

from engine.analysis.answers import Explainer
from engine.analysis.idle_faults import idle_faults
from engine.run import Run, simulate
from engine.scenario.errors import Problem
from engine.scenario.model import Scenario

from ..player import Recording, chart_by_reason, record

_MOST_RUNS = 8
_MOST_EVENTS = 200_000
"""Over all the runs kept. The latest is kept whatever its size."""


@dataclass(frozen=True)
class RecordedRun:
    run: Run
    recording: Recording
    idle_faults: list[Problem]

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.run)

    @cached_property
    def chart_by_reason(self) -> dict[str, Any]:
        return chart_by_reason(self.run)


def recorded_run(scenario: Scenario) -> RecordedRun:
    kept: list[RecordedRun] = st.session_state.setdefault("runs", [])
    latest = next((each for each in kept if each.run.scenario == scenario), None)
    if latest is None:
        with st.spinner("Simulating", show_time=True):
            run = simulate(scenario)
            latest = RecordedRun(run, record(run), idle_faults(run))
            _keep(kept, latest)  # Leaving the spinner can end the script, if a widget has changed meanwhile.
    else:
        _keep(kept, latest)
    return latest


def _keep(kept: list[RecordedRun], latest: RecordedRun) -> None:
    kept[:] = [latest, *(each for each in kept if each is not latest)][:_MOST_RUNS]
    while len(kept) > 1 and sum(len(each.run.events) for each in kept) > _MOST_EVENTS:
        kept.pop()
