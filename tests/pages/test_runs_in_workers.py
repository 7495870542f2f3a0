"""With every run taken for a long one, the pages show what they show of a quick one, and the server builds none."""

import time
from threading import BoundedSemaphore, Thread

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from engine import load_scenario, simulate, with_settings
from engine.analysis.comparing.links import RUNS, Pin, pins_data
from engine.api import runs
from engine.api.acting import moment_of
from engine.api.comparisons import ComparisonView, measure
from engine.api.files import run_table
from engine.api.lessons import UploadedLesson, load_shipped, shipped_text
from engine.api.links import pack
from engine.api.questions import Question
from engine.api.runs import LongRun, RecentRuns, Tasks
from engine.api.splits import splits_of
from engine.run import Run
from engine.simulation.simulation import Simulation
from engine.worker import WorkerStopped
from engine.worker import tasks as worker_tasks
from tests.pages.support import Editor

SMALL = load_scenario("gpu-preemption")
SEEDS = [with_settings(SMALL, {"seed": seed}) for seed in range(3)]


@pytest.fixture(autouse=True)
def tasks():
    yield (tasks := Tasks())
    tasks.cancel_all()
    st.cache_resource.clear()


def make_runs_long(monkeypatch):
    def refuse(*_, **__):
        pytest.fail("The server made a run of its own.")

    st.cache_resource.clear()  # Every AppTest is the same session, with the same recent runs.
    monkeypatch.setattr(runs, "_QUICK_ASKS", -1)
    for kind in (Simulation, Run):
        monkeypatch.setattr(kind, "__init__", refuse)


def finished(recorded):
    assert recorded.task.ended.wait(120)
    return recorded


def settled(page):
    deadline = time.monotonic() + 120
    while any(button.label == "Cancel" for button in page.app.button):
        assert time.monotonic() < deadline
        time.sleep(0.2)
        page.run()
    return page


def html_of(page):
    return [each.proto.body for each in page.app.get("html") if "data-revision" not in each.proto.body]


def all_that_is_drawn(page):
    plots = [each.proto.json for each in page.app.get("bidi_component") if '"layout"' in each.proto.json]
    return page.text, html_of(page), plots


def test_compare_shows_the_same_of_long_runs_as_of_quick_ones(monkeypatch):
    def compared():
        page = Editor("cluster", "kuberay-cold-start")
        page.go("compare")
        settled(page).click("Pin as baseline")
        page.set("To", "7s")
        return all_that_is_drawn(settled(page))

    quick = compared()
    assert len(quick[2]) == 3
    assert any("Settings that differ" in line for line in quick[0].splitlines())
    make_runs_long(monkeypatch)
    assert compared() == quick


def test_a_lessons_exercise_is_judged_and_explained_alike_from_a_long_run(monkeypatch):
    name = "yunikorn-2270"
    stop = next(number for number, each in enumerate(load_shipped(name).stops, 1) if each.change and each.why)

    def taught():
        page = Editor("cluster")
        page.app.query_params.update(lesson=name, stop=str(stop))
        page.go("lessons")
        return html_of(settled(page))

    quick = taught()
    assert all(any(f"lesson-words {part}" in body for body in quick) for part in ("goals", "why"))
    make_runs_long(monkeypatch)
    assert taught() == quick


def test_acts_splits_tables_and_the_report_of_a_long_run_are_those_of_a_quick_one(tasks, monkeypatch):
    def answers(recorded):
        questions = [(moment_of, 120_000), (splits_of,), (run_table, "Events")]
        view = ComparisonView([Pin(scenario)], [recorded], [Question(recorded, measure).answer()])
        return [*(Question(recorded, *each).answer() for each in questions), view.report()]

    change = {"at": "1m", "do": "set_queue", "queue": "root.b", "max": {"gpu": 3, "memory": "64Gi"}}
    run = simulate(scenario := with_settings(SMALL, {"actions": [change]}))
    quick = answers(RecentRuns(tasks).start(scenario))
    assert quick[:3] == [moment_of(run, 120_000), splits_of(run), run_table(run, "Events")]
    assert quick[0].queues_with_limits()["root.b"].max["gpu"] == 3
    make_runs_long(monkeypatch)
    assert answers(finished(RecentRuns(tasks).start(scenario))) == quick


def test_a_teachers_exercises_are_run_by_a_worker(tasks, monkeypatch):
    text = shipped_text("yunikorn-2270")
    goal = next(stop.change for stop in load_shipped("yunikorn-2270").stops if stop.change).goals[0]
    make_runs_long(monkeypatch)
    check = UploadedLesson.read(text.replace(goal.figure, "cost").encode(), tasks).check
    assert check.ended.wait(120)
    (problem,) = check.error.problems
    assert ("goals" in problem.path, bool(problem.line)) == (True, True)


