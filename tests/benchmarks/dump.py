"""CPU time and peak memory of importing a large cluster's dump:  python -m tests.benchmarks.dump [SIZE]

At size 1 it is what `kubectl get nodes,pods -A -o json` prints for 50,000 running pods on 2,000 nodes, which is 325 MB.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from textwrap import indent

from tests.benchmarks.measuring import measure, tell

REPLICAS, PODS_ON_A_NODE, CREATED = 10, 25, "2026-12-01T10:00:00Z"
REFUSED = 2


def node(number):
    name = f"node-{number}"
    labels = {
        "kubernetes.io/hostname": name,
        "node.kubernetes.io/instance-type": "m5.4xlarge",
        "topology.kubernetes.io/zone": f"us-east-1{'abc'[number % 3]}",
    }
    size = {"cpu": "15890m", "memory": "57691Mi", "pods": "234"}
    status = {"allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}


def replica(service):
    """SUFFIX and NODE stand for what sets one replica apart."""
    app, draw, revision = f"svc-{service}", random.Random(service), "7d9f8c6b5"
    size = {"cpu": f"{50 * draw.randint(1, 10)}m", "memory": f"{128 * draw.randint(1, 12)}Mi"}
    container = {
        "name": "app",
        "image": f"registry.example.com/{app}:1",
        "resources": {"requests": size, "limits": size},
        "env": [{"name": f"SETTING_{number}", "value": f"value-{number}"} for number in range(24)],
    }
    metadata = {
        "name": f"{app}-{revision}-SUFFIX",
        "namespace": f"team-{service % 40}",
        "creationTimestamp": CREATED,
        "labels": {"app": app, "pod-template-hash": revision},
        "ownerReferences": [
            {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-{revision}", "controller": True}
        ],
    }
    conditions = [
        {"lastTransitionTime": CREATED, "status": "True", "type": each}
        for each in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
    ]
    spec = {"nodeName": "NODE", "schedulerName": "default-scheduler", "containers": [container]}
    status = {"phase": "Running", "startTime": CREATED, "conditions": conditions}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def items(size):
    nodes = round(2000 * size)
    yield from (as_item(node(number)) for number in range(nodes))
    for service in range(nodes * PODS_ON_A_NODE // REPLICAS):
        text = as_item(replica(service))
        for number in range(service * REPLICAS, (service + 1) * REPLICAS):
            yield text.replace("SUFFIX", f"{number:05x}").replace("NODE", f"node-{number % nodes}")


def as_item(thing):
    return indent(json.dumps(thing, indent=4), " " * 8)


def write_dump(path, size):
    """Item by item, since a child process's peak memory starts from this one's."""
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "kind": "List",\n    "items": [')
        file.writelines(f"{',' if number else ''}\n{item}" for number, item in enumerate(items(size)))
        file.write("\n    ]\n}\n")


def spoil_last_pod(path):
    """Its CPU limit gets a letter for its first digit."""
    with path.open("r+b") as file:
        start, key = file.seek(-8000, 2), b'"cpu": "'
        file.seek(start + file.read().rindex(key) + len(key))
        file.write(b"x")


if __name__ == "__main__":
    size = float(sys.argv[1]) if sys.argv[1:] else 1
    with tempfile.TemporaryDirectory() as folder:
        write_dump(path := Path(folder, "cluster.json"), size)
        command = "-m", "engine", "import", path
        [good] = measure(command)
        work = f"import of a dump, {path.stat().st_size / 1e6:.0f} MB"
        tell(work, str(good), "20 s, 1,000 MB", good.seconds <= 20 and good.megabytes <= 1000)
        spoil_last_pod(path)
        [bad] = measure(command, status=REFUSED)
        is_no_more = bad.seconds <= good.seconds and bad.megabytes <= 1.01 * good.megabytes  # The peak is the same one.
        tell("with a bad value in its last pod", str(bad), "no more", is_no_more)
