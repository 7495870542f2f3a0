"""YuniKorn's view of the queues, applications and nodes, updated as the simulation reports each change."""

from collections import deque
from collections.abc import Sequence
from itertools import count

from ....kubernetes.pod_rules import is_tried
from ....notation.durations import ticks
from ....scenario.model.pool_machines import PODS
from ....scenario.model.queues import Queue
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Reject, SubmitPlaceholders
from ....simulation.state import Application, Ask, Node, NodeState, Shape
from ....simulation.vectors import Vector, minus, plus, times
from ..causes import SentToParent
from ..settings import YuniKornSettings
from .allocations import Allocations
from .gangs import Gangs, refusal
from .nodes import UnreservedNodes
from .pending_asks import AppState, AskGroup, Backlog
from .predicates import Predicates
from .preemption_timers import PreemptionTimers
from .queue_tree import QueueTree
from .queues import QueueState
from .quota_preemption import QuotaPreemption
from .required_nodes import RequiredNodeAsks
from .reservations import Reservations
from .unschedulable import UnschedulableAsks
from .victim_queues import SharedVictimQueues, fence_of
from .victim_search import VictimSearch

_RESERVATION_AGE_TICKS = ticks(2)
"""An ask must be strictly older than this to reserve a node."""


class SchedulerCache:
    def __init__(
        self, cluster: Cluster, queue_type: type[QueueState] = QueueState, allocations: type[Allocations] = Allocations
    ) -> None:
        scenario, space = cluster.scenario, cluster.space
        self.cluster = cluster
        self.space = space
        self.settings = YuniKornSettings.of(scenario.scheduler)
        self.now = -1
        self.last_change = 0
        self._changed = False
        """Whether anything has changed since the last cycle."""
        self.is_settled = False
        """A cycle has found no ask to place or reserve for, and only time has passed since."""
        self.tree = QueueTree(scenario.queue_tree(), space, queue_type)
        self.backlogs = {leaf: Backlog(leaf) for leaf in self.tree.root.leaves()}
        self.predicates = Predicates(cluster)
        self._has_rules = bool(self.predicates.ruled)
        self.nodes = UnreservedNodes(space, self.settings.node_sort, self.predicates)
        self._joined: set[Node] = set()
        self.reservations = Reservations(self.nodes)
        self.required = RequiredNodeAsks(cluster, self.tree)
        self.allocations = allocations(self.backlogs)
        self._victim_queues = SharedVictimQueues(self.tree.queues)
        self.searches: dict[tuple[QueueState, Shape, int], VictimSearch | None] = {}
        """The searches for victims made since the last change, by leaf, shape and priority."""
        self.preemption_timers = PreemptionTimers(self.backlogs)
        self.quota_preemption = QuotaPreemption(space, self.allocations)
        self.gangs = Gangs(self._to_backlog, self.predicates.may_swap)
        self.unschedulable = UnschedulableAsks(cluster, self.backlogs)
        self.apps: dict[Application, AppState] = {}
        self.group_of: dict[Ask, AskGroup] = {}
        self._too_new: deque[AskGroup] = deque()
        """The groups that are not yet old enough to reserve, oldest first."""
        self._reopened: list[QueueState] = []
        """Queues that were at `max_applications` until this instant."""
        self._serials = count()

    def begin_cycle(self, now: int) -> Sequence[Decision]:
        """Catch up with the time, and with the changes since the last cycle."""
        if now != self.now:
            self.now = now
            self.preemption_timers.begin_instant(now)
            while self._too_new and now - self._too_new[0].created_at > _RESERVATION_AGE_TICKS:
                group = self._too_new.popleft()
                group.app.backlog.allow_reservations(group)
                self.is_settled = False
        if self._changed:
            self._changed, self.unschedulable.is_stale, self.last_change = False, True, now
            self.is_settled = False
            self.searches.clear()
            while self._reopened:
                for leaf in self._reopened.pop().leaves():
                    leaf.changed()
                    self.preemption_timers.try_at_once(self.backlogs[leaf])
        return ()

    def end_instant(self) -> int | None:
        """Returns the next time at which an ask becomes old enough to reserve a node."""
        while self._too_new and not self._too_new[0].asks:
            self._too_new.popleft()
        return self._too_new[0].created_at + _RESERVATION_AGE_TICKS + 1 if self._too_new else None

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        leaf = self.tree.queues[application.queue]
        if not leaf.is_leaf:
            return [Reject(application, SentToParent(application.name, leaf.path))]
        if application.gang and (cause := refusal(application, leaf, self.space)):
            return [Reject(application, cause)]
        self.apps[application] = AppState(next(self._serials), self.backlogs[leaf], self.space.zero)
        if application.gang:
            self.gangs.begin(application, application.gang)
            return [SubmitPlaceholders(application)]
        return []

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        self.apps[asks[0].application].live_asks += len(asks)
        if asks[0].tied_to:
            self.required.add(asks)
        elif is_tried(asks[0].job) and not self.gangs.must_wait(asks):
            self._to_backlog(asks, asks[0].created_at)

    def ask_placed(self, ask: Ask) -> None:
        assert ask.node, "it has been placed"
        if self._has_rules:
            self.predicates.checker.ask_placed(ask)
            self.nodes.pods_changed(ask)
        app = self.apps[ask.application]
        leaf = app.backlog.leaf
        group = self._leave_backlog(ask)
        if self.reservations.drop(ask) is not ask.node:
            self.reservations.node_changed(ask.node)
        # A gang's member takes its age from the swap, which is when Kubernetes would create its pod.
        self.allocations.add(ask, leaf, group.created_at if group else self.now)
        leaf.allocate(ask.shape.amounts)
        if leaf.properties.sorts_fair:
            self._set_allocated(app, plus(app.allocated, ask.shape.amounts))
        if not app.is_running:
            self._set_running(app, is_running=True)
        if ask.placeholder:
            self.gangs.placeholder_placed(ask, self.now)
        if self.required.pending:
            self.required.changed(ask)
        self._changed = True

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        """Only Ray's tasks lend out their CPUs."""

    def ask_leaving(self, ask: Ask) -> None:
        if self._has_rules:
            self.predicates.checker.ask_leaving(ask)
            self.nodes.pods_changed(ask)
        self.allocations.mark_preempted(ask)
        self.apps[ask.application].backlog.leaf.add_preempting(ask.shape.amounts)
        self.gangs.ask_gone(ask)
        self._changed = True

    def ask_ended(self, ask: Ask) -> None:
        if self._has_rules:
            self.predicates.checker.ask_ended(ask)
            self.nodes.pods_changed(ask)
        app = self.apps[ask.application]
        leaf = app.backlog.leaf
        if ask.node:
            self.allocations.discard(ask)
            leaf.release(ask.shape.amounts, was_leaving=ask.leaving)
            if leaf.properties.sorts_fair:
                self._set_allocated(app, minus(app.allocated, ask.shape.amounts))
            self.reservations.node_changed(ask.node)
        else:
            self._leave_backlog(ask)
            self.reservations.drop(ask)
            leaf.changed()
        if ask.application.gang:
            self.gangs.ask_gone(ask)
        if self.required.pending:
            self.required.changed(ask)
        app.live_asks -= 1
        if app.is_running and not app.live_asks:
            self._set_running(app, is_running=False)
        self._changed = True

    def node_changed(self, node: Node) -> None:
        self.predicates.checker.node_changed(node)
        self.nodes.domains_changed()
        if node.state is NodeState.GONE:
            self._joined.remove(node)
            self.tree.add_capacity(times(node.pool.capacity, -1))
        elif node not in self._joined:
            self._joined.add(node)
            self.tree.add_capacity(node.pool.capacity)
        if reservation := self.reservations.on_node.get(node):
            self._unreserve(reservation.ask)
        self.reservations.node_changed(node)
        if node in self.required.pending:
            self.required.to_try[node] = None
        self._changed = True

    def queue_changed(self, queue: Queue, now: int) -> None:
        changed = self.tree.queues[queue.path]
        old_max, was_full = changed.max, changed.is_at_max_applications
        changed.set_limits(queue)
        if was_full and not changed.is_at_max_applications:
            self._reopened.append(changed)
        if self.settings.quota_preemption and changed.parent:
            self.quota_preemption.max_changed(changed, old_max, now)
        if backlog := self.backlogs.get(changed):
            for app in list(backlog.apps):
                backlog.reorder(app)
        self.tree.limits_changed()
        self.required.changed()
        self._victim_queues = SharedVictimQueues(self.tree.queues)
        self._changed = True

    def restarted(self) -> None:
        for ask in list(self.reservations.of_ask):
            self._unreserve(ask)
        self.preemption_timers.triggered.clear()
        self._changed = True

    def victim_search(self, leaf: QueueState, shape: Shape, priority: int, *, quick: bool = False) -> VictimSearch:
        # A queue's use then holds `pods`, so it never equals a max that does not name them.
        has_unseen_pods = shape.is_pod and PODS not in self.space.index
        victim_queues = self._victim_queues.of(leaf, priority, fence_of(leaf, max_can_fence=not has_unseen_pods))
        return VictimSearch(leaf, victim_queues, shape, self.allocations, self.nodes, quick)

    def reserve(self, ask: Ask, node: Node) -> None:
        group = self.group_of[ask]
        backlog = group.app.backlog
        self.reservations.make(ask, backlog.leaf, node)
        backlog.reserved(group, ask)
        if not group.app.is_running:
            self._set_running(group.app, is_running=True)
        self._changed = True

    def _unreserve(self, ask: Ask) -> None:
        group = self.group_of[ask]
        self.reservations.drop(ask)
        group.app.backlog.lost_reservation(group, ask)

    def _to_backlog(self, asks: Sequence[Ask], created_at: int) -> None:
        app, job = self.apps[asks[0].application], asks[0].job
        group = app.groups[-1] if app.groups else None
        if not (group and group.job is job and group.created_at == created_at):
            group = AskGroup(app, job, created_at, (-job.spec.priority, next(self._serials)))
            self._too_new.append(group)
            self.preemption_timers.add(group)
        app.backlog.add(group, asks)
        self.group_of.update(dict.fromkeys(asks, group))
        if self.unschedulable.has_autoscaler:
            self.unschedulable.joined_backlog(group, len(asks))
        self._changed = True

    def _leave_backlog(self, ask: Ask) -> AskGroup | None:
        if group := self.group_of.pop(ask, None):
            group.app.backlog.remove(group, ask)
            self.preemption_timers.left_backlog(group, ask)
            if self.unschedulable.has_autoscaler:
                self.unschedulable.left_backlog(group, ask)
        return group

    def _set_allocated(self, app: AppState, allocated: Vector) -> None:
        app.allocated = allocated
        app.backlog.reorder(app)

    def _set_running(self, app: AppState, *, is_running: bool) -> None:
        app.is_running = is_running
        if is_running:
            app.backlog.running_apps[app] = None
        else:
            del app.backlog.running_apps[app]
        for queue in app.backlog.leaf.lineage:
            if not is_running and queue.running_apps == queue.max_applications:
                self._reopened.append(queue)
            queue.running_apps += 1 if is_running else -1
