import pytest

from engine.simulation.events import AskPlaced
from tests.support import Mentions, events_of, in_words, run_checked
from tests.systems.ray.scheduler.support import job, layout, nodes_of, pool, run, starts


@pytest.mark.parametrize(
    ("strategy", "bundles", "expected"),
    [
        ("PACK", 9, {"large-1": 8, "small-1": 1}),
        ("SPREAD", 2, {"large-1": 1, "small-1": 1}),
        ("SPREAD", 6, {"large-1": 4, "small-1": 1, "small-2": 1}),
        ("SPREAD", 16, {"large-1": 8, "small-1": 4, "small-2": 4}),
        ("STRICT_PACK", 3, {"large-1": 3}),
        ("STRICT_SPREAD", 3, {"large-1": 1, "small-1": 1, "small-2": 1}),
        ("PACK", 17, {}),
        ("SPREAD", 17, {}),
        ("STRICT_PACK", 9, {}),
        ("STRICT_SPREAD", 4, {}),
    ],
)
def test_bundles_go_to_the_roomiest_nodes_that_the_strategy_allows(strategy, bundles, expected):
    result = run([pool("small", 2), pool("large", cpu=8)], [job("g", bundles, placement_group=strategy)])
    assert layout(result, "g") == expected


def test_a_group_keeps_its_gpu_fractions_within_devices():
    jobs = [job(f"g{bundles}", bundles, {"gpu": 0.75}, placement_group="STRICT_PACK") for bundles in (4, 3)]
    result = run([pool(gpu=3)], jobs)
    assert (starts(result, "g4"), starts(result, "g3")) == ([], [0, 0, 0])


def test_a_group_goes_only_where_its_labels_match():
    pools = [pool("a", cpu=16), pool("b", 2) | {"labels": {"zone": "b"}}]
    result = run(pools, [job("g", 2, placement_group="SPREAD", label_selector={"zone": "b"})])
    assert layout(result, "g") == {"b-1": 1, "b-2": 1}


def test_each_submission_of_a_repeating_job_is_a_group_of_its_own():
    result = run([pool()], [job("g", 3, placement_group="PACK", runtime=10, repeat={"every": 1, "times": 3})])
    assert starts(result, "g") == [0] * 3 + [10] * 3 + [20] * 3


def test_a_strict_spread_bundle_that_loses_its_node_waits_for_one_that_the_group_is_not_on():
    actions = [{"at": 5, "do": "fail_node", "node": "n-1"}, {"at": 20, "do": "scale", "pool": "n", "to": 3}]
    result = run([pool(nodes=3)], [job("g", 3, placement_group="STRICT_SPREAD")], actions=actions)
    assert nodes_of(result, "g") == ["n-1", "n-2", "n-3", "n-4"]
    assert starts(result, "g") == [0, 0, 0, 20]


def test_bundles_lost_together_start_again_together_while_the_rest_run_on():
    jobs = [job("g", 6, placement_group="PACK"), job("other", 1, runtime=30)]
    result = run([pool(nodes=2), pool("spare", cpu=2)], jobs, actions=[{"at": 5, "do": "fail_node", "node": "n-1"}])
    assert starts(result, "g") == [0] * 6 + [30] * 4
    assert result.snapshot(10)["jobs"]["g"]["running"] == 2
    assert in_words(result, events_of(result, AskPlaced)[-1].cause) == (Mentions("4 pending bundles", "packed"))


def test_a_tie_between_nodes_falls_the_same_way_under_every_python():
    run = run_checked("""
        scheduler: {kind: ray}
        pools:
          - {name: a, resources: {cpu: 3, memory: 12Gi, gpu: 6}, initial: 1}
          - {name: b, resources: {cpu: 6, memory: 12Gi, gpu: 3}, initial: 1}
        jobs: [{name: g, resources: {cpu: 2, memory: 1Gi, gpu: 2}, runtime: 1m, placement_group: SPREAD}]
    """)
    assert [event.node for event in events_of(run, AskPlaced)] == ["b-1"]
