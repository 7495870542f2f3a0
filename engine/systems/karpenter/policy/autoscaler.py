"""Karpenter as a whole. In each pass, once a second, each of its controllers does what is due."""

from collections.abc import Iterator, Sequence

from ....kubernetes.budgets import DisruptionBudgets
from ....kubernetes.daemon_sets import DaemonSets
from ....kubernetes.pods import PodReader, count_pods
from ....kubernetes.reasons import kept_alike
from ....simulation.cluster import Cluster
from ....simulation.decisions import Cordon, Decision, Launch, Note, Remind, Terminate, Uncordon
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason, NodeReason, Reason
from ....simulation.reasons.no_node import AutoscalerOff
from ....simulation.state import Node
from ..causes import Replacing, Underutilised, Unschedulable
from ..reasons import AwaitsReplacement
from ..settings import KarpenterSettings
from .disruption_controller import DisruptionController
from .node_lifecycle import NodeLifecycle
from .node_pods import PodCache
from .nominations import Nominations
from .offerings import unavailable_offerings
from .provisioner import Provisioner
from .scheduler import Scheduler
from .snapshot import Snapshot
from .termination import Terminator
from .timers import earliest
from .why_chosen import why_provisioned, why_this_node, why_this_type
from .why_no_node import why_no_node
from .why_up import protection_reason


class Karpenter:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._reader = PodReader(cluster)
        self._daemon_sets = DaemonSets(cluster)
        budgets = DisruptionBudgets(cluster)
        self._pods = PodCache(cluster, self._reader, budgets)
        self._lifecycle = NodeLifecycle(cluster)
        self._terminator = Terminator(budgets)
        self._scheduler = Scheduler(cluster, self._reader.rules)
        self._nominations = nominations = Nominations(KarpenterSettings.of(cluster.scenario.autoscaler).batch_max)
        self._provisioner = Provisioner(cluster, self._scheduler, nominations, self._lifecycle)
        self._disruption = DisruptionController(cluster, self._scheduler, nominations, self._terminator)
        self._jobs_with_budget = [job for job in cluster.jobs.values() if budgets.of(job)]
        self._last_seen: object = None
        self._offering_returns_at: int | None = None
        self._reminders: set[int] = set()

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        nodes = list(self._cluster.nodes())
        decisions = self._terminator.check_replacements(now)
        to_delete = self._lifecycle.nodes_to_delete(nodes, now)
        forced = [each for node, cause in to_delete.items() for each in self._terminator.delete(node, cause, now)]
        decisions += [*forced, *self._lifecycle.count_failed_registrations(to_delete)]
        if gone := {decision.node for decision in forced if isinstance(decision, Terminate)}:
            nodes = [node for node in nodes if node not in gone]

        # A node that is being uncordoned still looks cordoned, so nothing is scheduled until the next pass.
        if not any(isinstance(decision, Uncordon) for decision in decisions):
            snapshot = self._snapshot(now, nodes, demand, self._pods)
            self._note_changes(snapshot)
            if forced or snapshot.unavailable:
                self._disruption.loops.forget()
            renewed = self._nominations.renewed
            decisions += self._provisioner.step(snapshot)
            self._disruption.cluster_changed |= renewed != self._nominations.renewed
            has_launched = any(isinstance(decision, Launch) for decision in decisions)
            decisions += self._disruption.step(snapshot, postpone=has_launched)
        decisions += self._terminator.drain(now)

        if not all(isinstance(decision, Note) for decision in decisions):
            self._provisioner.cluster_changed = self._disruption.cluster_changed = True
        return [*decisions, *self._new_reminders(now)]

    def next_wake(self, now: int) -> int | None:
        controllers = (self._provisioner, self._disruption, self._terminator, self._lifecycle)
        return earliest([self._offering_returns_at, *(controller.next_wake(now) for controller in controllers)])

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[JobReason]:
        return why_no_node(self._cluster, self._scheduler, self._lifecycle, self._snapshot_for_why(now, demand))

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[NodeReason]:
        snapshot = self._snapshot_for_why(now, demand)
        return self._disruption.why_up(nodes, snapshot, self._scheduler.solve(snapshot).assignments)

    def why_draining(self, nodes: Sequence[Node], now: int) -> Iterator[NodeReason]:
        terminator = self._terminator
        marked = [node for node in nodes if node in terminator.marked_for_deletion]
        yield NodeReason([node for node in marked if terminator.awaits_replacement(node)], AwaitsReplacement())
        draining = (node for node in marked if not terminator.awaits_replacement(node))
        yield from kept_alike(
            (node, protection_reason(each)) for node in draining for each in terminator.protections(node, now)
        )

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        provisioned, consolidated = self._provisioner.last_results, self._disruption.last_results
        match decision:
            case Launch(cause=Unschedulable() as cause) if provisioned:
                claim = next(claim for launch, claim in self._provisioner.last_launches if launch is decision)
                yield from why_provisioned(self._cluster, decision, cause, claim, provisioned)
            case Launch(cause=Replacing()) if consolidated:
                yield why_this_type(self._cluster, decision, consolidated.node_claims[0], consolidated)
            case Cordon(node, Underutilised() as cause) if consolidated:
                yield why_this_node(node, [name for name, _ in cause.nodes], self._disruption.last_candidates)

    def _snapshot(self, now: int, nodes: list[Node], demand: Sequence[Demand], pods: PodCache) -> Snapshot:
        pending = count_pods((pod, count) for _, pod, count in self._reader.pending(demand))
        unavailable = unavailable_offerings(self._cluster, now)
        deleting = self._terminator.marked_for_deletion
        return Snapshot(self._cluster, now, nodes, deleting, pending, unavailable, pods, self._daemon_sets)

    def _snapshot_for_why(self, now: int, demand: Sequence[Demand]) -> Snapshot:
        """It reads pods through a copy of the cache, because a question must not change what later passes do."""
        return self._snapshot(now, list(self._cluster.nodes()), demand, self._pods.copy())

    def _note_changes(self, snapshot: Snapshot) -> None:
        """Retries and polls are worth waking for only while there is a change that they have not seen."""
        seen = (
            snapshot.nodes,
            snapshot.states,
            [node.changed_at for node in snapshot.nodes],
            list(snapshot.pending.items()),
            list(snapshot.reschedulable.items()),
            snapshot.unavailable,
            snapshot.daemon_sets,
            [len(job.asks) for job in self._jobs_with_budget],
        )
        if seen != self._last_seen:
            self._last_seen = seen
            self._provisioner.cluster_changed = self._disruption.cluster_changed = True
        self._offering_returns_at = earliest(snapshot.unavailable.values())

    def _new_reminders(self, now: int) -> Iterator[Remind]:
        for time in (self._lifecycle.next_expiry, self._disruption.next_budget_change(now)):
            if time is not None and time > now and time not in self._reminders:
                self._reminders.add(time)
                yield Remind(time)
