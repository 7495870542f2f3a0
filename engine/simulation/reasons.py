"""Why something has not happened, as data. Each policy may add reasons of its own; `analysis.wording` words them all.

A reason is a cause whose words are a whole sentence. Like a cause, it speaks in names, seconds, cores and bytes.
Several reasons may share a code, which is what programs go by.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple

from .causes import Cause
from .state import JobState, Node

Amounts = tuple[tuple[str, float], ...]


class Question(StrEnum):
    PENDING = "pending"
    NO_NODE = "no_node"
    NO_PREEMPTION = "no_preemption"
    STILL_UP = "still_up"
    CHOICE = "choice"


@dataclass(frozen=True, slots=True)
class Reason(Cause):
    code: ClassVar[str]


@dataclass(frozen=True, slots=True)
class Told(Reason):
    """A reason that a note of the log words already."""

    note: Cause


class Held(NamedTuple):
    """A reason that holds for so many pending asks of a job. No ask comes twice under one code."""

    job: JobState
    asks: int
    reason: Reason


class Kept(NamedTuple):
    nodes: Sequence[Node]
    reason: Reason


# Why is it pending?


class Limit(NamedTuple):
    """One resource of a queue's max or guarantee."""

    queue: str
    resource: str
    limit: float
    used: float
    """By the scheduler's own counter."""
    asked: float
    """By one ask."""


@dataclass(frozen=True, slots=True)
class QueueMax(Reason):
    code = "queue_max"
    limits: tuple[Limit, ...]
    """Each one that the ask would pass, the leaf's first."""


@dataclass(frozen=True, slots=True)
class MaxApplications(Reason):
    code = "max_applications"
    limits: tuple[tuple[str, int], ...]
    """Each queue that is at its limit, the leaf first."""
    waiting: int
    """The applications of the leaf that are held back."""


class Misfit(NamedTuple):
    """Why a pool's empty node would not hold an ask."""

    pool: str
    offers: Amounts
    """Of each resource that falls short. Under Karpenter, of the machine that comes closest."""
    wrong_labels: bool = False
    taints: tuple[str, ...] = ()
    """Those that the ask does not tolerate."""


@dataclass(frozen=True, slots=True)
class NeverFits(Reason):
    code = "never_fits"
    asked: Amounts
    """For a STRICT_PACK group, the sum of its bundles."""
    bundles: int
    pools: tuple[Misfit, ...]


@dataclass(frozen=True, slots=True)
class NoRoom(Reason):
    code = "no_room"
    asked: Amounts
    """Of each resource that falls short. For a placement group, the sum of its bundles."""
    free: Amounts
    """Of the same, over all the ready nodes that its labels and tolerations allow."""
    nodes: int
    pools: tuple[str, ...]
    """Those whose empty node would hold it."""
    bundles: int = 1


@dataclass(frozen=True, slots=True)
class Fragmented(Reason):
    code = "fragmented"
    asked: Amounts
    free: Amounts
    most_on_one: Amounts
    nodes: int
    pools: tuple[str, ...]
    bundles: int = 1
    strategy: str | None = None


@dataclass(frozen=True, slots=True)
class GangIncomplete(Reason):
    """A YuniKorn gang, or a placement group of Ray's."""

    code = "gang_incomplete"
    with_room: int
    members: int
    lacking: tuple[str, ...]
    """The jobs whose members have no room yet."""
    timeout: float | None = None
    """None for a placement group, which waits for ever."""
    times_out_at: float | None = None
    style: str | None = None


@dataclass(frozen=True, slots=True)
class VictimLeaving(Reason):
    code = "victim_leaving"
    victims: int
    grace_periods: tuple[tuple[str, float], ...]
    """By the victims' job."""


@dataclass(frozen=True, slots=True)
class PhantomUsage(Reason):
    code = "phantom_usage"
    queue: str
    resource: str
    reported: float
    real: float
    limit: float
    kind: str
    """What the limit is: a `max`, a `guarantee`, or for the root the cluster's `capacity`."""


@dataclass(frozen=True, slots=True)
class SchedulerDown(Reason):
    code = "scheduler_down"
    back_at: float


