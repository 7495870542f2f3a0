"""Kubernetes' placement rules under YuniKorn: in placement, reservations, preemption and gangs."""

import pytest

from engine.simulation.events import AskPreempted, NodeReserved
from tests.support import events_of, run_checked

GUARANTEE = "scheduler: {queues: [{path: root.a}, {path: root.b, guaranteed: {cpu: 4}}]}"


def run(jobs, nodes=2, rest=""):
    pool = f"{{name: p, resources: {{cpu: 4}}, min: {nodes}, zones: [a, b]}}"
    return run_checked(f"duration: 5m\npools: [{pool}]\njobs: [{jobs}]\n{rest}")


def layout(result, at="5m"):
    return [node["jobs"] for node in result.ready_nodes(at)]


def test_spread_overrides_binpacking():
    result = run("{name: web, count: 4, topology_spread: [{}]}", rest="scheduler: {node_sort: binpacking}")
    assert layout(result) == [{"web": 2}, {"web": 2}]


def test_a_pod_starts_when_the_pod_that_it_needs_arrives_in_its_zone():
    follower = "{name: app, pod_affinity: [{selector: app=db, topology_key: topology.kubernetes.io/zone}]}"
    result = run(f"{follower}, {{name: db, at: 1m, labels: {{app: db}}, resources: {{cpu: 4}}}}", nodes=3)
    assert (layout(result, "59s"), layout(result, "1m")) == ([{}, {}, {}], [{"db": 1}, {}, {"app": 1}])


def test_a_pod_reserves_no_node_that_other_pods_shut_it_out_of():
    result = run("{name: web, count: 3, runtime: 1m, host_ports: [80]}")
    assert not events_of(result, NodeReserved)
    assert layout(result, "1m") == [{"web": 1}, {}]


@pytest.mark.parametrize("field", ["scheduling_gates: [quota]", "other_scheduler: volcano"])
@pytest.mark.parametrize("gang", ["false", "true"])
def test_a_pod_that_is_never_tried_stays_pending_and_buys_no_node(field, gang):
    result = run(f"{{name: held, {field}, gang: {gang}}}", nodes=0, rest="autoscaler: {kind: cluster-autoscaler}")
    assert (layout(result), result.summary()["pending"]) == ([], 1)


@pytest.mark.parametrize(
    ("rule", "preempted"), [("host_ports: [80]", 1), ("pod_anti_affinity: [{selector: app=old}]", 0)]
)
def test_preemption_frees_a_host_port_but_cures_no_anti_affinity(rule, preempted):
    old = "{name: old, queue: root.a, resources: {cpu: 4}, labels: {app: old}, host_ports: [80]}"
    result = run(f"{old}, {{name: new, queue: root.b, at: 1s, resources: {{cpu: 4}}, {rule}}}", 1, GUARANTEE)
    assert len(events_of(result, AskPreempted)) == preempted


def test_a_gangs_members_take_the_places_of_placeholders_that_kept_apart():
    assert layout(run("{name: ranks, count: 2, gang: true, pod_anti_affinity: [{}]}")) == [{"ranks": 1}] * 2
