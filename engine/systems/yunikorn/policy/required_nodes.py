"""DaemonSets' pods, which YuniKorn tries only on their required node, and for which it preempts there at once."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ....kubernetes.checker import PlacementChecker, Rule
from ....kubernetes.pod_rules import RuleBook, is_tried
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Place, Preempt
from ....simulation.reasons import JobReason, Reason
from ....simulation.reasons.not_created import OwnNodeRefuses
from ....simulation.reasons.pending import QueueMax
from ....simulation.state import Ask, JobState, Node, NodeState
from ....simulation.vectors import fits, plus
from ..causes import RequiredNode
from .allocations import protection
from .queue_tree import QueueTree


class RequiredNodeAsks:
    def __init__(self, cluster: Cluster, tree: QueueTree) -> None:
        self._cluster = cluster
        self._queues = tree.queues
        self.pending: dict[Node, dict[Ask, None]] = {}
        self.to_try: dict[Node, None] = {}
        self._without_headroom: dict[Node, None] = {}

    @cached_property
    def _rules(self) -> RuleBook:
        return RuleBook(self._cluster)

    def add(self, asks: Sequence[Ask]) -> None:
        for ask in asks:
            if node := ask.tied_to:
                self.pending.setdefault(node, {})[ask] = self.to_try[node] = None

    def changed(self, ask: Ask | None = None) -> None:
        """An ask was placed or has ended, or a queue's limits have changed."""
        self.to_try |= self._without_headroom
        self._without_headroom.clear()
        if ask and (node := ask.node or ask.tied_to) and node in self.pending:
            self.pending[node].pop(ask, None)
            self.to_try[node] = None
            if not self.pending[node]:
                del self.pending[node]

    def decide(self) -> Sequence[Decision]:
        while self.to_try:
            node = next(reversed(self.to_try))
            for ask in sorted(self.pending.get(node, ()), key=lambda ask: -ask.job.spec.priority):
                if node.state is NodeState.READY and is_tried(ask.job) and (decided := self._try(ask, node)):
                    return decided
            self.to_try.popitem()
        return ()

    def _try(self, ask: Ask, node: Node) -> Sequence[Decision]:
        if not self._queues[ask.application.queue].has_headroom(ask.shape) and self._over_max(ask):
            self._without_headroom[node] = None
            return ()
        refusals = PlacementChecker(self._cluster, self._rules).refusals(ask.job, node)
        if not refusals:
            return [Place(ask, node, RequiredNode())]
        is_only_room = all(each.rule is Rule.RESOURCES for each in refusals)
        return [Preempt(victim, ask, RequiredNode(preempts=True)) for victim in _victims(ask, node) if is_only_room]

    def _over_max(self, ask: Ask) -> QueueMax | None:
        """The root's max is the cluster's size, which is a matter of room."""
        found = self._queues[ask.application.queue].exceeded_max(ask.shape)
        if not (found and found[0].parent):
            return None
        queue, at = found
        return QueueMax((queue.limit_use(queue.max, at, ask.shape, queue.allocated),))

    def why_pending(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        checker = PlacementChecker(self._cluster, self._rules) if self.pending else None
        for node, asks in self.pending.items():
            for ask in asks:
                if checker and ask.job in jobs and is_tried(ask.job):
                    refusal = checker.refusal(ask.job, node)
                    rule, what = (refusal.rule.value, refusal.what) if refusal else (Rule.CORDON.value, ())
                    reason: Reason = self._over_max(ask) or OwnNodeRefuses(node.name, rule, what)
                    yield JobReason(ask.job, 1, reason)


def _victims(ask: Ask, node: Node) -> list[Ask]:
    """Guarantees do not protect them. Ordinary pods go first, then those of the lowest priority, then the newest."""
    room, victims = node.free, list[Ask]()
    for leaving in (each for each in node.asks if each.leaving):
        room = plus(room, leaving.shape.amounts)
    others = (each for each in node.asks if not (each.leaving or each.job.is_daemon))
    candidates = [each for each in others if each.job.spec.priority <= ask.job.spec.priority]
    for each in sorted(candidates, key=lambda each: (protection(each.job), each.job.spec.priority, -each.id)):
        if any(each.shape.amounts[at] and room[at] < ask.shape.amounts[at] for at in ask.shape.named):
            room = plus(room, each.shape.amounts)
            victims.append(each)
    return victims if fits(ask.shape.needs, room) else []
