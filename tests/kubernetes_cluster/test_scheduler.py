"""Random clusters are played on the real kube-scheduler, pod by pod, and imported. Both must do the same.

Every pod has priority 0, so nothing is preempted, and a refused pod is deleted before the next is created. Each
decision thus depends only on the pods that were placed before it.
"""

import json
import os
from dataclasses import dataclass

import pytest

from engine.importing.files import File, import_files
from engine.run import build
from tests.kubernetes_cluster.random_clusters import CONFIGURATION, SHARED, RandomCluster, manifest

SEEDS = range(int(os.environ.get("CLUSTERS", "200")))


@dataclass
class Attempt:
    pod: dict
    node: str | None
    message: str = ""


@dataclass
class Played:
    cluster: RandomCluster
    attempts: list[Attempt]
    dump: dict


class Player:
    def __init__(self, plane, changes):
        self._plane, self._changes = plane, changes

    def play(self, cluster):
        plane = self._plane
        for node in cluster.nodes:
            plane.create(node)
        plane.wait_until(lambda: self._scheduler_sees(cluster))
        attempts = [self._attempt(pod) for pod in cluster.pods]
        last_placed = max((at for at, each in enumerate(attempts) if each.node), default=-1)
        for refused in attempts[last_placed + 1 :][:2]:
            self._schedule(refused.pod)  # Nothing has changed since, so these stay pending in the dump.
        return Played(cluster, attempts, plane.dump("namespaces", "services", "nodes", "pods"))

    def clear(self):
        for namespace in ("shop", "lab"):
            self._plane.call("DELETE", f"/api/v1/namespaces/{namespace}/pods", {"gracePeriodSeconds": 0})
        self._plane.call("DELETE", "/api/v1/nodes")

    def _scheduler_sees(self, cluster):
        """The message about a pod that fits nowhere tells which nodes the scheduler has heard of."""
        container = {"name": "probe", "image": "none", "resources": {"requests": {"cpu": "1000"}}}
        spec = {"containers": [container], "nodeSelector": cluster.label, "tolerations": [{"operator": "Exists"}]}
        message, count = self._attempt(manifest("Pod", "probe", spec=spec)).message, len(cluster.nodes)
        return message.startswith(f"0/{count} nodes are available: {count} Insufficient cpu.")

    def _attempt(self, pod):
        attempt = self._schedule(pod)
        if not attempt.node:
            self._plane.delete(pod)
        return attempt

    def _schedule(self, pod):
        uid = self._plane.create(pod)["metadata"]["uid"]
        for seen in (each for each in self._changes if each["metadata"]["uid"] == uid):
            if node := seen["spec"].get("nodeName"):
                return Attempt(pod, node)
            for condition in seen["status"].get("conditions", ()):
                assert condition["reason"] == "Unschedulable", condition
                return Attempt(pod, None, condition["message"])
        raise AssertionError("The API server ended the watch.")


def name_of(pod):
    return pod["metadata"]["name"]


def imported(*documents):
    return import_files([File(f"{at}.json", json.dumps(each).encode()) for at, each in enumerate(documents)])


@pytest.fixture(scope="module")
def scheduling_plane(control_plane):
    for each in SHARED:
        control_plane.create(each)
    control_plane.start_scheduler(CONFIGURATION)
    return control_plane


@pytest.fixture(scope="module", params=SEEDS)
def played(request, scheduling_plane):
    with scheduling_plane.watching("pods") as changes:
        player = Player(scheduling_plane, changes)
        try:
            return player.play(RandomCluster(request.param))
        finally:
            player.clear()


def test_each_pod_goes_to_one_of_our_best_nodes_or_is_unschedulable_for_us_too(played):
    scenario = imported(CONFIGURATION, *SHARED, *played.cluster.nodes, *played.cluster.pods).scenario
    jobs, placed = {job.name: job for job in scenario.jobs}, []
    for attempt in played.attempts:
        job = jobs[name_of(attempt.pod)]
        arriving = job.model_copy(update={"at": 1.0})
        simulation = build(scenario.model_copy(update={"jobs": (*placed, arriving), "duration": 1.0}))
        simulation.step()
        state = simulation.root.cluster.jobs[job.name]
        scores = {node.name: score for node, score in simulation.root.placement.scores(state).items()}
        best = [node for node, score in scores.items() if score == max(scores.values())] or [None]
        simulation.run()
        [ask] = state.asks
        assert attempt.node in best, (attempt, scores)
        assert (ask.node and ask.node.name) in best, (attempt, scores)
        if attempt.node:
            placed.append(job.model_copy(update={"running_on": {attempt.node: 1}}))
        else:
            assert simulation.root.placement.explainer().failed_scheduling(ask) == attempt.message


def test_a_dump_imports_with_no_disagreement(played):
    agreement = imported(CONFIGURATION, played.dump).agreement
    assert agreement.pods == sum(item["kind"] == "Pod" for item in played.dump["items"])
    assert not agreement.disagreements
