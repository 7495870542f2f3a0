"""Why KubeRay has no pod for a head or a worker that is wanted."""

from ...simulation.reasons import Reason


class NotCreatedYet(Reason, frozen=True):
    code = "cluster_not_created"
    cluster: str
    at: float


class OldPodsTerminating(Reason, frozen=True):
    code = "old_pods_terminating"
    jobs: tuple[str, ...]


class PartOfReplica(Reason, frozen=True):
    code = "part_of_replica"
    group: str
    hosts: int
    workers: int
    """Those that Ray has asked for, and that have no pod."""


class NoReplicaFor(Reason, frozen=True):
    """The group has all the pods that its replicas call for."""

    code = "no_replica"
    job: str
    replicas: int
