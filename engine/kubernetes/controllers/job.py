"""A Job keeps its parallelism until enough pods have succeeded, and backs off when they fail."""

from collections.abc import Iterable, Sequence

from ...notation.durations import TICKS_PER_SECOND, ticks
from ...simulation.causes import JobFailed
from ...simulation.decisions import Decision, Delete, Note
from ...simulation.events import Outcome
from ...simulation.reasons import Reason
from ...simulation.reasons.not_created import JobBackoff, JobSyncDelay, Suspended
from ...simulation.state import Arrival, Ask
from .workload import Workload

_FIRST_BACKOFF, _LONGEST_BACKOFF = ticks(10), ticks(600)
_SYNC_DELAY = ticks(1)
"""The controller gathers its pods' changes for this long before it acts on them."""


class Job(Workload):
    retry_delays = ticks(1), ticks(60)

    def __init__(self, arrival: Arrival) -> None:
        super().__init__(arrival)
        self.size = self.spec.count
        self._failures = self._failures_since_success = 0
        self._backoff_until = self._sync_at = 0
        self._failing: set[Ask] = set()
        """Terminating pods that fail once they have gone."""
        self._failure: JobFailed | None = None
        self._has_failed = False
        if self.spec.suspend:
            self.hold(Suspended(self.spec.name), Outcome.RESTARTED)

    @property
    def is_finished(self) -> bool:
        return super().is_finished or (self._has_failed and not self.terminating)

    def resize(self, size: int, runtimes: Iterable[int | None]) -> None:
        self.size = size

    def stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        super().stopping(ask, outcome, now)
        if outcome is Outcome.COMPLETED:
            self._failures_since_success = self._backoff_until = 0
            if self._sync_at < now:
                self._sync_at = now + _SYNC_DELAY
        elif outcome is Outcome.CANCELLED:  # Its parallelism was lowered, so the work is still to do.
            self.lost_work.append(ask.runtime)
        elif outcome is Outcome.REJECTED:
            self.lost_work.append(ask.runtime)
            self._pod_failed(now, "Count")
        elif ask in self.awaited:
            is_failure = not self.held
            if not self.spec.pod_failure_policy:
                super().ended(ask, outcome, now)
                if is_failure:
                    self._pod_failed(now, "Count")
            elif is_failure:
                self._failing.add(ask)

    def ended(self, ask: Ask, outcome: Outcome, now: int) -> None:
        super().ended(ask, outcome, now)
        if ask in self._failing:
            self._failing.remove(ask)
            self._pod_failed(now, self.spec.pod_failure_policy)

    def _pod_failed(self, now: int, action: str | None) -> None:
        doublings = min(self._failures_since_success, _LONGEST_BACKOFF.bit_length())
        self._backoff_until = now + min(_FIRST_BACKOFF << doublings, _LONGEST_BACKOFF)
        self._failures_since_success += 1
        self._failures += action != "Ignore"
        if action == "FailJob" or self._failures > self.spec.backoff_limit:
            limit = None if action == "FailJob" else self.spec.backoff_limit
            self._failure = JobFailed(self.spec.name, self.application.name, self._failures, limit)

    def sync(self, now: int) -> Sequence[Decision]:
        if self._has_failed:
            return []
        if self._failure:
            self._has_failed = True
            return [Note(self._failure), *(Delete(ask, Outcome.CANCELLED) for ask in (*self.uncreated, *self.active))]
        return super().sync(now)

    def delay(self, now: int) -> Reason | None:
        if self.held:
            return self.held
        if now < self._backoff_until:
            return JobBackoff(self.spec.name, self._failures_since_success, self._backoff_until / TICKS_PER_SECOND)
        return JobSyncDelay() if now < self._sync_at else None

    def delayed_until(self, now: int) -> int | None:
        until = max(self._backoff_until, self._sync_at)
        return until if until > now and not self.held else None

    def kubelet_rejects_for_good(self) -> bool:
        return True
