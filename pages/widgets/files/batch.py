"""The files of one import. They are imported as soon as they can be, and again whenever a choice about them changes.

What changes the import runs as a queued callback, so that a quick click cannot cut it short.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import streamlit as st

from engine.api.calls import Call
from engine.api.files import Carried, DroppedFile, Imported, ImportRequest, ImportResult, UnitQuestion
from engine.api.notation import Problem, ScenarioError
from engine.api.scenarios import Scenario
from engine.api.stand_ins import stand_in_sentence

from ..background import session_tasks
from ..drops import free_name
from ..state import current_originals, current_scenario, open_scenario, opened_scenario, set_scenario, undo

_IMPORTS_KEPT = 5


@dataclass(frozen=True)
class Background:
    """A large import that a worker has, or had until it was cancelled."""

    request: ImportRequest
    keeps_edits: bool
    call: Call[ImportResult]


@dataclass(frozen=True)
class Batch:
    base: Scenario
    """What was open before the import."""
    base_originals: Mapping[str, bytes]
    opened: Scenario
    """The batch belongs to this scenario, and to any that is edited from it."""
    merging: bool = False
    files: tuple[DroppedFile, ...] = ()
    tolerated: frozenset[str] = frozenset()
    checkpoint_every: float | None = None
    imported: Imported | None = None
    """Without the user's edits."""
    takes_checkpoints: bool = False
    dropped_edits: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    edits_conflict: bool = False
    """Whether the problems are between the files and the user's edits."""
    is_one_step: bool = True
    """Whether one Undo leads from `opened` back to `base`."""
    awaits_import: bool = False
    background: Background | None = None

    @property
    def is_complete(self) -> bool:
        return not (self.problems or self.background or any(file.needs_columns for file in self.files))

    def file(self, id: str) -> DroppedFile | None:
        return next((file for file in self.files if file.id == id), None)


def current_batch() -> Batch:
    """The import that the open scenario comes from, or else one that has not opened a scenario yet."""
    batch: Batch | None = st.session_state.get("import")
    opened = opened_scenario()
    if batch is None or (batch.opened is not opened and (batch.imported or not batch.files)):
        batch = _batch_of(opened)
    if not batch.imported:
        batch = replace(batch, base=current_scenario(), base_originals=current_originals(), opened=opened)
    return _keep(batch)


def _batch_of(opened: Scenario) -> Batch:
    """Undo brings an earlier import back with its files. New ids reset their pickers."""
    if earlier := next((each for each in _finished() if each.opened is opened), None):
        return replace(earlier, files=tuple(replace(file, id=uuid4().hex) for file in earlier.files))
    # The page asks the user to replace the stand-ins, so a file that they drop is merged in.
    return Batch(current_scenario(), current_originals(), opened, merging=bool(stand_in_sentence(current_scenario())))


def _finished() -> list[Batch]:
    """The latest first."""
    finished: list[Batch] = st.session_state.get("finished-imports", [])
    return finished


def _keep(batch: Batch) -> Batch:
    earlier: Batch | None = st.session_state.get("import")
    if earlier and earlier.background and earlier.background is not batch.background:
        earlier.background.call.task.cancel()
    st.session_state["import"] = batch
    return batch


def start_another() -> None:
    """What has been imported stays open."""
    _keep(Batch(current_scenario(), current_originals(), opened_scenario()))


def add_files(files: Mapping[str, bytes]) -> None:
    """They are left for `run_import`. A file replaces an earlier one of its name only if that one was refused."""
    batch = current_batch()
    refused = {getattr(each, "file", "") for each in batch.problems if not isinstance(each, UnitQuestion)}
    kept = list(batch.files)
    for name, content in files.items():
        if any(file.content == content for file in kept):
            st.toast("That file is in this import already.")
            continue
        earlier, kept = kept, [file for file in kept if not (file.name == name and name in refused)]
        file = DroppedFile.read(free_name(name, [file.name for file in kept]), content, earlier)
        kept.append(replace(file, namesake=name if file.name != name else ""))
    if tuple(kept) != batch.files:
        _keep(replace(batch, files=tuple(kept), awaits_import=True))


def change(**choices: Any) -> None:
    run_import(replace(current_batch(), **choices))


