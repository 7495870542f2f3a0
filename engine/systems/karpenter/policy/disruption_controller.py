"""The disruption controller polls for a command, waits 15s, validates the command and carries it out."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from ....kubernetes.budgets import Budget
from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Note
from ....simulation.notices import Notices
from ....simulation.reasons import NodeReason
from ....simulation.state import Node
from ..causes import Empty, Offering, Replacing, Underutilised, ValidationFailed, fact_of
from ..reasons import Validating
from ..settings import NodePoolSettings
from .budgets import ActiveBudgets, Budgets
from .consolidation import Command, Consolidation
from .disruption_search import DisruptionSearch, find_candidates, policy_allows_disruption
from .loop_detection import LoopDetector
from .nominations import Nominations
from .offerings import total_price
from .scheduler import Assignment, Results, Scheduler
from .search_memory import SearchMemory
from .snapshot import Snapshot
from .termination import Terminator
from .timers import earliest, next_multiple
from .why_up import WhyUp

_POLL_TICKS = ticks(10)
_VALIDATION_SECONDS = 15
_METHODS = (DisruptionSearch.emptiness, DisruptionSearch.multi_node, DisruptionSearch.single_node)

_DecisionsOrWhyInvalid = list[Decision] | Literal["changed", "budget", "room"]


class _WaitingCommand(NamedTuple):
    command: Command
    method: int
    validate_at: int


class DisruptionController:
    def __init__(
        self, cluster: Cluster, scheduler: Scheduler, nominations: Nominations, terminator: Terminator
    ) -> None:
        self._budgets = Budgets(cluster.scenario.pools)
        self._consolidation = Consolidation(cluster, scheduler)
        self._nominations = nominations
        self._terminator = terminator
        self._notices = Notices(fact_of)
        self._memory = SearchMemory()
        self._has_overlooked = False
        """Whether a method that is being skipped would find a command."""
        self._cluster_state: object = None
        self._blocking: Collection[Budget] = ()
        self._poll_at = 0
        self._waiting: _WaitingCommand | None = None
        self.loops = LoopDetector(is_enabled=cluster.scenario.duration is None)
        self.cluster_changed = True
        """Whether anything has changed since a poll last found nothing to do."""
        self._is_dormant = False
        """Whether a poll would have no node to look at and no notice to withdraw."""
        self._candidates_change_at = math.inf
        self._budgets_tried: frozenset[ActiveBudgets] = frozenset()
        """The combinations of scheduled budgets under which it has searched the cluster as it is now."""
        self._is_blocked_by_budget = False
        self.last_candidates: Sequence[Node] = ()
        self.last_results: Results | None = None
        """The candidates and the scheduler's results behind the last consolidation of nodes in use."""

    def step(self, snapshot: Snapshot, *, postpone: bool) -> list[Decision]:
        """`postpone` puts its work off for a second, when the pass has made a change that the snapshot lacks."""
        now, waiting = snapshot.now, self._waiting
        has_nodes = any(policy_allows_disruption(node, snapshot) for node in snapshot.nodes)
        self._is_dormant = not (has_nodes or self._notices.any_hold)
        unplayed, self._poll_at = self._poll_at, next_multiple(self._poll_at, _POLL_TICKS, now)
        if not waiting:
            self._memory.repeat_last_poll(unplayed, self._poll_at, _POLL_TICKS)
        self._note_changes(snapshot)
        if now < (waiting.validate_at if waiting else self._poll_at):
            return []
        if postpone:
            self._poll_at = now + TICKS_PER_SECOND
            return []
        if waiting is None:
            return self._poll(snapshot, 0)
        self._waiting, self.cluster_changed = None, True
        carry_out = self._delete_empty if _METHODS[waiting.method] is DisruptionSearch.emptiness else self._consolidate
        outcome = carry_out(self._search(snapshot), waiting.command)
        if isinstance(outcome, str):
            failure = ValidationFailed(tuple(node.name for node in waiting.command.nodes), outcome, _VALIDATION_SECONDS)
            return [Note(failure), *self._poll(snapshot, waiting.method + 1)]
        if waiting.command.replacement:
            self._poll_at = now + TICKS_PER_SECOND
            return outcome
        self._memory.forget(now)
        return [*outcome, *self._poll(replace(snapshot, marked_for_deletion=self._terminator.marked_for_deletion), 0)]

    def next_wake(self, now: int) -> int | None:
        if self._waiting:
            return self._waiting.validate_at
        budget_change = self.next_budget_change(now)
        change = None if self._is_dormant else now if self.cluster_changed else self._next_timer()
        change = earliest([change, budget_change if self._is_blocked_by_budget or budget_change == now else None])
        return None if change is None else next_multiple(self._poll_at, _POLL_TICKS, change)

    def next_budget_change(self, now: int) -> int | None:
        return self._budgets.next_untried(now, self._budgets_tried)

    def why_up(
        self, nodes: Sequence[Node], snapshot: Snapshot, assignments: Collection[Assignment]
    ) -> Iterator[NodeReason]:
        """The snapshot's pod cache must be one that no pass uses."""
        if waiting := self._waiting:
            chosen = set(waiting.command.nodes)
            validating = Validating(waiting.validate_at / TICKS_PER_SECOND)
            yield NodeReason([node for node in nodes if node in chosen], validating)
            nodes = [node for node in nodes if node not in chosen]
        if nodes:
            search = replace(self._search(snapshot), loops=self.loops.copy())
            yield from WhyUp(search, self._nominations, assignments, self._skipped_until(snapshot.now)).reasons(nodes)

    def _skipped_until(self, now: int) -> int | None:
        is_skipped = self._memory.skips(DisruptionSearch.single_node, now)
        return next_multiple(self._poll_at, _POLL_TICKS, self._memory.lapses_at) if is_skipped else None

    def _note_changes(self, snapshot: Snapshot) -> None:
        state = snapshot.cluster.pod_changes, snapshot.nodes, snapshot.states
        if state != self._cluster_state:
            self._cluster_state, self.cluster_changed = state, True
            self._memory.forget(snapshot.now)
        if self._is_dormant:
            self._memory.begin_poll(snapshot.now, has_candidates=False)
        self.cluster_changed |= any(budget.spare() > 0 for budget in self._blocking)

    def _next_timer(self) -> int | None:
        """When a nomination, a `consolidate_after` or a do-not-disrupt mark next runs out, or a search is due."""
        candidates_change = None if math.isinf(self._candidates_change_at) else int(self._candidates_change_at)
        next_search = self._memory.lapses_at if self._has_overlooked else None
        return earliest([self._nominations.next_expiry(), candidates_change, next_search])

    def _search(self, snapshot: Snapshot) -> DisruptionSearch:
        candidates = find_candidates(snapshot, self._nominations)
        return DisruptionSearch(snapshot, candidates, self._budgets, self._consolidation, self.loops)

    def _poll(self, snapshot: Snapshot, first_method: int) -> list[Decision]:
        now, search = snapshot.now, self._search(snapshot)
        changed = self.cluster_changed or ((timer := self._next_timer()) is not None and timer <= now)
        self._nominations.forget_expired(now)
        self._memory.begin_poll(now, has_candidates=bool(search.candidates.empty or search.candidates.in_use))
        self._has_overlooked, self._blocking = False, search.candidates.blocking
        for method in range(first_method, len(_METHODS)):
            if command := self._run(_METHODS[method], search):
                self._waiting = _WaitingCommand(command, method, now + ticks(_VALIDATION_SECONDS))
                return []
        self._poll_at = now + _POLL_TICKS
        self.cluster_changed, self._candidates_change_at = first_method > 0, search.candidates.changes_at
        self._budgets_tried = frozenset([self._budgets.active_at(now)[0], *(() if changed else self._budgets_tried)])
        self._is_blocked_by_budget = search.is_blocked_by_budget
        # While nodes are being deleted the search stops early, so a refusal that it did not meet may still hold.
        complete = changed and not first_method and not snapshot.deleting
        return [*self._notices.news([*search.candidates.protections, *search.refusals], complete=complete)]

    def _run(self, method: Callable[[DisruptionSearch], Command | None], search: DisruptionSearch) -> Command | None:
        """A method that Karpenter skips is still run, to learn whether its next search is worth waking for."""
        search.held_back = False
        command = method(search)
        if method is DisruptionSearch.emptiness:
            return command
        if command and self._memory.skips(method, search.snapshot.now):
            self._has_overlooked = True
            return None
        if not command and search.candidates.in_use and not search.held_back:
            self._memory.found_nothing(method)
        return command

    def _delete_empty(self, search: DisruptionSearch, command: Command) -> _DecisionsOrWhyInvalid:
        chosen, empty = set(command.nodes), search.candidates.empty
        still_empty = [node for node in empty if node in chosen]
        if not (nodes := search.removable(still_empty, "Empty")):
            return "budget" if still_empty else "changed"
        held_back = Counter(node.pool.spec.name for node in empty)
        held_back.subtract(node.pool.spec.name for node in search.removable(empty, "Empty"))
        causes: dict[str, Empty] = {}
        decisions: list[Decision] = []
        for node in nodes:
            pool = node.pool.spec
            if pool.name not in causes:
                price = total_price(each.pool for each in nodes if each.pool.spec is pool)
                wait = float(NodePoolSettings.of(pool).consolidate_after)
                causes[pool.name] = Empty(wait, price, held_back[pool.name])
            decisions += self._terminator.delete(node, causes[pool.name], search.snapshot.now)
        return decisions

    def _consolidate(self, search: DisruptionSearch, command: Command) -> _DecisionsOrWhyInvalid:
        snapshot, now = search.snapshot, search.snapshot.now
        if not set(search.candidates.in_use).issuperset(command.nodes):
            return "changed"
        if not search.is_within_budget_and_min(command):
            return "budget"
        if (results := self._consolidation.validate(snapshot, command)) is None:
            return "room"
        self.loops.record(snapshot, command)
        self.last_candidates, self.last_results = search.candidates.in_use, results
        self._nominations.nominate(results.nominated, now)
        cause = Underutilised(
            tuple((node.name, Offering.of(node.pool)) for node in command.nodes),
            sum(not (ask.leaving or ask.job.is_daemon) for node in command.nodes for ask in node.asks),
            Offering.of(command.replacement.first_choice) if command.replacement else None,
        )
        if command.replacement:
            launch = command.replacement.launch(1, Replacing(cause))
            return [*self._terminator.replace(command.nodes, cause, (launch.pool, *launch.fallbacks), now), launch]
        return [decision for node in command.nodes for decision in self._terminator.delete(node, cause, now)]
