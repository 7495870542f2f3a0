import pytest

from engine.analysis.answers import Explainer
from engine.simulation.events import NodeLaunched
from tests.support import Mentions
from tests.systems.cluster_autoscaler.support import run

SCENARIO = """
duration: 2h
pools: [{name: p, resources: {cpu: 4}, boot_time: 30, %s}]
jobs: %s
actions: %s
"""


def counts(explanation, question):
    return {answer.code: answer.count for answer in explanation.answers if answer.question == question}


TWELVE = "[{name: a, count: 12, at: 1}]"


@pytest.mark.parametrize(
    ("pool", "jobs", "actions", "settings", "at", "expected"),
    [
        ("", TWELVE, [], {}, 5, {"next_pass": 12}),
        ("", TWELVE, [], {}, 15, {"node_booting": 12}),
        ("max: 2", TWELVE, [], {}, 15, {"node_booting": 8, "pool_max": 4}),
        ("", TWELVE, [], {"max_workers": 1}, 100, {"cluster_max": 8}),
        ("", TWELVE, [], {"max_nodes_per_scaleup": 1}, 15, {"node_booting": 4, "next_pass": 4, "launch_limit": 4}),
        ("", TWELVE, "[{at: 0, do: no_capacity, pool: p, lasts: 60}]", {}, 120, {"no_capacity": 12}),
        ("", TWELVE, "[{at: 0, do: never_join, pool: p}]", {}, 120, {"node_not_joined": 4}),
        ("", TWELVE, "[{at: 0, do: never_join, pool: p}]", {}, 1000, {"pool_resting": 4}),
        ("", "[{name: a, priority: -11}]", [], {}, 60, {"expendable": 1}),
        ("initial: 1", "[{name: b, count: 4, priority: -11}, {name: a, at: 1}]", [], {}, 60, {"expendable_room": 1}),
    ],
)
def test_asks_without_a_node_are_told_what_is_in_the_way(pool, jobs, actions, settings, at, expected):
    why = Explainer(run(SCENARIO % (pool, jobs, actions), **settings))
    assert counts(why.job("a", at * 1000), "no_node") == expected


@pytest.mark.parametrize(
    ("pool", "jobs", "settings", "at", "expected"),
    [
        ("initial: 1", "[{name: a, count: 3}]", {}, 60, {"busy": 1, "above_threshold": 1}),
        ("initial: 1", "[{name: a}]", {}, 60, {"busy": 1, "no_room_elsewhere": 1}),
        ("initial: 2", "[{name: a, count: 2, safe_to_evict: false}]", {}, 60, {"busy": 2, "do_not_disrupt": 2}),
        ("initial: 2", "[{name: a, count: 2, max_unavailable: 0}]", {}, 60, {"busy": 2, "pod_budget": 2}),
        ("initial: 3, min: 1", "[]", {}, 60, {"idle_timer": 2, "pool_min": 1}),
        ("min: 2", "[]", {}, 60, {"pool_min": 2}),
        ("initial: 2", "[]", {"scale_down_enabled": False}, 60, {"autoscaler_off": 2}),
        ("", "[{name: a, runtime: 5}]", {"scale_down_unneeded_time": 60}, 300, {"scale_down_delay": 1}),
        ("initial: 4", "[]", {"max_scale_down_parallelism": 1}, 615, {"removal_limit": 1, "goes_next": 1}),
    ],
)
def test_a_node_that_stays_is_told_what_holds_it(pool, jobs, settings, at, expected):
    why = Explainer(run(SCENARIO % (pool, jobs, []), **settings))
    assert counts(why.pool("p", at * 1000), "still_up") == expected


def test_a_launch_names_the_pools_that_lost_and_on_what():
    result = run("""
        pools:
          - {name: snug, resources: {cpu: 4}, max: 2}
          - {name: roomy, resources: {cpu: 16}}
          - {name: tiny, resources: {cpu: 1}}
          - {name: full, resources: {cpu: 4}, max: 0}
        jobs: [{name: a, count: 3, resources: {cpu: 4}}]
    """)
    launch = next(index for index, event in enumerate(result.events) if isinstance(event, NodeLaunched))
    texts = {answer.code: answer.text for answer in Explainer(result).event(launch).answers}
    assert texts["this_type"] == Mentions("snug", "least-waste", "roomy", "25% against 0%", "tiny", "full", "0 nodes")
    assert texts["this_many"] == Mentions("launched 2 nodes", "snug", "wanted 3")
