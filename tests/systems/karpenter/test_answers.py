import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.answers import Explainer
from engine.run import build
from engine.scenario.checks.validation import from_data
from engine.simulation.events import NodeDraining, NodeLaunched
from engine.simulation.state import NodeState
from tests.support import Mentions
from tests.systems.karpenter.test_properties import karpenter_scenarios, scenarios_with_rules

OWN = {"name": "p", "resources": {"cpu": 4}, "boot_time": 30, "price_per_hour": 1}
ON_DEMAND = {"key": "karpenter.sh/capacity-type", "values": ["on-demand"]}
M5 = {
    "name": "p",
    "boot_time": 30,
    "requirements": [{"key": "karpenter.k8s.aws/instance-family", "values": ["m5"]}, ON_DEMAND],
}


def explainer(pool, jobs, **parts):
    data = {"duration": "2h", "pools": [pool], "jobs": yaml.safe_load(jobs), "autoscaler": {"kind": "karpenter"}}
    run = simulate(from_data(data | parts))
    return run, Explainer(run)


def counts(explanation, question):
    return {answer.code: answer.count for answer in explanation.answers if answer.question == question}


SHORTAGE = {"actions": [{"at": 0, "do": "no_capacity", "pool": "p", "lasts": 600}]}


@pytest.mark.parametrize(
    ("pool", "parts", "at", "expected"),
    [
        (OWN, {}, 0, {"next_pass": 12}),
        (OWN, {}, 10, {"node_booting": 12}),
        (OWN | {"max": 2}, {}, 10, {"node_booting": 8, "pool_max": 4}),
        (OWN | {"max": 2}, {}, 0, {"next_pass": 8, "pool_max": 4}),
        (OWN | {"limits": {"cpu": 9}}, {}, 60, {"pool_limits": 4}),
        (M5 | {"limits": {"cpu": 100}}, {}, 0, {"next_pass": 12}),
        (OWN, SHORTAGE, 60, {"no_capacity": 12}),
        (OWN, {"actions": [{"at": 0, "do": "never_join", "pool": "p"}]}, 60, {"node_not_joined": 4}),
        (OWN | {"boot_time": 1000}, {}, 3600, {"boot_too_slow": 12}),
    ],
)
def test_asks_without_a_node_are_told_what_is_in_the_way(pool, parts, at, expected):
    _, why = explainer(pool, "[{name: a, count: 12}]", **parts)
    assert counts(why.job("a", at * 1000), "no_node") == expected


TWO_HALF_FULL = """
- {name: a, count: 2, resources: {cpu: 1}, %s}
- {name: b, count: 2, resources: {cpu: 3}, runtime: 60}
"""


@pytest.mark.parametrize(
    ("pool", "jobs", "at", "expected"),
    [
        (OWN, "[{name: a, count: 8}]", 300, {"busy": 2, "nothing_cheaper": 2}),
        (OWN | {"initial": 1, "limits": {"cpu": 1}}, "[{name: a}]", 300, {"busy": 1, "no_room_elsewhere": 1}),
        (OWN | {"consolidate_after": "never"}, "[{name: a, runtime: 10}]", 300, {"consolidation_off": 1}),
        (OWN | {"consolidate_after": 600}, "[{name: a, runtime: 10}]", 300, {"idle_timer": 1}),
        (OWN | {"min": 1}, "[{name: a, runtime: 10}]", 300, {"pool_min": 1}),
        (OWN | {"do_not_disrupt": True}, "[{name: a, runtime: 10}]", 300, {"do_not_disrupt": 1}),
        (OWN | {"budgets": [{"nodes": "0"}]}, "[{name: a, runtime: 10}]", 300, {"node_budget": 1}),
        (OWN, "[{name: a, runtime: 100}]", 150, {"validating": 1}),
        (OWN | {"consolidation_policy": "WhenEmpty"}, TWO_HALF_FULL % "", 300, {"busy": 2, "only_when_empty": 2}),
        (OWN, TWO_HALF_FULL % "do_not_disrupt: true", 300, {"busy": 2, "do_not_disrupt": 2}),
        (OWN, TWO_HALF_FULL % "max_unavailable: 0", 300, {"busy": 2, "pod_budget": 2}),
    ],
)
def test_a_node_that_stays_is_told_what_holds_it(pool, jobs, at, expected):
    _, why = explainer(pool, jobs)
    assert counts(why.pool("p", at * 1000), "still_up") == expected


def test_a_drain_is_told_what_it_waits_for():
    _, why = explainer(OWN | {"expire_after": 100}, "[{name: a, do_not_disrupt: true}]")
    assert counts(why.node("p-1", 200_000), "still_up") == {"draining": 1, "do_not_disrupt": 1}


def test_a_launch_names_the_cheaper_types_that_were_too_small():
    run, why = explainer(M5, "[{name: a, count: 6}]")
    launch = next(index for index, event in enumerate(run.events) if isinstance(event, NodeLaunched))
    texts = {answer.code: answer.text for answer in why.event(launch).answers}
    assert texts["this_type"] == Mentions("m5.2xlarge", "cheapest", "NodePool p", "6 pods", "6 CPUs")
    assert texts["this_type"] == Mentions("m5.large and m5.xlarge", "too small")


def test_a_replaced_node_waits_for_its_replacement():
    run, why = explainer(M5, "[{name: a}, {name: b, count: 5, runtime: 60}]")
    index, closed = next((index, each) for index, each in enumerate(run.events) if isinstance(each, NodeDraining))
    assert "this_node" in counts(why.event(index), "choice")
    assert counts(why.node(closed.node, closed.time + 5000), "still_up") == {"draining": 1, "awaits_replacement": 1}


@given(karpenter_scenarios(calm=False) | scenarios_with_rules(), st.sets(st.integers(0, 40), max_size=12))
def test_every_ask_shown_has_a_reason_and_asking_changes_nothing(scenario, steps):
    simulation, step = build(scenario), 0
    karpenter = simulation.root.node_autoscaler
    while simulation.step():
        if (step := step + 1) in steps:
            demand = simulation.root.passes.demand()
            held = list(karpenter.why_no_node(simulation.now, demand))
            for job in {each.job for each in demand}:
                shown = sum(each.count for each in demand if each.job is job)
                assert sum(each.asks for each in held if each.job is job) >= shown
            for pool in simulation.root.cluster.pools:
                if ready := [node for node in simulation.root.cluster.nodes_of(pool) if node.state is NodeState.READY]:
                    assert all(
                        set(kept.nodes) <= set(ready) for kept in karpenter.why_up(ready, simulation.now, demand)
                    )
    assert simulation.events == list(simulate(scenario).events)