@dataclass(frozen=True, slots=True)
class NextInLine(Reason):
    """The playhead stands inside an instant, and the asks start or end later in it."""

    code = "next_in_line"


# Why has no node come for it?


@dataclass(frozen=True, slots=True)
class CountsOn(Reason):
    """An autoscaler's plan puts the asks on these nodes, which are ready or booting.

    It is never an answer itself: it becomes one of the next four, by what is true of the nodes.
    """

    nodes: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class NodeBooting(Reason):
    code = "node_booting"
    pools: tuple[str, ...]
    nodes: int
    first_at: float
    last_at: float


@dataclass(frozen=True, slots=True)
class NodeNotJoined(Reason):
    code = "node_not_joined"
    pools: tuple[str, ...]
    nodes: int
    launched_at: float


@dataclass(frozen=True, slots=True)
class OverheadMisjudged(Reason):
    code = "overhead_misjudged"
    pool: str
    reckoned: Amounts
    real: Amounts


@dataclass(frozen=True, slots=True)
class SeesRoom(Reason):
    """The autoscaler counts on room that the scheduler will not give these asks."""

    code = "sees_room"
    pools: tuple[str, ...]
    nodes: int


@dataclass(frozen=True, slots=True)
class NextPass(Reason):
    """Nothing stands in the way of a launch. Where a fault does, it becomes `NoCapacity` or `DemandLate`."""

    code = "next_pass"
    pools: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NoCapacity(Reason):
    code = "no_capacity"
    pools: tuple[str, ...]
    refused_at: float


@dataclass(frozen=True, slots=True)
class DemandLate(Reason):
    code = "demand_late"
    lag: float


@dataclass(frozen=True, slots=True)
class LaunchLimit(Reason):
    code = "launch_limit"
    pool: str
    held: int
    """Nodes that it wants and has not launched."""
    limit: int
    speed: float
    running: int
    at_once: bool
    """Whether the limit is on the nodes that boot at once, or else on the launches in a pass."""
    overall: bool = False
    """The limit is that on all pools together, which the speed has no part in."""


@dataclass(frozen=True, slots=True)
class PoolMax(Reason):
    code = "pool_max"
    limits: tuple[tuple[str, int], ...]
    """Each pool that would hold the ask and is at its max, counting the nodes that are on the way."""
    whole_group: bool = False
    """The max would be reached before the whole placement group had room, so no node is added for it."""


@dataclass(frozen=True, slots=True)
class ClusterMax(Reason):
    code = "cluster_max"
    max: int
    pools: tuple[str, ...]
    """Those that would hold the ask."""
    whole_group: bool = False


@dataclass(frozen=True, slots=True)
class NoPoolFits(Reason):
    """As the autoscaler reckons. Where a misjudged overhead is to blame, it becomes `OverheadMisjudged`."""

    code = "no_pool_fits"


@dataclass(frozen=True, slots=True)
class AutoscalerOff(Reason):
    """There is none. It also answers why a node is still up."""

    code = "autoscaler_off"


@dataclass(frozen=True, slots=True)
class AutoscalerStopped(AutoscalerOff):
    back_at: float | None


# Why has it preempted nobody?


@dataclass(frozen=True, slots=True)
class NoGuarantee(Reason):
    code = "no_guarantee"
    queue: str
    asked: Amounts


@dataclass(frozen=True, slots=True)
class GuaranteeMet(Reason):
    code = "guarantee_met"
    limits: tuple[Limit, ...]


@dataclass(frozen=True, slots=True)
class PreemptionDelay(Reason):
    code = "preemption_delay"
    queue: str
    delay: float
    first_at: float
    """When the oldest of these asks may try."""


@dataclass(frozen=True, slots=True)
class CannotPreempt(Reason):
    code = "cannot_preempt"
    job: str


@dataclass(frozen=True, slots=True)
class Fenced(Reason):
    code = "fenced"
    queue: str
    """Victims come only from below it."""
    outside: tuple[str, ...]
    """The leaves beyond it that hold what the ask needs."""
    at_max: bool = False
    """It has no fence, but is exactly at its max, which acts as one."""


@dataclass(frozen=True, slots=True)
class VictimsProtected(Reason):
    code = "victims_protected"
    guarantees: tuple[Limit, ...]
    """Those that keep a leaf from giving victims, or from giving enough."""
    disabled: tuple[str, ...]
    """The leaves whose `preemption.policy` is disabled."""


