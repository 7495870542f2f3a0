"""KubeRay's objects beside Kubernetes' own."""

import pytest
import yaml

from engine import simulate, with_settings
from engine.importing.reimporting import with_edits
from engine.scenario.imported.stand_ins import made_up_work, standing
from engine.scenario.model.children import children_of
from tests.formats.support import NODE_POOL, QUEUES, RAY_CLUSTER, exported_into
from tests.importing.support import imported, jobs, pod, refusal, said
from tests.support import Mentions
from tests.systems.kuberay.support import CLUSTER, KUEUE, NODE, TASKS, VALUES, annotated, cluster

IN_TEAM = {"labels": {"kueue.x-k8s.io/queue-name": "team"}}
NODE_LIST = "name,cpu,memory,count\nbig,32,128Gi,2\n"


def only(result):
    (child,) = children_of(result.scenario).values()
    return child


@pytest.mark.parametrize("other", [QUEUES, NODE_POOL, NODE, NODE_LIST, KUEUE, pod()])
@pytest.mark.parametrize("step", [1, -1])
def test_beside_anything_of_kubernetes_a_cluster_keeps_its_own_autoscaler_and_its_pods_are_jobs(other, step):
    result = imported(*[CLUSTER, other][::step])
    inside = only(result).scenario
    (pool,) = inside.pools
    assert (pool.min, pool.initial, pool.max, pool.resources) == (1, 2, 8, {"cpu": 4, "memory": 8 * 10**9})
    assert (inside.autoscaler.kind, inside.autoscaler.head["cpu"]) == ("ray", 0)
    assert jobs(result)["etl-small"].resources == {"cpu": 4, "memory": 4 * 10**9}


def test_two_clusters_get_stand_in_nodes_on_which_all_their_stand_in_tasks_finish():
    scenario = imported(CLUSTER, cluster(metadata={"name": "web"})).scenario
    assert made_up_work(scenario) == {"stand-in-etl-small", "stand-in-web-small"}
    assert {(each.what, each.of) for each in standing(scenario)} >= {("workload", "etl"), ("workload", "web")}
    last = simulate(scenario).summary()
    assert (last["pending"], last["completed"]) == (0, 160)


def test_annotations_give_the_tasks_the_times_and_the_actions():
    text = cluster(metadata=annotated(tasks=TASKS, at="2m", startup_time="30s", delete_at="1h", replicas="9m=5"))
    result = imported(text, NODE)
    assert (only(result).entry.at, [(job.name, job.count) for job in only(result).entry.jobs]) == (120, [("work", 12)])
    assert [job.startup_time for job in result.scenario.jobs] == [30, 30]
    assert [(each.do, each.job) for each in result.scenario.actions] == [
        ("cancel", "etl-head"),
        ("resize", "etl-small"),
    ]
    assert [job.name for job in imported(text).scenario.jobs] == ["work"]


def test_a_wrong_task_is_refused_with_its_line():
    text = CLUSTER.replace(
        "  name: etl\n",
        "  name: etl\n  annotations:\n    scalescope/tasks: |\n      - {name: a}\n      - {name: b, cuont: 2}\n",
    )
    assert refusal(text, NODE) == Mentions("line 8", "count")


def test_two_clusters_may_call_their_tasks_the_same():
    texts = [cluster(metadata={"name": name} | annotated(tasks=TASKS)) for name in "ab"]
    assert [each.jobs[0].name for each in imported(*texts).scenario.ray_clusters] == ["work", "b/work"]


def test_a_ray_job_has_its_life_and_its_submitter():
    own = {"shutdownAfterJobFinishes": True, "ttlSecondsAfterFinished": 60, "backoffLimit": 2, "suspend": True}
    result = imported(cluster("RayJob", annotated(runtime="10m"), own=own), NODE)
    entry = only(result).entry
    assert (entry.ray_job.ttl_after_finished, entry.ray_job.backoff_limit, entry.ray_job.runtime) == (60, 2, 600)
    assert (entry.suspend, entry.jobs) == (True, ())
    assert jobs(result)["etl-submitter"].resources == {"cpu": 0.5, "memory": 200 * 2**20}
    assert "etl-submitter" not in jobs(imported(cluster("RayJob", own={"submissionMode": "HTTPMode"}), NODE))


def test_a_ray_service_gives_its_cluster_and_says_that_serve_is_left_out():
    result = imported(cluster("RayService"), NODE)
    assert only(result).entry.ray_job is None
    assert "Serve" in " ".join(result.scenario.ignored)


