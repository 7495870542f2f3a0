"""Now change this: controls for the student, and goals that each run is held against."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.lessons.exercises import Exercise, Picks
from engine.lessons.goals import Outcome
from engine.lessons.model import Change, Stop
from engine.scenario.errors import BrokenRules, ScenarioError
from engine.scenario.model import Scenario

from ..simulate.runs import finished_run
from ..text import escape_markdown, list_problems
from .prose import prose, show, tag
from .visit import Visit
from .why import show_why


def show_change(visit: Visit, stop: Stop, change: Change, scenario: Scenario, above_run: DeltaGenerator) -> Scenario:
    """Gives the scenario with the student's settings, or as it was if they cannot be run."""
    heading = tag("p", "Now change this", "kicker") + tag("h2", stop.title)
    try:
        exercise = Exercise(change, scenario)
    except BrokenRules as error:  # Only an upload is rehearsed, and a link can be made by other means.
        show(heading, prose(stop.text))
        st.error(escape_markdown(f"This exercise has a mistake for its author to mend. {error}"))
        return scenario

    def start_again() -> None:
        visit.work.picks[visit.index] = exercise.start

    def give_up() -> None:
        visit.work.picks[visit.index] = exercise.solution
        visit.work.given_up.add(visit.index)

    picks = visit.work.picks.get(visit.index, exercise.start)
    try:
        changed = exercise.scenario(picks)
        outcomes = exercise.judge(finished_run(changed).run)
    except ScenarioError as error:
        changed, outcomes = scenario, []
        above_run.error(f"These settings do not go together.\n\n{list_problems(error.problems)}")
    solved = bool(outcomes) and all(outcome.met for outcome in outcomes)
    if solved and visit.index not in visit.work.given_up:
        visit.work.solved.add(visit.index)
    show(heading, prose(stop.text))
    _show_controls(visit, change, picks)
    with st.container(key="lesson-help", horizontal=True, gap="xsmall"):
        if change.hint:
            with st.popover("Hint"), st.container(width=420):
                show(prose(change.hint))
        if stop.why:
            with st.popover("Ask why"), st.container(width=520):
                show_why(stop, changed)
        label, act = ("Start again", start_again) if solved else ("Show a solution", give_up)
        st.button(label, key="lesson-solution", on_click=act, type="tertiary")
    if solved:
        show(tag("p", "✓ Solved", "verdict right"), prose(change.solved))
    with above_run:
        show(*map(_goal, outcomes), style="goals")
    return changed


def _show_controls(visit: Visit, change: Change, picks: Picks) -> None:
    keys = [f"control-{visit.index}-{number}" for number in range(len(picks))]

    def pick() -> None:
        visit.work.picks[visit.index] = tuple(st.session_state[key] for key in keys)

    with st.container(key="lesson-controls", horizontal=True, gap="small"):
        for control, key, picked in zip(change.controls, keys, picks, strict=True):
            st.session_state[key] = picked
            label, values = escape_markdown(control.label), list(control.values)
            st.segmented_control(label, values, format_func=escape_markdown, key=key, on_change=pick, required=True)


def _goal(outcome: Outcome) -> str:
    mark, style = ("✓", "right") if outcome.met else ("✗", "wrong")
    return (
        f'<p class="verdict {style}">{tag("span", f"{mark} {outcome.text}")}{tag("b", f"yours: {outcome.value}")}</p>'
    )
