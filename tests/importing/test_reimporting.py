import pytest

from engine import ScenarioError
from engine.importing.reimporting import with_edits
from engine.scenario.editing.paths import with_settings
from engine.scenario.imported.stand_ins import accepted, standing
from tests.importing.support import config, imported

QUEUES = config("{name: a, resources: {guaranteed: {vcore: 8}}}", "{name: b, resources: {guaranteed: {vcore: 8}}}")
TRACE = "name,queue,runtime,cpu\nx,a,1h,1\ny,b,1h,1\n"
NODES = "name,cpu\nn1,32\n"


def test_an_edit_is_kept_and_everything_else_follows_the_files():
    old = imported(QUEUES, TRACE).scenario
    edits = {"scheduler.queues[root.a].guaranteed.cpu": 4, "jobs[x].count": 5, "duration": "2h"}
    new = imported(QUEUES, TRACE.replace("1h", "3h"), NODES).scenario
    assert with_edits(old, with_settings(old, edits), new).scenario == with_settings(new, edits)


def test_accepted_nodes_are_not_made_up_anew_but_give_way_to_real_ones():
    old = imported(QUEUES).scenario
    edited = accepted(old, ["pools[stand-in]"])
    kept = with_edits(old, edited, imported(QUEUES.replace("8", "64")).scenario).scenario
    assert kept.pools == old.pools
    assert {each.what for each in standing(kept)} == {"workload", "price per hour"}
    real = imported(QUEUES, NODES).scenario
    assert with_edits(old, edited, real).scenario == real


def test_a_stand_in_job_that_was_changed_stays_beside_a_trace_with_its_other_marks():
    old = imported(QUEUES).scenario
    name = old.jobs[0].name
    edited = with_settings(old, {f"jobs[{name}].count": 77})
    merged = with_edits(old, edited, imported(QUEUES, TRACE).scenario).scenario
    assert [(job.name, job.count) for job in merged.jobs] == [("x", 1), ("y", 1), (name, 77)]
    assert f"jobs[{name}].runtime" in merged.stand_ins


def test_an_edited_job_that_the_files_no_longer_give_is_named():
    old = imported(TRACE).scenario
    carried = with_edits(old, with_settings(old, {"jobs[x].count": 5}), imported(TRACE.replace("x", "z")).scenario)
    assert ([job.name for job in carried.scenario.jobs], carried.dropped) == (["z", "y"], ("x",))


def test_a_line_that_was_dismissed_stays_dismissed():
    trace = "name,arrival,start,end,cpu\nx,0,0,5,1\nnever,0,,,1\n"
    old = imported(trace).scenario
    assert old.ignored
    assert not with_edits(old, old.model_copy(update={"ignored": ()}), imported(trace, NODES).scenario).scenario.ignored


def test_edits_that_do_not_go_with_the_files_are_refused():
    old = imported(QUEUES).scenario
    edited = with_settings(old, {"scheduler.queues[root.a].max.cpu": 9})
    with pytest.raises(ScenarioError, match="guarantee"):
        with_edits(old, edited, imported(QUEUES.replace("8", "64")).scenario)
