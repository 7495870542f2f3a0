"""A leaf's pending asks in the order that they are served, grouped so that identical asks are judged once."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from ....simulation.state import Ask, JobState, Shape
from ....simulation.vectors import Vector
from .queues import Limit, QueueNode

_KEY = attrgetter("key")


@dataclass(slots=True, eq=False)
class App:
    """What YuniKorn keeps about an application."""

    serial: int
    backlog: Backlog = field(repr=False)
    allocated: Vector
    """Kept only in a leaf that sorts applications fairly."""
    live_asks: int = 0
    counts: bool = False
    """Whether it counts against `max_applications`."""
    cohorts: list[Cohort] = field(default_factory=list)
    """Higher priority first, then older."""
    unreserved: int = 0
    key: tuple[Any, ...] = ()


@dataclass(slots=True, eq=False)
class Cohort:
    """Pending asks of one job that were created at one instant, the oldest first."""

    app: App = field(repr=False)
    job: JobState = field(repr=False)
    created_at: int
    key: tuple[int, int]
    asks: dict[Ask, None] = field(default_factory=dict)
    unreserved: OrderedDict[Ask, None] = field(default_factory=OrderedDict)
    """Its first is looked up after each removal, which a plain dict does ever more slowly."""
    may_reserve: bool = False
    """Whether its asks are old enough."""

    @property
    def place_in_line(self) -> tuple[Any, ...]:
        return self.app.key, self.key


class Backlog:
    def __init__(self, leaf: QueueNode) -> None:
        self.leaf = leaf
        self.shapes: dict[Shape, int] = {}
        """The number of pending asks of each shape that has any."""
        self.reservers: dict[Shape, int] = defaultdict(int)
        """How many of those are old enough to reserve a node and have none."""
        self.apps: list[App] = []
        """Those with pending asks, in application order."""
        self._unreserved_apps: list[App] = []
        """Those of them with an ask that has no reservation."""
        self.counted_apps: dict[App, None] = {}
        self._entitled = False
        self._judged_by: Limit | None = None

    def cohorts(self, *, unreserved: bool = False) -> Iterator[Cohort]:
        """In the order of the walk, which skips the applications that `max_applications` holds back."""
        apps: Iterable[App] = self._unreserved_apps if unreserved else self.apps
        if not self.leaf.admits_application():
            apps = sorted((app for app in self.counted_apps if app.cohorts), key=_KEY)
        for app in apps:
            for cohort in app.cohorts:
                if cohort.unreserved or not unreserved:
                    yield cohort

    def could_be_entitled(self) -> bool:
        """Whether any of its asks passes the quick test for preemption."""
        if (left := self.leaf.guarantee_left()) is not self._judged_by:
            self._entitled, self._judged_by = any(map(self.leaf.could_be_entitled, self.shapes)), left
        return self._entitled

    def add(self, cohort: Cohort, asks: Sequence[Ask]) -> None:
        if not cohort.asks:
            insort(cohort.app.cohorts, cohort, key=_KEY)
            self.reorder(cohort.app)
        cohort.asks.update(dict.fromkeys(asks))
        cohort.unreserved.update(dict.fromkeys(asks))
        self._count(cohort.job, len(asks))
        self._count_unreserved(cohort.app, len(asks))

    def remove(self, cohort: Cohort, ask: Ask) -> None:
        self.reserved(cohort, ask)
        del cohort.asks[ask]
        self._count(cohort.job, -1)
        if not cohort.asks:
            cohort.app.cohorts.remove(cohort)
            self.reorder(cohort.app)

    def _count(self, job: JobState, change: int) -> None:
        shape = job.shape
        self.shapes[shape] = count = self.shapes.get(shape, 0) + change
        if count in (0, change):
            self._judged_by = None
        if not count:
            del self.shapes[shape]
        self.leaf.add_pending(shape, job.spec.priority, change)

    def _count_unreserved(self, app: App, change: int) -> None:
        if not app.unreserved:
            insort(self._unreserved_apps, app, key=_KEY)
        app.unreserved += change
        if not app.unreserved:
            del self._unreserved_apps[bisect_left(self._unreserved_apps, app.key, key=_KEY)]

    def came_of_age(self, cohort: Cohort) -> None:
        cohort.may_reserve = True
        self.reservers[cohort.job.shape] += len(cohort.unreserved)

    def reserved(self, cohort: Cohort, ask: Ask) -> None:
        if ask in cohort.unreserved:
            del cohort.unreserved[ask]
            self.reservers[ask.shape] -= cohort.may_reserve
            self._count_unreserved(cohort.app, -1)

    def lost_reservation(self, cohort: Cohort, ask: Ask) -> None:
        cohort.unreserved = OrderedDict.fromkeys(sorted([ask, *cohort.unreserved], key=attrgetter("id")))
        self.reservers[ask.shape] += cohort.may_reserve
        self._count_unreserved(cohort.app, 1)

    def reorder(self, app: App) -> None:
        """Move an application to its place after its priority or use has changed."""
        key = self._sort_key(app) if app.cohorts else ()
        if key != app.key:
            lists = (self.apps, self._unreserved_apps) if app.unreserved else (self.apps,)
            for apps in lists if app.key else ():
                del apps[bisect_left(apps, app.key, key=_KEY)]
            app.key = key
            for apps in lists if key else ():
                insort(apps, app, key=_KEY)

    def _sort_key(self, app: App) -> tuple[Any, ...]:
        priority = app.cohorts[0].key[0]
        policy = self.leaf.usage(app.allocated) if self.leaf.properties.sorts_fair else app.serial
        return (priority, policy, app.serial) if self.leaf.properties.priority_first else (policy, priority, app.serial)
