"""The binpacking estimator works out how many new nodes of a node group the pending pods would need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ....kubernetes.packing import fill_nodes
from ....kubernetes.placement_rules import NodeInfo, new_node_pools
from ....kubernetes.pods import Pod, PodCounts, count_asks
from ....simulation.state import MachinePool
from ....simulation.vectors import ResourceSpace, Vector, added, minus, times


@dataclass(frozen=True, slots=True)
class Option:
    """One way to scale up. The expanders choose among these."""

    group: MachinePool
    nodes: int
    pods: int
    asks: int
    requested: Vector
    """The requests of the pods that the new nodes would hold."""
    left: PodCounts
    """The pods that more nodes of the group would have held."""


def estimate(pods: PodCounts, group: MachinePool, max_nodes: int, space: ResourceSpace) -> Option | None:
    """None if no new node of the group would hold any of the pods."""
    pods = {pod: count for pod, count in pods.items() if group in new_node_pools(pod)}
    nodes: list[NodeInfo] = []

    def new_nodes() -> Iterator[NodeInfo]:
        while len(nodes) < max_nodes:
            nodes.append(NodeInfo(group, group.expected))
            yield nodes[-1]

    left = fill_nodes(pods, largest_first(pods, group, space), new_nodes())
    if not nodes:
        return None
    free = tuple(map(sum, zip(*(node.free for node in nodes), strict=True)))
    return Option(
        group,
        nodes=len(nodes),
        pods=sum(pods.values()) - sum(left.values()),
        asks=count_asks(pods) - count_asks(left),
        requested=minus(times(group.expected, len(nodes)), free),
        left=left,
    )


def largest_first(pods: Iterable[Pod], group: MachinePool, space: ResourceSpace) -> list[Pod]:
    """The pods that match the group, by their share of its node's CPU plus memory. Other resources only break ties."""
    scored = space.positions("cpu", "memory")

    def size(pod: Pod) -> tuple[float, float]:
        shares = {index: pod.shape.amounts[index] / (group.expected[index] or 1) for index in pod.shape.named}
        return added(shares.get(index, 0) for index in scored), added(shares.values())

    return sorted((pod for pod in pods if group in pod.matching_pools), key=size, reverse=True)
