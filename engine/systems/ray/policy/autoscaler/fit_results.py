"""Where a pass fitted some asks, kept so that the pass can be explained."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .....simulation.state import MachinePool
from .bin_packing import Need
from .node_sets import NodeSet


class PoolChoice(NamedTuple):
    """How things stood when a pool first won a new node."""

    offers: Mapping[MachinePool, tuple[Mapping[Need, int], tuple[Any, ...]]]
    """What an empty node of each candidate would take, and its rank. The highest wins."""
    growable: Collection[MachinePool]
    left: Mapping[Need, int]


@dataclass(slots=True)
class FitResult:
    placed: list[tuple[NodeSet, Mapping[Need, int]]] = field(default_factory=list)
    """With what each node of the set took."""
    choices: dict[MachinePool, PoolChoice] = field(default_factory=dict)
    left: Mapping[Need, int] = field(default_factory=dict)
    growable: Collection[MachinePool] = ()
    """With `cluster_is_full`, how things stood when asks were left."""
    cluster_is_full: bool = False
    rolled_back: bool = False
    """The asks had to fit whole and did not, so nothing that was placed counts."""
