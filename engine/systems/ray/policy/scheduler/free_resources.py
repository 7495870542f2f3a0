"""What is free on a node as Ray core sees it, where a fraction of a GPU must stay within one device."""

from copy import copy
from dataclasses import dataclass, field

from .....notation.quantities import UNITS_PER_WHOLE
from .....simulation.state import Ask, Node, NodeKind, Shape
from .....simulation.vectors import ResourceSpace, Vector, copies_that_fit, minus, plus

ONE_GPU = UNITS_PER_WHOLE
_SCORED_RESOURCES = ("cpu", "memory", "object_store_memory")
_SPREAD_THRESHOLD = 0.5


@dataclass(slots=True, eq=False)
class NodeResources:
    """Nodes of one kind with the same free resources share one, so that what follows from it is worked out once."""

    kind: NodeKind
    free: Vector
    shared_gpus: tuple[int, ...]
    """What is free of each device that is shared out in fractions."""
    score: float
    """The highest booked share of CPU, memory or object store, or 0 below half. The lowest is picked."""
    booked: dict[Shape, "NodeResources"] = field(default_factory=dict, repr=False)
    released: dict[Shape, "NodeResources"] = field(default_factory=dict, repr=False)
    """With `booked`, the state that one ask more or less leads to, for shapes that share no device."""


@dataclass(slots=True, eq=False)
class _SharedGpu:
    free: int


class ClusterResources:
    """The free resources of each node that takes work."""

    def __init__(self, space: ResourceSpace) -> None:
        self.of: dict[Node, NodeResources] = {}
        self._gpu = space.index.get("gpu")
        self._scored = space.positions(*_SCORED_RESOURCES)
        self._known: dict[tuple[NodeKind, Vector, tuple[int, ...]], NodeResources] = {}
        self._shared: dict[Node, list[_SharedGpu]] = {}
        self._device_of: dict[Ask, _SharedGpu] = {}

    def copy(self) -> "ClusterResources":
        """Bookings in the copy do not change the original."""
        duplicate, devices = copy(self), {device: copy(device) for shared in self._shared.values() for device in shared}
        duplicate.of = dict(self.of)
        duplicate._shared = {node: [devices[device] for device in shared] for node, shared in self._shared.items()}
        duplicate._device_of = {ask: devices[device] for ask, device in self._device_of.items()}
        return duplicate

    def gpus(self, amounts: Vector) -> int:
        return 0 if self._gpu is None else amounts[self._gpu]

    def copies(self, shape: Shape, room: NodeResources, most: int) -> int:
        """How many such asks the room holds, up to `most`."""
        if not shape.allows[room.kind]:
            return 0
        if wanted := self.gpus(shape.amounts):
            unshared = self.gpus(room.free) - sum(room.shared_gpus)
            if wanted < ONE_GPU:
                on_shared = sum(free // wanted for free in room.shared_gpus)
                most = min(most, on_shared + unshared // ONE_GPU * (ONE_GPU // wanted))
            else:
                most = min(most, unshared // wanted)
        return copies_that_fit(shape.amounts, room.free, most)

    def add(self, node: Node) -> None:
        # Without Ray's autoscaler a pool may offer part of a GPU. That counts as one small device.
        part = self.gpus(node.pool.capacity) % ONE_GPU
        self._shared.setdefault(node, [_SharedGpu(part)] if part else [])
        self.of[node] = self._room(node, node.free)

    def remove(self, node: Node) -> None:
        """Its shared devices are remembered, as a drain can be called off."""
        del self.of[node]

    def book(self, ask: Ask, node: Node) -> None:
        room, shape = self.of[node], ask.shape
        after = room.booked.get(shape)
        if after is None:
            shares = 0 < self.gpus(shape.amounts) < ONE_GPU
            if shares:
                self._share_device(ask, self._shared[node])
            after = self._room(node, minus(room.free, shape.amounts))
            if not shares:
                room.booked[shape] = after
        self.of[node] = after

    def release(self, ask: Ask, node: Node) -> None:
        device, room = self._device_of.pop(ask, None), self.of.get(node)
        if device:
            device.free += self.gpus(ask.shape.amounts)
            if device.free == ONE_GPU:
                self._shared[node].remove(device)
        if room is None:
            return
        after = room.released.get(ask.shape)
        if after is None:
            after = self._room(node, plus(room.free, ask.shape.amounts))
            if not device:
                room.released[ask.shape] = after
        self.of[node] = after

    def resize(self, node: Node, before: Shape, after: Shape) -> None:
        """Only CPUs are lent, so no device changes."""
        if room := self.of.get(node):
            self.of[node] = self._room(node, minus(plus(room.free, before.amounts), after.amounts))

    def _share_device(self, ask: Ask, shared: list[_SharedGpu]) -> None:
        """Best fit: the fullest device that still holds the fraction."""
        wanted = self.gpus(ask.shape.amounts)
        device = min((each for each in shared if each.free >= wanted), key=lambda each: each.free, default=None)
        if device is None:
            device = _SharedGpu(ONE_GPU)
            shared.append(device)
        device.free -= wanted
        self._device_of[ask] = device

    def _room(self, node: Node, free: Vector) -> NodeResources:
        key = (node.kind, free, tuple(sorted(device.free for device in self._shared[node])))
        if key not in self._known:
            total = node.pool.capacity
            booked = max(((total[at] - free[at]) / total[at] for at in self._scored if total[at]), default=0.0)
            self._known[key] = NodeResources(*key, score=min(booked, 1.0) if booked >= _SPREAD_THRESHOLD else 0.0)
        return self._known[key]
