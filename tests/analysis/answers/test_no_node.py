"""Why has no node come for it?"""

import pytest

from tests.analysis.answers.support import codes, job, pool, queue, ray, run_of, text, why
from tests.support import Mentions, by_demand, every_release

YUNIKORN = {"kind": "yunikorn"}


def no_node(run, at, name="j"):
    return codes(why(run, at, name), "no_node")


@every_release
def test_a_node_that_is_booting_says_when_it_will_be_ready(version):
    run = run_of(pools=[pool(initial=1, boot_time=60)], jobs=[job(count=6)], autoscaler=ray(version, head={"cpu": 1}))
    assert no_node(run, 30) == {"node_booting": 1}
    assert text(why(run, 30), "node_booting") == Mentions("1 node", "pool p", "1m")


@by_demand
def test_between_passes_the_autoscaler_has_yet_to_act(version):
    run = run_of(pools=[pool(boot_time=60)], jobs=[job(count=3, at=6)], autoscaler=ray(version))
    assert (no_node(run, 7), no_node(run, 10)) == ({"next_pass": 3}, {"node_booting": 3})


def test_v2_holds_queued_nodes_back_by_its_speed_or_by_ten_a_pass():
    fields = {"pools": [pool(boot_time=600)], "jobs": [job(count=60)]}
    slow, fast = (run_of(autoscaler=ray(upscaling_speed=speed), **fields) for speed in (1, 100))
    assert no_node(slow, 5) == {"node_booting": 8, "launch_limit": 52}
    assert text(why(slow, 5), "launch_limit") == Mentions("13 more nodes", "pool p", "only 1")
    assert text(why(fast, 0), "launch_limit") == Mentions("at most 10", "all pools")
    assert no_node(slow, 70) == no_node(fast, 5) == {"node_booting": 60}


@pytest.mark.parametrize("version", ["v1", "1.3"])
def test_the_older_releases_let_five_boot_at_once(version):
    run = run_of(pools=[pool(boot_time=600)], jobs=[job(count=60)], autoscaler=ray(version))
    assert no_node(run, 100) == {"node_booting": 20, "launch_limit": 40}


@every_release
@pytest.mark.parametrize(
    ("of_pool", "of_cluster", "expected"),
    [(2, None, ["pool_max"]), (9, 2, ["cluster_max"]), (2, 2, ["pool_max", "cluster_max"])],
)
def test_each_max_that_has_been_reached_is_given(version, of_pool, of_cluster, expected):
    autoscaler = ray(version, max_workers=of_cluster, head={"cpu": 1})
    run = run_of(pools=[pool(initial=1, max=of_pool)], jobs=[job(count=20)], autoscaler=autoscaler)
    assert no_node(run, 100) == dict.fromkeys(expected, 11)


@by_demand
def test_the_older_job_gets_the_booting_node_and_the_other_meets_the_max(version):
    jobs = [job("first", 3), job(count=5)]
    run = run_of(pools=[pool(max=1, boot_time=60)], jobs=jobs, autoscaler=ray(version))
    assert (no_node(run, 30, "first"), no_node(run, 30)) == ({"node_booting": 3}, {"node_booting": 1, "pool_max": 4})


def test_every_bundle_of_a_group_waits_for_the_nodes_that_some_need():
    fields = {"jobs": [job(count=6, placement_group="PACK")], "autoscaler": ray()}
    assert no_node(run_of(pools=[pool(initial=1, boot_time=60)], **fields), 30) == {"node_booting": 6}
    too_small = run_of(pools=[pool(max=1)], **fields)
    assert no_node(too_small, 30) == {"pool_max": 6}
    assert text(why(too_small, 30), "pool_max") == Mentions("1 node", "placement group")


def test_with_no_autoscaler_only_a_resize_by_hand_brings_nodes():
    resize = {"at": 60, "do": "scale", "pool": "p", "to": 2}
    run = run_of(pools=[pool(initial=1, boot_time=60)], jobs=[job(count=10)], actions=[resize])
    assert (no_node(run, 30), no_node(run, 90)) == ({"autoscaler_off": 6}, {"node_booting": 4, "autoscaler_off": 2})


@by_demand
@pytest.mark.parametrize(
    ("incident", "code"),
    [
        ({"do": "never_join", "pool": "p"}, "node_not_joined"),
        ({"do": "no_capacity", "pool": "p", "lasts": 300}, "no_capacity"),
        ({"do": "stop_autoscaler", "lasts": 300}, "autoscaler_off"),
    ],
)
def test_an_incident_is_named_in_place_of_what_the_autoscaler_believes(version, incident, code):
    fields = {"pools": [pool(boot_time=60)], "jobs": [job(count=3, at=10)], "autoscaler": ray(version)}
    run = run_of(actions=[incident | {"at": 0}], **fields)
    assert no_node(run, 30) == no_node(run, 203) == {code: 3}
    assert no_node(run, 310) == {code if code == "node_not_joined" else "node_booting": 3}


def test_demand_that_is_late_is_named_until_it_arrives():
    run = run_of(pools=[pool(boot_time=60)], jobs=[job()], autoscaler=ray(), faults={"demand_lag": 30})
    assert (no_node(run, 20), no_node(run, 30)) == ({"demand_late": 1}, {"node_booting": 1})