def test_only_the_long_runs_that_are_wanted_keep_their_workers(tasks, monkeypatch):
    make_runs_long(monkeypatch)
    recent, (first, second, third) = RecentRuns(tasks), SEEDS
    pinned, edited = recent.start(first), recent.start(second, keep=[first])
    latest = recent.start(third, keep=[first])
    assert [each.task.state == "cancelled" for each in (pinned, edited, latest)] == [False, True, False]
    assert (recent.find(second, keep=SEEDS), recent.find(first)) == (None, pinned)
    assert latest.task.state == "cancelled"


def test_the_server_drops_the_finished_run_that_was_used_longest_ago(monkeypatch):
    make_runs_long(monkeypatch)
    monkeypatch.setattr(runs, "MAX_HELD_RUNS", 2)
    visitors = [Tasks() for _ in SEEDS]
    held = [RecentRuns(each).start(scenario) for each, scenario in zip(visitors, SEEDS, strict=True)]
    first, second, third = map(finished, held)
    Question(first, splits_of).answer()
    assert [each.is_finished for each in (first, second, third)] == [True, False, True]
    with pytest.raises(WorkerStopped, match="make room"):
        Question(second, splits_of).answer()
    for each in visitors:
        each.cancel_all()


def test_cancel_and_try_again_work_for_a_run_and_for_a_question_to_it(monkeypatch):
    def buttons():
        return {each.label for each in page.app.button} & {"Cancel", "Run it again", "Try again"}

    def holder():
        return next(each for each in runs._held_runs._holders if each.state in ("waiting", "running", "done"))

    make_runs_long(monkeypatch)
    monkeypatch.setattr(runs, "_held_runs", runs._HeldRuns())
    monkeypatch.setattr(worker_tasks, "SLOTS", slots := BoundedSemaphore(1))
    page = Editor("cluster")
    with slots:
        page.go("compare")
        page.click("Cancel")
        assert buttons() == {"Run it again"}
        page.click("Run it again")
        assert buttons() == {"Cancel"}
    assert holder().ended.wait(120)
    with slots:
        page.run()
        page.click("Cancel")
        assert (buttons(), "Measuring the run was cancelled" in page.text) == ({"Try again"}, True)
        page.click("Try again")
        assert buttons() == {"Cancel"}
        holder().give_up("Its worker has gone.")
    page.run()
    page.click("Run it again")  # The question that it left open is put to the new run.
    assert ("Timelines" in settled(page).text, buttons()) == (True, set())


def test_a_pinned_run_that_was_cancelled_can_be_unpinned_to_compare_the_others(monkeypatch):
    make_runs_long(monkeypatch)
    monkeypatch.setattr(worker_tasks, "SLOTS", slots := BoundedSemaphore(1))
    page = Editor("cluster")
    page.app.query_params[RUNS] = pack(pins_data([Pin(SEEDS[0], "Too long")], with_settings(SMALL, {"duration": "1m"})))
    with slots:
        page.go("compare")
        page.click("Cancel")
    assert "Too long" in page.text
    page.click("Unpin")
    assert "Timelines" in settled(page).text


def test_two_drawings_of_a_page_at_once_both_get_a_long_runs_recording(tasks, monkeypatch):
    def receive(packed, real=runs.received_recording):
        if not other.ident:
            other.start()
            other.join(0.1)
        return real(packed)

    make_runs_long(monkeypatch)
    recorded, seen = finished(RecentRuns(tasks).start(SMALL)), []
    other = Thread(target=lambda: seen.append(recorded.recording))
    monkeypatch.setattr(runs, "received_recording", receive)
    recording = recorded.recording
    other.join()
    assert seen == [recording]


def test_a_trial_that_runs_out_of_time_is_made_once_for_all_visitors(tasks, monkeypatch):
    built = []
    monkeypatch.setattr(runs, "_QUICK_SECONDS", -1)
    monkeypatch.setattr(runs, "build", lambda scenario, build=runs.build: built.append(scenario) or build(scenario))
    visitors, scenario = [RecentRuns(tasks), RecentRuns(tasks)], with_settings(SMALL, {"name": "Too slow"})
    assert [type(each.start(scenario)) for each in visitors] == [LongRun, LongRun]
    assert built == [scenario]


def test_work_that_ends_just_after_the_page_looked_draws_the_page_again():
    def page():
        import streamlit as st

        from engine.worker import OnTheSpot
        from pages.widgets.background import await_task
        from tests.worker_tasks import each_times

        st.session_state["drawings"] = st.session_state.get("drawings", 0) + 1
        if st.session_state["drawings"] == 1:
            await_task(OnTheSpot([]).ask(each_times, 1), "work", print, "Try again", print)

    app = AppTest.from_function(page, default_timeout=60).run()
    assert (app.session_state["drawings"], list(app.button), list(app.exception)) == (2, [], [])
