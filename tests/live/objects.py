"""Kubernetes objects as an API server sends them, and recordings made from them with no cluster."""

import copy

from engine.live.entries import Alive, Deleted, Header, Started, Synced, key_of_document
from engine.live.trimming.kinds import watched_kinds
from engine.live.trimming.names import Names
from engine.live.trimming.trimmer import Trimmer
from engine.live.writer import Writer

BEGINNING = 1_800_000_000_000
"""2027-01-15T08:00:00Z."""


def thing(kind, name, namespace=None, api="v1", labels=None, owner=None, annotations=None, **fields):
    metadata = {"name": name, "uid": f"uid-{name}", "creationTimestamp": "2027-01-15T07:00:00Z"}
    given = {"namespace": namespace, "labels": labels, "annotations": annotations}
    if owner:
        reference = {"apiVersion": "batch/v1" if owner[0] == "Job" else "apps/v1", "kind": owner[0], "name": owner[1]}
        given["ownerReferences"] = [reference | {"uid": f"uid-{owner[1]}", "controller": True}]
    metadata |= {key: value for key, value in given.items() if value}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


def node(name, ready="True", labels=None, offers=None, **spec):
    own = {"kubernetes.io/hostname": name, "node.kubernetes.io/instance-type": "m5.xlarge"}
    status = {
        "allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"} | (offers or {}),
        "conditions": [{"type": "Ready", "status": ready, "lastHeartbeatTime": "2027-01-15T07:59:00Z"}],
    }
    return thing("Node", name, labels=own | (labels or {}), spec=spec, status=status)


def pod_spec(cpu="1", **spec):
    container = {"name": "main", "image": "registry.test/app:1", "resources": {"requests": {"cpu": cpu}}}
    return {"containers": [container], "restartPolicy": "Never", "schedulerName": "default-scheduler", **spec}


def pod(name, on=None, namespace="shop", phase=None, labels=None, owner=None, annotations=None, **spec):
    spec = pod_spec(**spec) | ({"nodeName": on} if on else {})
    status = {"phase": phase or ("Running" if on else "Pending")}
    return thing("Pod", name, namespace, "v1", labels, owner, annotations, spec=spec, status=status)


def job(name, labels=None, **spec):
    return thing("Job", name, "shop", "batch/v1", labels, spec={"template": {"spec": pod_spec()}, **spec})


def changed(document, metadata=(), **status):
    new = copy.deepcopy(document)
    new["metadata"].update(metadata)
    new.setdefault("status", {}).update(status)
    return new


def unschedulable(document, message):
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
    return changed(document, conditions=[condition])


def stopping(document, reason=None):
    conditions = [{"type": "DisruptionTarget", "status": "True", "reason": reason}] if reason else []
    deletion = {"deletionTimestamp": "2027-01-15T08:01:00Z", "deletionGracePeriodSeconds": 30}
    return changed(document, deletion, conditions=conditions)


def watched_kind(document):
    return next((each for each in watched_kinds() if each.covers(key_of_document(document))), None)


def trimmed(documents, names=None):
    trimmer = Trimmer(names or Names())
    return list(trimmer.take(trimmer.draft(watched_kind(each), each) for each in documents if watched_kind(each)))


class Canned:
    """Writes a recording. Times are seconds since it was first up to date."""

    def __init__(self, path, *documents, before=(), names=None, since=0, **header):
        self.path, self._trimmer, self._writer = path, Trimmer(names or Names()), Writer(path, Header(**header))
        self._origin = BEGINNING + round(since * 1000)
        for entry in (Started(self._origin), *before):
            self._writer.write(entry)
        self.put(0, *documents).add(0, Synced)

    def add(self, seconds, entry=Alive, *fields):
        self._writer.write(entry(self._origin + round(seconds * 1000), *fields))
        self._writer.flush()
        return self

    def put(self, seconds, *documents):
        for document in self._trimmer.take(self._trimmer.draft(watched_kind(each), each) for each in documents):
            self._writer.put(self._origin + round(seconds * 1000), document)
        self._writer.flush()
        return self

    def delete(self, seconds, document):
        return self.add(
            seconds, Deleted, self._trimmer.recorded_key(self._trimmer.draft(watched_kind(document), document))
        )

    def close(self, seconds=None):
        if seconds is not None:
            self.add(seconds)
        self._writer.__exit__()
        return self.path
