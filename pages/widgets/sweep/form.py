"""The form that asks for a sweep."""

import streamlit as st

from engine.api.editing import in_words
from engine.api.notation import Problem, ScenarioError, counted
from engine.api.sweeps import (
    MAX_SWEEP_RUNS,
    MOST_SEEDS,
    SEARCH_BUDGET,
    SweepChoices,
    SweepPlan,
    SweepRequest,
    checked_plan,
    plan_notes,
)

from ..drops import drop_zone
from ..refusals import note_refusal, show_refusal
from ..state import current_originals, current_scenario, scenario_origin
from ..text import escape_markdown, list_problems
from .form_values import kept
from .session import Sweep, current_sweep, keep_sweep
from .target_form import target_form
from .vary_form import vary_form

_SEEDS_HELP = (
    "Each seed draws different arrivals and runtimes. Every combination is run on the same seeds, which shows how much "
    "of a difference is due to chance."
)
_BUDGET_HELP = f"If the combinations need more runs than this, a random sample is run. At most {MAX_SWEEP_RUNS:,}."


def sweep_form() -> None:
    choices = SweepChoices(current_scenario())
    problems: list[Problem] = []
    with st.container(border=True, key="sweep-form"):
        left, right = st.columns(2, gap="medium")
        with left:
            vary, share = vary_form(choices, problems)
        with right:
            target = target_form(choices, problems)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seeds = st.number_input("Seeds", 1, MOST_SEEDS, help=_SEEDS_HELP, width=130, **kept("seeds", 3))
            budget = st.number_input(
                "Run budget", 1, MAX_SWEEP_RUNS, step=100, help=_BUDGET_HELP, width=150, **kept("budget", SEARCH_BUDGET)
            )
            request = choices.request(vary=vary, share=share, seeds=seeds, budget=budget, target=target)
            plan = _plan(request, problems)
            # It is never disabled, or the click that also commits a corrected input would be lost.
            is_asked = st.button("Run the sweep", key="sweep-run", type="primary", icon=":material/play_arrow:")
            if is_asked and plan:
                _run(plan)
            with st.container(key="sweep-size"):
                st.caption(_size(plan) if plan else "")
            _command(request)
            _open_results_menu()
        # Below the button, which must not move between the press that commits an input and the release.
        if problems and (vary or share or is_asked):  # An empty form is no mistake yet.
            st.error(list_problems([in_words(current_scenario(), problem) for problem in problems]))
        elif plan and (notes := plan_notes(plan)):
            st.warning("  \n".join(map(escape_markdown, notes)))


def _plan(request: SweepRequest, problems: list[Problem]) -> SweepPlan | None:
    """None if there are problems, to which it adds its own."""
    try:
        return None if problems else checked_plan(request)
    except ScenarioError as error:
        problems += error.problems
        return None


def _run(plan: SweepPlan) -> None:
    """Asking for the same sweep again keeps the runs that are done."""
    sweep = current_sweep()
    if not sweep or (sweep.results.plan.request, sweep.results.plan.release) != (plan.request, plan.release):
        sweep = keep_sweep(Sweep.planned(plan))
        sweep.origin, sweep.originals = scenario_origin(), current_originals()
    sweep.run_the_rest()
    st.rerun()  # So that the tab's storage, at the top of the page, hears of it.


def _size(plan: SweepPlan) -> str:
    size = f"{counted(len(plan.numbers), 'combination')} and the current settings: {counted(plan.runs, 'run')}"
    return f"A sample of {size}" if plan.is_sampled else size


def _command(request: SweepRequest) -> None:
    with st.popover("As a command", icon=":material/terminal:", type="tertiary"), st.container(width=520):
        st.caption("Download the scenario as scenario.yaml first. Add `--ray-address` to run it on a Ray cluster.")
        st.code(request.command("scenario.yaml"), "sh", wrap_lines=True)


def _open_results_menu() -> None:
    def open_file(files: dict[str, bytes]) -> None:
        [content] = files.values()
        try:
            keep_sweep(Sweep.from_file(content))
            st.session_state["sweep-opener"] = False
        except ScenarioError as error:
            note_refusal("sweep", f"It was not opened. {list_problems(error.problems)}")

    menu = st.popover("Open results", icon=":material/upload:", type="tertiary", key="sweep-opener", on_change="rerun")
    with menu, st.container(width=420):
        label = "A sweep that was saved here, or by `scalescope sweep -o`"
        drop_zone(label, "sweep-upload", open_file, several=False)
        show_refusal("sweep")
