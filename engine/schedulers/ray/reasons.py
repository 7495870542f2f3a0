"""The reason that only Ray core gives, the rules by which it picks a node, and the ways in which another loses."""

from dataclasses import dataclass

from ...simulation.causes import Cause
from ...simulation.reasons import Reason


@dataclass(frozen=True, slots=True)
class ShapesUnreported(Reason):
    code = "not_shown"
    most: int


@dataclass(frozen=True, slots=True)
class BestScore(Cause):
    score: float
    is_submitter: bool
    drawn_from: int
    """How many of the best nodes the pick was random among."""


@dataclass(frozen=True, slots=True)
class WorseScore(Cause):
    score: float


@dataclass(frozen=True, slots=True)
class LostTheDraw(Cause):
    pass


@dataclass(frozen=True, slots=True)
class SavedForGpuWork(Cause):
    pass


@dataclass(frozen=True, slots=True)
class Roomiest(Cause):
    strategy: str


@dataclass(frozen=True, slots=True)
class NoRoomier(Cause):
    pass
