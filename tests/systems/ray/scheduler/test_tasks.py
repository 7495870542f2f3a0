from engine import simulate
from engine.scenario.checks.validation import from_data
from engine.simulation.events import AskPlaced, Noted
from tests.support import Mentions, events_of, in_words
from tests.systems.ray.scheduler.support import job, layout, nodes_of, pool, run, starts


def test_nodes_are_filled_to_half_and_then_evenly():
    result = run([pool(nodes=2)], [job("a", 8)])
    assert nodes_of(result, "a") == ["n-1", "n-1", "n-2", "n-2", "n-1", "n-2", "n-1", "n-2"]


def test_memory_counts_towards_how_booked_a_node_is_and_gpus_do_not():
    pools = [pool(nodes=2, cpu=16, memory="8Gi", gpu=2)]
    assert nodes_of(run(pools, [job("a", 2, {"memory": "4Gi"})]), "a") == ["n-1", "n-2"]
    assert nodes_of(run(pools, [job("a", 2, {"gpu": 1})]), "a") == ["n-1", "n-1"]


def test_the_head_wins_a_tie():
    result = run([pool()], [job("a", 5)], autoscaler={"kind": "ray", "head": {"cpu": 4}})
    assert nodes_of(result, "a") == ["head", "head", "n-1", "n-1", "head"]


def test_work_that_needs_no_gpu_takes_a_gpu_node_last_and_says_so():
    result = run([pool("g", cpu=8, gpu=1), pool("c", cpu=2)], [job("a", 3)])
    assert nodes_of(result, "a") == ["c-1", "c-1", "g-1"]
    first, _, last = (in_words(result, event.cause) for event in events_of(result, AskPlaced))
    assert first == Mentions("room", "1 CPU", "half")
    assert last == Mentions("only GPU nodes", "1 CPU")


def test_the_pick_is_random_among_the_best_fifth_of_the_nodes_and_follows_the_seed():
    def picks(seed):
        return nodes_of(run([pool(nodes=20, cpu=1000)], [job("a", 40)], seed=seed), "a")

    assert set(picks(0)) == {"n-1", "n-2", "n-3", "n-4"}
    assert picks(0) == picks(0) != picks(1)


def test_the_random_pick_takes_no_gpu_node_while_another_has_room():
    result = run([pool("g", nodes=30, cpu=8, gpu=1), pool("c", cpu=8)], [job("a", 8)])
    assert layout(result, "a") == {"c-1": 8}


def test_a_shape_that_does_not_fit_holds_up_no_other():
    result = run([pool()], [job("first", 1, {"cpu": 2}), job("large", 1, {"cpu": 4}), job("small", 2, at=5)])
    assert (starts(result, "large"), starts(result, "small")) == ([], [5, 5])


def test_freed_room_goes_to_the_oldest_asks_whatever_their_priority():
    jobs = [
        job("full", 1, {"cpu": 4}, runtime=10),
        job("old", 1, {"cpu": 1}, at=1),
        job("middle", 1, {"cpu": 3}, at=2),
        job("young", 1, {"cpu": 1}, at=3, priority=9),
    ]
    result = run([pool()], jobs)
    assert [starts(result, name) for name in ("old", "middle", "young")] == [[10], [10], []]


def test_a_fraction_goes_to_the_fullest_device_that_holds_it():
    jobs = [job(name, 1, {"gpu": gpu}) for name, gpu in {"a": 0.5, "b": 0.75, "c": 0.25, "d": 0.5}.items()]
    assert starts(run([pool(gpu=2)], jobs), "d") == [0]


def test_a_whole_gpu_waits_until_one_device_is_wholly_free():
    jobs = [
        job("a", 1, {"gpu": 0.5}, runtime=10),
        job("b", 1, {"gpu": 0.5}, runtime=30),
        job("c", 1, {"gpu": 0.5}),
        job("whole", 1, {"gpu": 1}),
    ]
    assert starts(run([pool(gpu=2)], jobs), "whole") == [30]


def test_part_of_a_gpu_on_a_node_is_one_small_device():
    assert starts(run([pool(gpu=1.5)], [job("a", 5, {"gpu": 0.3})]), "a") == [0] * 4


def test_one_and_a_half_gpus_are_refused():
    result = run([pool(gpu=4)], [job("a", 2, {"gpu": 1.5})])
    assert result.summary()["rejected"] == 2
    assert [in_words(result, event.cause) for event in events_of(result, Noted)] == [
        Mentions("rejected", "job a", "1.5 GPUs")
    ]


def test_the_asks_of_a_failed_node_start_again_elsewhere():
    actions = [{"at": 5, "do": "fail_node", "node": "n-1"}]
    result = run([pool(nodes=2, gpu=1)], [job("a", 2, {"gpu": 0.5}, runtime=60)], actions=actions)
    assert nodes_of(result, "a") == ["n-1", "n-1", "n-2", "n-2"]
    assert result.duration == 65


def test_cancelled_asks_never_start():
    jobs = [job("a", 6, runtime=10), job("b", 1)]
    result = run([pool()], jobs, actions=[{"at": 5, "do": "cancel", "job": "a"}])
    assert (starts(result, "a"), starts(result, "b")) == ([0] * 4, [5])


def test_the_autoscaler_is_shown_a_hundred_shapes_and_those_that_fit_no_pool_come_last():
    jobs = [job("never", 1, {"gpu": 1})] + [job(f"j{n}", 1, {"cpu": 1, "memory": n + 1}) for n in range(101)]
    pools = [pool(nodes=0, cpu=1, memory="1Gi") | {"boot_time": 60}]
    autoscaler = {"kind": "ray", "upscaling_speed": 1000}
    result = simulate(from_data({"pools": pools, "jobs": jobs, "autoscaler": autoscaler, "duration": 59}))
    assert result.snapshot()["pools"]["n"]["launched"] == 100
