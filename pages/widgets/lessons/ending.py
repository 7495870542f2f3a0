"""What follows the last stop: what to remember, how the student did, and where to go on."""

from itertools import pairwise

import streamlit as st

from engine.lessons.files import shipped_names
from engine.scenario.words import counted

from .credits import show_credits
from .prose import prose, show, tag
from .simulator import offer_simulator
from .visit import Visit, close_lesson, open_shipped, shipped


def show_ending(visit: Visit) -> None:
    lesson, visit.work.finished = visit.lesson, True
    with st.container(key="lesson-ending", horizontal=True, gap="large"):
        with st.container(key="lesson-takeaways"):
            words = (
                [tag("h2", "What to remember"), prose(lesson.takeaways)] if lesson.takeaways else [tag("h2", "The end")]
            )
            show(*words, tag("p", _score(visit), "kicker"))
            with st.container(horizontal=True, gap="xsmall"):
                if following := _following(visit.name):
                    label = f"Next lesson: {shipped(following).title}"
                    st.button(label, on_click=open_shipped, args=(following,), type="primary")
                else:
                    st.button("All lessons", on_click=close_lesson, type="primary")
                offer_simulator(lesson.scenario, 0)
        with st.container(key="lesson-credits"):
            show_credits(visit)


def _following(name: str | None) -> str | None:
    return dict(pairwise(shipped_names())).get(name or "")


def _score(visit: Visit) -> str:
    stops, work = visit.lesson.stops, visit.work
    answers = {index: stop.predict.answer for index, stop in enumerate(stops) if stop.predict}
    right = sum(work.guesses.get(index) == answer for index, answer in answers.items())
    changes = sum(stop.change is not None for stop in stops)
    told = [f"You got {right} of {counted(len(answers), 'prediction')} right."] * bool(answers)
    told += [f"You solved {len(work.solved)} of {counted(changes, 'exercise')}."] * bool(changes)
    return " ".join(told)
