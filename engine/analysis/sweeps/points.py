"""A combination's runs over its seeds, and how two combinations compare."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

from ...scenario.model.figures import FIGURES, Figure
from ...scenario.model.queues import parent_of
from ...scenario.model.workload import WORK_FIELDS
from .axes import Settings
from .trials import Row

COST = FIGURES["cost"]
WAIT = FIGURES["wait_p95"]
UNDONE = FIGURES["undone"]
COMPLETED = FIGURES["completed"]
WORST_QUEUE = "the worst queue"
"""In place of a figure's queue: whichever leaf does worst by that figure."""

_WORKLOAD = re.compile(rf"duration|jobs(?:\[[^\]]*\](?:\.(?:{'|'.join(WORK_FIELDS)})\b.*)?)?|actions.*")

_STUDENTS_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 9: 2.262, 14: 2.145, 29: 2.045}
"""For 95%, two-sided, by degrees of freedom. Between entries the one before counts, which errs towards doubt."""


@dataclass(frozen=True)
class Difference:
    mean: float
    margin: float | None
    """How large a difference the seeds alone could make. One seed gives none."""

    @property
    def within_spread(self) -> bool:
        """Whether other seeds could as well give it the other sign."""
        return bool(self.margin) and abs(self.mean) <= (self.margin or 0)


@dataclass(frozen=True)
class Point:
    rows: tuple[Row, ...]
    """One for each seed, in order."""

    @property
    def number(self) -> int:
        return self.rows[0].number

    @property
    def settings(self) -> Settings:
        return self.rows[0].set

    @property
    def reason(self) -> str | None:
        """Why it has no figures. One bad seed is enough, since the mean of the others would flatter it."""
        return next((row.reason for row in self.rows if row.reason), None)

    def values(self, figure: Figure) -> list[float]:
        if figure.queue == WORST_QUEUE:
            leaves = [self._values(path) for path in worst_of(figure, tuple(self.rows[0].figures))]
            return (min if figure.better == "higher" else max)(leaves, key=sum, default=[0.0] * len(self.rows))
        return self._values(figure.path)

    def _values(self, path: str) -> list[float]:
        return [row.figures.get(path, 0.0) for row in self.rows]

    def mean(self, figure: Figure) -> float:
        return fmean(self.values(figure))

    def minus(self, other: "Point", figure: Figure) -> Difference:
        """Runs of one seed have the same workload, so they are compared in pairs and most of the chance cancels."""
        both = self.values(figure), other.values(figure)
        changes = [mine - theirs for mine, theirs in zip(*both, strict=True)]
        if len(changes) < 2:
            return Difference(changes[0], None)
        t = _STUDENTS_T[max(freedom for freedom in _STUDENTS_T if freedom < len(changes))]
        mean, count = fmean(changes), len(changes)
        variance = sum((change - mean) ** 2 for change in changes) / (count - 1)
        # With two or three seeds the confidence interval can be many times as wide as anything that was seen.
        spread = max(max(values) - min(values) for values in both)
        return Difference(mean, min(t * math.sqrt(variance / count), spread))

    @property
    def work(self) -> tuple[float, float, float]:
        """More is better in each. Running asks count in the second, since those that run for ever never complete."""
        completed = sum(self.values(COMPLETED))
        return completed, completed + sum(self.values(FIGURES["running"])), -sum(self.values(UNDONE))

    def does_less_than(self, other: "Point") -> bool:
        if changes_workload(self.settings):
            kept = self._hours_kept()
            if any(kept.get(resource, 0) < hours * 0.999 for resource, hours in other._hours_kept().items()):
                return True
        elif not any(self.values(UNDONE)):
            return False  # The other may have completed more, but only by doing some asks twice after a restart.
        return any(mine < theirs for mine, theirs in zip(self.work, other.work, strict=True))

    def _hours_kept(self) -> dict[str, float]:
        """By resource: the hours of work that were not thrown away."""
        held = [path.partition(".")[2] for path in self.rows[0].figures if path.startswith("resource_hours.")]
        return {
            name: sum(self._values(f"resource_hours.{name}")) - sum(self._values(f"lost_hours.{name}")) for name in held
        }


def changes_workload(paths: Iterable[str]) -> bool:
    """Whether these settings decide how much work there is."""
    return any(map(_WORKLOAD.fullmatch, paths))


@lru_cache(maxsize=64)
def worst_of(figure: Figure, paths: tuple[str, ...]) -> list[str]:
    """Of the paths of a row's figures, those that give this figure for a leaf queue."""
    ending = f"].{replace(figure, queue=None).path}"
    queues = {path[len("queues[") : -len(ending)]: path for path in paths if path.endswith(ending)}
    parents = set(map(parent_of, queues))
    return [path for queue, path in queues.items() if queue not in parents]


def pareto_front(points: Iterable[Point], wait: Figure) -> list[Point]:
    """Those that no other beats on cost or wait without losing on the other, cheapest first."""
    front: list[Point] = []
    last = (math.inf, math.inf)
    sign = -1 if wait.better == "higher" else 1
    placed = [((each.mean(COST), sign * each.mean(wait)), each) for each in points]
    for place, point in sorted(placed, key=lambda pair: pair[0]):
        if place[1] < last[1] or place == last:
            front.append(point)
            last = place
    return front
