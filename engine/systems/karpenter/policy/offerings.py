"""An offering is an instance type with a capacity type and a price. The simulation has a `MachinePool` for each."""

from collections.abc import Iterable, Sequence

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.decisions import Launch
from ....simulation.state import Cluster, MachinePool

_UNAVAILABLE_TICKS = ticks(180)


def unavailable_offerings(cluster: Cluster, now: int) -> dict[MachinePool, int]:
    """The offerings that are avoided because the cloud had no capacity for them, and until when."""
    return {
        each: each.refused_at + _UNAVAILABLE_TICKS
        for each in cluster.pools_and_head
        if each.refused_at is not None and each.refused_at + _UNAVAILABLE_TICKS > now
    }


def launch_order(offerings: Sequence[MachinePool]) -> tuple[MachinePool, ...]:
    """A launch uses one capacity type, which is spot if it can be. The offerings must be sorted by price."""
    return tuple(each for each in offerings if each.machine.spot) or tuple(offerings)


def launch(offerings: Sequence[MachinePool], count: int, cause: Cause) -> Launch:
    return Launch(offerings[0], count, cause, tuple(offerings[1:]))


def total_price(offerings: Iterable[MachinePool]) -> float:
    return round(sum(each.machine.price_per_hour for each in offerings), 9)
