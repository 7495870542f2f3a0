import pytest

from engine.analysis.wording import wording_for
from engine.scenario.checks.validation import from_data
from engine.systems.cluster_autoscaler import causes
from tests.support import Mentions


@pytest.mark.parametrize(
    ("cause", "facts"),
    [
        (causes.Unschedulable(1497, 1497, None, (), None), ["no room", "1,497 pending pods"]),
        (
            causes.Unschedulable(10, 8, "priority", ("b", "c", "d"), causes.Limit("pool_max", 2)),
            ["10 pending pods", "maximum of 2 nodes", "8", "b, c and d", "priority expander"],
        ),
        (causes.Unschedulable(10, 4, None, (), None), ["10 pending pods", "suits 4"]),
        (causes.Empty(600, 0), ["empty", "unneeded", "10m"]),
        (causes.Empty(0, 1), ["empty", "1 expendable pod", "unneeded"]),
        (causes.Underused(600, "gpu", 0.25, 0.5, 1), ["10m", "GPU", "25%", "threshold of 50%", "1 pod"]),
        (causes.PoolsAtMax(3, (("large", 8), ("small", 1))), ["3 pending pods", "large", "8 nodes", "small", "1 node"]),
        (causes.ScaleDownHeld(2, "add", 600, 3900), ["2 unneeded nodes", "1h05m", "10m", "added"]),
    ],
)
def test_a_cause_gives_its_names_and_figures(cause, facts):
    scenario = from_data({"autoscaler": {"kind": "cluster-autoscaler"}})
    assert wording_for(scenario).describe(cause) == Mentions(*facts)