@pytest.mark.parametrize(
    ("fault", "cpu", "pending"), [("extra_overhead", 4, "never_fits"), ("missing_overhead", 5, "no_room")]
)
def test_a_misjudged_overhead_is_named_whichever_way_it_errs(fault, cpu, pending):
    run = run_of(pools=[pool(boot_time=60)], jobs=[job(cpu=cpu)], autoscaler=ray(), faults={fault: {"cpu": 1}})
    assert [each.code for each in why(run, 30).answers] == [pending, "overhead_misjudged"]


def test_idle_removal_that_ignores_a_group_is_named():
    fields = {"pools": [pool(initial=1, boot_time=600)], "jobs": [job(count=6, placement_group="PACK")]}
    run = run_of(autoscaler=ray(), faults={"ignore_pending_groups": True}, **fields)
    assert no_node(run, 30) == {"node_booting": 6, "group_ignored": 6}


def test_yunikorn_shows_the_autoscaler_only_what_the_queue_may_run():
    fields = {"pools": [pool(boot_time=60)], "autoscaler": ray(), "scheduler": YUNIKORN}
    fields |= {"queues": [queue("root.a", most=3)], "jobs": [job(count=4, queue="root.a", at=0.5)]}
    run = run_of(**fields)
    assert no_node(run, 0.5) == {"over_quota": 1, "not_shown": 3}
    assert no_node(run, 30) == {"node_booting": 3, "over_quota": 1}
    assert no_node(run_of(faults={"show_over_quota": True}, **fields), 30) == {"node_booting": 4}


def test_an_autoscaler_that_reads_no_labels_sees_room_that_the_ask_cannot_use():
    pools = [pool(min=1), pool("q", labels={"zone": "b"})]
    run = run_of(pools=pools, jobs=[job(label_selector={"zone": "b"})], autoscaler=ray("v1"))
    assert no_node(run, 30) == {"sees_room": 1}


def test_an_ask_that_only_the_head_could_hold_gets_no_node():
    run = run_of(pools=[pool()], jobs=[job(count=2, cpu=8)], autoscaler=ray(head={"cpu": 8}))
    assert no_node(run, 30) == {"no_pool_fits": 1}


def test_v1_looks_at_a_thousand_asks_though_a_max_holds_for_the_rest_too():
    fields = {"jobs": [job(count=1200)], "autoscaler": ray("v1")}
    assert no_node(run_of(pools=[pool(cpu=500, boot_time=60)], **fields), 30) == {
        "node_booting": 1000,
        "not_shown": 200,
    }
    assert no_node(run_of(pools=[pool(max=1)], **fields), 30) == {"pool_max": 1196, "not_shown": 196}


def test_ray_1_3_skips_a_gpu_pool_for_cpu_work():
    run = run_of(pools=[pool() | {"resources": {"cpu": 4, "gpu": 1}}], jobs=[job()], autoscaler=ray("1.3"))
    assert no_node(run, 30) == {"gpu_pool_skipped": 1}


def test_ray_1_3_fails_its_passes_over_a_spread_group_and_then_stops():
    run = run_of(pools=[pool(max=2)], jobs=[job(count=3, placement_group="STRICT_SPREAD")], autoscaler=ray("1.3"))
    assert (no_node(run, 5), no_node(run, 60)) == ({"pass_fails": 3}, {"autoscaler_off": 3})


def test_ray_1_0_goes_by_load_alone():
    assert no_node(run_of(pools=[pool()], jobs=[job(count=9)], autoscaler=ray("1.0")), 60) == {"load_target": 9}


def test_a_run_that_has_to_settle_says_that_it_leaves_retries_out():
    run = run_of(pools=[pool(boot_time="2h")], jobs=[job()], autoscaler=ray(), duration=None)
    assert no_node(run, run.duration) == {"retries_left_out": 1}


def test_vertex_by_hand_names_its_ceiling_and_a_resize_that_it_refused():
    fields = {"pools": [pool(initial=15)], "jobs": [job(count=64)]}
    fields["actions"] = [{"at": 60, "do": "scale", "pool": "p", "to": 16}]
    peered, free = (
        run_of(autoscaler={"kind": "vertex", "mode": "manual", "vpc_peering": on}, **fields) for on in (True, False)
    )
    assert no_node(free, 30) == {"autoscaler_off": 4}
    assert no_node(peered, 30) == {"autoscaler_off": 4, "node_ceiling": 4}
    assert no_node(peered, 60) == {"autoscaler_off": 4, "node_ceiling": 4, "resize_refused": 4}


def test_vertex_explains_a_max_that_counts_the_head():
    pools = [{"name": "p", "machine_type": "n1-standard-16", "min": 1, "max": 3}]
    autoscaler = {"kind": "vertex", "mode": "auto", "head_machine_type": "n1-standard-16"}
    answers = no_node(run_of(pools=pools, jobs=[job(count=99)], autoscaler=autoscaler), 60)
    assert list(answers) == ["pool_max", "merged_with_head"]
