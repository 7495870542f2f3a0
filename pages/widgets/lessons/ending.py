"""What follows the last stop: what to remember, how the student did, and where to go on."""

from contextlib import suppress
from itertools import pairwise

import streamlit as st

from engine.api.lessons import judge, last_picks, load_shipped, score, shipped_lessons
from engine.api.notation import ScenarioError
from engine.api.questions import Question

from ..memory import tab_cache
from ..questions import awaited_answer
from ..runs import finished_run
from .credits import show_credits
from .prose import prose, show, tag
from .scene import offer_simulator
from .visit import Visit, close_lesson, open_shipped, start_afresh


def _judge_last_picks(visit: Visit) -> None:
    """Those that miss their goals are noted, so that their runs need not stay while the next one is made."""
    missed = tab_cache().setdefault("missed-goals", {})
    for index, scenario, goals in last_picks(visit.lesson, visit.work):
        if missed.get(index) != (scenario, goals):
            with suppress(ScenarioError):  # The stop itself says what is wrong.
                outcomes = awaited_answer(Question(finished_run(scenario), judge, goals), "goals", "Checking the goals")
                if all(each.met for each in outcomes):
                    visit.work.note_solved(index)
                    continue
            missed[index] = scenario, goals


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
                if following := dict(pairwise(shipped_lessons())).get(visit.name or ""):
                    label = f"Next lesson: {load_shipped(following).title}"
                    st.button(label, on_click=open_shipped, args=(following,), type="primary")
                else:
                    st.button("All lessons", on_click=close_lesson, type="primary")
                st.button("Start afresh", key="ending-afresh", on_click=start_afresh, args=(lesson,))
                offer_simulator(lesson.scenario, 0)
        with st.container(key="lesson-credits"):
            show_credits(visit)
