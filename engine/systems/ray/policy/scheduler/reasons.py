"""The reason that only Ray core gives, the rules by which it picks a node, and the ways in which another loses."""

from .....simulation.causes import Cause
from .....simulation.reasons import Reason


class ShapesUnreported(Reason, frozen=True):
    code = "not_shown"
    most: int


class BestScore(Cause, frozen=True):
    score: float
    is_submitter: bool
    drawn_from: int
    """How many of the best nodes the pick was random among."""


class WorseScore(Cause, frozen=True):
    score: float


class LostTheDraw(Cause, frozen=True):
    pass


class SavedForGpuWork(Cause, frozen=True):
    pass


class Roomiest(Cause, frozen=True):
    strategy: str


class NoRoomier(Cause, frozen=True):
    pass
