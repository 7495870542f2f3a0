"""A comparison as tables, which the page, the report and the command all show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...scenario.imported.stand_ins import standing
from ...scenario.model.figures import FIGURES, KINDS_OF_UNDONE, Figure
from ...scenario.model.scenario import Scenario
from ..csv_text import Sheet, csv_text
from .comparison import Comparison, Entry
from .settings import Setting, defining_settings, setting_labels, spell_setting

_GROUPS = {
    "Cost": ("cost", "idle_cost", "utilisation", "resource_utilisation", "resource_hours"),
    "Waiting": ("wait_mean", "wait_p95", "wait_max", "turnaround_mean", "turnaround_p95", "below_guarantee"),
    "Work": ("completed", "undone", *KINDS_OF_UNDONE, "preempted", "evicted", "restarts", "work_lost", "lost_hours"),
    "Nodes": ("node_churn", "launched", "terminated", "peak_nodes", "node_hours", "duration"),
}
_ONLY_IF_ANY = (*KINDS_OF_UNDONE, "evicted", "restarts", "lost_hours", "resource_hours", "resource_utilisation")
_HEADLINES = ("cost", "idle_cost", "wait_mean", "wait_p95", "undone")
_QUEUE_COSTS = ("cost", "cost_share", "resource_hours", "peak_demand", "p95_demand", "turnaround_mean", "undone")
_QUEUE_WAITS = ("wait_mean", "wait_p95", "wait_max", "below_guarantee", "preempted", "work_lost", "undone")
_MINUS = "\u2212"


@dataclass(frozen=True)
class Cell:
    text: str
    value: object = None
    """What the CSV holds, in dollars, seconds, cores and bytes."""
    change: str = ""
    """The change from the baseline."""
    verdict: Literal["better", "worse", ""] = ""
    remark: str = ""
    help: str = ""
    letter: str = ""
    """The run's letter, in a cell that names a run."""
    differs: bool = False
    """Whether a setting differs from the baseline's."""


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    group: str = ""


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    header: Sequence[Cell]
    rows: Sequence[Row]
    grouped_by: str = ""
    """The CSV's name for the rows' groups."""
    numeric: bool = True
    note: str = ""

    @property
    def is_by_group(self) -> bool:
        return self.grouped_by in ("queue", "namespace", "job", "payer")

    def sheet(self) -> Sheet:
        lead = 0 if self.grouped_by else 1
        rows = ([row.group, *(cell.value for cell in row.cells)][lead:] for row in self.rows)
        return Sheet([self.grouped_by, *(cell.value for cell in self.header)][lead:], rows)

    def csv(self) -> str:
        return csv_text(*self.sheet())


def figure_tables(comparison: Comparison, resource: str) -> list[Table]:
    """The tables that have rows. `resource` is the one whose hours and demand are shown for each queue."""
    names = [name for name in _QUEUE_WAITS if name != "below_guarantee" or not comparison.groups.are_namespaces]
    waits = _by_queue(
        comparison, "queue-waits", f"Each {comparison.groups.noun}'s waits", [FIGURES[name] for name in names]
    )
    found = [_whole_run(comparison, resource), _queue_costs(comparison, resource), waits]
    return [table for table in found if table.rows]


def headlines(comparison: Comparison, entry: Entry) -> list[tuple[Figure, Cell]]:
    return [(comparison.worded(FIGURES[name]), _cell(comparison, entry, FIGURES[name])) for name in _HEADLINES]


def settings_table(comparison: Comparison) -> Table:
    scenarios = [entry.scenario for entry in comparison.entries]
    rows = _setting_rows(scenarios, comparison.settings, comparison.labels)
    header = [Cell("Setting", "setting"), *run_names(comparison)]
    return Table("differences", "Settings that differ", header, rows, numeric=False)


def scenario_table(scenario: Scenario) -> Table:
    """The settings that define one scenario."""
    rows = _setting_rows([scenario], defining_settings(scenario), setting_labels([scenario]))
    return Table("settings", "Settings", [Cell("Setting", "setting"), Cell("Value", "value")], rows, numeric=False)


def _setting_rows(scenarios: Sequence[Scenario], settings: Sequence[Setting], labels: Mapping[str, str]) -> list[Row]:
    made_up = [_StandIns(each.path for each in standing(scenario)) for scenario in scenarios]
    rows = []
    for setting in settings:
        label = labels.get(setting.path)
        cells = [Cell(label or setting.path, setting.path, remark=setting.path if label else "")]
        for value, marks in zip(setting.values, made_up, strict=True):
            text, remark = spell_setting(value), marks.remark(setting.path)
            cells.append(Cell(text, None if value is None else text, remark=remark, differs=value != setting.values[0]))
        rows.append(Row(cells))
    return rows


class _StandIns:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        self._fields: dict[str, list[str]] = {}
        for path in self._paths:
            entry, bracket, name = path.partition("].")
            if bracket:
                self._fields.setdefault(f"{entry}]", []).append(name)

    def remark(self, path: str) -> str:
        if self._paths & {path, path.rpartition(".")[0], f"{path.partition(']')[0]}]"}:
            return "stand-in"
        return f"stand-in: {', '.join(sorted(self._fields[path]))}" if path in self._fields else ""


