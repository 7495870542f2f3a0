"""A browser session's sweep. It goes on, and is kept, while other pages are looked at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from engine.analysis.sweeps.one_run import ResultRow
from engine.analysis.sweeps.results import SweepResults
from engine.analysis.sweeps.running import is_finished, stream_sweep
from engine.analysis.sweeps.typical_run import TypicalRun
from engine.notation.errors import ScenarioError
from engine.scenario.model.figures import Figure
from engine.scenario.model.scenario import Scenario

from ..background import Task, drop_task, start_task
from ..navigation import PAGES
from ..state import open_scenario, scenario_origin, set_scenario
from ..text import list_problems

_KEY = "sweep"


@dataclass
class Sweep:
    results: SweepResults
    origin: int | None
    """That of the scenario that it was made from; None if it came from a file."""
    originals: Mapping[str, bytes] = field(default_factory=dict)
    """The files that its scenario was imported from."""
    id: str = field(default_factory=lambda: uuid4().hex)
    task: Task | None = None
    is_from_tab: bool = False
    """The server had forgotten it, so it has only the runs that the tab had stored."""
    opened: tuple[Scenario, str] | None = None
    """The run that was last opened, and what to say of it."""

    @property
    def is_running(self) -> bool:
        return bool(self.task and self.task.is_active)

    def with_new_rows(self) -> tuple[SweepResults, int]:
        """The results with the rows that the task holds, and how many those are."""
        if not (new := self.task.results[:] if self.task else []):
            return self.results, 0
        return SweepResults(self.results.plan, [*self.results.rows, *map(ResultRow.model_validate_json, new)]), len(new)

    def catch_up(self) -> None:
        """Move the rows that have come in from the task to the results."""
        self.results, count = self.with_new_rows()
        if self.task:
            del self.task.results[:count]

    def go_on(self) -> None:
        self.catch_up()
        if not (self.is_running or is_finished(self.results)):
            request, rows = self.results.plan.request, [row.model_dump_json() for row in self.results.rows]
            self.task = start_task(_KEY, stream_sweep, {"request": request.model_dump(mode="json"), "rows": rows})
            self.is_from_tab = False

    def open_point(self, number: int, wait: Figure) -> None:
        """The run that stands for a combination in the charts and the table."""
        combination = self.results.combination(number, self.results.plan.seeds)
        if combination and not combination.reason:
            self.open_run(TypicalRun.of(self.results, combination, wait))

    def open_run(self, run: TypicalRun) -> None:
        """On the Simulate page."""
        try:
            scenario = run.scenario()
        except ScenarioError as error:  # A stored sweep can hold settings that this release refuses.
            st.toast(f"That run cannot be opened. {list_problems(error.problems)}", icon=":material/error:")
            return
        plan = self.results.plan
        settings = plan.in_words(plan.unread.without(run.combination.settings))
        self.opened = scenario, f"This is the sweep's run with {settings}. {run.describe()}"
        if self.origin == scenario_origin():
            set_scenario(scenario)
        else:
            open_scenario(scenario, self.originals)
        st.switch_page(PAGES["Simulate"])


def current_sweep() -> Sweep | None:
    sweep: Sweep | None = st.session_state.get(_KEY)
    return sweep


def keep_sweep(sweep: Sweep) -> Sweep:
    """It replaces the session's sweep, and cancels it."""
    drop_task(_KEY)
    st.session_state[_KEY] = sweep
    return sweep
