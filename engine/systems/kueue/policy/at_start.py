"""The flavors of a workload that was admitted before the run began."""

from ....simulation.admissible import Admissible
from ....simulation.state import JobState
from ..flavors import FlavorOption
from ..settings import KueueJobSettings
from .queues import ClusterQueue
from .workloads import PodUsage


def usage_at_start(workload: Admissible, queue: ClusterQueue) -> PodUsage:
    """Where a job does not say, it has the first flavor that suits it and whose labels its nodes have."""

    def doubt(job: JobState, option: FlavorOption) -> tuple[bool, bool]:
        labels = queue.flavors.flavor(option.name).node_labels.items()
        nodes = (ask.node for ask in workload.placed() if ask.node and ask.job is job)
        return not all(labels <= node.labels.items() for node in nodes), not option.suits

    usage: dict[JobState, dict[tuple[str, str], int]] = {job: {} for job in workload.jobs}
    for job in workload.jobs:
        stated = KueueJobSettings.of(job.spec).admitted_flavors
        for requests, options in queue.needs(job).groups:
            likeliest = min(options, key=lambda option: doubt(job, option)).name
            flavor = next((stated[name] for name in requests if name in stated), likeliest)
            usage[job] |= {(flavor, name): amount for name, amount in requests.items()}
    return usage
