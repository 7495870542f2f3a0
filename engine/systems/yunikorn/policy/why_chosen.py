"""The nodes and victims that lost to those that YuniKorn chose."""

from collections.abc import Callable, Iterator, Sequence

from ....simulation.causes import Cause
from ....simulation.common_reasons import rivals, unsuited
from ....simulation.decisions import Decision, Place, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.reasons.choice import ThisNode, ThisVictim, Tied, TooFull
from ....simulation.state import Ask, Node, NodeState
from .. import reasons
from ..causes import FirstWithRoom, NoNodeHasRoom, ReservationMet
from ..settings import YuniKornJobSettings
from .node_groups import waste
from .quota_preemption import quota_victim_rank
from .scheduler_cache import SchedulerCache
from .victim_search import VictimSearch
from .why_no_preemption import holders_of


class ChoiceExplainer:
    def __init__(self, cache: SchedulerCache) -> None:
        self._cache = cache
        self._allocations = cache.allocations

    def of(self, decision: Decision, batch: Sequence[Decision]) -> Iterator[Reason]:
        victims = [each.victim for each in batch if isinstance(each, Preempt)]
        match decision:
            case Place(cause=FirstWithRoom() | ReservationMet(on_own_node=False)):
                yield self._placement(decision.ask, decision.node)
            case Reserve(cause=NoNodeHasRoom()):
                yield self._reservation(decision.ask, decision.node)
            case Reserve():
                yield self._preemption_node(decision.ask, decision.node)
            case Preempt(for_ask=Ask() as ask):
                yield self._victim(decision.victim, ask, victims)
                if node := decision.victim.node:
                    reserved = (each.node for each in batch if isinstance(each, Reserve))
                    yield self._preemption_node(ask, next(reserved, node))
            case Preempt():
                yield self._quota_victim(decision.victim, victims)

    def _among_nodes(self, ask: Ask, winner: Node, rule: Cause, loss: Callable[[Node], Cause]) -> ThisNode:
        def lost_on(node: Node) -> Cause:
            if not ask.shape.fits(node.kind, node.pool.capacity):
                return unsuited(self._cache.cluster, ask.shape, node.pool)
            held = self._cache.reservations.on_node.get(node)
            return reasons.ReservedFor(held.ask.job.spec.name) if held and held.ask is not ask else loss(node)

        others = (node for node in self._cache.cluster.nodes() if node.state is NodeState.READY and node is not winner)
        return ThisNode(winner.name, rule, rivals((node.name, lost_on(node)) for node in others))

    def _placement(self, ask: Ask, winner: Node) -> ThisNode:
        def loss(node: Node) -> Cause:
            return self._lost_on_usage(node, winner) if ask.shape.fits(node.kind, node.free) else TooFull()

        rule = reasons.BestUsage(self._cache.settings.node_sort, self._cache.nodes.usage(winner))
        return self._among_nodes(ask, winner, rule, loss)

    def _reservation(self, ask: Ask, winner: Node) -> ThisNode:
        def loss(node: Node) -> Cause:
            wastes_more = waste(ask.shape, node.free) > waste(ask.shape, winner.free)
            return reasons.MoreWaste() if wastes_more else self._lost_on_usage(node, winner)

        return self._among_nodes(ask, winner, reasons.LeastWaste(), loss)

    def _lost_on_usage(self, node: Node, winner: Node) -> Cause:
        sort, usage = self._cache.settings.node_sort, self._cache.nodes.usage
        return Tied() if usage(node) == usage(winner) else reasons.WorseUsage(sort, usage(node))

    def _search(self, ask: Ask) -> VictimSearch:
        leaf = self._cache.tree.queues[ask.application.queue]
        return self._cache.victim_search(leaf, ask.shape, ask.job.spec.priority)

    def _preemption_node(self, ask: Ask, winner: Node) -> ThisNode:
        """The node on which a preemption makes room."""
        search = self._search(ask)
        best = search.evaluate(winner)

        def loss(node: Node) -> Cause:
            if not (candidate := search.evaluate(node)):
                return reasons.NotEnoughVictims()
            if best and candidate.tier > best.tier:
                return reasons.WorseVictims()
            if best and candidate.victim_count > best.victim_count:
                return reasons.MoreVictims(candidate.victim_count)
            return Tied()

        return self._among_nodes(ask, winner, reasons.FewestVictims(best.victim_count if best else 0), loss)

    def _victim(self, victim: Ask, ask: Ask, chosen: list[Ask]) -> ThisVictim:
        assert victim.node, "only a placed ask can be preempted"
        search, rank = self._search(ask), self._allocations.rank
        search.evaluate(victim.node)
        losses: dict[str, Cause] = {}
        for other in search.potential_victims(victim.node.asks):
            if other not in chosen and not search.barrier(self._allocations.leaf_of[other]):
                behind = rank[other] > rank[victim]
                losses.setdefault(_rival_name(other, victim), _spared(other, victim) if behind else _UNHELPFUL)
        ask_queue = self._cache.tree.queues[ask.application.queue]
        for leaf, jobs in holders_of(ask.shape, ask_queue, self._allocations).items():
            barrier, highest = search.barrier(leaf), search.max_victim_priority(leaf)
            for job in (job for job in jobs if all(job is not each.job for each in chosen)):
                if highest is not None and job.spec.priority > highest:
                    losses.setdefault(job.spec.name, reasons.OutOfReach(leaf.path, "priority"))
                else:
                    lost_on = reasons.OutOfReach(leaf.path, barrier.value) if barrier else reasons.OnOtherNodes()
                    losses.setdefault(job.spec.name, lost_on)
        rule = reasons.FirstVictim(victim.node.name, for_quota=False)
        return ThisVictim(victim.job.spec.name, rule, rivals(losses.items()))

    def _quota_victim(self, victim: Ask, chosen: list[Ask]) -> ThisVictim:
        assert victim.node, "only a placed ask can be preempted"
        taken, rank = set(chosen), self._allocations.rank

        def loss(other: Ask) -> Cause:
            its, victim_rank = quota_victim_rank(other), quota_victim_rank(victim)
            if (its, rank[other][1:]) < (victim_rank, rank[victim][1:]):
                return _UNHELPFUL
            by_priority = its[:2] == victim_rank[:2] and its > victim_rank
            return reasons.Spared("priority") if by_priority else _spared(other, victim)

        others = (other for other in self._allocations.in_leaf[self._allocations.leaf_of[victim]] if other not in taken)
        losses = {_rival_name(other, victim): loss(other) for other in others}
        rule = reasons.FirstVictim(victim.node.name, for_quota=True)
        return ThisVictim(victim.job.spec.name, rule, rivals(losses.items()))


_UNHELPFUL = reasons.Spared("unhelpful")


def _rival_name(other: Ask, victim: Ask) -> str:
    return f"the rest of {victim.job.spec.name}" if other.job is victim.job else other.job.spec.name


def _spared(other: Ask, victim: Ask) -> reasons.Spared:
    """For an ask that ranks behind the victim."""
    if YuniKornJobSettings.of(victim.job.spec).preemptible and not YuniKornJobSettings.of(other.job.spec).preemptible:
        return reasons.Spared("opted_out")
    return reasons.Spared("driver" if other.job.spec.driver and not victim.job.spec.driver else "older")
