"""Which DaemonSets run on a node, be that node real or only planned."""

from collections.abc import Mapping, Sequence
from functools import reduce

from ..notation.label_selectors import parse_selector, selects
from ..notation.selectors import matches, tolerates
from ..simulation.state import Cluster, JobState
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
        return [job for job in self.existing() if runs_on(job, labels, taints)]

    def overhead(self, labels: Mapping[str, str], taints: Sequence[str]) -> Vector:
        """What their pods would request together."""
        return reduce(plus, (job.shape.amounts for job in self.on_new_node(labels, taints)), self._zero)


def runs_on(job: JobState, labels: Mapping[str, str], taints: Sequence[str]) -> bool:
    spec = job.spec
    required = [parse_selector(term.selector) for term in spec.node_affinity if term.weight is None]
    has_affinity = not required or any(selects(term, labels) for term in required)
    return has_affinity and matches(spec.label_selector, labels) and tolerates(spec.tolerations, tuple(taints))
