"""Kueue's labels on workloads, and its Workloads in a dump."""

import pytest

from tests.importing.support import imported, jobs, refusal, said
from tests.systems.kueue.manifests import (
    FLAVOR,
    GPU,
    cluster_queue,
    configuration,
    document,
    group,
    job,
    kueue,
    labelled,
    local_queue,
    node,
    pod_spec,
    started,
    team,
)

SETUP = node() + FLAVOR + team("a", 4)
CLASS = "kueue.x-k8s.io/priority-class"


def replicas(kind, count, queue="a", on_pods=None):
    template = {"metadata": labelled(on_pods), "spec": pod_spec(restartPolicy="Always")}
    spec = {
        "replicas": count,
        "podManagementPolicy": "Parallel" if kind == "StatefulSet" else None,
        "template": template,
    }
    return document("apps/v1", kind, "w", labelled(queue), spec=spec)


def member(name, size, queue="a"):
    metadata = labelled(queue, {"kueue.x-k8s.io/pod-group-name": "g"})
    metadata["annotations"] = {"kueue.x-k8s.io/pod-group-total-count": str(size)}
    return document("v1", "Pod", name, metadata, spec=pod_spec(3))


def pytorch(workers, queue="a"):
    roles = {
        "Worker": {"replicas": workers, "template": {"spec": pod_spec()}},
        "Master": {"template": {"spec": pod_spec()}},
    }
    spec = {"runPolicy": {"suspend": True}, "pytorchReplicaSpecs": roles}
    return document("kubeflow.org/v1", "PyTorchJob", "w", labelled(queue), spec=spec)


CRON = {
    "jobTemplate": {
        "metadata": labelled("a"),
        "spec": {"suspend": True, "parallelism": 2, "template": {"spec": pod_spec()}},
    }
}


@pytest.mark.parametrize(
    ("workload", "expected"),
    [
        (job("w", "a", 4), {"w": 4}),
        (job("w", "a", 5), {}),
        (job("w", "", 5), {"w": 5}),
        (job("w", "", 5) + local_queue("default", "a"), {}),
        (job("w", "", 5, namespace="kube-system") + local_queue("default", "a", "kube-system"), {"w": 5}),
        (job("w", "") + configuration("manageJobsWithoutQueueName: true"), {}),
        (job("w", "a", namespace="elsewhere"), {}),
        (job("w", "a", labels={CLASS: "absent"}), {}),
        (job("w", "", 5) + cluster_queue("default", resourceGroups=[]), {"w": 5}),
        (document("batch/v1", "CronJob", "w", spec=CRON), {"w": 2}),
        (replicas("Deployment", 6), {"w": 4}),
        (replicas("Deployment", 6, "", on_pods="a"), {"w": 4}),
        (replicas("Deployment", 6) + configuration(""), {"w": 6}),
        (replicas("StatefulSet", 6), {}),
        (replicas("StatefulSet", 6, "", on_pods="a"), {"w": 4}),
        (member("x", 1), {"x": 1}),
        (member("x", 2), {}),
        (member("x", 2) + member("y", 2), {}),
        (pytorch(3), {"w-master": 1, "w-worker": 3}),
        (pytorch(4), {}),
        (pytorch(1) + configuration(""), {}),
    ],
    ids=lambda _: "",
)
def test_a_queue_of_four_gpus_starts_what_kueue_would(workload, expected):
    assert started(imported(SETUP + workload)) == expected


def test_a_workload_priority_class_orders_workloads_and_leaves_the_pods_priority_alone():
    high = document("kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass", "high", {"namespace": "stray"}, value=100)
    own = jobs(imported(SETUP + high + job("w", "a", labels={CLASS: "high"})))["w"]
    assert (own.workload_priority, own.priority) == (100, 0)


def test_a_workload_outside_its_limit_range_is_held_and_not_said_to_run():
    limits = document("v1", "LimitRange", "r", spec={"limits": [{"type": "Container", "max": {GPU: 1}}]})
    result = imported(SETUP + limits + job("w", "a", template=pod_spec(2)))
    assert started(result) == {}
    assert result.scenario.ignored == ()


def test_the_pods_of_a_group_must_name_one_queue():
    assert "different queues" in refusal(SETUP + team("b") + member("x", 2) + member("y", 2, "b"))


def test_jobs_without_their_queues_start_with_a_caveat_until_the_queues_are_added():
    alone = imported(node() + job("big", "a", 5) + job("small", "a", 2))
    assert (alone.scenario.admission.kind, started(alone)) == ("none", {"big": 5, "small": 2})
    assert "No ClusterQueue" in alone.scenario.ignored[0]
    merged = imported(FLAVOR + team("a", 4), into=alone.scenario)
    assert (started(merged), merged.scenario.ignored) == ({"small": 2}, ())


def owned(kind, name, **metadata):
    return {"uid": "u", "ownerReferences": [{"kind": kind, "name": name, "controller": True}], **metadata}


