"""Exporting Ray clusters inside Kubernetes, and Helm values."""

import pytest

from engine import ScenarioError, parse_scenario, with_settings
from engine.exporting.files import export
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.model.children import children_of
from tests.formats.support import NODE_POOL, QUEUES, RAY_CLUSTER, changed_lines, exported_into
from tests.importing.support import imported
from tests.systems.kuberay.support import CLUSTER, KUEUE, NODE, TASKS, VALUES, annotated, cluster

ETL, CHART = "ray_clusters[etl]", "ray_clusters[raycluster-kuberay]"
RAY_JOB = cluster("RayJob", annotated(tasks=TASKS, at="1m", startup_time="30s"), own={"shutdownAfterJobFinishes": True})
STACK = """
pools: [{name: n, resources: {cpu: 64, memory: 256Gi, gpu: 8}, initial: 2}]
scheduler: {kind: kube-scheduler}
ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 3m, version: v1, sidecar: {cpu: 0.1}}
    pools: [{name: cpu, max: 10, resources: {cpu: 8, disk: 2}}, {name: gpu, min: 1, num_of_hosts: 2}]
    jobs: [{name: work, at: 1m, count: 24, runtime: 10m}]
  - name: train
    at: 5m
    autoscaler: {kind: none}
    pools: [{name: big, min: 2}]
    ray_job: {shutdown_after_job_finishes: true, backoff_limit: 1}
    jobs: [{name: fit, count: 2, resources: {cpu: 4}, runtime: 20m, stops_as_a_whole: true}]
jobs:
  - {name: ray-head, resources: {cpu: 1, memory: 2Gi}, startup_time: 1m, priority: 100, do_not_disrupt: true}
  - {name: ray-cpu, resources: {cpu: 6, memory: 8Gi}, startup_time: 1m}
  - {name: ray-gpu, resources: {cpu: 6, gpu: 1}, tolerations: [gpu]}
  - {name: train-head, resources: {cpu: 1, memory: 2Gi}}
  - {name: train-big, resources: {cpu: 4, memory: 8Gi}}
  - {name: web, controller: Deployment, count: 2}
"""


def meaning(scenario):
    """What the Ray clusters are to a run, however it is spelt."""
    pods = (
        "resources",
        "queue",
        "priority",
        "label_selector",
        "tolerations",
        "startup_time",
        "do_not_disrupt",
        "count",
        "gang",
    )
    served = {job.name: job.model_dump(include=set(pods)) for job in scenario.served_jobs()}
    return [
        (
            each.entry.at,
            each.entry.ray_job,
            each.entry.suspend,
            each.entry.jobs,
            each.scenario.pools,
            each.scenario.autoscaler,
            each.entry.autoscaler.allocate_timeout,
            [served.get(name) for name in each.pods.names()],
        )
        for each in children_of(scenario).values()
    ]


@pytest.mark.parametrize("text", [RAY_CLUSTER, RAY_JOB, cluster("RayService"), VALUES])
@pytest.mark.parametrize("other", [NODE_POOL, QUEUES, KUEUE])
def test_an_untuned_stack_gives_the_original_back(text, other):
    result = exported_into(text, imported(text, other).scenario)
    assert (result.text, result.notes) == (text, [])


@pytest.mark.parametrize(
    ("path", "value", "lines"),
    [
        (f"{ETL}.pools[small].max", 20, ["-maxReplicas: 8", "+maxReplicas: 20"]),
        ("jobs[etl-small].resources.cpu", 6, ['-cpu: "4"', '+cpu: "6"'] * 2),
        (f"{ETL}.pools[small].resources.cpu", 9, ["-rayStartParams: {}", "+rayStartParams:", '+num-cpus: "9"']),
    ],
)
def test_a_tuned_value_changes_only_its_own_lines(path, value, lines):
    scenario = with_settings(imported(RAY_CLUSTER, QUEUES).scenario, {path: value})
    assert changed_lines(RAY_CLUSTER, exported_into(RAY_CLUSTER, scenario).text) == lines


@pytest.mark.parametrize(
    "settings",
    [
        {
            f"{ETL}.autoscaler.{key}": value
            for key, value in (
                ("idle_timeout", "5m"),
                ("upscaling_speed", 1),
                ("allocate_timeout", "10m"),
                ("sidecar", {"cpu": 0.1}),
            )
        },
        {f"{ETL}.autoscaler.kind": "none", f"{ETL}.suspend": True, f"{ETL}.at": "3m"},
        {
            f"{ETL}.pools[small].{key}": value
            for key, value in (("min", 3), ("num_of_hosts", 2), ("idle_timeout", "9s"))
        },
        {
            f"{ETL}.ray_job.ttl_after_finished": "1m",
            f"{ETL}.ray_job.submission_mode": "K8sJobMode",
            f"{ETL}.jobs[work].count": 3,
        },
        {
            "jobs[etl-small].do_not_disrupt": True,
            "jobs[etl-small].startup_time": "2m",
            "jobs[etl-head].tolerations": ["a"],
        },
        {"jobs[etl-small].resources.gpu": 2, "jobs[etl-submitter].resources.cpu": 0.1},
        {f"jobs[etl-{role}].queue": "root.web" for role in ("head", "small", "submitter")},
    ],
)
def test_importing_a_tuned_file_gives_the_tuned_scenario(settings):
    tuned = with_settings(imported(RAY_JOB, QUEUES, NODE_POOL).scenario, settings)
    assert meaning(imported(exported_into(RAY_JOB, tuned).text, QUEUES, NODE_POOL).scenario) == meaning(tuned)


