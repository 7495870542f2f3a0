"""The nodes and victims that lost to those that YuniKorn chose."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....simulation.causes import Cause
from ....simulation.common_reasons import rivals, unsuited
from ....simulation.decisions import Decision, Place, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.reasons.choice import ThisNode, ThisVictim, Tied, TooFull
from ....simulation.state import Ask, Cluster, Node, NodeState, Shape
from .. import reasons
from ..causes import FirstWithRoom, NoNodeHasRoom, ReservationMet
from .allocations import PlacedAsks
from .nodes import OpenNodes, waste
from .preemption import VictimSearch
from .preemption_obstacles import holders_of
from .queues import QueueNode
from .quota_preemption import standing
from .reservations import Reservations


@dataclass
class Contests:
    cluster: Cluster
    queues: Mapping[str, QueueNode]
    open_nodes: OpenNodes
    reservations: Reservations
    placed: PlacedAsks
    search_for: Callable[[QueueNode, Shape, int], VictimSearch]

    def of(self, decision: Decision, batch: Sequence[Decision]) -> Iterator[Reason]:
        victims = [each for each in batch if isinstance(each, Preempt)]
        match decision:
            case Place(cause=FirstWithRoom() | ReservationMet(on_own_node=False)):
                yield self._placement(decision.ask, decision.node)
            case Reserve(cause=NoNodeHasRoom()):
                yield self._reservation(decision.ask, decision.node)
            case Reserve():
                yield self._site(decision.ask, decision.node)
            case Preempt(for_ask=Ask() as ask):
                yield self._victim(decision.victim, ask, [each.victim for each in victims])
                if node := decision.victim.node:
                    yield self._site(ask, next((each.node for each in batch if isinstance(each, Reserve)), node))
            case Preempt():
                yield self._quota_victim(decision.victim, [each.victim for each in victims])

    def _among_nodes(self, ask: Ask, winner: Node, rule: Cause, loss: Callable[[Node], Cause]) -> ThisNode:
        def lost_on(node: Node) -> Cause:
            if node.pool not in ask.shape.pools:
                return unsuited(self.cluster, ask.shape, node.pool)
            held = self.reservations.on_node.get(node)
            return reasons.ReservedFor(held.ask.job.spec.name) if held and held.ask is not ask else loss(node)

        others = (node for node in self.cluster.nodes() if node.state is NodeState.READY and node is not winner)
        return ThisNode(winner.name, rule, rivals((node.name, lost_on(node)) for node in others))

    def _placement(self, ask: Ask, winner: Node) -> ThisNode:
        sort, usage = self.cluster.scenario.scheduler.node_sort, self.open_nodes.usage

        def loss(node: Node) -> Cause:
            if not ask.shape.fits(node.pool, node.free):
                return TooFull()
            return Tied() if usage(node) == usage(winner) else reasons.WorseUsage(sort, usage(node))

        return self._among_nodes(ask, winner, reasons.BestUsage(sort, usage(winner)), loss)

    def _reservation(self, ask: Ask, winner: Node) -> ThisNode:
        sort, usage = self.cluster.scenario.scheduler.node_sort, self.open_nodes.usage

        def loss(node: Node) -> Cause:
            if waste(ask.shape, node.free) > waste(ask.shape, winner.free):
                return reasons.MoreWaste()
            return Tied() if usage(node) == usage(winner) else reasons.WorseUsage(sort, usage(node))

        return self._among_nodes(ask, winner, reasons.LeastWaste(), loss)

    def _search(self, ask: Ask) -> VictimSearch:
        leaf = self.queues[ask.application.queue]
        return self.search_for(leaf, ask.shape, ask.job.spec.priority)

    def _site(self, ask: Ask, winner: Node) -> ThisNode:
        """The node on which a preemption makes room."""
        search = self._search(ask)
        best = search.offer(winner)

        def loss(node: Node) -> Cause:
            if not (offer := search.offer(node)):
                return reasons.NotEnoughVictims()
            if best and offer.tier > best.tier:
                return reasons.WorseVictims()
            return reasons.MoreVictims(offer.size) if best and offer.size > best.size else Tied()

        return self._among_nodes(ask, winner, reasons.FewestVictims(best.size if best else 0), loss)

    def _victim(self, victim: Ask, ask: Ask, chosen: list[Ask]) -> ThisVictim:
        assert victim.node, "only a placed ask can be preempted"
        search, rank = self._search(ask), self.placed.rank
        search.offer(victim.node)
        losses: dict[str, Cause] = {}
        for other in search.candidates(victim.node.asks):
            if other not in chosen and not search.barrier(self.placed.leaf_of[other]):
                behind = rank[other] > rank[victim]
                losses.setdefault(_others(other, victim), _spared(other, victim) if behind else _UNHELPFUL)
        for leaf, jobs in holders_of(ask.shape, self.queues[ask.application.queue], self.placed).items():
            barrier, highest = search.barrier(leaf), search.highest_victim(leaf)
            for job in (job for job in jobs if all(job is not each.job for each in chosen)):
                if highest is not None and job.spec.priority > highest:
                    losses.setdefault(job.spec.name, reasons.OutOfReach(leaf.path, "priority"))
                else:
                    lost_on = reasons.OutOfReach(leaf.path, barrier.value) if barrier else reasons.Elsewhere()
                    losses.setdefault(job.spec.name, lost_on)
        rule = reasons.FirstVictim(victim.node.name, for_quota=False)
        return ThisVictim(victim.job.spec.name, rule, rivals(losses.items()))

    def _quota_victim(self, victim: Ask, chosen: list[Ask]) -> ThisVictim:
        assert victim.node, "only a placed ask can be preempted"
        taken, rank = set(chosen), self.placed.rank

        def loss(other: Ask) -> Cause:
            if (standing(other), rank[other][1:]) < (standing(victim), rank[victim][1:]):
                return _UNHELPFUL
            by_priority = standing(other)[:2] == standing(victim)[:2] and standing(other) > standing(victim)
            return reasons.Spared("priority") if by_priority else _spared(other, victim)

        others = (other for other in self.placed.in_leaf[self.placed.leaf_of[victim]] if other not in taken)
        losses = {_others(other, victim): loss(other) for other in others}
        rule = reasons.FirstVictim(victim.node.name, for_quota=True)
        return ThisVictim(victim.job.spec.name, rule, rivals(losses.items()))


_UNHELPFUL = reasons.Spared("unhelpful")


def _others(other: Ask, victim: Ask) -> str:
    return f"the rest of {victim.job.spec.name}" if other.job is victim.job else other.job.spec.name


def _spared(other: Ask, victim: Ask) -> reasons.Spared:
    """For an ask that ranks behind the victim."""
    if victim.job.spec.preemptible and not other.job.spec.preemptible:
        return reasons.Spared("opted_out")
    return reasons.Spared("driver" if other.job.spec.driver and not victim.job.spec.driver else "older")
