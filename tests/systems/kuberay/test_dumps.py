"""Dumps of Ray clusters at each stage of their lives."""

import json

import pytest
import yaml

from engine import simulate, with_settings
from engine.exporting.files import export
from tests.formats.support import exported_into
from tests.importing.support import imported, jobs
from tests.kubernetes.manifests.support import as_list, dumped, thing
from tests.systems.kuberay.support import KUEUE, NODE, cluster
from tests.systems.kueue.manifests import kueue

IN_TEAM = {"labels": {"kueue.x-k8s.io/queue-name": "team"}}
SPEC = yaml.safe_load(cluster(enableInTreeAutoscaling=False))["spec"]
SHUTS_DOWN = {"shutdownAfterJobFinishes": True, "ttlSecondsAfterFinished": 60}
COMPLETE = {"jobDeploymentStatus": "Complete", "jobStatus": "SUCCEEDED", "rayClusterName": "etl-x7"}


def ray(kind, name, metadata, spec, status=None):
    return thing(kind, name, metadata={"uid": name} | metadata, spec=spec, status=status) | {"apiVersion": "ray.io/v1"}


def with_cluster(kind, status, metadata=None, **spec):
    """The object etl, the RayCluster that it made, and that one's head and two workers."""
    own = {"rayClusterConfig" if kind == "RayService" else "rayClusterSpec": SPEC, **spec}
    pods = (
        dumped(
            f"p{n}", "n1", "RayCluster/etl-x7", metadata={"labels": {"ray.io/node-type": role, "ray.io/group": "small"}}
        )
        for n, role in enumerate(["head", "worker", "worker"])
    )
    made = ray("RayCluster", "etl-x7", {"ownerReferences": [{"kind": kind, "name": "etl"}]}, SPEC)
    return as_list(ray(kind, "etl", metadata or {}, own, status), made, *pods)


def running(result, *times):
    run = simulate(result.scenario, at_least=max(times))
    return [{name: job["running"] for name, job in run.snapshot(at)["jobs"].items() if job["running"]} for at in times]


def test_a_finished_ray_jobs_cluster_uses_no_quota_and_goes_after_its_ttl():
    text = with_cluster("RayJob", COMPLETE, IN_TEAM, **SHUTS_DOWN)
    spec = {"template": {"spec": {"containers": [{"resources": {"requests": {"cpu": 20}}}]}}}
    result = imported(text, as_list(thing("Job", "next", metadata=IN_TEAM, spec=spec)), KUEUE, NODE)
    assert running(result, 10, 100) == [{"etl-head": 1, "etl-small": 2, "next": 1}, {"next": 1}]
    assert exported_into(text, result.scenario).text == text


@pytest.mark.parametrize(("status", "stays"), [("SUCCEEDED", False), ("FAILED", True)])
def test_only_the_deletion_rule_for_its_outcome_ends_a_finished_ray_jobs_cluster(status, stays):
    rules = [{"policy": "DeleteCluster", "condition": {"jobStatus": status, "ttlSeconds": 5}}]
    result = imported(with_cluster("RayJob", COMPLETE, deletionStrategy={"deletionRules": rules}), NODE)
    assert [bool(each) for each in running(result, 1, 100)] == [True, stays]


def test_a_finished_ray_job_gets_no_stand_in_tasks():
    (entry,) = imported(with_cluster("RayJob", COMPLETE, IN_TEAM, **SHUTS_DOWN), KUEUE).scenario.ray_clusters
    assert not entry.jobs


def test_the_pods_of_a_ray_job_that_is_being_suspended_do_not_run_on():
    status = {"jobDeploymentStatus": "Suspending", "rayClusterName": "etl-x7"}
    assert running(imported(with_cluster("RayJob", status, suspend=True, **SHUTS_DOWN), NODE), 100) == [{}]


def test_a_ray_service_that_does_not_serve_yet_is_counted_once():
    status = {"activeServiceStatus": {"rayClusterStatus": {}}, "pendingServiceStatus": {"rayClusterName": "etl-x7"}}
    assert running(imported(with_cluster("RayService", status), NODE), 10) == [{"etl-head": 1, "etl-small": 2}]


def test_a_dumped_ray_cron_job_adds_no_run_to_those_that_it_has_made():
    cron = ray(
        "RayCronJob", "nightly", {}, {"jobTemplate": {"rayClusterSpec": SPEC}}, {"lastScheduleTime": "2026-03-01"}
    )
    result = imported(as_list(cron), with_cluster("RayJob", COMPLETE), NODE)
    assert list(jobs(result)) == ["etl-head", "etl-small"]


def test_a_new_file_leaves_out_a_queue_label_that_kueue_does_not_act_on():
    template = {"shutdownAfterJobFinishes": True, "rayClusterSpec": SPEC | {"enableInTreeAutoscaling": True}}
    metadata = {"name": "nightly", "annotations": {"kueue.x-k8s.io/elastic-job": "true"}} | IN_TEAM
    cron = {"apiVersion": "ray.io/v1", "kind": "RayCronJob", "metadata": metadata, "spec": {"jobTemplate": template}}
    assert "queue-name" not in export(imported(json.dumps(cron), KUEUE).scenario, "kuberay").text


def test_a_suspended_ray_service_has_no_pods_and_an_export_resumes_it():
    text = cluster("RayService", own={"suspend": True})
    result = imported(text, NODE)
    assert running(result, 10) == [{}]
    resumed = with_settings(result.scenario, {"ray_clusters[etl].suspend": False})
    assert exported_into(text, resumed).text == text.replace("suspend: true", "suspend: false")


def test_both_clusters_of_a_ray_service_that_is_being_upgraded_run_in_its_queue():
    status = {"activeServiceStatus": {"rayClusterName": "etl-x7"}, "pendingServiceStatus": {"rayClusterName": "new"}}
    owned = {"ownerReferences": [{"kind": "RayService", "name": "etl"}]}
    pod_sets = [{"name": "head", "template": SPEC["headGroupSpec"]["template"]}]
    workload = kueue("Workload", "of-etl", owned, queueName="team", podSets=pod_sets)
    new = as_list(ray("RayCluster", "new", owned | IN_TEAM, SPEC))
    result = imported(with_cluster("RayService", status, IN_TEAM), new, workload, KUEUE, NODE)
    assert running(result, 10) == [{"etl-head": 1, "etl-small": 2, "new-head": 1, "new-small": 2}]
    assert {job.queue for job in result.scenario.jobs} == {"root.shared"}


def test_results_say_that_a_cluster_whose_ray_job_is_missing_never_ends():
    _, *rest = json.loads(with_cluster("RayJob", COMPLETE))["items"]
    assert "Import the RayJob" in " ".join(imported(as_list(*rest), NODE).scenario.ignored)
