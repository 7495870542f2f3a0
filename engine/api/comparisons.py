"""Runs side by side: what each run is asked, and the tables, charts and report that are made of the answers."""

from collections.abc import Sequence

from ..analysis.comparing import Comparison, Entry, Result
from ..analysis.comparing.links import Pin
from ..analysis.comparing.split_tables import cost_table, jobs_with_waits, shares_table, wait_table
from ..analysis.comparing.tables import Table, figure_tables, findings_table, settings_table
from ..analysis.csv_text import csv_file
from ..analysis.timelines import Timelines
from ..charts.chart import unit_of
from ..charts.comparison import Line, Picked, compared_cost_bars, compared_wait_bars, shared_lines, shared_timelines
from ..charts.queues import flavors_to_pick
from ..charts.report import ReportPart, picked_for_report, report_html
from ..run import Run
from .questions import Question
from .runs import LongRun, RecordedRun

__all__ = [
    "Comparison",
    "ComparisonView",
    "Entry",
    "Measured",
    "Picked",
    "Table",
    "compared_cost_bars",
    "compared_wait_bars",
    "cost_table",
    "csv_file",
    "figure_tables",
    "findings_table",
    "jobs_with_waits",
    "lines_of",
    "measure",
    "settings_table",
    "shared_timelines",
    "shares_table",
    "wait_table",
]

Measured = tuple[Result, dict[str, list[str]]]
"""With the flavors that can be picked for each resource."""


def measure(run: Run) -> Measured:
    timelines = run.kept(Timelines)
    return run.kept(Result.of), {name: flavors_to_pick(timelines, name) for name in run.scenario.resource_names()}


def lines_of(run: Run, picked: Picked) -> list[Line | None]:
    return shared_lines(run.kept(Timelines), picked)


class ComparisonView:
    """`runs` are those of the pins, on one workload."""

    def __init__(self, pins: Sequence[Pin], runs: Sequence[RecordedRun], measured: Sequence[Measured]) -> None:
        self.pins, self.runs, self.measured = pins, runs, measured
        self._results = [result for result, _ in measured]
        self._names, self._seeds = [pin.name for pin in pins], [pin.scenario.seed for pin in pins]
        self.comparison = Comparison(self._results, self._names, self._seeds)

    def resources(self) -> dict[str, str]:
        """Their titles, the main one first."""
        names = sorted(self.comparison.resources, key=lambda name: name != self.comparison.main_resource())
        return {name: unit_of(name).title for name in names or ["cpu"]}

    def flavors(self, resource: str) -> list[str]:
        return list(dict.fromkeys(name for _, flavors in self.measured for name in flavors.get(resource, ())))

    def report(self) -> str:
        """A long run's scenario can be long to write too, so the worker of such a run puts the file together."""
        picked = picked_for_report(self.comparison)
        parts = [Question(each, _report_part, picked).answer() for each in self.runs]
        if writer := next((each for each in self.runs if isinstance(each, LongRun)), None):
            return Question(writer, _report, self._results, self._names, self._seeds, parts).answer()
        return report_html(self.comparison, parts)


def _report_part(run: Run, picked: Picked) -> ReportPart:
    return ReportPart.of(run.kept(Timelines), picked)


def _report(_: Run, results: list[Result], names: list[str], seeds: list[int], parts: list[ReportPart]) -> str:
    return report_html(Comparison(results, names, seeds), parts)
