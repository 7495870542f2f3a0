"""Recordings of Kueue's, KubeRay's, Spark's and Karpenter's work, timed as the real systems would time it."""

import pytest

from engine.analysis.feed import feed
from engine.live.backtest.running import backtest
from engine.live.moments import cluster_at, import_moment
from engine.live.observed import ObservedCluster
from engine.run import simulate
from engine.simulation.events import AskPlaced, NodeLaunched
from tests.live.objects import node, thing
from tests.live.stories import (
    GATE,
    KUEUE,
    Story,
    Workload,
    admitted,
    elastic_ray_cluster,
    kueue_cluster,
    kueue_job,
    kueue_pod,
    owned,
    pod_from,
    ray_job,
    template,
    with_spec,
)

QUEUED = {f"{KUEUE}queue-name": "main"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cluster.jsonl"


def assert_reproduced(recording):
    done = backtest(recording)
    whole = {each.name: each for each in done.result.errors if not each.queue}
    assert whole["preempted"].share == 0
    assert whole["wait_mean"].simulated == pytest.approx(whole["wait_mean"].observed, rel=0.03, abs=1)
    assert max(abs(whole["resource_hours"].share), abs(done.scenario.backtest.queue_use)) < 0.02


def counts(run, at, queue="root.all.red"):
    figures = run.snapshot(at)["queues"][queue]
    return figures["running"], figures["pending"]


def full_until_200():
    story = kueue_cluster()
    kueue_job(story, "alpha", "red", 5, 4, (5, "fixed", 200))
    kueue_job(story, "beta", "blue", 6, 4, (6, "spot", 400))
    return story


@pytest.mark.parametrize(("since", "anonymise"), [(0, False), (0, True), (50, False), (102, False)])
def test_jobs_borrow_are_preempted_and_return_whenever_the_watch_began(path, since, anonymise):
    story = kueue_cluster()
    kueue_job(story, "alpha", "red", 10, 4, (10, "fixed", 100, "gamma"), (208, "fixed", 610))
    kueue_job(story, "beta", "red", 20, 4, (20, "spot", 322))
    kueue_job(story, "gamma", "blue", 100, 2, (105, "fixed", 207))
    kueue_job(story, "delta", "red", 150, 3, (323, "spot", 425))
    assert_reproduced(story.write(path, 700, since, anonymise=anonymise))


@pytest.mark.parametrize(("since", "anonymise"), [(0, False), (0, True), (50, False), (102, False), (450, False)])
def test_ray_jobs_are_replayed_with_one_submitter_each_which_does_not_wait(path, since, anonymise):
    story = kueue_cluster()
    ray_job(story, "one", "red", 10, (10, "fixed", 100, "gamma"), (208, "fixed", 610))
    ray_job(story, "two", "red", 20, (20, "spot", 320))
    kueue_job(story, "gamma", "blue", 100, 2, (105, "fixed", 207))
    ray_job(story, "three", "red", 150, (325, "spot", 525))
    assert_reproduced(story.write(path, 700, since, anonymise=anonymise))


@pytest.mark.parametrize(("workers", "since"), [(1, 0), (0, 50), (1, 150), (0, 150)])
def test_an_elastic_ray_cluster_waits_for_its_growth_alone_and_shrinks(path, workers, since):
    story = kueue_cluster()
    kueue_job(story, "alpha", "blue", 5, 2, (5, "fixed", 200))
    elastic_ray_cluster(story, "ray", "red", 10, workers, (100, 201, 3), (400, 400, 1))
    run = ObservedCluster(story.write(path, 700, since)).run()
    assert [counts(run, at - since) for at in (160, 300, 500)] == [(1 + workers, 3 - workers), (4, 0), (2, 0)]
    assert_reproduced(path)


def test_the_gated_growth_of_an_elastic_job_still_waits_for_quota_in_a_moment(path):
    story, elastic, own = kueue_cluster(), {f"{KUEUE}elastic-job": "true"}, admitted(template("1"), "fixed")
    kueue_job(story, "alpha", "blue", 5, 2, (5, "fixed", None))
    gated = with_spec(own, schedulingGates=[{"name": f"{KUEUE}elastic-job"}])
    job = thing("Job", "grow", "red", "batch/v1", QUEUED, None, elastic, spec={"parallelism": 4, "template": gated})
    story.put(10, job, *(pod_from(gated, f"grow-{each}", "red", job) for each in range(4)))
    Workload(story, 10, "small", [job], {"main": (2, template("1"))}, annotations=elastic).admit(10, "fixed")
    Workload(story, 20, "large", [job], {"main": (4, template("1"))}, annotations=elastic).wait(20)
    for each in range(2):
        story.run_pod(pod_from(own, f"grow-{each}", "red", job), 10, "fixed-1")
    story.put(30, node("fixed-2", labels={"tier": "fixed"}))
    assert counts(simulate(import_moment(cluster_at(story.write(path, 60), None)).scenario), 10) == (2, 2)


def test_the_first_pod_of_a_stateful_set_that_kueue_holds_is_counted_once(path):
    story, own = full_until_200(), template("1", QUEUED, restartPolicy="Always")
    story.put(20, db := thing("StatefulSet", "db", "red", "apps/v1", QUEUED, spec={"replicas": 3, "template": own}))
    story.put(20, pod_from(with_spec(own, **GATE), "db-0", "red", db))
    Workload(story, 20, "statefulset-db", [db], {"main": (3, own)}).admit(201, "fixed")
    for each in range(3):
        story.run_pod(pod_from(admitted(own, "fixed"), f"db-{each}", "red", db), 201 + 2 * each, "fixed-1")
    run = ObservedCluster(story.write(path, 700)).run()
    assert [counts(run, at) for at in (100, 300)] == [(4, 3), (3, 0)]
    assert_reproduced(path)


@pytest.mark.parametrize("jobs_come_at", [19, 21])
def test_a_job_sets_jobs_are_in_the_queue_of_its_workload(path, jobs_come_at):
    story, own = full_until_200(), template("1")
    job_set = thing("JobSet", "train", "red", "jobset.x-k8s.io/v1alpha2")
    job = thing("Job", "train-worker-0", "red", "batch/v1", spec={"parallelism": 3, "suspend": True, "template": own})
    story.put(jobs_come_at, owned(job, job_set))
    Workload(story, 20, "jobset-train", [job_set], {"worker": (3, own)}).wait(22)
    run = ObservedCluster(story.write(path, 100)).run()
    assert counts(run, 50) == (4, 3)
    assert any("train-worker-0" in each.text and "unused quota" in each.text for each in feed(run))


def test_the_feed_has_kueues_message_on_a_deployments_gated_pod(path):
    story, own = full_until_200(), template("3", {"pod-template-hash": "abc"}, restartPolicy="Always")
    kueue_pod(story, "web-abc-1", "red", 20, own, None, thing("ReplicaSet", "web-abc", "red", "apps/v1"))
    run = ObservedCluster(story.write(path, 100)).run()
    assert any("job web" in each.text and "unused quota" in each.text for each in feed(run))


def test_a_ray_job_that_runs_at_a_moment_finishes_and_frees_its_quota(path):
    story = kueue_cluster()
    ray_job(story, "one", "red", 10, (10, "fixed", None))
    run = simulate(import_moment(cluster_at(story.write(path, 100), None)).scenario)
    assert [counts(run, at) for at in (1, None)] == [(4, 0), (0, 0)]


@pytest.mark.parametrize("since", [0, 50])
def test_a_workload_that_somebody_deactivated_waits_until_it_is_active_again(path, since):
    story, own = full_until_200(), template("3")
    job = thing("Job", "paused", "red", "batch/v1", QUEUED, spec={"suspend": True, "template": own})
    story.put(20, job)
    workload = Workload(story, 20, "job-paused", [job], {"main": (1, own)})
    story.put(30, with_spec(workload.document, active=False))
    workload.admit(350, "fixed")
    story.put(350, with_spec(job, suspend=False))
    story.run_pod(pod_from(admitted(own, "fixed"), "paused-1", "red", job), 350, "fixed-1")
    assert_reproduced(story.write(path, 500, since))


def test_a_job_whose_pods_yunikorns_webhook_takes_over_is_not_called_another_schedulers(path):
    queues = "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [{name: a}]}]}]"
    story = Story(node("n1"), thing("ConfigMap", "yunikorn-configs", "yunikorn", data={"queues.yaml": queues}))
    own = template("1", {"queue": "root.a"})
    story.put(10, job := thing("Job", "train", "shop", "batch/v1", spec={"template": own}))
    story.run_pod(pod_from(with_spec(own, schedulerName="yunikorn"), "train-1", "shop", job), 10, "n1", succeeds=50)
    assert not any("train" in line for line in backtest(story.write(path, 100)).scenario.ignored)


def test_pods_that_are_seen_before_their_jobs_suspension_leave_none_pending(path):
    story, own = kueue_cluster(), template("1")
    job = thing("Job", "quick", "red", "batch/v1", QUEUED, spec={"suspend": True, "template": own})
    story.run_pod(pod_from(admitted(own, "fixed"), "quick-1", "red", job), 10, "fixed-1")
    story.put(10.1, job, with_spec(job, suspend=False))
    assert counts(ObservedCluster(story.write(path, 100)).run(), 50) == (1, 0)


def test_a_ray_jobs_pods_that_are_seen_before_their_ray_cluster_are_those_that_waited(path):
    ray_job(story := full_until_200(), "one", "red", 20, (201, "fixed", 500))
    story.delay("RayCluster", 0.2)
    assert counts(ObservedCluster(story.write(path, 600)).run(), 300) == (4, 0)
    assert_reproduced(path)


def test_a_job_whose_victims_are_stopping_at_0s_is_pending(path):
    story = kueue_cluster()
    kueue_job(story, "alpha", "red", 10, 4, (10, "fixed", 100, "gamma"))
    assert counts(ObservedCluster(story.write(path, 200, 102)).run(), 50) == (0, 4)


def test_a_ray_job_that_was_never_admitted_has_a_marked_runtime(path):
    ray_job(story := full_until_200(), "one", "red", 20)
    assert "jobs[one-head].runtime" in backtest(story.write(path, 100)).scenario.stand_ins


def test_a_spark_drivers_executors_are_arrivals_of_their_own(path):
    story = Story(node("n1"))
    story.run_pod(driver := pod_from(template("1"), "driver", "shop"), 10, "n1", succeeds=400)
    for each in range(3):
        story.run_pod(pod_from(template("1"), f"executor-{each}", "shop", driver), 30, "n1", stopped=200)
    assert_reproduced(story.write(path, 500))


def booting_at_40(*, has_karpenter):
    types = [{"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m5.xlarge"]}]
    pool = thing("NodePool", "main", api="karpenter.sh/v1", spec={"template": {"spec": {"requirements": types}}})
    agent = template("100m", restartPolicy="Always", tolerations=[{"operator": "Exists"}])
    daemons = thing("DaemonSet", "cni", "shop", "apps/v1", spec={"template": agent})
    story = Story(daemons, *[pool] * has_karpenter)
    labels = {"karpenter.sh/nodepool": "main"} if has_karpenter else {}
    story.put(10, web := pod_from(template("1", restartPolicy="Always"), "web", "shop"))
    story.put(35, node("n1", "False", labels, taints=[{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]))
    story.run_pod(pod_from(agent, "cni-1", "shop", daemons), 35, "n1")
    story.put(50, node("n1", labels=labels))
    story.run_pod(web, 50, "n1")
    return story


@pytest.mark.parametrize("has_karpenter", [True, False])
def test_a_node_that_is_booting_at_0s_is_launched_again_and_not_kept_as_a_dead_one(path, has_karpenter):
    done = backtest(booting_at_40(has_karpenter=has_karpenter).write(path, 7200, 40))
    assert max(abs(done.result.error(each)) for each in ("node_hours", "resource_hours.cpu")) < 0.02
    scenario = import_moment(cluster_at(path, "0s")).scenario
    events = simulate(scenario.model_copy(update={"duration": 600})).events
    assert sum(isinstance(each, NodeLaunched) for each in events) == 1
    assert {each.job for each in events if isinstance(each, AskPlaced)} == {"cni", "web"}
    assert all("still booting" in each.ignored[0] for each in (scenario, done.scenario))


def test_a_node_that_has_long_been_not_ready_stays_so(path):
    story = Story(node("old", "False"))
    story.put(10, pod_from(template("1"), "web", "shop"))
    (pool,) = import_moment(cluster_at(story.write(path, 20), None)).scenario.pools
    assert [each.name for each in pool.nodes] == ["old"]


@pytest.mark.parametrize("since", [0, 40])
def test_a_node_group_beside_karpenter_can_gain_a_node(path, since):
    story = booting_at_40(has_karpenter=False)
    story.put(-3600, thing("NodePool", "spare", api="karpenter.sh/v1", spec={"limits": {"cpu": 0}, "template": {}}))
    story.put(-3600, node("n0", unschedulable=True))
    done = backtest(story.write(path, 7200, since))
    assert abs(done.result.error("node_hours")) < 0.02
    scenario = import_moment(cluster_at(path, f"{40 - since}s")).scenario
    assert [(each.do, each.to) for each in scenario.actions] == [("scale", 2)]


def test_a_waiting_ray_job_whose_name_grows_when_anonymised_is_still_imported(path):
    story = kueue_cluster()
    ray_job(story, "tune-llama-3-8b-lora-0301-x7k2p", "red", 10, (300, "fixed", 600))
    scenario = import_moment(cluster_at(story.write(path, 100, anonymise=True), None)).scenario
    assert len(scenario.ray_clusters) == 1
    assert not any("would refuse" in line for line in scenario.ignored)
