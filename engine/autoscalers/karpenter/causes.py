"""Why Karpenter adds, removes or keeps a node."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from ...simulation.causes import Cause
from ...simulation.state import NodePool


@dataclass(frozen=True, slots=True)
class Offering:
    pool: str
    instance_type: str
    """Empty for a pool that gives its own resources."""
    spot: bool
    price_per_hour: float

    @classmethod
    def of(cls, offering: NodePool) -> "Offering":
        machine = offering.machine
        return cls(offering.spec.name, machine.instance_type, machine.spot, machine.price_per_hour)


@dataclass(frozen=True, slots=True)
class Unschedulable(Cause):
    """All that one batch buys from one pool."""

    pending: int
    moving: int
    """Asks on nodes that are going."""
    first_choices: tuple[tuple[Offering, int], ...]
    """With the number of nodes. The cloud may supply the next cheapest instead."""
    has_choice: bool


@dataclass(frozen=True, slots=True)
class BelowMin(Cause):
    min: int


@dataclass(frozen=True, slots=True)
class NeverRegistered(Cause):
    allowed: float


@dataclass(frozen=True, slots=True)
class Expired(Cause):
    age: float


@dataclass(frozen=True, slots=True)
class Interrupted(Cause):
    pass


@dataclass(frozen=True, slots=True)
class DrainTimedOut(Cause):
    allowed: float
    asks: int


@dataclass(frozen=True, slots=True)
class Empty(Cause):
    consolidate_after: float
    price_per_hour: float
    """Of all the pool's nodes that go together."""
    waiting: int
    """The pool's other empty nodes, which its budget or its min holds back."""


@dataclass(frozen=True, slots=True)
class Underutilised(Cause):
    nodes: tuple[tuple[str, Offering], ...]
    asks: int
    replacement: Offering | None


@dataclass(frozen=True, slots=True)
class Replacing(Cause):
    """The launch that goes with an `Underutilised`."""

    move: Underutilised


@dataclass(frozen=True, slots=True)
class ReplacementFailed(Cause):
    nodes: tuple[str, ...]
    waited: float | None
    """None if the replacement was refused or lost."""


@dataclass(frozen=True, slots=True)
class Limit:
    pool: str
    resource: str
    """Or `nodes`."""
    limit: float
    used: float


@dataclass(frozen=True, slots=True)
class LimitsReached(Cause):
    job: str
    limits: tuple[Limit, ...]


@dataclass(frozen=True, slots=True)
class NoTypeLeft(Cause):
    job: str
    why: Literal["fit", "group", "sold out", "min values"]


@dataclass(frozen=True, slots=True)
class BootsTooSlowly(Cause):
    pool: str
    boot_time: float
    allowed: float


@dataclass(frozen=True, slots=True)
class BudgetBlocks(Cause):
    pool: str
    empty: bool
    budget: str
    schedule: str | None
    going: int
    """The nodes that use the budget up; none if it allows none."""


@dataclass(frozen=True, slots=True)
class Shielded(Cause):
    """A job's asks keep their nodes from consolidation, or hold up a drain."""

    job: str
    max_unavailable: int | None
    """None for do-not-disrupt."""
    draining: str | None = None


@dataclass(frozen=True, slots=True)
class PoolShielded(Cause):
    pool: str


@dataclass(frozen=True, slots=True)
class SpotStays(Cause):
    pool: str
    cheaper_types: int | None
    """None when spot-to-spot consolidation is off."""
    needed: int


@dataclass(frozen=True, slots=True)
class NotWorthIt(Cause):
    """The Balanced policy. Both are shares of the pool's total."""

    pool: str
    saving: float
    disruption: float


@dataclass(frozen=True, slots=True)
class ValidationFailed(Cause):
    nodes: tuple[str, ...]
    why: Literal["changed", "budget", "room"]
    waited: float


@dataclass(frozen=True, slots=True)
class GoingInCircles(Cause):
    pool: str
    times: int


def fact_of(cause: Cause) -> Hashable:
    """A cause without the figures that change from pass to pass."""
    match cause:
        case LimitsReached():
            return cause.job, tuple(limit.pool for limit in cause.limits)
        case BudgetBlocks():
            return cause.pool, cause.empty, cause.budget
        case NotWorthIt() | SpotStays():
            return type(cause).__name__, cause.pool
    return cause
