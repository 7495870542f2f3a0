from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import dump_scenario, load_scenario, parse_scenario, preset_names, with_settings
from engine.machines import aws
from engine.scenario.editing.edits import with_entry
from engine.scenario.editing.new_entries import new_instance_type, new_pool
from engine.scenario.editing.switching import switched
from engine.scenario.model.cluster import AutoscalerKind
from engine.scenario.model.pool_machines import machines
from engine.systems.karpenter.editing import requirement_on
from engine.systems.ray.settings import RayVersion
from tests.strategies import scenarios

KINDS = get_args(AutoscalerKind)
SWITCHES = [
    *(("kind", kind) for kind in KINDS),
    *(("version", version) for version in get_args(RayVersion)),
    *(("mode", mode) for mode in ("auto", "manual")),
]
NODE_POOL = """
autoscaler: {kind: karpenter}
pools: [{name: p, requirements: [{key: karpenter.k8s.aws/instance-category, values: [m, g]}], limits: {gpu: 12}}]
jobs: [{name: j, resources: {gpu: 2}, label_selector: {karpenter.k8s.aws/instance-gpu-name: a10g}}]
"""


def switch(text, kind):
    result = switched(parse_scenario(text), "autoscaler.kind", kind)
    return result.scenario, " ".join(result.changes)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("preset", preset_names())
def test_any_preset_goes_to_any_autoscaler_and_on_to_any_other_with_working_sliders(preset, kind):
    first = switched(load_scenario(preset), "autoscaler.kind", kind).scenario
    for slider in first.sliders:
        assert with_settings(first, {slider.path: slider.values[0]}).autoscaler.kind == kind
    assert with_entry(first, ("instance_types",), new_instance_type(first)).instance_types
    for setting, value in SWITCHES:
        assert getattr(switched(first, f"autoscaler.{setting}", value).scenario.autoscaler, setting) == value


@given(
    st.sampled_from(KINDS).flatmap(lambda kind: scenarios("ray", kind)), st.lists(st.sampled_from(SWITCHES), max_size=5)
)
def test_no_series_of_switches_meets_a_dead_end(scenario, switches):
    for setting, value in switches:
        scenario = switched(scenario, f"autoscaler.{setting}", value).scenario
    assert parse_scenario(dump_scenario(scenario)) == scenario


def test_a_switch_that_needs_nothing_changes_nothing_else():
    preset = load_scenario("three-teams")
    result = switched(preset, "autoscaler.kind", "karpenter")
    assert (result.scenario, result.changes) == (with_settings(preset, {"autoscaler.kind": "karpenter"}), [])


def test_a_node_pool_becomes_the_cheapest_machine_that_suits_its_jobs_and_can_become_a_node_pool_again():
    scenario, told = switch(NODE_POOL, "cluster-autoscaler")
    pool = scenario.pools[0]
    assert (pool.machine_type, pool.max, list(pool.labels.values())) == ("g5.12xlarge", 3, ["a10g"])
    assert "g5.12xlarge" in told
    back = switched(scenario, "autoscaler.kind", "karpenter").scenario
    assert len(machines(back, back.pools[0])) > 1
    assert back.pools[0].labels == {}


def test_ray_1_0_keeps_the_first_pool_and_what_belongs_to_it():
    text = """
        autoscaler: {kind: ray}
        pools: [{name: a, resources: {cpu: 1}}, {name: b, resources: {cpu: 2}}]
        actions: [{at: 1m, do: fail_node, node: b-1}, {at: 2m, do: scale, pool: a, to: 1}]
        sliders: [{path: "pools[a].max", label: A, values: [1, 2]}, {path: "pools[b].max", label: B, values: [1, 2]}]
    """
    old = switched(parse_scenario(text), "autoscaler.version", "1.0").scenario
    assert ([p.name for p in old.pools], [a.do for a in old.actions], [s.label for s in old.sliders]) == (
        ["a"],
        ["scale"],
        ["A"],
    )


def test_a_machine_keeps_its_size_and_price_where_it_cannot_be_named():
    vertex = load_scenario("vertex-ceiling")
    [before] = machines(vertex, vertex.pools[0])
    for kind in ("ray", "karpenter"):
        after = switched(vertex, "autoscaler.kind", kind).scenario
        [machine] = machines(after, after.pools[0])
        assert (machine.resources, machine.price_per_hour) == (before.resources, pytest.approx(before.price_per_hour))


def test_vertex_gets_what_it_demands_and_each_change_is_told():
    text = """
        autoscaler: {kind: ray, upscaling_speed: 3, idle_timeout: 1m}
        pools:
          - {name: open, machine_type: m5.large, idle_timeout: 2m}
          - {name: fixed, resources: {cpu: 1}, min: 2, max: 2}
        sliders: [{path: autoscaler.idle_timeout, label: Timeout, values: [1m, 2m]}]
    """
    scenario, told = switch(text, "vertex")
    assert ([pool.max for pool in scenario.pools], scenario.sliders) == ([10, 3], ())
    words = [
        "speed of 3",
        "timeout of 1m",
        "another cloud's",
        "max of 10",
        "own idle timeout",
        "from 2 to 3",
        "Timeout",
    ]
    assert [each for each in words if each not in told] == []


def test_with_no_autoscaler_an_empty_cluster_is_given_nodes():
    scenario, _ = switch("{autoscaler: {kind: ray}, pools: [{name: p, resources: {cpu: 1}, max: 4}]}", "none")
    assert scenario.pools[0].initial == 4


@pytest.mark.parametrize("key", [*sorted(aws.MODELLED_LABELS), "topology.kubernetes.io/zone"])
def test_a_new_requirement_leaves_the_pool_something_to_buy(key):
    scenario = parse_scenario("{autoscaler: {kind: karpenter}}")
    scenario = with_entry(scenario, ("pools",), new_pool(scenario))
    added = with_entry(scenario, ("pools", 0, "requirements"), requirement_on(scenario, scenario.pools[0], key))
    assert added.pools[0].requirements[-1].key == key
    assert machines(added, added.pools[0])
