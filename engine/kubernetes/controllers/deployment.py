"""A Deployment replaces a pod as soon as it starts terminating."""

from collections import Counter

from ...notation.durations import TICKS_PER_SECOND, ticks
from ...simulation.events import Outcome
from ...simulation.state import Ask
from .workload import Workload

_NANOSECONDS_PER_TICK = 10**9 // TICKS_PER_SECOND


class Deployment(Workload):
    def stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        super().stopping(ask, outcome, now)
        self.ended(ask, outcome, now)

    def first_to_go(self, now: int) -> list[Ask]:
        """The ReplicaSet's ranking. It is made once, so it can empty the most crowded node."""
        on_node = Counter(ask.node for ask in self.active)

        def rank(ask: Ask) -> tuple[bool, bool, int, int, int]:
            startup = 0 if ask.bypassed_scheduler and not ask.started_at else ticks(self.spec.startup_time)
            ready_for = now - ask.started_at - startup if ask.is_ready else 0
            age = (ready_for * _NANOSECONDS_PER_TICK).bit_length()
            return ask.node is not None, ask.is_ready, -on_node[ask.node], age, -ask.id

        return sorted(self.active, key=rank)
