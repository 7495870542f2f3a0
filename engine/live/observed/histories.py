"""What is known of each pod of a recording."""

from dataclasses import dataclass, field

from ...simulation.events import AskPreempted, Outcome
from .jobs import Belonging


@dataclass(slots=True)
class PodHistory:
    """Times are ticks since the recording began. What had happened before that is at 0."""

    ask: int
    belonging: Belonging
    submitted: int
    """When it was created, or was first wanted by a workload that was held back."""
    key: str = ""
    """Empty while it is only wanted."""
    uid: str = ""
    created: int | None = None
    is_held: bool = False
    """While it is only wanted or has a scheduling gate, the scheduler does not see it."""
    placed: int | None = None
    started: int | None = None
    """When its phase became Running."""
    ended: int | None = None
    node: str = ""
    outcome: Outcome | None = None
    failed: bool = False
    """A pod that failed by itself has the outcome `COMPLETED`, since it ran to its end."""
    ended_in_gap: bool = False
    """Then it ended at some time in the gap, perhaps in another way."""
    messages: list[tuple[int, str]] = field(default_factory=list)
    """The cluster's reasons why it is pending or stuck, each from its time on."""

    @property
    def job(self) -> str:
        return self.belonging.job


@dataclass(slots=True)
class LivePod:
    history: PodHistory
    priority: int = 0
    bound_to: str = ""
    fate: Outcome | None = None
    """How it will end, once it has been told to stop."""


@dataclass
class Preemptions:
    """Kubernetes does not tell a victim who preempts it. That is the pod of higher priority which is given its node."""

    unclaimed: dict[str, list[tuple[AskPreempted, int]]] = field(default_factory=dict)
    nominated: dict[str, LivePod] = field(default_factory=dict)

    def add(self, event: AskPreempted, victim: LivePod) -> None:
        self.unclaimed.setdefault(victim.bound_to, []).append((event, victim.priority))
        if (pod := self.nominated.get(victim.bound_to)) and pod.history.placed is None and not pod.history.outcome:
            self.claim(victim.bound_to, pod)

    def claim(self, node: str, pod: LivePod) -> None:
        for event, priority in self.unclaimed.pop(node, ()):
            if priority < pod.priority:
                event.for_job = pod.history.job
            else:
                self.unclaimed.setdefault(node, []).append((event, priority))
