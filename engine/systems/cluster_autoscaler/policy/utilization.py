"""A node's utilisation, which decides whether it is a candidate for removal."""

import math
from fractions import Fraction

from ....simulation.vectors import ResourceSpace, Vector
from ..settings import ClusterAutoscalerSettings


class Utilization:
    """The share of a node's GPUs that pods request, or on a node without GPUs the higher of CPU and memory."""

    def __init__(self, capacity: Vector, space: ResourceSpace, settings: ClusterAutoscalerSettings) -> None:
        resources = {name: index for name, index in space.index.items() if capacity[index] > 0}
        if "gpu" in resources:
            self.threshold, names = settings.scale_down_gpu_utilization_threshold, ["gpu"]
        else:
            self.threshold, names = settings.scale_down_utilization_threshold, ["cpu", "memory"]
        self._capacity = capacity
        self._counted = {name: resources[name] for name in names if name in resources}
        # A decimal fraction keeps 3 cores of 10 exactly at a threshold of 0.3.
        free_share = 1 - Fraction(repr(self.threshold))
        self.free_at_threshold = tuple(
            math.ceil(amount * free_share) if index in self._counted.values() else -math.inf
            for index, amount in enumerate(capacity)
        )
        """A node that has at least this much free is at or below the threshold."""

    def highest(self, free: Vector) -> tuple[str | None, float]:
        """The resource that sets the node's utilisation, and the share of it that is requested."""
        shares = [(name, 1 - free[index] / self._capacity[index]) for name, index in self._counted.items()]
        return max(shares, key=lambda entry: entry[1], default=(None, 0.0))
