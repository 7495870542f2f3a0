"""Karpenter's annotation on pods."""

from ....kubernetes.manifests.writing.workloads import PodWriter
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ..reading.node_pools import DO_NOT_DISRUPT
from ..settings import KarpenterJobSettings


class KarpenterPodWriter(PodWriter):
    def annotations(self, job: Job, scenario: Scenario) -> dict[str, str]:
        kept = KarpenterJobSettings.of(job).do_not_disrupt
        return {DO_NOT_DISRUPT: "true" if kept is True else f"{kept:.0f}s"} if kept else {}
