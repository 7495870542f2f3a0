"""A sweep as one HTML file that needs no network."""

from collections.abc import Sequence

from ...analysis.comparing.tables import Cell, Row, Table, scenario_table
from ...analysis.sweeps.notes import result_notes
from ...analysis.sweeps.recommendation import recommend
from ...analysis.sweeps.recommendation_text import describe_recommendation
from ...analysis.sweeps.results import Combination, SweepResults
from ...analysis.sweeps.running import is_finished
from ...analysis.sweeps.tables import (
    combinations_csv,
    combinations_to_show,
    heading,
    runs_csv,
    setting_cells,
    spread_text,
    tag_combinations,
    undone_text,
)
from ...analysis.sweeps.targets import COST
from ...notation.phrases import counted
from ...scenario.editing.paths import set_flags
from ...scenario.editing.unused_labels import without_unused_labels
from ...scenario.imported.caveats import caveats
from ...scenario.model.figures import Figure
from ...scenario.model.scenario import Scenario
from ...scenario.storing.files import dump_scenario
from ..sweeps import sweep_charts
from . import render

_MOST_ROWS = 300
_MOST_RUNS_AS_CSV = 2_000
"""With every figure of more runs than this, the file would be too large to mail."""


def sweep_report_html(results: SweepResults, wait: Figure) -> str:
    """Of the runs so far, with `wait` set against cost."""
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
        caveats=[*unfinished, *caveats(scenario)],
        target=plan.request.target,
        advice=advice,
        beside=advice and advice.table and _table("advice", "", advice.table),
        flags=advice and advice.run and set_flags(advice.run.settings()),
        charts=sweep_charts(results, wait, tags) if results.valid else {},
        result_notes=result_notes(results, wait),
        combinations=_combinations(results, wait, tags),
        files=files,
        settings=scenario_table(scenario),
        yaml=dump_scenario(scenario),
        command=plan.request.command("scenario.yaml"),
    )


def _to_pass_on(results: SweepResults) -> Scenario:
    """A varied selector or requirement may use labels that the scenario itself does not."""
    selects = any(word in text for text in results.plan.request.vary for word in ("label", "requirements"))
    varied = [results.scenario_of(each.rows[0]) for each in results.valid] if selects else []
    return without_unused_labels(results.plan.scenario, *varied)


def _unfinished(results: SweepResults) -> str:
    if results.is_searched:
        return "This sweep was not finished: its best combination has not yet been run on further seeds."
    done = f"{len(results.rows):,} of its {counted(results.plan.runs, 'run')}"
    return f"This sweep was not finished: the report covers {done}, and a better combination may be among the rest."


def _combinations(results: SweepResults, wait: Figure, tags: dict[int, list[str]]) -> Table:
    plan, figures = results.plan, list(dict.fromkeys((COST, wait)))

    def cells(combination: Combination) -> list[str]:
        outcome = [""] * (len(figures) + 1)
        if not combination.reason:
            outcome = [*(spread_text(combination, each) for each in figures), undone_text(combination)]
        return [
            *setting_cells(plan, combination),
            *outcome,
            ", ".join(tags.get(combination.number, ["current settings"])),
        ]

    shown = combinations_to_show(results, tags, _MOST_ROWS)
    notes = []
    if any(results.depends_on_seed(each.number) for each in shown) and len(plan.seeds) > 1:
        notes.append("Figures are means over the seeds, with the lowest and the highest in brackets.")
    if more := len(results.combinations) - len(shown):
        notes.append(f"The best are shown. The CSV has the other {more:,}.")
    header = [*plan.labels.values(), *map(heading, figures), "Not done", "Note"]
    rows = [cells(each) for each in (results.current, *shown) if each]
    return _table("combinations", "Combinations", [header, *rows], " ".join(notes))


def _table(key: str, title: str, lines: Sequence[Sequence[str]], note: str = "") -> Table:
    header, *rows = ([Cell(text, text) for text in line] for line in lines)
    return Table(key, title, header, list(map(Row, rows)), numeric=False, note=note)
