"""What Vertex AI refuses when a Ray cluster is created."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import ray_rules
from .errors import Fault

if TYPE_CHECKING:
    from .model import Scenario


def faults(scenario: Scenario) -> Iterator[Fault]:
    yield from ray_rules.faults(scenario)
