import pytest

from tests.support import Mentions
from tests.systems.ray.autoscaler.support import job, notes, pool, request, run


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"jobs": [job(resources={"cpu": 12})]}, Mentions("job a", "no pool", "12 CPUs")),
        ({"jobs": [job(label_selector={"zone": "x"})]}, Mentions("job a", "no pool", "4 CPUs", "zone: x")),
        ({"jobs": [job(count=2, placement_group="STRICT_PACK")]}, Mentions("job a", "no pool", "8 CPUs")),
        ({"jobs": [job(count=5)]}, Mentions("2 tasks", "pool n", "3 nodes")),
        ({"jobs": [job(count=5)], "max_workers": 2}, Mentions("3 tasks", "cluster", "2 worker nodes")),
        ({"jobs": [job(count=5, placement_group="PACK")]}, Mentions("placement group a", "2 of its 5 bundles")),
        ({"actions": [request(4)]}, Mentions("request_resources()", "1 of its 4 bundles")),
    ],
)
def test_what_gets_no_node_is_explained_once(settings, expected):
    assert notes(run([pool(max=3, initial=1)], **settings)) == [(0, expected)]


def test_an_obstacle_is_told_again_when_it_comes_back():
    result = run([pool(min=1, max=1)], [job(count=2, runtime=20, repeat={"every": 100, "times": 2})])
    assert [time for time, _ in notes(result)] == [0, 100]
