"""Where the time and the money went, as tables for the page, the report and the commands."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...scenario.model.figures import FIGURES, Figure
from ..splits import (
    COST_WORDS,
    OWN_STARTUP_WORDS,
    WAIT_WORDS,
    CostPart,
    CostSplit,
    WaitPart,
    WaitSplit,
    cost_notes,
    wait_notes,
)
from .comparison import Comparison
from .tables import Cell, Row, Table, change_text, run_letter, run_names

_SECONDS, _DOLLARS, _SHARE = FIGURES["wait_mean"], FIGURES["cost"], FIGURES["cost_share"]
_MISSING = Cell("\u2013", help="This run has no such job, or never submitted it.")


def split_tables(comparison: Comparison) -> list[Table]:
    """Those that have rows."""
    tables = (wait_table(comparison), jobs_table(comparison), cost_table(comparison), shares_table(comparison))
    return [table for table in tables if table.rows]


def jobs_with_waits(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(job for splits in comparison.splits for job in splits.jobs()))


def wait_table(comparison: Comparison, job: str | None = None) -> Table:
    """The mean wait of one job, or of the whole run."""
    splits = [each.wait_of(job) for each in comparison.splits]
    rows = [
        _row(*WAIT_WORDS[part], part.name.lower(), _SECONDS, [each and each.parts[part] for each in splits])
        for part in _wait_parts(splits)
    ]
    rows.append(_row(_SECONDS.title, _SECONDS.help, "wait_mean", _SECONDS, [each and each.total for each in splits]))
    if any(startups := [each and each.own_startup for each in splits]):
        rows.append(_row(*OWN_STARTUP_WORDS, "own_startup", _SECONDS, startups))
    header = [Cell("Part", "part"), *run_names(comparison)]
    return Table("wait-parts", "Where the time went", header, rows, note=wait_notes(comparison.splits))


def cost_table(comparison: Comparison) -> Table:
    splits = [each.cost for each in comparison.splits]
    rows = [
        _row(*COST_WORDS[part], part.name.lower(), _DOLLARS, [each.parts[part] for each in splits])
        for part in _cost_parts(splits)
    ]
    rows.append(_row(_DOLLARS.title, _DOLLARS.help, "cost", _DOLLARS, [each.total for each in splits]))
    header = [Cell("Part", "part"), *run_names(comparison)]
    return Table("cost-parts", "Where the money went", header, rows, note=cost_notes(comparison.splits))


def jobs_table(comparison: Comparison) -> Table:
    """The jobs that waited, the longest total wait first."""
    by_job = {job: [each.wait_of(job) for each in comparison.splits] for job in jobs_with_waits(comparison)}
    by_job = {job: splits for job, splits in by_job.items() if any(each and each.total for each in splits)}
    parts, rows = _wait_parts([each for splits in by_job.values() for each in splits]), []
    for job, splits in by_job.items():
        for entry, split in zip(comparison.entries, splits, strict=True):
            values = [split and split.total, *(split and split.parts[part] for part in parts)]
            rows.append(Row([run_letter(comparison, entry), *(_cell(_SECONDS, each) for each in values)], job))
    header = [Cell("Job", "run"), Cell(_SECONDS.title, "wait_mean", help=_SECONDS.help)]
    header += [Cell(WAIT_WORDS[part][0], part.name.lower(), help=WAIT_WORDS[part][1]) for part in parts]
    return Table("job-waits", "Each job's wait", header, rows, "job")


def shares_table(comparison: Comparison) -> Table:
    """It has no rows unless a run has a Ray cluster inside Kubernetes."""
    shares = [each.shares() for each in comparison.splits]
    parts, rows = _cost_parts(split for each in shares for split in each.values()), []
    for payer in dict.fromkeys(title for each in shares for title in each):
        for entry, own in zip(comparison.entries, shares, strict=True):
            if split := own.get(payer):
                cells = [_cell(_DOLLARS, split.total), _cell(_SHARE, split.share_of(entry.result.splits.cost))]
                cells += [_cell(_DOLLARS, split.parts[part]) for part in parts]
                rows.append(Row([run_letter(comparison, entry), *cells], payer))
    header = [Cell("Paid for", "run"), Cell(_DOLLARS.title, "cost"), Cell(_SHARE.title, "cost_share")]
    header += [Cell(COST_WORDS[part][0], part.name.lower(), help=COST_WORDS[part][1]) for part in parts]
    return Table("shares", "Each Ray cluster's share of the bill", header, rows, "payer")


def _wait_parts(splits: Sequence[WaitSplit | None]) -> list[WaitPart]:
    return [part for part in WaitPart if any(each and each.parts[part] for each in splits)]


def _cost_parts(splits: Iterable[CostSplit]) -> list[CostPart]:
    return sorted({part for each in splits for part, dollars in each.parts.items() if dollars})


def _cell(figure: Figure, value: float | None) -> Cell:
    return _MISSING if value is None else Cell(figure.spell(value), value)


def _row(title: str, explanation: str, name: str, figure: Figure, values: Sequence[float | None]) -> Row:
    """A part that shrinks may only have moved to another, so no change is marked as better or worse."""
    cells, before = [Cell(title, name, help=explanation)], values[0]
    for value in values:
        change = "" if value is None or before is None else change_text(figure, value, before)
        cells.append(replace(_cell(figure, value), change=change))
    return Row(cells)
