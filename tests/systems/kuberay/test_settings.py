import pytest

from engine import ScenarioError, parse_scenario
from engine.scenario.checks.notes import notes
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.model.children import children_of
from tests.systems.kuberay.stacks import stack

MI = 2**20
WITH_MEMORY = "pools: [{name: vm, resources: {cpu: 64, memory: 256Gi}, min: 1}]"


def requests(*arguments, **parts):
    scenario = parse_scenario(stack(*arguments, rest=WITH_MEMORY, **parts))
    return {job.name: job.resources for job in scenario.served_jobs()}


@pytest.mark.parametrize(
    ("ray", "options", "cpu", "memory"),
    [
        ("", "", 1.5, 1536 * MI),
        ("", "kind: none", 1, 1024 * MI),
        ("", "sidecar: {cpu: 100m}", 1.1, 1024 * MI),
        ("ray_job: {submission_mode: SidecarMode}", "", 2, 1736 * MI),
    ],
)
def test_the_heads_request_includes_its_sidecars(ray, options, cpu, memory):
    head = requests(ray, options=options, head="resources: {cpu: 1, memory: 1Gi}")["ray-head"]
    assert head == {"cpu": cpu, "memory": memory}


def test_a_workers_init_container_is_a_floor_and_not_an_addition():
    assert requests(worker="resources: {cpu: 100m, memory: 1Gi}")["ray-cpu"] == {"cpu": 0.2, "memory": 1024 * MI}


def test_only_a_ray_job_in_the_default_mode_gets_a_submitter():
    assert requests("ray_job: {}")["ray-submitter"] == {"cpu": 0.5, "memory": 200 * MI}
    assert "ray-submitter" not in requests("ray_job: {submission_mode: HTTPMode}")


def test_no_memory_is_added_where_no_node_states_any():
    assert [job.resources.keys() for job in parse_scenario(stack("ray_job: {}")).served_jobs()] == [{"cpu"}] * 3


@pytest.mark.parametrize(
    ("worker", "group", "offered"),
    [
        ("resources: {cpu: 500m}", "", {"cpu": 1}),
        ("resources: {cpu: 1}, limits: {cpu: 2500m}", "", {"cpu": 3}),
        ("resources: {cpu: 1, amd.com/gpu: 2}", "resources: {cpu: 4, slot: 1}", {"cpu": 4, "gpu": 2, "slot": 1}),
        ("resources: {cpu: 1, google.com/tpu: 4, hugepages-2Mi: 1}", "", {"cpu": 1, "TPU": 4}),
    ],
)
def test_a_worker_offers_what_its_group_says_or_else_its_limit_or_request_rounded_up(worker, group, offered):
    child = children_of(parse_scenario(stack(worker=worker, group=group)))["ray"]
    assert child.scenario.pools[0].resources == offered


def test_a_setting_of_the_childs_scenario_is_changed_through_the_parent():
    scenario = parse_scenario(stack(group="max: 2, num_of_hosts: 4"))
    wanted = {"pools[cpu].max": 12, "pools[cpu].boot_time": "1m", "jobs[work].resources.gpu": 1}
    changed = with_settings(scenario, children_of(scenario)["ray"].settings_in_parent(wanted))
    own = children_of(changed)["ray"].scenario
    assert (own.pools[0].max, own.pools[0].boot_time, own.jobs[0].resources) == (12, 60, {"cpu": 4, "gpu": 1})


def test_a_scenario_with_an_implied_submitter_is_saved_and_read_back_unchanged():
    scenario = parse_scenario(stack("ray_job: {}"))
    assert from_data(to_data(scenario)) == scenario


@pytest.mark.parametrize(
    ("parts", "path"),
    [
        ({"group": "name: gpu"}, "ray_clusters[ray].pools[gpu].name"),
        ({"group": "name: head"}, "ray_clusters[ray].pools[head].name"),
        ({"group": "min: 3, max: 2"}, "ray_clusters[ray].pools[cpu].max"),
        ({"worker": "count: 3"}, "jobs[ray-cpu].count"),
        ({"worker": "queue: root.other"}, "jobs[ray-cpu].queue"),
        ({"others": "{name: web, application: ray}"}, "jobs[web].application"),
        ({"others": "{name: work}"}, "ray_clusters[ray].jobs[work].name"),
        ({"tasks": "{name: work, repeat: {every: 1m}}"}, "ray_clusters[ray].jobs[work].repeat"),
        ({"ray": "actions: [{at: 1m, do: scale, pool: cpu, to: 1}]"}, "ray_clusters[ray].actions[0].do"),
        ({"rest": "actions: [{at: 1m, do: cancel, job: work}]"}, "actions[0].job"),
        ({"rest": "actions: [{at: 1m, do: resize, job: ray-head, to: 2}]"}, "actions[0].job"),
        ({"group": "min: 0", "rest": "actions: [{at: 1m, do: resize, job: ray-cpu, to: 99999}]"}, "actions[0].to"),
        ({"rest": "scheduler: {kind: ray}"}, "ray_clusters"),
        ({"ray": "suspend: true, ray_job: {}"}, "ray_clusters[ray].ray_job.shutdown_after_job_finishes"),
        ({"ray": "ray_job: {ttl_after_finished: 1m}"}, "ray_clusters[ray].ray_job.ttl_after_finished"),
        (
            {"ray": "ray_job: {deletion_rules: [{policy: DeleteWorkers}]}"},
            "ray_clusters[ray].ray_job.deletion_rules[0].policy",
        ),
    ],
)
def test_a_refusal_names_the_setting(parts, path):
    with pytest.raises(ScenarioError) as refused:
        parse_scenario(stack(**parts))
    assert [problem.path for problem in refused.value.problems] == [path]


@pytest.mark.parametrize(
    ("parts", "paths"),
    [
        ({}, []),
        ({"options": "kind: none", "group": "min: 1"}, []),
        ({"tasks": "{name: work}, {name: big, resources: {cpu: 5}}"}, ["ray_clusters[ray].jobs[big].resources"]),
        ({"worker": "resources: {gpu: 0}", "tasks": ""}, ["jobs[ray-cpu].resources"]),
        ({"group": "max: 2, initial: 5"}, ["ray_clusters[ray].pools[cpu].initial"]),
        ({"head": "gang: true", "rest": "scheduler: {kind: yunikorn}"}, ["ray_clusters[ray].pools[cpu].min"]),
    ],
)
def test_notes_point_at_the_settings_inside_a_ray_cluster(parts, paths):
    assert [note.path for note in notes(parse_scenario(stack(**parts)))] == paths
