"""A scenario over a grid of settings."""

import sys
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from ..analysis.backtested import backtest_sentence
from ..analysis.sweeps.exports import combinations_sheet, results_data, runs_sheet
from ..analysis.sweeps.notes import plan_notes, result_notes
from ..analysis.sweeps.one_run import ResultRow
from ..analysis.sweeps.plan import SweepPlan, SweepRequest
from ..analysis.sweeps.recommendation import recommend
from ..analysis.sweeps.recommendation_text import describe_recommendation
from ..analysis.sweeps.results import SweepResults
from ..analysis.sweeps.running import is_finished, stream_sweep
from ..analysis.sweeps.sweepable_settings import with_implied
from ..analysis.sweeps.tables import heading, tag_combinations
from ..analysis.sweeps.targets import COST
from ..charts.report.sweeps import combinations_table, sweep_report_html
from ..charts.sweeps import sweep_charts
from ..cli.common import warn_of
from ..cli.sweep import read_against
from ..cli.sweep_files import check_outputs, earlier_results, open_log, stored_results
from ..cli.sweep_tables import WIDTH_IN_A_FILE, print_sweep
from ..notation.errors import refuse
from ..scenario.checks.validation import to_data
from ..scenario.editing.paths import type_value
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import Figure
from ..worker import Task
from .arguments import FilePath, as_count, as_list, as_path, wrong_type
from .scenarios import Source, load_scenario
from .showing import as_figure, as_frame, as_html, pick, printed, write_report
from .wording import refusals_in_python

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 2
_MOST_ROWS_SHOWN = 40


class Sweep:
    """It prints as the `sweep` command does."""

    def __init__(self, results: SweepResults, wait: Figure) -> None:
        self._results, self._wait = results, wait

    @property
    def recommended(self) -> dict[str, Any] | None:
        """The settings to use, for `with_settings`. Empty to keep the current ones; None if none meet a target."""
        recommendation = recommend(self._results)
        if not (recommendation and recommendation.winner):
            return None
        settings = {} if recommendation.keeps_current else recommendation.winner.settings
        return with_implied(self._results.plan.scenario, settings)

    def table(self, name: Literal["combinations", "runs"] = "combinations") -> pd.DataFrame:
        """Each combination with its means over the seeds, or each run with every figure."""
        sheets = {"combinations": lambda results: combinations_sheet(results, self._wait), "runs": runs_sheet}
        return as_frame(pick("table", name, sheets)(self._results))

    def chart(self, name: Literal["trade-off", "cost", "wait"] = "trade-off") -> go.Figure:
        """The wait against the cost or, where one or two settings vary, either of them against those settings."""
        results, wait = self._results, self._wait
        if not results.valid:
            raise refuse("", "No combination could be run, so there is nothing to draw. The table says why.")
        charts = sweep_charts(results, wait, tag_combinations(results, wait))
        titles = {"trade-off": list(charts)[-1], "cost": heading(COST), "wait": heading(wait)}
        title = pick("chart", name, {key: title for key, title in titles.items() if title in charts})
        return as_figure(charts[title], f"{title}: {results.plan.scenario.name}")

    def report(self, path: FilePath, *, force: bool = False) -> None:
        """Write one HTML file that works offline. Only `force` replaces another kind of file."""
        write_report(path, partial(sweep_report_html, self._results, self._wait), force=force)

    def to_data(self) -> dict[str, Any]:
        """What `sweep --json` prints."""
        return results_data(self._results, self._wait)

    def __repr__(self) -> str:
        return printed(lambda out: print_sweep(out, self._results, self._wait, {}), WIDTH_IN_A_FILE)

    def _repr_html_(self) -> str:
        results, scenario, advice = self._results, self._results.plan.scenario, []
        if recommendation := recommend(results):
            text = describe_recommendation(results, recommendation)
            advice = [text.headline, *text.details]
        table = combinations_table(results, self._wait, _MOST_ROWS_SHOWN, "table()")
        notes = [*result_notes(results, self._wait), backtest_sentence(scenario), *caveats(scenario)]
        return as_html(f"{scenario.name}: a sweep", [*advice, table, *notes])


@refusals_in_python()
def sweep(
    scenario: Source,
    vary: Mapping[str, str | Iterable[object]] | None = None,
    *,
    share: str | None = None,
    seeds: int = 1,
    target: str | None = None,
    budget: int | None = None,
    against: str | None = None,
    workers: int | None = None,
    output: FilePath | None = None,
    force: bool = False,
) -> Sweep:
    """Run a scenario over a grid of settings on every core, and find the best of them. Raises `ScenarioError`.

    `vary` maps setting paths to lists of values, or to text such as "1m..10m:1m". With an `output` file, a sweep that
    was interrupted goes on where it stopped. Such a file may also stand in for the scenario. The others are the options
    of the `sweep` command.
    """
    if not isinstance(vary, Mapping | None):
        raise wrong_type("vary", 'a dict, such as {"pools[gpu].max": [2, 4, 8]}', vary)
    seeds, budget = as_count("seeds", seeds), None if budget is None else as_count("budget", budget)
    if workers is not None and (workers := as_count("workers", workers)) < 1:
        raise refuse("workers", f"{workers} is too few. Use 1 or more.")
    file = as_path("scenario", scenario) if isinstance(scenario, str | PathLike) else None
    log = as_path("output", output) if output else None
    check_outputs(file or Path(), {"output": log})
    if file and (results := stored_results(file)):
        if vary or share or target or output or budget or seeds != 1:
            raise refuse("", "A stored sweep resumes with its own options. To change them, name its scenario.")
        log = file
    else:
        texts = tuple(f"{path}={_listed(values)}" for path, values in (vary or {}).items())
        data = to_data(load_scenario(scenario))
        request = SweepRequest(scenario=data, vary=texts, share=share, seeds=seeds, budget=budget, target=target)
        results = earlier_results(SweepPlan(request), log, force=force)
    wait = read_against(against, results.plan)
    return Sweep(results if is_finished(results) else _finished(results, workers, log), wait)


def _listed(values: object) -> str:
    if isinstance(values, str):
        return values
    return ",".join(map(type_value, as_list(values)))


def _finished(results: SweepResults, workers: int | None, output: Path | None) -> SweepResults:
    plan, rows, began = results.plan, results.rows, monotonic()
    warn_of("Note", plan_notes(plan))
    with open_log(results, output) if output else nullcontext() as log, closing(_rows(results, workers)) as arriving:
        shown_at = began
        for row in arriving:
            if log:
                log(row)
            rows.append(row)
            if monotonic() > shown_at + _PROGRESS_SECONDS:
                shown_at, stage = monotonic(), "confirming" if len(rows) > plan.runs else "searching "
                print(f"\r{min(len(rows), plan.runs):,} of {plan.runs:,} runs, {stage}", end="", file=sys.stderr)
    if shown_at != began:
        print(f"\r{plan.runs:,} of {plan.runs:,} runs, finished  ", file=sys.stderr)
    return SweepResults(plan, rows)


def _rows(results: SweepResults, workers: int | None) -> Generator[ResultRow]:
    """A worker process starts the pool. One started here could run the caller's script again in each of its own."""
    done = [row.model_dump_json() for row in results.rows]
    task = Task(stream_sweep, {"request": results.plan.request.model_dump(), "rows": done, "workers": workers})
    taken = 0
    try:
        while task.is_active or taken < len(task.results):
            if taken == len(task.results):
                task.ended.wait(_POLL_SECONDS)
                continue
            yield ResultRow.model_validate_json(task.results[taken])
            taken += 1
    finally:
        task.cancel()
    if task.error:
        raise task.error
