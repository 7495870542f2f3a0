"""The three ways of finding nodes to remove: empty, multi-node and single-node."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from ....scenario.model.cluster import Pool
from ....simulation.causes import Cause
from ....simulation.state import Node
from ..causes import BudgetBlocks, GoingInCircles
from ..settings import DisruptionReason
from .balanced_consolidation import Balance
from .budgets import Allowance, Budgets
from .consolidation_candidates import Candidates
from .consolidation_trial import Failure, Move, Trials
from .loop_detection import MOST_ROUNDS, Circles
from .snapshot import View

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
        tried = set()
        for node in (node for turn in zip_longest(*queues) for node in turn if node):
            if (likeness := self.likeness(node)) not in tried:
                tried.add(likeness)
                if (move := self._try([node])) and self.permits(move):
                    return move
        return None

    def likeness(self, node: Node) -> Hashable:
        """Nodes that are alike fare alike in a trial."""
        return node.pool, self.view.reader.tenants(node, self.view.now).pods

    def spare(self, pool: Pool) -> int:
        return self.view.size_of(pool.name) - pool.min

    def allowed(self, nodes: Iterable[Node], reason: DisruptionReason) -> list[Node]:
        """Those, from the first, that fit their pool's budget and leave it its min."""
        chosen, left = [], {}
        for node in nodes:
            pool = node.pool.spec
            if pool.name not in left:
                spare = self.spare(pool)
                left[pool.name] = spare and min(self._budget(pool.name, reason), spare)
            if left[pool.name] > 0:
                left[pool.name] -= 1
                chosen.append(node)
        return chosen

    def permits(self, move: Move) -> bool:
        """A pool at its min may still swap a node for a cheaper one of its own."""
        pool = move.nodes[0].pool.spec
        if len(move.nodes) == 1 and move.replacement and move.replacement[0].spec is pool:
            return bool(self._budget(pool.name, "Underutilized"))
        return len(self.allowed(move.nodes, "Underutilized")) == len(move.nodes)

    def allowance(self, pool: str, reason: DisruptionReason) -> Allowance:
        if reason not in self._allowances:
            self._allowances[reason] = self.budgets.allowances(self.view, reason)
        return self._allowances[reason][pool]

    def outcome(self, nodes: list[Node]) -> Move | Cause | Failure:
        outcome = self.trials.run(self.view, nodes)
        if not isinstance(outcome, Move):
            return outcome
        if self.circles.is_futile(self.view, outcome):
            return GoingInCircles(nodes[0].pool.spec.name, MOST_ROUNDS)
        return self._balance.objection(outcome) or outcome

    def _budget(self, pool: str, reason: DisruptionReason) -> float:
        allowance = self.allowance(pool, reason)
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
        outcome = self.outcome(nodes)
        if isinstance(outcome, Cause):
            self.refusals.append(outcome)
        return outcome if isinstance(outcome, Move) else None
