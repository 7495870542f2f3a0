"""What follows the last stop: what to remember, how the student did, and where to go on."""

from contextlib import suppress
from itertools import pairwise

import streamlit as st

from engine.lessons.exercises import Exercise
from engine.lessons.files import shipped_names
from engine.lessons.progress import score
from engine.notation.errors import BrokenRules, ScenarioError

from ..simulate.runs import finished_run
from .credits import show_credits
from .prose import prose, show, tag
from .simulator import offer_simulator
from .visit import Visit, close_lesson, open_shipped, shipped, start_afresh


def show_ending(visit: Visit) -> None:
    lesson = visit.lesson
    _judge_last_picks(visit)
    with st.container(key="lesson-ending", horizontal=True, gap="large"):
        with st.container(key="lesson-takeaways"):
            words = (
                [tag("h2", "What to remember"), prose(lesson.takeaways)] if lesson.takeaways else [tag("h2", "The end")]
            )
            show(*words, tag("p", score(lesson, visit.work), "kicker"))
            with st.container(horizontal=True, gap="xsmall"):
                if following := _following(visit.name):
                    label = f"Next lesson: {shipped(following).title}"
                    st.button(label, on_click=open_shipped, args=(following,), type="primary")
                else:
                    st.button("All lessons", on_click=close_lesson, type="primary")
                st.button("Start afresh", key="ending-afresh", on_click=start_afresh, args=(lesson,))
                offer_simulator(lesson.scenario, 0)
        with st.container(key="lesson-credits"):
            show_credits(visit)


def _following(name: str | None) -> str | None:
    return dict(pairwise(shipped_names())).get(name or "")


def _judge_last_picks(visit: Visit) -> None:
    """A student who picks and at once goes on has left the stop before its run was judged."""
    lesson, work = visit.lesson, visit.work
    for index, picks in work.picks.items():
        stop = lesson.stops[index]
        if stop.change and index not in work.solved | work.given_up:
            with suppress(BrokenRules, ScenarioError):  # The stop itself says what is wrong.
                exercise = Exercise(stop.change, lesson.scenario_of(stop.variant))
                if all(
                    goal.met for goal in exercise.judge(finished_run(exercise.scenario(picks), f"stop-{index}").run)
                ):
                    work.note_solved(index)
