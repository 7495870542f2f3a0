"""One submission of a job, as its controller sees it. Each kind of controller is a subclass."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import ClassVar

from ...notation.durations import ticks
from ...simulation.decisions import Adopt, Decision, Delete, Want
from ...simulation.events import Outcome
from ...simulation.reasons import Reason
from ...simulation.state import Arrival, Ask, Node


class Workload:
    """With no controller named, all pods are wanted at once, and a lost pod is replaced once it has gone."""

    retry_delays: ClassVar[tuple[int, int]] = ticks(0.005), ticks(1000)
    """The first and the longest wait before the controller tries again to create a pod that was refused."""

    def __init__(self, arrival: Arrival) -> None:
        self.job, self.application, self.spec = arrival.job, arrival.application, arrival.job.spec
        self.size = min(self.spec.count, len(arrival.runtimes))
        self.new_work = deque(arrival.runtimes)
        """The runtimes that no pod has been given yet."""
        self.lost_work: deque[int | None] = deque()
        """What is left of the runtimes of pods that were stopped."""
        self.uncreated = OrderedDict[Ask, None]()
        self.active: dict[Ask, None] = {}
        """Created, and not told to stop."""
        self.awaited: dict[Ask, None] = {}
        """Terminating, and to be replaced only once they have gone."""
        self.held: Reason | None = None
        """Set while the whole workload is kept from having pods, as a suspended Job is."""
        self._outcome_when_held = Outcome.RESTARTED
        self.refusal: Reason | None = None
        """What last refused one of its pods, unless one has been created since."""
        self.wake_at: int | None = None
        self.submitted = False
        """False while only the pods that were already running are known."""
        self.terminating = self.succeeded = 0
        self.admitted_pods: int | None = None
        """Where it is admitted whole: how many pods it may have. Any more that it wants are not created."""
        self.ready: dict[Ask, None] = {}
        """Kept only if admission or an operator needs to know."""
        self._can_restart = self.application.asks is not None

    @property
    def is_over(self) -> bool:
        """The simulation has then ended its pods, or told them to stop."""
        return self.job.cancelled or self.application.stopped or self.application.rejection is not None

    @property
    def is_bare(self) -> bool:
        """Nothing would create its pods a second time."""
        return self.spec.controller is None and self.spec.on_preempt == "drop"

    @property
    def pods(self) -> int:
        return len(self.uncreated) + len(self.active) + len(self.awaited)

    @property
    def pods_left(self) -> int:
        """Those that it has, and those that it has yet to want."""
        return self.pods + len(self.lost_work) + len(self.new_work)

    @property
    def quota_pods(self) -> int:
        """For how many pods it needs quota. An application that can start again may need all of them again."""
        return min(self.size, max(self.pods_left, self.spec.pods_in_all if self._can_restart else 0))

    @property
    def uncounted_pods(self) -> int:
        """Those that its operator creates beyond `quota_pods`."""
        return 0

    @property
    def is_ready(self) -> bool:
        if self.is_over:
            return self.job.cancelled
        expected = min(self.quota_pods, self.admitted_pods or 0)
        return len(self.ready) >= expected or len(self.ready) + self.succeeded >= self.size or self.is_finished

    @property
    def is_finished(self) -> bool:
        """It needs no quota ever again, even if pods remain."""
        if self.is_over:
            return self.job.cancelled and not (self.is_pod_group and self.terminating)
        return not (self.pods_left or self.terminating)

    @property
    def is_pod_group(self) -> bool:
        """Admission manages its pods, and no object above them, so they hold their quota until they have gone."""
        return self.is_bare

    def adopt(self, node: Node, count: int) -> Adopt:
        return Adopt(self.job, self.application, _take(self.new_work, count), node)

    def hold(self, reason: Reason, outcome: Outcome) -> None:
        """Its pods stop with this outcome, which is no failure, and are wanted again but not created."""
        self.held, self._outcome_when_held = reason, outcome

    def release(self) -> None:
        self.held = None

    def resize(self, size: int, runtimes: Iterable[int | None]) -> None:
        self.size = size
        self.lost_work = deque(islice(self.lost_work, max(size - self.pods, 0)))
        self.new_work = deque(islice(runtimes, max(size - self.pods - len(self.lost_work), 0)))

    def wanted(self, asks: Sequence[Ask]) -> None:
        self.uncreated.update(dict.fromkeys(asks))

    def created(self, ask: Ask) -> None:
        del self.uncreated[ask]
        self.active[ask] = None

    def became_ready(self, ask: Ask) -> None:
        pass

    def stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        """The pod has been told to stop, or is about to end without having been told."""
        self.uncreated.pop(ask, None)
        self.active.pop(ask, None)
        if self.is_replaced(ask, outcome):
            self.awaited[ask] = None

    def ended(self, ask: Ask, outcome: Outcome, now: int) -> None:
        if ask in self.awaited:
            del self.awaited[ask]
            if outcome is not Outcome.COMPLETED:
                self.lost_work.append(ask.runtime)

    def is_replaced(self, ask: Ask, outcome: Outcome) -> bool:
        """A job that stops its whole application comes back with that, and not pod by pod."""
        if self.spec.stops_application and ask.node:
            return False
        if outcome is Outcome.RESTARTED or (self.held and outcome is self._outcome_when_held):
            return not (self.is_bare or self.is_over)
        return outcome in (Outcome.PREEMPTED, Outcome.EVICTED) and self.spec.on_preempt == "requeue"

    def stop(self, ask: Ask, outcome: Outcome) -> Delete:
        """Only a pod that has a node counts as preempted, and one that nothing replaces does not restart."""
        if outcome is Outcome.PREEMPTED and ask.node:
            return Delete(ask, outcome)
        return Delete(ask, Outcome.CANCELLED if self.is_bare else Outcome.RESTARTED)

    def sync(self, now: int) -> Sequence[Decision]:
        """The next step towards wanting the right number of pods. Creating them comes afterwards."""
        if self.held and self.active:
            return [self.stop(ask, self._outcome_when_held) for ask in self.active]
        return self.scale(now)

    def scale(self, now: int) -> Sequence[Decision]:
        if (surplus := self.pods - len(self.awaited) - self.size) > 0:
            doomed = list(islice(reversed(self.uncreated), surplus)) or self.first_to_go(now)[:surplus]
            return [Delete(ask, Outcome.CANCELLED) for ask in doomed]
        work = self.lost_work or self.new_work
        runtimes = _take(work, self.size - self.pods)
        return [Want(self.job, self.application, runtimes, requeued=work is self.lost_work)] if runtimes else []

    def first_to_go(self, now: int) -> list[Ask]:
        """Unplaced pods, then those that are not ready, then the newest."""
        return sorted(self.active, key=lambda ask: (ask.node is not None, ask.is_ready, -ask.started_at, -ask.id))

    def creatable(self, now: int) -> Iterable[Ask]:
        """The wanted pods that the controller would create now."""
        return () if self.delay(now) else self.uncreated

    def delay(self, now: int) -> Reason | None:
        """Why the controller does not try to create them."""
        return self.held

    def delayed_until(self, now: int) -> int | None:
        return None

    def kubelet_rejects_for_good(self) -> bool:
        """Otherwise new pods follow at once until one fits, which comes to the same as one pod that waits."""
        return self.is_bare


def _take(work: deque[int | None], most: int) -> list[int | None]:
    return [work.popleft() for _ in range(min(most, len(work)))]
