"""Why is it still up?"""

import pytest

from engine.analysis.answers import Explainer
from engine.simulation.events import AskPlaced, NodeRemoved
from tests.analysis.answers.support import codes, job, pool, ray, run_of, text, why
from tests.support import Mentions, by_demand, every_release


def holds(run, at):
    return codes(why(run, at, "p", "pool"), "still_up")


@every_release
def test_a_busy_node_names_its_asks_and_an_idle_one_says_when_it_goes(version):
    run = run_of(pools=[pool(initial=3)], jobs=[job(cpu=4)], autoscaler=ray(version))
    assert holds(run, 62) == {"idle_timer": 2, "busy": 1}
    explanation = why(run, 62, "p", "pool")
    assert text(explanation, "busy") == Mentions("1 task", "j", "still up", "30m")
    assert text(explanation, "idle_timer") == Mentions("5m", "1m02s", "Both nodes", "removed")
    assert "at 5m" in text(explanation, "idle_timer")
    assert holds(run, 400) == {"busy": 1}


@every_release
def test_the_min_keeps_idle_nodes_past_their_timeout(version):
    run = run_of(pools=[pool(initial=4, min=2)], autoscaler=ray(version))
    assert holds(run, 302) == {"pool_min": 2, "goes_next": 2}
    assert holds(run, 400) == {"pool_min": 2}


@by_demand
def test_a_min_that_busy_nodes_make_up_holds_nothing_until_the_pool_is_down_to_it(version):
    run = run_of(pools=[pool(initial=3, min=1)], jobs=[job(cpu=4)], autoscaler=ray(version))
    assert (holds(run, 60), holds(run, 400)) == ({"idle_timer": 2, "busy": 1}, {"busy": 1, "pool_min": 1})


@every_release
def test_a_stored_result_holds_a_node_that_runs_nothing(version):
    run = run_of(pools=[pool(initial=2)], jobs=[job(runtime=10, keeps_result=True)], autoscaler=ray(version))
    assert holds(run, 400) == {"stored_result": 1}


@by_demand
def test_a_standing_request_holds_as_many_nodes_as_it_needs(version):
    request = {"at": 0, "do": "request_resources", "bundles": [{"count": 6, "resources": {"cpu": 1}}]}
    run = run_of(pools=[pool(initial=3)], actions=[request], autoscaler=ray(version))
    assert holds(run, 400) == {"standing_request": 2}


@pytest.mark.parametrize("version", ["v2", "v1"])
def test_a_pending_group_holds_the_idle_nodes_that_it_counts_on(version):
    jobs = [job(count=3, cpu=4, placement_group="STRICT_SPREAD")]
    run = run_of(pools=[pool(initial=2, boot_time=900)], jobs=jobs, autoscaler=ray(version))
    assert holds(run, 400) == {"needed_by_pending": 2, "booting": 1}
    assert text(why(run, 400, "p", "pool"), "needed_by_pending") == Mentions("pending tasks", "j")


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"autoscaler": {"kind": "vertex", "mode": "manual"}},
        {"autoscaler": ray(), "actions": [{"at": 1, "do": "stop_autoscaler"}]},
    ],
    ids=["none", "by hand", "stopped"],
)
def test_nothing_removes_nodes_while_the_autoscaler_is_off(fields):
    run = run_of(pools=[pool(initial=3)], jobs=[job(cpu=4)], **fields)
    assert holds(run, 400) == {"autoscaler_off": 3, "busy": 1}


def test_vertex_has_an_idle_timer_that_no_setting_changes():
    run = run_of(pools=[pool(initial=3, min=1, max=3)], autoscaler={"kind": "vertex", "mode": "auto"})
    timer = next(each.reason for each in why(run, 60, "p", "pool").answers if each.code == "idle_timer")
    assert (timer.timeout, timer.setting) == (300, "")


def test_ray_1_0_keeps_idle_nodes_for_its_target():
    autoscaler = ray("1.0", target_utilization_fraction=0.5)
    run = run_of(pools=[pool(initial=5)], jobs=[job(count=2, cpu=4)], autoscaler=autoscaler)
    assert holds(run, 400) == {"busy": 2, "load_target": 1}


def test_a_node_that_never_joins_is_told_apart_from_one_that_boots():
    actions = [{"at": 0, "do": "never_join", "pool": "p"}]
    run = run_of(pools=[pool(boot_time=60)], jobs=[job(count=8)], actions=actions, autoscaler=ray())
    assert holds(run, 30) == {"never_joins": 1, "booting": 1}


def test_a_draining_node_waits_for_its_asks():
    shrink = {"at": 10, "do": "scale", "pool": "p", "to": 0}
    run = run_of(pools=[pool(initial=1)], jobs=[job(count=2, grace_period=30)], actions=[shrink])
    assert holds(run, 20) == {"draining": 1}
    assert text(why(run, 20, "p", "pool"), "draining") == Mentions("2 pods", "leave")


def test_late_demand_holds_a_node_for_work_that_has_gone():
    jobs, autoscaler = [job(count=2, cpu=4)], ray(idle_timeout=5)
    cancel = {"at": 100, "do": "cancel", "job": "j"}
    run = run_of(
        pools=[pool(min=0, max=1)], jobs=jobs, actions=[cancel], autoscaler=autoscaler, faults={"demand_lag": 60}
    )
    assert holds(run, 130) == {"demand_late": 1}


def test_a_node_answers_for_itself_before_during_and_after_its_life():
    run = run_of(pools=[pool()], jobs=[job(at=10, runtime=50)], autoscaler=ray("v1"))
    assert [why(run, at, "p-1", "node").headline for at in (0, 100, 500)] == [
        Mentions("0s", "p-1", "not up", "10s"),
        Mentions("1m40s", "p-1", "ready", "6m05s", "idle", "5m"),
        Mentions("p-1", "removed", "6m05s", "idle", "5m"),
    ]
    assert codes(why(run, 100, "head", "node"), "still_up") == {"head": 1}


def test_inside_an_instant_what_is_still_to_happen_has_an_answer_of_its_own():
    run = run_of(pools=[pool(initial=1)], jobs=[job(count=6, runtime=10)], autoscaler=ray("v1", max_workers=1))
    placed, removed = (
        next(at for at, event in enumerate(run.events) if isinstance(event, kind)) for kind in (AskPlaced, NodeRemoved)
    )
    explainer = Explainer(run)
    assert codes(explainer.job("j", 0, placed + 1), "pending") == {"next_in_line": 3, "no_room": 2}
    assert codes(explainer.pool("p", run.events[removed].time, removed), "still_up") == {"goes_next": 1}
    assert explainer.pool("p", run.events[removed].time, removed + 1).answers == ()
