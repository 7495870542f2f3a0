"""What a pod's owner, volumes and annotations mean to Cluster Autoscaler."""

from contextlib import suppress
from datetime import datetime

from ....formats import Data, Found, Value
from ....kubernetes.manifests.pods import Manifests, Pod, PodReader
from ..settings import SYSTEM_NAMESPACE

PREFIX = "cluster-autoscaler.kubernetes.io/"

_BUILT_IN_OWNERS = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "Job", "DaemonSet", "Node")
_LONGEST_AGE = 30 * 86400


class ClusterAutoscalerPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        mark = pod.annotation(f"{PREFIX}safe-to-evict").text()
        if mark == "on-completion":
            found.report.assumed("A pod that is safe to evict on completion keeps its node until it ends.", pod.name)
        exempt = pod.annotation(f"{PREFIX}safe-to-evict-local-volumes").text().split(",")
        volumes = (volume for volume in pod.spec["volumes"] if volume["name"].text("-") not in exempt)
        return {
            "safe_to_evict": mark not in ("false", "on-completion"),
            "marked_safe_to_evict": mark == "true",
            "owned_by": owned_by(pod.made_by),
            "local_storage": pod.made_by not in ("DaemonSet", "Node") and any(map(_is_local, volumes)),
        }


def owned_by(kind: str) -> str:
    return "built-in" if kind in _BUILT_IN_OWNERS else "custom" if kind else "nothing"


def _is_local(volume: Value) -> bool:
    return "hostPath" in volume or ("emptyDir" in volume and volume["emptyDir"]["medium"].text() != "Memory")


def give_system_pods_their_age(found: Found) -> None:
    """A dump does not say when it was made, so ages count up to the latest time that it mentions."""
    manifests = found.shared(Manifests)
    pods = {
        name: created
        for name, pod in manifests.pods.items()
        if pod.namespace == SYSTEM_NAMESPACE and pod.made_by not in ("DaemonSet", "Node")
        if name in found.jobs and (created := _seconds(pod.created))
    }
    times = [each["metadata"]["creationTimestamp"].text() for each in manifests.objects.values()] if pods else []
    for node in found.nodes if pods else ():
        times += [each["lastHeartbeatTime"].text() for each in node.origin["status"]["conditions"]]
    now = _seconds(max(times, default=""))
    for name, created in pods.items():
        found.jobs[name].data["pod_age"] = min(max(now - created, 0), _LONGEST_AGE)


def _seconds(timestamp: str) -> float:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(timestamp)).tzinfo:
            return moment.timestamp()
    return 0
