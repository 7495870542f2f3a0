"""The last good scenario, with the edits that it has refused so far.

A refused edit is tried again with every later one, so two that are valid only together can be made in either order.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .edits import Address, value_at, with_entry, with_values, without_entry
from .errors import Problem, ScenarioError
from .model import Scenario


def as_typed(typed: object) -> object:
    return typed


@dataclass(frozen=True)
class Edit:
    """What a person put in a form's input."""

    label: str
    typed: Any
    read: Callable[[Any], object] = as_typed
    """Turns it into the setting's value, or raises `ValueError` with the remedy."""
    problems: tuple[Problem, ...] = ()


def is_under(address: Address, other: Address) -> bool:
    return address[: len(other)] == other


@dataclass(frozen=True)
class Draft:
    scenario: Scenario
    refused: Mapping[Address, Edit] = field(default_factory=dict)

    def edited(self, address: Address, edit: Edit) -> "Draft":
        return _settle(self.scenario, self._refused_outside(address) | {address: edit})

    def changed(self, values: Mapping[Address, object]) -> "Draft":
        """Several values that go in together or not at all. Raises `ScenarioError`."""
        waiting = {where: edit for where, edit in self.refused.items() if not any(is_under(where, a) for a in values)}
        return _settle(with_values(self.scenario, values), waiting)

    def replaced(self, scenario: Scenario) -> "Draft":
        """For a scenario that was made from this one, with every entry still in its place."""
        return _settle(scenario, self.refused)

    def added(self, address: Address, entry: Mapping[str, object]) -> "Draft":
        """Raises `ScenarioError`."""
        return _settle(with_entry(self.scenario, address, entry), self.refused)

    def removed(self, address: Address) -> "Draft":
        """Raises `ScenarioError`."""
        depth, gone = len(address) - 1, address[-1]

        def moved(where: Address) -> Address:
            if isinstance(gone, int) and is_under(where, address[:-1]) and int(where[depth]) > gone:
                return (*where[:depth], int(where[depth]) - 1, *where[depth + 1 :])
            return where

        waiting = {moved(where): edit for where, edit in self._refused_outside(address).items()}
        return _settle(without_entry(self.scenario, address), waiting)

    def _refused_outside(self, address: Address) -> dict[Address, Edit]:
        return {where: edit for where, edit in self.refused.items() if not is_under(where, address)}


def _settle(scenario: Scenario, edits: Mapping[Address, Edit]) -> Draft:
    """Apply as many edits as will go: together where they can, and otherwise one by one."""
    waiting = {address: edit for address, edit in edits.items() if _exists(scenario, address)}
    together = dict(waiting)
    while len(together) > 1:
        try:
            return _settle(_apply(scenario, together), {a: e for a, e in waiting.items() if a not in together})
        except ScenarioError as error:
            blamed = [a for a in together if any(is_under(problem.location, a) for problem in error.problems)]
            for address in blamed or list(together)[:1]:
                del together[address]
    refused = {}
    for address, edit in waiting.items():
        try:
            return _settle(_apply(scenario, {address: edit}), {a: e for a, e in waiting.items() if a != address})
        except ScenarioError as error:
            refused[address] = replace(edit, problems=error.problems)
    return Draft(scenario, refused)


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
            raise ScenarioError([Problem("", str(error), address)]) from None
    # Parts go in before the whole that holds them, which may be about to replace them.
    return with_values(scenario, dict(sorted(values.items(), key=lambda item: -len(item[0]))))
