"""A node's life: launched, ready, perhaps draining, gone."""

from collections.abc import Callable

from ..scenario.durations import ticks
from .asks import AskLifecycle
from .causes import AtStart, Cause, Resized
from .clock import Clock
from .events import Event, NodeDraining, NodeLaunched, NodeReady, NodeRemoved, Outcome
from .policies import Scheduler
from .state import HEAD, Node, NodePool, NodeState

_ORDERS_PER_POOL = 2**32


class NodeLifecycle:
    def __init__(self, clock: Clock, scheduler: Scheduler, asks: AskLifecycle, log: Callable[[Event], None]) -> None:
        self._clock = clock
        self._scheduler = scheduler
        self._asks = asks
        self._log = log

    def launch(self, pool: NodePool, count: int, cause: Cause) -> None:
        now = self._clock.now
        boot_time = 0 if isinstance(cause, AtStart) else ticks(pool.spec.boot_time)
        for _ in range(count):
            pool.created += 1
            name = HEAD if pool.is_head else f"{pool.spec.name}-{pool.created}"
            node = Node(name, pool, pool.index * _ORDERS_PER_POOL + pool.created, now, pool.capacity)
            pool.nodes[name] = node
            self._log(NodeLaunched(now, name, _pool_name(node), cause))
            self._clock.at(now + boot_time).boots.append(node)

    def boot(self, node: Node) -> None:
        if node.state is NodeState.BOOTING:
            node.state = NodeState.READY
            node.idle_since = self._clock.now
            self._scheduler.node_changed(node)
            self._log(NodeReady(self._clock.now, node.name, _pool_name(node)))

    def cordon(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.READY:
            node.state = NodeState.DRAINING
            self._scheduler.node_changed(node)
            self._log(NodeDraining(self._clock.now, node.name, _pool_name(node), cause))

    def drain(self, node: Node, cause: Cause, longest_grace: int | None = None) -> None:
        if not node.asks:
            self.terminate(node, cause)
            return
        self.cordon(node, cause)
        node.goes_when_empty = cause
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
        node.state = NodeState.GONE
        del node.pool.nodes[node.name]
        if announced:
            self._scheduler.node_changed(node)
        self._log(NodeRemoved(self._clock.now, node.name, _pool_name(node), cause))

    def terminate_emptied(self) -> None:
        for node in self._asks.emptied:
            if node.goes_when_empty:
                self.terminate(node, node.goes_when_empty)
        self._asks.emptied.clear()

    def resize(self, pool: NodePool, size: int) -> None:
        """To shrink, take booting nodes first, then those that hold fewest asks, the newest first."""
        staying = [node for node in pool.nodes.values() if node.state is not NodeState.DRAINING]
        self.launch(pool, size - len(staying), Resized(size))
        staying.sort(key=lambda node: (node.state is NodeState.BOOTING, -len(node.asks), node.order))
        for node in reversed(staying[size:]):
            self.drain(node, Resized(size))


def _pool_name(node: Node) -> str | None:
    return None if node.pool.is_head else node.pool.spec.name
