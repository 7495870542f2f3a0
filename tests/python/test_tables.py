"""A run's pandas tables."""

import math

import pandas as pd
import pytest

from engine import ScenarioError, simulate

ONE_NODE = [{"name": "p", "resources": {"cpu": 2}, "min": 1, "max": 1, "price_per_hour": 3.6}]
LIFE = ["job", "arrival", "start", "end", "wait", "state", "requeued"]


def lives(run):
    return [tuple(None if pd.isna(each) else each for each in row) for row in run.table("asks")[LIFE].to_numpy()]


def test_a_preempted_ask_ends_and_its_replacement_waits_anew():
    jobs = [
        {"name": "low", "resources": {"cpu": 2}, "runtime": 100},
        {"name": "high", "resources": {"cpu": 2}, "runtime": 50, "at": 10, "priority": 10},
    ]
    run = simulate({"pools": ONE_NODE, "jobs": jobs, "scheduler": {"kind": "kube-scheduler"}})
    (low, high, again) = lives(run)
    gone = low[3]
    assert low == ("low", 0, 0, gone, 0, "preempted", False)
    assert high == ("high", 10, high[2], high[2] + 50, high[2] - 10, "completed", False)
    assert again == ("low", gone, high[3], high[3] + 100, high[3] - gone, "completed", True)
    assert 10 <= gone <= high[2]


def test_an_ask_that_never_starts_waits_until_the_run_ends_even_if_it_is_cancelled():
    jobs = [{"name": name, "resources": {"cpu": 2}, "runtime": "forever", "at": at} for at, name in enumerate("abc")]
    run = simulate(
        {"pools": ONE_NODE, "jobs": jobs, "duration": 100, "actions": [{"at": 30, "do": "cancel", "job": "b"}]}
    )
    assert lives(run) == [
        ("a", 0, 0, None, 0, "running", False),
        ("b", 1, None, 30, 99, "cancelled", False),
        ("c", 2, None, None, 98, "pending", False),
    ]


@pytest.mark.parametrize(
    "preset", ["gpu-preemption", "ray-v1-nested-tasks", "kueue-lending", "kuberay-consolidation", "zone-spread"]
)
def test_the_tables_agree_with_the_summary_and_with_each_other(preset):
    run = simulate(preset)
    asks, queues, summary = run.table("asks"), run.table("queues"), run.summary()
    counted = asks[asks["in_summary"]]
    waits = sorted(counted["wait"])
    assert counted["wait"].mean() == pytest.approx(summary["wait_mean"])
    assert (waits[math.ceil(len(waits) * 0.95) - 1], waits[-1]) == (summary["wait_p95"], summary["wait_max"])
    for state in ("running", "pending", "completed", "preempted", "evicted", "cancelled", "rejected", "restarted"):
        assert (asks["state"] == state).sum() == summary[state]
    for queue, own in counted.groupby("queue"):
        assert own["wait"].mean() == pytest.approx(queues.loc[queue, "wait_mean"])
    assert run.table("nodes")["cost"].sum() == pytest.approx(summary["cost"])


def test_a_ray_clusters_tasks_are_named_as_its_own_and_its_workers_waits_are_not_counted_twice():
    asks = simulate("kuberay-cold-start").table("asks")
    tasks, pods = asks[asks["ray_cluster"].notna()], asks[asks["ray_cluster"].isna()]
    assert tasks["in_summary"].all()
    assert not pods["in_summary"].any()
    assert set(tasks["queue"]) == set(pods["queue"])


def test_a_node_has_its_times_and_its_cost():
    pools = [ONE_NODE[0] | {"min": 0, "boot_time": 30}]
    jobs = [{"name": "a", "runtime": "forever", "resources": {"cpu": 1}}]
    run = simulate({"pools": pools, "jobs": jobs, "duration": 100, "autoscaler": {"kind": "cluster-autoscaler"}})
    node = run.table("nodes").iloc[0]
    assert (node["ready"] - node["launched"], math.isnan(node["removed"])) == (30, True)
    assert [node["cost"], node["idle_cost"]] == pytest.approx([(100 - node["launched"]) / 1000, 0.03])


def test_a_run_in_which_nothing_happens_has_tables_with_their_columns():
    run = simulate({"pools": [ONE_NODE[0] | {"min": 0}]})
    assert (run.table("asks")["wait"].sum(), len(run.table("nodes")), len(run.table("findings"))) == (0, 0, 0)
    with pytest.raises(ScenarioError, match="Did you mean asks"):
        run.table("ask")
