"""Records waves of made-up work on a control plane of its own. As a program, it remakes the shipped recording:

python -m tests.kubernetes_cluster.recorded_work sample-recording.jsonl --shipped
gzip -9nc sample-recording.jsonl > data/recordings/sample-recording.jsonl.gz
"""

import argparse
import os
import random
import signal
import tempfile
import threading
import time
import traceback
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from engine.live.trimming.kinds import cluster_role
from engine.live.watcher.connection import Connection
from engine.live.watcher.opening import header_and_names
from engine.live.watcher.recorder import Recorder
from engine.live.watcher.streams import Pace
from engine.live.writer import Writer
from tests.kubernetes_cluster import random_work
from tests.kubernetes_cluster.control_plane import ControlPlane
from tests.kubernetes_cluster.kubelet import Kubelet

NOTE = (
    "The work is made up. It ran on a real Kubernetes 1.34 API server, scheduler and Job controller, with made-up "
    "nodes and a stand-in for the kubelet."
)
STARTUP = 1.0
_SHARES = (1, 3, 4)


@dataclass(frozen=True)
class Waves:
    """Each wave wants `load` times the cluster's GPUs for a quarter of its period, and the backlog then drains.

    Waits are then set by the backlog. Under a steady load near 1 they are set by chance, such as which of two equal
    nodes the scheduler took, and a real cluster would not reproduce its own. The pods run for long enough that a
    busy machine still retries the whole backlog between two endings, since the model's scheduler takes no time.
    """

    nodes: int = 4
    mean_runtime: float = 28
    count: int = 1
    period: float = 320
    load: float = 3
    sizes: tuple = ((1, 2), (1, 2, 2), (1, 2, 2))
    """The GPUs of each team's pods. The more they differ, the more the mean wait depends on the order of the queue."""

    def arrivals(self, seed):
        chance, found = random.Random(seed), []
        sizes = dict(zip(random_work.TEAMS, self.sizes, strict=True))
        for wave in range(self.count):
            wanted = self.load * self.nodes * random_work.GPUS_PER_NODE * self.period / 4
            while wanted > 0:
                (team,) = chance.choices(list(sizes), _SHARES)
                gpus, runtime = chance.choice(sizes[team]), round(self.mean_runtime * chance.uniform(0.5, 1.5), 1)
                pod = random_work.pod(team, len(found) + 1, gpus, runtime)
                at = 2 + (wave + chance.random() / 4) * self.period
                found.append((at, _job(pod) if team == "research" else pod))
                wanted -= gpus * (STARTUP + runtime)
        return sorted(found, key=lambda each: each[0])


SHIPPED = Waves(mean_runtime=15, count=2, period=150, load=2.6, sizes=((1, 1, 2), (1, 2, 2, 4), (1, 1, 2)))


def _job(pod):
    """The pods of the lowest priority are Jobs', so that the controller replaces those that are preempted."""
    metadata = pod["metadata"]
    template = {"metadata": {"annotations": metadata["annotations"]}, "spec": pod["spec"]}
    named = {"name": metadata["name"], "namespace": metadata["namespace"]}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": named, "spec": {"template": template}}


def _start(plane, nodes):
    plane.start_api_server()
    for each in random_work.cluster(nodes):
        is_patient = (each["kind"], each["metadata"]["name"]) == ("PriorityClass", "training")
        plane.create(each | {"preemptionPolicy": "Never"} if is_patient else each)
    plane.grant("watcher", cluster_role())
    plane.start_scheduler(random_work.SCHEDULER)
    plane.start(
        "kube-controller-manager",
        kubeconfig=plane.kubeconfig,
        controllers="job-controller",
        leader_elect="false",
        secure_port=0,
        kube_api_qps=2000,
        kube_api_burst=2000,
    )
    # Both have started once a Job's pod is bound.
    probe = _job(random_work.pod("research", "probe", gpus=1, runtime=1))
    plane.create(probe)
    plane.wait_until(lambda: any("nodeName" in each["spec"] for each in plane.dump("pods")["items"]))
    plane.delete(probe, propagationPolicy="Background")
    for each in plane.dump("pods")["items"]:
        plane.delete(each)
    plane.wait_until(lambda: not plane.dump("pods")["items"])


@contextmanager
def _started(folder, nodes):
    """A control plane that fails to start says nothing of the product, so another takes its place."""
    for tries_left in (2, 1, 0):
        with ControlPlane(Path(tempfile.mkdtemp(dir=folder))) as plane:
            try:
                _start(plane, nodes)
            except (RuntimeError, OSError):
                if not tries_left:
                    raise
                traceback.print_exc()
            else:
                yield plane
                return


def record(folder, path, waves, seed):
    with _started(folder, waves.nodes) as plane:
        connection, stop, said = Connection(None, str(plane.kubeconfig_of("watcher"))), threading.Event(), []
        header, names = header_and_names(connection, path, "", anonymise=False)
        with Kubelet(plane, STARTUP), Writer(path, replace(header, context="made-up", note=NOTE)) as writer:
            recorder = Recorder(writer, names, said.append, Pace())
            thread = threading.Thread(target=recorder.run, args=[connection, "", stop])
            thread.start()
            try:
                plane.wait_until(lambda: any("up to date" in each for each in said))
                end = time.monotonic() + waves.count * waves.period
                random_work.submit(plane, waves.arrivals(seed))
                time.sleep(max(end - time.monotonic(), 0))
                plane.check_running()
            finally:
                stop.set()
                thread.join()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shipped", action="store_true", help="less work, on fewer nodes")
    options = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the control plane is ended too.
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch), options.file, SHIPPED if options.shipped else Waves(), options.seed)
