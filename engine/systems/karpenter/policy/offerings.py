"""An offering is an instance type with a capacity type and a price. The simulation has a `MachinePool` for each."""

from collections.abc import Iterable

from ....notation.durations import ticks
from ....simulation.cluster import Cluster
from ....simulation.state import MachinePool

_UNAVAILABLE_TICKS = ticks(180)


def unavailable_offerings(cluster: Cluster, now: int) -> dict[MachinePool, int]:
    """The offerings that are avoided because the cloud had no capacity for them, and until when."""
    until = ((each, (each.refused_at or 0) + _UNAVAILABLE_TICKS) for each in cluster.refused)
    return {each: time for each, time in until if time > now}


def total_price(offerings: Iterable[MachinePool]) -> float:
    return round(sum(each.machine.price_per_hour for each in offerings), 9)
