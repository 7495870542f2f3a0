"""When provisioning runs: at the close of a batch, and again every 10s while pods wait."""

from ....simulation.state import JobState, Node
from ..settings import KarpenterSettings
from .snapshot import View
from .timers import first_beat, whole_seconds

_RETRY_SECONDS = 10


class Batcher:
    def __init__(self, settings: KarpenterSettings) -> None:
        self._idle, self._longest = whole_seconds(settings.batch_idle), whole_seconds(settings.batch_max)
        self._period = max(whole_seconds(_RETRY_SECONDS), min(self._idle, self._longest))
        self._pending: dict[JobState, int] = {}
        self._deleting: set[Node] = set()
        self._opened_at = 0
        self.closes_at: int | None = None
        self.retry_at: int | None = None

    def skipped_retry(self, now: int) -> int | None:
        """Catch up with the retries that were skipped as they could change nothing. Returns the time of the last."""
        if self.retry_at is None or self.retry_at >= now:
            return None
        self.retry_at = first_beat(self.retry_at, self._period, now)
        return self.retry_at - self._period

    def is_due(self, view: View) -> bool:
        now, waiting = view.now, bool(view.pending or view.deleting)
        if self._has_news(view):
            if self.closes_at is None:
                self._opened_at = now
            self.closes_at, self.retry_at = min(now + self._idle, self._opened_at + self._longest), None
        due = self.retry_at == now or (self.closes_at is not None and self.closes_at <= now)
        if due:
            self.closes_at, self.retry_at = None, now + self._period
        if not waiting:
            self.retry_at = None
        return due

    def _has_news(self, view: View) -> bool:
        """A new pod, or a node that has begun to go."""
        pending: dict[JobState, int] = {}
        for pod, count in view.pending:
            pending[pod.job] = pending.get(pod.job, 0) + pod.asks * count
        news = any(count > self._pending.get(job, 0) for job, count in pending.items())
        news = news or not self._deleting.issuperset(view.deleting)
        self._pending, self._deleting = pending, set(view.deleting)
        return news
