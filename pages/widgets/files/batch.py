"""The files of one import. They are imported as soon as they can be, and again whenever a choice about them changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

from engine.formats.exports import format_of
from engine.formats.importing import File, Imported, import_files
from engine.formats.tables import Column, Preview, preview
from engine.scenario.errors import Problem, ScenarioError
from engine.scenario.model import Scenario

from ..state import current_originals, current_scenario, open_scenario, opened_scenario, undo


@dataclass
class Dropped:
    content: bytes
    table: Preview | None
    columns: Mapping[str, Column] | None = None
    """None until they have been picked."""

    @property
    def needs_columns(self) -> bool:
        return self.table is not None and not self.table.known and self.columns is None


@dataclass
class Batch:
    base: Scenario
    """What was open before the import."""
    base_originals: Mapping[str, bytes]
    merging: bool = False
    files: dict[str, Dropped] = field(default_factory=dict)
    imported: Imported | None = None
    problems: tuple[Problem, ...] = ()
    is_due: bool = False

    @property
    def can_change(self) -> bool:
        """Once the scenario has been edited, importing again would lose the edits."""
        return current_scenario() is (self.imported.scenario if self.imported else self.base)

    def remove(self, name: str) -> None:
        self.files.pop(name, None)
        self.is_due = True

    def pick(self, name: str, columns: Mapping[str, Column]) -> None:
        self.files[name].columns, self.is_due = columns, True


def current_batch() -> Batch:
    """The import that the open scenario comes from, or else one that has not opened a scenario yet."""
    batch: Batch | None = st.session_state.get("import")
    if batch and not batch.imported:
        batch.base, batch.base_originals = current_scenario(), current_originals()
    elif not (batch and batch.imported and batch.imported.scenario is opened_scenario()):
        batch = _start_batch(merging=False)
    return batch


def drop_batch() -> None:
    """What it has imported stays open."""
    st.session_state.pop("import", None)


def _start_batch(merging: bool) -> Batch:
    batch = st.session_state["import"] = Batch(current_scenario(), current_originals(), merging)
    return batch


def add_files(files: Mapping[str, bytes], merging: bool) -> None:
    """A file takes the place of an earlier one of its name, as when it has been corrected."""
    batch = current_batch()
    if not batch.can_change:
        batch = _start_batch(merging)
    batch.files |= {name: Dropped(content, _table(name, content)) for name, content in files.items()}
    batch.is_due = True


def _table(name: str, content: bytes) -> Preview | None:
    try:
        return preview(name, content)
    except ScenarioError:  # The import meets the same problem, and reports it.
        return None


def run_import(batch: Batch) -> None:
    """If it is refused, or a table still needs its columns, the open scenario stays as it is."""
    batch.problems = ()
    if not batch.files and batch.imported:
        undo()
        batch.imported = None
    elif batch.files and not any(file.needs_columns for file in batch.files.values()):
        try:
            _open(batch)
        except ScenarioError as error:
            batch.problems = error.problems
    batch.is_due = False


def _open(batch: Batch) -> None:
    files = [File(name, file.content, file.columns or {}) for name, file in batch.files.items()]
    imported = import_files(files, batch.base if batch.merging else None)
    originals = {name: file.content for name, file in batch.files.items() if not file.table}
    originals = {name: content for name, content in originals.items() if format_of(name, content)}
    kept = batch.base_originals if batch.merging else {}
    open_scenario(imported.scenario, {**kept, **originals}, again=batch.imported is not None)
    batch.imported = imported
