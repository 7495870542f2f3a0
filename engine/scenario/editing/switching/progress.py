"""The state that the steps of a switch share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...model.scenario import Scenario


@dataclass
class Progress:
    """A switch that is under way. Its scenario is not validated until the end."""

    scenario: Scenario
    before: Scenario
    """The scenario before this switch. What an earlier switch changed in it is not reported again."""
    aside: dict[str, Any] = field(default_factory=dict)
    """The fields of the new `SetAside`."""
    changes: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    def update(self, **fields: object) -> None:
        self.scenario = self.scenario.model_copy(update=fields)

    def keep_marks(self, name: str, marks: Mapping[str, str]) -> None:
        """Set aside those of an import's marks that the scenario no longer has."""
        self.aside[name] = {path: mark for path, mark in marks.items() if path not in getattr(self.scenario, name)}
