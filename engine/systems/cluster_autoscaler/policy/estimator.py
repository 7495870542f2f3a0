"""The binpacking estimator works out how many new nodes of a node group the pending pods would need."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.packing import Trial, fill_nodes
from ....kubernetes.placement_rules import NodeInfo
from ....kubernetes.pods import Pod, PodCounts, count_asks, count_pods
from ....simulation.state import MachinePool
from ....simulation.vectors import ResourceSpace, Vector, added, fits, minus, times
from .templates import Template


@dataclass(frozen=True, slots=True)
class Option:
    """One way to scale up. The expanders choose among these."""

    template: Template
    nodes: int
    held: PodCounts
    """The pods that the new nodes would hold."""
    requested: Vector
    """Their requests."""
    is_capped: bool
    """Whether more nodes of the group would have held more pods."""

    @property
    def group(self) -> MachinePool:
        return self.template.group

    @property
    def pods(self) -> int:
        return sum(self.held.values())

    @property
    def asks(self) -> int:
        return count_asks(self.held)


def schedulable(pods: Iterable[Pod], template: Template, checker: PlacementChecker | None) -> list[Pod]:
    """The pods that one new node would take, each by itself."""
    suited = [pod for pod in pods if template.suits(pod)]
    if not checker or not any(pod.rules.depends_on_other_pods for pod in suited):
        return suited
    with checker.trial():
        site = template.plan(checker).site
        return [pod for pod in suited if site and not checker.refusal_by_other_pods(pod.job, site)]


def estimate(
    pods: PodCounts,
    template: Template,
    max_nodes: int,
    space: ResourceSpace,
    checker: PlacementChecker | None,
    *,
    keep: bool = False,
) -> Option | None:
    """None if no new node would hold any of the pods. With `keep`, the checker goes on counting the nodes and pods."""
    order = largest_first(schedulable(pods, template, checker), template.group, space)
    pods = {pod: pods[pod] for pod in order}
    if checker and (keep or any(pod.rules.depends_on_other_pods for pod in pods)):
        mark = checker.mark()
        nodes, is_capped = _pack_under_rules(pods, template, max_nodes, checker)
        if not keep:
            checker.roll_back(mark)
    else:
        nodes, is_capped = _pack(pods, template, max_nodes)
    if not nodes:
        return None
    free = tuple(map(sum, zip(*(node.free for node in nodes), strict=True)))
    held = count_pods(each for node in nodes for each in node.added)
    return Option(template, len(nodes), held, minus(times(template.free, len(nodes)), free), is_capped)


def _pack(pods: PodCounts, template: Template, max_nodes: int) -> tuple[Sequence[NodeInfo], bool]:
    nodes: list[NodeInfo] = []

    def new_nodes() -> Iterator[NodeInfo]:
        while len(nodes) < max_nodes:
            nodes.append(NodeInfo(template.group, template.free))
            yield nodes[-1]

    return nodes, bool(fill_nodes(pods, pods, new_nodes()))


def _pack_under_rules(
    pods: PodCounts, template: Template, max_nodes: int, checker: PlacementChecker
) -> tuple[Sequence[NodeInfo], bool]:
    """Each kind of pod fills the nodes so far, and then gets more until a new node refuses it."""
    nodes: list[NodeInfo] = []
    is_capped = False
    for pod, count in pods.items():
        with_room = [node for node in nodes if fits(pod.shape.needs, node.free)]
        left = count - _place(pod, count, with_room, checker)
        while left and len(nodes) < max_nodes:
            mark, node = checker.mark(), template.plan(checker)
            if not (taken := _place(pod, left, [node], checker)):
                checker.roll_back(mark)
                break
            nodes.append(node)
            left -= taken
            if left and pod.rules.spread:  # The new node's pods can open the earlier nodes again.
                with_room = [each for each in (*with_room, node) if fits(pod.shape.needs, each.free)]
                left -= _place(pod, left, with_room, checker)
        is_capped = is_capped or (left > 0 and len(nodes) >= max_nodes)
    return nodes, is_capped


def _place(pod: Pod, count: int, nodes: Sequence[NodeInfo], checker: PlacementChecker) -> int:
    trial = Trial(checker)
    placed = trial.place(pod, count, nodes)
    trial.commit()
    return sum(placed.values())


def largest_first(pods: Iterable[Pod], group: MachinePool, space: ResourceSpace) -> list[Pod]:
    """By their share of the CPU plus the memory of the group's node. Other resources only break ties."""
    scored = space.positions("cpu", "memory")

    def size(pod: Pod) -> tuple[float, float]:
        shares = {index: pod.shape.amounts[index] / (group.expected[index] or 1) for index in pod.shape.named}
        return added(shares.get(index, 0) for index in scored), added(shares.values())

    return sorted(pods, key=size, reverse=True)
