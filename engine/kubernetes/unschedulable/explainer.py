"""Turns the checker's verdicts on each node into the reasons for which a pod is pending."""

from collections.abc import Iterator
from functools import cache, cached_property

from ...machines.aws import INSTANCE_TYPE
from ...machines.catalogue import catalogue
from ...notation.quantities import whole
from ...notation.taints import is_cordon
from ...scenario.model.near_misses import near_tolerations
from ...scenario.model.pool_machines import PODS
from ...simulation.common_reasons import amounts_at, lack_of_room_on, never_fits
from ...simulation.reasons import Reason
from ...simulation.state import JobState, Node, NodeKind, NodeState, Shape
from ...simulation.vectors import fits
from ..checker import PlacementChecker, Rule, refusals_by_kind
from .other_pods import by_other_pods, exclusions, lonely
from .reasons import (
    Cordoned,
    DeviceMissing,
    Nodes,
    NodesRuledOut,
    NoPodSlot,
    UntoleratedTaint,
)

_NOT_DEVICES = ("cpu", "memory", "ephemeral-storage", PODS)


class WhyUnschedulable:
    """For one moment. Pods with the same shape and rules are judged once."""

    def __init__(self, checker: PlacementChecker) -> None:
        self._checker, self._cluster = checker, checker.cluster
        self._known: dict[object, list[Reason]] = {}
        self._types = cache(lambda name: catalogue(self._cluster.scenario).get(name))

    def reasons(self, job: JobState, tied_to: Node | None = None) -> list[Reason]:
        """Every rule that is worth naming. There is none if some node would take the pod."""
        if (key := (job.shape, self._checker.rules.of(job), tied_to)) not in self._known:
            self._known[key] = self._reasons(job, {tied_to.kind: [tied_to]} if tied_to else self._ready)
        return self._known[key]

    def tally(self, job: JobState, event: str = "") -> NodesRuledOut | None:
        """None if some node would take the pod, or if the other reasons say it all."""
        joined = [node for node in self._cluster.nodes() if node.state is not NodeState.BOOTING]
        found = exclusions(self._checker, job, joined)
        is_shut_out = sum(each.nodes.number for each in found) == len(joined)
        return NodesRuledOut(found, event) if is_shut_out and found and (event or found[1:]) else None

    @cached_property
    def _ready(self) -> dict[NodeKind, list[Node]]:
        by_kind: dict[NodeKind, list[Node]] = {}
        for node in self._cluster.nodes():
            if node.state is NodeState.READY:
                by_kind.setdefault(node.kind, []).append(node)
        return by_kind

    def _reasons(self, job: JobState, ready: dict[NodeKind, list[Node]]) -> list[Reason]:
        checker, shape = self._checker, job.shape
        devices = self._missing_devices(shape, ready)
        if not shape.pools:
            return [never_fits(self._cluster, shape), *devices]
        suitable = allowed = [node for kind, nodes in ready.items() if shape.allows[kind] for node in nodes]
        with_room = [node for node in suitable if fits(shape.needs, node.free)]
        if checker.rules.of(job).depends_on_other_pods:
            allowed = [node for node in suitable if not checker.refusal_by_other_pods(job, node)]
        if set(with_room).intersection(allowed):
            return []
        closed = {kind: nodes for kind, nodes in ready.items() if not shape.allows[kind]}
        found = [*devices, *self._closed(job, closed, has_others=bool(suitable)), *self._without_slots(shape, allowed)]
        shut_out = with_room or ([] if allowed else suitable)
        found += by_other_pods(checker, job, shut_out) if shut_out else lonely(checker, job)
        if allowed or not with_room:
            found.append(lack_of_room_on(self._cluster, shape, allowed or suitable))
        return found

    def _closed(self, job: JobState, closed: dict[NodeKind, list[Node]], *, has_others: bool) -> Iterator[Reason]:
        """Most taints keep pods out on purpose, so one is named only if it looks like the cause."""
        shape, cordoned, tainted = job.shape, list[Node](), dict[tuple[str, ...], list[Node]]()
        for kind, nodes in closed.items():
            refusals = dict(refusals_by_kind(shape, kind))
            if Rule.NODE_AFFINITY in refusals:
                continue
            taints = tuple(each for each in refusals.get(Rule.TAINT, ()) if not is_cordon(each))
            with_room = (node for node in nodes if fits(shape.needs, node.free))
            usable = [node for node in with_room if not self._checker.refusal_by_other_pods(job, node)]
            if not taints:
                cordoned += usable
            elif usable and not kind.unschedulable:
                tainted.setdefault(taints, []).extend(usable)
        if cordoned:
            yield Cordoned(Nodes.of(cordoned), all(node.is_empty for node in cordoned))
        has_others = has_others or bool(shape.expected_pools and self._cluster.scenario.autoscaler.scales)
        named = [(taints, near_tolerations(self._cluster.scenario, shape.tolerations, taints)) for taints in tainted]
        for taints, near in sorted(named, key=lambda each: not each[1])[:1]:
            if near or not has_others:
                yield UntoleratedTaint(Nodes.of(tainted[taints]), taints, near)

    def _without_slots(self, shape: Shape, allowed: list[Node]) -> Iterator[Reason]:
        if (slot := self._cluster.space.index.get(PODS)) not in shape.named or slot is None:
            return
        full = (node for node in allowed if node.free[slot] < shape.amounts[slot])
        nodes = [node for node in full if all(node.free[at] >= shape.amounts[at] for at in shape.named if at != slot)]
        if nodes:
            yield NoPodSlot(Nodes.of(nodes), tuple(sorted({int(whole(node.pool.capacity[slot])) for node in nodes})))

    def _missing_devices(self, shape: Shape, ready: dict[NodeKind, list[Node]]) -> list[DeviceMissing]:
        names = self._cluster.space.names
        devices = [at for at in shape.named if names[at] not in _NOT_DEVICES]
        lacking: dict[tuple[str, int, int], list[Node]] = {}
        for kind, nodes in ready.items() if devices else ():
            pool = kind.pool
            for at in (at for at in devices if pool.capacity[at] < shape.amounts[at]):
                for node in nodes if shape.filter.selects(kind.labels) else ():
                    name = pool.machine.instance_type or node.labels.get(INSTANCE_TYPE, "")
                    if self._fitted(name, names[at]) >= whole(shape.amounts[at]):
                        lacking.setdefault((name, at, pool.capacity[at]), []).append(node)
        return [
            DeviceMissing(
                Nodes.of(nodes),
                name,
                ((names[at], self._fitted(name, names[at])),),
                amounts_at(self._cluster, nodes[0].pool.capacity, [at]),
            )
            for (name, at, _), nodes in lacking.items()
        ][:1]

    def _fitted(self, instance_type: str, device: str) -> float:
        return known.resources.get(device, 0) if (known := self._types(instance_type)) else 0
