import json

import pytest

from engine import simulate
from tests.importing.support import GI, config, fixture, imported, jobs, pod, refusal, said
from tests.support import Mentions

MI = 2**20


def test_a_job_takes_its_size_gang_and_the_priority_class_of_a_later_document():
    train = jobs(imported(fixture("workloads.yaml")))["train"]
    assert (train.queue, train.count, train.resources, train.runtime) == ("root.research", 4, {"cpu": 2, "gpu": 1}, 600)
    assert (train.priority, train.preemptible, train.can_preempt) == (500, False, False)
    assert (train.gang.style, train.gang.timeout, train.tolerations) == ("hard", 90, ("gpu",))


def test_a_deployment_runs_for_ever_and_what_is_not_modelled_is_reported():
    result = imported(fixture("workloads.yaml"))
    web = jobs(result)["web"]
    assert (web.queue, web.count, web.runtime) == ("root.shop", 3, "forever")
    assert "Affinity" in said(result, "Ignored")
    assert "Service web" in said(result, "Ignored")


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


def test_a_jobs_later_completions_lengthen_its_run():
    text = fixture("workloads.yaml").replace("parallelism: 4", "parallelism: 4\n  completions: 10")
    assert (jobs(imported(text))["train"].count, jobs(imported(text))["train"].runtime) == (4, 1800)


def test_one_required_term_of_node_affinity_is_a_selector():
    term = "{matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: tier, operator: NotIn, values: [x]}]}"
    required = f"requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}"
    result = imported(pod(spec=f"affinity: {{nodeAffinity: {{{required}}}}}"))
    assert jobs(result)["p"].label_selector == {"zone": "in(a,b)", "tier": "!in(x)"}
    assert (simulate(result.scenario).summary()["running"], said(result, "Ignored")) == (1, "")


def test_nodes_that_are_alike_become_a_pool_with_what_they_share():
    general, gpu = imported(fixture("kubectl.json")).scenario.pools
    assert (general.name, general.initial, general.machine_type) == ("general", 2, "m5.xlarge")
    assert general.resources == {"cpu": 3.92, "memory": 15_000_000 * 1024}
    assert "kubernetes.io/hostname" not in general.labels
    assert (gpu.resources["gpu"], gpu.taints) == (4, ("gpu=true",))


def test_listed_pods_are_grouped_by_owner_and_those_left_out_are_named():
    result = imported(fixture("kubectl.json"))
    assert {name: (job.queue, job.count) for name, job in jobs(result).items()} == {
        "api": ("root.shop", 2),
        "fit": ("root.ml", 1),
    }
    assert simulate(result.scenario).snapshots([1])[0]["queues"]["root"]["running"] == 3
    assert [name for name in ("(cordoned)", "(done)", "(agent)") if name not in said(result, "Ignored")] == []


def test_pods_whose_deployment_is_imported_too_are_counted_once():
    deployment = fixture("workloads.yaml").split("---\n")[2].replace("name: web,", "name: api,")
    assert {name: job.count for name, job in jobs(imported(fixture("kubectl.json"), deployment)).items()} == {
        "fit": 1,
        "api": 3,
    }


def test_the_api_servers_own_list_has_items_without_a_kind():
    item = {"metadata": {"name": "p"}, "spec": {"containers": [{"resources": {"requests": {"cpu": "2"}}}]}}
    assert jobs(imported(json.dumps({"kind": "PodList", "apiVersion": "v1", "items": [item]})))["p"].resources == {
        "cpu": 2
    }


def test_a_selector_that_no_imported_node_meets_is_left_out_and_reported():
    result = imported(fixture("kubectl.json"), pod(spec="nodeSelector: {disk: ssd}"))
    assert jobs(result)["p"].label_selector == {}
    assert said(result, "Ignored") == Mentions("selectors", "(p)")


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


@pytest.mark.parametrize(("status", "rounds"), [("", 5), ("succeeded: 4", 3)])
def test_each_completion_that_is_left_gets_the_stand_in_runtime(status, rounds):
    result = imported(batch_job(status))
    assert jobs(result)["j"].runtime == rounds * 1800
    assert "jobs[j].runtime" in result.scenario.stand_ins


@pytest.mark.parametrize("ending", ["Complete", "Failed"])
def test_a_job_that_had_finished_is_left_out_and_named(ending):
    result = imported(batch_job(f"conditions: [{{type: {ending}, status: 'True'}}]") + pod())
    assert list(jobs(result)) == ["p"]
    assert said(result, "Ignored") == Mentions("finished", "(j)")


def test_a_node_selector_outranks_a_looser_affinity_on_its_label():
    terms = "nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [c]}]}]"
    affinity = f"affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{{terms}}}}}}}"
    assert jobs(imported(pod(spec=f"nodeSelector: {{zone: a}}, {affinity}")))["p"].label_selector == {"zone": "a"}


def test_ray_clusters_of_one_name_in_two_namespaces_keep_their_own_queues():
    def cluster(team):
        template = f"{{metadata: {{labels: {{queue: root.{team}}}}}, spec: {{containers: [{{name: ray}}]}}}}"
        metadata, spec = f"{{name: ray, namespace: {team}}}", f"{{headGroupSpec: {{template: {template}}}}}"
        return f"{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {metadata}, spec: {spec}}}"

    heads = imported(config("name: a", "name: b"), cluster("a"), cluster("b")).scenario.jobs
    assert [job.queue for job in heads] == ["root.a", "root.b"]