def test_labels_on_the_object_choose_the_queue_of_all_its_pods():
    assert {job.queue for job in imported(RAY_CLUSTER, QUEUES).scenario.jobs} == {"root.research.vision"}
    elastic = IN_TEAM | {"annotations": {"kueue.x-k8s.io/elastic-job": "true"}}
    scenario = imported(
        cluster("RayJob", elastic, own={"shutdownAfterJobFinishes": True, "suspend": True}), KUEUE
    ).scenario
    assert {(job.queue, job.elastic) for job in scenario.jobs} == {("root.shared", True)}
    assert (scenario.ray_clusters[0].suspend, scenario.ignored) == (False, ())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (cluster("RayJob", own={"ttlSecondsAfterFinished": 5}), ("KubeRay", "ttlSecondsAfterFinished")),
        (cluster("RayJob", own={"suspend": True}), ("KubeRay", "suspend")),
        (
            cluster("RayJob", own={"deletionStrategy": {"onSuccess": {"policy": "DeleteSelf"}}}),
            ("KubeRay", "onFailure"),
        ),
        (cluster(metadata={"name": "Etl"}), ("KubeRay", "lower-case")),
        (cluster(metadata={"annotations": {"ray.io/ft-enabled": "true"}}, gcsFaultToleranceOptions={}), ("both",)),
        (cluster(group={"idleTimeoutSeconds": 5}), ("KubeRay", "v2")),
    ],
)
def test_what_the_operator_would_refuse_stops_the_import_with_its_line(text, words):
    assert refusal(text, KUEUE) == Mentions("line", *words)


def test_an_unknown_key_is_only_reported_and_so_is_a_fault_of_a_cluster_that_comes_alone():
    misspelt = cluster("RayJob", own={"shutdownAfterJobFinished": True})
    assert said(imported(misspelt, KUEUE), "Does not add up") == Mentions("KubeRay", "perhaps for")
    assert said(imported(cluster(group={"idleTimeoutSeconds": 5})), "Does not add up") == Mentions("KubeRay", "v2")


@pytest.mark.parametrize(("status", "names"), [("", []), ("status: {state: ready}\n", ["etl"])])
def test_a_dumped_cluster_that_the_operator_would_refuse_gets_no_pods_unless_it_has_run(status, names):
    result = imported(cluster(metadata={"uid": "u1"}, group={"idleTimeoutSeconds": 5}) + status, NODE)
    assert [each.name for each in result.scenario.ray_clusters] == names
    assert "idleTimeoutSeconds" in said(result, "Does not add up")


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (cluster(metadata=IN_TEAM), "elastic-job"),
        (cluster("RayJob", IN_TEAM, enableInTreeAutoscaling=False), "shutdownAfterJobFinishes"),
    ],
)
def test_what_kueue_would_never_admit_is_refused_beside_its_queues_and_reported_without_them(text, remedy):
    assert refusal(text, KUEUE) == Mentions("Kueue", remedy)
    assert remedy in said(imported(text, NODE), "Does not add up")


def test_a_second_cluster_joins_an_open_one_inside_kubernetes():
    scenario = imported(cluster(metadata={"name": "web"}), into=imported(CLUSTER).scenario).scenario
    assert [each.name for each in scenario.ray_clusters] == ["etl", "web"]


def test_a_trace_without_queues_becomes_the_tasks_of_the_one_cluster():
    trace = "job,arrival,runtime,cpu\na,0,60,2\nb,30,60,2\n"
    for result in (imported(CLUSTER, NODE, trace), imported(trace, into=imported(CLUSTER, NODE).scenario)):
        assert [job.name for job in only(result).entry.jobs] == ["a", "b"]
        assert list(jobs(result)) == ["etl-head", "etl-small"]
    assert "a" in jobs(imported(CLUSTER, NODE, "job,arrival,runtime,cpu,queue\na,0,60,2,web\n"))


def dumped(kind, name, owner=None, **rest):
    metadata = {"name": name, "uid": name, **rest.pop("metadata", {})}
    metadata |= {"ownerReferences": [{"kind": owner[0], "name": owner[1], "controller": True}]} if owner else {}
    return yaml.safe_dump(
        {"apiVersion": "batch/v1" if kind == "Job" else "v1", "kind": kind, "metadata": metadata, **rest}
    )


def ray_pod(name, owner, role=None, node="n1"):
    labels = {"ray.io/node-type": role, "ray.io/group": "small"} if role else {}
    spec = {"nodeName": node, "containers": [{"resources": {"requests": {"cpu": 1}}}]}
    return dumped("Pod", name, owner, metadata={"labels": labels}, spec=spec, status={"phase": "Running"})


