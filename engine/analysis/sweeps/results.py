"""The rows that a sweep has so far. Everything that is said about a sweep is worked out from them and its plan."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ...scenario.model.figures import Figure, figures_for
from ...scenario.model.scenario import Scenario
from .plan import Plan
from .points import WORST_QUEUE, Point, pareto_front, worst_of
from .trials import CURRENT, Row, Trial


class Results:
    """It does not change: more rows make another."""

    def __init__(self, plan: Plan, rows: Iterable[Row] = ()) -> None:
        self.plan = plan
        self._rows = {(row.number, row.seed): row for row in rows}

    @property
    def rows(self) -> list[Row]:
        return [self._rows[key] for key in sorted(self._rows)]

    @property
    def search_rows(self) -> list[Row]:
        """Without those of the current settings and of a confirmation."""
        return [row for row in self.rows if row.number != CURRENT and row.seed in self.plan.seeds]

    def point(self, number: int, seeds: Sequence[int]) -> Point | None:
        """None until every one of the seeds has been run."""
        rows = [self._rows[number, seed] for seed in seeds if (number, seed) in self._rows]
        return Point(tuple(rows)) if len(rows) == len(seeds) else None

    def missing(self, numbers: Iterable[int], seeds: Sequence[int]) -> Iterator[Trial]:
        for number in numbers:
            if wanted := [seed for seed in seeds if (number, seed) not in self._rows]:
                settings = self.plan.settings(number)
                yield from (Trial(number=number, seed=seed, set=settings) for seed in wanted)

    @cached_property
    def points(self) -> list[Point]:
        numbers = sorted({number for number, _ in self._rows} - {CURRENT})
        return [point for number in numbers if (point := self.point(number, self.plan.seeds))]

    @cached_property
    def valid(self) -> list[Point]:
        return [point for point in self.points if not point.reason]

    @cached_property
    def current(self) -> Point | None:
        """The scenario's own settings, if they have been run and gave figures."""
        point = self.point(CURRENT, self.plan.seeds)
        return point if point and not point.reason else None

    @property
    def is_searched(self) -> bool:
        return len(self.points) >= len(self.plan.numbers) and self.point(CURRENT, self.plan.seeds) is not None

    @cached_property
    def yardstick(self) -> Point | None:
        """What a combination's work is held against: the current settings, or else the one that does most."""
        return self.current or max(self.valid, key=lambda point: point.work, default=None)

    def does_less(self, point: Point) -> bool:
        return self.yardstick is not None and point.does_less_than(self.yardstick)

    def runs_of(self, number: int) -> list[Row]:
        """A combination's runs so far, those of its confirmation too."""
        seeds = (*self.plan.seeds, *self.plan.fresh_seeds)
        return [self._rows[number, seed] for seed in seeds if (number, seed) in self._rows]

    def depends_on_seed(self, number: int) -> bool:
        """Whether chance has been seen to matter: two of the combination's runs differ in some figure."""
        rows = self.runs_of(number)
        return any(row.figures != rows[0].figures for row in rows[1:])

    def is_like_current(self, point: Point) -> bool:
        """Whether every figure of every run is the same as under the current settings."""
        pairs = [(row, self._rows.get((CURRENT, row.seed))) for row in self.runs_of(point.number)]
        return bool(self.current) and all(row.figures == other.figures for row, other in pairs if other)

    def front(self, wait: Figure) -> list[Point]:
        """Doing less is the easy way to be cheap, so only those that do no less work take part."""
        return pareto_front((point for point in self.valid if not self.does_less(point)), wait)

    @property
    def dimensions(self) -> list[str]:
        """The paths that a chart needs an axis for. The last share of a total follows from the others."""
        axes = [axis for axis in self.plan.grid.axes if axis.size > 1] or self.plan.grid.axes[:1]
        return [path for axis in axes for path in axis.paths[:-1] or axis.paths]

    def figures(self, queue: str | None = None) -> list[Figure]:
        """Those that the rows have. Rows that an earlier release stored may lack some."""
        held = self.valid[0].rows[0].figures if self.valid else {}
        known = figures_for(self.plan.scenario.resource_names(), queue)
        return [each for each in known if (worst_of(each, tuple(held)) if queue == WORST_QUEUE else each.path in held)]

    def scenario_of(self, row: Row) -> Scenario:
        """Raises `ScenarioError` if its settings were refused."""
        return row.scenario(json.dumps(self.plan.request.scenario))
