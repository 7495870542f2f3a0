"""The runs on the Compare page, each simulated once."""

from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from engine.analysis.comparing import Comparison, Result, on_one_workload
from engine.analysis.timelines import Timelines
from engine.scenario.model.scenario import Scenario

from ..scratch import scratch
from ..simulate.runs import finished_run
from .pins import ComparedRun, compared_runs


@dataclass
class _Kept:
    result: Result

    @cached_property
    def timelines(self) -> Timelines:
        return Timelines(self.result.run)


@dataclass(frozen=True)
class Shown:
    runs: list[ComparedRun]
    comparison: Comparison
    timelines: list[Timelines]


def shown_runs() -> Shown:
    runs = compared_runs()
    last: Shown | None = scratch().get("compared")
    if last and last.runs == runs:
        return Shown(runs, last.comparison, last.timelines)
    scenarios = on_one_workload([run.scenario for run in runs])
    known: list[_Kept] = scratch().setdefault("compared-runs", [])
    known[:] = [each for each in known if each.result.run.scenario in scenarios]
    kept = [_result(scenario, known) for scenario in scenarios]
    with st.spinner("Comparing"):
        names, seeds = [run.name for run in runs], [run.scenario.seed for run in runs]
        comparison = Comparison([each.result for each in kept], names, seeds)
        shown = scratch()["compared"] = Shown(runs, comparison, [each.timelines for each in kept])
    return shown


def _result(scenario: Scenario, known: list[_Kept]) -> _Kept:
    found = next((each for each in known if each.result.run.scenario == scenario), None)
    if found is None:
        known.append(found := _Kept(Result.of(finished_run(scenario).run)))
    return found
