"""Why something happened, as data. Each policy adds its own causes; `analysis.wording` words them all.

Causes speak the scenario's language: names, seconds, cores and bytes.
"""

from dataclasses import dataclass

Amounts = tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Cause:
    pass


@dataclass(frozen=True, slots=True)
class AtStart(Cause):
    """The node is one of the scenario's initial nodes."""


@dataclass(frozen=True, slots=True)
class Resized(Cause):
    """A `scale` action."""

    to: int


@dataclass(frozen=True, slots=True)
class NodeFailed(Cause):
    """A `fail_node` action."""


@dataclass(frozen=True, slots=True)
class NoSuchNode(Cause):
    """An action named a node that was not up."""

    node: str


@dataclass(frozen=True, slots=True)
class NoMachines(Cause):
    """The cloud refused a launch."""

    pool: str
    instance_type: str
    spot: bool
    count: int


@dataclass(frozen=True, slots=True)
class WillNotJoin(Cause):
    pool: str
    count: int


@dataclass(frozen=True, slots=True)
class InterruptionNotice(Cause):
    node: str
    pool: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Reclaimed(Cause):
    """A spot interruption."""


@dataclass(frozen=True, slots=True)
class AutoscalerResumed(Cause):
    pass


@dataclass(frozen=True, slots=True)
class SchedulerRestarted(Cause):
    """Its counters are true again."""


@dataclass(frozen=True, slots=True)
class ReleaseLost(Cause):
    """The counters of these queues still hold an ask that has ended."""

    job: str
    queues: tuple[str, ...]
    """The leaf first."""
    count: int = 1


@dataclass(frozen=True, slots=True)
class DriverLost(Cause):
    application: str
    job: str
    restarts: bool
    finished: tuple[tuple[str, float], ...]
    """The seconds that each job's completed asks had run."""
