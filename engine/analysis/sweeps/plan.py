"""What a sweep is asked to do, and the runs that follow from it."""

import shlex
from collections import Counter
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...notation.errors import ScenarioError, refuse
from ...notation.limits import MAX_SWEEP_RUNS, TO_RAISE
from ...scenario.checks.validation import from_data, to_data
from ...scenario.editing.paths import assign, get_setting
from ...version import VERSION
from .grid import Axis, Grid, Settings, read_values, spell_value
from .guarantee_shares import read_shares
from .one_run import CURRENT
from .sweepable_settings import sweepable_settings
from .targets import read_target
from .unread_settings import UnreadSettings

SEARCH_BUDGET = min(1_000, MAX_SWEEP_RUNS)
"""The number of runs for a sweep that has a target and no budget."""
MOST_SEEDS = 100
_FEWEST_FRESH_SEEDS = 5


class SweepRequest(BaseModel):
    """A sweep as it is typed and stored."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scenario: dict[str, Any]
    vary: tuple[str, ...] = ()
    """Each is PATH=VALUES."""
    share: str | None = None
    seeds: int = 1
    budget: int | None = None
    """The most runs of the search. The runs of the current settings and of the confirmation are extra."""
    target: str | None = None

    def command(self, file: str) -> str:
        """The command line that runs it, once its scenario is in that file."""
        words = ["scalescope", "sweep", file, *(word for text in self.vary for word in ("--vary", text))]
        for flag in ("share", "target", "seeds", "budget"):
            if value := getattr(self, flag):
                words += [f"--{flag}", str(value)]
        return shlex.join(words)


def _value_text(value: object) -> str:
    return "not set" if value is None else spell_value(value)


class SweepPlan:
    def __init__(self, request: SweepRequest, release: str = VERSION) -> None:
        """Raises `ScenarioError` for a problem with the whole sweep. An invalid value fails only its own runs."""
        self.request = request
        self.release = release
        """The release of Scalescope that began the sweep. It is empty in older results files."""
        self.scenario = scenario = from_data(request.scenario)
        self.shares = None if request.share is None else read_shares(request.share, scenario)
        axes: list[Axis] = [self.shares] if self.shares else []
        self.grid = Grid((*axes, *(read_values(text, scenario) for text in request.vary)))
        self.target = None if request.target is None else read_target(request.target, scenario)
        usual = SEARCH_BUDGET if self.target else MAX_SWEEP_RUNS
        self.budget = usual if request.budget is None else request.budget
        self._check_sizes()
        self._check_paths()
        self.seeds = range(scenario.seed, scenario.seed + request.seeds)
        self.fresh_seeds = range(self.seeds.stop, self.seeds.stop + max(request.seeds, _FEWEST_FRESH_SEEDS))
        """The seeds on which a recommendation is confirmed. The search does not use them."""
        self.numbers = self.grid.sample(self.budget // request.seeds, scenario.seed)
        """The numbers of the combinations to run."""
        self.unread = UnreadSettings(request.scenario)

    @property
    def is_sampled(self) -> bool:
        return len(self.numbers) < self.grid.size

    @property
    def runs(self) -> int:
        """How many runs there are, counting those of the current settings but not those of the confirmation."""
        return (len(self.numbers) + 1) * len(self.seeds)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What each varied setting is called, by its path."""
        known = sweepable_settings(self.scenario)
        return {path: known[path].label if path in known else path for path in self.grid.paths}

    @cached_property
    def values(self) -> dict[str, list[object]]:
        """The distinct values that will be run, by path."""
        combinations = [self.grid.at(number) for number in self.numbers]
        return {
            path: list({spell_value(each[path]): each[path] for each in combinations}.values())
            for path in self.grid.paths
        }

    @cached_property
    def now(self) -> dict[str, str]:
        """The scenario's own value of each varied setting, as text."""
        return {path: self._own_value(path) for path in self.grid.paths}

    def _own_value(self, path: str) -> str:
        try:
            value = get_setting(self.scenario, path)
        except ScenarioError:  # The path exists only once another of the varied settings is applied.
            value = None
        return _value_text(int(value) if isinstance(value, float) and value.is_integer() else value)

    def changes(self, settings: Settings) -> Settings:
        """The settings that differ from the scenario's own."""
        return {path: value for path, value in settings.items() if self.now[path] != _value_text(value)}

    def in_words(self, settings: Settings) -> str:
        if not settings:
            return "the current settings"
        shared = dict(zip(self.shares.paths, self.shares.queues, strict=True)) if self.shares else {}
        texts = [
            f"{self.labels[path]} = {spell_value(value)}" for path, value in settings.items() if path not in shared
        ]
        if self.shares and shared.keys() <= settings.keys():
            amounts = ", ".join(f"{queue} {settings[path]}" for path, queue in shared.items())
            texts.insert(0, f"{self.shares.title} of {amounts}")
        return "; ".join(texts)

    def settings(self, number: int) -> Settings:
        return {} if number == CURRENT else self.grid.at(number)

    def _check_sizes(self) -> None:
        seeds, budget = self.request.seeds, self.budget
        if not self.grid.axes:
            noun = self.scenario.quotas.assured_noun
            raise refuse("", f"There is nothing to sweep. Give a setting and its values, or {noun}s to share out.")
        if not 1 <= seeds <= MOST_SEEDS:
            raise refuse("", f"A sweep takes 1 to {MOST_SEEDS} seeds, not {seeds:,}.")
        if not seeds <= budget <= MAX_SWEEP_RUNS:
            raise refuse("", f"The run budget must be from {seeds} to {MAX_SWEEP_RUNS:,}, not {budget:,}.")
        if self.request.budget is None and not self.target and self.grid.size * seeds > MAX_SWEEP_RUNS:
            runs = f"{self.grid.size * seeds:,}" if self.grid.size < 10**15 else "countless"
            remedy = f"Try fewer values, or set a run budget so that only a sample is run. {TO_RAISE}"
            raise refuse("", f"That makes {runs} runs, and a sweep takes at most {MAX_SWEEP_RUNS:,}. {remedy}")
        if "seed" in self.grid.paths and (seeds > 1 or self.target):
            raise refuse("seed", "A sweep with several seeds or a target chooses its own seeds. Vary another setting.")

    def _check_paths(self) -> None:
        data = to_data(self.scenario)
        places = {path: assign(data, path, value) for path, value in self.grid.at(0).items()}
        counts = Counter(places[path] for path in self.grid.paths)
        if twice := [path for path, place in places.items() if counts[place] > 1]:
            raise refuse(twice[0], "This setting is varied twice. Give all its values in one list.")
        try:
            from_data(data)
        except ScenarioError as error:
            unknown = [
                problem
                for problem in error.problems
                if problem.message.startswith("There is no such field")
                and any(place[: len(problem.location)] == problem.location for place in places.values())
            ]
            if unknown:
                raise ScenarioError(unknown) from None
