"""A sweep's results so far: each combination's runs over its seeds, and how the combinations compare."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean

from ...scenario.model.figures import FIGURES, Figure
from ...scenario.model.queues import parent_of
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import WORK_FIELDS
from .grid import Settings
from .one_run import CURRENT, PlannedRun, ResultRow
from .plan import SweepPlan
from .targets import COMPLETED, COST, UNDONE, WORST_QUEUE, figures_in

_WORKLOAD = re.compile(rf"duration|jobs(?:\[[^\]]*\](?:\.(?:{'|'.join(WORK_FIELDS)})\b.*)?)?|actions.*")

_STUDENTS_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 9: 2.262, 14: 2.145, 29: 2.045}
"""For 95%, two-sided, by degrees of freedom. Between entries the lower one is used, which is more cautious."""


@dataclass(frozen=True)
class Difference:
    mean: float
    within_spread: bool
    """Whether other seeds could just as well give it the opposite sign. One seed cannot show that."""


@dataclass(frozen=True)
class Combination:
    """The runs of one combination of settings."""

    rows: tuple[ResultRow, ...]
    """One for each seed, in order."""

    @property
    def number(self) -> int:
        return self.rows[0].number

    @property
    def settings(self) -> Settings:
        return self.rows[0].set

    @property
    def reason(self) -> str | None:
        """Why it has no figures. One bad seed is enough, since the mean of the others would look too good."""
        return next((row.reason for row in self.rows if row.reason), None)

    def values(self, figure: Figure) -> list[float]:
        if figure.queue == WORST_QUEUE:
            leaves = [self._values(path) for path in worst_of(figure, tuple(self.rows[0].figures))]
            return (min if figure.better == "higher" else max)(leaves, key=sum, default=[0.0] * len(self.rows))
        return self._values(figure.path)

    def _values(self, path: str) -> list[float]:
        return [row.figures.get(path, 0.0) for row in self.rows]

    def span(self, figure: Figure) -> tuple[float, float]:
        """The lowest and the highest value over the seeds."""
        values = self.values(figure)
        return min(values), max(values)

    def mean(self, figure: Figure) -> float:
        return fmean(self.values(figure))

    def minus(self, other: "Combination", figure: Figure) -> Difference:
        """Runs of one seed have the same workload, so they are compared in pairs and most of the chance cancels."""
        both = self.values(figure), other.values(figure)
        changes = [mine - theirs for mine, theirs in zip(*both, strict=True)]
        if len(changes) < 2:
            return Difference(changes[0], within_spread=False)
        t = _STUDENTS_T[max(freedom for freedom in _STUDENTS_T if freedom < len(changes))]
        mean, count = fmean(changes), len(changes)
        variance = sum((change - mean) ** 2 for change in changes) / (count - 1)
        # With two or three seeds the confidence interval can be many times as wide as anything that was seen.
        spread = max(max(values) - min(values) for values in both)
        margin = min(t * math.sqrt(variance / count), spread)
        return Difference(mean, within_spread=margin > 0 and abs(mean) <= margin)

    @property
    def work(self) -> tuple[float, float, float]:
        """Three measures of work done. The second counts running asks too, since some run for ever by design."""
        completed = sum(self.values(COMPLETED))
        return completed, completed + sum(self.values(FIGURES["running"])), -sum(self.values(UNDONE))

    def does_less_than(self, other: "Combination") -> bool:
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
    """Which of a row's figure paths give this figure for a leaf queue."""
    ending = f"].{replace(figure, queue=None).path}"
    queues = {path[len("queues[") : -len(ending)]: path for path in paths if path.endswith(ending)}
    parents = set(map(parent_of, queues))
    return [path for queue, path in queues.items() if queue not in parents]


def pareto_front(combinations: Iterable[Combination], wait: Figure) -> list[Combination]:
    """The combinations that no other beats on cost or wait without losing on the other, cheapest first."""
    front: list[Combination] = []
    last = (math.inf, math.inf)
    sign = -1 if wait.better == "higher" else 1
    placed = [((each.mean(COST), sign * each.mean(wait)), each) for each in combinations]
    for place, combination in sorted(placed, key=lambda pair: pair[0]):
        if place[1] < last[1] or place == last:
            front.append(combination)
            last = place
    return front


