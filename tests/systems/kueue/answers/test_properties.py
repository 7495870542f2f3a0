"""What holds of Kueue's answers at any moment of any run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.answers.asks import explain_asks
from engine.analysis.answers.history import read_waits
from engine.analysis.answers.replay import Replay
from engine.analysis.feed import feed
from engine.analysis.findings import findings
from engine.analysis.wording import wording_for
from engine.registry import autoscalers
from engine.simulation.decisions import Admitting
from engine.simulation.events import WorkloadAdmitted, WorkloadEvicted
from engine.simulation.reasons import Question
from tests.analysis.answers.test_properties import check_every_ask_and_node_has_an_answer, counts, moments
from tests.systems.kueue.strategies import scenarios

few = settings(max_examples=settings().max_examples // 12)


@pytest.mark.parametrize("autoscaler", autoscalers())
@few
@given(data=st.data())
def test_everything_that_waits_has_an_answer_of_the_right_layer(autoscaler, data):
    run = simulate(data.draw(scenarios(autoscaler)))
    check_every_ask_and_node_has_an_answer(run)
    explainer, times = Explainer(run), moments(run)
    for time, snapshot in zip(times, run.snapshots(time / 1000 for time in times), strict=True):
        for name, tally in snapshot["jobs"].items():
            explanation = explainer.job(name, time)
            pending = counts(explanation, Question.PENDING)
            assert "not_admitted" not in pending, explanation
            assert counts(explanation, Question.NO_NODE)["not_admitted"] == tally["held"]
            assert pending["admitted"] <= tally["pending"] - tally["held"]
    readings = read_waits(run)
    for reading, snapshot in zip(readings.values(), run.snapshots(time / 1000 for time in readings), strict=True):
        pending = {name: tally["pending"] for name, tally in snapshot["jobs"].items() if tally["pending"]}
        assert {name: waits.total() for name, waits in reading.items()} == pending


@few
@given(scenarios())
def test_asking_changes_nothing(scenario):
    run = simulate(scenario)
    replay, words = Replay(run), wording_for(scenario)

    def ask_of_each_decision(batch):
        for decision in (each for each in batch if isinstance(each, Admitting)):
            assert all(map(words.describe, replay.admission.why_chosen(decision, batch, replay.simulation.now)))

    replay.simulation.root.before_decisions = ask_of_each_decision
    for time in moments(run, 25):
        replay.play_to(time)
        list(explain_asks(replay, replay.pending, words))
    replay.play_to(run.end)
    assert replay.simulation.events == run.events


@few
@given(scenarios())
def test_every_admission_has_its_flavor_every_victim_its_contest_and_the_run_its_feed_and_findings(scenario):
    run = simulate(scenario)
    explainer = Explainer(run)
    for index, event in [each for each in enumerate(run.events) if isinstance(each[1], WorkloadAdmitted)][-2:]:
        assert "this_flavor" in [each.code for each in explainer.event(index).answers], event
    for index, event in [each for each in enumerate(run.events) if isinstance(each[1], WorkloadEvicted)][:3]:
        assert ("this_victim" in [each.code for each in explainer.event(index).answers]) == bool(event.for_job)
    assert all(each.text for each in (*feed(run), *findings(run)))