class Outranked(NamedTuple):
    job: str
    queue: str
    priority: int
    highest: float | None
    """The highest priority that the ask may take in that queue, after offsets; None behind a closed priority fence."""


@dataclass(frozen=True, slots=True)
class VictimsHigherPriority(Reason):
    code = "victims_higher_priority"
    priority: int
    victims: tuple[Outranked, ...]


@dataclass(frozen=True, slots=True)
class PreemptionSpent(Reason):
    code = "preemption_spent"
    bug: str | None
    """The replayed fault that wasted it, if one is on."""


# Why is it still up?


@dataclass(frozen=True, slots=True)
class Busy(Reason):
    code = "busy"
    jobs: tuple[tuple[str, int], ...]
    """With their asks and placeholders on these nodes, the most first."""


@dataclass(frozen=True, slots=True)
class PoolMin(Reason):
    code = "pool_min"
    pool: str
    min: int


@dataclass(frozen=True, slots=True)
class IdleTimer(Reason):
    code = "idle_timer"
    pool: str
    timeout: float
    setting: str
    """The path of the timeout; empty if it cannot be set."""
    shortest: float
    longest: float
    """How long the nodes have been idle."""


@dataclass(frozen=True, slots=True)
class StoredResult(Reason):
    code = "stored_result"
    jobs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StandingRequest(Reason):
    code = "standing_request"
    bundles: int


@dataclass(frozen=True, slots=True)
class NeededByPending(Reason):
    code = "needed_by_pending"
    jobs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StillBooting(NodeBooting):
    code = "booting"


@dataclass(frozen=True, slots=True)
class NeverJoins(NodeNotJoined):
    code = "never_joins"


@dataclass(frozen=True, slots=True)
class Draining(Reason):
    code = "draining"
    cause: Cause
    asks: int
    """Those that have yet to leave."""


@dataclass(frozen=True, slots=True)
class GoesNext(Reason):
    """Nothing holds the nodes."""

    code = "goes_next"
    this_instant: bool = False
    """The playhead stands inside the instant at which they go. Otherwise they wait for the autoscaler's next pass."""


@dataclass(frozen=True, slots=True)
class IsHead(Reason):
    code = "head"


# Why this node, this type, this many, this victim?


@dataclass(frozen=True, slots=True)
class Decided(Reason):
    """What the log itself says."""

    code = "cause"
    cause: Cause


class Rival(NamedTuple):
    names: tuple[str, ...]
    """Nodes, pools, machines or jobs that lost in the same way."""
    lost_on: Cause
    """Worded as a clause that suits one name or several: "fuller, at 80% against 20%"."""


@dataclass(frozen=True, slots=True)
class Contest(Reason):
    winner: str
    rule: Cause
    """Worded as a clause: what the winner was best at."""
    rivals: tuple[Rival, ...]


@dataclass(frozen=True, slots=True)
class ThisNode(Contest):
    code = "this_node"


@dataclass(frozen=True, slots=True)
class ThisType(Contest):
    code = "this_type"


@dataclass(frozen=True, slots=True)
class ThisVictim(Contest):
    code = "this_victim"


@dataclass(frozen=True, slots=True)
class ThisMany(Reason):
    code = "this_many"
    pool: str
    launched: int
    wanted: int
    """The pool's nodes that the pass wanted, before any launch limit."""
    bounds: tuple[Cause, ...] = ()
    """Each worded as a sentence: what else shaped the number, such as a max."""


@dataclass(frozen=True, slots=True)
class Unsuited(Cause):
    """A rival whose empty node would not hold the ask."""

    misfit: Misfit


@dataclass(frozen=True, slots=True)
class TooFull(Cause):
    """A rival that has no room for the ask."""


@dataclass(frozen=True, slots=True)
class AlreadyAtMax(Cause):
    max: int


@dataclass(frozen=True, slots=True)
class Stays(Cause):
    """A rival for removal that something keeps up."""

    reason: Reason


@dataclass(frozen=True, slots=True)
class Tied(Cause):
    """A rival that is as good, and later in the order that breaks ties."""
