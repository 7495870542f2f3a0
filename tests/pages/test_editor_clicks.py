import pytest

from engine.notation.quantities import parse_typed_quantity
from engine.scenario.editing.new_entries import new_scenario
from engine.scenario.storing.files import load_preset, parse_scenario
from tests.pages.support import Editor

LISTS = parse_scenario("""
autoscaler: {kind: karpenter}
sliders: [{path: seed, label: A, values: [1, 2]}, {path: seed, label: B, values: [1, 2]}]
instance_types:
  - {name: a, resources: {cpu: 1}, price_per_hour: 1}
  - {name: b, resources: {cpu: 1}, price_per_hour: 1}
pools:
  - {name: a, requirements: [{key: x, values: a}, {key: y, values: b}], budgets: [{nodes: 1}, {nodes: 2}]}
  - {name: b}
jobs: [{name: a}, {name: b}]
actions:
  - {at: 1m, do: request_resources, bundles: [{resources: {cpu: 1}}, {resources: {cpu: 2}}]}
  - {at: 2m, do: stop_autoscaler}
""")


@pytest.mark.parametrize(
    ("page", "tab", "address"),
    [
        ("workload", None, ("jobs", 0)),
        ("workload", "Actions", ("actions", 0)),
        ("workload", "Actions", ("actions", 0, "bundles", 0)),
        ("cluster", None, ("pools", 0)),
        ("cluster", None, ("pools", 1)),
        ("cluster", None, ("pools", 0, "requirements", 0)),
        ("cluster", None, ("pools", 0, "budgets", 0)),
        ("cluster", "Instance types", ("instance_types", 0)),
        ("cluster", "Scenario", ("sliders", 1)),
    ],
)
def test_two_clicks_on_remove_before_the_redraw_remove_one_entry(page, tab, address):
    editor = Editor(page, LISTS)
    editor.go(page, tab)
    expected = editor.app.session_state["draft"].removed(address).scenario
    editor.click(editor.key_of("remove", address), times=2)
    assert editor.scenario == expected
    assert not editor.errors


def test_a_value_that_arrives_with_a_click_goes_in_first():
    editor = Editor("workload", LISTS)
    editor.input("Pods").set_value("77")
    editor.input("Name").set_value("typed")
    editor.click("Duplicate")
    assert [(job.name, job.count) for job in editor.scenario.jobs] == [("typed", 77), ("b", 1), ("typed-1", 77)]
    editor.input("Pods").set_value("5")
    editor.click("Remove")
    assert [job.count for job in editor.scenario.jobs] == [77, 1]


def test_a_queue_that_is_renamed_stays_open_and_is_the_one_that_remove_takes():
    editor = Editor("queues", parse_scenario("scheduler: {queues: [{path: root.a}, {path: root.b}]}"))
    editor.toggle_queue("root.a")
    editor.set("Path", "root.c")
    editor.input("Path").set_value("root.d")
    editor.click("Remove")
    assert editor.scenario.leaf_queues() == ["root.b"]


@pytest.mark.parametrize("typed", ["16", " 0.5 ", "512m", "1e3", 16])
def test_typed_memory_of_a_few_bytes_is_refused_with_the_units_to_choose_from(typed):
    with pytest.raises(ValueError, match=r"Gi for gibibytes or .*Mi"):
        parse_typed_quantity(typed, "Memory")


def test_every_memory_input_refuses_a_bare_number_and_shows_what_it_understood():
    editor = Editor("cluster", new_scenario())
    for page, label in [("cluster", "memory"), ("workload", "memory"), ("queues", "Max of root.default (memory)")]:
        editor.go(page)
        if page == "queues":
            editor.set("Resource", "memory")
        before = editor.scenario
        editor.set(label, "16")
        assert (editor.scenario, "16Gi" in editor.errors[0]) == (before, True)
        for typed, shown in [("17179869184", "16Gi"), ("16384 mib", "16Gi"), ("8GB", "8G")]:
            editor.set(label, typed)
            assert (editor.input(label).value, editor.errors) == (shown, [])


def test_a_slider_on_memory_refuses_bare_numbers():
    editor = Editor("cluster", new_scenario())
    editor.go("cluster", "Scenario")
    editor.click("Add a slider")
    editor.set("Setting", "jobs[batch].resources.memory")
    editor.set("Values", "8, 16")
    assert "8Gi" in editor.errors[0]


def test_moving_a_queue_under_a_leaf_with_jobs_warns_on_the_queues_page():
    editor = Editor("queues")
    editor.toggle_queue("root.b")
    editor.set("Path", "root.a.b")
    assert "parent of root.a.b" in editor.app.warning[0].value.replace("\\", "")


def test_switching_back_says_what_it_restored():
    editor = Editor("cluster", "ray-burst")
    editor.set("Autoscaler", "vertex")
    assert "Changed to suit" in editor.text
    editor.set("Autoscaler", "ray")
    assert "Restored" in editor.text
    assert editor.scenario == load_preset("ray-burst")
