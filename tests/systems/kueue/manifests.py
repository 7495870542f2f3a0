"""Kueue's objects and labelled workloads, as the text of files."""

import json

from engine.run import simulate
from engine.simulation.events import AskPlaced

GPU, QUEUE_NAME = "nvidia.com/gpu", "kueue.x-k8s.io/queue-name"


def document(api_version, kind, name, metadata=None, **fields):
    data = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}
    return f"---\n{json.dumps(data)}\n"


def kueue(kind, name, metadata=None, version="v1beta2", status=None, **spec):
    return document(f"kueue.x-k8s.io/{version}", kind, name, metadata, spec=spec, status=status)


def group(flavors, resource=GPU, **limits):
    entries = [
        {"name": name, "resources": [{"name": resource, "nominalQuota": quota, **limits}]}
        for name, quota in flavors.items()
    ]
    return {"coveredResources": [resource], "flavors": entries}


def cluster_queue(name, quota=4, **spec):
    usual = {"namespaceSelector": {}, "resourceGroups": [group({"gpu": quota})]}
    return kueue("ClusterQueue", name, **(usual | spec))


def local_queue(name, target, namespace="default", **spec):
    return kueue("LocalQueue", name, {"namespace": namespace}, clusterQueue=target, **spec)


def team(name, quota=4, **spec):
    return cluster_queue(name, quota, **spec) + local_queue(name, name)


def configuration(body, version="v1beta2"):
    return f"---\napiVersion: config.kueue.x-k8s.io/{version}\nkind: Configuration\n{body}\n"


def pod_spec(gpus=1, **more):
    return {"restartPolicy": "Never", "containers": [{"name": "main", "resources": {"limits": {GPU: gpus}}}], **more}


def labelled(queue, labels=None, **metadata):
    return {"labels": ({QUEUE_NAME: queue} if queue else {}) | (labels or {}), **metadata}


def job(name, queue, pods=1, labels=None, status=None, template=None, **metadata):
    spec = {
        "suspend": bool(queue),
        "parallelism": pods,
        "completions": pods,
        "template": {"spec": template or pod_spec()},
    }
    return document("batch/v1", "Job", name, labelled(queue, labels, **metadata), spec=spec, status=status)


def node(name="n", gpus=16, **labels):
    return document("v1", "Node", name, {"labels": labels}, status={"allocatable": {"cpu": 64, GPU: gpus}})


FLAVOR = kueue("ResourceFlavor", "gpu")


def started(result, seconds=60):
    """How many pods of each job have been placed by then."""
    counts = {}
    for event in simulate(result.scenario.model_copy(update={"duration": float(seconds)})).events:
        if isinstance(event, AskPlaced):
            counts[event.job] = counts.get(event.job, 0) + 1
    return counts
