"""Planning a sweep from a form, and running it in a worker process."""

from dataclasses import dataclass, field, replace
from typing import Any, Self
from uuid import uuid4

from ..analysis.sweeps.grid import check_typed_values, spell_value
from ..analysis.sweeps.guarantee_shares import (
    default_shares,
    flavors_with,
    queues_that_ask_for,
    read_resource,
    shareable_settings,
)
from ..analysis.sweeps.notes import plan_notes
from ..analysis.sweeps.one_run import ResultRow
from ..analysis.sweeps.plan import MOST_SEEDS, SEARCH_BUDGET, SweepPlan, SweepRequest
from ..analysis.sweeps.results import SweepResults
from ..analysis.sweeps.results_file import dump_results, read_results
from ..analysis.sweeps.running import is_finished, stream_sweep
from ..analysis.sweeps.sweepable_settings import SweepableSetting, sweepable_settings
from ..analysis.sweeps.targets import EVERY_QUEUE, TESTS, WAIT, WORST_QUEUE, figures_in, phrase
from ..notation.limits import MAX_SWEEP_RUNS
from ..notation.quantities import resource_title
from ..scenario.checks.validation import to_data
from ..scenario.editing.paths import type_value
from ..scenario.model.queues import ROOT
from ..scenario.model.scenario import Scenario
from ..scenario.storing.link_tokens import pack
from ..worker import Task, Tasks

__all__ = [
    "EVERY_QUEUE",
    "MAX_SWEEP_RUNS",
    "MOST_SEEDS",
    "SEARCH_BUDGET",
    "TESTS",
    "WAIT",
    "RunningSweep",
    "SweepChoices",
    "SweepPlan",
    "SweepRequest",
    "SweepableSetting",
    "checked_plan",
    "plan_notes",
    "spell_value",
    "sweepable_settings",
    "type_value",
]

_MOST_RUNS_IN_A_TAB = 1_200
_LONGEST_TOKEN = 1_000_000
"""A tab stores about five times this, and the open scenario and the pins need their share."""


@dataclass(frozen=True)
class SweepChoices:
    """What the form can offer for a scenario."""

    scenario: Scenario

    def usual_settings(self) -> list[str]:
        """The paths that the form starts with."""
        sliders = self.scenario.sliders
        return [slider.path for slider in [each for each in sliders if each.sweep] or sliders[:1]]

    def queues(self) -> list[str]:
        return [path for path in self.scenario.queue_tree() if path != ROOT]

    @property
    def shared_noun(self) -> str:
        """What is shared out, in the plural: guarantees or nominal quotas."""
        return f"{self.scenario.quotas.assured_noun}s"

    def shareable_resources(self) -> dict[str, str]:
        """What can be shared out among queues, as `gpu` or `gpu@a100`, with its title."""
        titles: dict[str, str] = {}
        for name in self.scenario.resource_names():
            flavors, title = flavors_with(name, self.scenario), resource_title(name)
            titles |= {f"{name}@{each}": f"{title} in {each}" for each in flavors} if flavors[1:] else {name: title}
        return {shared: title for shared, title in titles.items() if len(self._sharers(shared)) > 1}

    def usual_shared_resource(self) -> str:
        """The one that most queues are assured of. Of equals it is the last, since GPUs come after CPUs."""

        def holders(shared: str) -> int:
            resource, flavor = read_resource(shared, self.scenario)
            return sum(
                resource in each.amounts for each in shareable_settings(resource, flavor, self.scenario).values()
            )

        return max(reversed(self.shareable_resources()), key=holders)

    def default_shares(self, shared: str) -> tuple[str, str, list[str]]:
        """A total, a step and the queues that share it."""
        resource, flavor = read_resource(shared, self.scenario)
        total, step = default_shares(resource, self.scenario, flavor)
        return str(total), str(step), self._sharers(shared)

    def _sharers(self, shared: str) -> list[str]:
        resource, flavor = read_resource(shared, self.scenario)
        return queues_that_ask_for(resource, self.scenario, flavor)

    def aims(self) -> list[str]:
        """How a target can begin, such as `lowest cost`."""
        figures = [*figures_in(self.scenario), replace(WAIT, queue=WORST_QUEUE)]
        return [
            f"{'lowest' if each.better == 'lower' else 'highest'} {phrase(each).removeprefix('the ')}"
            for each in figures
            if each.better
        ]

    def bounded_figures(self, queue: str | None) -> dict[str, tuple[str, str]]:
        """The figures that a target can bound, by title: how the target names each, and the unit of its limit."""
        return {
            each.title: (phrase(each), "memory" if each.resource == "memory" and each.unit != "share" else each.unit)
            for each in figures_in(self.scenario, queue)
        }

    def request(self, **chosen: Any) -> SweepRequest:
        return SweepRequest(scenario=to_data(self.scenario), **chosen)


def checked_plan(request: SweepRequest) -> SweepPlan:
    """Raises `ScenarioError`."""
    plan = SweepPlan(request)
    check_typed_values(plan.grid)
    return plan


@dataclass
class RunningSweep:
    """A sweep's results so far, and the task that adds to them."""

    results: SweepResults
    id: str = field(default_factory=lambda: uuid4().hex)
    task: Task | None = None

    @classmethod
    def planned(cls, plan: SweepPlan) -> Self:
        return cls(SweepResults(plan))

    @classmethod
    def from_file(cls, content: bytes) -> Self:
        """Raises `ScenarioError`."""
        return cls(read_results(content))

    @property
    def is_running(self) -> bool:
        return bool(self.task and self.task.is_active)

    @property
    def is_finished(self) -> bool:
        return is_finished(self.results)

    def copy(self) -> Self:
        """With the runs that are done, a new id and no task."""
        return replace(
            self, results=self._with_rows(self.task.results[:] if self.task else []), task=None, id=uuid4().hex
        )

    def catch_up(self) -> None:
        """Move the rows that have come in from the task to the results."""
        if self.task and (new := self.task.results[:]):
            self.results = self._with_rows(new)
            del self.task.results[: len(new)]

    def _with_rows(self, new: list[str]) -> SweepResults:
        rows = map(ResultRow.model_validate_json, new)
        return SweepResults(self.results.plan, [*self.results.rows, *rows]) if new else self.results

    def resume(self, tasks: Tasks, task_name: str) -> bool:
        """Start the runs that are missing. False if there are none, or they are running already."""
        self.catch_up()
        if self.is_running or self.is_finished:
            return False
        request, rows = self.results.plan.request, [row.model_dump_json() for row in self.results.rows]
        self.task = tasks.start(task_name, stream_sweep, {"request": request.model_dump(mode="json"), "rows": rows})
        return True

    def token(self) -> str:
        """Its id and as many runs as fit, for a browser tab's storage."""
        plan, rows = self.results.plan, self.results.rows[:_MOST_RUNS_IN_A_TAB]
        while len(token := pack({"id": self.id, "results": dump_results(SweepResults(plan, rows))})) > _LONGEST_TOKEN:
            if not rows:
                return pack({"id": self.id, "results": ""})
            rows = rows[: len(rows) // 2]
        return token
