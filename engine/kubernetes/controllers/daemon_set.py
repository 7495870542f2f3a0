"""A DaemonSet has one pod for each node that it selects, tied to that node."""

from collections.abc import Iterable, Sequence

from ...simulation.decisions import Adopt, Decision, Delete, Want
from ...simulation.events import Outcome
from ...simulation.state import Arrival, Ask, Node, NodeState
from .workload import Workload


class DaemonSet(Workload):
    def __init__(self, arrival: Arrival) -> None:
        super().__init__(arrival)
        self._pods: dict[Node, Ask] = {}
        self._to_check: dict[Node, bool] = {}
        """Nodes that have changed, each with whether it has lost its pod."""

    def adopt(self, node: Node, count: int) -> Adopt:
        return Adopt(self.job, self.application, [None] * count, node)

    def nodes_changed(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._to_check.setdefault(node, False)

    def wanted(self, asks: Sequence[Ask]) -> None:
        super().wanted(asks)
        self._pods.update((ask.tied_to, ask) for ask in asks if ask.tied_to)

    def ended(self, ask: Ask, outcome: Outcome, now: int) -> None:
        if (node := ask.tied_to) and self._pods.get(node) is ask:
            del self._pods[node]
            if ask in self.awaited:
                self._to_check[node] = True
        self.awaited.pop(ask, None)

    def scale(self, now: int) -> Sequence[Decision]:
        decisions: list[Decision] = []
        for node, has_lost_pod in self._to_check.items():
            pod = self._pods.get(node)
            if pod and node.state is NodeState.GONE:
                decisions.append(Delete(pod, Outcome.CANCELLED))
            elif not pod and node.state is NodeState.READY and self.job.shape.allows[node.kind]:
                decisions.append(Want(self.job, self.application, [None], has_lost_pod, node))
        self._to_check.clear()
        return decisions
