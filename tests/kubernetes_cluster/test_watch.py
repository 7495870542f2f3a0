"""One watch, with the manual's ClusterRole, follows a real control plane through all of these tests."""

import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from engine.live.moments import import_moment
from engine.live.observed import ObservedCluster
from engine.live.trimming.kinds import cluster_role
from tests.kubernetes_cluster import random_work
from tests.kubernetes_cluster.kubelet import Kubelet
from tests.live.api_server import PATIENT, watching

ROOT, NODES = Path(__file__).parents[2], 3
PACE = replace(PATIENT, absent=2)


@pytest.fixture(scope="module")
def kubelet(control_plane):
    for each in random_work.cluster(NODES):
        control_plane.create(each)
    control_plane.grant("watcher", cluster_role())
    control_plane.start_scheduler(random_work.SCHEDULER)
    with Kubelet(control_plane) as kubelet:
        yield kubelet


@pytest.fixture(scope="module")
def path(control_plane):
    return control_plane.folder / "cluster.jsonl"


@pytest.fixture(scope="module")
def watch(control_plane, kubelet, path):
    with watching(control_plane.kubeconfig_of("watcher"), path, pace=PACE) as watch:
        yield watch


def real_counts(plane, kubelet):
    """A pod can finish just as the scheduler picks it for a victim. It is then deleted, but it did complete."""
    counts, listed = Counter(), {each["metadata"]["uid"]: each for each in plane.dump("pods")["items"]}
    for each in (kubelet.finished | listed).values():
        state = "running" if "nodeName" in each["spec"] else "pending"
        state = "completed" if each["status"]["phase"] == "Succeeded" else state
        counts[each["metadata"]["namespace"], state] += 1
        if state == "running":
            gpus = each["spec"]["containers"][0]["resources"]["requests"]["nvidia.com/gpu"]
            counts[each["metadata"]["namespace"], "gpus"] += int(gpus)
    return counts + Counter(nodes=len(plane.dump("nodes")["items"]))


def recorded_counts(snapshot):
    counts = Counter(nodes=sum(pool["ready"] for pool in snapshot["pools"].values()))
    for name, figures in snapshot["namespaces"].items():
        counts.update({(name, state): figures[state] for state in ("running", "pending", "completed")})
        counts[name, "gpus"] = figures["allocated"]["gpu"]
    return +counts


def moment_of_agreement(plane, kubelet, watch):
    """The kubelet is held still, so that the recording can catch up. The scheduler may act within the same tick."""
    real = []

    def agree(cluster):
        real[:] = [real_counts(plane, kubelet)]
        return recorded_counts(cluster.run().snapshot()) == real[0]

    with kubelet.pause:
        for _ in range(10):
            end = watch.until(agree).end
            later = watch.until(lambda cluster, end=end: cluster.end > end)
            if recorded_counts(later.run().snapshot(end / 1000)) == real[0]:
                break
    return end, real[0]


def test_the_recordings_counts_equal_the_api_servers_at_ten_moments(control_plane, kubelet, watch, path):
    work, moments = random_work.arrivals(seed=1, seconds=20, nodes=NODES, mean_runtime=3, load=1.5), []
    for start in range(0, 20, 2):
        random_work.submit(control_plane, [(at - start, each) for at, each in work if start <= at < start + 2])
        moments.append(moment_of_agreement(control_plane, kubelet, watch))

    cluster = ObservedCluster(path)
    run = cluster.run()
    assert [recorded_counts(run.snapshot(end / 1000)) for end, _ in moments] == [real for _, real in moments]
    assert len({end for end, _ in moments}) == 10
    assert len({frozenset(real.items()) for _, real in moments}) > 5
    assert (len(cluster.pods), cluster.gaps, cluster.unseen) == (len(work), [], {})
    messages = [each.message for end, _ in moments for each in cluster.waiting_at(end)]
    assert any("Insufficient nvidia.com/gpu" in each for each in messages)

    # Nothing but the scheduler deletes a pod here.
    end, real = moment_of_agreement(control_plane, kubelet, watch)
    existing = sum(count for key, count in real.items() if key != "nodes" and key[1] != "gpus")
    assert watch.cluster.run().snapshot(end / 1000)["queues"]["root"]["preempted"] == len(work) - existing > 0

    end, real = moments[5]
    jobs = import_moment(ObservedCluster(path, end)).scenario.jobs
    assert sum(sum(job.running_on.values()) for job in jobs) == sum(real[team, "running"] for team in random_work.TEAMS)


def test_a_custom_resource_that_is_installed_later_is_followed(control_plane, watch):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": "karpenter.sh", "scope": "Cluster", "names": {"kind": "NodePool", "plural": "nodepools"}}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    control_plane.create(definition | {"metadata": {"name": "nodepools.karpenter.sh"}})
    pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "spare"}, "spec": {"weight": 3}}
    control_plane.wait_until(lambda: control_plane.create(pool))
    assert watch.until_it_holds("NodePool//spare").objects["NodePool//spare"]["spec"] == {"weight": 3}


def test_a_restart_of_the_api_server_loses_nothing_but_the_marked_gap(control_plane, kubelet, watch):
    before, _ = moment_of_agreement(control_plane, kubelet, watch)
    known = len(watch.cluster.pods)
    control_plane.kill_api_server()
    watch.until(lambda cluster: cluster.gaps)
    control_plane.resume_api_server()
    control_plane.create(random_work.node("late"))
    control_plane.create(random_work.pod("serving", "late", gpus=1))
    cluster = watch.until(lambda cluster: cluster.gaps[-1].end and len(cluster.pods) > known)
    moment_of_agreement(control_plane, kubelet, watch)
    watch.until(lambda cluster: cluster.gaps[-1].end)  # A server that has just started can fail a custom kind again.

    assert before <= cluster.gaps[0].start < cluster.gaps[-1].end
    assert (len(cluster.pods), cluster.unseen) == (known + 1, {})


def test_an_account_with_too_few_rights_gets_a_clear_message(control_plane, kubelet, tmp_path):
    command = [sys.executable, "-m", "engine", "watch", "--no-dashboard", "-o", tmp_path / "none.jsonl"]
    environment = os.environ | {"KUBECONFIG": str(control_plane.kubeconfig_of("nobody")), "no_proxy": "127.0.0.1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 2
    assert "may not list and watch pods" in done.stderr
    assert "--print-role" in done.stderr

    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]}]
    control_plane.grant("restricted", cluster_role() | {"rules": rules})
    with watching(control_plane.kubeconfig_of("restricted"), tmp_path / "some.jsonl", "serving") as watch:
        unseen = watch.until(lambda cluster: cluster.unseen).unseen
    assert {"nodes", "jobs.batch", "configmaps/yunikorn-configs"} <= unseen.keys()
    assert not any("kueue.x-k8s.io" in each for each in unseen)  # It is not installed.
    assert "nodes" in watch.said[0]


def test_the_audit_log_shows_only_reads_and_no_secrets(control_plane, watch):
    requests = control_plane.audited()
    assert {each["verb"] for each in requests} == {"get", "list", "watch"}
    assert {each["verb"] for each in requests if "objectRef" in each} == {"list", "watch"}
    assert not any("secret" in each["requestURI"] for each in requests)
