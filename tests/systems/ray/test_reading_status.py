"""The output of `ray status`, as people paste it."""

import pytest

from engine import simulate
from tests.formats.support import NODE_POOL, RAY_CLUSTER
from tests.importing.support import GI, imported, jobs, refusal, said

PLAIN = """\
======== Autoscaler status: 2026-12-01 10:00:00.000000 ========
Node status
---------------------------------------------------------------
Active:
 1 headgroup
 2 small
Idle:
 1 gpu-group
Pending:
 10.0.0.9: small, waiting
Recent failures:
 (no failures)

Resources
---------------------------------------------------------------
Total Usage:
 5.0/12.0 CPU (1.0 used of 4.0 reserved in placement groups)
 0.0/1.0 GPU
 0B/32.00GiB memory
 0B/8.00GiB object_store_memory

From request_resources:
 {'CPU': 1.0}: 3 from request_resources()
Pending Demands:
 {'CPU': 4.0}: 8+ pending tasks/actors (2+ using placement groups)
 {'CPU': 1.0, 'GPU': 1.0} * 2 (PACK): 3+ pending placement groups
"""
NODES = [
    ("headgroup", "", 2),
    ("small", "2.0/2.0 CPU", 10),
    ("small", "2.0/2.0 CPU", 10),
    ("gpu-group", "0.0/8.0 CPU\n  0.0/1.0 GPU", 10),
]
VERBOSE = PLAIN + "".join(
    f"\nNode: pod-{number} ({kind})\n Id: ab\n Usage:\n  {usage}\n  0B/{memory}.00GiB memory\n Activity:\n"
    for number, (kind, usage, memory) in enumerate(NODES)
)
OLD = """\
======== Autoscaler status: 2022-05-01 10:00:00.000000 ========
Node status
---------------------------------------------------------------
Healthy:
 1 ray.head.default
 3 ray.worker.default
Pending:
 ray.worker.default, 2 launching
Recent failures:
 (no failures)

Resources
---------------------------------------------------------------
Usage:
 14.0/14.0 CPU
 0.00/16.000 GiB memory

Demands:
 {'CPU': 1.0}: 40+ pending tasks/actors
 {'CPU': 1}: 20+ from request_resources()
"""


def sizes(result):
    return {pool.name: (pool.initial, pool.resources) for pool in result.scenario.pools}


def test_totals_are_shared_out_as_stand_ins_and_demands_become_jobs():
    result = imported(PLAIN)
    assert sizes(result) == {
        "small": (2, {"cpu": 4, "memory": 8 * GI}),
        "gpu-group": (1, {"cpu": 4, "gpu": 1, "memory": 8 * GI}),
    }
    assert {"pools[small].resources", "autoscaler.head"} <= result.scenario.stand_ins.keys()
    assert {name: (job.count, job.resources) for name, job in jobs(result).items()} == {
        "running-on-small": (2, {"cpu": 4}),
        "pending": (6, {"cpu": 4}),
        "pending-group": (2, {"cpu": 1, "gpu": 1}),
    }
    assert (jobs(result)["pending-group"].repeat.times, result.scenario.actions[0].bundles[0].count) == (3, 3)
    assert (result.scenario.autoscaler.version, simulate(result.scenario).summary()["completed"]) == ("v2", 14)


def test_with_v_each_type_has_its_own_size_and_each_node_its_own_work():
    result = imported(VERBOSE)
    assert sizes(result) == {
        "small": (2, {"cpu": 2, "memory": 10 * GI}),
        "gpu-group": (1, {"cpu": 8, "gpu": 1, "memory": 10 * GI}),
    }
    assert (result.scenario.autoscaler.head, jobs(result)["running-on-small"].resources) == (
        {"cpu": 0, "memory": 2 * GI},
        {"cpu": 2},
    )
    assert "pools[small].resources" not in result.scenario.stand_ins


def test_the_old_layout_is_autoscaler_v1_and_the_head_gets_what_does_not_divide():
    result = imported(OLD)
    assert sizes(result) == {"ray.worker.default": (3, {"cpu": 4, "memory": 4 * GI})}
    assert (result.scenario.autoscaler.version, result.scenario.autoscaler.head["cpu"]) == ("v1", 2)
    now = simulate(result.scenario).snapshot(1)["jobs"]
    assert (sum(each["running"] for each in now.values()), now["pending"]["pending"]) == (4, 40)


