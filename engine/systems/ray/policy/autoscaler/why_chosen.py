"""Why a pass launched this pool and this many, or removed this node."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.common_reasons import misfit, rivals
from .....simulation.decisions import Cordon, Decision, Launch, Terminate
from .....simulation.reasons import NodeReason, Reason
from .....simulation.reasons.choice import AlreadyAtMax, KeptUp, ThisMany, ThisNode, ThisType, Tied, Unsuited
from .....simulation.state import MachinePool, Node, NodeState
from .....simulation.vectors import times
from ... import causes
from ...reasons import AsksPerNode, BestFilled, Outscored
from .bin_packing import Need
from .launch_obstacles import Obstacles
from .node_sets import PoolChoice

_WITH_SCORES = ("resources", "least_use", "mean_use", "priority")
_BOUNDS_ON_A_POOL = (causes.PoolAtMax, causes.HeldByLaunchLimit, causes.HeldByBootingLimit)
_BOUNDS_ON_ALL = (causes.ClusterAtMax, causes.DemandCapped, causes.SpeedReadAs, causes.LoadAboveMax)


def why_this_pool(cluster: Cluster, winner: MachinePool, choice: PoolChoice, criteria: Sequence[str]) -> ThisType:
    """`criteria` name the parts of a rank."""
    taken, best = choice.offers[winner]

    def loss(pool: MachinePool) -> Cause:
        if pool in choice.offers:
            offer, rank = choice.offers[pool]
            for criterion, its, winning in zip(criteria, rank, best, strict=True):
                if its != winning:
                    return Outscored(criterion, _asks(offer), (its, winning) if criterion in _WITH_SCORES else None)
            return Tied()
        need = next(iter(taken))
        lacks = misfit(cluster, need.shape, pool, times(need.shape.amounts, need.bundles), pool.expected)
        if lacks.offers or lacks.unmet or lacks.taints:
            return Unsuited(lacks)
        return Outscored("gpu", 0, None) if pool in choice.growable else AlreadyAtMax(pool.spec.max or 0)

    others = ((name, loss(pool)) for name, pool in cluster.pools.items() if pool is not winner)
    return ThisType(winner.spec.name, BestFilled(_asks(taken)), rivals(others))


def why_this_many(
    launch: Launch, batch: Sequence[Decision], held: int, choice: PoolChoice | None, obstacles: Obstacles
) -> ThisMany:
    """`held` are the pool's nodes that the pass wanted and did not launch."""
    pool = launch.pool
    launched = sum(each.count for each in batch if isinstance(each, Launch) and each.pool is pool)
    bounds: list[Cause] = [AsksPerNode(_asks(choice.offers[pool][0]), _asks(choice.left))] if choice else []
    bounds += [
        note
        for note in obstacles.values()
        if isinstance(note, _BOUNDS_ON_ALL) or (isinstance(note, _BOUNDS_ON_A_POOL) and note.pool == pool.spec.name)
    ]
    return ThisMany(pool.spec.name, launched, launched + held, tuple(bounds))


def why_this_removal(
    removal: Cordon | Terminate, batch: Sequence[Decision], why_up: Callable[[Sequence[Node]], Iterable[NodeReason]]
) -> Iterator[Reason]:
    """Against the pool's ready nodes that stay. There is no choice in removing a node that has drained."""
    removed = {each.node for each in batch if isinstance(each, Cordon | Terminate)}
    others = [
        node for node in removal.node.pool.nodes.values() if node.state is NodeState.READY and node not in removed
    ]
    if others and removal.node.state is NodeState.READY:
        holds: dict[Node, Cause] = {}
        for nodes, reason in why_up(others):
            holds = dict.fromkeys(nodes, KeptUp(reason)) | holds
        yield ThisNode(
            removal.node.name, removal.cause, rivals((node.name, holds.get(node, Tied())) for node in others)
        )


def _asks(needs: Mapping[Need, int]) -> int:
    return sum(count * need.bundles for need, count in needs.items())
