"""Ray's autoscaler v1, as it is in Ray 2.61."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...simulation.decisions import Launch, Terminate
from ...simulation.policies import Demand
from ...simulation.state import Cluster, Node, NodePool
from .causes import AboveClusterMax, AbovePoolMax
from .sizing import Sizer
from .standard import StandardAutoscaler


class RayAutoscalerV1(StandardAutoscaler):
    _sizer_type = Sizer

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._sizer = self._sizer_type(cluster)

    def _read_idle_clocks(self, now: int, running: list[Node]) -> dict[Node, int]:
        return {node: now if node.idle_since is None else node.idle_since for node in running}

    def _removals(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Terminate]:
        groups = [] if self._cluster.scenario.faults.ignore_pending_groups else [each for each in demand if each.group]
        removals, dispensable, kept = [], [], Counter[NodePool]()
        for node, spared in self._most_recently_used_first(now, workers, groups):
            pool = node.pool.spec
            if pool.max is not None and kept[node.pool] >= pool.max:
                removals.append(Terminate(node, AbovePoolMax(pool.max)))
            elif spared or kept[node.pool] < pool.min:
                kept[node.pool] += 1
            elif self._has_timed_out(node, now):
                removals.append(self._remove_as_idle(node))
            else:
                kept[node.pool] += 1
                dispensable.append(node)
        if (most := self._settings.max_workers) is not None and (surplus := kept.total() - most) > 0:
            removals += [Terminate(node, AboveClusterMax(most)) for node in dispensable[-surplus:]]
        return removals

    def _launches(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Launch]:
        return self._sizer.launches([*self._head.values(), *workers], demand, self._obstacles)

    def _most_recently_used_first(
        self, now: int, workers: list[Node], groups: list[Demand]
    ) -> Iterator[tuple[Node, bool]]:
        """Booting nodes come last. With each comes whether the standing request or one of the groups needs it."""
        last_used = self._last_used
        if any(time == now and not self._is_busy(node) for node, time in last_used.items()):
            self._wakes.append(now + 1)  # It ranks with the busy nodes now, and behind them in the next pass.
        ranked = sorted(workers, key=lambda node: -last_used.get(node, -1))
        needed = self._sizer.nodes_needed([*self._head.values(), *ranked], groups)
        return ((node, node in needed) for node in ranked)
