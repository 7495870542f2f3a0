"""Why is an ask pending?"""

from typing import ClassVar, NamedTuple

from ...scenario.model.near_misses import NearToleration, Unmatched
from ..causes import Amounts
from . import Reason


class Blocker(Reason, frozen=True):
    """A scheduler's reason for leaving an ask pending."""

    rank: ClassVar[int]
    """The lowest comes first in an answer. It would keep the ask waiting even if all later ones were removed."""


class LackOfRoom(Blocker, frozen=True):
    """A new node, or a preemption, could remove it."""


class ShutOut(LackOfRoom, frozen=True):
    """A placement rule keeps the ask off some nodes. It is given beside other such reasons, for the same asks."""


class Circumstance(Reason, frozen=True):
    """It is given beside the reasons that keep an ask waiting, and ends with any of their fixes."""


class LimitUse(NamedTuple):
    """One resource of a queue's max or guarantee."""

    queue: str
    resource: str
    limit: float
    used: float
    """According to the scheduler's own counter."""
    asked: float
    """What one ask requests."""


class QueueMax(Blocker, frozen=True):
    code = "queue_max"
    rank = 60
    limits: tuple[LimitUse, ...]
    """Each limit that the ask would exceed, starting with the leaf queue's."""


class MaxApplications(Blocker, frozen=True):
    code = "max_applications"
    rank = 30
    limits: tuple[tuple[str, int], ...]
    """Each queue that is at its limit, the leaf first."""
    waiting: int
    """The applications of the leaf that are held back."""


class Misfit(NamedTuple):
    """Why a pool's empty node would not hold an ask."""

    pool: str
    offers: Amounts
    """Only the resources that fall short. If the pool has several instance types, those of the closest."""
    taints: tuple[str, ...] = ()
    """The taints that the ask does not tolerate."""
    unmet: tuple[str, ...] = ()
    """The expressions of the ask's selector and node affinity that the node's labels fail."""
    node: str | None = None
    """Set if it is about one of the nodes that the pool lists, which comes closer than a new one."""


class NeverFits(Blocker, frozen=True):
    code = "never_fits"
    rank = 10
    asked: Amounts
    """For a STRICT_PACK group, the sum of its bundles."""
    bundles: int
    pools: tuple[Misfit, ...]
    unmatched: tuple[Unmatched, ...] = ()
    """The expressions of its selector and node affinity that no node of any pool satisfies."""
    near_tolerations: tuple[NearToleration, ...] = ()


class NoRoom(LackOfRoom, frozen=True):
    code = "no_room"
    rank = 90
    asked: Amounts
    """Only the resources that fall short. For a placement group, the sum of its bundles."""
    free: Amounts
    """The same resources, summed over all the ready nodes that its labels and tolerations allow."""
    nodes: int
    pools: tuple[str, ...]
    """The pools whose empty node would hold it."""
    bundles: int = 1
    has_head: bool = False
    """Whether Ray's head is one of the nodes."""


class Fragmented(LackOfRoom, frozen=True):
    code = "fragmented"
    rank = 80
    asked: Amounts
    free: Amounts
    most_on_one: Amounts
    nodes: int
    pools: tuple[str, ...]
    bundles: int = 1
    strategy: str | None = None
    has_head: bool = False
    """Whether Ray's head is one of the nodes."""


class Tally(Reason, frozen=True):
    """The nodes by the rule that shuts the ask out of each. A scheduler's subclass has the rules."""

    code = "nodes_ruled_out"


class PassedOver(Reason, frozen=True):
    """Smaller asks that arrived later keep taking the room that it waits for."""

    code = "passed_over"
    since: float
    """When the oldest of the pending asks arrived."""
    passers: tuple[tuple[str, int], ...]
    """Each job with the number of its asks that started first, the highest number first."""
    last_at: float
    resources: tuple[str, ...]
    """The resources that it lacks."""


class HalfStartedJob(NamedTuple):
    application: str
    job: str
    running: int
    ranks: int


class HalfStarted(Reason, frozen=True):
    """Jobs that stop as a whole, perhaps its own, hold room that it could use while they wait for their other asks."""

    code = "half_started"
    holders: tuple[HalfStartedJob, ...]


class GangIncomplete(Blocker, frozen=True):
    """A gang or a placement group, which starts whole or not at all."""

    code = "gang_incomplete"
    rank = 100
    with_room: int
    members: int
    lacking: tuple[str, ...]
    """The jobs whose members have no room yet."""
    timeout: float | None = None
    """None for a placement group, which waits for ever."""
    times_out_at: float | None = None
    style: str | None = None


class VictimLeaving(Blocker, frozen=True):
    code = "victim_leaving"
    rank = 40
    victims: int
    grace_periods: tuple[tuple[str, float], ...]
    """By the victims' job."""


class SchedulerDown(Blocker, frozen=True):
    code = "scheduler_down"
    rank = 20
    back_at: float


class NextInLine(Reason, frozen=True):
    """The playhead stands inside an instant, and the asks start or end later in it."""

    code = "next_in_line"
