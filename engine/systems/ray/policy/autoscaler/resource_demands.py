"""Turns the demand that the scheduler reports into the needs that an autoscaler packs onto nodes."""

from .....simulation.cluster import Cluster
from .....simulation.policies import Demand
from .....simulation.state import JobState, MachinePool, Shape
from .bin_packing import Need, as_floats, fill, summed


class Needs:
    """Equal needs are one object, so that they can key a dict."""

    def __init__(self, cluster: Cluster, *, reads_labels: bool) -> None:
        self._cluster = cluster
        self._reads_labels = reads_labels
        self._known: dict[tuple[Shape, int, bool], Need] = {}

    def of(self, shape: Shape, bundles: int = 1, *, one_per_node: bool = False) -> Need:
        key = (shape, bundles, one_per_node)
        if key not in self._known:
            seen = shape if self._reads_labels else self._cluster.shape(shape.amounts, {}, shape.tolerations)
            self._known[key] = Need(seen, summed(as_floats(shape.amounts), bundles), one_per_node, bundles)
        return self._known[key]

    def of_group(self, group: Demand) -> tuple[Need, int]:
        """With its count. A STRICT_PACK group is one summed ask."""
        if group.group == "STRICT_PACK":
            return self.of(group.job.shape, group.count), 1
        return self.of(group.job.shape, one_per_node=group.group == "STRICT_SPREAD"), group.count

    def jobs_by_need(self, demand: list[Demand]) -> dict[tuple[Shape, int], list[JobState]]:
        """By the need's shape and bundles."""
        jobs: dict[tuple[Shape, int], list[JobState]] = {}
        for each in demand:
            need = self.of_group(each)[0]
            jobs.setdefault((need.shape, need.bundles), []).append(each.job)
        return jobs

    def of_request(self) -> dict[Need, int]:
        wanted: dict[Need, int] = {}
        for shape, count in self._cluster.standing_request:
            if count:
                wanted[self.of(shape)] = wanted.get(self.of(shape), 0) + count
        return wanted


def pools_that_hold(need: Need) -> list[MachinePool]:
    """Judged by what the autoscaler expects a new node to offer."""
    workers = (pool for pool in need.shape.expected_pools if not pool.is_head)
    return [pool for pool in workers if fill(pool, as_floats(pool.expected), {need: 1})[0]]
