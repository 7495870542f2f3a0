"""Turns the result of a pass into a reason for each pending ask."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .....simulation.cluster import Cluster
from .....simulation.common_reasons import pool_names
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, Reason
from .....simulation.reasons.no_node import ClusterMax, CountsOn, NoPoolFits, PoolMax
from .....simulation.state import Node, NodeState, Shape
from ...causes import DemandCapped
from ...reasons import BeyondDemandCap, GpuPoolSkipped, GroupIgnored
from .bin_packing import Need
from .launch_obstacles import Obstacles
from .node_sets import FitResult, NodeSet
from .resource_demands import Needs, pools_that_hold

Unlaunched = Callable[[NodeSet, int], Iterable[tuple[int, Reason]]]
"""Splits so many nodes of a set, which are not launched yet, by what they wait for."""


class _Share(NamedTuple):
    """Asks of one need with the same outcome."""

    asks: int
    reasons: Sequence[Reason] = ()
    nodes: tuple[Node, ...] = ()
    per_node: int = 1


@dataclass
class NoNodeExplainer:
    cluster: Cluster
    needs: Needs
    unlaunched: Unlaunched
    obstacles: Obstacles

    def of(self, demand: Sequence[Demand], result: FitResult) -> Iterator[JobReason]:
        """A pass packs equal asks together, whatever their job. Here the older get the nodes that come first."""
        shares = self._shares(result)
        for each in demand:
            need, count = self.needs.of_group(each)
            own = list(_take(shares[_kind(need)], count))
            if unseen := count - sum(share.asks for share in own):
                left = next((other for other in result.left if _kind(other) == _kind(need)), None)
                limits = self._limits(left, result) if left else []
                own.append(_Share(unseen, [*limits, BeyondDemandCap(self.obstacles[DemandCapped])]))
            if each.group:
                yield from (JobReason(each.job, each.count, reason) for reason in self._for_group(own))
            else:
                for share in own:
                    reasons = [CountsOn(share.nodes)] if share.nodes else share.reasons
                    yield from (JobReason(each.job, share.asks, reason) for reason in reasons)

    def _for_group(self, shares: list[_Share]) -> list[Reason]:
        """Every bundle waits for whatever any of them waits for."""
        reasons = list({reason.code: reason for share in shares for reason in share.reasons}.values())
        nodes = tuple(node for share in shares for node in share.nodes)
        coming = tuple(node for node in nodes if node.state is NodeState.BOOTING)
        if coming or not reasons:
            reasons.insert(0, CountsOn(coming or nodes))
        if self.cluster.scenario.faults.ignore_pending_groups and any(node.idle_since is not None for node in nodes):
            reasons.append(GroupIgnored())
        return reasons

    def _shares(self, result: FitResult) -> dict[object, deque[_Share]]:
        shares: dict[object, deque[_Share]] = defaultdict(deque)
        for node_set, taken in result.placed:
            waits = [] if result.rolled_back else list(self.unlaunched(node_set, node_set.size - len(node_set.nodes)))
            for need, each in taken.items():
                if result.rolled_back:
                    shares[_kind(need)].append(_Share(each * node_set.size))
                    continue
                shares[_kind(need)].append(_Share(each * len(node_set.nodes), nodes=node_set.nodes, per_node=each))
                shares[_kind(need)].extend(_Share(each * nodes, [reason]) for nodes, reason in waits)
        for need, count in result.left.items():
            shares[_kind(need)].append(_Share(count, self._limits(need, result)))
        return shares

    def _limits(self, need: Need, result: FitResult) -> list[Reason]:
        if not (pools := pools_that_hold(need)):
            return [NoPoolFits()]
        whole = result.rolled_back and bool(result.choices)
        found: list[Reason] = []
        if not any(pool in result.growable for pool in pools):
            found.append(PoolMax(tuple((pool.spec.name, pool.spec.max or 0) for pool in pools), whole))
        if result.cluster_is_full:
            found.append(ClusterMax(self.cluster.max_workers or 0, pool_names(pools), whole))
        skipped = (GpuPoolSkipped(note) for pool in pools if (note := self.obstacles.get(("gpus", pool))))
        return found or [next(skipped)]


def _kind(need: Need) -> tuple[Shape, int, bool]:
    """Ray 1.3 packs copies of a need."""
    return need.shape, need.bundles, need.one_per_node


def _take(shares: deque[_Share], asks: int) -> Iterator[_Share]:
    while shares and asks:
        share = shares.popleft()
        if share.asks > asks:
            remaining = share.asks - asks
            shares.appendleft(share._replace(asks=remaining, nodes=share.nodes[-remaining // share.per_node :]))
            share = share._replace(asks=asks, nodes=share.nodes[: -(-asks // share.per_node)])
        if share.asks:
            asks -= share.asks
            yield share
