"""Vertex AI's refusals and notes. When it autoscales, the causes of launches and removals are Ray's."""

from ...simulation.causes import Cause


class Refused(Cause, frozen=True):
    """A `scale` action that changed nothing."""

    pool: str
    to: int


class BelowOneNode(Refused, frozen=True):
    pass


class OutsideLimits(Refused, frozen=True):
    """The limits count workers only."""

    min: int
    max: int


class AboveOwnMax(Refused, frozen=True):
    """The service has no max under manual scaling, but a scenario may give one."""

    max: int


class PoolsAlike(Refused, frozen=True):
    first: str
    second: str


class AboveCeiling(Refused, frozen=True):
    """These counts include the head."""

    total: int
    created_with: int
    ceiling: int


class CeilingSet(Cause, frozen=True):
    created_with: int
    ceiling: int


class MergedWithHead(Cause, frozen=True):
    pool: str
    most_workers: int


class NotAutoscaled(Cause, frozen=True):
    pending: int
