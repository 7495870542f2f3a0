import pytest

from engine import parse_scenario
from tests.support import notes_on


@pytest.mark.parametrize("speed", [0, 0.0001])
@pytest.mark.parametrize(("version", "floor"), [("v2", "one node"), ("v1", "five nodes"), ("1.3", "five nodes")])
def test_no_upscaling_speed_switches_scaling_off(version, floor, speed):
    (note,) = notes_on(f"autoscaler: {{kind: ray, version: {version}, upscaling_speed: {speed}}}")
    assert note.startswith(f"autoscaler.upscaling_speed: {speed} does not switch scaling off")
    assert floor in note
    assert ("reads 0 as not set" in note) == (speed == 0 and version != "v2")


@pytest.mark.parametrize("kind", ["ray, version: '1.0'", "none", "karpenter", "cluster-autoscaler"])
def test_a_speed_of_zero_has_no_effect_on_a_system_without_speeds(kind):
    (note,) = notes_on(
        f"autoscaler: {{kind: {kind}, upscaling_speed: 0}}\npools: [{{name: n, resources: {{cpu: 1}}, min: 1}}]"
    )
    assert note.startswith("autoscaler.upscaling_speed:")
    assert "no effect" in note


def test_under_ray_a_queue_is_any_label():
    scenario = parse_scenario("{scheduler: {kind: ray}, jobs: [{name: j, queue: my team}]}")
    assert list(scenario.queue_tree()) == ["root", "my team"]
