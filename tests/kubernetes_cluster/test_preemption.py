"""On random, crowded clusters the real kube-scheduler nominates the same node and preempts the same victims.

No two pods have the same priority, so start times break no tie. A pod that is not placed is deleted, with its victims,
before the next is created.
"""

import os
import random

import pytest

from engine.run import build
from engine.simulation.events import AskPreempted, NodeReserved
from tests.kubernetes_cluster.random_clusters import CONFIGURATION, SHARED, RandomCluster, manifest
from tests.kubernetes_cluster.test_scheduler import Player, imported, name_of

SEEDS = range(int(os.environ.get("CLUSTERS", "200")) // 4)
CLASSES = [
    manifest("PriorityClass", f"p{value}", apiVersion="scheduling.k8s.io/v1", value=value) for value in range(20)
]


class PreemptingPlayer(Player):
    def attempts(self, cluster, pods):
        """Yields each pod's attempt, the node that it was nominated to, and the names of its victims."""
        plane = self._plane
        for node in cluster.nodes:
            plane.create(node)
        plane.wait_until(lambda: self._scheduler_sees(cluster))
        for pod in pods:
            attempt = self._schedule(pod)
            present = [] if attempt.node else plane.dump("pods")["items"]
            nominated = next(filter(None, (each["status"].get("nominatedNodeName") for each in present)), None)
            victims = [each for each in present if "deletionTimestamp" in each["metadata"]]
            for each in [] if attempt.node else [pod, *victims]:
                plane.delete(each)
            yield attempt, nominated, set(map(name_of, victims))


@pytest.fixture(scope="module")
def preempting_plane(control_plane):
    for each in (*SHARED, *CLASSES):
        control_plane.create(each)
    # The victims are then terminating by the time that the nomination shows.
    control_plane.start_scheduler(CONFIGURATION, feature_gates="SchedulerAsyncPreemption=false")
    return control_plane


def crowded(seed):
    """Priorities mostly rise from one pod to the next."""
    cluster, draw = RandomCluster(seed), random.Random(seed)
    for node in cluster.nodes:
        node["status"]["allocatable"] |= {"cpu": draw.choice("223"), "pods": draw.choice("369")}
    classes = sorted(CLASSES, key=lambda each: each["value"] + draw.uniform(0, 12))
    return cluster, [
        pod
        | {"metadata": pod["metadata"] | {"name": f"c{seed}-{name_of(each)}"}}
        | {"spec": pod["spec"] | {"priorityClassName": name_of(each)}}
        for pod, each in zip(cluster.pods * 2, classes, strict=True)
    ]


def our_attempt(scenario, placed, job):
    arriving = job.model_copy(update={"at": 1.0})
    simulation = build(scenario.model_copy(update={"jobs": (*placed, arriving), "duration": 1.0}))
    simulation.run()
    nominated = next((event.node for event in simulation.events if isinstance(event, NodeReserved)), None)
    victims = {event.job for event in simulation.events if isinstance(event, AskPreempted)}
    [ask] = simulation.root.cluster.jobs[job.name].asks
    message = "" if ask.node or nominated else simulation.root.placement.explainer().failed_scheduling(ask)
    return nominated, victims, message


def test_the_same_victims_go_on_the_same_node_or_the_message_says_why_none_do(preempting_plane):
    preemptions = 0
    for cluster, pods in map(crowded, SEEDS):
        scenario, placed = imported(CONFIGURATION, *SHARED, *CLASSES, *cluster.nodes, *pods).scenario, []
        jobs = {job.name: job for job in scenario.jobs}
        with preempting_plane.watching("pods") as changes:
            player = PreemptingPlayer(preempting_plane, changes)
            for attempt, nominated, victims in player.attempts(cluster, pods):
                job = jobs[name_of(attempt.pod)]
                assert our_attempt(scenario, placed, job) == (nominated, victims, "" if nominated else attempt.message)
                placed = [each for each in placed if each.name not in victims]
                if attempt.node:
                    placed.append(job.model_copy(update={"running_on": {attempt.node: 1}}))
                preemptions += bool(victims)
            player.clear()
    assert preemptions >= len(SEEDS)