def findings_table(comparison: Comparison) -> Table:
    rows = [
        Row(
            [Cell(each.moment, each.to_data()["time"]), Cell(each.title, each.title), Cell(each.text, each.text)],
            _csv_name(entry),
        )
        for entry in comparison.entries
        for each in entry.result.findings
    ]
    header = [Cell("At", "seconds"), Cell("Finding", "finding"), Cell("Detail", "detail")]
    return Table("findings", "Findings", header, rows, "run", numeric=False)


def _figure(name: str, resource: str) -> Figure:
    return replace(FIGURES[name], resource=resource if FIGURES[name].by_resource else None)


def _whole_run(comparison: Comparison, resource: str) -> Table:
    rows = []
    for group, names in _GROUPS.items():
        for name in names:
            resources = (resource,) if name == "lost_hours" else comparison.resources
            for figure in dict.fromkeys(_figure(name, each) for each in resources):
                cells = [_cell(comparison, entry, figure) for entry in comparison.entries]
                if name not in _ONLY_IF_ANY or any(cell.value for cell in cells):
                    title = comparison.worded(figure).title
                    rows.append(Row([Cell(title, figure.path, help=figure.help), *cells], group))
    return Table("figures", "The whole run", [Cell("Figure", "figure"), *run_names(comparison)], rows, "group")


def _queue_costs(comparison: Comparison, resource: str) -> Table:
    figures = [_figure(name, resource) for name in _QUEUE_COSTS]
    table = _by_queue(comparison, "queue-costs", f"Each {comparison.groups.noun}'s cost and demand", figures)
    idle = []
    for entry in comparison.entries if table.rows else ():
        cost, share = _cell(comparison, entry, FIGURES["idle_cost"]), _idle_share(entry)
        cells = [run_letter(comparison, entry), cost, Cell(FIGURES["cost_share"].spell(share), share)]
        idle.append(Row([*cells, *[Cell("")] * (len(figures) - 2)], "Idle nodes"))
    noun = comparison.groups.noun
    note = f"A node's cost is split among the {noun}s on it, by the size of their requests. An empty node is idle."
    return replace(table, rows=[*table.rows, *idle], note=note)


def _idle_share(entry: Entry) -> float:
    cost: float = entry.figures["cost"]
    return cost and round(entry.figures["idle_cost"] / cost, 9)


def _by_queue(comparison: Comparison, key: str, title: str, figures: list[Figure]) -> Table:
    rows, noun = [], comparison.groups.noun
    for queue in comparison.queues():
        for entry in comparison.entries:
            cells = [_cell(comparison, entry, replace(figure, queue=queue)) for figure in figures]
            rows.append(Row([run_letter(comparison, entry), *cells], comparison.groups.label(queue)))
    worded = [comparison.worded(each) for each in figures]
    header = [Cell(each.title, each.path, help=each.help.replace("queue", noun)) for each in worded]
    return Table(key, title, [Cell(noun.capitalize(), "run"), *header], rows, noun)


def run_names(comparison: Comparison) -> list[Cell]:
    if not comparison.others:
        return [Cell("Value", _csv_name(comparison.baseline))]
    return [Cell(entry.name, _csv_name(entry), letter=entry.letter) for entry in comparison.entries]


def run_letter(comparison: Comparison, entry: Entry) -> Cell:
    return Cell("", _csv_name(entry), help=entry.name, letter=entry.letter if comparison.others else "")


def _csv_name(entry: Entry) -> str:
    return f"{entry.label} (rests on stand-ins)" if entry.stand_ins else entry.label


def _cell(comparison: Comparison, entry: Entry, figure: Figure) -> Cell:
    if figure.queue and figure.queue not in entry.figures["queues"]:
        return Cell("\u2013", help=f"This run has no such {comparison.groups.noun}.")
    value, baseline = figure.of(entry.figures), comparison.baseline.figures
    cell = Cell(figure.spell(value), value)
    if figure.name == "undone":
        counts = {kind: replace(figure, name=kind).of(entry.figures) for kind in KINDS_OF_UNDONE}
        kinds = [f"{count:,} {kind}" if count < value else kind for kind, count in counts.items() if count]
        cell = replace(cell, remark=", ".join(kinds))
    before = figure.of(baseline)
    if not (change := change_text(figure, value, before)) or (figure.queue and figure.queue not in baseline["queues"]):
        return cell
    cell = replace(cell, change=change)
    if figure.better is None:
        return cell
    if (value < before) != (figure.better == "lower"):
        # More asks can complete only because some are done twice, after a restart.
        redone = figure.name == "completed" and not comparison.does_less(entry, figure.queue)
        return cell if redone else replace(cell, verdict="worse")
    if comparison.does_less(entry, figure.queue):
        return replace(cell, remark=cell.remark or ("less work" if figure.unit in ("dollars", "seconds") else ""))
    return replace(cell, verdict="better")


def change_text(figure: Figure, value: float, before: float) -> str:
    """Empty if it is too small to show."""
    sign, size = "+" if value > before else _MINUS, figure.spell(abs(value - before))
    if size == figure.spell(0):
        return ""
    if figure.unit == "share":
        return f"{sign}{size.removesuffix('%')} points"
    ratio = abs(value - before) / before if before else 0
    if not ratio:
        return f"{sign}{size}"
    relative = f"\u00d7{value / before:,.0f}" if ratio >= 10 else f"{sign}{ratio:.0%}" if ratio >= 0.01 else "<1%"
    return f"{sign}{size} ({relative})"
