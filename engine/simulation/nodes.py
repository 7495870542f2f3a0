"""The life of a node: launched, ready, perhaps draining, gone."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Protocol

from ..notation.durations import ticks
from ..scenario.model.actions import NeverJoin, NoCapacity
from ..scenario.model.cluster import ListedNode
from ..scenario.model.pods import ZONE
from .asks import AskLifecycle
from .causes import AtStart, Cause, InterruptionNotice, NoMachines, Reclaimed, Resized
from .clock import Agenda
from .cluster import Cluster
from .decisions import Launch
from .events import NodeDraining, NodeLaunched, NodeReady, NodeRemoved, Noted, Outcome
from .log import ClusterLog
from .policies import ClusterListener
from .state import HEAD, MachinePool, Node, NodeState

INTERRUPTION_NOTICE_SECONDS = 120
_ORDERS_PER_POOL = 2**32


class NodeProvider(Protocol):
    """Where a cluster's nodes come from. It is built from the cluster's `NodeLifecycle`, and reports back to that."""

    def has_capacity(self, pool: MachinePool, now: int) -> bool:
        """If it has none, the launch is refused and no node is created."""

    def provision(self, node: Node, *, is_initial: bool) -> None:
        """The provider calls `boot_at` once it knows when the node will be ready, and `terminate` if it is lost."""

    def release(self, node: Node, cause: Cause) -> None:
        """The node is gone, whatever the cause."""

    def inject_fault(self, action: NoCapacity | NeverJoin) -> None: ...


@dataclass(slots=True)
class Setbacks:
    """The times at which a node was drained or lost to a recurring fault, a launch failed or an application stopped."""

    times: list[int] = field(default_factory=list)
    failed_launches: list[int] = field(default_factory=list)
    drains: list[int] = field(default_factory=list)
    evictions: list[int] = field(default_factory=list)
    """Of whole workloads, by admission."""

    def add(self, now: int, *kinds: list[int]) -> None:
        for times in (self.times, *kinds):
            if times[-1:] != [now]:
                times.append(now)


@dataclass(eq=False)
class NodeLifecycle:
    cluster: Cluster
    agenda: Agenda
    log: ClusterLog
    _listener: ClusterListener
    _asks: AskLifecycle
    setbacks: Setbacks
    _start_provider: Callable[["NodeLifecycle"], NodeProvider]

    def __post_init__(self) -> None:
        self._clock = self.agenda.clock
        self._created = Counter[str | None]()
        self._in_zone = Counter[tuple[str | None, str | None]]()
        """The nodes that are not gone, by pool and zone."""
        self.provider = self._start_provider(self)

    def create_initial_nodes(self) -> None:
        cluster = self.cluster
        for pool in [*cluster.pools.values(), *filter(None, [cluster.head])]:
            launch = Launch(pool, 1, AtStart())
            for listed in pool.spec.nodes:
                self.provider.provision(self._create(cluster.listed[listed.name].pool, launch, listed), is_initial=True)
            for _ in range(pool.spec.initial_nodes - len(pool.spec.nodes)):
                self.provider.provision(self._create(pool, launch), is_initial=True)

    def launch(self, launch: Launch) -> None:
        """Launch nodes of the first machine for which the provider has capacity."""
        choices, count = [launch.pool, *launch.fallbacks], launch.count
        now = self._clock.now
        refused = list(takewhile(lambda pool: not self.provider.has_capacity(pool, now), choices))
        for pool in refused:
            pool.refused_at = now
            self.cluster.refused[pool] = None
        if refused:
            self.setbacks.add(now, self.setbacks.failed_launches)
            name, machine = refused[0].spec.name, refused[0].machine
            self.log.record(Noted(now, NoMachines(name, machine.instance_type, machine.spot, count)))
        if len(refused) < len(choices):
            for _ in range(count):
                self.provider.provision(self._create(choices[len(refused)], launch), is_initial=False)

    def add(self, pool: MachinePool, cause: Cause) -> Node:
        """A node that the provider brings of its own accord."""
        return self._create(pool, Launch(pool, 1, cause))

    def _create(self, pool: MachinePool, launch: Launch, listed: ListedNode | None = None) -> Node:
        cluster, now, pool_name = self.cluster, self._clock.now, _name_of(pool)
        name = listed.name if listed else self._next_name(pool_name)
        own = listed.labels if listed else launch.labels
        if ZONE not in own and ZONE not in pool.spec.labels and (zones := launch.zones or pool.spec.zones):
            own = {**own, ZONE: min(zones, key=lambda zone: self._in_zone[pool_name, zone])}
        labels = cluster.labels_of(pool, name, own)
        taints = cluster.listed[name].taints if listed else pool.spec.taints
        kind = cluster.kinds.of(pool, name, labels, taints, unschedulable=bool(listed and listed.unschedulable))
        self._created[pool_name] += 1
        self._in_zone[pool_name, labels.get(ZONE)] += 1
        order = pool.index * _ORDERS_PER_POOL + self._created[pool_name]
        node = pool.nodes[name] = cluster.nodes_by_name[name] = Node(
            name, pool, order, now, pool.capacity, kind, labels
        )
        self.log.record(
            NodeLaunched(now, name, pool_name, launch.cause, pool.machine, labels, taints, kind.unschedulable)
        )
        return node

    def _next_name(self, pool_name: str | None) -> str:
        while f"{pool_name}-{self._created[pool_name] + 1}" in self.cluster.listed:
            self._created[pool_name] += 1
        number = self._created[pool_name] + 1
        return f"{pool_name or HEAD}-{number}" if pool_name or number > 1 else HEAD

    def interrupt(self, node: Node) -> None:
        """Give notice that a spot node will be reclaimed."""
        if node.state is not NodeState.GONE and node.reclaimed_at is None:
            now = self._clock.now
            node.reclaimed_at = now + ticks(INTERRUPTION_NOTICE_SECONDS)
            self.log.record(Noted(now, InterruptionNotice(node.name, node.pool.spec.name, INTERRUPTION_NOTICE_SECONDS)))
            self.agenda.wake(node.reclaimed_at).calls.append(partial(self.terminate, node, Reclaimed()))

    def boot_at(self, node: Node, time: int) -> None:
        node.joins_at = time
        self.agenda.at(time).boots.append(node)

    def boot(self, node: Node) -> None:
        if node.state is NodeState.BOOTING:
            node.state = NodeState.READY
            node.idle_since = node.changed_at = self._clock.now
            self._announce(node)
            self.log.record(NodeReady(self._clock.now, node.name, _name_of(node.pool)))

    def _announce(self, node: Node) -> None:
        self._listener.node_changed(node)
        if self._asks.controller:
            self._asks.controller.node_changed(node)

    def cordon(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.READY:
            node.state = NodeState.DRAINING
            self._listener.node_changed(node)
            self.log.record(NodeDraining(self._clock.now, node.name, _name_of(node.pool), cause))

    def uncordon(self, node: Node) -> None:
        if node.state is NodeState.DRAINING and not node.goes_when_empty:
            node.state = NodeState.READY
            self._announce(node)
            self.log.record(NodeReady(self._clock.now, node.name, _name_of(node.pool)))

    def drain(self, node: Node, cause: Cause, longest_grace: int | None = None) -> None:
        if node.is_empty:
            self.terminate(node, cause)
            return
        self.cordon(node, cause)
        node.goes_when_empty = cause
        self.setbacks.add(self._clock.now, self.setbacks.drains)
        for ask in [ask for ask in node.asks if not ask.job.is_daemon]:
            self._asks.remove_gracefully(ask, Outcome.EVICTED, longest_grace)

    def terminate(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.GONE:
            return
        if not node.is_empty:
            self.cordon(node, cause)
        for ask in list(node.asks):
            self._asks.remove_now(ask, Outcome.CANCELLED if ask.job.is_daemon else Outcome.EVICTED)
        had_joined = node.state is not NodeState.BOOTING
        if not had_joined:
            self.setbacks.add(self._clock.now, self.setbacks.failed_launches)
        elif cause.recurs:
            self.setbacks.add(self._clock.now)
        node.state = NodeState.GONE
        del node.pool.nodes[node.name], self.cluster.nodes_by_name[node.name]
        self._in_zone[_name_of(node.pool), node.labels.get(ZONE)] -= 1
        if had_joined:
            self._announce(node)
        self.log.record(NodeRemoved(self._clock.now, node.name, _name_of(node.pool), cause))
        self.provider.release(node, cause)

    def terminate_drained(self) -> None:
        for node in self._asks.drained_nodes:
            if node.goes_when_empty:
                self.terminate(node, node.goes_when_empty)
        self._asks.drained_nodes.clear()

    def resize(self, pool: MachinePool, nodes: list[Node], size: int) -> None:
        """To shrink, take booting nodes first, then those that hold fewest asks, the newest first."""
        staying = [node for node in nodes if node.state is not NodeState.DRAINING]
        if size > len(staying):
            self.launch(Launch(pool, size - len(staying), Resized(size)))
        staying.sort(key=lambda node: (node.state is NodeState.BOOTING, node.daemons - len(node.asks), node.order))
        for node in reversed(staying[size:]):
            self.drain(node, Resized(size))


def _name_of(pool: MachinePool) -> str | None:
    return None if pool.is_head else pool.spec.name
