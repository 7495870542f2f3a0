"""Scenarios from a cluster's own files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ..cli.common import printable
from ..cli.import_files import import_sources, report_lines, with_unit_hint
from ..importing import files
from ..importing.files import File
from ..notation.errors import ScenarioError, refuse
from ..tables import UnitQuestion
from .scenarios import FilePath

Input = FilePath | pd.DataFrame


class Imported:
    """It prints the report of the `import` command, and can be given wherever a scenario is taken."""

    def __init__(self, imported: files.Imported) -> None:
        self._imported, self.scenario = imported, imported.scenario
        self.notes: dict[str, list[str]] = dict(imported.report.sections().items())
        """What was read, assumed and ignored, by heading."""

    def __repr__(self) -> str:
        return "\n".join(map(printable, report_lines(self._imported)))


def import_files(
    *sources: Input,
    columns: Mapping[str, str] | None = None,
    tolerate: str | Sequence[str] = (),
    checkpoint_every: float | str | None = None,
    at: float | str | None = None,
) -> Imported:
    """Make a scenario from manifests, dumps, configuration, traces or a recording. Raises `ScenarioError`.

    A DataFrame is read as a CSV file would be. `columns` says which header holds each field of a table, as in
    `{"runtime": "Minutes:m"}`. The others are the options of the `import` command.
    """
    pools = [tolerate] if isinstance(tolerate, str) else tolerate
    every, moment = (None if each is None else str(each) for each in (checkpoint_every, at))
    with unit_hints():
        return Imported(import_sources(as_sources(sources), column_texts(columns), pools, every, moment))


def as_sources(sources: Sequence[Input]) -> list[Path | File]:
    if not sources:
        raise refuse("", "There is nothing to read. Give the path of a file, or a DataFrame.")
    return [_as_csv(each, at) if isinstance(each, pd.DataFrame) else Path(each) for at, each in enumerate(sources, 1)]


def _as_csv(frame: pd.DataFrame, number: int) -> File:
    frame = frame.reset_index(drop=not any(frame.index.names))
    for name in frame.select_dtypes("timedelta"):
        frame[name] = frame[name].dt.total_seconds().map("{:.3f}s".format, na_action="ignore")
    return File(f"DataFrame {number}", frame.to_csv(index=False).encode())


def column_texts(columns: Mapping[str, str] | None) -> list[str]:
    return [f"{field}={header or ''}" for field, header in (columns or {}).items()]


@contextmanager
def unit_hints() -> Iterator[None]:
    """Says how to answer a question about a column's unit in Python."""
    try:
        yield
    except ScenarioError as error:
        for each in error.problems:
            if isinstance(each, UnitQuestion):
                hint = with_unit_hint(each, lambda field, column: f"columns={ {field: str(column)}!r}")
                error.add_note(hint.removeprefix(str(each)).strip())
        raise
