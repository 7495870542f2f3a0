"""What YuniKorn's shim makes of pods: applications, gangs and the resource `pods`."""

import json

import pytest

from engine.scenario.editing.paths import with_settings
from tests.importing.support import imported, jobs, said
from tests.support import run_checked

Y = "yunikorn.apache.org/"


def files(*objects, queues=({"name": "q"}, {"name": "other"}), cpus=16):
    root = {"name": "root", "submitacl": "*", "queues": list(queues)}
    configuration = {"partitions": [{"name": "default", "placementrules": [{"name": "provided"}], "queues": [root]}]}
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "status": {"allocatable": {"cpu": cpus}}}
    return imported(*map(json.dumps, (configuration, node, *objects)))


def template(labels, annotations=None, requests=None):
    spec = {"containers": [{"resources": {"requests": requests or {"cpu": 1}}}]}
    return {"metadata": {"labels": labels, "annotations": annotations or {}}, "spec": spec}


def workload(kind, name, count, pods):
    size = {"parallelism" if kind == "Job" else "replicas": count}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": size | {"template": pods}}


def pod(name, pods, **metadata):
    return {"apiVersion": "v1", "kind": "Pod", **pods, "metadata": pods["metadata"] | {"name": name, **metadata}}


def gang(members, name="g"):
    groups = [{"name": "g", "minMember": members, "minResource": {"cpu": 1}}]
    return {f"{Y}task-groups": json.dumps(groups), f"{Y}task-group-name": name}


def root_at(result, at, **settings):
    scenario = with_settings(result.scenario, {"duration": "1h", **settings})
    figures = run_checked(scenario).snapshot(at)["queues"]["root"]
    return figures["running"], figures["pending"], figures["placeholders"]


IN_Q = {"applicationId": "a", "queue": "root.q"}


@pytest.mark.parametrize("kind", ["Job", "Deployment", "Pod"])
def test_a_gang_is_its_min_member_and_further_pods_are_ordinary_asks(kind):
    pods = template(IN_Q, gang(2))
    objects = [pod(f"p{each}", pods) for each in range(6)] if kind == "Pod" else [workload(kind, "w", 6, pods)]
    result = files(*objects, queues=[{"name": "q", "resources": {"max": {"vcore": 4}}}])
    assert root_at(result, "1m") == (4, 2, 0)


def test_no_pod_starts_before_the_min_member_has_room():
    assert root_at(files(workload("Job", "w", 6, template(IN_Q, gang(3))), cpus=2), "1m") == (0, 6, 2)


def test_placeholders_beyond_the_pods_hold_their_room_until_the_timeout():
    result = files(workload("Deployment", "w", 2, template(IN_Q, gang(5))))
    assert [root_at(result, at) for at in ("14m", "16m")] == [(2, 0, 3), (2, 0, 0)]


def test_spare_placeholders_go_when_the_application_is_done():
    result = files(workload("Job", "w", 2, template(IN_Q, gang(5))))
    assert root_at(result, "6m", **{"jobs[w].runtime": "5m"}) == (0, 0, 0)


def test_pods_that_name_no_task_group_run_beside_the_placeholders():
    result = files(workload("Deployment", "w", 3, template(IN_Q, gang(2, name=""))), cpus=4)
    assert [root_at(result, at) for at in ("1m", "16m")] == [(2, 1, 2), (3, 0, 0)]


def test_task_groups_that_the_shim_refuses_make_no_gang():
    result = files(workload("Job", "w", 3, template(IN_Q, gang(0))))
    assert not jobs(result)["w"].gang
    assert "minMember" in said(result, "Does not add up")


def test_the_oldest_pod_places_the_application_and_declares_its_gang():
    late = pod("late", template({"applicationId": "a", "queue": "root.none"}), creationTimestamp="2026-01-01T00:00:09Z")
    early = pod("early", template(IN_Q, gang(1)), creationTimestamp="2026-01-01T00:00:01Z")
    result = files(late, early)
    assert [(job.queue, job.placeholders) for job in jobs(result).values()] == [("root.q", 0), ("root.q", 1)]
    assert "reject" not in said(result, "Does not add up")
    assert "root.none" not in result.scenario.queue_tree()


def test_the_task_groups_of_a_later_pod_are_not_read():
    result = files(workload("Job", "a", 1, template(IN_Q)), workload("Job", "b", 1, template(IN_Q, gang(1))))
    assert [job.gang for job in jobs(result).values()] == [False, False]


def spark(driver, **spec):
    spec |= {"driver": driver, "executor": {"instances": 2}}
    return {"kind": "SparkApplication", "metadata": {"name": "etl"}, "spec": spec}


BY_OPERATOR = {"batchScheduler": "yunikorn", "batchSchedulerOptions": {"queue": "root.q"}}


def test_the_operator_overwrites_task_groups_and_keeps_parameters_from_spark_conf():
    conf = {f"spark.kubernetes.driver.annotation.{Y}schedulingPolicyParameters": "placeholderTimeoutInSeconds=60"}
    found = jobs(files(spark({"annotations": gang(7)}, sparkConf=conf, **BY_OPERATOR)))
    assert [(job.placeholders, job.gang.timeout) for job in found.values()] == [(1, 60), (2, 60)]


def test_the_drivers_own_queue_annotation_beats_the_operators_label():
    found = jobs(files(spark({"annotations": {f"{Y}queue": "root.other"}}, **BY_OPERATOR)))
    assert {job.queue for job in found.values()} == {"root.other"}


def test_executors_in_a_list_of_pods_are_counted_although_their_driver_owns_them():
    driver = pod("d", template({"spark-app-selector": "s", "spark-role": "driver", "queue": "root.q"}))
    executor = template({"spark-app-selector": "s", "spark-role": "executor"})
    executors = [pod(f"e{each}", executor, ownerReferences=[{"kind": "Pod", "name": "d"}]) for each in range(3)]
    found = jobs(files(driver, *executors)).values()
    assert sorted((job.count, job.driver, job.queue) for job in found) == [(1, True, "root.q"), (3, False, "root.q")]


def test_a_limit_on_pods_binds_whether_it_is_imported_or_set_later():
    work = workload("Deployment", "w", 6, template(IN_Q))
    limited = files(work, queues=[{"name": "q", "resources": {"max": {"pods": 4}}}])
    assert root_at(limited, "1m") == root_at(files(work), "1m", **{"scheduler.queues[root.q].max.pods": 4}) == (4, 2, 0)


@pytest.mark.parametrize(("counts_as_pod", "preempted"), [(False, 0), (True, 1)])
def test_a_queue_of_pods_is_never_exactly_at_a_max_that_does_not_name_them(counts_as_pod, preempted):
    """So that max is no fence, and the victim is the newest pod, which is outside it."""
    run = run_checked(f"""
        duration: 5m
        pools: [{{name: n, resources: {{cpu: 3}}, initial: 1}}]
        scheduler:
          queues: [{{path: root.p, max: {{cpu: 2}}}}, {{path: root.p.a, guaranteed: {{cpu: 1}}}}, {{path: root.p.b}},
                   {{path: root.c}}]
        jobs:
          - {{name: inside, queue: root.p.b, count: 2, counts_as_pod: {counts_as_pod}}}
          - {{name: outside, queue: root.c, at: 1s, counts_as_pod: {counts_as_pod}}}
          - {{name: owner, queue: root.p.a, at: 1m, counts_as_pod: {counts_as_pod}}}
    """)
    assert run.snapshot()["jobs"]["outside"]["preempted"] == preempted
