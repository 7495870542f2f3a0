"""Which DaemonSets run on a node, be that node real or only planned."""

from collections.abc import Mapping, Sequence
from functools import reduce

from ..simulation.cluster import Cluster
from ..simulation.state import JobState
from ..simulation.vectors import Vector, plus


class DaemonSets:
    def __init__(self, cluster: Cluster) -> None:
        self._zero = cluster.space.zero
        self.jobs = tuple(job for job in cluster.jobs.values() if job.is_daemon)

    def existing(self) -> tuple[JobState, ...]:
        """Those that have been created and not deleted. What is worked out from them holds while this is the same."""
        return tuple(job for job in self.jobs if job.submitted and not job.cancelled)

    def on_new_node(self, labels: Mapping[str, str], taints: Sequence[str]) -> list[JobState]:
        """The DaemonSets that a new node with these labels and taints would run, whether or not their pods fit."""
        return [job for job in self.existing() if job.shape.filter.allows(labels, taints)]

    def overhead(self, labels: Mapping[str, str], taints: Sequence[str]) -> Vector:
        """What their pods would request together."""
        return reduce(plus, (job.shape.amounts for job in self.on_new_node(labels, taints)), self._zero)
