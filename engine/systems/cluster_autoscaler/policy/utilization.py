"""How much of a node is asked for, by the resources that Cluster Autoscaler judges it on."""

import math
from fractions import Fraction

from ....scenario.model.cluster import Autoscaler
from ....simulation.state import MachinePool
from ....simulation.vectors import ResourceSpace, Vector


class Gauge:
    """For the nodes of one pool: their GPUs if they have any, else the fuller of CPU and memory."""

    def __init__(self, pool: MachinePool, space: ResourceSpace, settings: Autoscaler) -> None:
        has = {name: index for name, index in space.index.items() if pool.capacity[index]}
        if "gpu" in has:
            self.threshold, names = settings.scale_down_gpu_utilization_threshold, ["gpu"]
        else:
            self.threshold, names = settings.scale_down_utilization_threshold, ["cpu", "memory"]
        self._capacity = pool.capacity
        self._judged = {name: has[name] for name in names if name in has}
        # As a decimal fraction, so that 3 cores of 10 are exactly at a threshold of 0.3.
        spare = 1 - Fraction(repr(self.threshold))
        self.least_free: Vector = tuple(
            math.ceil(amount * spare) if index in self._judged.values() else 0
            for index, amount in enumerate(pool.capacity)
        )
        """A node with this much free is at or below the threshold."""

    def read(self, free: Vector) -> tuple[str | None, float]:
        """The fullest of the judged resources, and the share of it that is asked for."""
        shares = [(name, 1 - free[index] / self._capacity[index]) for name, index in self._judged.items()]
        return max(shares, key=lambda entry: entry[1], default=(None, 0.0))
