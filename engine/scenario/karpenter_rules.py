"""What Karpenter refuses in a NodePool."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .errors import Fault
from .machines import machines

if TYPE_CHECKING:
    from .model import Scenario


def faults(scenario: Scenario) -> Iterator[Fault]:
    for index, pool in enumerate(scenario.pools):
        if not pool.machine_type and not machines(scenario, pool):
            message = "No instance type meets them all. Loosen them, or add a type under instance_types."
            yield ("pools", index, "requirements"), message
