"""The three ways of finding nodes to remove: empty, multi-node and single-node."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from ...scenario.karpenter import DisruptionReason
from ...simulation.causes import Cause
from ...simulation.state import Node
from .balanced import Balance
from .budgets import Allowance, Budgets
from .candidates import Candidates
from .causes import BudgetBlocks, GoingInCircles
from .circles import MOST_ROUNDS, Circles
from .trial import Move, Trials
from .view import View

_MOST_AT_ONCE = 101


@dataclass
class Search:
    """One look at the cluster."""

    view: View
    candidates: Candidates
    budgets: Budgets
    trials: Trials
    circles: Circles
    refusals: list[Cause] = field(default_factory=list)
    budget_is_spent: bool = False
    """Whether a pool has candidates and may lose none."""
    _allowances: dict[DisruptionReason, dict[str, Allowance]] = field(default_factory=dict)

    def empty_nodes(self) -> Move | None:
        nodes = self.allowed(self.candidates.empty, "Empty")
        return Move(nodes) if nodes else None

    def multi_node(self) -> Move | None:
        """A binary search for the longest run of candidates, from the first, that can go together."""
        nodes = self.allowed(self.candidates.in_use, "Underutilized")
        best, low, high = None, 2, min(len(nodes), _MOST_AT_ONCE)
        while low <= high:
            count = (low + high) // 2
            if move := self._try(nodes[:count]):
                best, low = move, count + 1
            else:
                high = count - 1
        return best

    def single_node(self) -> Move | None:
        by_pool: dict[str, list[Node]] = {}
        for node in self.candidates.in_use:
            by_pool.setdefault(node.pool.spec.name, []).append(node)
        queues = [nodes for pool, nodes in by_pool.items() if self._budget(pool, "Underutilized")]
        view, tried = self.view, set()
        for node in (node for turn in zip_longest(*queues) for node in turn if node):
            # Nodes that are alike fare alike.
            if (likeness := (node.pool, view.reader.tenants(node, view.now).pods)) not in tried:
                tried.add(likeness)
                if (move := self._try([node])) and self.permits(move):
                    return move
        return None

    def allowed(self, nodes: Iterable[Node], reason: DisruptionReason) -> list[Node]:
        """Those, from the first, that fit their pool's budget and leave it its min."""
        chosen, taken, most = [], Counter[str](), {}
        for node in nodes:
            pool = node.pool.spec
            if pool.name not in most:
                spare = self.view.size_of(pool.name) - pool.min
                most[pool.name] = spare and min(self._budget(pool.name, reason), spare)
            if taken[pool.name] < most[pool.name]:
                taken[pool.name] += 1
                chosen.append(node)
        return chosen

    def permits(self, move: Move) -> bool:
        """A pool at its min may still swap a node for a cheaper one of its own."""
        pool = move.nodes[0].pool.spec
        if len(move.nodes) == 1 and move.replacement and move.replacement[0].spec is pool:
            return bool(self._budget(pool.name, "Underutilized"))
        return len(self.allowed(move.nodes, "Underutilized")) == len(move.nodes)

    def _budget(self, pool: str, reason: DisruptionReason) -> float:
        if reason not in self._allowances:
            self._allowances[reason] = self.budgets.allowances(self.view, reason)
        allowance = self._allowances[reason][pool]
        if not allowance.nodes and (budget := allowance.budget):
            self.budget_is_spent = True
            # That a node in use must wait its turn is no news: it may well have had to stay anyway.
            if reason == "Empty" or not allowance.going:
                self.refusals.append(
                    BudgetBlocks(pool, reason == "Empty", budget.nodes, budget.schedule, allowance.going)
                )
        return allowance.nodes

    @cached_property
    def _balance(self) -> Balance:
        return Balance(self.view)

    def _try(self, nodes: list[Node]) -> Move | None:
        outcome = self.trials.run(self.view, nodes)
        if isinstance(outcome, Move):
            if self.circles.is_futile(self.view, outcome):
                outcome = GoingInCircles(nodes[0].pool.spec.name, MOST_ROUNDS)
            else:
                outcome = self._balance.objection(outcome) or outcome
        if isinstance(outcome, Cause):
            self.refusals.append(outcome)
            return None
        return outcome
