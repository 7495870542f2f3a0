"""What a lesson shows of a run: the player, Scalescope's own answers, and the way to the Simulate page."""

import streamlit as st

from engine.api.lessons import Scene, explain_scene, is_priced, up_to
from engine.api.notation import ticks
from engine.api.questions import Question
from engine.api.runs import whole_recording
from engine.api.scenarios import Scenario

from ..player import load_plotly, show_player
from ..playhead import Cue, Playhead, go_to_simulate
from ..questions import answer_or_progress, awaited_answer
from ..runs import finished_run
from ..stand_in_mark import mark_stand_ins
from ..state import open_scenario
from .prose import show, tag
from .visit import Visit


def show_run(visit: Visit, scene: Scene, scenario: Scenario) -> None:
    lesson, recorded = visit.lesson, finished_run(up_to(scenario, scene.at), keep=[scenario])
    charts = scene.charts or lesson.charts
    with st.container(key="lesson-showing", horizontal=True, vertical_alignment="center", gap="xsmall"):
        label = [tag("p", lesson.variants[scene.variant].label, "variant")] if scene.variant else []
        has_cost = awaited_answer(Question(recorded, is_priced), "priced", "Reading the run")
        recording = awaited_answer(Question(recorded, whole_recording), "recording", "Drawing the charts")
        marks = ["with-map" if "map" in charts else "", "" if has_cost else "unpriced"]
        show(*label, style=" ".join(marks))  # page.css reads the marks.
        # The simulator shows the whole run, and so the answer.
        offer_simulator(scenario, scene.at, disabled=visit.awaits_guess)
    mark_stand_ins(scenario)
    token = f"{visit.index} {visit.awaits_guess} {recording.digest}"
    cue = Cue(Playhead(ticks(scene.at), None), resets_view=True, token=token)
    show_player(recording, cue, [name for name in charts if name != "map"])
    load_plotly()


def show_why(scene: Scene, scenario: Scenario) -> None:
    if scene.why:
        recorded, parts = finished_run(scenario, keep=[up_to(scenario, scene.at)]), []
        question = Question(recorded, explain_scene, scene.why, scene.at)
        for heading, sentences in answer_or_progress(question, "why", "Finding the answer") or ():
            parts += [tag("p", heading, "kicker") if heading else "", *(tag("p", each) for each in sentences)]
        if parts:
            show(*parts, style="why")


def offer_simulator(scenario: Scenario, seconds: float, disabled: bool = False) -> None:
    if st.button("Open in the simulator", key="to-simulator", icon=":material/open_in_new:", disabled=disabled):
        open_scenario(scenario)
        go_to_simulate(ticks(seconds))
