import re
from itertools import product
from pathlib import Path

import pytest

from engine.lessons.exercises import Exercise
from engine.lessons.files import load_shipped, parse_lesson, shipped_names
from engine.lessons.goals import judge
from engine.lessons.scenes import explanation_at, up_to
from engine.notation.durations import ticks
from engine.notation.errors import ScenarioError
from engine.run import simulate
from tests.lessons.test_files import TEXT


def exercise_of(lesson):
    stop = next(stop for stop in lesson.stops if stop.change)
    return Exercise(stop.change, lesson.scenario_of(stop.variant))


def attempt(exercise, picks):
    return judge(simulate(exercise.scenario(picks)), exercise.change.goals)


def scenes_of(lesson):
    return [(stop, scene) for stop in lesson.stops for scene in (stop, stop.predict and stop.predict.reveal) if scene]


def test_an_exercise_starts_from_the_scenarios_own_values_however_they_are_spelt():
    exercise = exercise_of(parse_lesson(TEXT.replace("Soon: 1m", "Soon: 60")))
    assert (exercise.start, exercise.solution) == (("2", "Soon"), ("4", "Soon"))


def test_each_goal_is_judged_by_the_run_with_the_students_settings():
    exercise = exercise_of(parse_lesson(TEXT))
    assert [(each.met, each.value) for each in attempt(exercise, ("3", "Late"))] == [
        (False, "6"),
        (True, "$2.90"),
        (True, "6"),
    ]
    assert [each.met for each in attempt(exercise, ("4", "Late"))] == [True, False, True]


def test_values_that_do_not_go_together_are_refused_in_words():
    text = TEXT.replace("[autoscaler.idle_timeout]", "pools[gpu].min").replace("{Soon: 1m, Late: 1h}", "[1, 2]")
    exercise = exercise_of(parse_lesson(text.replace("[2, 3, 4]", "[1, 2, 4]")))
    with pytest.raises(ScenarioError, match=r"pools\[gpu\]"):
        exercise.scenario(("1", "2"))


@pytest.mark.parametrize("name", shipped_names())
def test_every_choice_in_a_shipped_exercise_runs_and_most_do_not_solve_it(name):
    exercise = exercise_of(load_shipped(name))
    choices = list(product(*(control.values for control in exercise.change.controls)))
    solving = [picks for picks in choices if all(outcome.met for outcome in attempt(exercise, picks))]
    assert exercise.solution in solving
    assert len(solving) <= len(choices) / 4


@pytest.mark.parametrize("name", shipped_names())
def test_a_stop_shows_the_whole_runs_past_and_none_of_its_future(name):
    lesson = load_shipped(name)
    for variant, at in {(scene.variant, scene.at) for _, scene in scenes_of(lesson)}:
        scenario = lesson.scenario_of(variant)
        past = [event for event in simulate(scenario).events if event.time <= ticks(at)]
        assert simulate(up_to(scenario, at)).events == past


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("basics", ["over_quota", "queue_max"]),
        ("adding-five-nodes", ["autoscaler_off", "never_joins", "stored_result", "standing_request", "idle_timer"]),
        ("switching-off", ["pool_min"]),
        ("vertex", ["node_booting", "resize_refused"]),
        ("yunikorn-2270", ["preemption_delay", "preemption_spent", "preemption_spent"]),
        ("yunikorn-2950", ["phantom_usage", "over_quota", "phantom_usage"]),
        ("pending-workers", ["worker_pending", "worker_pending"]),
    ],
)
def test_the_real_answers_at_a_stop_name_the_cause_that_its_words_do(name, codes):
    lesson = load_shipped(name)
    scenes = [scene for _, scene in scenes_of(lesson) if scene.why]
    for scene, code in zip(scenes, codes, strict=True):
        answers = explanation_at(simulate(lesson.scenario_of(scene.variant)), scene.why, scene.at).answers
        assert code in [answer.code for answer in answers]


@pytest.mark.parametrize("name", shipped_names()[1:])
def test_a_lesson_from_an_incident_credits_it_says_what_is_assumed_and_asks_for_a_prediction(name):
    lesson = load_shipped(name)
    assert any(source.url for source in lesson.sources)
    assert "assume" in lesson.assumed
    assert any(stop.predict for stop in lesson.stops)


def test_the_lesson_in_the_manual_opens():
    manual = Path(__file__).parents[2] / "docs/lessons.md"
    lesson = parse_lesson(re.search(r"```yaml\n(.*?)```", manual.read_text(), re.DOTALL)[1])
    assert [(bool(stop.predict), bool(stop.change)) for stop in lesson.stops] == [(True, False), (False, True)]
