"""A small GPU cluster, and made-up pods of three teams that contend for it. There is no controller, so all are bare."""

import random
import time

from tests.kubernetes_cluster.kubelet import RUNTIME

GPUS_PER_NODE = 4
TEAMS = {"serving": 1000, "training": 100, "research": 0}
"""Each has a namespace and a PriorityClass of its name."""
SCHEDULER = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}

_SHARES = (1, 2, 2)
_SIZES = (1, 1, 2, 4)


def _object(kind, name, api="v1", metadata=(), **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **dict(metadata)}, **fields}


def node(name):
    offers = {"cpu": "48", "memory": "192Gi", "nvidia.com/gpu": str(GPUS_PER_NODE), "pods": "110"}
    labels = {
        "kubernetes.io/hostname": name,
        "node.kubernetes.io/instance-type": "g5.12xlarge",
        "scalescope/pool": "gpu",
    }
    status = {"capacity": offers, "allocatable": offers, "conditions": [{"type": "Ready", "status": "True"}]}
    return _object("Node", name, metadata={"labels": labels}, status=status)


def cluster(nodes):
    return [
        *(_object("Namespace", team) for team in TEAMS),
        *(_object("PriorityClass", team, "scheduling.k8s.io/v1", value=value) for team, value in TEAMS.items()),
        *(node(f"gpu-{number}") for number in range(1, nodes + 1)),
    ]


def pod(team, number, gpus, runtime=None, grace=1):
    amounts = {"cpu": str(4 * gpus), "memory": f"{16 * gpus}Gi", "nvidia.com/gpu": str(gpus)}
    container = {"name": "main", "image": "made-up.test/none", "resources": {"requests": amounts, "limits": amounts}}
    spec = {"containers": [container], "priorityClassName": team, "restartPolicy": "Never"}
    stem, annotations = f"{team}-{gpus}gpu-", {RUNTIME: str(runtime)} if runtime else {}
    metadata = {"namespace": team, "generateName": stem, "annotations": annotations}
    return _object("Pod", f"{stem}{number}", metadata=metadata, spec=spec | {"terminationGracePeriodSeconds": grace})


def arrivals(seed, seconds, nodes, mean_runtime, load=1.2):
    """Each pod with its time. On average they want `load` times the cluster's GPUs."""
    chance, at, pods = random.Random(seed), 0.0, []
    rate = load * nodes * GPUS_PER_NODE / (mean_runtime * sum(_SIZES) / len(_SIZES))
    while (at := at + chance.expovariate(rate)) < seconds:
        (team,), runtime = chance.choices(list(TEAMS), _SHARES), round(mean_runtime * chance.uniform(0.3, 1.7), 1)
        pods.append((at, pod(team, len(pods) + 1, chance.choice(_SIZES), runtime)))
    return pods


def submit(plane, timed_pods):
    """In real time."""
    began = time.monotonic()
    for at, each in timed_pods:
        time.sleep(max(began + at - time.monotonic(), 0))
        plane.create(each)
