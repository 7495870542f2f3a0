"""kube-scheduler's picture of the cluster, which it is told to keep true: its nodes, pods, nominations and queue."""

from collections.abc import Sequence

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.pod_rules import is_tried
from ....scenario.model.queues import Queue
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision
from ....simulation.state import Application, Ask, JobState, Node, NodeState, Shape
from ..settings import KubeSchedulerSettings
from .node_table import AmountsByPriority, NodeTable, as_column
from .profiles import ProfileRules
from .queue import SchedulingQueue
from .waiting import Changes


class SchedulerCache:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.rules = ProfileRules(cluster)
        self.checker = PlacementChecker(cluster, self.rules)
        self.queue = SchedulingQueue(KubeSchedulerSettings.of(cluster.scenario.scheduler))
        self.nodes = NodeTable(len(cluster.space.names))
        self.preemptible = AmountsByPriority(self.nodes)
        """The placed pods, but for those of the scenario's highest priority."""
        self.held = AmountsByPriority(self.nodes)
        """The nominated pods."""
        self.nominated: dict[Ask, Node] = {}
        self.nominated_to: dict[Node, dict[Ask, None]] = {}
        self.victims: set[Ask] = set()
        """The preempted pods that are still terminating."""
        self.unschedulable: dict[JobState, dict[Ask, None]] = {}
        """The pods that have failed a try and are not nominated."""
        self.changes = Changes()
        self.version = 0
        """It rises by one with each change to a node, its pods or its nominations."""
        self.freed: set[int] = set()
        """The columns of the nodes that have gained room since the queue was last empty."""
        self.last_search: dict[Node, object] = {}
        """What preemption last worked out for each node. It is forgotten when the node's pods change."""
        self._highest_priority = max((job.spec.priority for job in cluster.jobs.values()), default=0)

    def nominate(self, ask: Ask, node: Node) -> None:
        if self.nominated.get(ask) is not node:
            self.drop_nomination(ask)
            self._unmark(ask)
            self.nominated[ask] = node
            self.nominated_to.setdefault(node, {})[ask] = None
            self.held.change(self.nodes.column_of[node], ask.job.spec.priority, ask.shape.amounts, 1)
            self._touch(node)

    def drop_nomination(self, ask: Ask) -> None:
        if node := self.nominated.pop(ask, None):
            del self.nominated_to[node][ask]
            if not self.nominated_to[node]:
                del self.nominated_to[node]
            self.held.change(self.nodes.column_of[node], ask.job.spec.priority, ask.shape.amounts, -1)
            self._touch(node)
            self.freed.add(self.nodes.column_of[node])
            self.changes.drop_nomination(ask.job)

    def _unmark(self, ask: Ask) -> None:
        if marked := self.unschedulable.get(ask.job):
            marked.pop(ask, None)
            if not marked:
                del self.unschedulable[ask.job]

    def _count(self, ask: Ask, node: Node, pods: int) -> None:
        column, priority = self.nodes.column_of[node], ask.job.spec.priority
        self.nodes.free[:, column] = node.free
        if extra := self.rules.scored_extra(ask.job):
            self.nodes.scored_extra[:, column : column + 1] += pods * as_column(extra)
        if priority < self._highest_priority:
            self.preemptible.change(column, priority, ask.shape.amounts, pods)
        self._touch(node)

    def _touch(self, node: Node) -> None:
        self.last_search.pop(node, None)
        self.version += 1

    # The `ClusterListener`.

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        return ()

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        if is_tried(asks[0].job):
            for pods in ([ask] for ask in asks) if asks[0].tied_to else [asks]:
                self.queue.add(pods, asks[0].created_at)

    def ask_placed(self, ask: Ask) -> None:
        assert ask.node, "a placed ask has a node"
        self.checker.ask_placed(ask)
        self._count(ask, ask.node, 1)
        self._unmark(ask)
        self.drop_nomination(ask)
        self.changes.placed.add(ask.job)

    def ask_leaving(self, ask: Ask) -> None:
        self.checker.ask_leaving(ask)
        self.changes.leaving.add(ask.job)
        self.version += 1

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        """Only Ray's tasks change their size."""

    def ask_ended(self, ask: Ask) -> None:
        if ask.node:
            self.checker.ask_ended(ask)
            self._count(ask, ask.node, -1)
            self.victims.discard(ask)
            self.freed.add(self.nodes.column_of[ask.node])
            self.changes.gone.add(ask.job)
        else:
            self._unmark(ask)
            self.drop_nomination(ask)

    def node_changed(self, node: Node) -> None:
        self.checker.node_changed(node)
        self.version += 1
        if node.state is NodeState.GONE:
            for ask in list(self.nominated_to.get(node, ())):
                self.drop_nomination(ask)
            self.last_search.pop(node, None)
            self.changes.has_lost_node = True
        self.nodes.update(node)
        if node.state is NodeState.READY:
            self.freed.add(self.nodes.column_of[node])
            self.changes.new_kinds.add(node.kind)

    def queue_changed(self, queue: Queue, now: int) -> None:
        """Its queues are only labels."""

    def restarted(self) -> None:
        """Nominations are kept, since they are written in the pods' status."""
        self.queue.restart(lambda ask: bool(ask.tied_to) or ask in self.nominated)
