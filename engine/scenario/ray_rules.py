"""What Ray's autoscaler refuses in a configuration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .errors import Fault

if TYPE_CHECKING:
    from .model import Scenario


def faults(scenario: Scenario) -> Iterator[Fault]:
    for index, pool in enumerate(scenario.pools):
        for name, amount in pool.resources.items():
            if amount != int(amount):
                message = f"{amount} is refused by Ray's autoscaler. Use a whole number."
                yield ("pools", index, "resources", name), message
    most, least = scenario.autoscaler.max_workers, sum(pool.min for pool in scenario.pools)
    if most is not None and least > most:
        message = f"{most} is below the sum of the pools' mins. Use {least} or more, or lower the mins."
        yield ("autoscaler", "max_workers"), message
