"""One stop: its words on the left, and the run up to its moment on the right."""

import streamlit as st

from engine.lessons.scenes import up_to
from engine.lessons.stops import Prediction, Scene, Stop
from engine.notation.durations import ticks
from engine.scenario.model.scenario import Scenario

from ..callbacks import when_clicked
from ..files.stand_in_mark import mark_stand_ins
from ..player import Cue, Playhead, project
from ..simulate.runs import finished_run
from ..text import escape_markdown
from .change import show_change
from .prose import prose, show, tag
from .simulator import offer_simulator
from .visit import Visit
from .why import show_why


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
        _show_run(visit, scene, scenario)


def _ask(visit: Visit, prediction: Prediction) -> None:
    show(tag("p", "Predict", "kicker"), prose(prediction.question), style="question")
    with st.container(key="lesson-choices", gap="xsmall"):
        for number, choice in enumerate(prediction.choices):
            guess = when_clicked(visit.work.guesses.setdefault, visit.index, choice)
            st.button(escape_markdown(choice), key=f"choice-{visit.index}-{number}", on_click=guess, width="stretch")


def _show_reveal(visit: Visit, stop: Stop, prediction: Prediction) -> None:
    guess = visit.work.guesses[visit.index]
    if guess == prediction.answer:
        verdict = tag("p", f"✓ Right: {prediction.answer}", "verdict right")
    elif guess is None:
        verdict = tag("p", f"Answer: {prediction.answer}", "verdict")
    else:
        verdict = tag("p", f"✗ You said: {guess}", "verdict wrong") + tag(
            "p", f"Answer: {prediction.answer}", "verdict"
        )
    asked = f'<div class="asked">{prose(prediction.question)}</div>'
    show(tag("h2", stop.title), asked, verdict, prose(prediction.reveal.text))


def _show_run(visit: Visit, scene: Scene, scenario: Scenario) -> None:
    lesson, recorded = visit.lesson, finished_run(up_to(scenario, scene.at), slot="scene")
    charts = scene.charts or lesson.charts
    with st.container(key="lesson-showing", horizontal=True, vertical_alignment="center", gap="xsmall"):
        label = [tag("p", lesson.variants[scene.variant].label, "variant")] if scene.variant else []
        marks = ["with-map"] * ("map" in charts) + ["unpriced"] * (not recorded.run.snapshot()["cost"])
        show(*label, style=" ".join(marks))  # page.css reads the marks.
        # The simulator shows the whole run, and so the answer.
        offer_simulator(scenario, scene.at, disabled=visit.awaits_guess)
    mark_stand_ins(scenario)
    assert recorded.recording, "the run is finished"
    token = f"{visit.index} {visit.awaits_guess} {recorded.recording.digest}"
    cue = Cue(Playhead(ticks(scene.at), None), afresh=True, token=token)
    project(recorded.recording, cue, [name for name in charts if name != "map"])
