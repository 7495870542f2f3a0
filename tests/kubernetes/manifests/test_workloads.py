import json

import pytest

from engine import parse_scenario
from tests.importing.support import GI, config, fixture, imported, jobs, pod, refusal, said
from tests.kubernetes.manifests.support import as_list, container, node, read, thing, web, workload
from tests.support import Mentions

MI = 2**20


def test_a_job_takes_its_size_gang_and_the_priority_class_of_a_later_document():
    train = jobs(imported(fixture("workloads.yaml")))["train"]
    assert (train.queue, train.count, train.resources, train.runtime) == ("root.research", 4, {"cpu": 2, "gpu": 1}, 600)
    assert (train.priority, train.preemptible, train.can_preempt) == (500, False, False)
    assert (train.gang.style, train.gang.timeout, train.tolerations) == ("hard", 90, ("gpu",))


def test_a_deployment_runs_for_ever_in_the_queue_of_its_namespace():
    job = jobs(imported(fixture("workloads.yaml")))["web"]
    assert (job.queue, job.controller, job.count, job.runtime) == ("root.shop", "Deployment", 3, "forever")


def test_spark_pods_have_the_memory_that_spark_adds_up_and_form_one_gang():
    found = jobs(imported(fixture("workloads.yaml")))
    driver, executor = found["etl-driver"], found["etl-executor"]
    assert driver.resources == {"cpu": 1, "memory": (512 + 384) * MI}
    assert (executor.count, executor.resources) == (3, {"cpu": 1.5, "memory": 7 * GI})
    assert (driver.driver, driver.queue, driver.application, bool(driver.gang)) == (True, "root.batch", "etl", True)


def test_a_spark_application_may_say_it_all_in_its_conf():
    conf = {
        "spark.executor.instances": "2",
        "spark.executor.memory": "10g",
        "spark.kubernetes.executor.label.queue": "q",
    }
    found = jobs(imported(json.dumps({"kind": "SparkApplication", "spec": {"sparkConf": conf}})))
    executor = found["sparkapplication-executor"]
    assert (executor.count, executor.resources["memory"], executor.gang) == (2, 11 * GI, False)


def test_a_pod_asks_for_its_containers_and_sidecars_or_its_largest_init_container():
    init = "{restartPolicy: Always, resources: {requests: {cpu: 100m}}}, {resources: {requests: {cpu: 1, memory: 4Gi}}}"
    text = pod(spec=f"initContainers: [{init}], overhead: {{cpu: 200m}}", requests="cpu: 2, memory: 1Gi")
    assert jobs(imported(text))["p"].resources == {"cpu": 2.3, "memory": 4 * GI}


def test_pods_of_one_application_share_a_queue_and_are_no_gang():
    text = pod("a", "labels: {applicationId: x, queue: root.one}") + pod(
        "b", "labels: {applicationId: x, queue: root.two}"
    )
    assert [(job.application, job.queue, job.gang) for job in jobs(imported(text)).values()] == [
        ("x", "root.one", False)
    ] * 2


def test_a_task_group_whose_pods_are_in_no_file_becomes_pods():
    groups = [{"name": name, "minMember": count, "minResource": {"cpu": 1}} for name, count in (("d", 1), ("e", 5))]
    marks = {"yunikorn.apache.org/task-group-name": "d", "yunikorn.apache.org/task-groups": json.dumps(groups)}
    found = jobs(imported(pod(metadata=f"annotations: {json.dumps(marks)}")))
    assert {name: (job.count, job.application, bool(job.gang)) for name, job in found.items()} == {
        "p": (1, "p", True),
        "p-e": (5, "p", True),
    }


@pytest.mark.parametrize(
    ("objects", "kind", "why"),
    [
        ([workload()], "kube-scheduler", "no other"),
        ([workload(labels={"queue": "emails"})], "kube-scheduler", "no other"),
        ([workload(schedulerName="yunikorn")], "yunikorn", "schedulerName"),
        ([workload(labels={"queue": "root.a"})], "yunikorn", "labels"),
        (
            [
                workload(),
                thing("Namespace", "a", metadata={"annotations": {"yunikorn.apache.org/parentqueue": "root"}}),
            ],
            "yunikorn",
            "Namespace",
        ),
    ],
)
def test_manifests_get_kube_scheduler_unless_they_show_yunikorn_and_the_report_says_why(objects, kind, why):
    result = read(*objects)
    assert result.scenario.scheduler_kind == kind
    assert said(result, "Read") == Mentions("The scheduler is", result.scenario.placement.title, why)


def test_manifests_keep_the_scheduler_of_the_scenario_that_they_are_merged_into():
    assert read(workload(), into=parse_scenario("jobs: [{name: mine}]")).scenario.scheduler_kind == "yunikorn"
    assert imported(config("name: a"), into=read(workload()).scenario).scenario.scheduler_kind == "yunikorn"


def timed(**annotations):
    return {"annotations": {f"scalescope/{key.replace('_', '-')}": value for key, value in annotations.items()}}


def test_annotations_say_when_a_workload_comes_changes_and_goes():
    marks = timed(at="5s", startup_time="10s", replicas="1m=5, 3m=0", delete_at="4m")
    first = read(workload(metadata=marks)).scenario
    assert (first.jobs[0].at, first.jobs[0].startup_time) == (5, 10)
    assert [(each.at, each.do) for each in first.actions] == [(60, "resize"), (180, "resize"), (240, "cancel")]
    assert read(workload(metadata=marks), into=first).scenario.actions == first.actions


