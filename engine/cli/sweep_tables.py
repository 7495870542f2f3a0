"""A sweep, printed for people."""

from collections.abc import Sequence
from functools import partial

from rich.table import Table

from ..analysis.backtested import backtest_sentence
from ..analysis.sweeps.grid import Settings
from ..analysis.sweeps.notes import result_notes
from ..analysis.sweeps.recommendation import recommend
from ..analysis.sweeps.recommendation_text import describe_recommendation
from ..analysis.sweeps.results import Combination, SweepResults
from ..analysis.sweeps.tables import combination_lines
from ..notation.phrases import counted
from ..scenario.editing.paths import set_flags
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import Figure
from .common import printable
from .printer import Printer, new_table

_MOST_ROWS = 40
WIDTH_IN_A_FILE = 160


def print_sweep(out: Printer, results: SweepResults, wait: Figure, given: Settings) -> None:
    """`given` are the `--set` settings that were applied to the scenario before the sweep."""
    plan = results.plan
    out.say(plan.scenario.name, style="bold")
    out.say(f"{counted(len(results.combinations), 'combination')} on {counted(len(plan.seeds), 'seed')}", "")
    out.print(_table(combination_lines(results, wait, _MOST_ROWS, partial(_figure_text, results.current))))
    if (more := len(results.combinations) - _MOST_ROWS) > 0:
        out.say(f"Only the best combinations are shown. --csv and --json have the other {more:,}.")
    if len(plan.seeds) > 1:
        out.say(
            "Figures are means over the seeds. ± is the distance to the furthest seed. ~ marks a difference from the "
            "current settings that lies within the spread across seeds."
        )
    out.say(*result_notes(results, wait))
    if recommendation := recommend(results):
        text = describe_recommendation(results, recommendation)
        out.say("", f"Target: {plan.request.target}")
        out.say(text.headline, style="bold")
        if text.table:
            out.print(_table(text.table))
        out.say(*text.details)
        if recommendation.winner and recommendation.winner.settings and text.run:
            lead = "The best of the sweep" if recommendation.keeps_current else "To use it"
            out.out(printable(f"{lead}: {set_flags(text.run.settings(given))}"))
            if text.run.is_one_of_several:
                out.say(text.run.describe())
    out.paragraphs([backtest_sentence(plan.scenario), *caveats(plan.scenario)])


def _figure_text(current: Combination | None, combination: Combination, figure: Figure) -> str:
    mean, (lowest, highest) = combination.mean(figure), combination.span(figure)
    mark = "~" if current and combination.minus(current, figure).within_spread else ""
    reach = figure.spell(max(mean - lowest, highest - mean))
    return f"{mark}{figure.spell(mean)}" if reach == figure.spell(0) else f"{mark}{figure.spell(mean)} ±{reach}"


def _table(lines: Sequence[Sequence[str]]) -> Table:
    table = new_table(caption=" ")
    for title in lines[0]:
        table.add_column(printable(title), overflow="fold")
    for line in lines[1:]:
        table.add_row(*map(printable, line))
    return table
