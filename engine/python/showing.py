"""What the results share: how they become text, HTML, pandas tables and Plotly figures."""

from collections.abc import Callable, Iterable, Mapping
from io import StringIO
from typing import TypeVar

import pandas as pd
import plotly.graph_objects as go

from ..analysis.comparing.tables import Table
from ..analysis.csv_text import Sheet
from ..charts.chart import Plot, plain
from ..charts.report import REPORT_BEGINNING, fragment
from ..cli.output import refuse_another_kind, write_file
from ..cli.printer import Printer
from ..notation.errors import quote, refuse, suggest
from .arguments import FilePath, as_path
from .wording import refusals_in_python

_Choice = TypeVar("_Choice")
_TITLE_PIXELS, _FOOT_PIXELS = 50, 55


def pick(noun: str, name: str, choices: Mapping[str, _Choice]) -> _Choice:
    if not isinstance(name, str) or name not in choices:
        raise refuse("", f"There is no {noun} {quote(str(name))}. {suggest(str(name), choices)}")
    return choices[name]


def printed(write: Callable[[Printer], None], width: int = 120) -> str:
    """What a command would print."""
    write(Printer(width, text := StringIO()))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_html(title: str, blocks: Iterable[str | Table]) -> str:
    """Paragraphs and tables, for a notebook."""
    return fragment("notebook.html", title=title, blocks=list(filter(None, blocks)))


def as_frame(sheet: Sheet, numbers: Iterable[str] = ()) -> pd.DataFrame:
    """`numbers` are columns that stay numeric even if every value is missing."""
    frame = pd.DataFrame(list(sheet.rows), columns=list(sheet.header))
    return frame.astype({name: float for name in numbers if name in frame})


def as_figure(plot: Plot, title: str) -> go.Figure:
    """On a page the title is the page's. Here it goes on top, and the legend to the side, where any length fits."""
    figure = go.Figure(plot)
    figure.update_layout(
        title={"text": plain(title), "x": 0, "xref": "paper", "y": 0.99, "yanchor": "top", "pad": {"t": 8}},
        height=max(figure.layout.height or 300, 160) + _TITLE_PIXELS + _FOOT_PIXELS,
        margin={"l": 62, "t": _TITLE_PIXELS, "b": _FOOT_PIXELS, "autoexpand": True},
        legend={"orientation": "v", "x": 1.02, "xanchor": "left", "y": 1, "yref": "paper", "yanchor": "top"},
    )
    return figure.update_traces(colorbar={"len": 0.7, "y": 0, "yanchor": "bottom"}, selector={"type": "heatmap"})


def over_time(plot: Plot, title: str) -> go.Figure:
    figure = as_figure(plot, title)
    list(figure.select_xaxes())[-1].title = {"text": "Time since the start", "standoff": 8}
    return figure


@refusals_in_python()
def write_report(path: FilePath, html: Callable[[], str], *, force: bool) -> None:
    file = as_path("path", path)
    if not force:
        refuse_another_kind(file, REPORT_BEGINNING, "a Scalescope report")
    write_file(file, html())
