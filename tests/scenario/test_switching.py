from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import dump_scenario, load_scenario, parse_scenario, preset_names, with_settings
from engine.scenario.editing.edits import with_entry
from engine.scenario.editing.new_entries import new_instance_type
from engine.scenario.editing.switching import switched
from engine.scenario.model.cluster import AutoscalerKind
from engine.systems.ray.settings import RayVersion
from tests.strategies import scenarios

KINDS = get_args(AutoscalerKind)

SWITCHES = [
    *(("kind", kind) for kind in KINDS),
    *(("version", version) for version in get_args(RayVersion)),
    *(("mode", mode) for mode in ("auto", "manual")),
]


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


def test_with_no_autoscaler_an_empty_cluster_is_given_nodes():
    scenario, _ = switch("{autoscaler: {kind: ray}, pools: [{name: p, resources: {cpu: 1}, max: 4}]}", "none")
    assert scenario.pools[0].initial == 4
