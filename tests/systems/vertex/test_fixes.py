"""The fixes that Vertex AI offers."""

from engine import load_scenario, simulate
from tests.analysis.fixes.test_finder import fixes_by_code, offered


def test_vertex_is_offered_the_fewest_nodes_at_creation_that_lift_its_ceiling():
    found = fixes_by_code(simulate(load_scenario("vertex-ceiling")), "20m", "batch")
    assert {"pools[worker].initial": 16} in offered(found["resize_refused"])
