"""What follows the last stop: what to remember, how the student did, and where to go on."""

from itertools import pairwise

import streamlit as st

from engine.api.lessons import judge_last_picks, load_shipped, score, shipped_lessons

from ..runs import finished_run
from .credits import show_credits
from .prose import prose, show, tag
from .scene import offer_simulator
from .visit import Visit, close_lesson, open_shipped, start_afresh


def show_ending(visit: Visit) -> None:
    lesson = visit.lesson
    judge_last_picks(lesson, visit.work, lambda scenario, index: finished_run(scenario, f"stop-{index}").run)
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
