import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import ScenarioError
from engine.analysis.sweeps.exports import combinations_csv, runs_csv
from engine.analysis.sweeps.notes import result_notes
from engine.analysis.sweeps.recommendation import recommend
from engine.analysis.sweeps.results import SweepResults
from engine.analysis.sweeps.results_file import dump_results, read_results
from engine.analysis.sweeps.running import is_finished, process_pool, run_sweep
from engine.analysis.sweeps.tables import change_text, default_wait, undone_text
from engine.analysis.sweeps.targets import COST, WAIT, WORST_QUEUE
from tests.analysis.sweeps.support import GANGS, RANDOM_WAVES, RIVALS, WAVES, plan, staged, swept

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def told(results):
    return " ".join(result_notes(results, WAIT))


def test_one_process_and_the_pool_give_identical_rows():
    alone = swept(RANDOM_WAVES, "pools[cpu].max=-1,1,2", seeds=2, target="lowest cost")
    with process_pool(2) as runner:
        assert SweepResults(alone.plan, run_sweep(alone.plan, runner)).rows == alone.rows


def test_an_invalid_or_oversized_combination_is_a_row_with_its_reason_and_the_rest_go_on():
    negative, huge, fine = swept(WAVES, "jobs[wave].count=-1,1000000,4").combinations
    assert "too small" in negative.reason
    assert "2,000,000" in huge.reason
    assert fine.rows[0].summary["completed"] == 12


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=12))
def test_the_pareto_front_is_what_nothing_beats_on_both(places):
    def figures_of(number, _):
        return dict(zip(("cost", "wait_p95"), places[number], strict=True))

    front = staged(figures_of, f"pools[cpu].max=1..{len(places)}").front(WAIT)
    beaten = {a for a in places for b in places if b != a and b[0] <= a[0] and b[1] <= a[1]}
    assert {each.number for each in front} == {n for n, place in enumerate(places) if place not in beaten}


def test_a_difference_is_judged_seed_by_seed():
    costs = {-1: [100, 200, 300], 0: [100, 200, 300], 1: [105, 206, 304], 2: [110, 195, 304]}
    results = staged(lambda number, seed: {"cost": costs[number][seed]}, "pools[cpu].max=1..3", seeds=3)
    changes = [change_text(each, results.current, COST) for each in results.combinations]
    assert changes == ["same", "+$5.00", "+$3.00, within the spread"]
    assert "In cost, 1 combination differs from the lowest ($200.00) by less than the spread" in told(results)


def test_a_difference_beyond_every_seed_is_not_within_their_spread_however_few_they_are():
    results = staged(lambda number, seed: {"cost": 50 if number == 0 else 100 + 10 * seed}, "pools[cpu].max=1", seeds=2)
    assert change_text(results.combinations[0], results.current, COST) == "-$55.00"


def test_seeds_differ_only_where_something_is_random():
    assert "The 2 seeds give the same figures" in told(swept(WAVES, "pools[cpu].max=1,2", seeds=2))
    assert len(set(swept(RANDOM_WAVES, "pools[cpu].max=2", seeds=3).combinations[0].values(COST))) == 3


def test_a_setting_that_changes_nothing_is_named():
    notes = told(swept(WAVES, "pools[cpu].max=1,2", "autoscaler.max_workers=10,20"))
    assert "Autoscaler: max nodes in all makes no difference" in notes
    assert "Pool cpu" not in notes


def test_guarantees_make_no_difference_where_there_is_room_for_all():
    assert "guarantees make no difference" in told(swept(RIVALS.replace("initial: 2", "initial: 3"), share="gpu=8:4"))


def test_only_the_guarantee_that_no_run_preempts_for_is_named():
    notes = told(swept(RIVALS, share="gpu=8:4"))
    assert "to meet the guarantee of root.a." in notes
    assert "guarantees" not in notes


def test_the_worst_queue_is_a_leaf():
    combination = swept(RIVALS, share="gpu=8:8").combinations[-1]
    assert combination.mean(replace(WAIT, queue=WORST_QUEUE)) == 50 * 60
    assert combination.mean(replace(COST, queue=WORST_QUEUE)) == combination.mean(replace(COST, queue="root.a"))


def test_cost_is_set_against_the_wait_of_those_whom_the_sweep_concerns():
    assert default_wait(plan(GANGS, "pools[cpu].max=4")).queue is None
    assert default_wait(plan(GANGS, "scheduler.queues[root.b].max.cpu=4")).queue == "root.b"
    assert default_wait(plan(RIVALS, share="gpu=8:4")).queue == WORST_QUEUE
    assert default_wait(plan(RIVALS, share="gpu=8:4", target="mean wait under 1m")).path == "wait_mean"


def test_the_tables_have_work_not_done_beside_cost_and_keep_text_as_text():
    results = swept(GANGS, "scheduler.queues[root.b].max.cpu=8,12", "name='=1+1'")
    assert [undone_text(each) for each in results.combinations] == ["12 rejected", "none"]
    for text in (runs_csv(results), combinations_csv(results, WAIT)):
        _, rejecting, whole = csv.DictReader(io.StringIO(text))
        assert (rejecting["rejected"], whole["rejected"], whole["name"]) == ("12", "0", "'=1+1")
        assert float(whole["cost"]) == results.combinations[1].mean(COST)


def test_a_sweep_stored_in_format_1_opens_with_its_sample_and_its_recommendation():
    results = read_results(FORMAT_1.read_bytes())
    assert is_finished(results)
    assert [each.number for each in results.combinations] == list(results.plan.numbers)
    assert results.plan.is_sampled
    assert recommend(results).winner.fresh.settings == {
        "scheduler.queues[root.a].guaranteed.gpu": 8,
        "scheduler.queues[root.b].guaranteed.gpu": 0,
        "pools[gpu].initial": 3,
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
        lambda text: f'{text}\n{{"number": 3, "se'.encode(),
    ],
)
def test_a_stored_sweep_survives_an_editor_and_a_line_that_was_cut_short(save):
    results = swept(WAVES, "pools[cpu].max=-1,2")
    assert read_results(save(dump_results(results))).rows == results.rows


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('"scalescope_sweep": 1', '"scalescope_sweep": 2', "Upgrade Scalescope"),
        ('"scalescope_sweep"', '"other"', "does not hold the results of a sweep"),
        ('"request"', '"what"', "line 1: .*damaged"),
        ('"number":0', '"number":7', "line 3: .*damaged"),
        ('"number":0', '"number"', "line 3: .*damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(before, after, message):
    with pytest.raises(ScenarioError, match=message):
        read_results(dump_results(swept(WAVES, "pools[cpu].max=1,2")).replace(before, after).encode())
