"""Karpenter's one scheduling simulation, which serves both adding nodes and trying their removal."""

import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from ....simulation.state import Application, Cluster, MachinePool, Node
from ....simulation.vectors import Vector, copies_that_fit, minus, times
from .node_claim_planning import Plan, Planner
from .pods import Pod, merged
from .snapshot import BOOTING, View, quiet_from, room_of


class Origin(Enum):
    CANDIDATE = "a node that consolidation is trying to do without"
    DELETING = "a node that is going"
    PENDING = "no node"


class Seat(NamedTuple):
    pod: Pod
    pods: int
    place: Node | str
    """An existing node, or the pool of a planned one."""


@dataclass(slots=True)
class Packing:
    plan: Plan
    rooms: dict[Node, Vector] = field(default_factory=dict)
    """The existing nodes that were given pods, and what is left of them."""
    groups: set[tuple[Node, Application]] = field(default_factory=set)
    planned: Counter[tuple[str, Origin]] = field(default_factory=Counter)
    """The asks on each pool's new nodes."""
    seats: list[Seat] = field(default_factory=list)
    """Of the pending pods."""
    unplaced: list[Pod] = field(default_factory=list)
    strands_pods: bool = False
    """Whether a pod that runs now would have nowhere to go."""


class Packer:
    def __init__(self, cluster: Cluster) -> None:
        self.planner = Planner(cluster)
        self._sorted_by = [cluster.space.index[name] for name in ("cpu", "memory") if name in cluster.space.index]

    def pack(self, view: View, candidates: Sequence[Node] = ()) -> Packing:
        """With candidates it is a trial, which stops as soon as it has failed."""
        displaced = merged(entry for node in candidates for entry in view.reader.tenants(node, view.now).pods)
        # Of equal pods the oldest goes first, and those that run are taken to be older than those that wait.
        by_origin = zip(Origin, (displaced, view.moving, view.pending), strict=True)
        queue = [(pod, count, origin) for origin, pods in by_origin for pod, count in pods]
        queue.sort(key=lambda entry: self._turn(entry[0]))

        without, counts = set(candidates), dict(view.counts)
        for node in candidates:
            counts[node.pool] -= 1
        packing = Packing(self.planner.begin(counts, view.sold_out))
        for pod, count, origin in queue:
            if left := _onto_existing(packing, view, pod, count, origin, without):
                self._onto_planned(packing, pod, left, origin, 2 if candidates else sys.maxsize)
            if candidates and (packing.strands_pods or len(packing.plan.claims) > 1):
                break
        return packing

    def pack_onto_new_nodes(
        self, pods: Mapping[Pod, int], nodes: Mapping[MachinePool, int], sold_out: Collection[MachinePool]
    ) -> Packing:
        """For pending pods that the nodes, which count against the limits, have no room for."""
        packing = Packing(self.planner.begin(nodes, sold_out))
        for pod in sorted(pods, key=self._turn):
            self._onto_planned(packing, pod, pods[pod], Origin.PENDING, sys.maxsize)
        return packing

    def _turn(self, pod: Pod) -> list[int]:
        return [-pod.shape.amounts[index] for index in self._sorted_by]

    def _onto_planned(self, packing: Packing, pod: Pod, count: int, origin: Origin, most_claims: int) -> None:
        claims, before = packing.plan.claims, [claim.count for claim in packing.plan.claims]
        if self.planner.add(packing.plan, pod, count, most_claims):
            packing.unplaced.append(pod)
            packing.strands_pods |= origin is not Origin.PENDING
        for index, claim in enumerate(claims):
            if taken := claim.count - (before[index] if index < len(before) else 0):
                packing.planned[claim.options[0].spec.name, origin] += taken * pod.asks
                if origin is Origin.PENDING:
                    packing.seats.append(Seat(pod, taken, claim.options[0].spec.name))


def _onto_existing(packing: Packing, view: View, pod: Pod, count: int, origin: Origin, without: set[Node]) -> int:
    """First fit. Returns how many are left."""
    displaced, amounts, group = origin is Origin.CANDIDATE, pod.shape.amounts, pod.apart
    for node in view.with_room(pod.shape):
        if node in without or (displaced and node.state is not BOOTING and quiet_from(node) > view.now):
            continue
        if group and ((node, group) in packing.groups or any(ask.application is group for ask in node.asks)):
            continue
        room = packing.rooms.get(node) or room_of(node)
        if taken := copies_that_fit(amounts, room, 1 if group else count):
            packing.rooms[node] = minus(room, times(amounts, taken))
            packing.strands_pods |= displaced and node.state is BOOTING
            if origin is Origin.PENDING:
                packing.seats.append(Seat(pod, taken, node))
            if group:
                packing.groups.add((node, group))
            if not (count := count - taken):
                break
    return count
