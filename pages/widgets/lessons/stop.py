"""One stop: its words on the left, and the run up to its moment on the right."""

import streamlit as st

from engine.api.lessons import Prediction, Stop

from ..callbacks import when_clicked
from ..text import escape_markdown
from .change import show_change
from .prose import prose, show, tag
from .scene import show_run, show_why
from .visit import Visit


def show_stop(visit: Visit) -> None:
    stop = visit.lesson.stops[visit.index]
    scene = stop.predict.reveal if stop.predict and not visit.awaits_guess else stop
    scenario = visit.lesson.scenario_of(scene.variant)
    with st.container(key="lesson-stop", horizontal=True, gap="medium"):
        words, stage = st.container(key="lesson-text", gap="xsmall"), st.container(key="lesson-run", gap="xsmall")
    with stage:
        above = st.container(key="lesson-above", gap="xsmall")
    with words:
        if stop.change:
            scenario = show_change(visit, stop, stop.change, scenario, above)
        elif stop.predict and scene is not stop:
            _show_reveal(visit, stop, stop.predict)
            show_why(scene, scenario)
        else:
            show(tag("h2", stop.title), prose(stop.text))
            show_why(scene, scenario)
            if stop.predict:
                _ask(visit, stop.predict)
    with stage:
        show_run(visit, scene, scenario)


def _ask(visit: Visit, prediction: Prediction) -> None:
    show(tag("p", "Predict", "kicker"), prose(prediction.question), style="question")
    with st.container(key="lesson-choices", gap="xsmall"):
        for number, choice in enumerate(prediction.choices):
            guess = when_clicked(visit.work.guesses.setdefault, visit.index, choice)
            st.button(escape_markdown(choice), key=f"choice-{visit.index}-{number}", on_click=guess, width="stretch")


def _show_reveal(visit: Visit, stop: Stop, prediction: Prediction) -> None:
    guess, answer = visit.work.guesses[visit.index], tag("p", f"Answer: {prediction.answer}", "verdict")
    if guess == prediction.answer:
        verdict = tag("p", f"✓ Right: {prediction.answer}", "verdict right")
    elif guess is None:
        verdict = answer
    else:
        verdict = tag("p", f"✗ You said: {guess}", "verdict wrong") + answer
    asked = f'<div class="asked">{prose(prediction.question)}</div>'
    show(tag("h2", stop.title), asked, verdict, prose(prediction.reveal.text))
