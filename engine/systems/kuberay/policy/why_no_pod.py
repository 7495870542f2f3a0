"""Why a pod set lacks a pod that its Ray cluster counts on."""

from collections.abc import Sequence

from ....simulation.reasons import Reason
from ..reasons import NoReplicaFor, OldPodsTerminating, PartOfReplica
from .pod_sets import PodSet, WorkerPods


def why_no_pod(pods: PodSet, cluster: Sequence[PodSet]) -> Reason:
    """A cluster that starts afresh waits for all its old pods."""
    in_the_way = [pods] if pods.owner.wants_pods else cluster
    is_short = len(pods.uncreated) + len(pods.active) < pods.desired or not pods.owner.wants_pods
    if is_short and (jobs := tuple(each.spec.name for each in in_the_way if each.awaited)):
        return OldPodsTerminating(jobs)
    if isinstance(pods, WorkerPods) and pods.hosts > 1:
        return PartOfReplica(pods.group.name, pods.hosts, len(pods.without_pod))
    return NoReplicaFor(pods.spec.name, pods.replicas)
