"""Where the bundles of a placement group go."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import chain, islice, repeat

from .....scenario.model.workload import Strategy
from .....simulation.state import Node, Shape
from .....simulation.vectors import Vector, added, minus, times
from .free_resources import Rooms


def nodes_for_group(strategy: Strategy, shape: Shape, bundles: int, nodes: list[Node], rooms: Rooms) -> list[Node]:
    """A node for each bundle, from `nodes`, which each have room for one. Empty unless the whole group has room."""
    copies = bundles_held(strategy, shape, bundles, nodes, rooms)
    if strategy == "STRICT_PACK":
        copies = {node: held for node, held in copies.items() if held == bundles}
    if sum(copies.values()) < bundles:
        return []
    asked = times(shape.amounts, bundles if strategy == "STRICT_PACK" else 1)
    roominess = {room: _roominess(asked, room.free) for room in set(map(rooms.of.__getitem__, copies))}
    nodes = sorted(copies, key=lambda node: (-roominess[rooms.of[node]], node.order))
    if strategy == "SPREAD":
        return list(islice(chain(nodes, _doubling_up(asked, copies, rooms)), bundles))
    return list(islice(chain.from_iterable(repeat(node, copies[node]) for node in nodes), bundles))


def bundles_held(strategy: Strategy, shape: Shape, bundles: int, nodes: list[Node], rooms: Rooms) -> dict[Node, int]:
    """How many of the group's bundles each node could take."""
    kinds = dict.fromkeys(rooms.of[node] for node in nodes)
    holds = {room: rooms.copies(shape, room, 1 if strategy == "STRICT_SPREAD" else bundles) for room in kinds}
    return {node: holds[rooms.of[node]] for node in nodes}


def _roominess(asked: Vector, free: Vector) -> float:
    """The share of each free resource that the bundle would leave, summed. The highest is picked."""
    return added(1 - amount / room for amount, room in zip(asked, free, strict=True) if amount)


def _doubling_up(asked: Vector, copies: dict[Node, int], rooms: Rooms) -> Iterator[Node]:
    """Once every node has a bundle, each further one goes to the roomiest."""

    def entry(node: Node, taken: int) -> tuple[float, int, int, Node]:
        return -_roominess(asked, minus(rooms.of[node].free, times(asked, taken))), node.order, taken, node

    heap = [entry(node, 1) for node, most in copies.items() if most > 1]
    heapify(heap)
    while heap:
        _, _, taken, node = heappop(heap)
        yield node
        if taken + 1 < copies[node]:
            heappush(heap, entry(node, taken + 1))