def workload(kind, owner, pods, minute, flavor="", sets=("main",), **spec):
    time = f"2026-03-01T09:{minute:02}:00Z"
    status = {"conditions": [{"type": "QuotaReserved", "status": str(bool(flavor)), "lastTransitionTime": time}]}
    if flavor:
        assignments = [{"name": name, "flavors": {GPU: flavor}, "count": pods} for name in sets]
        status["admission"] = {"clusterQueue": "a", "podSetAssignments": assignments}
    pod_sets = [{"name": name, "count": pods, "template": {"spec": pod_spec()}} for name in sets]
    metadata = owned(kind, owner, creationTimestamp=time)
    return kueue("Workload", f"of-{owner}", metadata, status=status, queueName="a", podSets=pod_sets, **spec)


def listed(name, kind, owner, on="", **spec):
    spec |= {"nodeName": on, "nodeSelector": {"model": on}} if on else {}
    return document("v1", "Pod", name, owned(kind, owner), spec=pod_spec(**spec), status={"phase": "Running"})


TWO_FLAVORS = "".join(kueue("ResourceFlavor", each, nodeLabels={"model": each}) for each in ("a100", "t4"))
TWO_FLAVORS += team("a", resourceGroups=[group({"a100": 2, "t4": 1})])
NODES = node("a100", model="a100") + node("t4", model="t4")


def test_in_a_dump_what_was_admitted_keeps_its_flavor_and_the_oldest_of_the_rest_goes_first():
    result = imported(
        NODES + TWO_FLAVORS,
        job("old", "a", 2, uid="1") + workload("Job", "old", 2, 0, "t4") + listed("1", "Job", "old", "t4"),
        listed("2", "Job", "old", "t4") + job("late", "a", 2, uid="2") + workload("Job", "late", 2, 20),
        job("early", "a", 2, uid="3") + workload("Job", "early", 2, 10),
        job("off", "a", 1, uid="4") + workload("Job", "off", 1, 5, active=False, priority=9),
    )
    old = jobs(result)["old"]
    assert (old.admitted_flavors, old.admitted_ago, old.label_selector) == ({"gpu": "t4"}, 1200, {})
    assert started(result) == {"old": 2, "early": 2}
    assert result.agreement.disagreements == ()


def test_a_dumped_deployments_gated_pod_waits_for_quota_and_not_for_its_gate():
    gate = [{"name": "kueue.x-k8s.io/admission"}]
    pods = listed("web-1", "ReplicaSet", "web", "t4") + listed("web-2", "ReplicaSet", "web", schedulingGates=gate)
    result = imported(
        NODES + TWO_FLAVORS + pods + workload("Pod", "web-1", 1, 0, "t4") + workload("Pod", "web-2", 1, 1)
    )
    assert sum(started(result).values()) == 2


def test_workloads_alone_stand_for_their_owners():
    dump = workload("TFJob", "tf", 1, 0, "a100", sets=("chief", "worker")) + workload("Job", "next", 2, 5)
    result = imported(TWO_FLAVORS + dump)
    assert started(result) == {"tf-chief": 1, "tf-worker": 1}
    assert jobs(result)["tf-worker"].stops_as_a_whole


def test_a_dump_without_the_queues_leaves_waiting_what_kueue_was_holding():
    result = imported(NODES + job("held", "a", uid="1"))
    assert started(result) == {}
    assert "held" in said(result, "Ignored")
    assert started(imported(TWO_FLAVORS, into=result.scenario)) == {"held": 1}


def test_stand_in_nodes_of_a_flavor_with_no_gpu_quota_have_no_gpus():
    quotas = {"plain": {"cpu": 32, GPU: 0}, "a100": {"cpu": 32, GPU: 8}}
    flavors = [
        {"name": name, "resources": [{"name": key, "nominalQuota": amount} for key, amount in quota.items()]}
        for name, quota in quotas.items()
    ]
    queue = team("a", resourceGroups=[{"coveredResources": ["cpu", GPU], "flavors": flavors}])
    result = imported(
        *(kueue("ResourceFlavor", name, nodeLabels={"pool": name}) for name in quotas), queue, job("j", "a")
    )
    assert {pool.labels["pool"]: "gpu" in pool.resources for pool in result.scenario.pools} == {
        "plain": False,
        "a100": True,
    }
    assert started(result) == {"j": 1}


def test_a_vast_quota_gets_only_the_stand_in_nodes_that_its_work_can_use():
    result = imported(FLAVOR + team("a", 10_000), job("train", "a", pods=16))
    assert (sum(pool.initial for pool in result.scenario.pools), started(result)) == (3, {"train": 16})


def test_pods_that_a_failed_training_job_leaves_behind_use_no_quota():
    spec = {"pytorchReplicaSpecs": {"Worker": {"template": {"spec": pod_spec(4)}}}}
    status = {"conditions": [{"type": "Failed", "status": "True"}]}
    failed = document("kubeflow.org/v1", "PyTorchJob", "old", labelled("a"), spec=spec, status=status)
    owned = {"ownerReferences": [{"kind": "PyTorchJob", "name": "old"}]}
    left = document("v1", "Pod", "old-0", owned, spec=pod_spec(4, nodeName="n"), status={"phase": "Running"})
    assert started(imported(SETUP, failed, left, job("new", "a", pods=4)))["new"] == 4
