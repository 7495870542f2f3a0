"""Why is it pending?"""

from typing import NamedTuple

from ..causes import Amounts
from . import Reason


class LimitUse(NamedTuple):
    """One resource of a queue's max or guarantee."""

    queue: str
    resource: str
    limit: float
    used: float
    """By the scheduler's own counter."""
    asked: float
    """By one ask."""


class QueueMax(Reason, frozen=True):
    code = "queue_max"
    limits: tuple[LimitUse, ...]
    """Each one that the ask would pass, the leaf's first."""


class MaxApplications(Reason, frozen=True):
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


class NeverFits(Reason, frozen=True):
    code = "never_fits"
    asked: Amounts
    """For a STRICT_PACK group, the sum of its bundles."""
    bundles: int
    pools: tuple[Misfit, ...]


class NoRoom(Reason, frozen=True):
    code = "no_room"
    asked: Amounts
    """Of each resource that falls short. For a placement group, the sum of its bundles."""
    free: Amounts
    """Of the same, over all the ready nodes that its labels and tolerations allow."""
    nodes: int
    pools: tuple[str, ...]
    """Those whose empty node would hold it."""
    bundles: int = 1


class Fragmented(Reason, frozen=True):
    code = "fragmented"
    asked: Amounts
    free: Amounts
    most_on_one: Amounts
    nodes: int
    pools: tuple[str, ...]
    bundles: int = 1
    strategy: str | None = None


class PassedOver(Reason, frozen=True):
    """Smaller asks that arrived later keep taking the room that it waits for."""

    code = "passed_over"
    since: float
    """When the oldest of the pending asks arrived."""
    passers: tuple[tuple[str, int], ...]
    """Each job with the number of its asks that passed, the most first."""
    last_at: float
    resources: tuple[str, ...]
    """Those that it is short of."""


class Holder(NamedTuple):
    application: str
    job: str
    running: int
    ranks: int


class HalfStarted(Reason, frozen=True):
    """Jobs that stop as a whole, perhaps its own, hold room that it could use while they wait for their other asks."""

    code = "half_started"
    holders: tuple[Holder, ...]


class GangIncomplete(Reason, frozen=True):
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


class VictimLeaving(Reason, frozen=True):
    code = "victim_leaving"
    victims: int
    grace_periods: tuple[tuple[str, float], ...]
    """By the victims' job."""


class SchedulerDown(Reason, frozen=True):
    code = "scheduler_down"
    back_at: float


class NextInLine(Reason, frozen=True):
    """The playhead stands inside an instant, and the asks start or end later in it."""

    code = "next_in_line"
