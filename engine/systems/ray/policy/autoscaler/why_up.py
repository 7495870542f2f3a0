"""The reasons for keeping a node that all releases share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from .....notation.durations import TICKS_PER_SECOND
from .....simulation.cluster import Cluster
from .....simulation.policies import Demand
from .....simulation.reasons import NodeReason
from .....simulation.reasons.still_up import IdleTimer, NeededByPending, PoolMin
from .....simulation.state import Node
from ...reasons import StandingRequest


def for_min(nodes: Sequence[Node], spared: Collection[Node], size: int) -> Iterator[NodeReason]:
    """`spared` are the idle nodes that the min keeps. In a pool of no more than its min, it keeps the busy ones too."""
    pool = nodes[0].pool.spec
    yield NodeReason([node for node in nodes if size <= pool.min or node in spared], PoolMin(pool.name, pool.min))


def for_timer(since: Mapping[Node, int], now: int, timeout: float, setting: str) -> Iterator[NodeReason]:
    if since:
        idle = [max(now - time, 0) / TICKS_PER_SECOND for time in since.values()]
        pool = next(iter(since)).pool.spec.name
        yield NodeReason(list(since), IdleTimer(pool, timeout, setting, min(idle), max(idle)))


def for_request(cluster: Cluster, nodes: Iterable[Node]) -> Iterator[NodeReason]:
    yield NodeReason(list(nodes), StandingRequest(sum(count for _, count in cluster.standing_request)))


def for_pending(demand: Iterable[Demand], nodes: Iterable[Node]) -> Iterator[NodeReason]:
    yield NodeReason(list(nodes), NeededByPending(tuple(dict.fromkeys(each.job.spec.name for each in demand))))
