"""When the autoscaler makes a pass, and what demand it sees then."""

from collections import deque
from collections.abc import Sequence

from ..notation.durations import ticks
from ..scenario.model.scenario import Scenario
from .clock import Agenda
from .policies import Demand, Placement


class Passes:
    """Passes fall on multiples of the interval. One is made only after a change, or when the autoscaler asks."""

    def __init__(self, scenario: Scenario, agenda: Agenda, placement: Placement) -> None:
        self._agenda = agenda
        self._clock = agenda.clock
        self._placement = placement
        self._has_daemon_sets = any(job.controller == "DaemonSet" for job in scenario.jobs)
        self._interval = ticks(scenario.autoscaler.pass_interval)
        self._lag = ticks(scenario.faults.demand_lag)
        self.next_at: int | None = 0
        self._earliest: float = 0
        self.stopped_until: float = 0
        self._reports: deque[tuple[int, Sequence[Demand]]] = deque()
        """Demand on its way to the autoscaler, with the time at which it gets there."""
        self.delayed_demand: Sequence[Demand] = ()
        """The last report that has arrived, under the `demand_lag` fault."""

    def demand(self) -> Sequence[Demand]:
        """What the scheduler shows now. A DaemonSet's pod is tied to its node, so a new one would not help."""
        demand = self._placement.demand()
        return [each for each in demand if not each.job.is_daemon] if self._has_daemon_sets else demand

    def cluster_changed(self) -> None:
        self.plan(self._clock.now)
        if self._lag:
            self._reports.append((self._clock.now + self._lag, self.demand()))

    def plan(self, time: int) -> None:
        if self._earliest < float("inf"):
            time = self.round_up(max(time, int(self._earliest)))
            if self.next_at is None or time < self.next_at:
                self.next_at = time

    def round_up(self, time: int) -> int:
        return time + -time % self._interval

    def stop_until(self, time: float) -> None:
        self.stopped_until = max(time, self.stopped_until)
        self.next_at, self._earliest = None, max(time, self._earliest)

    def is_stopped(self) -> bool:
        return self.stopped_until > self._clock.now

    def begin(self) -> Sequence[Demand] | None:
        """The demand for a pass, if one is due now."""
        now = self._clock.now
        if self.next_at != now:
            return None
        self.next_at, self._earliest = None, now + 1
        while self._reports and self._reports[0][0] <= now:
            _, self.delayed_demand = self._reports.popleft()
        return self.delayed_demand if self._lag else self.demand()

    def wake_for_next(self) -> None:
        if self._reports:
            self.plan(self._reports[0][0])
        if self.next_at is not None:
            self._agenda.wake(self.next_at)
