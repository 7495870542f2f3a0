"""Carries a person's edits over to a new import, when a file is added or a choice about one changes."""

from dataclasses import dataclass
from typing import Any

from ..formats import Data, Importer
from ..registry import parts
from ..scenario.checks.validation import entry_name, from_data, to_data
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.fingerprints import unchanged
from ..scenario.model.scenario import Scenario
from .scenario_files import NAMED_LISTS

_ABSENT: Any = object()


@dataclass(frozen=True)
class Carried:
    scenario: Scenario
    dropped: tuple[str, ...] = ()
    """The names of edited pools, jobs and queues that the files do not give any more."""


def with_edits(old: Scenario, edited: Scenario, new: Scenario) -> Carried:
    """`new`, changed wherever `edited` differs from `old`. Raises `ScenarioError` if the two do not go together."""
    if edited == old:
        return Carried(new)
    for system in parts(Importer):
        old, edited = system.in_terms_of(new, old), system.in_terms_of(new, edited)
    merge = _Merge(old, edited, new)
    unmarked: Data = {"stand_ins": {}, "untuned": {}, "ignored": []}
    data = merge.mappings(*(to_data(each) | unmarked for each in (old, edited, new)))
    dismissed = set(old.ignored) - set(edited.ignored)
    data["ignored"] = [line for line in new.ignored if line not in dismissed]
    data["untuned"] = new.untuned
    data["stand_ins"] = merge.marks()
    return Carried(from_data(data), tuple(merge.dropped))


class _Merge:
    def __init__(self, old: Scenario, edited: Scenario, new: Scenario) -> None:
        self._old_marks, self._marks, self._new_marks = map(_standing, (old, edited, new))
        self._own: set[str] = set()
        """The made-up entries that the person has changed or accepted. They are not made up anew."""
        self.dropped: list[str] = []

    def mappings(self, old: Data, edited: Data, new: Data, *, within: str = "") -> Data:
        """`within` starts the setting paths of a child cluster."""
        merged: Data = {}
        for key in new | edited:
            if key in NAMED_LISTS:
                merged[key] = self._entries(within + key, *(each.get(key, []) for each in (old, edited, new)))
            elif key in ("scheduler", "autoscaler", "admission", "faults"):
                merged[key] = self.mappings(*(each.get(key, {}) for each in (old, edited, new)))
            else:
                merged[key] = _value(*(each.get(key, _ABSENT) for each in (old, edited, new)))
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def _entries(self, kind: str, *lists: list[Data]) -> list[Data]:
        old, edited, new = ({entry_name(entry): entry for entry in entries} for entries in lists)
        merged = (
            self._entry(kind, name, *(each.get(name, _ABSENT) for each in (old, edited, new))) for name in new | edited
        )
        return [entry for entry in merged if entry is not _ABSENT]

    def _entry(self, kind: str, name: str, old: Any, edited: Any, new: Any) -> Any:
        path = f"{kind}[{name}]"
        if old is _ABSENT or edited is _ABSENT:
            return _value(old, edited, new)
        if kind == SECTION and new is not _ABSENT:
            return self.mappings(old, edited, new, within=f"{path}.")
        is_changed = edited != old
        if path in self._old_marks:
            is_remade = path in self._new_marks
            # A stand-in that was only accepted still gives way to what a file says.
            if path not in self._marks and (is_remade or (is_changed and new is _ABSENT)):
                self._own.add(path)
                return edited
        elif new is _ABSENT and is_changed:
            self.dropped.append(name)
        return new if new is _ABSENT else _value(old, edited, new)

    def marks(self) -> dict[str, str]:
        """A mark whose value has changed is dropped when the scenario is validated."""
        accepted = self._old_marks.items() - self._marks.items()
        new = {path: mark for path, mark in self._new_marks.items() if (path, mark) not in accepted}
        kept = {path: mark for path, mark in self._marks.items() if path not in self._old_marks or self._is_own(path)}
        return {path: mark for path, mark in new.items() if not self._is_own(path)} | kept

    def _is_own(self, path: str) -> bool:
        return path[: path.rfind("].") + 1] in self._own or path in self._own


def _value(old: Any, edited: Any, new: Any) -> Any:
    """Where both have changed one value, the person's counts."""
    if edited == old:
        return new
    if not all(isinstance(each, dict) for each in (old, edited, new)):
        return edited
    merged = {key: _value(*(each.get(key, _ABSENT) for each in (old, edited, new))) for key in new | edited}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _standing(scenario: Scenario) -> dict[str, str]:
    return {mark.path: scenario.stand_ins[mark.path] for mark in unchanged(scenario.stand_ins, vars(scenario))}
