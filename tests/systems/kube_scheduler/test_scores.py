"""Each score plugin, with figures worked out by hand from kube-scheduler's formulas."""

import pytest

from engine.systems.kube_scheduler.settings import DEFAULT_WEIGHTS
from tests.systems.kube_scheduler.support import node, on, placements, played, pods, run_of

ZONE = "topology.kubernetes.io/zone"
SMALL_AND_LARGE = [node("a", 4, "16Gi"), node("b", 7, "9Gi")]


def scores(plugin, nodes, pod, placed=(), **settings):
    weights = {name: int(name == plugin) for name in DEFAULT_WEIGHTS}
    plane = played(nodes, [*placed, pod | {"at": 99}], {"plugin_weights": weights, **settings}, duration=1)
    return {each.name: score for each, score in plane.placement.scores(plane.cluster.jobs[pod["name"]]).items()}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"a": (75 + 93) // 2, "b": (85 + 88) // 2}),
        ({"scoring_strategy": "MostAllocated"}, {"a": (25 + 6) // 2, "b": (14 + 11) // 2}),
        ({"resource_weights": {"cpu": 3, "memory": 1}}, {"a": (225 + 93) // 4, "b": (255 + 88) // 4}),
        ({"scoring_strategy": "RequestedToCapacityRatio"}, {"a": 16, "b": 13}),
        # A resource that scores 0 is left out of the average, and a falling line is rounded up.
        ({"scoring_strategy": "RequestedToCapacityRatio", "score_shape": {6: 0, 13: 10, 43: 0}}, {"a": 60, "b": 84}),
    ],
)
def test_the_scoring_strategy_rounds_each_resource_and_then_their_average(settings, expected):
    assert scores("NodeResourcesFit", SMALL_AND_LARGE, pods("j"), **settings) == expected


def test_a_gpu_counts_only_if_it_has_a_weight_and_the_pod_requests_one():
    nodes, weights = [node("a", more={"gpu": 2})], {"cpu": 1, "nvidia.com/gpu": 3}
    assert scores("NodeResourcesFit", nodes, pods("j", more={"gpu": 1})) == {"a": 84}
    assert scores("NodeResourcesFit", nodes, pods("j", more={"gpu": 1}), resource_weights=weights) == {"a": 56}
    assert scores("NodeResourcesFit", nodes, pods("j"), resource_weights=weights) == {"a": 75}


def test_a_missing_request_counts_as_100m_and_200mi_but_a_zero_stays_zero():
    nodes, silent = [node("a", 1, "1000Mi")], {"name": "j", "resources": {}}
    assert scores("NodeResourcesFit", nodes, silent) == {"a": 85}
    assert scores("NodeResourcesFit", nodes, silent, [silent | {"name": "placed"}]) == {"a": 70}
    assert scores("NodeResourcesFit", nodes, silent | {"scored_requests": {"cpu": 0.3, "memory": "600Mi"}}) == {"a": 55}
    assert scores("NodeResourcesFit", nodes, pods("j", cpu=0, memory=0)) == {"a": 100}
    assert scores("NodeResourcesBalancedAllocation", nodes, silent) == {"a": 0}


def test_balance_is_the_deviation_of_the_shares_that_are_used():
    plugin, pod = "NodeResourcesBalancedAllocation", pods("j", more={"gpu": 1})
    assert scores(plugin, SMALL_AND_LARGE, pods("j")) == {"a": 90, "b": 98}
    assert scores(plugin, [node("a", more={"gpu": 1})], pod, balanced_resources="cpu, memory, gpu") == {"a": 59}


def test_preferences_are_scaled_by_the_best_or_worst_node():
    taints = ["x:PreferNoSchedule", "y:PreferNoSchedule", "z:PreferNoSchedule"]
    nodes = [
        node("a", taints=taints, labels={"disk": "ssd", "gen": "2"}),
        node("b", taints=taints[:1], labels={"gen": "2"}),
    ]
    terms = [{"selector": "disk=ssd", "weight": 20}, {"selector": "gen>1", "weight": 10}]
    assert scores("TaintToleration", [*nodes, node("c")], pods("j")) == {"a": 0, "b": 67, "c": 100}
    assert scores("NodeAffinity", [*nodes, node("c")], pods("j", node_affinity=terms)) == {"a": 100, "b": 33, "c": 0}


ZONED = [node("a", labels={ZONE: "x"}), node("b", labels={ZONE: "x"}), node("c", labels={ZONE: "y"}), node("d")]
WEB = {"labels": {"app": "web"}}


def test_default_spreading_covers_the_pods_of_a_service_and_spares_a_node_without_a_zone_that_term():
    placed, pod = [pods("old", 2, **WEB, **on("a"))], pods("j", default_spread_selector="app=web")
    # The sums are 2 ln 6 + 2 ln 5 + 6, 2 ln 5 + 6, 6 and 2, which round to 13, 9, 6 and 2.
    assert scores("PodTopologySpread", ZONED, pod, placed) == {"a": 15, "b": 46, "c": 69, "d": 100}
    assert set(scores("PodTopologySpread", ZONED, pod, placed, defaulting_type="List").values()) == {0}
    assert set(scores("PodTopologySpread", ZONED, pods("j", **WEB), placed).values()) == {0}


def test_a_listed_default_constraint_can_be_a_requirement():
    settings = {
        "defaulting_type": "List",
        "default_constraints": [{"topology_key": ZONE, "when_unsatisfiable": "DoNotSchedule"}],
    }
    run = run_of(ZONED, [pods("web", 16, controller="Deployment")], settings)
    assert len(placements(run, "web")) == 9


def test_pod_affinity_counts_the_terms_of_both_pods():
    likes = {"pod_affinity": [{"topology_key": ZONE, "selector": "app=db", "weight": 30}]}
    avoids = {"pod_anti_affinity": [{"selector": "app=web", "weight": 10}]}
    placed = [pods("db", labels={"app": "db"}, **avoids, **on("a"))]
    assert scores("InterPodAffinity", ZONED, pods("j", **WEB, **likes), placed) == {"a": 66, "b": 100, "c": 0, "d": 0}


def test_each_pod_is_scored_by_its_own_profile_and_ties_go_to_the_first_node():
    settings = {"profiles": [{"name": "packer", "scoring_strategy": "MostAllocated"}]}
    run = run_of([node(name) for name in "abc"], [pods("packed", 2, profile="packer"), pods("spread", 2)], settings)
    assert [name for _, name in placements(run, "packed") + placements(run, "spread")] == list("aabc")


def test_a_cluster_can_grow_and_shrink_past_the_first_size_of_the_arrays():
    actions = [{"at": at, "do": "scale", "pool": "p", "to": to} for at, to in ((1, 40), (50, 3), (60, 70))]
    jobs = [pods(f"wave-{at}", count, at=at, runtime=10, controller="Job") for at, count in ((2, 40), (61, 70))]
    run = run_of([], jobs, actions=actions, pool={"zones": ["x", "y"]})
    assert [len({name for _, name in placements(run, job["name"])}) for job in jobs] == [40, 70]
