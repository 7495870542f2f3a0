"""Why Karpenter keeps a pool's nodes, from a search for consolidation made on trial."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cache

from ....kubernetes.reasons import DoNotDisrupt, NoRoomElsewhere, PodBudget, kept_alike
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.causes import Cause
from ....simulation.common_reasons import busy
from ....simulation.reasons import Kept, Reason
from ....simulation.reasons.still_up import NeededByPending, PoolMin
from ....simulation.state import JobState, Node
from ..causes import NotWorthIt, Offering, PoolShielded, Shielded, SpotStays
from ..reasons import (
    ConsolidationOff,
    Futile,
    NodeBudget,
    Nominated,
    NothingCheaper,
    OnlyWhenEmpty,
    QuietTimer,
    SavesTooLittle,
    SpotForSpot,
)
from ..settings import DisruptionReason
from .consolidation_candidates import is_empty, shields_of
from .consolidation_methods import Search
from .consolidation_trial import Failure, Move
from .nominations import Nominations
from .packing import Seat
from .snapshot import quiet_from


class Keeping:
    def __init__(self, search: Search, nominations: Nominations, seats: Collection[Seat]) -> None:
        """`seats` are where a batch would put the pending pods."""
        self._search = search
        self._view = search.view
        self._nominations = nominations
        self._seats = seats

    def reasons(self, nodes: Sequence[Node]) -> Iterator[Kept]:
        view, pool = self._view, nodes[0].pool.spec
        in_use = [node for node in nodes if not is_empty(view.reader.tenants(node, view.now))]
        empty = sorted(set(nodes).difference(in_use), key=lambda node: (quiet_from(node), node.order))
        if pool.consolidate_after == "never":
            yield from busy(nodes)
            yield Kept(nodes, ConsolidationOff(pool.name))
            return
        allowed = cache(JobState.disruptions_allowed)
        shields = {node: shields_of(node, view.reader.tenants(node, view.now), view.now, allowed)[0] for node in nodes}
        refusals = dict(self._refusals(in_use))
        movable = [node for node in in_use if node not in refusals]
        yield from busy(node for node in in_use if node in refusals or shields[node])
        yield from kept_alike(refusals.items())
        yield from kept_alike((node, shield_reason(each)) for node in nodes for each in shields[node])
        yield from self._wanted([*empty, *movable])
        yield from self._timer([*empty, *movable])
        yield from self._held_back([node for node in empty if not shields[node]], "Empty")
        yield from self._held_back([node for node in movable if not shields[node]], "Underutilized")

    def _refusals(self, in_use: list[Node]) -> Iterator[tuple[Node, Reason]]:
        """Of the nodes that could not go even if their turn had come."""
        outcomes: dict[Hashable, Reason | None] = {}
        for node in in_use:
            if (likeness := self._search.likeness(node)) not in outcomes:
                outcomes[likeness] = self._refusal(node)
            if reason := outcomes[likeness]:
                yield node, reason

    def _refusal(self, node: Node) -> Reason | None:
        pool = node.pool.spec
        if pool.consolidation_policy == "WhenEmpty":
            return OnlyWhenEmpty(pool.name)
        match outcome := self._search.outcome([node]):
            case Move():
                return None
            case Failure.NOTHING_CHEAPER:
                return NothingCheaper(Offering.of(node.pool))
            case Failure.NO_ROOM:
                return NoRoomElsewhere()
            case SpotStays():
                return SpotForSpot(outcome)
            case NotWorthIt():
                return SavesTooLittle(outcome)
        return Futile(outcome)

    def _wanted(self, nodes: list[Node]) -> Iterator[Kept]:
        asked_about = set(nodes)
        seats = [seat for seat in self._seats if seat.place in asked_about]
        promised = {seat.place for seat in seats}
        jobs = tuple(dict.fromkeys(seat.pod.job.spec.name for seat in seats))
        yield Kept([node for node in nodes if node in promised], NeededByPending(jobs))
        picked = [node for node in nodes if node not in promised and self._nominations.holds(node, self._view.now)]
        yield Kept(picked, Nominated(self._nominations.window / TICKS_PER_SECOND))

    def _timer(self, nodes: list[Node]) -> Iterator[Kept]:
        if early := [node for node in nodes if quiet_from(node) > self._view.now]:
            pool = early[0].pool.spec
            quiet = [(self._view.now - node.changed_at) / TICKS_PER_SECOND for node in early]
            setting = f"pools[{pool.name}].consolidate_after"
            yield Kept(early, QuietTimer(pool.name, float(pool.consolidate_after), setting, min(quiet), max(quiet)))

    def _held_back(self, nodes: list[Node], reason: DisruptionReason) -> Iterator[Kept]:
        """By the pool's min, and by its budget among those whose time has come."""
        if not nodes:
            return
        search, pool = self._search, nodes[0].pool.spec
        spare = max(search.spare(pool), 0)
        yield Kept(nodes[spare:], PoolMin(pool.name, pool.min))
        allowance = search.allowance(pool.name, reason)
        if budget := allowance.budget:
            due = [node for node in nodes[:spare] if not allowance.nodes or quiet_from(node) <= self._view.now]
            held = NodeBudget(pool.name, budget.nodes, budget.schedule, allowance.going)
            yield Kept(due[int(allowance.nodes) :], held)


def shield_reason(shield: Cause) -> Reason:
    if isinstance(shield, PoolShielded):
        return DoNotDisrupt(f"pool {shield.pool}", f"pools[{shield.pool}].do_not_disrupt")
    assert isinstance(shield, Shielded), "a shield is a pool's or a job's"
    if shield.max_unavailable is None:
        return DoNotDisrupt(shield.job, f"jobs[{shield.job}].do_not_disrupt")
    return PodBudget(shield.job, shield.max_unavailable)
