"""The order in which the heads of a cycle take their turns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

from .nomination import Nomination
from .quota_tree import Member
from .workloads import Workload

Rank = tuple[Any, ...]
"""The least goes first. It ends in the workload's order, so no two are equal."""


class Foreseen(NamedTuple):
    """A head that is sure to fit or sure to fail. It is nominated only once it may be the next in order."""

    least_rank: Rank
    workload: Workload
    number: int
    """Among all the heads."""
    fits: bool
    may_book: bool
    fits_at_that_rank: bool = False
    """It fits, and the least rank is its rank. So if there is no room when that comes, it is skipped."""


Nominate = Callable[[Foreseen], Nomination | None]
"""None for a head whose turn would change nothing."""
_Entrant = tuple[Rank, Member, Nomination | Foreseen]


def by_level(heads: Sequence[Nomination], foreseen: Iterable[Foreseen], nominate: Nominate) -> Iterator[Nomination]:
    """The foreseen are in the order of their least ranks."""
    entrants = sorted(map(_with_level, heads))
    for each in foreseen:
        while entrants and entrants[0][0] < each.least_rank:
            yield heappop(entrants)[1]
        if head := nominate(each):
            heappush(entrants, _with_level(head))
    yield from (head for _, head in sorted(entrants))


def _with_level(head: Nomination) -> tuple[Rank, Nomination]:
    return (head.level, head.workload.order), head


def by_share(heads: Sequence[Nomination], foreseen: Iterable[Foreseen], nominate: Nominate) -> Iterator[Nomination]:
    """Kueue holds a fresh tournament for each turn. Only the shares on the last winner's path can have changed."""
    head_of = {head.workload.member: head for head in sorted(heads, key=lambda each: each.workload.order)}
    foreseen_in: dict[Member | None, list[Foreseen]] = {}
    for head in _with_a_bearing(heads, list(foreseen)):
        foreseen_in.setdefault(head.workload.member.parent, []).append(head)
    below: dict[Member | None, dict[Member, None]] = {}
    for member in (member for start in (*head_of, *filter(None, foreseen_in)) for member in start.lineage):
        below.setdefault(member.parent, {})[member] = None

    def winners(member: Member) -> Iterator[Nomination]:
        if member in head_of:
            yield head_of[member]
            return
        children = {child: winners(child) for child in below.get(member, ())}
        entrants = [_with_share(child, next(rest)) for child, rest in children.items()]
        entrants += ((head.least_rank, head.workload.member, head) for head in foreseen_in.get(member, ()))
        heapify(entrants)
        while entrants:
            _, child, head = heappop(entrants)
            if isinstance(head, Foreseen):
                following = nominate(head)
            else:
                yield head
                following = next(children[child], None) if child in children else None
            if following:
                heappush(entrants, _with_share(child, following))

    for root in below.get(None, ()):
        yield from winners(root)
    yield from filter(None, map(nominate, foreseen_in.get(None, ())))


def _with_a_bearing(heads: Sequence[Nomination], foreseen: Sequence[Foreseen]) -> list[Foreseen]:
    """One that fails and books nothing only shifts the turns of the others under the same child of the root."""
    contenders = [head.workload for head in heads if foreseen and (head.can_succeed or head.booking())]
    contenders += (head.workload for head in foreseen if head.fits or head.may_book)
    sides = {each.member.lineage[-2:] for each in contenders} if len(contenders) > 1 else set()
    return [head for head in foreseen if head.fits or head.workload.member.lineage[-2:] in sides]


def _with_share(child: Member, head: Nomination) -> _Entrant:
    """A cohort's child with its winner's request added."""
    changes = head.workload.member.passed_up(head.usage, child)
    borrows = any(child.borrows(pair, changes[pair]) for pair, amount in head.usage.items() if amount)
    return (borrows, child.share_after(changes), head.workload.order), child, head
