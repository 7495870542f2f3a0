"""A node's life: launched, ready, perhaps draining, gone."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from ..notation.durations import ticks
from .asks import AskLifecycle
from .causes import AtStart, Cause, InterruptionNotice, NoMachines, Reclaimed, Resized, WillNotJoin
from .clock import Clock
from .cloud import INTERRUPTION_NOTICE_SECONDS, Cloud
from .events import Event, NodeDraining, NodeLaunched, NodeReady, NodeRemoved, Noted, Outcome
from .policies import Placement
from .state import HEAD, MachinePool, Node, NodeState

_ORDERS_PER_POOL = 2**32


@dataclass(slots=True)
class Setbacks:
    """When a node was drained or lost to a fault that recurs, a launch came to nothing, or an application stopped."""

    times: list[int] = field(default_factory=list)
    failed_launches: list[int] = field(default_factory=list)
    drains: list[int] = field(default_factory=list)

    def add(self, now: int, *kinds: list[int]) -> None:
        for times in (self.times, *kinds):
            if times[-1:] != [now]:
                times.append(now)


class NodeLifecycle:
    def __init__(
        self, cloud: Cloud, clock: Clock, scheduler: Placement, asks: AskLifecycle, log: Callable[[Event], None]
    ) -> None:
        self.cloud = cloud
        self._clock = clock
        self._scheduler = scheduler
        self._asks = asks
        self._log = log
        self._created = Counter[str | None]()
        self.setbacks = Setbacks()

    def start_with(self, pool: MachinePool) -> None:
        for _ in range(pool.spec.initial_nodes):
            self._clock.at(0).boots.append(self._create(pool, AtStart()))

    def launch(self, choices: Sequence[MachinePool], count: int, cause: Cause) -> None:
        """Of the first machine that the cloud can supply."""
        now = self._clock.now
        refused = list(takewhile(lambda pool: not self.cloud.has_machines(pool, now), choices))
        for pool in refused:
            pool.refused_at = now
        if refused:
            self.setbacks.add(now, self.setbacks.failed_launches)
            first = refused[0]
            self._log(Noted(now, NoMachines(first.spec.name, first.machine.instance_type, first.machine.spot, count)))
        if len(refused) == len(choices):
            return
        pool = choices[len(refused)]
        for _ in range(count):
            node, boot_time = self._create(pool, cause), self.cloud.boot_time(pool)
            node.joins_at = None if boot_time is None else now + boot_time
            if node.joins_at is None:
                self._log(Noted(now, WillNotJoin(pool.spec.name, 1)))
            else:
                self._clock.at(node.joins_at).boots.append(node)

    def _create(self, pool: MachinePool, cause: Cause) -> Node:
        now, pool_name = self._clock.now, _name_of(pool)
        self._created[pool_name] += 1
        number = self._created[pool_name]
        name = f"{pool_name}-{number}" if pool_name else HEAD
        node = pool.nodes[name] = Node(name, pool, pool.index * _ORDERS_PER_POOL + number, now, pool.capacity)
        self._log(NodeLaunched(now, name, pool_name, cause, pool.machine))
        if (life := self.cloud.time_to_interruption(pool)) is not None:
            self._clock.at(now + life).calls.append(partial(self.interrupt, node))
        return node

    def interrupt(self, node: Node) -> None:
        if node.state is not NodeState.GONE and node.reclaimed_at is None:
            now = self._clock.now
            node.reclaimed_at = now + ticks(INTERRUPTION_NOTICE_SECONDS)
            self._log(Noted(now, InterruptionNotice(node.name, node.pool.spec.name, INTERRUPTION_NOTICE_SECONDS)))
            self._clock.wake(node.reclaimed_at).calls.append(partial(self.terminate, node, Reclaimed()))

    def boot(self, node: Node) -> None:
        if node.state is NodeState.BOOTING:
            node.state = NodeState.READY
            node.idle_since = node.changed_at = self._clock.now
            self._scheduler.node_changed(node)
            self._log(NodeReady(self._clock.now, node.name, _name_of(node.pool)))

    def cordon(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.READY:
            node.state = NodeState.DRAINING
            self._scheduler.node_changed(node)
            self._log(NodeDraining(self._clock.now, node.name, _name_of(node.pool), cause))

    def uncordon(self, node: Node) -> None:
        if node.state is NodeState.DRAINING and not node.goes_when_empty:
            node.state = NodeState.READY
            self._scheduler.node_changed(node)
            self._log(NodeReady(self._clock.now, node.name, _name_of(node.pool)))

    def drain(self, node: Node, cause: Cause, longest_grace: int | None = None) -> None:
        if not node.asks:
            self.terminate(node, cause)
            return
        self.cordon(node, cause)
        node.goes_when_empty = cause
        self.setbacks.add(self._clock.now, self.setbacks.drains)
        for ask in list(node.asks):
            self._asks.tell_to_leave(ask, Outcome.EVICTED, longest_grace)

    def terminate(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.GONE:
            return
        if node.asks:
            self.cordon(node, cause)
            for ask in list(node.asks):
                self._asks.displace(ask, Outcome.EVICTED)
        announced = node.state is not NodeState.BOOTING
        if not announced:
            self.setbacks.add(self._clock.now, self.setbacks.failed_launches)
        elif cause.recurs:
            self.setbacks.add(self._clock.now)
        node.state = NodeState.GONE
        del node.pool.nodes[node.name]
        if announced:
            self._scheduler.node_changed(node)
        self._log(NodeRemoved(self._clock.now, node.name, _name_of(node.pool), cause))

    def terminate_emptied(self) -> None:
        for node in self._asks.emptied:
            if node.goes_when_empty:
                self.terminate(node, node.goes_when_empty)
        self._asks.emptied.clear()

    def resize(self, pool: MachinePool, nodes: list[Node], size: int) -> None:
        """To shrink, take booting nodes first, then those that hold fewest asks, the newest first."""
        staying = [node for node in nodes if node.state is not NodeState.DRAINING]
        if size > len(staying):
            self.launch([pool], size - len(staying), Resized(size))
        staying.sort(key=lambda node: (node.state is NodeState.BOOTING, -len(node.asks), node.order))
        for node in reversed(staying[size:]):
            self.drain(node, Resized(size))


def _name_of(pool: MachinePool) -> str | None:
    return None if pool.is_head else pool.spec.name
