"""Runs side by side."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd
import plotly.graph_objects as go

from ..analysis import comparing
from ..analysis.comparing import Result
from ..analysis.comparing.tables import figure_tables, findings_table, settings_table
from ..analysis.timelines import Timelines
from ..charts.comparison import Picked, compared_cost_bars, compared_wait_bars, shared_lines, shared_timelines
from ..charts.report import report_of
from ..cli.comparison_tables import every_table, print_comparison
from ..run import Run
from .arguments import FilePath
from .showing import as_figure, as_frame, as_html, over_time, pick, printed, write_report

_Run = TypeVar("_Run", bound=Run)


class Comparison(Generic[_Run]):
    """The first run is the baseline. It prints as the `compare` command does."""

    def __init__(self, runs: Sequence[_Run], names: Sequence[str] = (), seeds: Sequence[int] = ()) -> None:
        self._comparison = comparing.Comparison([Result.of(run) for run in runs], names, seeds)
        self.runs = list(runs)

    def table(self, name: str = "figures") -> pd.DataFrame:
        """Its figures, differences, queue-costs, queue-waits, wait-parts, cost-parts or findings."""
        comparison = self._comparison
        tables = [*every_table(comparison), settings_table(comparison), findings_table(comparison)]
        table = pick("table", name, {each.key: each for each in tables})
        frame = as_frame(table.sheet())
        if table.is_by_group:
            return frame.set_index(list(frame.columns[:2]))
        return (
            frame
            if name == "findings"
            else frame.drop(columns="group", errors="ignore").set_index(table.header[0].value)
        )

    def chart(self, name: str = "overview", *, resource: str | None = None, queue: str | None = None) -> go.Figure:
        """The overview of the runs' timelines, or where their wait or cost went."""
        comparison, title = self._comparison, self.runs[0].scenario.name
        bars = {
            "wait": ("Where the time went", compared_wait_bars),
            "cost": ("Where the money went", compared_cost_bars),
        }
        if found := pick("chart", name, {"overview": None, **bars}):
            return as_figure(found[1](comparison), f"{found[0]}: {title}")
        if resource:
            pick("resource", resource, dict.fromkeys(comparison.resources))
        if queue:
            pick("queue", queue, {path: None for run in self.runs for path in run.scenario.groups().tree})
        picked = Picked(resource or comparison.main_resource(), queue, has_layers=comparison.has_layers)
        lines = [shared_lines(Timelines(run), picked) for run in self.runs]
        return over_time(shared_timelines(comparison, picked, lines), title)

    def report(self, path: FilePath, *, force: bool = False) -> None:
        """Write one HTML file that works offline. Only `force` replaces another kind of file."""
        write_report(path, partial(report_of, self._comparison, self.runs), force=force)

    def to_data(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return self._comparison.to_data()

    def __repr__(self) -> str:
        return printed(lambda out: print_comparison(out, self._comparison))

    def _repr_html_(self) -> str:
        comparison = self._comparison
        settings, tables = settings_table(comparison), figure_tables(comparison, comparison.main_resource())
        notes = [*comparison.notes(), *comparison.caveats(), *comparison.backtests()]
        title = f"{self.runs[0].scenario.name}: {len(self.runs)} runs compared"
        return as_html(title, [settings if settings.rows else "No setting differs.", *tables, *notes])