def test_a_misspelt_annotation_is_pointed_out_and_a_bad_value_is_refused():
    assert "scalescope/runtime" in said(read(workload(metadata=timed(run_time="1m"))), "Does not add up")
    assert refusal(as_list(workload(metadata=timed(replicas="5")))) == Mentions("line", "1m=5")


def test_budgets_and_quotas_are_read_and_a_later_one_of_the_same_name_replaces_them():
    hard = {"requests.nvidia.com/gpu": 4, "cpu": 8, "count/pods": 20, "services": 1, "requests.storage": "1Ti"}
    quota = thing("ResourceQuota", "q", "ml", spec={"hard": hard})
    budgets = [thing("PodDisruptionBudget", "b", spec={"minAvailable": least, "selector": {}}) for least in (1, "50%")]
    scenario = read(budgets[1], into=read(workload(), quota, budgets[0]).scenario).scenario
    assert [(each.namespace, each.hard) for each in scenario.resource_quotas] == [
        ("ml", {"gpu": 4, "cpu": 8, "pods": 20})
    ]
    assert [(each.selector, each.min_available) for each in scenario.disruption_budgets] == [("*", "50%")]


def test_nodes_that_are_alike_become_a_pool_with_what_they_share():
    general, gpu, _ = imported(fixture("kubectl.json")).scenario.pools
    assert (general.name, general.initial, general.machine_type) == ("general", 2, "m5.xlarge")
    assert [(node.name, node.resources["memory"]) for node in general.nodes] == [
        ("a", 15_360_000_000),
        ("b", 15_360_008_192),
    ]
    assert "kubernetes.io/hostname" not in general.labels
    assert (gpu.resources["gpu"], gpu.taints) == (4, ("gpu=true",))


def test_the_api_servers_own_list_has_items_without_a_kind():
    item = {"metadata": {"name": "p"}, "spec": {"containers": [{"resources": {"requests": {"cpu": "2"}}}]}}
    assert jobs(imported(json.dumps({"kind": "PodList", "apiVersion": "v1", "items": [item]})))["p"].resources == {
        "cpu": 2
    }


def test_a_repeated_key_has_its_last_value_as_with_kubectl():
    result = imported(pod(requests="cpu: 1, cpu: 3"))
    assert jobs(result)["p"].resources == {"cpu": 3}
    assert said(result, "Ignored") == Mentions("twice", "file1 line 2")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cpu: 250m", "cpu: 250 millis", "line 38, spec.template.spec.containers[0].resources.requests.cpu:"),
        ("memory: 5g", "memory: 5.5g", "line 52, spec.executor.memory:"),
        ('"minMember": 4,', '"minMember": 4,,', "line 12, spec.template.metadata.annotations[yunikorn"),
        ("replicas: 3", "replicas: {{ .Values.replicas }}", "If it is a template, as line 33 suggests"),
    ],
)
def test_a_broken_manifest_is_refused_by_its_line_in_the_whole_file(old, new, message):
    assert message in refusal(fixture("workloads.yaml").replace(old, new))


def batch_job(status=""):
    spec = "parallelism: 2, completions: 10, template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}"
    return f"---\n{{apiVersion: batch/v1, kind: Job, metadata: {{name: j}}, spec: {{{spec}}}, status: {{{status}}}}}\n"


@pytest.mark.parametrize(("status", "left"), [("", 10), ("succeeded: 4", 6)])
def test_a_job_has_the_completions_that_are_left_and_a_stand_in_runtime(status, left):
    result = imported(batch_job(status))
    assert (jobs(result)["j"].count, jobs(result)["j"].completions) == (2, left)
    assert "jobs[j].runtime" in result.scenario.stand_ins


@pytest.mark.parametrize("ending", ["Complete", "Failed"])
def test_a_job_that_had_finished_is_left_out_and_named(ending):
    result = imported(batch_job(f"conditions: [{{type: {ending}, status: 'True'}}]") + pod())
    assert list(jobs(result)) == ["p"]
    assert said(result, "Ignored") == Mentions("finished", "(j)")


def test_ray_clusters_of_one_name_in_two_namespaces_keep_their_own_queues():
    def cluster(team):
        template = f"{{metadata: {{labels: {{queue: root.{team}}}}}, spec: {{containers: [{{name: ray}}]}}}}"
        metadata, spec = f"{{name: ray, namespace: {team}}}", f"{{headGroupSpec: {{template: {template}}}}}"
        return f"{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {metadata}, spec: {spec}}}"

    heads = imported(config("name: a", "name: b"), cluster("a"), cluster("b")).scenario.jobs
    assert [job.queue for job in heads] == ["root.a", "root.b"]


def test_daemon_sets_on_named_nodes_get_no_made_up_work_beside_them():
    assert list(jobs(read(node("a"), workload("DaemonSet", "agent")))) == ["agent"]


@pytest.mark.parametrize(("key", "is_reported"), [("maintenance", True), ("node.kubernetes.io/not-ready", False)])
def test_a_toleration_that_runs_out_is_reported_unless_every_pod_has_it(key, is_reported):
    toleration = {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 60}
    assert ("tolerationSeconds" in str(read(workload(tolerations=[toleration])).scenario.ignored)) == is_reported


@pytest.mark.parametrize(("each", "total"), [("0.0001", 0.002), ("100.5m", 0.202), ("2007m", 4.014), (2, 4)])
def test_each_containers_cpu_is_rounded_up_to_whole_millicores(each, total):
    assert web(containers=[container(each), container(each)]).resources["cpu"] == total
