"""A leaf's pending asks in the order that they are served, grouped so that identical asks are judged once."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, TypeVar

from ....simulation.state import Ask, JobState, Shape
from ....simulation.vectors import Vector
from .queues import QueueState

_KEY = attrgetter("key")
_Value = TypeVar("_Value")


@dataclass(slots=True, eq=False)
class AppState:
    """What YuniKorn keeps about an application."""

    serial: int
    backlog: Backlog = field(repr=False)
    allocated: Vector
    """Kept only in a leaf that sorts applications fairly."""
    live_asks: int = 0
    is_running: bool = False
    """It has had a node or a reservation, so it counts against `max_applications`."""
    groups: list[AskGroup] = field(default_factory=list)
    """Higher priority first, then older."""
    unreserved: int = 0
    key: tuple[Any, ...] = ()


@dataclass(slots=True, eq=False)
class AskGroup:
    """Pending asks of one job that were created at one instant, the oldest first."""

    app: AppState = field(repr=False)
    job: JobState = field(repr=False)
    created_at: int
    key: tuple[int, int]
    asks: dict[Ask, None] = field(default_factory=dict)
    unreserved: OrderedDict[Ask, None] = field(default_factory=OrderedDict)
    """Ordered, because a plain dict gets slower at finding its first key with each removal from the front."""
    may_reserve: bool = False
    """Whether its asks are old enough to reserve a node."""

    def among(self, by_ask: Mapping[Ask, _Value]) -> dict[Ask, _Value]:
        """The entries for its asks. Either collection can be huge, so this walks the smaller."""
        fewer = by_ask if len(by_ask) < len(self.asks) else self.asks
        return {ask: by_ask[ask] for ask in fewer if ask in by_ask and ask in self.asks}

    @property
    def position(self) -> tuple[Any, ...]:
        return self.app.key, self.key


class Backlog:
    def __init__(self, leaf: QueueState) -> None:
        self.leaf = leaf
        self.may_reserve: dict[Shape, int] = defaultdict(int)
        """How many pending asks of each shape are old enough to reserve a node and have none."""
        self.apps: list[AppState] = []
        """Those with pending asks, in application order."""
        self._unreserved_apps: list[AppState] = []
        """Those of them with an ask that has no reservation."""
        self.running_apps: dict[AppState, None] = {}

    def groups(self, *, unreserved: bool = False) -> Iterator[AskGroup]:
        """In the order of the walk, which skips the applications that `max_applications` holds back."""
        apps: Iterable[AppState] = self._unreserved_apps if unreserved else self.apps
        if not self.leaf.admits_application():
            apps = sorted((app for app in self.running_apps if app.groups), key=_KEY)
        for app in apps:
            for group in app.groups:
                if group.unreserved or not unreserved:
                    yield group

    def add(self, group: AskGroup, asks: Sequence[Ask]) -> None:
        if not group.asks:
            insort(group.app.groups, group, key=_KEY)
            self.reorder(group.app)
            self.leaf.add_pending_group(group.job.shape, group.job.spec.priority, 1)
        group.asks.update(dict.fromkeys(asks))
        group.unreserved.update(dict.fromkeys(asks))
        self.leaf.add_pending(group.job.shape, len(asks))
        self.leaf.changed()
        self._count_unreserved(group.app, len(asks))

    def remove(self, group: AskGroup, ask: Ask) -> None:
        """The caller tells the leaf that it has changed."""
        if ask in group.unreserved:
            self.reserved(group, ask)
        del group.asks[ask]
        self.leaf.add_pending(group.job.shape, -1)
        if not group.asks:
            group.app.groups.remove(group)
            self.reorder(group.app)
            self.leaf.add_pending_group(group.job.shape, group.job.spec.priority, -1)

    def _count_unreserved(self, app: AppState, change: int) -> None:
        if not app.unreserved:
            insort(self._unreserved_apps, app, key=_KEY)
        app.unreserved += change
        if not app.unreserved:
            del self._unreserved_apps[bisect_left(self._unreserved_apps, app.key, key=_KEY)]

    def allow_reservations(self, group: AskGroup) -> None:
        group.may_reserve = True
        self.may_reserve[group.job.shape] += len(group.unreserved)

    def reserved(self, group: AskGroup, ask: Ask) -> None:
        if ask in group.unreserved:
            del group.unreserved[ask]
            self.may_reserve[ask.shape] -= group.may_reserve
            self._count_unreserved(group.app, -1)

    def lost_reservation(self, group: AskGroup, ask: Ask) -> None:
        group.unreserved = OrderedDict.fromkeys(sorted([ask, *group.unreserved], key=attrgetter("id")))
        self.may_reserve[ask.shape] += group.may_reserve
        self._count_unreserved(group.app, 1)
        self.leaf.changed()

    def reorder(self, app: AppState) -> None:
        """Move an application to its place after its priority or use has changed."""
        key = self._sort_key(app) if app.groups else ()
        if key != app.key:
            lists = (self.apps, self._unreserved_apps) if app.unreserved else (self.apps,)
            for apps in lists if app.key else ():
                del apps[bisect_left(apps, app.key, key=_KEY)]
            app.key = key
            for apps in lists if key else ():
                insort(apps, app, key=_KEY)

    def _sort_key(self, app: AppState) -> tuple[Any, ...]:
        priority = app.groups[0].key[0]
        policy = self.leaf.usage(app.allocated) if self.leaf.properties.sorts_fair else app.serial
        return (priority, policy, app.serial) if self.leaf.properties.priority_first else (policy, priority, app.serial)
