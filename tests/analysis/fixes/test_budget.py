"""The search for a scenario that is too large to try everything. The limit is lowered, so that a small one is."""

import random

import pytest

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.fixes import budget
from engine.analysis.fixes.attempts import Attempts
from engine.analysis.fixes.choosing import Progress
from engine.analysis.fixes.finder import Fix, FixFinder
from engine.analysis.fixes.proof import Prover
from engine.analysis.fixes.situation import Situation
from engine.analysis.fixes.why_panel import stream_fixes
from engine.scenario.checks.validation import from_data
from tests.support import Mentions

MOMENT = 600_000


@pytest.fixture(scope="module")
def run():
    draw = random.Random(1).randint
    jobs = [
        {"name": f"j{n}", "queue": f"root.q{n % 3}", "at": draw(0, 900), "count": draw(1, 3), "runtime": draw(200, 400)}
        | {"resources": {"cpu": draw(1, 6)}}
        for n in range(30)
    ]
    queues = [{"path": f"root.q{n}", "guaranteed": {"cpu": 5}} for n in range(3)]
    pools = [{"name": "n", "resources": {"cpu": 8}, "initial": 2}]
    return simulate(from_data({"pools": pools, "scheduler": {"queues": queues}, "jobs": jobs}))


def finder_within(runs, run, monkeypatch):
    monkeypatch.setattr(budget, "_MOST_WORK", 0)
    monkeypatch.setattr(budget, "_FEWEST_RUNS", runs)
    return FixFinder(run, Explainer(run).queue("root", MOMENT))


def prover_for(run):
    return Prover(run, Situation(run, MOMENT, Explainer(run).queue("root", MOMENT).answers).goal())


def test_a_fix_is_offered_before_the_other_changes_are_tried_and_a_whole_run_bears_it_out(run, monkeypatch):
    judge, finder = prover_for(run).judge, finder_within(11, run, monkeypatch)
    found = list(finder.search())
    assert [type(each) for each in found[:3]] == [Progress, Fix, Progress]
    assert list(found[1].set) == ["pools[n].initial"]
    assert all(judge(fix.set).is_proof for fix in finder.fixes)


def test_the_search_simulates_little_more_than_its_limit_and_says_what_it_left(run, monkeypatch):
    begun, begin = [], Attempts.begin
    monkeypatch.setattr(Attempts, "begin", lambda *arguments: begun.append(begin(*arguments)) or begun[-1])
    finder = finder_within(6, run, monkeypatch)
    list(finder.search())
    assert sum(budget.Meter(each.simulation.events).since_last_read() for each in begun) < 7 * (
        budget.Meter(run.events).since_last_read()
    )
    assert finder.verdict() == Mentions("limit", "guarantee", "other fixes", "one job")


def test_a_search_with_no_room_for_a_run_does_not_say_that_nothing_helps(run, monkeypatch):
    finder = finder_within(0.5, run, monkeypatch)
    assert list(finder.search()) == []
    assert all(each.note == Mentions("limit", "pool n", "may be a fix") for each in finder.by_answer())


def test_a_run_is_dropped_early_only_if_the_whole_of_it_would_be_no_fix(run, monkeypatch):
    changes = [{"pools[n].initial": 3}, {"scheduler.node_sort": "binpacking"}, {"seed": 5}]
    changes += [{f"jobs[j{n}].priority": 1} for n in range(6)]
    whole = prover_for(run)
    monkeypatch.setattr(budget, "_RUNS_FOR_A_FULL_SEARCH", 10**9)
    thrifty = list(map(prover_for(run).judge, changes))
    assert [trial.is_proof for trial in thrifty] == [whole.judge(each).is_proof for each in changes]
    assert {trial.run.is_partial for trial in thrifty} == {True, False}


def test_the_panel_hears_of_progress_and_last_of_the_limit(run, monkeypatch):
    finder_within(6, run, monkeypatch)
    first, *rest, last = stream_fixes(run, {"kind": "queue", "name": "root", "time": MOMENT, "position": None})
    assert (first["verdict"], last["verdict"]) == (Mentions("change 1 of"), Mentions("limit"))
    assert any("fix" in each for each in rest)
