"""kube-scheduler's cycle: the first pod of the queue goes to the node with the most room."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from ....scenario.model.queues import Queue
from ....simulation.common_reasons import lack_of_room, never_fits
from ....simulation.decisions import Decision, Place
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason, Reason
from ....simulation.state import Application, Ask, Cluster, JobState, Node, NodeState, Shape
from ....simulation.vectors import Vector
from ..causes import HighestScore


class KubeScheduler:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._pending: dict[Ask, None] = {}
        self.listener = self

    def decide(self, now: int) -> Sequence[Decision]:
        ready = [node for node in self._cluster.nodes() if node.state is NodeState.READY]
        full: set[Shape] = set()
        for ask in sorted(self._pending, key=lambda ask: -ask.job.spec.priority):
            if ask.shape not in full:
                nodes = [ask.tied_to] if ask.tied_to else ready
                if feasible := [node for node in nodes if ask.shape.fits(node.kind, node.free)]:
                    return [Place(ask, max(feasible, key=lambda node: node.free), HighestScore())]
                if not ask.tied_to:
                    full.add(ask.shape)
        return ()

    def next_wake(self, now: int) -> int | None:
        return None

    def demand(self) -> Sequence[Demand]:
        return [Demand(job, count) for job, count in Counter(ask.job for ask in self._pending).items()]

    def queue_use(self) -> Mapping[str, Vector]:
        return {}

    def explainer(self) -> "KubeScheduler":
        return self

    def why_pending(self, jobs: Collection[JobState]) -> Iterable[JobReason]:
        for each in self.demand():
            if each.job in jobs:
                reason = lack_of_room if each.job.shape.pools else never_fits
                yield JobReason(each.job, each.count, reason(self._cluster, each.job.shape))

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterable[JobReason]:
        return ()

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterable[JobReason]:
        return ()

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        return ()

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        return ()

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        self._pending.update(dict.fromkeys(asks))

    def ask_placed(self, ask: Ask) -> None:
        self._pending.pop(ask, None)

    ask_ended = ask_placed

    def ask_leaving(self, ask: Ask) -> None: ...

    def ask_resized(self, ask: Ask, before: Shape) -> None: ...

    def node_changed(self, node: Node) -> None: ...

    def queue_changed(self, queue: Queue, now: int) -> None: ...

    def restarted(self) -> None: ...
