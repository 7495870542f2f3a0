import pytest

from engine.analysis.wording import because
from engine.systems.cluster_autoscaler import causes


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (causes.Unschedulable(1497, 1497, None, (), None), "no room for 1,497 pending asks"),
        (
            causes.Unschedulable(10, 8, "priority", ("b", "c", "d"), causes.Limit("pool_max", 2)),
            "no room for 10 pending asks; the pool's max of 2 nodes allows for 8 of them; "
            "picked over b, c and d for its higher priority",
        ),
        (causes.Unschedulable(10, 4, None, (), None), "no room for 10 pending asks; this pool suits 4 of them"),
        (causes.Empty(600, 0), "empty, and not needed for at least 10m"),
        (causes.Empty(0, 1), "empty but for 1 expendable ask, and not needed"),
        (
            causes.Underused(600, "gpu", 0.25, 0.5, 1),
            "not needed for at least 10m, with 25% of its gpu in use (threshold 50%) "
            "and room on other nodes for its 1 ask",
        ),
        (
            causes.PoolsAtMax(3, (("large", 8), ("small", 1))),
            "No node can be added for 3 pending asks: large is at its max of 8 nodes and small is at its max of 1 node",
        ),
        (
            causes.ScaleDownHeld(2, "add", 600, 3900),
            "Keeping 2 unneeded nodes until at least 1h05m: no node goes within 10m of one being added",
        ),
    ],
)
def test_a_cause_reads_plainly_and_gives_its_numbers(cause, words):
    assert because(cause) == words
