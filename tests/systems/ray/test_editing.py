from engine import parse_scenario
from engine.scenario.editing.switching import switched
from engine.scenario.model.workload import Children
from tests.pages.support import Editor


def test_ray_1_0_has_a_target_utilisation_and_no_speed():
    editor = Editor("cluster", "ray-burst")
    assert editor.labels & {"Upscaling speed", "Target utilisation"} == {"Upscaling speed"}
    editor.set("Version", "1.0")
    assert editor.labels & {"Upscaling speed", "Target utilisation"} == {"Target utilisation"}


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


def test_a_ray_job_is_given_nested_tasks():
    editor = Editor("workload", "ray-burst")
    editor.set("Each task submits nested tasks", True)
    editor.set("Runtime of a nested task", "exponential")
    editor.set("The parent waits", False)
    expected = Children(count=4, runtime={"distribution": "exponential", "mean": "1m"}, wait=False)
    assert editor.scenario.jobs[0].children == expected
