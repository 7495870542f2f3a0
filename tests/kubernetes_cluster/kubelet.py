"""Stands in for every node's kubelet. It runs nothing, and only reports what a kubelet would."""

import heapq
import json
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import requests

from tests.kubernetes_cluster.control_plane import path_of

RUNTIME = "made-up.test/runtime"
"""An annotation, in seconds. A recording does not keep it, so whatever reads one has to measure runtimes."""


def _timestamp():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


class Kubelet:
    """A bound pod starts after `startup` seconds. One that is deleted goes at the end of its grace period."""

    def __init__(self, plane, startup=0.0):
        self.plane, self.startup = plane, startup
        self.pause = threading.Lock()
        """It changes nothing while this is held."""
        self.finished = {}
        """The pods that it has reported as Succeeded, by their UIDs."""
        self._due, self._order, self._lock = [], count(), threading.Lock()
        self._started, self._stopping, self._stop = set(), set(), threading.Event()

    def __enter__(self):
        for work in (self._watch, self._act):
            threading.Thread(target=work, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stop.set()

    def _watch(self):
        """A watch with no resourceVersion begins with every pod, so a restart of the API server loses none."""
        while not self._stop.wait(0.1):
            query = {"watch": "true", "timeoutSeconds": 20}
            with (
                suppress(requests.RequestException),
                self.plane.call("GET", "/api/v1/pods", params=query, stream=True) as reply,
            ):
                for event in map(json.loads, reply.iter_lines(chunk_size=None)):
                    if event["type"] in ("ADDED", "MODIFIED"):
                        self._see(event["object"])

    def _see(self, pod):
        metadata = pod["metadata"]
        if "deletionTimestamp" in metadata and metadata["uid"] not in self._stopping:
            self._stopping.add(metadata["uid"])
            self._later(metadata.get("deletionGracePeriodSeconds", 0), self.plane.delete, pod)
        elif "nodeName" in pod["spec"] and metadata["uid"] not in self._started:
            self._started.add(metadata["uid"])
            self._later(self.startup, self._start, pod)

    def _start(self, pod):
        self._report(pod, phase="Running", startTime=_timestamp())
        if runtime := pod["metadata"].get("annotations", {}).get(RUNTIME):
            self._later(float(runtime), self._finish, pod)

    def _finish(self, pod):
        """Never a victim, even one that the watch has yet to tell of: a change since this look fails the report."""
        pod = self.plane.call("GET", path_of(pod)).json()
        is_victim = any(each["type"] == "DisruptionTarget" for each in pod["status"].get("conditions", ()))
        if not (is_victim or "deletionTimestamp" in pod["metadata"]):
            self._report(pod, {"resourceVersion": pod["metadata"]["resourceVersion"]}, phase="Succeeded")
            self.finished[pod["metadata"]["uid"]] = pod | {"status": {"phase": "Succeeded"}}

    def _report(self, pod, metadata=(), **status):
        headers = {"Content-Type": "application/merge-patch+json"}
        patch = {"metadata": dict(metadata), "status": status}
        self.plane.call("PATCH", f"{path_of(pod)}/status", patch, headers=headers)

    def _later(self, seconds, action, pod):
        with self._lock:
            heapq.heappush(self._due, (time.monotonic() + seconds, next(self._order), action, pod))

    def _act(self):
        while not self._stop.wait(0.01):
            while self._due and self._due[0][0] <= time.monotonic():
                with self._lock:
                    *_, action, pod = heapq.heappop(self._due)
                try:
                    with self.pause:
                        action(pod)
                except requests.RequestException as error:
                    if "NotFound" not in str(error):
                        self._later(0.5, action, pod)
