"""The ready and booting nodes in one scheduling simulation. Those that no NodePool owns are among them."""

from collections.abc import Collection, Iterator
from itertools import chain

from ....kubernetes.checker import Rule, refusal_by_kind
from ....kubernetes.placement_rules import ExistingNode, NodeInfo, room_for
from ....kubernetes.pods import Pod
from ....simulation.state import Node, NodeKind
from ....simulation.vectors import copies_that_fit, fits
from ..causes import PodRule
from ..labels import OLDER_KEYS
from ..requirements import are_met
from .node_claims import clashing_port
from .preferences import Stage
from .snapshot import Snapshot
from .templates import barring_taints


class ExistingNodes:
    def __init__(self, snapshot: Snapshot, candidates: Collection[Node]) -> None:
        self._snapshot = snapshot
        self._candidates = candidates
        self.settling = snapshot.settling if candidates else frozenset()
        self._changed: dict[ExistingNode, NodeInfo] = {}

    def suiting(self, pod: Pod, stage: Stage, *, is_displaced: bool) -> Iterator[ExistingNode]:
        """In the order in which they are tried. A candidate's pods avoid nodes within their `consolidate_after`."""
        for each in self._snapshot.nodes_with_room(pod):
            is_closed = each.node in self._candidates or (is_displaced and each.node in self.settling)
            if not (is_closed or _unmet(stage, _kind(each))):
                yield each

    def room_for(self, pod: Pod, target: ExistingNode, most: int) -> int:
        """The target must be one that `suiting` gave, so that for most pods only its room can have changed."""
        current = self._changed.get(target, target)
        if pod.rules.ports:
            most = 0 if self._clashing_port(pod, target) else 1
        if pod.spread_group:
            return most and room_for(pod, current, most)
        return copies_that_fit(pod.shape.amounts, current.free, most)

    def add(self, pod: Pod, target: ExistingNode, count: int) -> None:
        self._changed[target] = self._changed.get(target, target).with_pods(pod, count)

    def large_enough(self, pod: Pod) -> Iterator[ExistingNode]:
        for each in self._snapshot.existing_nodes:
            if each.node not in self._candidates and fits(pod.shape.amounts, self._changed.get(each, each).free):
                yield each

    def refusal(self, pod: Pod, stage: Stage, target: ExistingNode) -> PodRule | None:
        """The taint, label or host port that keeps the pod off a node that is large enough."""
        if refusal := refusal_by_kind(pod.shape, _kind(target)):
            if refusal.rule is Rule.NODE_AFFINITY:
                return PodRule("label", "")
            return PodRule("taint", refusal.what[0]) if refusal.what else PodRule("cordon", "")
        port = self._clashing_port(pod, target)
        return _unmet(stage, _kind(target)) or (PodRule("host port", port) if port else None)

    def _clashing_port(self, pod: Pod, target: ExistingNode) -> str | None:
        added = (other.job for other, _ in self._changed.get(target, target).added)
        expected = self._snapshot.expected_daemons(target.node)
        return clashing_port(pod, chain((ask.job for ask in target.running), added, expected))


def _kind(target: ExistingNode) -> NodeKind:
    return (target.site or target.node).kind


def _unmet(stage: Stage, kind: NodeKind) -> PodRule | None:
    """What Karpenter asks of a node beyond what the scheduler requires."""
    if kind not in stage.verdicts:
        labels = {OLDER_KEYS.get(key, key): value for key, value in kind.labels.items()}
        ignores = stage.ignores_preferred_taints
        rule = None
        if taints := barring_taints(stage.job.shape.tolerations, kind.taints, ignores_preferences=ignores):
            rule = PodRule("taint", taints[0], is_preference=True)
        elif not are_met(stage.wanted, labels):
            rule = stage.preference if are_met(stage.required, labels) else PodRule("label", "")
        stage.verdicts[kind] = rule
    return stage.verdicts[kind]
