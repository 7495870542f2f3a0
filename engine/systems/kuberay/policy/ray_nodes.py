"""Keeps a Ray cluster's nodes in step with their pods and with its head."""

from collections.abc import Callable
from functools import partial

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.events import NodeIsPod
from ....simulation.nodes import NodeLifecycle
from ....simulation.state import Ask, MachinePool, Node, NodeState
from ..causes import AwaitsNewHead, HeadGone

DRAIN_SECONDS = 30
"""RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S."""
RECONNECT_SECONDS = 600
"""How long workers wait for a new head, with GCS fault tolerance."""


class RayNodes:
    def __init__(self, nodes: NodeLifecycle, before_loss: Callable[[Node], None]) -> None:
        """`before_loss` is called just before a node that had joined goes with its pod."""
        self._nodes, self._before_loss = nodes, before_loss
        self._agenda, self._clock = nodes.agenda, nodes.agenda.clock
        self.pods: dict[Node, Ask] = {}
        self.nodes: dict[Ask, Node] = {}
        self.pod_since: dict[Node, int] = {}
        self.draining: dict[Node, Cause] = {}
        """Those whose pods have been told to stop."""
        self._orphans: list[Node] = []
        """Workers that keep running while the head is away."""

    def add(self, pool: MachinePool, pod: Ask, cause: Cause) -> None:
        self.link(self._nodes.add(pool, cause), pod)

    def link(self, node: Node, pod: Ask) -> None:
        now = self.pod_since[node] = self._touch()
        self.pods[node], self.nodes[pod] = pod, node
        pool = None if node.pool.is_head else node.pool.spec.name
        self._nodes.log.record(NodeIsPod(now, node.name, pool, pod.job.spec.name, pod.id))

    def unlink(self, node: Node) -> Ask | None:
        if pod := self.pods.pop(node, None):
            del self.nodes[pod], self.pod_since[node]
        return pod

    def _touch(self) -> int:
        """A cluster's policies are asked only at the instants on its agenda."""
        self._agenda.at(self._clock.now)
        return self._clock.now

    def join(self, pod: Ask) -> None:
        if (node := self.nodes.get(pod)) and node.state is NodeState.BOOTING:
            self._nodes.boot_at(node, self._clock.now)

    def head_joined(self, head: Ask) -> None:
        for pod in (head, *(pod for pod in self.nodes if pod.is_ready and pod is not head)):
            self.join(pod)
        for node in (node for node in self._orphans if node not in self.draining):
            self._nodes.uncordon(node)
        self._orphans = []

    def pod_stopping(self, pod: Ask, cause: Cause) -> None:
        """A node that has joined takes no new work, and what runs on it has a little longer."""
        if (node := self.nodes.get(pod)) is None:
            return
        if node.state is NodeState.BOOTING or not pod.leaving:
            self.remove(node, cause)
            return
        self.draining[node] = cause
        self._nodes.cordon(node, cause)
        self._agenda.at(self._touch() + ticks(DRAIN_SECONDS)).calls.append(partial(self.remove, node, cause))

    def pod_gone(self, pod: Ask) -> None:
        if node := self.nodes.get(pod):
            self.remove(node, self.draining[node])

    def remove(self, node: Node, cause: Cause) -> None:
        if node.state is NodeState.GONE:
            return
        self._touch()
        if node.joins_at is not None:
            self._before_loss(node)
        self.unlink(node)  # Its provider then knows that the autoscaler has no part in this.
        self._nodes.terminate(node, cause)

    def head_lost(self, *, is_fault_tolerant: bool) -> None:
        workers = [node for node in self.pods if not node.pool.is_head and node not in self._orphans]
        for node in workers:
            if is_fault_tolerant and node.state is NodeState.READY:
                self._nodes.cordon(node, HeadGone())
                self._orphans.append(node)
            elif node.joins_at is not None:
                self._restart(node)
        if orphans := self._orphans:
            due = self._agenda.at(self._clock.now + ticks(RECONNECT_SECONDS))
            due.calls.append(partial(self._give_up, orphans))
            due.awaited_while += (lambda: orphans is self._orphans,)

    def _give_up(self, orphans: list[Node]) -> None:
        if orphans is self._orphans:
            self._orphans = []
            for node in orphans:
                self._restart(node)

    def _restart(self, node: Node) -> None:
        pod = self.pods.get(node)
        self.remove(node, self.draining.get(node, HeadGone()))
        if pod and pod.is_ready:
            self.add(node.pool, pod, AwaitsNewHead())
