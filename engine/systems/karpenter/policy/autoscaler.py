"""One second of Karpenter: each of its controllers does what is due."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from ....kubernetes.reasons import kept_alike
from ....simulation.decisions import Cordon, Decision, Launch, Note, Remind, Terminate, Uncordon
from ....simulation.policies import Demand
from ....simulation.reasons import Held, Kept, Reason
from ....simulation.reasons.choice import ThisMany
from ....simulation.reasons.no_node import AutoscalerOff
from ....simulation.state import Cluster, Node
from ..causes import Replacing, Underutilised, Unschedulable
from ..reasons import AwaitsReplacement, NodesPacked
from .consolidation import Consolidation
from .drains import Drains
from .forceful_disruption import Lifetimes
from .nominations import Nominations
from .offerings import launch_order, sold_out
from .packing import Packer
from .pods import PodReader
from .provisioning import Provisioning
from .rejected_candidates import why_this_node, why_this_type
from .snapshot import View
from .timers import earliest
from .why_no_node import why_no_node
from .why_up import shield_reason

_condition = attrgetter("name", "state", "changed_at")


class Karpenter:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._reader = PodReader(cluster)
        self._lifetimes = Lifetimes(cluster)
        self._drains = Drains()
        self._nominations = Nominations(cluster.scenario.autoscaler.batch_max)
        self._packer = packer = Packer(cluster)
        self._provisioning = Provisioning(cluster, packer, self._nominations, self._lifetimes)
        self._consolidation = Consolidation(cluster, packer, self._nominations, self._drains)
        self._budgeted = [job for job in cluster.jobs.values() if job.spec.max_unavailable is not None]
        self._last_seen: object = None
        self._restock_at: int | None = None
        self._reminders: set[int] = set()

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        nodes = list(self._cluster.nodes())
        decided = self._drains.follow_replacements(now)
        ended = self._lifetimes.ended(nodes, now)
        forced = [decision for node, cause in ended.items() for decision in self._drains.delete(node, cause, now)]
        decided += [*forced, *self._lifetimes.count_losses(ended)]
        if gone := {decision.node for decision in forced if isinstance(decision, Terminate)}:
            nodes = [node for node in nodes if node not in gone]

        # A node that is being reopened still looks closed, so nothing is packed until the next pass.
        if not any(isinstance(decision, Uncordon) for decision in decided):
            view = self._view(now, nodes, demand, self._reader)
            self._take_in(view)
            if forced or view.sold_out:
                self._consolidation.circles.forget()
            decided += self._pack(view)
        decided += self._drains.evict(now)

        if not all(isinstance(decision, Note) for decision in decided):
            self._provisioning.stale = self._consolidation.stale = True
        return [*decided, *self._remind(now)]

    def next_wake(self, now: int) -> int | None:
        return earliest(
            [
                self._provisioning.next_wake(),
                self._consolidation.next_wake(now),
                self._drains.next_wake(),
                self._lifetimes.next_wake(now),
                self._restock_at,
            ]
        )

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[Held]:
        return why_no_node(self._cluster, self._packer, self._lifetimes, self._view_aside(now, demand))

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[Kept]:
        view = self._view_aside(now, demand)
        return self._consolidation.why_up(nodes, view, self._packer.pack(view).seats)

    def why_draining(self, nodes: Sequence[Node], now: int) -> Iterator[Kept]:
        drains = self._drains
        marked = [node for node in nodes if node in drains.marked]
        yield Kept([node for node in marked if drains.awaits_replacement(node)], AwaitsReplacement())
        evicting = (node for node in marked if not drains.awaits_replacement(node))
        yield from kept_alike((node, shield_reason(hold)) for node in evicting for hold in drains.holds(node, now))

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        plan, move = self._provisioning.last_plan, self._consolidation.last_move
        match decision:
            case Launch(cause=Unschedulable() as cause) if plan:
                choices = (decision.pool, *decision.fallbacks)
                claim = next(claim for claim in plan.claims if launch_order(claim.options) == choices)
                yield why_this_type(self._cluster, decision, claim, plan)
                nodes = sum(count for _, count in cause.first_choices)
                yield ThisMany(decision.pool.spec.name, nodes, nodes, (NodesPacked(cause.pending + cause.moving),))
            case Launch(cause=Replacing()) if move:
                yield why_this_type(self._cluster, decision, move[1].claims[0], move[1])
            case Cordon(node, Underutilised() as cause) if move:
                yield why_this_node(node, [name for name, _ in cause.nodes], move[0])

    def _view(self, now: int, nodes: list[Node], demand: Sequence[Demand], reader: PodReader) -> View:
        return View(now, nodes, self._drains.marked, reader.pending(demand), sold_out(self._cluster, now), reader)

    def _view_aside(self, now: int, demand: Sequence[Demand]) -> View:
        """For a question, which must leave no trace."""
        return self._view(now, list(self._cluster.nodes()), demand, self._reader.copy())

    def _take_in(self, view: View) -> None:
        """Retries and polls are worth waking for only while there is a change that they have not seen."""
        budgeted = [len(job.asks) for job in self._budgeted]
        seen = (list(map(_condition, view.nodes)), view.pending, view.moving, view.sold_out, budgeted)
        if seen != self._last_seen:
            self._last_seen = seen
            self._provisioning.stale = self._consolidation.stale = True
        self._restock_at = earliest(view.sold_out.values())

    def _pack(self, view: View) -> list[Decision]:
        standing = self._nominations.standing
        decided = self._provisioning.step(view)
        self._consolidation.stale |= standing != self._nominations.standing
        launched = any(isinstance(decision, Launch) for decision in decided)
        return [*decided, *self._consolidation.step(view, put_off=launched)]

    def _remind(self, now: int) -> Iterator[Remind]:
        for time in (self._lifetimes.next_expiry, self._consolidation.next_schedule(now)):
            if time is not None and time > now and time not in self._reminders:
                self._reminders.add(time)
                yield Remind(time)
