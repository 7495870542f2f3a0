"""Importing the real systems' files, and exporting settings and results."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import uuid4

from ..analysis.csv_text import csv_file
from ..analysis.run_tables import table_csv
from ..exporting.files import Export, export, format_of, formats_for, formats_in
from ..formats.writing.formats import Format
from ..importing.agreement import Agreement
from ..importing.files import File, Imported, Tell, import_files, import_guide, tell_nobody
from ..importing.kubectl import dump_command
from ..importing.own_types import with_instance_types
from ..importing.reimporting import Carried, with_edits
from ..notation.errors import Problem, ScenarioError
from ..run import Run
from ..scenario.model.scenario import Scenario
from ..tables import FIELDS, Column, Preview, UnitQuestion, preview, units_of
from ..tables.checkpoints import lacks_checkpoints, parse_interval, with_checkpoints
from ..tables.columns import with_unit
from .uploads import is_large

__all__ = [
    "FIELDS",
    "RUN_TABLES",
    "Agreement",
    "Carried",
    "Column",
    "DroppedFile",
    "Export",
    "Format",
    "ImportRequest",
    "ImportResult",
    "Imported",
    "Preview",
    "UnitQuestion",
    "count_changes",
    "dump_command",
    "export",
    "formats_for",
    "formats_of_originals",
    "import_guide",
    "parse_interval",
    "run_table",
    "units_of",
    "with_instance_types",
    "with_unit",
]

RUN_TABLES: dict[str, Callable[[Run], bytes]] = {
    "Asks": lambda run: csv_file(table_csv(run, "asks")),
    "Events": lambda run: csv_file(table_csv(run, "events")),
    "Timelines": lambda run: csv_file(table_csv(run, "timelines")),
}
"""A run's CSV files, by title."""


def run_table(run: Run, title: str) -> bytes:
    return RUN_TABLES[title](run)


@dataclass(frozen=True)
class DroppedFile:
    name: str
    content: bytes
    table: Preview | None = None
    columns: Mapping[str, Column] = field(default_factory=dict)
    """For a table: which column holds each field. A field that is missing is left out of the import."""
    needs_columns: bool = False
    """Whether the user has yet to confirm the columns."""
    namesake: str = ""
    """The name that it came with, if an earlier file of the import has that name."""
    is_being_picked: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def read(cls, name: str, content: bytes, earlier: Sequence["DroppedFile"]) -> "DroppedFile":
        """A table that has the same headers as an earlier one gets that one's columns."""
        try:
            table = preview(name, content)
        except ScenarioError:  # The import meets the same problem, and reports it.
            table = None
        if table is None:
            return cls(name, content)
        for other in reversed(earlier):
            if other.table and other.table.headers == table.headers:
                return cls(name, content, table, other.columns, other.needs_columns)
        return cls(name, content, table, table.columns, needs_columns=not table.known)


@dataclass(frozen=True)
class ImportResult:
    imported: Imported
    takes_checkpoints: bool
    """Whether it has jobs whose checkpoint interval the files leave open."""
    originals: tuple[str, ...]
    """The names of the files that an export can write into."""
    carried: Carried | tuple[Problem, ...]
    """The scenario with the user's edits, or why they conflict with the files."""


@dataclass(frozen=True)
class ImportRequest:
    files: tuple[DroppedFile, ...]
    base: Scenario | None
    tolerated: frozenset[str]
    checkpoint_every: float | None
    edits: tuple[Scenario, Scenario] | None
    """An earlier import, and what the user has made of it."""

    @property
    def is_large(self) -> bool:
        return is_large([file.content for file in self.files], self.base, self.edits)

    def carry_out(self, tell: Tell = tell_nobody) -> ImportResult:
        """Raises `ScenarioError`."""
        no_columns = dict.fromkeys(FIELDS, Column(""))
        files = [
            File(each.name, each.content, no_columns | dict(each.columns) if each.table else {}) for each in self.files
        ]
        imported = import_files(files, self.base, self.tolerated, tell)
        takes_checkpoints = lacks_checkpoints(imported.scenario)
        if takes_checkpoints and self.checkpoint_every:
            imported = replace(imported, scenario=with_checkpoints(imported.scenario, self.checkpoint_every))
        originals = tuple(each.name for each in self.files if not each.table and format_of(each.name, each.content))
        return ImportResult(imported, takes_checkpoints, originals, self._with_edits(imported.scenario))

    def _with_edits(self, scenario: Scenario) -> Carried | tuple[Problem, ...]:
        try:
            return with_edits(*self.edits, scenario) if self.edits else Carried(scenario)
        except ScenarioError as error:
            return error.problems


def formats_of_originals(originals: Mapping[str, bytes]) -> dict[str, list[str]]:
    """By the name of each file, the keys of the formats that can be written into it."""
    return {name: [each.key for each in formats_in(name, content)] for name, content in originals.items()}


def count_changes(scenario: Scenario, key: str, originals: Mapping[str, bytes]) -> dict[str, int]:
    """A file that cannot be written into is left out."""
    counts = {}
    for original in originals.items():
        with suppress(ScenarioError):
            counts[original[0]] = len(export(scenario, key, original).changes)
    return counts
