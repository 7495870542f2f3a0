"""The form that asks for a sweep."""

import streamlit as st

from engine.analysis.sweeps.grid import check_typed_values
from engine.analysis.sweeps.notes import plan_notes
from engine.analysis.sweeps.plan import MOST_SEEDS, SEARCH_BUDGET, SweepPlan, SweepRequest
from engine.analysis.sweeps.results import SweepResults
from engine.analysis.sweeps.results_file import read_results
from engine.notation.errors import Problem, ScenarioError
from engine.notation.limits import MAX_SWEEP_RUNS
from engine.notation.phrases import counted
from engine.scenario.checks.validation import to_data

from ..drops import drop_zone
from ..editors.problem_places import in_words
from ..refusals import note_refusal, show_refusal
from ..state import current_originals, current_scenario, scenario_origin
from ..text import escape_markdown, list_problems
from .keys import kept
from .session import Sweep, current_sweep, keep_sweep
from .target_form import target_form
from .vary_form import vary_form

_SEEDS_HELP = (
    "Each seed draws other arrivals and runtimes. Every combination is run on the same ones, which shows how much of "
    "a difference is chance."
)
_BUDGET_HELP = f"If the combinations need more runs than this, a random sample is run. At most {MAX_SWEEP_RUNS:,}."


def sweep_form() -> None:
    scenario = current_scenario()
    problems: list[Problem] = []
    with st.container(border=True, key="sweep-form"):
        left, right = st.columns(2, gap="medium")
        with left:
            vary, share = vary_form(scenario, problems)
        with right:
            target = target_form(scenario, problems)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seeds = st.number_input("Seeds", 1, MOST_SEEDS, help=_SEEDS_HELP, width=130, **kept("seeds", 3))
            budget = st.number_input(
                "Run budget", 1, MAX_SWEEP_RUNS, step=100, help=_BUDGET_HELP, width=150, **kept("budget", SEARCH_BUDGET)
            )
            request = SweepRequest(
                scenario=to_data(scenario), vary=vary, share=share, seeds=seeds, budget=budget, target=target
            )
            plan = _plan(request, problems)
            # It is never disabled, or the click that also commits a corrected input would be lost.
            is_asked = st.button("Run the sweep", key="sweep-run", type="primary", icon=":material/play_arrow:")
            if is_asked and plan:
                _run(plan)
            with st.container(key="sweep-size"):
                st.caption(_size(plan) if plan else "")
            _command(request)
            _opener()
        # Below the button, which must not move between the press that commits an input and the release.
        if problems and (vary or share or is_asked):  # An empty form is no mistake yet.
            st.error(list_problems([in_words(problem) for problem in problems]))
        elif plan and (told := plan_notes(plan)):
            st.warning("  \n".join(map(escape_markdown, told)))


def _plan(request: SweepRequest, problems: list[Problem]) -> SweepPlan | None:
    """None if there are problems, to which it adds its own."""
    if problems:
        return None
    try:
        plan = SweepPlan(request)
        check_typed_values(plan.grid)
    except ScenarioError as error:
        problems += error.problems
        return None
    return plan


def _run(plan: SweepPlan) -> None:
    """The same sweep again keeps the runs that it has."""
    sweep = current_sweep()
    if not sweep or (sweep.results.plan.request, sweep.results.plan.release) != (plan.request, plan.release):
        sweep = keep_sweep(Sweep(SweepResults(plan), scenario_origin(), current_originals()))
    sweep.go_on()
    st.rerun()  # So that the tab's storage, at the top of the page, hears of it.


def _size(plan: SweepPlan) -> str:
    told = f"{counted(len(plan.numbers), 'combination')} and the current settings: {counted(plan.runs, 'run')}"
    return f"A sample of {told}" if plan.is_sampled else told


def _command(request: SweepRequest) -> None:
    with st.popover("As a command", icon=":material/terminal:", type="tertiary"), st.container(width=520):
        st.caption("Download the scenario as scenario.yaml first. Add `--ray-address` to run it on a Ray cluster.")
        st.code(request.command("scenario.yaml"), "sh", wrap_lines=True)


def _opener() -> None:
    def open_file(files: dict[str, bytes]) -> None:
        [content] = files.values()
        try:
            keep_sweep(Sweep(read_results(content), None))
            st.session_state["sweep-opener"] = False
        except ScenarioError as error:
            note_refusal("sweep", f"It was not opened. {list_problems(error.problems)}")

    menu = st.popover("Open results", icon=":material/upload:", type="tertiary", key="sweep-opener", on_change="rerun")
    with menu, st.container(width=420):
        label = "A sweep that was saved here, or by `scalescope sweep -o`"
        drop_zone(label, "sweep-upload", open_file, several=False)
        show_refusal("sweep")
