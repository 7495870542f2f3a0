"""Where v1, 1.3 and 1.0 differ from v2 and from each other."""

import pytest

from engine.notation.errors import ScenarioError
from engine.simulation.events import AskEnded, NodeRemoved, Outcome
from tests.support import Mentions, events_of, seconds
from tests.systems.ray.autoscaler.support import job, launched, launches, notes, pool, request, run, with_causes

BURST = [job(count=100)]


def first_wave(version, running, **settings):
    return launched(run([pool(initial=running)], BURST, duration=1, version=version, **settings)).get("n", 0)


@pytest.mark.parametrize(
    ("version", "speed", "running", "wave"),
    [
        ("v2", 0, 8, 1),
        ("v1", 0, 8, 8),
        ("1.3", 0, 8, 8),
        ("v2", 0.0001, 8, 1),
        ("v1", 0.0001, 8, 5),
        ("1.3", 0.0001, 8, 5),
        ("v2", 1.2, 8, 10),
        ("v1", 1.2, 8, 9),
        ("v2", 20, 0, 10),
        ("v1", 20, 0, 20),
        ("1.3", 20, 0, 5),
    ],
)
def test_each_release_has_its_own_launch_limit(version, speed, running, wave):
    assert first_wave(version, running, upscaling_speed=speed) == wave


@pytest.mark.parametrize("version", ["v1", "1.3"])
@pytest.mark.parametrize(("speed", "target", "wave"), [(0, 0.25, 24), (None, 0.25, 24), (0, 1, 5), (2, 0.25, 16)])
def test_the_old_target_stands_in_for_a_speed_that_is_not_set(version, speed, target, wave):
    assert first_wave(version, 8, upscaling_speed=speed, target_utilization_fraction=target) == wave


@pytest.mark.parametrize(("version", "nodes"), [("v2", 9), ("v1", 5), ("1.3", 5)])
def test_only_v2_goes_on_launching_what_the_limit_held_back_once_the_demand_has_gone(version, nodes):
    cancel = {"at": 2, "do": "cancel", "job": "a"}
    assert launched(run([pool()], [job(count=9)], [cancel], version=version, upscaling_speed=1)) == {"n": nodes}


@pytest.mark.parametrize("version", ["v1", "1.3"])
def test_a_request_is_exempt_from_the_limit(version):
    result = run([pool()], [], [request(8)], version=version, upscaling_speed=1)
    first, *rest = with_causes(result, launches(result))
    assert {time for time, _, _ in rest} == {0}
    assert first[2] == Mentions("launch limit of 5", "does not apply")


@pytest.mark.parametrize(
    ("running", "speed", "words"),
    [
        (2, 1, Mentions("5 booting", "never below 5")),
        (4, 2, Mentions("8 booting", "speed of 2", "4 running nodes")),
        (0, 7, Mentions("7 booting", "no node is running")),
    ],
)
def test_the_feed_says_where_the_limit_comes_from(running, speed, words):
    ((_, note),) = notes(run([pool(initial=running)], BURST, duration=1, version="v1", upscaling_speed=speed))
    assert note == words


def test_the_feed_says_that_a_speed_of_0_is_not_set():
    assert notes(run([pool()], [job()], version="1.3", upscaling_speed=0)) == [
        (0, Mentions("upscaling speed of 1", "speed of 0", "not set"))
    ]


@pytest.mark.parametrize(("version", "evicted"), [("v2", 0), ("v1", 0), ("1.3", 1), ("1.0", 1)])
def test_the_old_releases_take_the_node_of_an_actor_that_books_nothing_for_idle(version, evicted):
    actor = job(resources={"cpu": 0}, kind="actor", label_selector={"on": "worker"}, on_preempt="drop")
    result = run([pool(initial=1, labels={"on": "worker"})], [actor], duration="20m", version=version)
    assert len(events_of(result, AskEnded, outcome=Outcome.EVICTED)) == evicted


@pytest.mark.parametrize("version", ["v2", "v1", "1.3", "1.0"])
def test_a_stored_result_keeps_its_node_until_the_job_is_cancelled(version):
    cancel = {"at": 1000, "do": "cancel", "job": "a"}
    result = run([pool(initial=1)], [job(runtime=10, keeps_result=True)], [cancel], version=version, idle_timeout=60)
    assert seconds(events_of(result, NodeRemoved)) == [pytest.approx(1065, abs=5)]


def test_1_3_dies_of_a_strict_spread_group_that_is_too_large_and_leaves_its_nodes_up():
    group = job(count=3, placement_group="STRICT_SPREAD")
    result = run([pool(initial=2, max=2)], [group], duration="1h", version="1.3")
    assert notes(result) == [(0, Mentions("Ray 1.3", "assertion")), (25, Mentions("exited", "6 failed passes"))]
    assert result.snapshot()["pools"]["n"]["ready"] == 2


@pytest.mark.parametrize("queued", [1, 1000])
def test_1_0_counts_a_queue_of_any_length_alike(queued):
    result = run([pool(initial=8)], [job(count=9 + queued)], duration=1, version="1.0", head={"cpu": 4})
    assert launched(result) == {"n": 3}  # Nine nodes at 80% are twelve, the head among them.


def test_1_0_launches_five_a_pass():
    result = run([pool(initial=12)], [job(count=12)], duration=30, version="1.0", target_utilization_fraction=0.5)
    assert [launched(result, at).get("n") for at in (0, 5, 10, 15)] == [5, 5, 1, None]


def test_1_0_says_why_it_cannot_start_from_no_nodes():
    result = run([pool()], [job()], version="1.0")
    assert launched(result) == {}
    assert notes(result)[0][1] == Mentions("head", "CPU", "pool", "min")


@pytest.mark.parametrize(
    ("pools", "settings", "path"),
    [
        *(([pool()], {"version": each, "upscaling_speed": -1}, "upscaling_speed") for each in ("v2", "v1", "1.3")),
        *(
            ([pool()], {"version": each, "target_utilization_fraction": 1.1}, "target_utilization_fraction")
            for each in ("v1", "1.3", "1.0")
        ),
        ([pool()], {"version": "1.0", "target_utilization_fraction": 0}, "target_utilization_fraction"),
        ([pool()], {"idle_timeout": "-1m"}, "idle_timeout"),
        ([pool()], {"head": {"cpu": 0.5}}, "head.cpu"),
        ([pool(min=2), pool("m", min=2)], {"max_workers": 3}, "max_workers"),
        ([pool(), pool("m")], {"version": "1.0"}, "version"),
    ],
)
def test_what_ray_refuses_is_refused(pools, settings, path):
    with pytest.raises(ScenarioError) as refusal:
        run(pools, **settings)
    assert [problem.path for problem in refusal.value.problems] == [f"autoscaler.{path}"]
