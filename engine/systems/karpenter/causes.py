"""Why Karpenter adds, removes or keeps a node."""

from collections.abc import Hashable
from typing import Literal

from msgspec import Struct

from ...kubernetes.budgets import BudgetReason
from ...simulation.causes import Cause
from ...simulation.state import MachinePool


class Offering(Struct, frozen=True):
    pool: str
    instance_type: str
    """Empty for a pool that gives its own resources."""
    spot: bool
    price_per_hour: float

    @classmethod
    def of(cls, offering: MachinePool) -> "Offering":
        machine = offering.machine
        return cls(offering.spec.name, machine.instance_type, machine.spot, machine.price_per_hour)


class Unschedulable(Cause, frozen=True):
    """The cause of all the nodes that one batch launches in one NodePool."""

    pending: int
    moving: int
    """The asks on nodes that are being removed."""
    first_choices: tuple[tuple[Offering, int], ...]
    """With the number of nodes. The cloud may supply the next cheapest instead."""
    has_choice: bool


class NeverRegistered(Cause, frozen=True):
    allowed: float


class Expired(Cause, frozen=True):
    recurs = True

    age: float


class Interrupted(Cause, frozen=True):
    recurs = True


class DrainTimedOut(Cause, frozen=True):
    allowed: float
    asks: int


class Empty(Cause, frozen=True):
    consolidate_after: float
    price_per_hour: float
    """The total for all the pool's nodes that are removed together."""
    waiting: int
    """The pool's other empty nodes, which its budget or its min holds back."""


class Underutilised(Cause, frozen=True):
    nodes: tuple[tuple[str, Offering], ...]
    asks: int
    replacement: Offering | None


class Replacing(Cause, frozen=True):
    """The launch that goes with an `Underutilised`."""

    move: Underutilised


class ReplacementFailed(Cause, frozen=True):
    nodes: tuple[str, ...]
    waited: float | None
    """None if the replacement was refused or lost."""


class Limit(Struct, frozen=True):
    pool: str
    resource: str
    """Or `nodes`."""
    limit: float
    used: float


class LimitsReached(Cause, frozen=True):
    job: str
    limits: tuple[Limit, ...]


class NoTypeLeft(Cause, frozen=True):
    job: str
    why: Literal["fit", "group", "sold out", "min values"]


RuleKind = Literal[
    "cordon",
    "taint",
    "label",
    "size",
    "spread",
    "pod affinity",
    "pod anti-affinity",
    "anti-affinity of others",
    "DaemonSets",
    "host port",
    "consolidate after",
]
"""In the order in which they are checked."""


class PodRule(Struct, frozen=True):
    """Something that keeps a job's pods off a node."""

    kind: RuleKind
    what: str
    """The taint, the selector, the topology key or the port."""
    is_preference: bool = False
    setting: str = ""
    index: int = 0
    """The job's setting that holds the rule, and its place in that list."""
    other: str | None = None
    """The job that has the anti-affinity or the port."""


class Refusal(Struct, frozen=True):
    """Why one NodePool can give a pod no node."""

    pool: str
    rule: PodRule
    key: str = ""
    values: tuple[str, ...] = ()
    """The values of the key that the NodePool offers, the domains that the rule allows, or the DaemonSets."""


class NodePoolsRefuse(Cause, frozen=True):
    job: str
    refusals: tuple[Refusal, ...]


class BootsTooSlowly(Cause, frozen=True):
    pool: str
    boot_time: float
    allowed: float


class BudgetBlocks(Cause, frozen=True):
    pool: str
    empty: bool
    budget: str
    schedule: str | None
    deleting: int
    """The nodes being removed that use the budget up. It is 0 if the budget allows none."""


class EvictionBlocked(Cause, frozen=True):
    """A job's asks keep their nodes from consolidation, or hold up a drain."""

    job: str
    budget: BudgetReason | None
    """Why a PodDisruptionBudget refuses, or None for do-not-disrupt."""
    draining: str | None = None


class PoolNotDisruptable(Cause, frozen=True):
    pool: str
    node: str | None = None
    """Set if the mark is on this node alone."""


class SpotNotReplaced(Cause, frozen=True):
    pool: str
    cheaper_types: int | None
    """None when spot-to-spot consolidation is off."""
    needed: int


class NotWorthIt(Cause, frozen=True):
    """The Balanced policy. Both are shares of the pool's total."""

    pool: str
    saving: float
    disruption: float


class ValidationFailed(Cause, frozen=True):
    nodes: tuple[str, ...]
    why: Literal["changed", "budget", "room"]
    waited: float


class ConsolidationLoop(Cause, frozen=True):
    pool: str
    times: int


def fact_of(cause: Cause) -> Hashable:
    """A cause without the figures that change from pass to pass."""
    match cause:
        case LimitsReached():
            return cause.job, tuple(limit.pool for limit in cause.limits)
        case NodePoolsRefuse():
            return cause.job, tuple((each.pool, each.rule) for each in cause.refusals)
        case EvictionBlocked():
            return cause.job, cause.budget is None, cause.draining
        case BudgetBlocks():
            return cause.pool, cause.empty, cause.budget
        case NotWorthIt() | SpotNotReplaced():
            return type(cause).__name__, cause.pool
    return cause
