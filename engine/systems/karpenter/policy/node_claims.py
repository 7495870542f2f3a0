"""NodeClaims: the new nodes that a pass plans. Each keeps every offering and label value that suits all its pods."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....kubernetes.pods import Pod, PodCounts
from ....simulation.causes import Cause
from ....simulation.decisions import Launch
from ....simulation.state import JobState, MachinePool
from ....simulation.vectors import Vector, plus, times
from ..requirements import Requirements
from .offering_table import Mask, union
from .preferences import Stage
from .templates import MinValues, Narrowed, Template


@dataclass(slots=True, eq=False)
class NodeClaim:
    template: Template
    requirements: Requirements
    offerings: Mask
    min_values: MinValues
    requested: Vector
    pods: PodCounts = field(default_factory=dict)
    pod_count: int = 0
    first_stage: Stage | None = None
    """How far its first pod had been relaxed."""

    @classmethod
    def new(cls, template: Template, offerings: Mask) -> "NodeClaim":
        return cls(template, template.requirements, offerings, template.min_values, template.zero)

    @property
    def pool(self) -> str:
        return self.template.name

    @property
    def first_choice(self) -> MachinePool:
        return self.template.table.cheapest(self.template.launchable(self.offerings))

    def narrowed(self, stage: Stage) -> Narrowed | None:
        """What the pod's taints and labels would leave of it."""
        template = self.template
        if template.untolerated(stage.job.shape.tolerations, stage.ignores_preferred_taints):
            return None
        return template.narrow(self.requirements, stage.wanted)

    def room_for(self, pod: Pod, narrowed: Narrowed, most: int) -> int:
        if pod.rules.ports or pod.spread_group:
            if clashing_port(pod, (other.job for other in self.pods)) or shares_group(pod, self.pods):
                return 0
            most = 1
        return self.template.room(self._left(pod, narrowed), self.min_values, self.requested, pod.shape.amounts, most)

    def add(self, pod: Pod, narrowed: Narrowed, count: int) -> None:
        """The count must be one that `room_for` has allowed."""
        self.requested = plus(self.requested, times(pod.shape.amounts, count))
        self.requirements = narrowed.requirements
        self.offerings = self.template.holding(self._left(pod, narrowed), self.requested)
        self.pods[pod] = self.pods.get(pod, 0) + count
        self.pod_count += count

    def launch(self, count: int, cause: Cause) -> Launch:
        first, *fallbacks = self.template.listed(self.template.launchable(self.offerings))
        labels, zones = self.template.launch_labels(self.requirements)
        return Launch(first, count, cause, tuple(fallbacks), labels=labels, zones=zones)

    def _left(self, pod: Pod, narrowed: Narrowed) -> Mask:
        offerings = self.offerings & narrowed.offerings
        return offerings & ~with_port_taken(self.template, pod) if pod.rules.ports else offerings


def with_port_taken(template: Template, pod: Pod) -> Mask:
    """The offerings on which a DaemonSet takes one of the pod's host ports."""
    return union(charged for job, charged in template.daemons.items() if clashing_port(pod, [job]))


def clashing_port(pod: Pod, others: Iterable[JobState]) -> str | None:
    return next((port for job in others for port, jobs in pod.rules.ports if job in jobs), None)


def shares_group(pod: Pod, others: Iterable[Pod]) -> bool:
    return pod.spread_group is not None and any(other.spread_group == pod.spread_group for other in others)


def share_out(room: Mapping[NodeClaim, int], count: int) -> Mapping[NodeClaim, int]:
    """Each pod goes to the NodeClaim with the fewest pods that has room. Returns how many each takes."""
    if sum(room.values()) <= count:
        return room
    given = dict.fromkeys(room, 0)
    emptiest = sorted((claim.pod_count, index, claim) for index, claim in enumerate(room))
    for _ in range(count):
        pod_count, index, claim = heapq.heappop(emptiest)
        given[claim] += 1
        if given[claim] < room[claim]:
            heapq.heappush(emptiest, (pod_count + 1, index, claim))
    return {claim: taken for claim, taken in given.items() if taken}