class SweepResults:
    """It is immutable, so new rows need a new instance."""

    def __init__(self, plan: SweepPlan, rows: Iterable[ResultRow] = ()) -> None:
        self.plan = plan
        self._rows = {(row.number, row.seed): row for row in rows}

    @property
    def rows(self) -> list[ResultRow]:
        return [self._rows[key] for key in sorted(self._rows)]

    @property
    def search_rows(self) -> list[ResultRow]:
        """The rows without those of the current settings and of the confirmation."""
        return [row for row in self.rows if row.number != CURRENT and row.seed in self.plan.seeds]

    def combination(self, number: int, seeds: Sequence[int]) -> Combination | None:
        """None until every one of the seeds has been run."""
        rows = [self._rows[number, seed] for seed in seeds if (number, seed) in self._rows]
        return Combination(tuple(rows)) if len(rows) == len(seeds) else None

    def missing(self, numbers: Iterable[int], seeds: Sequence[int]) -> Iterator[PlannedRun]:
        for number in numbers:
            if wanted := [seed for seed in seeds if (number, seed) not in self._rows]:
                settings = self.plan.settings(number)
                yield from (PlannedRun(number=number, seed=seed, set=settings) for seed in wanted)

    @cached_property
    def combinations(self) -> list[Combination]:
        numbers = sorted({number for number, _ in self._rows} - {CURRENT})
        return [combination for number in numbers if (combination := self.combination(number, self.plan.seeds))]

    @cached_property
    def valid(self) -> list[Combination]:
        return [each for each in self.combinations if not each.reason]

    @cached_property
    def current(self) -> Combination | None:
        """The scenario's own settings, if they have been run and gave figures."""
        combination = self.combination(CURRENT, self.plan.seeds)
        return combination if combination and not combination.reason else None

    @property
    def is_searched(self) -> bool:
        return (
            len(self.combinations) >= len(self.plan.numbers) and self.combination(CURRENT, self.plan.seeds) is not None
        )

    @cached_property
    def work_baseline(self) -> Combination | None:
        """What a combination's work is compared with: the current settings, or else the one that does most."""
        return self.current or max(self.valid, key=lambda each: each.work, default=None)

    def does_less(self, combination: Combination) -> bool:
        return self.work_baseline is not None and combination.does_less_than(self.work_baseline)

    def runs_of(self, number: int) -> list[ResultRow]:
        """A combination's runs so far, including those of its confirmation."""
        seeds = (*self.plan.seeds, *self.plan.fresh_seeds)
        return [self._rows[number, seed] for seed in seeds if (number, seed) in self._rows]

    def depends_on_seed(self, number: int) -> bool:
        """Whether chance has been seen to matter: two of the combination's runs differ in some figure."""
        rows = self.runs_of(number)
        return any(row.figures != rows[0].figures for row in rows[1:])

    def is_like_current(self, combination: Combination) -> bool:
        """Whether every figure of every run is the same as under the current settings."""
        pairs = [(row, self._rows.get((CURRENT, row.seed))) for row in self.runs_of(combination.number)]
        return bool(self.current) and all(row.figures == other.figures for row, other in pairs if other)

    @cached_property
    def eligible(self) -> list[Combination]:
        """Doing less work is the easy way to be cheap, so combinations that do less are left out."""
        return [each for each in self.valid if not self.does_less(each)]

    def front(self, wait: Figure) -> list[Combination]:
        return pareto_front(self.eligible, wait)

    @property
    def dimensions(self) -> list[str]:
        """The paths that a chart needs an axis for. The last share of a total follows from the others."""
        axes = [axis for axis in self.plan.grid.axes if axis.size > 1] or self.plan.grid.axes[:1]
        return [path for axis in axes for path in axis.paths[:-1] or axis.paths]

    def figures(self, queue: str | None = None) -> list[Figure]:
        """The figures that the rows have. Rows that an earlier release stored may lack some."""
        held = self.valid[0].rows[0].figures if self.valid else {}
        known = figures_in(self.plan.scenario, queue)
        return [each for each in known if (worst_of(each, tuple(held)) if queue == WORST_QUEUE else each.path in held)]

    def figures_to_show(self, wait: Figure) -> list[Figure]:
        return list(dict.fromkeys([COST, wait, *(self.plan.target.figures if self.plan.target else ())]))

    def scenario_of(self, row: ResultRow) -> Scenario:
        """Raises `ScenarioError` if its settings were refused."""
        return row.scenario(json.dumps(self.plan.request.scenario))