def test_each_layer_of_one_file_takes_its_own_tuned_value():
    text = (
        CLUSTER.replace("  name: etl\n", "  name: etl\n  annotations: {scalescope/tasks: '[]'}\n") + f"---\n{NODE_POOL}"
    )
    tuned = with_settings(imported(text).scenario, {f"{ETL}.pools[small].max": 20, "pools[batch].weight": 7})
    for key in ("kuberay", "karpenter"):
        text = export(tuned, key, ("mine.yaml", text.encode())).text
    again = imported(text).scenario
    assert (meaning(again), again.pools, "# for parsing" in text) == (meaning(tuned), tuned.pools, True)


def test_new_files_give_the_same_stack_and_the_manifests_leave_rays_pods_to_kuberay():
    scenario = parse_scenario(STACK)
    again = imported(*(export(scenario, key).text for key in ("kuberay", "kubernetes"))).scenario
    assert meaning(again) == meaning(scenario)
    assert {job.name for job in again.jobs} == {job.name for job in scenario.jobs}


def test_a_cluster_that_was_moved_inside_later_does_not_strip_its_file():
    text = cluster(group={"numOfHosts": 2}).replace("serviceAccountName: etl", "nodeSelector: {model: a100}")
    scenario = imported(KUEUE, into=imported(text).scenario).scenario
    assert exported_into(text, scenario).text == text
    tuned = with_settings(scenario, {f"{ETL}.pools[small].max": 20, "jobs[etl-small].tolerations": ["a"]})
    changes = exported_into(text, tuned).changes
    assert (len(changes), "8 is now 10" in changes[0], "tolerations" in changes[1]) == (2, True, True)


def test_a_file_of_another_cluster_is_refused():
    scenario = imported(CLUSTER, NODE).scenario
    with pytest.raises(ScenarioError, match="none of this file's Ray clusters"):
        exported_into(cluster(metadata={"name": "web"}, group={"groupName": "large"}), scenario)


@pytest.mark.parametrize(
    ("others", "settings"),
    [
        (
            (),
            {
                "pools[workergroup].max": 9,
                "pools[workergroup].min": 0,
                "pools[gpu].resources.gpu": 2,
                "autoscaler.idle_timeout": "5m",
            },
        ),
        ((), {"pools[workergroup].resources": {"cpu": 2}, "autoscaler.head.cpu": 0}),
        ((), {"pools[2]": {"name": "more", "max": 4, "resources": {"cpu": 16}}}),
        ((NODE,), {f"{CHART}.pools[gpu].max": 9, "jobs[raycluster-kuberay-workergroup].resources.memory": "8Gi"}),
    ],
)
def test_tuned_helm_values_keep_their_comments_and_import_as_they_were_tuned(others, settings):
    def sizes(scenario):
        own = next((each.scenario for each in children_of(scenario).values()), scenario)
        pools = {pool.name: (pool.min, pool.max, pool.resources) for pool in own.pools}
        return pools, own.autoscaler.idle_timeout, own.autoscaler.head

    tuned = with_settings(imported(VALUES, *others).scenario, settings)
    for result in (exported_into(VALUES, tuned), export(tuned, "kuberay-helm")):
        assert sizes(imported(result.text, *others).scenario) == sizes(tuned)
        assert not any("chart has no" in note for note in result.notes)
    assert "# the budget" in exported_into(VALUES, tuned).text


def test_what_the_chart_has_no_value_for_is_named():
    tuned = with_settings(imported(VALUES, NODE).scenario, {f"{CHART}.pools[gpu].idle_timeout": "9s"})
    assert "idleTimeoutSeconds" in " ".join(exported_into(VALUES, tuned).notes)


def test_kueues_queue_and_priority_are_written_as_labels_of_the_object():
    other = (
        KUEUE.replace("name: shared", "name: spare").replace("Queue: shared", "Queue: spare").replace("team", "night")
    )
    text = cluster(
        "RayJob",
        {"labels": {"kueue.x-k8s.io/queue-name": "team"}},
        own={"shutdownAfterJobFinishes": True},
        enableInTreeAutoscaling=False,
    )
    names = [f"jobs[etl-{role}]" for role in ("head", "small", "submitter")]
    scenario = imported(text, KUEUE, other).scenario
    assert (exported_into(text, scenario).text, exported_into(text, scenario).notes) == (text, [])
    tuned = with_settings(scenario, {f"{name}.queue": "root.spare" for name in names})
    result = exported_into(text, tuned)
    assert (result.changes, result.notes) == (["metadata.labels[kueue.x-k8s.io/queue-name]: team is now night."], [])
    new = export(with_settings(tuned, {f"{name}.workload_priority": 7 for name in names}), "kuberay").text
    assert {(job.queue, job.workload_priority) for job in imported(new, KUEUE, other).scenario.jobs} == {
        ("root.spare", 7)
    }


def test_a_link_drops_the_ray_labels_that_no_task_selects_and_an_export_from_it_leaves_them_in_the_file():
    tasks = annotated(tasks="- {name: work, label_selector: {disk: ssd}}")
    text = cluster(metadata=tasks, group={"labels": {"disk": "ssd", "owner": "private"}})
    shared = without_unused_labels(imported(text, NODE).scenario)
    assert shared.ray_clusters[0].pools[0].labels == {"disk": "ssd"}
    assert exported_into(text, shared).text == text


def test_a_new_file_keeps_the_start_up_time_of_a_ray_jobs_submitter():
    text = export(imported(RAY_JOB, NODE).scenario, "kuberay").text
    assert [job.startup_time for job in imported(text, NODE).scenario.jobs] == [30, 30, 30]


def test_manifests_of_nothing_but_ray_pods_are_refused_by_naming_the_format_for_those():
    with pytest.raises(ScenarioError, match="kuberay"):
        export(imported(CLUSTER, NODE_POOL).scenario, "kubernetes")
