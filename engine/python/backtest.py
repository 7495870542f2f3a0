"""The model, set beside what a real cluster did."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..analysis.csv_text import Sheet
from ..cli.backtest import print_backtest
from ..cli.import_files import as_file, read_sources
from ..live.backtest import running
from ..live.backtest.wording import backtest_plot, error_tables, parting_sentence
from .import_files import Input, as_sources, column_texts, unit_hints
from .scenarios import as_settings
from .showing import as_frame, as_html, over_time, printed
from .wording import refusals_in_python


class Backtest:
    """It prints as the `backtest` command does, and can be given wherever a scenario is taken."""

    def __init__(self, done: running.Backtest) -> None:
        self._result = done.result
        self.scenario = done.scenario
        """It remembers this backtest, so later results say how far to trust them."""

    def table(self) -> pd.DataFrame:
        """Each figure as observed and as simulated, and the error as a share of what was observed."""
        rows = [(each.figure.path, each.observed, each.simulated, each.share) for each in self._result.errors]
        return as_frame(Sheet(["figure", "observed", "simulated", "error"], rows)).set_index("figure")

    def chart(self) -> go.Figure:
        """The simulated timelines over the observed ones."""
        return over_time(backtest_plot(self._result), f"Backtest: {self._result.name}")

    def to_data(self) -> dict[str, Any]:
        """What `backtest --json` prints."""
        return self._result.to_data()

    def __repr__(self) -> str:
        return printed(lambda out: print_backtest(out, self._result))

    def _repr_html_(self) -> str:
        result = self._result
        return as_html(result.name, [result.sentence, *error_tables(result), parting_sentence(result), *result.notes])


def backtest(
    *sources: Input,
    nodes: Input | None = None,
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> Backtest:
    """Run what was submitted to a real cluster through the model, and compare that with what really happened.

    The sources are a recording, or a job trace with start times, and any files that configure the model. `nodes` has
    counts of nodes over time. Raises `ScenarioError`.
    """
    with refusals_in_python(), unit_hints():
        recording, files = read_sources(as_sources(sources), column_texts(columns), "A backtest")
        counts = None if nodes is None else as_file(*as_sources([nodes]))
        return Backtest(running.backtest(recording, files, as_settings(settings), counts))
