"""The one run that stands for a combination's mean over several seeds, when it is opened or run again."""

from dataclasses import dataclass
from typing import Any

from ...notation.phrases import listed
from ...scenario.model.figures import Figure
from ...scenario.model.scenario import Scenario
from .grid import Settings
from .one_run import ResultRow
from .recommendation import missed_bounds
from .results import Combination, SweepResults
from .sweepable_settings import with_implied
from .targets import Bound, phrase


@dataclass(frozen=True)
class TypicalRun:
    results: SweepResults
    combination: Combination
    row: ResultRow
    figures: list[Figure]
    """The figures that the sweep shows."""

    @classmethod
    def of(cls, results: SweepResults, combination: Combination, wait: Figure) -> "TypicalRun":
        """The run nearest to the mean, among those that meet and miss the same bounds as the mean does."""
        target, figures = results.plan.target, results.figures_to_show(wait)
        if not results.depends_on_seed(combination.number):
            searched = results.combination(combination.number, results.plan.seeds) or combination
            return cls(results, combination, searched.rows[0], figures)
        means = {each: combination.mean(each) for each in figures}
        widths = {each: max(combination.values(each)) - min(combination.values(each)) for each in figures}
        bounds = target.bounds if target else ()

        def distance(row: ResultRow) -> tuple[int, float]:
            values = {each: Combination((row,)).mean(each) for each in figures}
            unlike = sum(bound.holds(values[bound.figure]) != bound.holds(means[bound.figure]) for bound in bounds)
            return unlike, sum(abs(values[each] - means[each]) / widths[each] for each in figures if widths[each])

        return cls(results, combination, min(combination.rows, key=distance), figures)

    @property
    def seed(self) -> int:
        seed: int = self.row.set.get("seed", self.row.seed)
        return seed

    @property
    def is_one_of_several(self) -> bool:
        """Whether its figures may differ from the mean."""
        return len(self.combination.rows) > 1 and self.results.depends_on_seed(self.combination.number)

    def value(self, figure: Figure) -> float:
        return Combination((self.row,)).mean(figure)

    @property
    def missed(self) -> list[Bound]:
        target = self.results.plan.target
        return list(missed_bounds(target, Combination((self.row,)))) if target else []

    def settings(self, given: Settings | None = None) -> Settings:
        """The settings that reproduce this run, including those that were `given` with `--set` before the sweep."""
        plan = self.results.plan
        own = with_implied(plan.scenario, plan.unread.without(self.combination.settings))
        own = own | {"seed": self.seed} if self.is_one_of_several else own
        return {path: value for path, value in (given or {}).items() if path not in own} | own

    def scenario(self) -> Scenario:
        return self.results.scenario_of(self.row.model_copy(update={"set": self.settings()}))

    def brief(self) -> str:
        """For a table's cell or a chart's tooltip."""
        values = ", ".join(f"{phrase(each)} {each.spell(self.value(each))}" for each in self.figures)
        return f"seed {self.seed}: {values}"

    def describe(self) -> str:
        count = len(self.combination.rows)
        if not self.is_one_of_several:
            values = listed(f"{phrase(each)} is {each.spell(self.value(each))}" for each in self.figures)
            return f"On seed {self.seed}, {values}, as the sweep shows."
        each_figure = [f"{phrase(f)} is {f.spell(self.value(f))} ({self._against_mean(f)})" for f in self.figures]
        values = listed(each_figure, len(each_figure))
        text = f"The sweep shows the mean of {count} seeds, and seed {self.seed} is a typical one: {values}."
        if missed := self.missed:
            text += f" This run misses {listed(f'{phrase(bound.figure)} {bound}' for bound in missed)}."
        return text

    def _against_mean(self, figure: Figure) -> str:
        mean = self.combination.mean(figure)
        difference = self.value(figure) - mean
        if figure.spell(abs(difference)) == figure.spell(0):
            return "the same as the mean"
        side = "above" if difference > 0 else "below"
        return f"{figure.spell(abs(difference))} {side} the mean of {figure.spell(mean)}"

    def to_data(self, given: Settings) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "set": self.settings(given),
            "figures": {each.path: self.value(each) for each in self.figures},
            "text": self.describe(),
        }
