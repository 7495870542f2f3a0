"""A fix holds from 0s, and must get nothing from that which a real cluster would not give."""

import re

import pytest

from engine import simulate
from engine.scenario.editing.paths import with_settings
from tests.analysis.answers.support import job, pool, ray, run_of
from tests.analysis.fixes.test_finder import CLUSTER_AUTOSCALER, KARPENTER, fixes_by_code
from tests.support import Mentions

SOLD_OUT = [{"at": 0, "do": "no_capacity", "pool": "p", "lasts": "2h"}]


def fixes(run, *question):
    return list(
        {fix.flags: fix for for_answer in fixes_by_code(run, *question).values() for fix in for_answer.fixes}.values()
    )


def notes(run, *question):
    return " ".join(for_answer.note for for_answer in fixes_by_code(run, *question).values())


@pytest.mark.parametrize("autoscaler", [ray(), ray("v1"), CLUSTER_AUTOSCALER, KARPENTER, {"kind": "vertex"}, {}])
def test_no_fix_gets_a_node_of_a_machine_that_the_cloud_has_not_had_since_the_start(autoscaler):
    pools = [pool(max=5, boot_time=60, initial=1)]
    run = run_of(pools=pools, autoscaler=autoscaler, actions=SOLD_OUT, jobs=[job("full", 4), job(count=4, at=5)])
    for fix in fixes(run, "20m"):
        assert simulate(with_settings(run.scenario, fix.set)).snapshot(0)["pools"]["p"]["ready"] == 1, fix.text


def test_a_min_does_not_spare_work_at_the_start_its_boot_time():
    run = run_of(pools=[pool(boot_time="5m")], autoscaler=ray(), jobs=[job(count=8)])
    assert [list(fix.set) for fix in fixes(run, 100)] == [["pools[p].boot_time"]]


def test_starting_nodes_do_not_become_a_machine_that_is_sold_out():
    run = run_of(pools=[pool(initial=1)], actions=SOLD_OUT, jobs=[job(cpu=6)])
    assert not fixes(run, 100)
    assert "there from 0s without being launched" in notes(run, 100)


def test_a_larger_fixed_cluster_is_a_fix_and_tells_what_booting_would_add():
    run = run_of(pools=[pool(initial=1, boot_time="2m")], jobs=[job(count=8)])
    (fix,) = (fix for fix in fixes(run, 100) if fix.set == {"pools[p].initial": 2})
    assert fix.gain == Mentions("by 2m", "boot")


@pytest.mark.parametrize(
    ("autoscaler", "limits"), [(KARPENTER, {"cpu": 4}), (CLUSTER_AUTOSCALER | {"max_workers": 1}, {})]
)
def test_no_fix_adds_a_node_past_a_limit_that_it_leaves_as_it_is(autoscaler, limits):
    stopped = [{"at": 10, "do": "stop_autoscaler"}]
    run = run_of(pools=[pool(initial=1, limits=limits)], autoscaler=autoscaler, actions=stopped, jobs=[job(count=8)])
    offered = fixes(run, 100)
    assert offered
    assert all(re.search("limits|max_workers", fix.flags) for fix in offered)


def test_a_min_is_not_raised_past_a_node_pools_limit():
    run = run_of(pools=[pool(limits={"cpu": 4}, boot_time=60)], autoscaler=KARPENTER, jobs=[job(count=12, at=90)])
    offered = fixes(run, 100)
    assert offered
    assert all(fix.set.get("pools[p].min", 0) <= 1 or "limits" in fix.flags for fix in offered)


@pytest.mark.parametrize(("about", "name", "large"), [("job", "j", [job(cpu=4, at=5)]), ("pool", "p", [])])
def test_another_node_order_is_no_fix_where_it_only_moves_what_already_ran(about, name, large):
    def orders(**fields):
        jobs = [job("small", 2, **fields), *large]
        run = run_of(pools=[pool(initial=2, max=2)], autoscaler=KARPENTER, jobs=jobs)
        return [fix for fix in fixes(run, 100, name, about) if "scheduler.node_sort" in fix.set]

    assert orders(do_not_disrupt=True)
    assert not orders(do_not_disrupt=True, already_running=True)


def test_a_pending_pod_does_not_get_ahead_of_pods_that_already_ran():
    jobs = [job("running", 4), job(count=4, at=0.001)]
    run = run_of(pools=[pool(limits={"cpu": 4}, boot_time=60)], autoscaler=KARPENTER, jobs=jobs)
    assert [list(fix.set) for fix in fixes(run, "5m")] == [["pools[p].limits.cpu"]]


def test_the_queue_of_asks_that_keep_passing_a_job_can_be_given_a_max():
    stream = job("small", runtime=100, repeat={"every": 10}, queue="root.b")
    run = run_of(pools=[pool(cpu=8, initial=1)], jobs=[stream, job(cpu=6, at="2m", queue="root.a", can_preempt=False)])
    assert ["scheduler.queues[root.b].max.cpu"] in [
        list(fix.set) for fix in fixes_by_code(run, "20m")["passed_over"].fixes
    ]
