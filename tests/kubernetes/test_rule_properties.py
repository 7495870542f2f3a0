"""On random clusters, the placement rules hold as a second, plain statement of them reads them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.kubernetes.checker import PlacementChecker
from engine.registry import Feature, autoscalers, schedulers
from engine.run import build
from engine.simulation.events import AskEnded, AskPlaced, NodeReserved
from engine.simulation.state import NodeState
from tests.kubernetes.plain_rules import Host, broken_rule
from tests.kubernetes.strategies import scenarios

every_scheduler = pytest.mark.parametrize(
    "scheduler", [kind for kind, policy in schedulers().items() if Feature.PODS in policy.has]
)
NODE_AUTOSCALERS = [kind for kind, policy in autoscalers().items() if Feature.KUBERNETES_NODES in policy.has]


def hosts_of(cluster, without=None):
    listed = {node.name: node for pool in cluster.scenario.pools for node in pool.nodes}
    return {
        node.name: Host(
            node.name,
            dict(node.labels),
            [*node.pool.spec.taints, *(listed[node.name].taints if node.name in listed else ())],
            node.name in listed and listed[node.name].unschedulable,
            node.pool.machine.resources,
            [(ask.job.spec, ask.leaving) for ask in node.asks if ask.id != without],
        )
        for node in cluster.nodes()
        if node.state is not NodeState.BOOTING
    }


def run_judged(scenario):
    """Each placement is judged by the cluster as it stood just before."""
    simulation = build(scenario, check_invariants=True)
    cluster = simulation.root.cluster

    def judge(event):
        if isinstance(event, AskPlaced):
            job, hosts = cluster.jobs[event.job].spec, hosts_of(cluster, without=event.ask)
            assert not job.scheduling_gates
            assert broken_rule(job, hosts[event.node], hosts.values()) is None, event

    simulation.root.log.observe(judge)
    simulation.run()
    return cluster, simulation.events


@every_scheduler
@pytest.mark.parametrize("autoscaler", NODE_AUTOSCALERS)
@given(data=st.data())
def test_no_placed_pod_ever_broke_a_rule(scheduler, autoscaler, data):
    run_judged(data.draw(scenarios(scheduler, autoscaler)))


@every_scheduler
@given(data=st.data())
def test_once_a_cluster_has_settled_no_pod_waits_that_the_rules_allow_on_a_node(scheduler, data):
    cluster, events = run_judged(data.draw(scenarios(scheduler, duration=3600)))
    hosts, checker = hosts_of(cluster), PlacementChecker(cluster)
    reserved = {}
    for event in events:
        if isinstance(event, NodeReserved):
            reserved[event.ask] = event.node
        elif isinstance(event, AskPlaced | AskEnded):
            reserved.pop(event.ask, None)
    for job in cluster.jobs.values():
        waits = any(ask.node is None for ask in job.asks) and not (job.spec.scheduling_gates or job.spec.gang)
        for node in cluster.nodes():
            rule, refusal = broken_rule(job.spec, hosts[node.name], hosts.values()), checker.refusal(job, node)
            assert rule == (refusal and refusal.rule)
            assert rule or not waits or node.name in reserved.values()
