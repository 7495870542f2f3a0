"""The quota and usage of cohorts and ClusterQueues, for each pair of flavor and resource. Amounts are whole units."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ....notation.quantities import units
from ....scenario.model.queues import ROOT, Queue, parent_of
from ..queue_tree import stated_quotas
from ..settings import KueueQueueSettings

Pair = tuple[str, str]
"""A flavor and a resource."""
Usage = Mapping[Pair, int]


class Share(NamedTuple):
    """A dominant resource share. Borrowers of weight 0 rank above all others, and among themselves by their ratios."""

    is_infinite: bool = False
    value: float = 0.0
    """In thousandths of what can be borrowed, divided by the weight."""


_NO_SHARE = Share()


class Member:
    """A cohort or a ClusterQueue."""

    def __init__(self, queue: Queue, parent: "Member | None") -> None:
        self.path, self.parent = queue.path, parent
        self.children: list[Member] = []
        self.lineage: tuple[Member, ...] = (self, *(parent.lineage if parent else ()))
        self.number = len(parent.children) if parent else 0
        """Among its siblings."""
        self.root = self.lineage[-1]
        self.height = 0
        self.is_active = True
        """An inactive ClusterQueue adds nothing to its cohort's height, although it still lends its quota."""
        self.quota = Counter[Pair]()
        """Its own nominal quota, and what its children can lend."""
        self.kept = Counter[Pair]()
        """The part of that which its lending limit keeps for it alone."""
        self.usage: dict[Pair, int] = defaultdict(int)
        """For a cohort, what its children use beyond what they keep."""
        self._share: tuple[Share, bool] | None = None
        self._lendable: Counter[str] | None = None
        self._maximum: dict[Pair, int] = {}
        self.configure(queue)
        if parent:
            parent.children.append(self)

    def configure(self, queue: Queue) -> None:
        """Call `recount` on the root afterwards."""
        self.queue, self.settings = queue, KueueQueueSettings.of(queue)
        quotas = [] if self.settings.missing else [each.quota for each in stated_quotas(queue)]
        self.nominal, self.borrowing_limit, self.lending_limit = (
            {(each.name, name): units(amount) for each in quotas for name, amount in getattr(each, field).items()}
            for field in ("nominal_quota", "borrowing_limit", "lending_limit")
        )

    def recount(self) -> None:
        self.quota, self._share, self._lendable, self._maximum = Counter(self.nominal), None, None, {}
        if self.children:
            self.usage = defaultdict(int)
        for child in self.children:
            child.recount()
            self.quota.update({pair: amount - child.kept[pair] for pair, amount in child.quota.items()})
            for pair, used in child.usage.items():
                self.usage[pair] += max(used - child.kept[pair], 0)
        self.height = max((child.height + 1 for child in self.children if child.is_active), default=0)
        self.kept = Counter({pair: max(self.quota[pair] - most, 0) for pair, most in self.lending_limit.items()})

    def subtree(self) -> Iterator["Member"]:
        yield self
        for child in self.children:
            yield from child.subtree()

    def add(self, usage: Usage, sign: int = 1) -> None:
        for member in self.lineage:
            for_parent = member._beyond_kept(usage, sign) if member.kept else usage
            member._share, used = None, member.usage
            for pair, amount in usage.items():
                used[pair] += sign * amount
            usage = for_parent

    def _beyond_kept(self, usage: Usage, sign: int) -> Usage:
        """How much of what is added or removed counts in its parent's usage."""
        beyond = {}
        for pair, amount in usage.items():
            used, kept = self.usage[pair], self.kept.get(pair, 0)
            beyond[pair] = sign * (max(used + sign * amount, kept) - max(used, kept))
        return beyond

    def remove(self, usage: Usage) -> None:
        self.add(usage, -1)

    def borrows(self, pair: Pair, more: int = 0) -> bool:
        return self.usage[pair] + more > self.quota.get(pair, 0)

    def borrows_any(self, pairs: Iterable[Pair]) -> bool:
        for pair in pairs:  # noqa: SIM110  It is the innermost loop of every search for victims.
            if self.usage[pair] > self.quota.get(pair, 0):
                return True
        return False

    def available(self, pair: Pair) -> int:
        """It is below zero while more is admitted or booked than there is."""
        used = self.usage[pair]
        if not self.parent:
            return self.quota.get(pair, 0) - used
        kept, from_parent = self.kept.get(pair, 0), self.parent.available(pair)
        if (limit := self.borrowing_limit.get(pair)) is not None:
            from_parent = min(from_parent, self.quota[pair] + limit - max(kept, used))
        return from_parent + kept - used if kept > used else from_parent

    def maximum(self, pair: Pair) -> int:
        """What would be available if nothing were admitted anywhere."""
        if not self.parent:
            return self.quota[pair]
        if pair not in self._maximum:
            most, limit = self.kept.get(pair, 0) + self.parent.maximum(pair), self.borrowing_limit.get(pair)
            self._maximum[pair] = most if limit is None else min(most, self.quota[pair] + limit)
        return self._maximum[pair]

    def fits(self, usage: Usage) -> bool:
        return all(amount <= 0 or amount <= self.available(pair) for pair, amount in usage.items())

    def holder(self, pair: Pair, amount: int) -> "Member | None":
        """The lowest member of its lineage that has this much more within its quota."""
        for member in self.lineage:
            if not member.borrows(pair, amount):
                return member
            amount -= max(member.kept.get(pair, 0) - member.usage[pair], 0)
        return None

    def level(self, pair: Pair, amount: int) -> int:
        """How far up the tree this much more has to be borrowed. 0 is not at all."""
        return (self.holder(pair, amount) or self.root).height

    def lowest_holding(self, usage: Usage) -> "Member | None":
        """The lowest member of its lineage that has all of this within its quota."""
        for member in self.lineage:
            if not any(member.borrows(pair, amount) for pair, amount in usage.items()):
                return member
            usage = member._beyond_kept(usage, 1) if member.kept else usage
        return None

    def passed_up(self, usage: Usage, to: "Member", sign: int = 1) -> Usage:
        """By how much `add` would change the usage of a member of its lineage."""
        for member in self.lineage:
            if member is to:
                break
            usage = member._beyond_kept(usage, sign) if member.kept else usage
        return {pair: sign * amount for pair, amount in usage.items()}

    @property
    def share(self) -> Share:
        return (self._share or self._remember_share())[0]

    @property
    def is_borrowing(self) -> bool:
        return (self._share or self._remember_share())[1]

    def _remember_share(self) -> tuple[Share, bool]:
        share = self.share_after({})
        self._share = share, share.value > 0 or (self.parent is not None and self.borrows_any(self.quota))
        return self._share

    def share_after(self, changes: Usage) -> Share:
        if not self.parent:
            return _NO_SHARE
        borrowed: dict[str, int] = {}
        for pair, quota in self.quota.items():
            if (beyond := self.usage[pair] + changes.get(pair, 0) - quota) > 0:
                borrowed[pair[1]] = borrowed.get(pair[1], 0) + beyond
        ratio, lendable, weight = 0.0, self.parent.lendable, self.settings.weight
        for name, amount in borrowed.items():
            if lendable[name]:
                ratio = max(ratio, 1000 * amount / lendable[name])
        return Share(not weight, ratio / (weight or 1)) if ratio else _NO_SHARE

    @property
    def lendable(self) -> Counter[str]:
        """Its maximum of each resource, over all the flavors of its tree."""
        if self._lendable is None:
            self._lendable = Counter()
            for pair in self.root.quota:
                self._lendable[pair[1]] += self.maximum(pair)
        return self._lendable


def members_of(tree: Mapping[str, Queue]) -> dict[str, Member]:
    """`tree` has parents before their children."""
    members: dict[str, Member] = {}
    for path, queue in tree.items():
        if path != ROOT or KueueQueueSettings.of(queue).is_cohort:
            members[path] = Member(queue, members.get(parent_of(path) or ""))
    for member in members.values():
        if not member.parent:
            member.recount()
    return members
