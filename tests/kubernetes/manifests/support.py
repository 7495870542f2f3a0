"""Kubernetes objects as plain data, with only what a test is about."""

import json

from tests.importing.support import imported, jobs

ZONE, HOSTNAME = "topology.kubernetes.io/zone", "kubernetes.io/hostname"


def thing(kind, name, namespace=None, metadata=None, **rest):
    own = {"name": name} | ({"namespace": namespace} if namespace else {}) | (metadata or {})
    return {"apiVersion": "v1", "kind": kind, "metadata": own, **rest}


def container(cpu=1, **rest):
    return {"name": "main", "resources": {"requests": {"cpu": cpu}}, **rest}


def workload(kind="Deployment", name="web", namespace=None, metadata=None, own=None, labels=None, status=None, **spec):
    template = {"metadata": {"labels": labels or {"app": name}}, "spec": {"containers": [container()], **spec}}
    return thing(kind, name, namespace, metadata, spec={"template": template, **(own or {})}, status=status or {})


def node(name, labels=None, spec=None, ready="True", **allocatable):
    status = {"allocatable": {"cpu": 4, "pods": 110, **allocatable}, "conditions": [{"type": "Ready", "status": ready}]}
    return thing("Node", name, metadata={"labels": labels or {}}, spec=spec or {}, status=status)


def dumped(name, on=None, owner=None, cpu=1, metadata=None, status=None, namespace=None, **spec):
    """`owner` is written as kubectl does, such as Job/train. A Deployment owns its pods through a ReplicaSet."""
    kind, _, owner_name = (owner or "").partition("/")
    own = {"labels": {"app": owner_name or name}}
    if kind == "Deployment":
        kind, owner_name, own["labels"]["pod-template-hash"] = "ReplicaSet", f"{owner_name}-5d9", "5d9"
    if owner:
        own["ownerReferences"] = [{"kind": kind, "name": owner_name, "controller": True}]
    spec = {"containers": [container(cpu)], **({"nodeName": on} if on else {}), **spec}
    phase = {"phase": "Running" if on else "Pending"}
    return thing("Pod", name, namespace, own | (metadata or {}), spec=spec, status=phase | (status or {}))


def as_list(*objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}, indent=4)


def read(*objects, into=None):
    return imported(as_list(*objects), into=into)


def web(*others, **spec):
    return jobs(read(workload(**spec), *others))["web"]
