"""What Vertex AI has to say for itself. When it autoscales, the causes of launches and removals are Ray's."""

from dataclasses import dataclass

from ...simulation.causes import Cause


@dataclass(frozen=True, slots=True)
class Refused(Cause):
    """A `scale` action that changed nothing."""

    pool: str
    to: int


@dataclass(frozen=True, slots=True)
class BelowOneNode(Refused):
    pass


@dataclass(frozen=True, slots=True)
class OutsideLimits(Refused):
    """The limits count workers only."""

    min: int
    max: int


@dataclass(frozen=True, slots=True)
class AboveOwnMax(Refused):
    """The service has no max under manual scaling, but a scenario may give one."""

    max: int


@dataclass(frozen=True, slots=True)
class PoolsAlike(Refused):
    first: str
    second: str


@dataclass(frozen=True, slots=True)
class AboveCeiling(Refused):
    """These counts include the head."""

    total: int
    created_with: int
    ceiling: int


@dataclass(frozen=True, slots=True)
class CeilingSet(Cause):
    created_with: int
    ceiling: int


@dataclass(frozen=True, slots=True)
class MergedWithHead(Cause):
    pool: str
    most_workers: int


@dataclass(frozen=True, slots=True)
class NotAutoscaled(Cause):
    pending: int
