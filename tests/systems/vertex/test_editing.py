import pytest

from engine import load_scenario, parse_scenario
from engine.scenario.editing.machine_choice import OWN_RESOURCES
from engine.scenario.editing.switching import switched
from engine.scenario.model.pool_machines import machines
from tests.pages.support import Editor

COUNTS = {"Min nodes", "Max nodes", "Nodes at the start"}


def switch(text, kind):
    result = switched(parse_scenario(text), "autoscaler.kind", kind)
    return result.scenario, " ".join(result.changes)


def test_vertex_shows_the_counts_that_its_mode_uses():
    editor = Editor("cluster", parse_scenario("{autoscaler: {kind: vertex}}"))
    editor.click("Add a pool")
    assert editor.labels & COUNTS == {"Min nodes", "Max nodes"}
    editor.set("Scaling", "manual")
    assert editor.labels & COUNTS == {"Nodes at the start"}
    editor.set("Scaling", "auto")
    assert editor.labels & COUNTS == {"Min nodes", "Max nodes"}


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


def test_accelerators_follow_the_machine_type_and_a_custom_machine_starts_as_the_last_one():
    editor = Editor("cluster", "vertex-ceiling")
    editor.set("Accelerator", "NVIDIA_TESLA_V100")
    assert "30 GPUs, for $80.10 an hour at Compute Engine's prices" in editor.text
    editor.set("Machine type", "a2-highgpu-4g")
    assert "Accelerator" not in editor.labels
    editor.set("Machine type", OWN_RESOURCES)
    pool = editor.scenario.pools[0]
    assert (pool.machine_type, pool.resources["gpu"], pool.price_per_hour) == (None, 4, 14.69354)


def test_the_ceiling_names_the_start_that_reaches_the_wanted_size_and_can_apply_it():
    editor = Editor("cluster", "vertex-ceiling")
    assert "Node ceiling: 16." in editor.text
    assert "To reach 32, create it with **17 nodes**" in editor.text
    editor.app.number_input[0].set_value(100)
    editor.run()
    editor.click("Add 49 nodes to pool worker at the start")
    assert editor.scenario.pools[0].initial == 64
    assert "Node ceiling: 112." in editor.text


def test_a_machine_keeps_its_size_and_price_where_it_cannot_be_named():
    vertex = load_scenario("vertex-ceiling")
    [before] = machines(vertex, vertex.pools[0])
    for kind in ("ray", "karpenter"):
        after = switched(vertex, "autoscaler.kind", kind).scenario
        [machine] = machines(after, after.pools[0])
        assert (machine.resources, machine.price_per_hour) == (before.resources, pytest.approx(before.price_per_hour))
