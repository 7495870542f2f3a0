"""A sweep as one HTML file that needs no network."""

from collections.abc import Sequence

from ...analysis.backtested import backtest_sentence
from ...analysis.comparing.tables import Cell, Row, Table, scenario_table
from ...analysis.sweeps.exports import combinations_csv, runs_csv
from ...analysis.sweeps.notes import result_notes
from ...analysis.sweeps.recommendation import recommend
from ...analysis.sweeps.recommendation_text import describe_recommendation
from ...analysis.sweeps.results import SweepResults
from ...analysis.sweeps.running import is_finished
from ...analysis.sweeps.tables import combination_lines, spread_text, tag_combinations
from ...notation.phrases import counted
from ...registry import parts
from ...scenario.editing.paths import set_flags
from ...scenario.editing.system_part import Editing
from ...scenario.editing.unused_labels import without_unused_labels
from ...scenario.imported.caveats import caveats
from ...scenario.model.figures import Figure
from ...scenario.model.scenario import Scenario
from ...scenario.storing.files import dump_scenario
from ..sweeps import sweep_charts
from . import render

_MOST_ROWS = 300
_MOST_RUNS_AS_CSV = 2_000
"""With every figure of more runs than this, the file would be too large to send by email."""


def sweep_report_html(results: SweepResults, wait: Figure) -> str:
    """It covers the runs so far, and compares `wait` with cost."""
    plan, tags, scenario = results.plan, tag_combinations(results, wait), _to_pass_on(results)
    recommendation = recommend(results)
    advice = recommendation and describe_recommendation(results, recommendation)
    files = [("Combinations as CSV", "sweep.csv", combinations_csv(results, wait))]
    if len(results.rows) <= _MOST_RUNS_AS_CSV:
        files.append(("Every run and figure as CSV", "sweep-runs.csv", runs_csv(results)))
    unfinished = [] if is_finished(results) else [_unfinished(results)]
    return render(
        "sweep.html",
        scenario=scenario,
        extent=f"{counted(len(results.combinations), 'combination')} on {counted(len(plan.seeds), 'seed')}",
        caveats=[*unfinished, *caveats(scenario), backtest_sentence(scenario)],
        target=plan.request.target,
        advice=advice,
        beside=advice and advice.table and _table("advice", "", advice.table),
        flags=advice and advice.run and set_flags(advice.run.settings()),
        charts=sweep_charts(results, wait, tags) if results.valid else {},
        notes=result_notes(results, wait),
        combinations=combinations_table(results, wait, _MOST_ROWS, "The CSV"),
        files=files,
        settings=scenario_table(scenario),
        yaml=dump_scenario(scenario),
        command=plan.request.command("scenario.yaml"),
    )


def _to_pass_on(results: SweepResults) -> Scenario:
    """A varied selector or requirement may use labels that the scenario itself does not."""
    words = ["label", *(name for part in parts(Editing) for name in part.requirement_lists)]
    selects = any(word in text for text in results.plan.request.vary for word in words)
    varied = [results.scenario_of(each.rows[0]) for each in results.valid] if selects else []
    return without_unused_labels(results.plan.scenario, *varied)


def _unfinished(results: SweepResults) -> str:
    if results.is_searched:
        return "This sweep was not finished: its best combination has not yet been run on further seeds."
    done = f"{len(results.rows):,} of its {counted(results.plan.runs, 'run')}"
    return f"This sweep was not finished: the report covers {done}, and the others may find a better combination."


def combinations_table(results: SweepResults, wait: Figure, most: int, with_all: str) -> Table:
    """`with_all` names what has the combinations that do not fit."""
    notes = []
    if len(results.plan.seeds) > 1 and any(results.depends_on_seed(each.number) for each in results.combinations):
        notes.append("Figures are means over the seeds, with the lowest and the highest in brackets.")
    if (more := len(results.combinations) - most) > 0:
        notes.append(f"Only the best combinations are shown. {with_all} has the other {more:,}.")
    lines = combination_lines(results, wait, most, spread_text)
    return _table("combinations", "Combinations", lines, " ".join(notes))


def _table(key: str, title: str, lines: Sequence[Sequence[str]], note: str = "") -> Table:
    header, *rows = ([Cell(text, text) for text in line] for line in lines)
    return Table(key, title, header, list(map(Row, rows)), numeric=False, note=note)
