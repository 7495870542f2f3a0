import pytest

from tests.systems.ray.autoscaler.support import job, notes, pool, request, run

WHOLE = "whole or not at all: even with the most nodes allowed,"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"jobs": [job(resources={"cpu": 12})]}, "No node will be added for a: no pool's node offers 12 cpu"),
        (
            {"jobs": [job(label_selector={"zone": "x"})]},
            "No node will be added for a: no pool's node offers 4 cpu with label zone: x",
        ),
        (
            {"jobs": [job(count=2, placement_group="STRICT_PACK")]},
            "No node will be added for a: no pool's node offers 8 cpu",
        ),
        (
            {"jobs": [job(count=5)]},
            "Pool n can have at most 3 nodes, too few for what is pending: 2 asks must wait for room",
        ),
        (
            {"jobs": [job(count=5)], "max_workers": 2},
            "The cluster can have at most 2 workers, too few for what is pending: 3 asks must wait for room",
        ),
        (
            {"jobs": [job(count=5, placement_group="PACK")]},
            f"No node is added for placement group a, which starts {WHOLE} 2 of its 5 bundles would have no room",
        ),
        (
            {"actions": [request(4)]},
            f"No node is added or kept for the standing request, which is met {WHOLE} 1 of its 4 bundles would have "
            "no room",
        ),
    ],
)
def test_what_gets_no_node_is_explained_once(settings, expected):
    assert notes(run([pool(max=3, initial=1)], **settings)) == [(0, expected)]


def test_an_obstacle_is_told_again_when_it_comes_back():
    result = run([pool(min=1, max=1)], [job(count=2, runtime=20, repeat={"every": 100, "times": 2})])
    assert [time for time, _ in notes(result)] == [0, 100]