def test_in_a_dump_a_ray_jobs_cluster_submitter_and_pods_are_counted_once():
    live = ("RayCluster", "etl-x7")
    files = [
        cluster("RayJob") + "status: {rayClusterName: etl-x7, jobDeploymentStatus: Running}\n",
        cluster(
            metadata={"name": "etl-x7", "ownerReferences": [{"kind": "RayJob", "name": "etl"}]}, group={"replicas": 3}
        ),
        dumped("Job", "etl", ("RayJob", "etl"), spec={"template": {"spec": {"containers": [{}]}}}),
        ray_pod("submitter", ("Job", "etl")),
        ray_pod("head", live, "head"),
        *(ray_pod(f"worker-{number}", live, "worker") for number in range(3)),
    ]
    result = imported(*files, NODE)
    running = {name: job.running_on for name, job in jobs(result).items()}
    assert running == {"etl-head": {"n1": 1}, "etl-small": {"n1": 3}, "etl-submitter": {"n1": 1}}
    assert (only(result).scenario.pools[0].initial, result.agreement.pods, result.agreement.disagreements) == (3, 5, ())
    assert not imported(*files).scenario.ray_clusters


def test_growth_that_kueue_gates_in_a_dump_waits_for_quota_and_exports_as_it_was():
    owner, elastic = ("RayCluster", "etl"), "kueue.x-k8s.io/elastic-job"
    text = cluster(metadata=IN_TEAM | {"annotations": {elastic: "true"}}, group={"replicas": 6})
    gated = {
        "metadata": {"labels": {"ray.io/node-type": "worker", "ray.io/group": "small"}},
        "spec": {"schedulingGates": [{"name": elastic}], "containers": [{}]},
    }
    pods = [ray_pod(role, owner, role).replace("small", "headgroup", role == "head") for role in ("head", "worker")]
    result = imported(text, *pods, *(dumped("Pod", f"new-{n}", owner, **gated) for n in range(5)), KUEUE, NODE)
    workers = simulate(result.scenario, at_least=10).snapshot(10)["jobs"]["etl-small"]
    assert (workers["running"], workers["held"], result.agreement.disagreements) == (1, 5, ())
    assert exported_into(text, result.scenario).text == text


def test_results_from_a_dump_say_that_it_has_no_ray_tasks():
    pods = [ray_pod(role, ("RayCluster", "etl"), role) for role in ("head", "worker")]
    assert " ".join(imported(cluster(), *pods, NODE).scenario.ignored) == Mentions("tasks", "idle", "etl")
    assert not imported(cluster(), NODE).scenario.ignored


def test_a_cluster_joins_an_open_scenario_of_pods_and_a_corrected_file_keeps_its_tasks():
    opened = imported(NODE_POOL, pod()).scenario
    first = imported(cluster(metadata=annotated(tasks=TASKS)), into=opened)
    assert (first.scenario.pools, list(jobs(first))) == (opened.pools, ["p", "etl-head", "etl-small"])
    second = imported(cluster(group={"groupName": "large"}), into=first.scenario)
    assert list(jobs(second)) == ["p", "etl-head", "etl-large"]
    assert [job.name for job in only(second).entry.jobs] == ["work"]


@pytest.mark.parametrize(
    ("other", "queue"), [(NODE_POOL, "root.default"), (KUEUE, "root.shared"), (NODE, "root.default")]
)
def test_an_open_ray_cluster_moves_inside_the_kubernetes_that_is_added_with_its_tuning_and_its_tasks(other, queue):
    alone = with_settings(imported(cluster(metadata=annotated(tasks=TASKS))).scenario, {"pools[small].max": 5})
    result = imported(other, into=alone)
    inside = only(result).scenario
    assert (inside.pools[0].max, inside.pools[0].resources, inside.jobs) == (5, alone.pools[0].resources, alone.jobs)
    assert (inside.autoscaler.idle_timeout, inside.autoscaler.head) == (60, alone.autoscaler.head)
    assert {job.queue for job in result.scenario.jobs} == {queue}
    again = imported(CLUSTER, into=result.scenario)
    assert (jobs(again)["etl-small"].resources["memory"], only(again).entry.jobs) == (4 * 10**9, alone.jobs)
    assert not any("imported alone" in line for line in again.scenario.ignored)


def test_edits_inside_a_cluster_outlast_a_further_file():
    old = imported(CLUSTER, NODE).scenario
    edited = with_settings(old, {"ray_clusters[etl].pools[small].max": 5})
    new = imported(cluster(group={"minReplicas": 2}), NODE, QUEUES).scenario
    (pool,) = with_edits(old, edited, new).scenario.ray_clusters[0].pools
    assert (pool.min, pool.max) == (2, 5)


