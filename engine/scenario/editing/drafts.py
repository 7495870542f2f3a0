"""The last good scenario, with the edits that it has refused so far.

A refused edit is tried again with every later one, so two that are valid only together can be made in either order.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from ...notation.errors import Problem, ScenarioError, refuse
from ..model.scenario import Scenario
from .child_entries import pod_jobs_of
from .edits import QUEUES, Address, value_at, with_entry, with_values
from .entry_identities import Identities
from .removing import without_entry
from .set_aside import LISTS


def as_typed(typed: object) -> object:
    return typed


@dataclass(frozen=True)
class Edit:
    """What the user put in a form's input."""

    label: str
    typed: Any
    read: Callable[[Any], object] = as_typed
    """Turns what was typed into the setting's value, or raises `ValueError` with the remedy."""
    problems: tuple[Problem, ...] = ()


def is_under(address: Address, other: Address) -> bool:
    return address[: len(other)] == other


@dataclass(frozen=True)
class Draft:
    scenario: Scenario
    refused: Mapping[Address, Edit] = field(default_factory=dict)
    identities: Identities = field(default_factory=Identities)

    def edited(self, address: Address, edit: Edit) -> "Draft":
        return _retry_refused(replace(self, refused=self._refused_outside(address) | {address: edit}))

    def changed(self, values: Mapping[Address, object]) -> "Draft":
        """Set several values, either all of them or none. Raises `ScenarioError`."""
        waiting = self._refused_outside(*values)
        return _retry_refused(replace(self, scenario=with_values(self.scenario, values), refused=waiting))

    def replaced(self, scenario: Scenario) -> "Draft":
        """Move on to a scenario made from this one. A refused edit is dropped if its list has changed in length."""
        lists = [name for name in LISTS if len(getattr(scenario, name)) != len(getattr(self.scenario, name))]
        waiting = {where: edit for where, edit in self.refused.items() if where[0] not in lists}
        return _retry_refused(Draft(scenario, waiting, Identities() if lists else self.identities))

    def added(self, address: Address, entry: Mapping[str, object]) -> "Draft":
        """Raises `ScenarioError`."""
        return _retry_refused(replace(self, scenario=with_entry(self.scenario, address, entry)))

    def removed(self, address: Address) -> "Draft":
        """Raises `ScenarioError`."""
        scenario, gone = without_entry(self.scenario, address), [address, *pod_jobs_of(self.scenario, address)]
        return _retry_refused(self._moved(scenario, reduce(Identities.after_removal, gone, self.identities)))

    def _refused_outside(self, *addresses: Address) -> dict[Address, Edit]:
        return {where: edit for where, edit in self.refused.items() if not any(is_under(where, a) for a in addresses)}

    def _moved(self, scenario: Scenario, identities: Identities) -> "Draft":
        """Refused edits follow their entries to their new addresses."""
        places = {identities.locate(self.identities.of(where)): edit for where, edit in self.refused.items()}
        return Draft(scenario, {where: edit for where, edit in places.items() if where}, identities)

    def applying(self, edits: Mapping[Address, Edit]) -> "Draft":
        """Apply some of the waiting edits. Raises `ScenarioError`."""
        scenario, identities = _apply(self.scenario, edits), self.identities
        for address in sorted((a for a in edits if a[:2] == QUEUES and a[3:] == ("path",)), reverse=True):
            path = str(edits[address].read(edits[address].typed)).strip().lower()
            identities = identities.after_renaming_queue(str(address[2]), path)
        waiting = {where: edit for where, edit in self.refused.items() if where not in edits}
        return replace(self, refused=waiting)._moved(scenario, identities)


def _retry_refused(draft: Draft) -> Draft:
    """Apply as many of the waiting edits as possible: together where they can, and otherwise one by one."""
    waiting = {address: edit for address, edit in draft.refused.items() if _exists(draft.scenario, address)}
    draft, together = replace(draft, refused=waiting), dict(waiting)
    while len(together) > 1:
        try:
            return _retry_refused(draft.applying(together))
        except ScenarioError as error:
            blamed = [a for a in together if any(is_under(problem.location, a) for problem in error.problems)]
            for address in blamed or list(together)[:1]:
                del together[address]
    refused = {}
    for address, edit in waiting.items():
        try:
            return _retry_refused(draft.applying({address: edit}))
        except ScenarioError as error:
            refused[address] = replace(edit, problems=error.problems)
    return replace(draft, refused=refused)


def _exists(scenario: Scenario, address: Address) -> bool:
    try:
        value_at(scenario, address)
    except LookupError:
        return False
    return True


def _apply(scenario: Scenario, edits: Mapping[Address, Edit]) -> Scenario:
    values = {}
    for address, edit in edits.items():
        try:
            values[address] = edit.read(edit.typed)
        except ValueError as error:
            raise refuse("", str(error), address) from None
    # Inner values are set first, because another edit may replace the section that holds them.
    return with_values(scenario, dict(sorted(values.items(), key=lambda item: -len(item[0]))))
