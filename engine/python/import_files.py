"""Scenarios from a cluster's own files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from os import PathLike
from pathlib import Path

import pandas as pd

from ..cli.common import printable
from ..cli.import_files import import_sources, report_lines, with_unit_hint
from ..importing import files
from ..importing.files import File
from ..notation.errors import ScenarioError, refuse
from .arguments import FilePath, Time, as_dict, as_list, as_path, plain_data, with_named_index, wrong_type
from .wording import in_python, refusals_in_python

Input = FilePath | pd.DataFrame


class Imported:
    """It prints the report of the `import` command, and can be given wherever a scenario is taken."""

    def __init__(self, imported: files.Imported) -> None:
        self._imported, self.scenario = imported, imported.scenario
        self.notes = {heading: list(map(in_python, lines)) for heading, lines in imported.report.sections().items()}
        """What was read, assumed and ignored, by heading."""

    def __repr__(self) -> str:
        return "\n".join(printable(in_python(line)) for line in report_lines(self._imported))


def import_files(
    *sources: Input,
    columns: Mapping[str, str] | None = None,
    tolerate: str | Sequence[str] = (),
    checkpoint_every: Time | None = None,
    at: Time | datetime | None = None,
) -> Imported:
    """Make a scenario from manifests, dumps, configuration, traces or a recording. Raises `ScenarioError`.

    A DataFrame is read as a CSV file would be. `columns` says which header holds each field of a table, as in
    `{"runtime": "Minutes:m"}`. The others are the options of the `import` command.
    """
    pools = list(map(str, as_list(tolerate)))
    every, moment = (None if each is None else str(plain_data(each)) for each in (checkpoint_every, at))
    with refusals_in_python(), unit_hints():
        return Imported(import_sources(as_sources(sources), column_texts(columns), pools, every, moment))


def as_sources(sources: Sequence[Input]) -> list[Path | File]:
    if not sources:
        raise refuse("", "There is nothing to read. Give the path of a file, or a DataFrame.")
    return [_as_source(each, number) for number, each in enumerate(sources, 1)]


def _as_source(source: Input, number: int) -> Path | File:
    if isinstance(source, str | PathLike):
        return as_path("a source", source)
    if not isinstance(source, pd.DataFrame):
        raise wrong_type("each source", "a file's path or a DataFrame, as an argument of its own", source)
    frame = with_named_index(source)
    for name in frame.select_dtypes("timedelta"):
        frame[name] = frame[name].dt.total_seconds().map("{:.3f}s".format, na_action="ignore")
    return File(f"DataFrame {number}", frame.to_csv(index=False).encode())


def column_texts(columns: Mapping[str, str] | None) -> list[str]:
    headers = as_dict("columns", columns, '{"runtime": "Minutes:m"}')
    return [f"{field}={'' if header is None else header}" for field, header in headers.items()]


@contextmanager
def unit_hints() -> Iterator[None]:
    """Says how to answer a question about a column's unit."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(map(with_unit_hint, error.problems)) from None
