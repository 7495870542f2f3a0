"""How an action turned out, when that is not what it asked for. The note comes straight after the action in the log."""

from ..scenario.model.actions import FailNode, Interrupt, Scale
from .causes import Cause
from .events import ActionTaken, Event, Noted


class ActionOutcome(Cause, frozen=True):
    pass


class NoAsksToCancel(ActionOutcome, frozen=True):
    job: str
    was_cancelled: bool


class NoController(ActionOutcome, frozen=True):
    job: str


class AlreadyThatSize(ActionOutcome, frozen=True):
    pool: str
    size: int


class AlreadyInterrupted(ActionOutcome, frozen=True):
    node: str


class NoAutoscalerToStop(ActionOutcome, frozen=True):
    pass


class AutoscalerAlreadyDown(ActionOutcome, frozen=True):
    until: float | None
    """None: for the rest of the run."""


class SchedulerAlreadyDown(ActionOutcome, frozen=True):
    until: float


class NoQueueLimits(ActionOutcome, frozen=True):
    queue: str


class SameLimits(ActionOutcome, frozen=True):
    queue: str


class RequestNotRead(ActionOutcome, frozen=True):
    pass


class SameRequest(ActionOutcome, frozen=True):
    is_empty: bool


def outcome_of(event: Event, following: Event) -> Cause | None:
    """How an action turned out, if `event` is an action and `following` is a note about it.

    An action on nodes always logs something, so a note straight after it, such as the cloud's refusal, is its own.
    """
    if not (isinstance(event, ActionTaken) and isinstance(following, Noted)):
        return None
    is_own = isinstance(following.cause, ActionOutcome) or isinstance(event.action, Scale | FailNode | Interrupt)
    return following.cause if is_own else None
