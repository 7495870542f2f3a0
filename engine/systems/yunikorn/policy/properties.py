"""A queue's properties, its own and those it inherits, as the values that the scheduler goes by."""

from __future__ import annotations

from ....notation.durations import parse_duration, ticks
from ..queue_properties import passed_down, value_of


class Properties:
    def __init__(self, own: dict[str, str], parent: Properties | None) -> None:
        self._texts: dict[str, str] = (passed_down(parent._texts) if parent else {}) | own
        self.sorts_fair = value_of("application.sort.policy", self._texts) == "fair"
        self.priority_first = value_of("application.sort.priority", self._texts) == "enabled"
        self.priority_offset = int(value_of("priority.offset", self._texts))
        self.priority_fence = value_of("priority.policy", self._texts) == "fence"
        self.preemption_policy = value_of("preemption.policy", self._texts)
        self.preemption_delay = self._delay("preemption.delay")
        self.quota_delay = self._delay("preemption.quota.delay")

    def effective_priority(self, below: float) -> float:
        """What the queue's siblings see of a priority within it."""
        return self.priority_offset + (0 if self.priority_fence else below)

    def _delay(self, name: str) -> int:
        value = value_of(name, self._texts)
        try:
            return max(ticks(parse_duration(value.removeprefix("+"))), 1) if value else 0
        except ValueError:  # Longer than any run.
            return 2**62
