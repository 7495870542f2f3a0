"""Where the bundles of a placement group go."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import chain, islice, repeat

from .....scenario.model.workload import Strategy
from .....simulation.state import Node, Shape
from .....simulation.vectors import Vector, added, minus, times
from .free_resources import ClusterResources


def nodes_for_group(
    strategy: Strategy, shape: Shape, bundles: int, nodes: list[Node], resources: ClusterResources
) -> list[Node]:
    """A node for each bundle, from `nodes`, which each have room for one. Empty unless the whole group has room."""
    copies = bundles_held(strategy, shape, bundles, nodes, resources)
    if strategy == "STRICT_PACK":
        copies = {node: held for node, held in copies.items() if held == bundles}
    if sum(copies.values()) < bundles:
        return []
    asked = times(shape.amounts, bundles if strategy == "STRICT_PACK" else 1)
    scores = {room: _least_resource_score(asked, room.free) for room in set(map(resources.of.__getitem__, copies))}
    nodes = sorted(copies, key=lambda node: (-scores[resources.of[node]], node.order))
    if strategy == "SPREAD":
        return list(islice(chain(nodes, _second_bundles(asked, copies, resources)), bundles))
    return list(islice(chain.from_iterable(repeat(node, copies[node]) for node in nodes), bundles))


def bundles_held(
    strategy: Strategy, shape: Shape, bundles: int, nodes: list[Node], resources: ClusterResources
) -> dict[Node, int]:
    """How many of the group's bundles each node could take."""
    kinds = dict.fromkeys(resources.of[node] for node in nodes)
    holds = {room: resources.copies(shape, room, 1 if strategy == "STRICT_SPREAD" else bundles) for room in kinds}
    return {node: holds[resources.of[node]] for node in nodes}


def _least_resource_score(asked: Vector, free: Vector) -> float:
    """The share of each free resource that the bundle would leave, summed. The highest is picked."""
    return added(1 - amount / room for amount, room in zip(asked, free, strict=True) if amount)


def _second_bundles(asked: Vector, copies: dict[Node, int], resources: ClusterResources) -> Iterator[Node]:
    """Once every node has a bundle, each further one goes to the roomiest."""

    def entry(node: Node, taken: int) -> tuple[float, int, int, Node]:
        free = minus(resources.of[node].free, times(asked, taken))
        return -_least_resource_score(asked, free), node.order, taken, node

    heap = [entry(node, 1) for node, most in copies.items() if most > 1]
    heapify(heap)
    while heap:
        _, _, taken, node = heappop(heap)
        yield node
        if taken + 1 < copies[node]:
            heappush(heap, entry(node, taken + 1))
