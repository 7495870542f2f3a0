"""Why nodes are still up."""

from collections.abc import Iterator, Sequence

from ...simulation.causes import Cause
from ...simulation.common_reasons import busy
from ...simulation.events import NodeDraining
from ...simulation.policies import DrainExplainer
from ...simulation.reasons import NodeReason
from ...simulation.reasons.no_node import DemandLate
from ...simulation.reasons.still_up import Draining, GoesNext, IsHead, NeverJoins, StillBooting
from ...simulation.state import Node, NodeState
from .no_node import booting, never_joining, workers_pending
from .replay import ChildReplay, Replay


def why_up(replay: Replay, nodes: Sequence[Node]) -> Iterator[NodeReason]:
    """For nodes of one pool, or for the head node."""
    if nodes[0].pool.is_head:
        yield NodeReason(nodes, IsHead())
        return
    ready, coming, draining = (
        [node for node in nodes if node.state is state]
        for state in (NodeState.READY, NodeState.BOOTING, NodeState.DRAINING)
    )
    if off := replay.why_off():
        yield NodeReason([node for node in nodes if not node.goes_when_empty], off)
        yield from busy(ready)
    elif ready and replay.autoscaler:
        kept = list(replay.autoscaler.why_up(ready, replay.now, replay.plane.passes.demand()))
        held = {node for each in kept for node in each.nodes}
        yield from kept
        yield from _without_a_reason(replay, [node for node in ready if node not in held])
    if coming and isinstance(replay, ChildReplay):
        yield NodeReason(coming, workers_pending(replay.operator, coming))
        coming = []
    if never_ready := [node for node in coming if node.joins_at is None]:
        yield NodeReason(never_ready, NeverJoins(*never_joining(never_ready)))
    if joining := [node for node in coming if node.joins_at is not None]:
        yield NodeReason(joining, StillBooting(*booting(joining)))
    if draining:
        yield from _draining(replay, draining)
        if isinstance(replay.autoscaler, DrainExplainer):
            yield from replay.autoscaler.why_draining(draining, replay.now)


def _without_a_reason(replay: Replay, nodes: list[Node]) -> Iterator[NodeReason]:
    """Demand that has been met since may still hold them, if the autoscaler sees it late."""
    if nodes and replay.autoscaler and (lag := replay.cluster.scenario.faults.demand_lag):
        late = replay.autoscaler.why_up(nodes, replay.now, replay.plane.passes.delayed_demand)
        held = {node for each in late for node in each.nodes}
        yield NodeReason([node for node in nodes if node in held], DemandLate(lag))
        nodes = [node for node in nodes if node not in held]
    yield NodeReason(nodes, GoesNext())


def _draining(replay: Replay, nodes: list[Node]) -> Iterator[NodeReason]:
    causes = {event.node: event.cause for event in replay.events if isinstance(event, NodeDraining)}
    by_cause: dict[Cause, list[Node]] = {}
    for node in nodes:
        by_cause.setdefault(causes[node.name], []).append(node)
    for cause, alike in by_cause.items():
        yield NodeReason(alike, Draining(cause, sum(len(node.asks) - node.daemons for node in alike)))
