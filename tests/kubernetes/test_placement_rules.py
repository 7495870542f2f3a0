"""The rules hold alike on real and planned nodes, and for both autoscalers."""

import pytest

from engine.kubernetes.packing import Trial
from engine.kubernetes.placement_rules import NodeInfo, room_for
from engine.kubernetes.pods import PodReader
from engine.scenario.storing.files import parse_scenario
from engine.simulation.cluster import Cluster
from engine.simulation.policies import Demand
from tests.support import run_checked

CLUSTER = Cluster(
    parse_scenario("""
        pools:
          - {name: plain, resources: {cpu: 8}, labels: {disk: hdd}}
          - {name: fast, resources: {cpu: 8}, labels: {disk: ssd}}
        scheduler: {kind: ray}
        jobs:
          - {name: anywhere, resources: {cpu: 3}}
          - {name: picky, resources: {cpu: 3}, label_selector: {disk: ssd}}
          - {name: spread, count: 2, resources: {cpu: 1}, placement_group: STRICT_SPREAD}
          - {name: packed, count: 2, resources: {cpu: 3}, placement_group: STRICT_PACK}
    """)
)
PODS = {job.spec.name: pod for job, pod, _ in PodReader(CLUSTER).pending([Demand(j, 2) for j in CLUSTER.jobs.values()])}


def new_node(pool):
    return NodeInfo(CLUSTER.pools[pool], CLUSTER.pools[pool].expected)


@pytest.mark.parametrize(
    ("job", "pool", "room"),
    [
        ("anywhere", "plain", 2),
        ("picky", "plain", 0),
        ("picky", "fast", 2),
        ("spread", "fast", 1),
        ("packed", "fast", 1),
    ],
)
def test_a_node_takes_the_pods_that_its_resources_labels_and_placement_groups_allow(job, pool, room):
    assert room_for(PODS[job], new_node(pool), 10) == room


def test_a_trial_sees_its_own_placements_and_changes_no_node_until_it_is_committed():
    first, second, trial = new_node("plain"), new_node("plain"), Trial()
    assert trial.place(PODS["spread"], 1, [first, second]) == {first: 1}
    assert trial.place(PODS["spread"], 2, [first, second]) == {second: 1}
    assert room_for(PODS["spread"], first, 1) == 1
    trial.commit()
    assert room_for(PODS["spread"], first, 1) == 0
    assert CLUSTER.space.nonzero(first.free) == {"cpu": 7}


@pytest.mark.parametrize("autoscaler", ["karpenter", "cluster-autoscaler"])
def test_two_spread_groups_of_one_application_may_share_nodes(autoscaler):
    run = run_checked(
        parse_scenario(f"""
            duration: 2m
            pools: [{{name: a, resources: {{cpu: 8}}, max: 8, boot_time: 30s}}]
            scheduler: {{kind: ray}}
            autoscaler: {{kind: {autoscaler}}}
            jobs:
              - {{name: a, application: x, count: 2, resources: {{cpu: 1}}, placement_group: STRICT_SPREAD}}
              - {{name: b, application: x, count: 2, resources: {{cpu: 2}}, placement_group: STRICT_SPREAD}}
        """)
    )
    snapshot = run.snapshot("45s")
    assert (snapshot["pools"]["a"]["ready"], snapshot["queues"]["root"]["running"]) == (2, 4)
