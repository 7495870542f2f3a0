"""One scheduling cycle: the order of the heads, and what becomes of each."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from .nomination import Nomination
from .quota_tree import Member, Share, Usage
from .workloads import Workload


class Verdict(Enum):
    ADMITTED = auto()
    PREEMPTS = auto()
    FAILS = auto()
    SHARES_VICTIM = auto()
    """It is skipped, because an earlier head has chosen one of its victims."""
    NO_LONGER_FITS = auto()
    """It is skipped, because of what earlier heads were admitted with or have booked."""


class Turn(NamedTuple):
    nomination: Nomination
    verdict: Verdict
    booked: Usage
    """What counts as its queue's usage for the heads after it."""


def play(heads: Sequence[Nomination], *, fair_sharing: bool) -> list[Turn]:
    """The turns of these heads, in order. It changes nothing."""
    turns, chosen = list[Turn](), dict[Workload, None]()
    for head in _by_share(heads) if fair_sharing else sorted(heads, key=lambda each: (each.level, each.workload.order)):
        turn = _turn(head, chosen)
        if turn.verdict is Verdict.PREEMPTS:
            chosen.update(dict.fromkeys(victim.workload for victim in head.victims))
        head.workload.member.add(turn.booked)
        turns.append(turn)
    for turn in turns:
        turn.nomination.workload.member.remove(turn.booked)
    return turns


def _turn(head: Nomination, chosen: dict[Workload, None]) -> Turn:
    if not head.can_succeed:
        return Turn(head, Verdict.FAILS, head.booking())
    own = [victim.workload for victim in head.victims]
    if not chosen.keys().isdisjoint(own):
        return Turn(head, Verdict.SHARES_VICTIM, {})
    for victim in (*chosen, *own):
        victim.member.remove(victim.usage)
    fits = head.workload.member.fits(head.usage)
    for victim in (*chosen, *own):
        victim.member.add(victim.usage)
    if not fits:
        return Turn(head, Verdict.NO_LONGER_FITS, {})
    return Turn(head, Verdict.PREEMPTS if own else Verdict.ADMITTED, head.usage)


def _by_share(heads: Sequence[Nomination]) -> Iterator[Nomination]:
    """Kueue holds a fresh tournament for each turn. Only the shares on the last winner's path can have changed."""
    head_of = {head.workload.member: head for head in sorted(heads, key=lambda each: each.workload.order)}
    below: dict[Member, dict[Member, None]] = {}
    for queue in head_of:
        for member in queue.lineage[:-1]:
            assert member.parent, "only the root has none"
            below.setdefault(member.parent, {})[member] = None

    def winners(member: Member) -> Iterator[Nomination]:
        if member in head_of:
            yield head_of[member]
            return
        children = {child: winners(child) for child in below[member]}
        heap = [_entrant(child, next(rest)) for child, rest in children.items()]
        heapify(heap)
        while heap:
            *_, child, winner = heappop(heap)
            yield winner
            if following := next(children[child], None):
                heappush(heap, _entrant(child, following))

    for root in dict.fromkeys(member.root for member in head_of):
        yield from winners(root)


def _entrant(child: Member, head: Nomination) -> tuple[bool, Share, tuple[int, int, int], Member, Nomination]:
    """A cohort's child with its winner's request added. The least wins, and no two have the same order."""
    head.workload.member.add(head.usage)
    borrows, share = child.borrows_any(pair for pair, amount in head.usage.items() if amount), child.share
    head.workload.member.remove(head.usage)
    return borrows, share, head.workload.order, child, head
