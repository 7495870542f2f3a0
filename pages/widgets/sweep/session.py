"""A browser session's sweep. It goes on, and is kept, while other pages are looked at."""

from dataclasses import dataclass

import streamlit as st

from engine.analysis.sweeps.results import Results
from engine.analysis.sweeps.sweeping import is_finished, stream_sweep
from engine.analysis.sweeps.trials import Row

from ..background import Task, drop_task, start_task
from ..navigation import PAGES
from ..state import open_scenario, scenario_origin, set_scenario
from ..text import escape_markdown

_KEY = "sweep"


@dataclass
class Sweep:
    results: Results
    origin: int | None
    """That of the scenario that it was made from; None if it came from a file."""
    serial: int
    task: Task | None = None

    @property
    def is_running(self) -> bool:
        return bool(self.task and self.task.is_active)

    def catch_up(self) -> None:
        """Move the rows that have come in from the task to the results."""
        if self.task and (new := self.task.results[:]):
            self.results = Results(self.results.plan, [*self.results.rows, *map(Row.model_validate_json, new)])
            del self.task.results[: len(new)]

    def go_on(self) -> None:
        self.catch_up()
        if not is_finished(self.results):
            request, rows = self.results.plan.request, [row.model_dump_json() for row in self.results.rows]
            self.task = start_task(_KEY, stream_sweep, {"request": request.model_dump(mode="json"), "rows": rows})

    def open_run(self, number: int) -> None:
        """Show a combination's run on the Simulate page: that of its first seed."""
        plan = self.results.plan
        point = self.results.point(number, plan.seeds)
        if point is None or point.reason:
            return
        scenario = self.results.scenario_of(point.rows[0])
        if self.origin == scenario_origin():
            set_scenario(scenario)
        else:
            open_scenario(scenario)
        seed = f", on seed {scenario.seed}" * (len(plan.seeds) > 1)
        told = escape_markdown(f"Opened {plan.in_words(point.settings)}{seed}.")
        st.toast(f"{told} The sweep is still on the Compare page.", duration="long")
        st.switch_page(PAGES["Simulate"])


def current_sweep() -> Sweep | None:
    sweep: Sweep | None = st.session_state.get(_KEY)
    return sweep


def replace_sweep(results: Results, origin: int | None) -> Sweep:
    drop_task(_KEY)
    before = current_sweep()
    sweep = st.session_state[_KEY] = Sweep(results, origin, before.serial + 1 if before else 0)
    return sweep
