"""What a parked pod waits for, and which changes of the cluster wake it. kube-scheduler calls these queueing hints."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ....kubernetes.checker import Rule
from ....kubernetes.pod_rules import Jobs, PodRules
from ....simulation.state import AllowedKinds, JobState, NodeKind


class Wait(NamedTuple):
    """Every parked pod also waits for a new node that lets it in."""

    on_any_going: bool = False
    lacks_only_room: bool = False
    """No node that lets it in has room for it, even by preemption. So it fails until room is freed."""
    may_preempt: bool = False
    is_nominated: bool = False
    """It also gets a try when something has happened to its nominated node."""
    on_placement: tuple[Jobs, ...] = ()
    on_going: tuple[Jobs, ...] = ()
    on_domains: bool = False
    """Any node that comes or goes may change the skew."""
    related: tuple[Jobs, ...] = ()
    """The pods that any of its rules counts, whether or not that rule has refused it."""


FOR_A_NODE = Wait()
FOR_VICTIMS = Wait(on_any_going=True, lacks_only_room=True, is_nominated=True)


def wait_after(refusals: Collection[Rule], rules: PodRules) -> Wait:
    """For a pod that these rules refused on some node."""
    spread = tuple(each.jobs for each in rules.spread)
    affinity = tuple(term.jobs for term in rules.affinity)
    ports = tuple(jobs for _, jobs in rules.ports)
    anti_affinity = tuple(term.jobs for term in (*rules.anti_affinity, *rules.repelled_by))
    by_spread = Rule.SPREAD in refusals or Rule.SPREAD_LABEL in refusals
    by_affinity = not {Rule.POD_AFFINITY, Rule.POD_ANTI_AFFINITY, Rule.EXISTING_ANTI_AFFINITY}.isdisjoint(refusals)
    either_way = spread if by_spread else ()
    return Wait(
        on_any_going=Rule.RESOURCES in refusals,
        on_placement=either_way + (affinity if by_affinity else ()),
        on_going=either_way + (anti_affinity if by_affinity else ()) + (ports if Rule.HOST_PORT in refusals else ()),
        on_domains=by_spread,
        related=spread + affinity + ports + anti_affinity,
    )


@dataclass(slots=True)
class Changes:
    """What has happened since the queue was last told."""

    placed: set[JobState] = field(default_factory=set)
    leaving: set[JobState] = field(default_factory=set)
    gone: set[JobState] = field(default_factory=set)
    dropped: set[JobState] = field(default_factory=set)
    """The jobs of pods that are no longer nominated. For equal and lower priorities, those pods have gone."""
    highest_dropped: float = -math.inf
    new_kinds: set[NodeKind] = field(default_factory=set)
    """Of the nodes that have become ready."""
    has_lost_node: bool = False

    def drop_nomination(self, job: JobState) -> None:
        self.dropped.add(job)
        self.highest_dropped = max(self.highest_dropped, job.spec.priority)

    @property
    def frees_room(self) -> bool:
        return bool(self.gone or self.dropped or self.new_kinds)

    def wakes(self, wait: Wait, priority: int, filters: Iterable[AllowedKinds]) -> bool:
        sees_dropped = priority <= self.highest_dropped
        return bool(
            (wait.on_any_going and (self.gone or sees_dropped))
            or (wait.on_domains and (self.new_kinds or self.has_lost_node))
            or _any_of(self.placed, wait.on_placement)
            or _any_of(self.gone, wait.on_going)
            or (sees_dropped and _any_of(self.dropped, wait.on_going))
            or (self.new_kinds and any(allows[kind] for allows in filters for kind in self.new_kinds))
        )

    def bear_on(self, wait: Wait) -> bool:
        """Whether they could change the outcome of a try."""
        changed = (self.placed, self.leaving, self.gone, self.dropped)
        return bool(wait.related) and (self.has_lost_node or any(_any_of(each, wait.related) for each in changed))


def _any_of(jobs: set[JobState], selections: tuple[Jobs, ...]) -> bool:
    return bool(jobs) and any(not selection.isdisjoint(jobs) for selection in selections)