def test_edits_to_a_cluster_that_was_alone_follow_it_inside_kubernetes():
    old = imported(CLUSTER).scenario
    edited = with_settings(
        old, {"pools[small].max": 5, "autoscaler.idle_timeout": "3m", "jobs[stand-in-small].count": 7}
    )
    carried = with_edits(old, edited, imported(CLUSTER, NODE_POOL).scenario)
    (entry,) = carried.scenario.ray_clusters
    assert (entry.pools[0].max, entry.autoscaler.idle_timeout, [job.count for job in entry.jobs]) == (5, 180, [7])
    assert ([job.name for job in carried.scenario.jobs], carried.dropped) == (["etl-head", "etl-small"], ())


def test_helm_values_are_merged_with_the_charts_defaults():
    pools = {pool.name: (pool.min, pool.max, pool.resources) for pool in imported(VALUES).scenario.pools}
    assert pools == {"workergroup": (1, 3, {"cpu": 4, "memory": 2**30}), "gpu": (0, 2, {"cpu": 8, "gpu": 1})}
    inside = jobs(imported(VALUES, NODE))
    assert inside["raycluster-kuberay-workergroup"].resources == {"cpu": 1, "memory": 2**30}
    assert inside["raycluster-kuberay-gpu"].label_selector == {"model": "a100"}


def test_the_chart_reads_a_max_of_0_as_no_limit_and_a_wrong_value_is_refused_with_its_own_line():
    assert imported(VALUES.replace("maxReplicas: 3", "maxReplicas: 0")).scenario.pools[0].max is None
    assert "line 9" in refusal(VALUES.replace('cpu: "4"', "cpu: four"))


@pytest.mark.parametrize("written", [0, 9])
def test_replicas_outside_the_bounds_are_kept_as_written_for_kueue_and_can_be_mended_by_an_export(written):
    text = cluster(metadata=IN_TEAM, group={"replicas": written}, enableInTreeAutoscaling=False)
    scenario = imported(text, KUEUE).scenario
    (group,) = scenario.ray_clusters[0].pools
    assert group.initial == written
    mended = with_settings(scenario, {"ray_clusters[etl].pools[small].initial": group.initial_replicas})
    exported = [yaml.safe_load(exported_into(text, each).text) for each in (scenario, mended)]
    assert [each["spec"]["workerGroupSpecs"][0]["replicas"] for each in exported] == [written, group.initial_replicas]


@pytest.mark.parametrize("mode", ["HTTPMode", "SidecarMode"])
def test_a_gang_of_a_ray_job_that_has_no_submitter_pod_imports_and_runs(mode):
    labels = {"yunikorn.apache.org/queue": "root.ml", "ray.io/gang-scheduling-enabled": "true"}
    text = cluster("RayJob", annotated(tasks=TASKS) | {"labels": labels}, own={"submissionMode": mode})
    scenario = imported(text, NODE).scenario
    assert simulate(scenario).snapshot()["jobs"]["work"]["completed"] == 12


@pytest.mark.parametrize(("label", "scheduler"), [("volcano.sh/queue-name", "Volcano"), ("kai.scheduler/queue", "KAI")])
def test_a_queue_of_a_scheduler_that_is_not_modelled_is_named_beside_the_results(label, scheduler):
    (line,) = imported(cluster(metadata={"labels": {label: "team"}}), NODE).scenario.ignored
    assert scheduler in line


def test_stand_in_nodes_have_room_for_the_memory_of_the_heads_sidecar():
    head = {"template": {"spec": {"containers": [{"resources": {"limits": {"cpu": 2, "memory": "8Gi"}}}]}}}
    document = yaml.safe_load(cluster(metadata=annotated(tasks=TASKS), headGroupSpec=head))
    del document["spec"]["workerGroupSpecs"]
    text = yaml.safe_dump(document)
    assert simulate(imported(text, pod()).scenario).snapshot()["jobs"]["work"]["completed"] == 12


@pytest.mark.parametrize("other", [KUEUE, NODE])
def test_ray_pods_that_kueue_would_admit_one_by_one_run_and_say_that_they_use_no_quota(other):
    document = yaml.safe_load(cluster(metadata=annotated(tasks=TASKS)))
    document["spec"]["workerGroupSpecs"][0]["template"]["metadata"] = IN_TEAM
    scenario = imported(yaml.safe_dump(document), other).scenario
    assert " ".join(scenario.ignored) == Mentions("one by one", "etl-small")
    assert simulate(scenario).snapshot()["jobs"]["work"]["completed"] == 12


def test_helm_values_that_only_size_the_workers_are_recognised():
    (_, pool) = imported("worker: {replicas: 3, resources: {limits: {cpu: 4}}}").scenario.pools
    assert (pool.initial, pool.resources["cpu"]) == (3, 4)
    assert "not recognised" in refusal("worker: {replicaCount: 3, resources: {limits: {cpu: 4}}}")
