"""A sweep's tables, charts and downloads, and how any table is drawn. Only the Compare page loads their libraries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.backtested import backtest_sentence
from ..analysis.csv_text import csv_file
from ..analysis.sweeps import exports, tables
from ..analysis.sweeps.notes import result_notes
from ..analysis.sweeps.recommendation import recommend
from ..analysis.sweeps.recommendation_text import RecommendationText, describe_recommendation
from ..analysis.sweeps.results import Combination, SweepResults
from ..analysis.sweeps.results_file import dump_results
from ..analysis.sweeps.targets import COST, WORST_QUEUE, figures_in
from ..analysis.sweeps.typical_run import TypicalRun
from ..charts.report import TABLE_STYLES, part
from ..charts.report.sweeps import sweep_report_html
from ..charts.sweeps import sweep_charts
from ..scenario.editing.paths import set_flags
from ..scenario.model.figures import Figure
from ..scenario.model.queues import ROOT

__all__ = [
    "TABLE_STYLES",
    "Figure",
    "RecommendationText",
    "SweepView",
    "TypicalRun",
    "backtest_sentence",
    "figures_of",
    "part",
    "recommendation_of",
    "set_flags",
    "sweep_downloads",
    "wait_choices",
]

_MOST_ROWS = 300


def recommendation_of(results: SweepResults) -> tuple[str, RecommendationText] | None:
    """Its state and its words. None if the sweep has no target, or is still confirming."""
    recommendation = recommend(results)
    if not recommendation or recommendation.state == "confirming":
        return None
    return recommendation.state, describe_recommendation(results, recommendation)


def wait_choices(results: SweepResults) -> tuple[Figure, list[str]]:
    """The figure that cost is first plotted against, and the queues whose figures can take its place."""
    default = tables.default_wait(results.plan)
    queues = [WORST_QUEUE, *(path for path in results.plan.scenario.groups().tree if path != ROOT)]
    return default, list(dict.fromkeys([*queues, default.queue] if default.queue else queues))


def figures_of(results: SweepResults, queue: str | None) -> dict[str, Figure]:
    """By title."""
    figures = results.figures(queue) or figures_in(results.plan.scenario, queue)
    return {each.title: each for each in figures}


@dataclass(frozen=True)
class SweepView:
    """A sweep's results, with cost set against one other figure."""

    results: SweepResults
    wait: Figure
    charts: dict[str, Any]
    notes: list[str]
    combinations: list[Combination]
    """One for each row of the table."""
    table: pd.DataFrame
    formats: dict[str, Any]
    """For the table's columns that hold numbers, so that they sort by size."""

    @classmethod
    def of(cls, results: SweepResults, wait: Figure) -> "SweepView":
        tags = tables.tag_combinations(results, wait)
        shown = tables.combinations_to_show(results, tags, _MOST_ROWS)
        shown = [results.current, *shown] if results.current else shown
        formats = {tables.heading(figure): figure.spell for figure in (COST, wait)}
        table = pd.DataFrame([_row(results, each, wait, tags) for each in shown])
        first = list(dict.fromkeys(["Run", *results.plan.labels.values(), *formats, "Not done", "Note"]))
        table = table.reindex(columns=[*first, *sorted(set(table.columns) - set(first))])
        return cls(results, wait, sweep_charts(results, wait, tags), result_notes(results, wait), shown, table, formats)


def _row(
    results: SweepResults, combination: Combination, wait: Figure, tags: dict[int, list[str]]
) -> dict[str, object]:
    cells = dict[str, object](
        zip(results.plan.labels.values(), tables.setting_cells(results.plan, combination), strict=True)
    )
    cells["Note"] = ", ".join(tags.get(combination.number, ["current settings"]))
    if combination.reason:
        return cells | {"Run": None}
    cells |= {"Run": "Open", "Not done": tables.undone_text(combination)}
    for figure in (COST, wait):
        cells[tables.heading(figure)] = combination.mean(figure)
        if results.current and combination is not results.current:
            cells[f"{figure.title} against current"] = tables.change_text(combination, results.current, figure)
        if span := tables.range_text(combination, figure):
            cells[f"{figure.title} over the seeds"] = span
    if (run := TypicalRun.of(results, combination, wait)).is_one_of_several:
        cells["The run that opens"] = run.brief()
    return cells


def sweep_downloads(results: SweepResults, wait: Figure) -> dict[str, tuple[str, Callable[[], str | bytes]]]:
    """By file name: a label, and what makes the file."""
    return {
        "sweep.csv": ("Combinations as CSV", lambda: csv_file(exports.combinations_csv(results, wait))),
        "sweep-runs.csv": ("Every run and figure as CSV", lambda: csv_file(exports.runs_csv(results))),
        "sweep.html": ("Download report", lambda: sweep_report_html(results, wait)),
        "sweep.jsonl": ("Save the results", lambda: dump_results(results)),
    }
