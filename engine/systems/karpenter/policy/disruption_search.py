"""Finds the candidates for consolidation, and searches them for a command by each of Karpenter's three methods."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from ....kubernetes.budgets import Allowance, Budget
from ....scenario.model.cluster import Pool
from ....simulation.causes import Cause
from ....simulation.state import Node
from ..causes import BudgetBlocks, ConsolidationLoop, EvictionBlocked, PoolNotDisruptable
from ..settings import DisruptionReason, NodePoolSettings
from .budgets import AllowedDisruptions, Budgets
from .consolidation import BalancedPolicy, Command, Consolidation, Unconsolidatable
from .loop_detection import MAX_REPEATS, LoopDetector
from .node_pods import NodePods
from .nominations import Nominations
from .snapshot import READY, Snapshot, consolidatable_at, is_initialised

Protection = PoolNotDisruptable | EvictionBlocked
"""A do-not-disrupt mark, or a pod disruption budget that is used up."""
_MAX_NODES_IN_COMMAND = 101


@dataclass(slots=True)
class Candidates:
    """Each list of nodes starts with the one that has the highest price for its disruption cost."""

    empty: list[Node] = field(default_factory=list)
    in_use: list[Node] = field(default_factory=list)
    protections: list[Protection] = field(default_factory=list)
    blocking: dict[Budget, None] = field(default_factory=dict)
    """The PodDisruptionBudgets among the protections."""
    changes_at: float = math.inf
    """When a node's `consolidate_after` or a pod's do-not-disrupt next runs out."""


def find_candidates(snapshot: Snapshot, nominations: Nominations) -> Candidates:
    found, now, allowance = Candidates(), snapshot.now, snapshot.pod_cache.budgets.allowance()
    price_for_cost: dict[Node, float] = {}
    for node in snapshot.active:
        if not policy_allows_disruption(node, snapshot):
            continue
        pods = snapshot.pods_on(node)
        if (due := consolidatable_at(node)) > now:
            found.changes_at = min(found.changes_at, due)
        protections, until = protections_of(node, pods, now, allowance)
        if protections:
            found.protections += protections
            found.blocking.update(dict.fromkeys(allowance.blocking(pods.with_budget)))
            found.changes_at = min(found.changes_at, until)
        elif due <= now and not nominations.is_nominated(node, now):
            (found.empty if pods.is_empty else found.in_use).append(node)
            price_for_cost[node] = node.pool.machine.price_per_hour / pods.disruption_cost
    for nodes in (found.empty, found.in_use):
        nodes.sort(key=price_for_cost.__getitem__, reverse=True)
    return found


def policy_allows_disruption(node: Node, snapshot: Snapshot) -> bool:
    """Whether its NodePool lets the node be consolidated as it is, now or once `consolidate_after` has run out."""
    settings = NodePoolSettings.of(node.pool.spec)
    if (
        node.state is not READY
        or settings.consolidate_after == "never"
        or not (settings.managed and is_initialised(node))
    ):
        return False
    return settings.consolidation_policy != "WhenEmpty" or snapshot.pods_on(node).is_empty


def protections_of(node: Node, pods: NodePods, now: int, allowance: Allowance) -> tuple[list[Protection], float]:
    """What protects the node from consolidation, and when the first of its pods' do-not-disrupt marks runs out."""
    pool, first_expiry = node.pool.spec, math.inf
    settings = NodePoolSettings.of(pool)
    protections: list[Protection] = [PoolNotDisruptable(pool.name)] if settings.do_not_disrupt else []
    if node.name in settings.do_not_disrupt_nodes:
        protections.append(PoolNotDisruptable(pool.name, node.name))
    for job, until in pods.do_not_disrupt.items():
        if until > now:
            protections.append(EvictionBlocked(job.spec.name, None))
            first_expiry = min(first_expiry, until)
    for ask in pods.with_budget:
        budgets = allowance.covering(ask) if allowance.has_several(ask) else allowance.blocking([ask])
        protections += [EvictionBlocked(ask.job.spec.name, allowance.reason(ask, each)) for each in budgets[:1]]
    return protections, first_expiry


