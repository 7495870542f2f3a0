"""Importing the real systems' files, and exporting settings and results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

from ..analysis.csv_text import csv_file
from ..analysis.run_tables import table_csv
from ..exporting.files import Export, export, format_of, formats_for, formats_in
from ..formats.writing.formats import Format
from ..importing.agreement import Agreement
from ..importing.files import File, Imported, import_files, import_guide
from ..importing.kubectl import dump_command
from ..importing.own_types import with_instance_types
from ..importing.reimporting import Carried, with_edits
from ..importing.scenario_files import recognises
from ..notation.errors import ScenarioError
from ..notation.yaml_text import read_yaml
from ..run import Run
from ..scenario.model.scenario import Scenario
from ..tables import FIELDS, Column, Preview, UnitQuestion, preview, units_of
from ..tables.checkpoints import lacks_checkpoints, parse_interval, with_checkpoints
from ..tables.columns import with_unit

__all__ = [
    "FIELDS",
    "RUN_TABLES",
    "Agreement",
    "Carried",
    "Column",
    "DroppedFile",
    "Export",
    "Format",
    "Imported",
    "Preview",
    "UnitQuestion",
    "dump_command",
    "export",
    "exportable_formats",
    "import_dropped",
    "import_guide",
    "is_scenario_file",
    "originals_among",
    "parse_interval",
    "run_table",
    "units_of",
    "with_edits",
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


def is_scenario_file(content: bytes) -> bool:
    try:
        data = read_yaml(content)
    except ScenarioError:  # An import reads more than one YAML document, and says what is wrong if it cannot.
        return False
    return isinstance(data, dict) and recognises(data)


def import_dropped(
    dropped: Iterable[DroppedFile], base: Scenario | None, tolerated: frozenset[str], checkpoint_every: float | None
) -> tuple[Imported, bool]:
    """The import, and whether it has jobs whose checkpoint interval the files leave open. Raises `ScenarioError`."""
    no_columns = dict.fromkeys(FIELDS, Column(""))
    files = [File(each.name, each.content, no_columns | dict(each.columns) if each.table else {}) for each in dropped]
    imported = import_files(files, base, tolerated)
    takes_checkpoints = lacks_checkpoints(imported.scenario)
    if takes_checkpoints and checkpoint_every:
        imported = replace(imported, scenario=with_checkpoints(imported.scenario, checkpoint_every))
    return imported, takes_checkpoints


def originals_among(dropped: Iterable[DroppedFile]) -> dict[str, bytes]:
    """The files that an export can write into, by name."""
    return {file.name: file.content for file in dropped if not file.table and format_of(file.name, file.content)}


def exportable_formats(scenario: Scenario, originals: Mapping[str, bytes]) -> dict[Format, dict[str, bytes]]:
    """Each format that suits the scenario, likeliest first, with the originals that it can be written into."""
    held = {name: formats_in(name, content) for name, content in originals.items()}
    return {each: {name: originals[name] for name in held if each in held[name]} for each in formats_for(scenario)}
