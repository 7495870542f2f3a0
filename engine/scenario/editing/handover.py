"""What the systems that share out a cluster tell those that replace them, in terms that belong to neither."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from ..model.quotas import QueueQuota

Place = Literal["admission", "scheduler", "queues", "jobs"]
Entries = dict[tuple[Place, str], dict[str, Any]]
"""Settings as plain data, by their place and the queue's path or the job's name. The name of a section is empty."""


@dataclass
class Handover:
    """The systems that are left fill in the terms, and those that take over turn them into `settings`."""

    quotas: dict[str, QueueQuota]
    """Of every queue, parents first. What a parent is assured of includes what its children are."""
    reclaiming: set[str] = field(default_factory=set)
    """The leaf queues that may preempt others to get what they are assured of."""
    together: set[str] = field(default_factory=set)
    """The jobs whose pods start together or not at all."""
    packs_nodes: bool = False
    """Whether the fullest node is tried first."""

    settings: Entries = field(default_factory=lambda: defaultdict(dict))
    """The new values. `None` restores a default, and a queue that is named here is listed."""
    carried: set[str] = field(default_factory=set)
    """The fields that the terms stand for. Any other that will no longer be read has no equivalent."""
    changes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """A sentence for each thing that has no equivalent."""
