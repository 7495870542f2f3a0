"""What the ledger keeps for each job and each pool."""

from collections import Counter
from dataclasses import dataclass, field

from .events import Outcome
from .vectors import Vector

_COUNTED_OUTCOMES = {outcome.value: outcome for outcome in Outcome if outcome is not Outcome.RELEASED}
ASK_FIGURES = ("running", "pending", *_COUNTED_OUTCOMES, "placeholders")


@dataclass(slots=True)
class JobTally:
    queue: str
    """The path of its group, which may stand for a namespace."""
    amounts: Vector
    placeholder_amounts: Vector
    is_daemon: bool
    """A DaemonSet's pods come and go with nodes, so their waits would say nothing about the service."""
    waits_for_tasks: bool = False
    """Its pods belong to a child cluster, and their waits are already part of its tasks'."""
    holds_work: bool = False
    """Its pods are a child cluster's, so what work is lost with one is that of its tasks."""
    head_of: str | None = None
    """The child cluster whose head it is. That cluster's tasks count with this job in totals."""
    running: int = 0
    pending: int = 0
    placeholders: int = 0
    """The placeholders that are on a node."""
    stuck: int = 0
    """The pending asks that hold room on a node."""
    held: set[int] = field(default_factory=set)
    """The pending asks that wait for admission."""
    lending: int = 0
    """Running asks that have lent out their CPUs."""
    ended: Counter[Outcome] = field(default_factory=Counter)
    ask_ticks: int = 0
    """End times less start times, so the asks that still run are missing their ends."""
    lent_ticks: int = 0
    """The same for the periods in which CPUs were lent."""
    lost_ticks: int = 0
    """How long asks ran whose work was thrown away."""
    lost_lent_ticks: int = 0
    """The part of that in which they had lent out their CPUs."""
    waits: list[int] = field(default_factory=list)
    """The waits that are over."""
    unstarted: dict[int, int] = field(default_factory=dict)
    """The arrival of each ask that has not started, whether or not it still can."""

    @property
    def waits_count(self) -> bool:
        return not (self.is_daemon or self.waits_for_tasks)

    def size(self, *, placeholder: bool) -> Vector:
        return self.placeholder_amounts if placeholder else self.amounts

    def figures(self) -> dict[str, int]:
        ended = {name: self.ended.get(outcome, 0) for name, outcome in _COUNTED_OUTCOMES.items()}
        return {"running": self.running, "pending": self.pending, **ended, "placeholders": self.placeholders}


@dataclass(slots=True)
class PoolTally:
    booting: int = 0
    ready: int = 0
    """This includes draining nodes."""
    draining: int = 0
    launched: int = 0
    terminated: int = 0

    def figures(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("ready", "booting", "draining", "launched", "terminated")}
