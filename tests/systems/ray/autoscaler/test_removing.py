from engine.simulation.events import NodeDraining, NodeRemoved
from tests.support import Mentions, events_of
from tests.systems.ray.autoscaler.support import job, launched, launches, notes, pool, request, run, with_causes


def removed(result):
    return [(event.time / 1000, event.node) for event in events_of(result, NodeRemoved)]


def test_an_idle_node_drains_in_the_first_pass_strictly_after_the_timeout_and_goes_in_the_next():
    result = run([pool(initial=1)], idle_timeout=60)
    assert with_causes(result, events_of(result, NodeDraining)) == [(65, "n-1", Mentions("idle", "1m"))]
    assert removed(result) == [(70, "n-1")]


def test_the_idle_clock_starts_when_a_node_joins():
    result = run([pool(boot_time=100)], [job()], [{"at": 1, "do": "cancel", "job": "a"}], idle_timeout=60)
    assert removed(result) == [(170, "n-1")]


def test_a_draining_node_takes_no_work_and_counts_towards_no_max():
    result = run([pool(initial=1, max=1)], [job(at=66)], idle_timeout=60)
    assert with_causes(result, launches(result)) == [(70, "n-2", Mentions("1 task", "pending"))]


def test_the_longest_idle_go_first():
    result = run([pool(initial=2, min=1)], [job("long", runtime=3), job("short", runtime=2)], idle_timeout=60)
    assert removed(result) == [(70, "n-2")]


def test_an_ask_that_books_nothing_keeps_its_node():
    actor = job(resources={"cpu": 0}, kind="actor", runtime=600, label_selector={"role": "web"})
    assert removed(run([pool(initial=1, labels={"role": "web"})], [actor], idle_timeout=60)) == [(670, "n-1")]


def test_a_booting_node_counts_towards_the_min():
    result = run([pool(min=1, boot_time=600)], actions=[{"at": 0, "do": "scale", "pool": "n", "to": 2}])
    assert removed(result) == [(310, "n-1")]


def test_a_request_that_is_too_large_keeps_no_node():
    assert len(removed(run([pool(initial=2, max=2)], actions=[request(3)]))) == 2


def test_a_group_that_can_never_be_whole_keeps_no_node():
    assert len(removed(run([pool(initial=2, max=2)], [job(count=3, placement_group="PACK")]))) == 2


def test_above_a_pools_max_booting_nodes_go_first_then_the_idle_then_the_least_used():
    jobs = [job("full"), job("half", resources={"cpu": 2})]
    actions = [{"at": 0, "do": "scale", "pool": "n", "to": 4}]
    for most, going in {3: ["n-4"], 2: ["n-4", "n-3"], 1: ["n-4", "n-3", "n-2"]}.items():
        result = run([pool(initial=3, max=most)], jobs, actions, duration=30)
        assert [node for _, node in removed(result)] == going
    assert with_causes(result, events_of(result, NodeRemoved))[:2] == [
        (0, "n-4", Mentions("pool", "maximum of 1 node")),
        (5, "n-3", Mentions("pool", "maximum of 1 node")),
    ]
    assert result.summary()["evicted"] == 1


def test_a_min_protects_nothing_from_the_global_max():
    pools = [pool("kept", {"gpu": 1}, min=1), pool("busy", initial=2)]
    result = run(pools, [job(count=2)], max_workers=2)
    assert with_causes(result, events_of(result, NodeRemoved)) == [(5, "kept-1", Mentions("cluster", "maximum of 2"))]
    assert launched(result) == {}


def test_nodes_added_by_hand_cancel_queued_nodes_above_the_max():
    actions = [{"at": 2, "do": "scale", "pool": "n", "to": 4}]
    result = run([pool(max=5)], [job(count=5)], actions, upscaling_speed=0)
    assert launched(result) == {"n": 5}
    assert removed(result) == []


def test_a_node_that_fails_while_it_drains_is_removed_once():
    result = run([pool(initial=1)], actions=[{"at": 67, "do": "fail_node", "node": "n-1"}], idle_timeout=60)
    assert removed(result) == [(67, "n-1")]


def test_a_node_still_booting_after_an_hour_is_replaced():
    result = run([pool(boot_time="2h")], [job()], duration="90m")
    assert with_causes(result, events_of(result, NodeRemoved)) == [(3610, "n-1", Mentions("not joined", "1h"))]
    assert [event.time / 1000 for event in launches(result)] == [0, 3610]


def test_a_failed_launch_outweighs_priority():
    result = run([pool("slow", boot_time="2h", priority=1), pool("quick")], [job()])
    assert [event.pool for event in launches(result)] == ["slow", "quick"]


def test_a_run_with_no_duration_leaves_out_endless_retries_and_says_so():
    result = run([pool(boot_time="2h")], [job()])
    assert (result.duration, launched(result)) == (3610, {"n": 1})
    assert "would replace them for ever" in notes(result)[0][1]
