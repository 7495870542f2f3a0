"""The nodes that are launched for a pool's min count against its limits."""

import pytest

from engine.simulation.events import NodeLaunched
from tests.support import events_of, run_checked


@pytest.mark.parametrize(("cpu", "nodes"), [(2, 0), (8, 2), (11, 2), (100, 5)])
def test_a_min_is_met_only_as_far_as_the_limits_allow(cpu, nodes):
    run = run_checked(f"""
        duration: 10m
        autoscaler: {{kind: karpenter}}
        pools: [{{name: p, resources: {{cpu: 4}}, min: 5, initial: 0, limits: {{cpu: {cpu}}}}}]
    """)
    assert len(events_of(run, NodeLaunched)) == nodes
