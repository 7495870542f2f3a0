"""When the autoscaler makes a pass, and what demand it sees then."""

from collections import deque
from collections.abc import Sequence

from ..scenario.durations import ticks
from ..scenario.model import Scenario
from .clock import Clock
from .policies import Demand, Scheduler


class Passes:
    """They fall on multiples of the interval. One is made only after a change, or when the autoscaler asks for it."""

    def __init__(self, scenario: Scenario, clock: Clock, scheduler: Scheduler) -> None:
        self._clock = clock
        self._scheduler = scheduler
        self._interval = ticks(scenario.autoscaler.pass_interval)
        self._lag = ticks(scenario.faults.demand_lag)
        self._next: int | None = 0
        self._earliest: float = 0
        self._reports: deque[tuple[int, Sequence[Demand]]] = deque()
        """Demand on its way to the autoscaler, with the time at which it gets there."""
        self._late_demand: Sequence[Demand] = ()

    def cluster_changed(self) -> None:
        self.plan(self._clock.now)
        if self._lag:
            self._reports.append((self._clock.now + self._lag, self._scheduler.demand()))

    def plan(self, time: int) -> None:
        if self._earliest < float("inf"):
            time = self.on_grid(max(time, int(self._earliest)))
            if self._next is None or time < self._next:
                self._next = time

    def on_grid(self, time: int) -> int:
        return time + -time % self._interval

    def stop_until(self, time: float) -> None:
        self._next, self._earliest = None, max(time, self._earliest)

    def is_stopped(self) -> bool:
        return self._earliest > self._clock.now

    def begin(self) -> Sequence[Demand] | None:
        """The demand for a pass, if one is due now."""
        now = self._clock.now
        if self._next != now:
            return None
        self._next, self._earliest = None, now + 1
        while self._reports and self._reports[0][0] <= now:
            _, self._late_demand = self._reports.popleft()
        return self._late_demand if self._lag else self._scheduler.demand()

    def wake_for_next(self) -> None:
        if self._reports:
            self.plan(self._reports[0][0])
        if self._next is not None:
            self._clock.wake(self._next)
