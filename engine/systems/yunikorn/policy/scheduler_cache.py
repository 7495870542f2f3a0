"""YuniKorn's picture of the cluster, kept true as the simulation reports each change."""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import count

from ....scenario.model.pool_machines import PODS
from ....scenario.model.queues import Queue
from ....simulation.decisions import Decision, Reject, SubmitPlaceholders
from ....simulation.state import Application, Ask, Cluster, Node, NodeState, Shape
from ....simulation.vectors import Vector, minus, plus, times
from ..causes import SentToParent
from .allocations import PlacedAsks
from .gangs import Gangs, refusal
from .nodes import OpenNodes
from .pending_asks import App, Backlog, Cohort
from .preemption import VictimSearch
from .preemption_timers import Attempts
from .queues import QueueNode, QueueTree
from .quota_preemption import QuotaPreemption
from .reservations import Reservations
from .unschedulable import Marks
from .victim_queues import Reaches


class Books:
    queue_type = QueueNode

    def __init__(self, cluster: Cluster) -> None:
        scenario, space = cluster.scenario, cluster.space
        self._cluster = cluster
        self._space = space
        self._settings = scenario.scheduler
        self._now = -1
        self._changed = False
        """Whether anything has changed since the last cycle."""
        self._tree = QueueTree(scenario.queue_tree(), space, self.queue_type)
        self._backlogs = {leaf: Backlog(leaf) for leaf in self._tree.root.leaves()}
        self._open_nodes = OpenNodes(space, scenario.scheduler.node_sort)
        self._joined: set[Node] = set()
        self._reservations = Reservations(self._open_nodes)
        self._placed = PlacedAsks()
        self._reaches = Reaches()
        self._attempts = Attempts()
        self._quota = QuotaPreemption(space, self._placed)
        self._gangs = Gangs(self._to_backlog)
        self._marks = Marks(space, self._backlogs, heed_quotas=not scenario.faults.show_over_quota)
        self._apps: dict[Application, App] = {}
        self._cohort_of: dict[Ask, Cohort] = {}
        self._young: deque[Cohort] = deque()
        """The cohorts that are not yet old enough to reserve, oldest first."""
        self._reopened: list[QueueNode] = []
        """Queues that were at `max_applications` until this instant."""
        self._serials = count()

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        leaf = self._tree.queues[application.queue]
        if not leaf.is_leaf:
            return [Reject(application, SentToParent(application.name, leaf.path))]
        if application.gang and (cause := refusal(application, leaf, self._space)):
            return [Reject(application, cause)]
        self._apps[application] = App(next(self._serials), self._backlogs[leaf], self._space.zero)
        if application.gang:
            self._gangs.begin(application, application.gang)
            return [SubmitPlaceholders(application)]
        return []

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        self._apps[asks[0].application].live_asks += len(asks)
        if not self._gangs.holds_back(asks):
            self._to_backlog(asks, asks[0].created_at)

    def ask_placed(self, ask: Ask) -> None:
        assert ask.node, "it has been placed"
        app = self._apps[ask.application]
        leaf = app.backlog.leaf
        cohort = self._leave_backlog(ask)
        # A gang's member takes its age from the swap, which is when Kubernetes would create its pod.
        self._placed.add(ask, leaf, cohort.created_at if cohort else self._now)
        leaf.allocate(ask.shape.amounts)
        if leaf.properties.sorts_fair:
            self._set_use(app, plus(app.allocated, ask.shape.amounts))
        self._set_counting(app, counts=True)
        self._reservations.node_changed(ask.node)
        self._gangs.ask_placed(ask, self._now)
        self._changed = True

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        """Only Ray's tasks lend out their CPUs."""

    def _victim_chosen(self, ask: Ask) -> None:
        self._placed.discard(ask)

    def ask_leaving(self, ask: Ask) -> None:
        self._victim_chosen(ask)
        self._apps[ask.application].backlog.leaf.mark_leaving(ask.shape.amounts)
        self._gangs.ask_gone(ask)
        self._changed = True

    def ask_ended(self, ask: Ask) -> None:
        app = self._apps[ask.application]
        if ask.node:
            self._placed.discard(ask)
            app.backlog.leaf.release(ask.shape.amounts, was_leaving=ask.leaving)
            if app.backlog.leaf.properties.sorts_fair:
                self._set_use(app, minus(app.allocated, ask.shape.amounts))
            self._reservations.node_changed(ask.node)
        else:
            self._leave_backlog(ask)
        self._gangs.ask_gone(ask)
        app.live_asks -= 1
        if not app.live_asks:
            self._set_counting(app, counts=False)
        self._changed = True

    def node_changed(self, node: Node) -> None:
        if node.state is NodeState.GONE:
            self._joined.remove(node)
            self._tree.add_capacity(times(node.pool.capacity, -1))
        elif node not in self._joined:
            self._joined.add(node)
            self._tree.add_capacity(node.pool.capacity)
        if reservation := self._reservations.on_node.get(node):
            self._unreserve(reservation.ask)
        self._reservations.node_changed(node)
        self._changed = True

    def queue_changed(self, queue: Queue, now: int) -> None:
        changed = self._tree.queues[queue.path]
        old_max, was_full = changed.max, changed.is_at_max_applications
        changed.set_limits(queue)
        if was_full and not changed.is_at_max_applications:
            self._reopened.append(changed)
        if self._settings.quota_preemption and changed.parent:
            self._quota.max_changed(changed, old_max, now)
        if backlog := self._backlogs.get(changed):
            for app in list(backlog.apps):
                backlog.reorder(app)
        self._tree.limits_changed()
        self._reaches.forget()
        self._changed = True

    def restarted(self) -> None:
        for ask in list(self._reservations.of_ask):
            self._unreserve(ask)
        self._attempts.forget_successes()
        self._changed = True

    def queue_use(self) -> Mapping[str, Vector]:
        return {path: queue.allocated for path, queue in self._tree.queues.items()}

    def _victim_search(
        self, leaf: QueueNode, shape: Shape, priority: int, kind: type[VictimSearch] = VictimSearch
    ) -> VictimSearch:
        # A queue's use then holds `pods`, so it never equals a max that does not name them.
        has_unseen_pods = shape.is_pod and PODS not in self._space.index
        reach = self._reaches.of(leaf, priority, max_can_fence=not has_unseen_pods)
        return kind(reach, shape, self._placed, self._open_nodes)

    def _reserve(self, ask: Ask, node: Node) -> None:
        cohort = self._cohort_of[ask]
        backlog = cohort.app.backlog
        self._reservations.make(ask, backlog.leaf, node)
        backlog.reserved(cohort, ask)
        self._set_counting(cohort.app, counts=True)
        self._changed = True

    def _unreserve(self, ask: Ask) -> None:
        cohort = self._cohort_of[ask]
        self._reservations.drop(ask)
        cohort.app.backlog.lost_reservation(cohort, ask)

    def _to_backlog(self, asks: Sequence[Ask], created_at: int) -> None:
        app, job = self._apps[asks[0].application], asks[0].job
        cohort = app.cohorts[-1] if app.cohorts else None
        if not (cohort and cohort.job is job and cohort.created_at == created_at):
            cohort = Cohort(app, job, created_at, (-job.spec.priority, next(self._serials)))
            self._young.append(cohort)
            self._attempts.add(cohort)
        app.backlog.add(cohort, asks)
        self._cohort_of.update(dict.fromkeys(asks, cohort))
        self._marks.joined_backlog(cohort, len(asks))
        self._changed = True

    def _leave_backlog(self, ask: Ask) -> Cohort | None:
        if cohort := self._cohort_of.pop(ask, None):
            cohort.app.backlog.remove(cohort, ask)
            self._reservations.drop(ask)
            self._attempts.left_backlog(cohort, ask)
            self._marks.left_backlog(cohort, ask)
        return cohort

    def _set_use(self, app: App, allocated: Vector) -> None:
        app.allocated = allocated
        app.backlog.reorder(app)

    def _set_counting(self, app: App, *, counts: bool) -> None:
        if app.counts == counts:
            return
        app.counts = counts
        if counts:
            app.backlog.counted_apps[app] = None
        else:
            del app.backlog.counted_apps[app]
        for queue in app.backlog.leaf.lineage:
            if not counts and queue.applications == queue.max_applications:
                self._reopened.append(queue)
            queue.applications += 1 if counts else -1
