"""A sweep, printed for people."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from ..analysis.sweeps.grid import Settings
from ..analysis.sweeps.notes import result_notes
from ..analysis.sweeps.recommendation import recommend
from ..analysis.sweeps.recommendation_text import describe_recommendation
from ..analysis.sweeps.results import Combination, SweepResults
from ..analysis.sweeps.tables import combinations_to_show, heading, setting_cells, tag_combinations, undone_text
from ..analysis.sweeps.targets import COST
from ..notation.phrases import counted
from ..scenario.editing.paths import set_flags
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import Figure
from .common import printable

_MOST_ROWS = 40
_WIDTH_OF_A_FILE = 160


def print_sweep(results: SweepResults, wait: Figure, given: Settings) -> None:
    """`given` are the settings that made the sweep's scenario from its file."""
    # With markup and emoji off, users' names stay text.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_FILE
    plan = results.plan
    console.print(printable(plan.scenario.name), style="bold")
    console.print(f"{counted(len(results.combinations), 'combination')} on {counted(len(plan.seeds), 'seed')}\n")
    _print_combinations(console, results, wait)
    for remark in result_notes(results, wait):
        console.print(printable(remark))
    if recommendation := recommend(results):
        advice = describe_recommendation(results, recommendation)
        console.print(f"\nTarget: {printable(str(plan.request.target))}")
        console.print(printable(advice.headline), style="bold")
        if advice.table:
            console.print(_table(advice.table[0], advice.table[1:]))
        for detail in advice.details:
            console.print(printable(detail))
        if recommendation.winner and recommendation.winner.settings and advice.run:
            lead = "The best of the sweep" if recommendation.keeps_current else "To use it"
            console.out(printable(f"{lead}: {set_flags(advice.run.settings(given))}"))
            if advice.run.is_one_of_several:
                console.print(printable(advice.run.describe()))
    for sentence in caveats(plan.scenario):
        console.print(f"\n{printable(sentence)}")


def _print_combinations(console: Console, results: SweepResults, wait: Figure) -> None:
    figures, tags, current = list(dict.fromkeys((COST, wait))), tag_combinations(results, wait), results.current
    labels = list(results.plan.labels.values())

    def cell(combination: Combination, figure: Figure) -> str:
        mean, mark = combination.mean(figure), "~" * bool(current and combination.minus(current, figure).within_spread)
        reach = figure.spell(max(abs(value - mean) for value in combination.values(figure)))
        return f"{mark}{figure.spell(mean)}{f' ±{reach}' * (reach != figure.spell(0))}"

    def outcome(combination: Combination) -> list[str]:
        return (
            [""] * (len(figures) + 1)
            if combination.reason
            else [*(cell(combination, f) for f in figures), undone_text(combination)]
        )

    shown = combinations_to_show(results, tags, _MOST_ROWS)
    rows = [[*setting_cells(results.plan, each), *outcome(each), ", ".join(tags[each.number])] for each in shown]
    if current:
        rows.insert(0, [*["now"] * len(labels), *outcome(current), "current settings"])
    console.print(_table([*labels, *map(heading, figures), "Not done", "Note"], rows))
    if more := len(results.combinations) - len(shown):
        console.print(f"The best are shown. --csv and --json have the other {more:,}.")
    if len(results.plan.seeds) > 1:
        console.print("Means over the seeds. ±: the furthest seed. ~: its difference from now lies within the spread.")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, caption=" ")
    for title in headings:
        table.add_column(printable(title), overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table
