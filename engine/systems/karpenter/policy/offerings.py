"""The offerings that can be bought at a moment, and the order in which a launch tries them."""

from collections.abc import Iterable, Sequence

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.decisions import Launch
from ....simulation.state import Cluster, MachinePool

_AVOID_TICKS = ticks(180)


def sold_out(cluster: Cluster, now: int) -> dict[MachinePool, int]:
    """The offerings that are avoided because the cloud refused them, and until when."""
    return {
        each: each.refused_at + _AVOID_TICKS
        for each in cluster.pools_and_head
        if each.refused_at is not None and each.refused_at + _AVOID_TICKS > now
    }


def launch_order(options: Sequence[MachinePool]) -> tuple[MachinePool, ...]:
    """One launch is of one capacity type: spot if it can be. The options come cheapest first."""
    return tuple(each for each in options if each.machine.spot) or tuple(options)


def launch(choices: Sequence[MachinePool], count: int, cause: Cause) -> Launch:
    return Launch(choices[0], count, cause, tuple(choices[1:]))


def type_of(offering: MachinePool) -> str:
    """A pool that gives its own resources is an instance type to itself."""
    return offering.machine.instance_type or f"[{offering.spec.name}]"


def price_of(offerings: Iterable[MachinePool]) -> float:
    return round(sum(each.machine.price_per_hour for each in offerings), 9)
