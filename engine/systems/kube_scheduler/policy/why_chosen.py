"""The nodes and victims that lost to those that kube-scheduler chose."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from ....kubernetes.budgets import DisruptionBudgets
from ....kubernetes.checker import Refusal
from ....simulation.causes import Cause
from ....simulation.common_reasons import rivals
from ....simulation.decisions import Decision, Place, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.reasons.choice import ThisNode, ThisVictim, Tied
from ....simulation.state import Ask, Node
from .. import reasons
from ..causes import HighestScore
from .cache import SchedulerCache
from .failed_scheduling import reasons_of
from .filtering import Filtering
from .preemption import Candidate, Rank, VictimSearch, importance
from .scoring import Scoring


def why_chosen(cache: SchedulerCache, budgets: DisruptionBudgets, decision: Decision) -> Iterator[Reason]:
    match decision:
        case Place(ask=ask, cause=HighestScore()):
            yield _by_score(Filtering(cache, ask.job, ask), decision.node)
        case Reserve(ask=ask) | Preempt(for_ask=Ask() as ask):
            filtering = Filtering(cache, ask.job, ask)
            search = VictimSearch(filtering, budgets)
            candidates = {each.node: each for each in search.candidates()}
            winner = candidates[cache.nominated[ask]]
            if isinstance(decision, Preempt):
                yield _victim(decision.victim, winner, filtering)
            yield _for_preemption(winner, candidates, filtering, search)


def _filtered_out(filtering: Filtering, winner: Node) -> Iterator[tuple[Node, Refusal]]:
    nodes = sorted(filtering.cache.nodes.column_of, key=lambda node: node.order) if not filtering.tied_to else ()
    return ((node, refusal) for node in nodes if node is not winner and (refusal := filtering.refusal(node)))


def _by_score(filtering: Filtering, winner: Node) -> ThisNode:
    cache, job, feasible = filtering.cache, filtering.job, filtering.feasible()
    plugins = {
        name: np.broadcast_to(scores, len(feasible)).astype(int).tolist()
        for name, scores in Scoring(cache, job, feasible).by_plugin().items()
    }
    nodes = cache.nodes.nodes_at(feasible)
    scores = {node: {name: each[at] for name, each in plugins.items()} for at, node in enumerate(nodes)}
    best = scores.pop(winner)

    def loss(own: dict[str, int]) -> Cause:
        gaps = sorted(((name, best[name] - score) for name, score in own.items()), key=lambda each: -each[1])
        behind = tuple(each for each in gaps if each[1] > 0)
        return Tied() if sum(own.values()) == sum(best.values()) else reasons.LowerScore(sum(own.values()), behind)

    ranked = sorted(scores, key=lambda node: (-sum(scores[node].values()), node.order))
    losses = [(node.name, loss(scores[node])) for node in ranked]
    losses += [(node.name, reasons.FilteredOut(reasons_of(each))) for node, each in _filtered_out(filtering, winner)]
    rule = reasons.BestScore(tuple(best.items()), cache.rules.profile(job).scoring_strategy, len(nodes))
    return ThisNode(winner.name, rule, rivals(losses))


def _for_preemption(
    winner: Candidate, candidates: dict[Node, Candidate], filtering: Filtering, search: VictimSearch
) -> ThisNode:
    ranked = sorted((each for each in candidates.values() if each is not winner), key=lambda each: each.rank)
    losses = [(each.node.name, _more_harm(each.rank, winner.rank)) for each in ranked]
    for node, refusal in _filtered_out(filtering, winner.node):
        if not filtering.is_resolvable(node, refusal):
            losses.append((node.name, reasons.FilteredOut(reasons_of(refusal))))
        elif node not in candidates:
            losses.append((node.name, reasons.NotSampled() if search.on(node) else reasons.NoCandidate()))
    rule = reasons.LeastHarm(winner.rank.victims, winner.rank.top_priority, winner.rank.violations)
    return ThisNode(winner.node.name, rule, rivals(losses))


def _more_harm(rank: Rank, best: Rank) -> Cause:
    worse = next((name for name in get_args(reasons.Criterion) if getattr(rank, name) != getattr(best, name)), None)
    if worse == "priority_sum" and rank.victims > best.victims:
        worse = "victims"
    if worse in ("priority_sum", "earliness"):
        return reasons.MoreHarm(worse, 0)
    return reasons.MoreHarm(worse, getattr(rank, worse)) if worse else Tied()


def _victim(victim: Ask, chosen: Candidate, filtering: Filtering) -> ThisVictim:
    turn = {ask: (ask not in chosen.violating, importance(ask), at) for at, ask in enumerate(chosen.node.asks)}

    def spared(other: Ask) -> reasons.Spared:
        if other.job.spec.priority >= filtering.priority:
            return reasons.Spared("not_lower")
        if other.node is not chosen.node:
            return reasons.Spared("elsewhere")
        if turn[other] > turn[victim]:
            return reasons.Spared("not_in_the_way")
        if turn[other][0] < turn[victim][0]:
            return reasons.Spared("budget")
        if other.job.spec.priority > victim.job.spec.priority:
            return reasons.Spared("priority")
        return reasons.Spared("older" if importance(other) < importance(victim) else "put_back_first")

    losses: dict[str, Cause] = {}
    for node in (chosen.node, *filtering.cache.nodes.nodes_at(filtering.allowed.nonzero()[0])):
        for other in (other for other in node.asks if other not in chosen.victims):
            name = other.job.spec.name
            losses.setdefault(f"the rest of {name}" if other.job is victim.job else name, spared(other))
    rule = reasons.CouldNotStay(chosen.node.name, victim in chosen.violating)
    return ThisVictim(victim.job.spec.name, rule, rivals(losses.items()))
