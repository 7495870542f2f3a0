"""DefaultPreemption: the victims on each node, and the choice among the nodes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from ....kubernetes.budgets import DisruptionBudgets
from ....kubernetes.checker import Refusal
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.state import Ask, Node
from ....simulation.vectors import fits, minus, plus
from .filtering import Filtering

_FEWEST_CANDIDATES, _SHARE_OF_CANDIDATES = 100, 10


class Rank(NamedTuple):
    """The node with the lowest is chosen."""

    violations: int
    top_priority: int
    priority_sum: int
    """Each priority is raised to zero or above, so that fewer victims nearly always make a smaller sum."""
    victims: int
    earliness: int
    """Minus the second at which the oldest victim of the top priority started."""
    order: int


class Candidate(NamedTuple):
    rank: Rank
    node: Node
    victims: list[Ask]
    violating: set[Ask]
    """The pods of lower priority whose loss would break a disruption budget, whether they are victims or not."""


def importance(ask: Ask) -> tuple[int, int]:
    """The pods that sort first are spared first."""
    return -ask.job.spec.priority, ask.started_at // TICKS_PER_SECOND


class VictimSearch:
    """For a pod that has passed no node."""

    def __init__(self, filtering: Filtering, budgets: DisruptionBudgets) -> None:
        self._filtering, self._cache, self._budgets = filtering, filtering.cache, budgets
        self._allowance = budgets.allowance()

    @cached_property
    def awaited(self) -> list[Ask]:
        """The victims that are still terminating on its nominated node. Until they have gone, it preempts no others."""
        filtering = self._filtering
        if not (node := filtering.nominated_node):
            return []
        if (refusal := filtering.refusal(node)) and not filtering.is_resolvable(node, refusal):
            return []
        return [ask for ask in self.lower_pods(node) if ask in self._cache.victims]

    def best(self) -> Candidate | None:
        return min(self.candidates(), key=lambda each: each.rank, default=None)

    def candidates(self) -> Iterator[Candidate]:
        """Like kube-scheduler, it stops once it has enough. It starts at a place that the pod's number gives."""
        filtering, table = self._filtering, self._cache.nodes
        if not (self._cache.rules.may_preempt(filtering.job) and len(columns := filtering.with_room_by_preemption)):
            return
        if not self._cache.preemptible.has_any_below(filtering.priority):
            return
        enough = max(_FEWEST_CANDIDATES, int(filtering.allowed.sum()) // _SHARE_OF_CANDIDATES)
        nodes, has_harmless = table.nodes_at(columns), False
        start = (filtering.ask.id if filtering.ask else 0) * enough % len(nodes)
        for found, candidate in enumerate(filter(None, map(self._remembered, nodes[start:] + nodes[:start])), 1):
            yield candidate
            has_harmless |= not candidate.rank.violations
            if has_harmless and found >= enough:
                return

    def _remembered(self, node: Node) -> Candidate | None:
        """Equal pods get the same answer from a node that has not changed, unless pods elsewhere bear on it."""
        filtering, question = self._filtering, (self._filtering.job.shape.needs, self._filtering.priority)
        if filtering.rules.depends_on_other_pods or filtering.nominated_node:
            return self.on(node)
        asked, answer = cast(tuple[object, Candidate | None], self._cache.last_search.get(node, (None, None)))
        if asked != question:
            answer = self.on(node)
            if not (self._budgets.all and any(self._budgets.of(ask.job) for ask in node.asks)):
                self._cache.last_search[node] = question, answer
        return answer

    def lower_pods(self, node: Node) -> list[Ask]:
        return [ask for ask in node.asks if ask.job.spec.priority < self._filtering.priority]

    def refusal_without(self, pods: list[Ask], node: Node) -> Refusal | None:
        with self._cache.checker.trial():
            for ask in pods:
                self._cache.checker.remove_ask(ask)
            return self._filtering.refusal(node)

    def on(self, node: Node) -> Candidate | None:
        """Take all pods of lower priority away, and put back each that leaves the pod its place."""
        lower = sorted(self.lower_pods(node), key=importance)
        violating = self._allowance.violating(lower) if self._budgets.all else set()
        in_turn = sorted(lower, key=lambda ask: ask not in violating) if violating else lower
        select = self._victims_by_rules if self._filtering.rules.depends_on_other_pods else self._victims_by_room
        if not (lower and (victims := select(in_turn, node))):
            return None
        top_priority, started = min(map(importance, victims))
        priority_sum = sum(ask.job.spec.priority + 2**31 for ask in victims)
        rank = Rank(
            len(violating.intersection(victims)), -top_priority, priority_sum, len(victims), -started, node.order
        )
        return Candidate(rank, node, victims, violating)

    def _victims_by_rules(self, lower: list[Ask], node: Node) -> list[Ask]:
        filtering, checker, victims = self._filtering, self._cache.checker, []
        if not ((refusal := filtering.refusal(node)) and filtering.is_resolvable(node, refusal)):
            return []
        with checker.trial():
            for ask in lower:
                checker.remove_ask(ask)
            if filtering.refusal(node):
                return []
            for ask in lower:
                checker.put_back(ask)
                if filtering.refusal(node):
                    checker.remove_ask(ask)
                    victims.append(ask)
        return victims

    def _victims_by_room(self, lower: list[Ask], node: Node) -> list[Ask]:
        """The same, but much quicker, for a pod that only a lack of room can shut out of a node that allows it."""
        needs, room, victims = self._filtering.job.shape.needs, self._filtering.room_on(node), []
        for ask in lower:
            room = plus(room, ask.shape.amounts)
        if not fits(needs, room):
            return []
        for ask in lower:
            if fits(needs, left := minus(room, ask.shape.amounts)):
                room = left
            else:
                victims.append(ask)
        return victims
