"""The stack on the Cluster page, and the editors of Ray clusters."""

import pytest

from engine import load_scenario, simulate
from engine.api.forms import stack_layers
from tests.pages.support import Editor


def titles(preset):
    return [layer.title for layer in stack_layers(load_scenario(preset))]


def test_the_stack_has_the_layers_that_the_scenario_has():
    assert titles("kuberay-cold-start")[2:6] == ["KubeRay", "Kueue", "kube-scheduler", "Karpenter"]
    assert [layer.name for layer in stack_layers(load_scenario("ray-burst"))] == [
        "work",
        "scheduler",
        "autoscaler",
        "cloud",
    ]


@pytest.mark.parametrize(
    ("layer", "label"),
    [
        ("work", "Tasks"),
        ("child", "Idle timeout"),
        ("pods", "Max replicas"),
        ("admission", "New queue"),
        ("scheduler", "Scheduler"),
        ("cloud", "Boot time"),
    ],
)
def test_a_click_on_a_layer_opens_its_inputs(layer, label):
    editor = Editor("cluster", "kuberay-cold-start")
    editor.go("cluster", "Faults")
    editor.tab = None
    editor.click(f"edit-layer-{layer}")
    assert label in editor.labels


def test_a_ray_job_is_built_up_without_yaml_and_taken_apart_again():
    editor = Editor("cluster", "karpenter-blocked-node")
    before = editor.scenario
    editor.go("cluster", "Ray clusters")
    editor.click("Add a RayCluster")
    as_added = editor.scenario
    editor.set("RayJob", True)
    assert "Submitter" in [each.value for each in editor.app.subheader]
    editor.set("RayJob", False)
    assert editor.scenario == as_added

    editor.set("RayJob", True)
    editor.set("Name", "cpu")  # The worker group's comes first.
    editor.click("Add a worker group")
    editor.go("workload", "Ray tasks")
    editor.set("Tasks", "3")
    editor.set("Retries", "5")
    editor.go("workload", "Actions")
    editor.set("Actions", 1)
    run = simulate(editor.scenario)
    assert run.snapshot()["jobs"]["tasks-1"]["completed"] == 3
    assert list(run.snapshot()["ray_clusters"]["raycluster-1"]["pools"]) == ["cpu", "group-1"]

    editor.go("cluster", "Ray clusters")
    editor.click(editor.key_of("remove", ("ray_clusters", 0)))
    assert editor.scenario == before


def test_an_empty_offer_shows_what_follows_from_the_pod():
    editor = Editor("cluster", "kuberay-cold-start")
    editor.go("cluster", "Ray clusters")
    editor.set("cpu", "7500m")
    request, offer, *_ = (each for each in editor.app.text_input if each.label == "cpu")
    assert (request.value, offer.value, offer.placeholder.split(",")[0]) == ("7.5", "", "8")


def test_what_kuberay_decides_is_not_offered_on_its_pods():
    editor = Editor("cluster", "kuberay-cold-start")
    editor.go("workload", "Jobs")
    assert {"Start-up time", "Tolerations", "Elastic"} <= editor.labels
    decided = {"Name", "Pods", "Arrives at", "Runtime", "Repeat", "Controller", "Driver", "Admitted pod by pod"}
    assert not decided & editor.labels
