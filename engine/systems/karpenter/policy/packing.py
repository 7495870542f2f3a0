"""Where one scheduling simulation puts pods: on an existing node, else on a planned one, else on a new one."""

import heapq
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ....kubernetes.placement_rules import ExistingNode
from ....kubernetes.pods import Pod
from ....simulation.state import Node
from ....simulation.vectors import Vector
from .existing_nodes import ExistingNodes
from .node_claims import NodeClaim, share_out
from .offering_table import Mask
from .preferences import Stage, Term
from .templates import Narrowed, Template
from .topology import Topology


class Placed(NamedTuple):
    target: Node | NodeClaim
    pods: int
    stage: Stage


@dataclass(eq=False)
class Packing:
    existing: ExistingNodes
    topology: Topology
    available: Mapping[Template, Mask]
    """The NodePools in the order in which they are tried, each with the offerings that are not sold out."""
    remaining: dict[Template, Vector]
    relaxes_min_values: bool
    max_claims: int
    claims: list[NodeClaim] = field(default_factory=list)

    def place(self, pod: Pod, stages: Sequence[Stage], count: int, *, is_displaced: bool) -> Iterator[Placed]:
        """Equal pods are placed together, unless a rule makes each depend on where the last one went."""
        if self.topology.terms(stages[0]):
            yield from self._one_by_one(pod, stages, count, is_displaced)
            return
        for stage in stages:
            for placed in self._together(pod, stage, count, is_displaced) if count else ():
                count -= placed.pods
                yield placed

    def _together(self, pod: Pod, stage: Stage, count: int, is_displaced: bool) -> Iterator[Placed]:
        for target in self.existing.suiting(pod, stage, is_displaced=is_displaced):
            if taken := self.existing.room_for(pod, target, count):
                yield self._add_to_node(pod, stage, target, taken)
                if not (count := count - taken):
                    return
        room, narrowings = {}, {}
        for claim in sorted(self.claims, key=attrgetter("pod_count")):
            if (narrowed := claim.narrowed(stage)) and (taken := claim.room_for(pod, narrowed, count)):
                room[claim], narrowings[claim] = taken, narrowed
                if len(room) == count:
                    break
        for claim, taken in share_out(room, count).items():
            count -= taken
            yield self._add_to_claim(pod, stage, claim, narrowings[claim], taken)
        while count and (placed := self._add_to_new_claim(pod, stage, count)):
            count -= placed.pods
            yield placed

    def _one_by_one(self, pod: Pod, stages: Sequence[Stage], count: int, is_displaced: bool) -> Iterator[Placed]:
        choices: dict[Stage, _Choices] = {}
        for _ in range(count):
            for stage in stages:
                if stage not in choices:
                    choices[stage] = _Choices(self, pod, stage, is_displaced)
                if placed := self._add_one(pod, stage, choices[stage]):
                    yield placed
                    break
            else:
                return

    def _add_one(self, pod: Pod, stage: Stage, choices: "_Choices") -> Placed | None:
        if target := choices.next_node():
            return self._add_to_node(pod, stage, target, 1)
        if planned := choices.next_claim():
            return self._add_to_claim(pod, stage, *planned, 1)
        return None if self.topology.host_refusal(stage, None) else self._add_to_new_claim(pod, stage, 1)

    def in_allowed_domain(self, stage: Stage, template: Template, narrowed: Narrowed) -> Narrowed | Term:
        domains = self.topology.narrowing(stage, template, narrowed.requirements)
        if isinstance(domains, Term):
            return domains
        further = template.narrow(narrowed.requirements, domains)
        assert further, "the topology chooses among the values that the node can have"
        return Narrowed(further.requirements, further.offerings & narrowed.offerings)

    def _add_to_new_claim(self, pod: Pod, stage: Stage, most: int) -> Placed | None:
        for template, available in self.available.items() if len(self.claims) < self.max_claims else ():
            limits, remaining = template.limits, self.remaining[template]
            claim = NodeClaim.new(template, available & limits.within(remaining))
            narrowed = (by_labels := claim.narrowed(stage)) and self.in_allowed_domain(stage, template, by_labels)
            if not isinstance(narrowed, Narrowed):
                continue
            open_to_first = template.holding(claim.offerings & narrowed.offerings, pod.shape.amounts)
            if self.relaxes_min_values:
                claim.min_values = template.relaxed_min_values(open_to_first)
            if taken := claim.room_for(pod, narrowed, most):
                claim.first_stage = stage
                self.claims.append(claim)
                self.remaining[template] = limits.after_planning(open_to_first, remaining)
                return self._add_to_claim(pod, stage, claim, narrowed, taken)
        return None

    def _add_to_node(self, pod: Pod, stage: Stage, target: ExistingNode, count: int) -> Placed:
        self.existing.add(pod, target, count)
        self.topology.record_on_node(pod.job, target.node, count * pod.asks)
        return Placed(target.node, count, stage)

    def _add_to_claim(self, pod: Pod, stage: Stage, claim: NodeClaim, narrowed: Narrowed, count: int) -> Placed:
        claim.add(pod, narrowed, count)
        self.topology.record_on_claim(pod.job, claim, count * pod.asks)
        return Placed(claim, count, stage)


class _Choices:
    """The nodes that may still take one job's pods. One that is full, or refused as a host, is not tried again."""

    def __init__(self, packing: Packing, pod: Pod, stage: Stage, is_displaced: bool) -> None:
        self._packing, self._pod, self._stage = packing, pod, stage
        keys = [term.group.key for term in packing.topology.domain_terms(stage)]
        self._by_domains: dict[Hashable, deque[tuple[int, ExistingNode]]] = {}
        for turn, each in enumerate(packing.existing.suiting(pod, stage, is_displaced=is_displaced)):
            self._by_domains.setdefault(tuple(map(each.node.labels.get, keys)), deque()).append((turn, each))
        self._claims: list[tuple[int, int]] = []
        """A heap of each one's number of pods, as last seen, and its position."""
        self._claims_seen = 0

    def next_node(self) -> ExistingNode | None:
        topology, firsts = self._packing.topology, []
        for nodes in self._by_domains.values():
            while nodes and not self._is_open(nodes[0][1]):
                nodes.popleft()
            if nodes and not topology.domain_refusal(self._stage, nodes[0][1].node):
                firsts.append(nodes[0])
        return min(firsts)[1] if firsts else None

    def next_claim(self) -> tuple[NodeClaim, Narrowed] | None:
        packing, heap, stage = self._packing, self._claims, self._stage
        for position in range(self._claims_seen, len(packing.claims)):
            heapq.heappush(heap, (packing.claims[position].pod_count, position))
        self._claims_seen, still_open, found = len(packing.claims), [], None
        while heap and not found:
            pod_count, position = entry = heapq.heappop(heap)
            claim = packing.claims[position]
            if pod_count != claim.pod_count:
                heapq.heappush(heap, (claim.pod_count, position))
                continue
            by_labels = claim.narrowed(stage)
            if (
                by_labels
                and not packing.topology.host_refusal(stage, claim)
                and claim.room_for(self._pod, by_labels, 1)
            ):
                still_open.append(entry)
                narrowed = packing.in_allowed_domain(stage, claim.template, by_labels)
                if isinstance(narrowed, Narrowed) and claim.room_for(self._pod, narrowed, 1):
                    found = claim, narrowed
        for entry in still_open:
            heapq.heappush(heap, entry)
        return found

    def _is_open(self, target: ExistingNode) -> bool:
        has_room = self._packing.existing.room_for(self._pod, target, 1)
        return bool(has_room) and not self._packing.topology.host_refusal(self._stage, target.node)
