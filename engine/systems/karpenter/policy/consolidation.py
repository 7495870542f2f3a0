"""The disruption loop: find a move, wait 15s, check it again, and carry it out."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.decisions import Decision, Note
from ....simulation.notices import Notices
from ....simulation.reasons import Kept
from ....simulation.state import Cluster, Node
from ..causes import Empty, Offering, Replacing, Underutilised, ValidationFailed, fact_of
from ..reasons import Validating
from .budgets import Budgets, InForce
from .consolidation_candidates import may_go, survey
from .consolidation_methods import Search
from .consolidation_trial import Move, Trials
from .drains import Drains
from .loop_detection import Circles
from .node_claim_planning import Plan
from .nominations import Nominations
from .offerings import launch, price_of
from .packing import Packer, Seat
from .snapshot import View
from .timers import earliest, first_beat
from .why_up import Keeping

_POLL_TICKS = ticks(10)
_VALIDATION_SECONDS = 15
_METHODS = (Search.empty_nodes, Search.multi_node, Search.single_node)


@dataclass(frozen=True, slots=True)
class _Proposal:
    move: Move
    method: int
    due: int


class Consolidation:
    def __init__(self, cluster: Cluster, packer: Packer, nominations: Nominations, drains: Drains) -> None:
        self._budgets = Budgets(cluster.scenario.pools)
        self._trials = Trials(cluster, packer)
        self._nominations = nominations
        self._drains = drains
        self._notices = Notices(fact_of)
        self._poll_at = 0
        self._proposal: _Proposal | None = None
        self.circles = Circles(must_settle=cluster.scenario.duration is None)
        self.stale = True
        """Whether anything has changed since a poll last found nothing to do."""
        self._is_dormant = False
        """Whether a poll would have no node to look at and no notice to withdraw."""
        self._changes_at = math.inf
        self._tried: frozenset[InForce] = frozenset()
        """The scheduled budgets under which the cluster, as it is, has been looked at."""
        self._waits_for_budget = False
        self.last_move: tuple[Sequence[Node], Plan] | None = None
        """The candidates that it was chosen from, and the plan for its replacement."""

    def step(self, view: View, *, put_off: bool) -> list[Decision]:
        """It is `put_off` for a second when the pass has changed the cluster in a way that the view does not show."""
        now, proposal = view.now, self._proposal
        self._is_dormant = not (any(may_go(node, view) for node in view.nodes) or self._notices.any_hold)
        self._poll_at = first_beat(self._poll_at, _POLL_TICKS, now)
        if now < (proposal.due if proposal else self._poll_at):
            return []
        if put_off:
            self._poll_at = now + TICKS_PER_SECOND
            return []
        if proposal is None:
            return self._poll(view, 0)
        self._proposal, self.stale = None, True
        search = self._search(view)
        outcome = (
            self._remove_empty(search, proposal.move)
            if _METHODS[proposal.method] is Search.empty_nodes
            else self._move(search, proposal.move)
        )
        if isinstance(outcome, ValidationFailed):
            return [Note(outcome), *self._poll(view, proposal.method + 1)]
        if proposal.move.replacement:
            self._poll_at = now + TICKS_PER_SECOND
            return outcome
        return [*outcome, *self._poll(replace(view, marked=self._drains.marked), 0)]

    def next_wake(self, now: int) -> int | None:
        if self._proposal:
            return self._proposal.due
        schedule = self.next_schedule(now)
        change = None if self._is_dormant else now if self.stale else self._next_change()
        change = earliest([change, schedule if self._waits_for_budget or schedule == now else None])
        return None if change is None else first_beat(self._poll_at, _POLL_TICKS, change)

    def next_schedule(self, now: int) -> int | None:
        return self._budgets.next_untried(now, self._tried)

    def why_up(self, nodes: Sequence[Node], view: View, seats: Collection[Seat]) -> Iterator[Kept]:
        """The view's reader must be one that no pass uses."""
        if proposal := self._proposal:
            proposed = set(proposal.move.nodes)
            yield Kept([node for node in nodes if node in proposed], Validating(proposal.due / TICKS_PER_SECOND))
            nodes = [node for node in nodes if node not in proposed]
        if nodes:
            search = replace(self._search(view), circles=self.circles.copy())
            yield from Keeping(search, self._nominations, seats).reasons(nodes)

    def _next_change(self) -> int | None:
        return earliest(
            [self._nominations.next_lapse(), None if math.isinf(self._changes_at) else int(self._changes_at)]
        )

    def _search(self, view: View) -> Search:
        return Search(view, survey(view, self._nominations), self._budgets, self._trials, self.circles)

    def _poll(self, view: View, first_method: int) -> list[Decision]:
        now, search = view.now, self._search(view)
        changed = self.stale or ((change := self._next_change()) is not None and change <= now)
        self._nominations.forget_lapsed(now)
        for method in range(first_method, len(_METHODS)):
            if move := _METHODS[method](search):
                self._proposal = _Proposal(move, method, now + ticks(_VALIDATION_SECONDS))
                return []
        self._poll_at = now + _POLL_TICKS
        self.stale, self._changes_at = first_method > 0, search.candidates.changes_at
        self._tried = frozenset([self._budgets.in_force(now)[0], *(() if changed else self._tried)])
        self._waits_for_budget = search.budget_is_spent
        # While nodes are going, most reasons are out of sight rather than over.
        complete = changed and not first_method and not view.deleting
        return [*self._notices.news([*search.candidates.shields, *search.refusals], complete=complete)]

    def _remove_empty(self, search: Search, move: Move) -> list[Decision] | ValidationFailed:
        proposed = set(move.nodes)
        still_empty = [node for node in search.candidates.empty if node in proposed]
        if not (nodes := search.allowed(still_empty, "Empty")):
            return ValidationFailed(_names(move), "budget" if still_empty else "changed", _VALIDATION_SECONDS)
        held_back = Counter(node.pool.spec.name for node in search.candidates.empty)
        held_back.subtract(node.pool.spec.name for node in search.allowed(search.candidates.empty, "Empty"))
        causes: dict[str, Empty] = {}
        decided: list[Decision] = []
        for node in nodes:
            pool = node.pool.spec
            if pool.name not in causes:
                price = price_of(each.pool for each in nodes if each.pool.spec is pool)
                causes[pool.name] = Empty(float(pool.consolidate_after), price, held_back[pool.name])
            decided += self._drains.delete(node, causes[pool.name], search.view.now)
        return decided

    def _move(self, search: Search, move: Move) -> list[Decision] | ValidationFailed:
        view = search.view
        if not set(search.candidates.in_use).issuperset(move.nodes):
            return ValidationFailed(_names(move), "changed", _VALIDATION_SECONDS)
        if not search.permits(move):
            return ValidationFailed(_names(move), "budget", _VALIDATION_SECONDS)
        if (packing := self._trials.repeat(view, move)) is None:
            return ValidationFailed(_names(move), "room", _VALIDATION_SECONDS)
        self.circles.record(view, move)
        self.last_move = (search.candidates.in_use, packing.plan)
        self._nominations.nominate(packing.rooms, view.now)
        cause = Underutilised(
            tuple((node.name, Offering.of(node.pool)) for node in move.nodes),
            sum(not ask.leaving for node in move.nodes for ask in node.asks),
            Offering.of(move.replacement[0]) if move.replacement else None,
        )
        if move.replacement:
            closed = self._drains.replace(move.nodes, cause, move.replacement, view.now)
            return [*closed, launch(move.replacement, 1, Replacing(cause))]
        return [decision for node in move.nodes for decision in self._drains.delete(node, cause, view.now)]


def _names(move: Move) -> tuple[str, ...]:
    return tuple(node.name for node in move.nodes)