@pytest.mark.parametrize(
    "pasted",
    [
        f"$ kubectl exec -it etl-head -- ray status\nDefaulted container\n{VERBOSE}(base) ray@etl-head:~$ ",
        f"I see this:\n```\n{VERBOSE}```\nWhy?",
        "".join(f"> {line}\n" for line in VERBOSE.splitlines()),
        "".join(f"2026-12-01T10:00:00.1Z {line}\r\n" for line in VERBOSE.splitlines()),
        "\n\n".join(line.strip() for line in VERBOSE.splitlines()),
        f"{OLD}2026-12-01 10:00:05,000\tINFO autoscaler.py:470 -- \n{VERBOSE}",
    ],
    ids=["prompt", "fence", "quoted", "log times", "no indents", "later report"],
)
def test_pasted_output_gives_what_clean_output_gives(pasted):
    assert imported(pasted).scenario == imported(VERBOSE).scenario


def test_without_an_autoscaler_nodes_named_by_their_ids_are_one_fixed_pool():
    text = OLD.replace("1 ray.head.default\n 3 ray.worker.default", f"1 node_{'a' * 56}\n 1 node_{'b' * 56}")
    result = imported(text.replace("ray.worker.default, 2 launching", "(no pending nodes)"))
    assert (sizes(result), result.scenario.autoscaler.kind) == ({"nodes": (2, {"cpu": 7, "memory": 8 * GI})}, "none")


def test_the_clusters_own_file_gives_the_sizes_and_limits_and_the_status_the_counts_and_the_work():
    status = PLAIN.replace("2 small", "3 small").replace(" 1 gpu-group", " (no idle nodes)")
    for result in (imported(status, RAY_CLUSTER), imported(status, into=imported(RAY_CLUSTER).scenario)):
        assert [(pool.initial, pool.max, pool.resources["cpu"]) for pool in result.scenario.pools] == [(3, 8, 4)]
        assert jobs(result)["pending"].count == 6
    (inside,) = imported(status, RAY_CLUSTER, NODE_POOL).scenario.ray_clusters
    assert (inside.pools[0].initial, inside.jobs[-2].count, len(inside.actions)) == (4, 6, 1)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ([PLAIN[PLAIN.index("Total Usage") :]], "only a part"),
        ([PLAIN[: PLAIN.index("Resources")]], "only a part"),
        ([PLAIN.replace("{'CPU': 4.0}: 8+ pending", "{'CPU': 4.0}: 8+\npending")], "line 25"),
        ([PLAIN, NODE_POOL], "RayCluster"),
    ],
)
def test_output_that_is_cut_or_has_no_cluster_is_refused(texts, words):
    assert words in refusal(*texts)


def test_what_is_left_out_of_the_demands_is_reported():
    assert "inside placement groups" in said(imported(PLAIN), "Ignored")


def test_nodes_named_by_their_ids_are_the_groups_of_the_ray_cluster_that_comes_with_them():
    text = OLD.replace("1 ray.head.default\n 3 ray.worker.default", "\n ".join(f"1 node_{each * 56}" for each in "abc"))
    text = text.replace("ray.worker.default, 2 launching", "(no pending nodes)")
    fixed = RAY_CLUSTER.replace("enableInTreeAutoscaling: true", "enableInTreeAutoscaling: false")
    for result in (imported(text, fixed), imported(text, into=imported(fixed).scenario)):
        assert {pool.name: pool.initial_nodes for pool in result.scenario.pools} == {"headgroup": 1, "small": 2}
    (inside,) = imported(text, fixed, NODE_POOL).scenario.ray_clusters
    assert (inside.pools[0].initial, inside.jobs[0].name) == (2, "running-on-small")


def test_a_use_that_rounding_left_below_zero_is_read():
    assert sizes(imported(PLAIN.replace("0.0/1.0 GPU", "-1.1102230246251565e-16/1.0 GPU"))) == sizes(imported(PLAIN))


@pytest.mark.parametrize("details", ["", "failed to start: gone, retrying"])
def test_a_pending_node_counts_whatever_its_details(details):
    (inside,) = imported(PLAIN.replace("waiting", details), RAY_CLUSTER, NODE_POOL).scenario.ray_clusters
    assert inside.pools[0].initial == 3