@dataclass
class DisruptionSearch:
    """One search of one snapshot for a command."""

    snapshot: Snapshot
    candidates: Candidates
    budgets: Budgets
    consolidation: Consolidation
    loops: LoopDetector
    refusals: list[Cause] = field(default_factory=list)
    is_blocked_by_budget: bool = False
    """Whether a pool has candidates and a budget that allows no disruption."""
    held_back: bool = False
    """Whether a budget has kept a candidate out of the method that is being run."""
    _allowed: dict[DisruptionReason, dict[str, AllowedDisruptions]] = field(default_factory=dict)

    def emptiness(self) -> Command | None:
        nodes = self.removable(self.candidates.empty, "Empty")
        return Command(nodes) if nodes else None

    def multi_node(self) -> Command | None:
        """A binary search for the most candidates, counted from the first, that can be removed together."""
        nodes = self.removable(self.candidates.in_use, "Underutilized")
        best, low, high = None, 2, min(len(nodes), _MAX_NODES_IN_COMMAND)
        while low <= high:
            count = (low + high) // 2
            if command := self._try(nodes[:count]):
                best, low = command, count + 1
            else:
                high = count - 1
        return best

    def single_node(self) -> Command | None:
        """The pools take turns to offer their next candidate."""
        by_pool: dict[str, list[Node]] = {}
        for node in self.candidates.in_use:
            by_pool.setdefault(node.pool.spec.name, []).append(node)
        queues = [nodes for pool, nodes in by_pool.items() if self._check_budget(pool, "Underutilized")]
        tried = set()
        for node in (node for turn in zip_longest(*queues) for node in turn if node):
            if (key := self.equivalence_key(node)) not in tried:
                tried.add(key)
                if (command := self._try([node])) and self.is_within_budget_and_min(command):
                    return command
        return None

    def equivalence_key(self, node: Node) -> Hashable:
        """Nodes of one kind, in the same domains and with the same pods, get the same outcome."""
        domains = map(node.labels.get, self.consolidation.topology_keys)
        return node.kind, node.free, *domains, *self.snapshot.pods_on(node).pods.items()

    def nodes_above_min(self, pool: Pool) -> int:
        return self.snapshot.pool_size(pool.name) - pool.min

    def removable(self, nodes: Iterable[Node], reason: DisruptionReason) -> list[Node]:
        """As many of the nodes, from the first, as each pool's budget and min allow."""
        chosen, left = [], {}
        for node in nodes:
            pool = node.pool.spec
            if pool.name not in left:
                above_min = self.nodes_above_min(pool)
                left[pool.name] = above_min and min(self._check_budget(pool.name, reason), above_min)
            if left[pool.name] > 0:
                left[pool.name] -= 1
                chosen.append(node)
            elif not pool.min:
                self.held_back = True
        return chosen

    def is_within_budget_and_min(self, command: Command) -> bool:
        """A pool at its min may still replace a node with a cheaper one of its own."""
        pool = command.nodes[0].pool.spec
        if len(command.nodes) == 1 and command.replacement and command.replacement.pool == pool.name:
            return bool(self._check_budget(pool.name, "Underutilized"))
        return len(self.removable(command.nodes, "Underutilized")) == len(command.nodes)

    def allowed_disruptions(self, pool: str, reason: DisruptionReason) -> AllowedDisruptions:
        if reason not in self._allowed:
            self._allowed[reason] = self.budgets.allowed_disruptions(self.snapshot, reason)
        return self._allowed[reason][pool]

    def outcome(self, nodes: list[Node]) -> Command | Cause | Unconsolidatable:
        outcome = self.consolidation.compute(self.snapshot, nodes)
        if not isinstance(outcome, Command):
            return outcome
        if self.loops.would_repeat(self.snapshot, outcome):
            return ConsolidationLoop(nodes[0].pool.spec.name, MAX_REPEATS)
        return self._balanced_policy.refusal(outcome) or outcome

    def _check_budget(self, pool: str, reason: DisruptionReason) -> float:
        """Returns how many nodes the pool's budgets let go, and records a refusal if that is none."""
        allowed = self.allowed_disruptions(pool, reason)
        if not allowed.nodes and (budget := allowed.tightest_budget):
            self.is_blocked_by_budget = self.held_back = True
            # It is not worth reporting that a node in use must wait its turn, since it may have had to stay anyway.
            if reason == "Empty" or not allowed.deleting:
                refusal = BudgetBlocks(pool, reason == "Empty", budget.nodes, budget.schedule, allowed.deleting)
                self.refusals.append(refusal)
        return allowed.nodes

    @cached_property
    def _balanced_policy(self) -> BalancedPolicy:
        return BalancedPolicy(self.snapshot)

    def _try(self, nodes: list[Node]) -> Command | None:
        outcome = self.outcome(nodes)
        if isinstance(outcome, Cause):
            self.refusals.append(outcome)
        return outcome if isinstance(outcome, Command) else None
