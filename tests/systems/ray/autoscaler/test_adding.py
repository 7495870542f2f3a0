from tests.support import Mentions, in_words
from tests.systems.ray.autoscaler.support import job, launched, launches, notes, pool, request, run, with_causes


def test_equal_pools_take_turns():
    assert launched(run([pool("a"), pool("b")], [job(count=5)])) == {"a": 3, "b": 2}


def test_priority_breaks_a_tie_until_that_pool_is_full():
    assert launched(run([pool("a"), pool("b", priority=1, max=4)], [job(count=5)])) == {"a": 1, "b": 4}


def test_a_better_score_beats_priority_and_price():
    pools = [pool("loose", {"cpu": 16}, priority=9), pool("snug", price_per_hour=100)]
    assert launched(run(pools, [job()])) == {"snug": 1}


def test_tenths_are_subtracted_as_floats_so_forty_do_not_fit_four_cpus():
    assert launched(run([pool()], [job(count=39, resources={"cpu": 0.1})])) == {"n": 1}
    assert launched(run([pool()], [job(count=40, resources={"cpu": 0.1})])) == {"n": 2}


def test_gpus_are_one_number_so_an_ask_that_core_cannot_place_may_buy_no_node():
    result = run([pool(resources={"gpu": 3})], [job(count=4, resources={"gpu": 0.75})])
    assert launched(result) == {"n": 1}
    assert result.summary()["pending"] == 1


def test_the_head_counts_towards_a_request_but_not_towards_the_global_max():
    assert launched(run([pool()], actions=[request(3)], head={"cpu": 4}, max_workers=2)) == {"n": 2}


def test_a_request_and_pending_asks_share_nodes():
    assert launched(run([pool()], [job(count=3)], [request(2)])) == {"n": 3}


def test_strict_groups_get_nodes_first_and_then_larger_groups():
    groups = [job("small", 2, placement_group="PACK"), job("large", 3, placement_group="PACK")]
    strict = job("strict", 2, placement_group="STRICT_SPREAD")
    assert launches(run([pool(max=3)], groups))[0].cause.reason.job == "large"
    assert {event.cause.reason.job for event in launches(run([pool(max=3)], [*groups, strict], duration=30))} == {
        "strict"
    }


def test_a_strict_spread_bundle_that_loses_its_node_gets_a_new_one_though_the_others_have_room():
    group = job(count=3, resources={"cpu": 1}, placement_group="STRICT_SPREAD")
    result = run([pool(initial=3)], [group], [{"at": 12, "do": "fail_node", "node": "n-2"}])
    assert with_causes(result, launches(result)) == [(15, "n-4", Mentions("1 bundle", "placement group a"))]
    assert result.summary()["running"] == 3


def test_a_booting_node_that_fails_is_replaced():
    result = run([pool()], [job()], [{"at": 12, "do": "fail_node", "node": "n-1"}])
    assert with_causes(result, launches(result)) == [
        (0, "n-1", Mentions("1 task", "pending")),
        (15, "n-2", Mentions("1 task", "pending")),
    ]


def test_a_pool_shrunk_by_hand_returns_to_its_min_within_the_launch_limit():
    result = run([pool(min=2)], actions=[{"at": 10, "do": "scale", "pool": "n", "to": 0}], upscaling_speed=1)
    assert with_causes(result, launches(result)) == [
        (10, "n-3", Mentions("minimum of 2", "launch limit", "1 node")),
        (15, "n-4", Mentions("minimum of 2", "5s earlier")),
    ]


def test_pools_draw_on_the_ten_launches_in_the_order_in_which_they_were_queued():
    pools = [pool("cpu"), pool("gpu", {"gpu": 1})]
    result = run(pools, [job("first", 25, {"gpu": 1}), job("second", 8, at=1)])
    assert [launched(result, at) for at in (0, 5, 10, 15)] == [
        {"gpu": 10},
        {"gpu": 10},
        {"gpu": 5, "cpu": 5},
        {"cpu": 3},
    ]
    assert notes(result) == [
        (0, Mentions("15 more nodes", "gpu", "10", "all pools")),
        (5, Mentions("8 more nodes", "cpu", "10", "all pools")),
    ]


def test_the_launch_limit_grows_with_the_running_nodes_and_the_cause_gives_it():
    result = run([pool(initial=1, boot_time=1)], [job(count=1498)], duration=10, upscaling_speed=1)
    assert [launched(result, at) for at in (0, 5, 10)] == [{"n": 1}, {"n": 2}, {"n": 4}]
    assert in_words(result, launches(result)[0].cause) == Mentions("1,497 tasks", "launch limit", "1 node")
    assert notes(result) == [(0, Mentions("1,496 more nodes", "n", "upscaling speed", "only 1"))]


def test_it_buys_nodes_for_the_demand_that_yunikorn_shows():
    result = run([pool()], [job(count=6, resources={"cpu": 2}, runtime=100)], scheduler="yunikorn")
    assert launched(result) == {"n": 3}
    assert result.summary()["completed"] == 6
    assert result.snapshot()["pools"]["n"]["ready"] == 0