def change_file(id: str, **choices: Any) -> None:
    batch = current_batch()
    if (file := batch.file(id)) and (changed := replace(file, **choices)) != file:
        run_import(replace(batch, files=tuple(changed if each is file else each for each in batch.files)))


def remove_file(id: str) -> None:
    batch = current_batch()
    if batch.file(id):
        run_import(replace(batch, files=tuple(file for file in batch.files if file.id != id)))


def replace_namesake(id: str) -> None:
    batch = current_batch()
    if (file := batch.file(id)) and file.namesake:
        renamed = replace(file, name=file.namesake, namesake="")
        files = (renamed if each is file else each for each in batch.files if each.name != file.namesake)
        run_import(replace(batch, files=tuple(files)))


def run_import(batch: Batch | None = None, keeps_edits: bool = True) -> None:
    """If it is refused, or a table still needs its columns, the open scenario stays as it is."""
    batch = replace(batch or current_batch(), problems=(), edits_conflict=False, awaits_import=False, background=None)
    if batch.files and batch.is_complete:
        batch = _start(batch, keeps_edits)
    elif batch.imported and not batch.files:
        if batch.is_one_step and current_scenario() is batch.opened:
            undo()
        else:
            open_scenario(batch.base, batch.base_originals)
        batch = Batch(current_scenario(), current_originals(), opened_scenario(), batch.merging)
    _keep(batch)


def finish_import() -> None:
    """For a large import whose worker is done. If the user has meanwhile edited what it builds on, it starts again."""
    batch = current_batch()
    if (background := batch.background) and background.call.task.state == "done":
        if background.request == _request(batch, background.keeps_edits):
            _keep(_open(replace(batch, background=None), background.call.result, background.keeps_edits))
        else:
            run_import(batch, background.keeps_edits)


def _request(batch: Batch, keeps_edits: bool) -> ImportRequest:
    edits = (batch.imported.scenario, current_scenario()) if batch.imported and keeps_edits else None
    base = batch.base if batch.merging else None
    return ImportRequest(batch.files, base, batch.tolerated, batch.checkpoint_every, edits)


def _start(batch: Batch, keeps_edits: bool) -> Batch:
    request = _request(batch, keeps_edits)
    if not request.is_large:
        return _open(batch, request.carry_out, keeps_edits)
    try:
        call = Call(session_tasks(), "import", request.carry_out, has_steps=True)
    except ScenarioError as error:
        return _refused(batch, error.problems)
    return replace(batch, background=Background(request, keeps_edits, call))


def _refused(batch: Batch, problems: tuple[Problem, ...], edits_conflict: bool = False) -> Batch:
    if batch.imported:  # The user may have gone on to another page.
        st.toast("Your change to the import is not applied yet. The Files page says what it needs.")
    return replace(batch, problems=problems, edits_conflict=edits_conflict)


def _open(batch: Batch, get_result: Callable[[], ImportResult], keeps_edits: bool) -> Batch:
    try:
        result = get_result()
    except ScenarioError as error:
        return _refused(batch, error.problems)
    if not isinstance(carried := result.carried, Carried):
        return _refused(batch, carried, edits_conflict=True)
    is_replaced = batch.imported is not None and keeps_edits and current_scenario() is batch.opened
    earlier = [each for each in _finished() if not (is_replaced and each.opened is batch.opened)]
    if batch.imported and keeps_edits:
        # After edits, this makes the step that Undo takes back. None is lost, so there are none to warn of.
        set_scenario(batch.opened)
    own = {file.name: file.content for file in batch.files if file.name in result.originals}
    originals = {**(batch.base_originals if batch.merging else {}), **own}
    open_scenario(carried.scenario, originals, again=batch.imported is not None and keeps_edits)
    batch = replace(
        batch,
        imported=result.imported,
        opened=opened_scenario(),
        takes_checkpoints=result.takes_checkpoints,
        dropped_edits=carried.dropped,
        is_one_step=batch.is_one_step and is_replaced if batch.imported else carried.scenario != batch.base,
    )
    st.session_state["finished-imports"] = [batch, *earlier][:_IMPORTS_KEPT]
    return batch
