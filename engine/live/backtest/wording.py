"""A backtest's result as tables, sentences and a chart, which the command and the page both show."""

from ...analysis.comparing.tables import Cell, Row, Table
from ...charts.backtest import Panel, simulated_over_observed
from ...charts.chart import Plot, unit_of
from ...notation.durations import TICKS_PER_SECOND, format_clock
from ...notation.phrases import uncapitalised
from ...scenario.model.backtests import POOR_COST, POOR_WAIT
from ...scenario.model.groups import Groups
from .judging import SHORT_WAIT, Error
from .running import Result

_HOW = (
    "The error is the simulated figure less the observed one, as a share of the observed one, or of "
    f"{SHORT_WAIT:g}s for a shorter wait."
)


def _percent(error: Error) -> str:
    return f"{error.share:+.1%}".replace("-", "\u2212") if round(error.share, 3) else "0%"


def _spelt(error: Error, value: float) -> str:
    """Waits of some seconds need a decimal, or their errors would seem to come from nowhere."""
    return f"{value:.1f}s" if error.figure.unit == "seconds" and value < 60 else error.figure.spell(value)


def _cell(text: str, error: Error) -> Cell:
    is_poor = abs(error.share) > (POOR_WAIT if error.figure.unit in ("seconds", "count") else POOR_COST)
    return Cell(text, error.share, _percent(error), "worse" if is_poor else "")


def _groups(result: Result) -> Groups:
    return Groups(result.by_namespace, {})


def error_tables(result: Result) -> list[Table]:
    shown = [each for each in result.errors if each.resource in (None, result.resource)]
    rows = []
    for each in (each for each in shown if not each.queue):
        name = Cell(each.figure.worded_for(result.ask_noun).title, each.figure.path)
        values = (Cell(_spelt(each, value), value) for value in (each.observed, each.simulated))
        rows.append(Row([name, *values, _cell("", each)]))
    header = [Cell(text, text.lower()) for text in ("Figure", "Observed", "Simulated", "Error")]
    tables = [Table("backtest", "The whole cluster", header, rows, note=_HOW)]
    groups, by_queue = _groups(result), dict[str, list[Error]]()
    for each in shown:
        if each.queue:
            by_queue.setdefault(groups.label(each.queue), []).append(each)
    if by_queue:
        titles = [groups.noun.capitalize(), *(each.figure.title for each in next(iter(by_queue.values())))]
        rows = [
            Row(
                [Cell(name, name), *(_cell(f"{_spelt(e, e.observed)} \u2192 {_spelt(e, e.simulated)}", e) for e in own)]
            )
            for name, own in by_queue.items()
        ]
        title = f"Each {groups.noun}: observed \u2192 simulated"
        tables.append(Table("backtest-queues", title, [Cell(text, text) for text in titles], rows))
    return tables


def _title(result: Result, what: str, queue: str | None) -> str:
    if queue:
        unit = unit_of(result.resource)
        return f"{unit.title} use of {_groups(result).named(queue)} ({unit.name})"
    return "Nodes" if what == "nodes" else f"Pending {result.ask_noun}s"


def _size(result: Result, what: str) -> int:
    return unit_of(result.resource).size if what == "use" else 1


def parting_sentence(result: Result) -> str:
    if not (parting := result.parting):
        return "The two never part for long."
    observed, simulated = (value / _size(result, parting.what) for value in (parting.observed, parting.simulated))
    title = uncapitalised(_title(result, parting.what, parting.queue))
    moment = format_clock(parting.time / TICKS_PER_SECOND)
    return f"The two first part at {moment}, in {title}: {observed:,.6g} observed and {simulated:,.6g} simulated."


def backtest_plot(result: Result) -> Plot:
    panels = [
        Panel(
            _title(result, each.what, each.queue),
            each.seconds,
            [value / _size(result, each.what) for value in each.observed],
            [value / _size(result, each.what) for value in each.simulated],
            each.gaps,
        )
        for each in result.timelines
    ]
    parting = result.parting.time / TICKS_PER_SECOND if result.parting else None
    return simulated_over_observed(panels, result.duration, parting)
