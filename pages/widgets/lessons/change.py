"""An exercise: the settings that the student can change, and the goals that each run is checked against."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.api.lessons import BrokenRules, Change, Exercise, Stop, judge, up_to
from engine.api.notation import ScenarioError
from engine.api.questions import Question
from engine.api.scenarios import Scenario

from ..callbacks import when_clicked, when_edited
from ..questions import awaited_answer
from ..runs import finished_run
from ..text import escape_markdown, list_problems
from .prose import prose, show, tag
from .scene import show_why
from .visit import Visit


def show_change(visit: Visit, stop: Stop, change: Change, scenario: Scenario, above_run: DeltaGenerator) -> Scenario:
    """Returns the scenario with the student's settings, or as it was if they cannot be run."""
    heading = tag("p", "Now change this", "kicker") + tag("h2", stop.title)
    try:
        exercise = Exercise(change, scenario)
    except BrokenRules as error:  # An upload is checked for this, but a link can be made by other means.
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
        question = Question(finished_run(changed, keep=[up_to(changed, stop.at)]), judge, change.goals)
        outcomes = awaited_answer(question, "goals", "Checking the goals")
    except ScenarioError as error:
        changed, outcomes = scenario, []
        above_run.error(f"These settings do not go together.\n\n{list_problems(error.problems)}")
    solved = bool(outcomes) and all(outcome.met for outcome in outcomes)
    if solved:
        visit.work.note_solved(visit.index)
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
        st.button(label, key=f"lesson-{act.__name__}-{visit.index}", on_click=when_clicked(act), type="tertiary")
    if solved:
        is_own = visit.index in visit.work.solved
        verdict = tag("p", "✓ Solved", "verdict right") if is_own else tag("p", "Solution shown", "verdict")
        show(verdict, prose(change.solved))
    with above_run:
        show(*(_goal(each.text, each.value, each.met) for each in outcomes), style="goals")
    return changed


def _goal(text: str, value: str, is_met: bool) -> str:
    mark, style = ("✓", "right") if is_met else ("✗", "wrong")
    return f'<p class="verdict {style}">{tag("span", f"{mark} {text}")}{tag("b", f"yours: {value}")}</p>'


def _show_controls(visit: Visit, change: Change, picks: tuple[str, ...]) -> None:
    keys = [f"control-{visit.index}-{number}" for number in range(len(picks))]

    def pick(number: int) -> None:
        latest = list(visit.work.picks.get(visit.index, picks))
        latest[number] = st.session_state[keys[number]]
        visit.work.picks[visit.index] = tuple(latest)

    with st.container(key="lesson-controls", horizontal=True, gap="small"):
        for number, (control, key, picked) in enumerate(zip(change.controls, keys, picks, strict=True)):
            st.session_state[key] = picked
            label, values = escape_markdown(control.label), list(control.values)
            st.segmented_control(
                label, values, format_func=escape_markdown, key=key, on_change=when_edited(pick, number), required=True
            )
