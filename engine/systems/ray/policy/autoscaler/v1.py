"""Ray's autoscaler v1, as it is in Ray 2.61."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .....simulation.decisions import Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import Held, Kept, Reason
from .....simulation.reasons.no_node import NextPass
from .....simulation.state import Cluster, MachinePool, Node, Shape
from ...causes import AboveClusterMax, AbovePoolMax, HeldByBootingLimit, WithinLimit
from ...reasons import LeftOut, UpscalingLimit
from .launch_obstacles import Obstacles
from .node_groups import Lot
from .rejected_candidates import this_many, this_type
from .standard_autoscaler import StandardAutoscaler
from .v1_launches import Sizer, Sketch
from .why_no_node import Attribution
from .why_up import for_pending, for_request


class RayAutoscalerV1(StandardAutoscaler):
    _sizer_type = Sizer

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._sizer = self._sizer_type(cluster)
        self._sketch = Sketch([], Counter(), {})
        self._needed: dict[Node, frozenset[Shape]] = {}
        self._groups: list[Demand] = []
        """Those that, with the standing request, the nodes are `_needed` for."""

    def _read_idle_clocks(self, now: int, running: list[Node]) -> dict[Node, int]:
        return {node: now if node.idle_since is None else node.idle_since for node in running}

    def _removals(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Terminate]:
        groups = [] if self._cluster.scenario.faults.ignore_pending_groups else [each for each in demand if each.group]
        removals, dispensable, kept = [], [], Counter[MachinePool]()
        for node, spared in self._most_recently_used_first(now, workers, groups):
            pool = node.pool.spec
            if pool.max is not None and kept[node.pool] >= pool.max:
                removals.append(Terminate(node, AbovePoolMax(pool.max)))
            elif kept[node.pool] < pool.min:
                kept[node.pool] += 1
                self._kept_for_min.append(node)
            elif spared:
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
        self._sketch = self._sizer.sketch([*self._head.values(), *workers], demand, self._obstacles)
        return self._sketch.launches

    def _waits(self, now: int, workers: list[Node], demand: Sequence[Demand], told: Obstacles) -> Iterable[Held]:
        sketch = self._sizer.sketch([*self._head.values(), *workers], demand, self._obstacles)
        allowed = Counter[MachinePool]()
        for launch in sketch.launches:
            allowed[launch.pool] += launch.count

        def unlaunched(lot: Lot, nodes: int) -> Iterator[tuple[int, Reason]]:
            pool, held = lot.pool, self._obstacles.get(("held", lot.pool))
            if circles := told.get(("circles", pool)):
                yield nodes, LeftOut(circles)
            elif isinstance(held, HeldByBootingLimit):
                at_once = min(nodes, allowed[pool])
                allowed[pool] -= at_once
                yield at_once, NextPass((pool.spec.name,))
                yield nodes - at_once, UpscalingLimit(held.pool, held.held, held.limit, held.speed, held.running, True)
            else:
                yield nodes, NextPass((pool.spec.name,))

        attribution = Attribution(self._cluster, self._sizer.needs, unlaunched, self._obstacles)
        return [each for asks, fitting in sketch.fittings for each in attribution.of(asks, fitting)]

    def _spared(self, nodes: Sequence[Node]) -> Iterator[Kept]:
        needs, needed = self._sizer.needs, {node: self._needed[node] for node in nodes if node in self._needed}
        requested = {need.shape for need in needs.of_request()}
        grouped = {needs.of_group(group)[0].shape for group in self._groups}
        yield from for_request(self._cluster, (node for node, shapes in needed.items() if shapes & requested))
        yield from for_pending(
            self._groups, (node for node, shapes in needed.items() if shapes & grouped or not shapes)
        )

    def _why_launched(self, launch: Launch, batch: Sequence[Decision]) -> Iterator[Reason]:
        assert isinstance(launch.cause, WithinLimit), "every launch has that cause"
        pool, held = launch.pool, self._obstacles.get(("held", launch.pool))
        if choice := self._sketch.choices.get((pool, launch.cause.reason)):
            yield this_type(self._cluster, pool, choice, self._sizer.criteria)
        yield this_many(
            launch, batch, held.held if isinstance(held, HeldByBootingLimit) else 0, choice, self._obstacles
        )

    def _most_recently_used_first(
        self, now: int, workers: list[Node], groups: list[Demand]
    ) -> Iterator[tuple[Node, bool]]:
        """Booting nodes come last. With each comes whether the standing request or one of the groups needs it."""
        last_used = self._last_used
        if any(time == now and not self._is_busy(node) for node, time in last_used.items()):
            self._wakes.append(now + 1)  # It ranks with the busy nodes now, and behind them in the next pass.
        ranked = sorted(workers, key=lambda node: -last_used.get(node, -1))
        needed = self._sizer.nodes_needed([*self._head.values(), *ranked], groups)
        self._needed, self._groups = needed, groups
        return ((node, node in needed) for node in ranked)
