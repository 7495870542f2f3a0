"""What became of some asks in a pass, kept so that the pass can be explained."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .....simulation.state import MachinePool
from .bin_packing import Need
from .node_groups import Lot


class Choice(NamedTuple):
    """How things stood when a pool first won a new node."""

    offers: Mapping[MachinePool, tuple[Mapping[Need, int], tuple[Any, ...]]]
    """What an empty node of each candidate would take, and its merit. The highest wins."""
    growable: Collection[MachinePool]
    left: Mapping[Need, int]


@dataclass(slots=True)
class Fitting:
    placed: list[tuple[Lot, Mapping[Need, int]]] = field(default_factory=list)
    """With what each node of the lot took."""
    choices: dict[MachinePool, Choice] = field(default_factory=dict)
    left: Mapping[Need, int] = field(default_factory=dict)
    growable: Collection[MachinePool] = ()
    """With `cluster_is_full`, how things stood when asks were left."""
    cluster_is_full: bool = False
    undone: bool = False
    """The asks had to fit whole and did not, so nothing that was placed counts."""
