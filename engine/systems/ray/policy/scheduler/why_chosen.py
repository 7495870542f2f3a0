"""The nodes that lost to the one on which Ray core placed an ask."""

from collections.abc import Sequence

from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.common_reasons import rivals, unsuited
from .....simulation.decisions import Decision, Place
from .....simulation.reasons.choice import ThisNode, Tied, TooFull
from .....simulation.state import Node
from ...causes import GroupHadRoom
from ...reasons import BestScore, LostTheDraw, MostRoomLeft, NoMoreRoomLeft, SavedForGpuWork, WorseScore
from .free_resources import ClusterResources
from .node_ranking import Ranking, top_k


def why_this_node(
    cluster: Cluster, booked: ClusterResources, place: Place, batch: Sequence[Decision], submitter: Node | None
) -> ThisNode:
    """The whole batch is in `booked` already, so the placements from this one on are taken back in a copy."""
    ask, winner, cause, shape = place.ask, place.node, place.cause, place.ask.job.shape
    places = [each for each in batch if isinstance(each, Place)]
    group = [each for each in places if (each.ask.job, each.ask.application) == (ask.job, ask.application)]
    first = group[0] if isinstance(cause, GroupHadRoom) else place
    resources = booked.copy()
    for later in reversed(places[places.index(first) :]):
        resources.release(later.ask, later.node)
    ranking = Ranking(shape, resources)
    ranking.update(resources.of)
    position_of = {node: position for position, node in enumerate(ranking)}
    is_submitter = winner is submitter and ranking.ties_for_best(winner)
    drawn_from = 1 if is_submitter else ranking.draw_size(top_k(resources))
    bundles_needed = cause.bundles if isinstance(cause, GroupHadRoom) and cause.strategy == "STRICT_PACK" else 1

    def loss(node: Node) -> Cause:
        if not shape.fits(node.kind, node.pool.capacity):
            return unsuited(cluster, shape, node.pool)
        if resources.copies(shape, resources.of[node], bundles_needed) < bundles_needed:
            return TooFull()
        if isinstance(cause, GroupHadRoom):
            return NoMoreRoomLeft()
        if position_of[node] >= ranking.preferred_count() > 0:
            return SavedForGpuWork()
        if drawn_from > 1 and position_of[node] < drawn_from:
            return LostTheDraw()
        score = resources.of[node].score
        return Tied() if score == resources.of[winner].score else WorseScore(score)

    if isinstance(cause, GroupHadRoom):
        rule: Cause = MostRoomLeft(cause.strategy)
        winners = {each.node for each in group}
    else:
        rule, winners = BestScore(resources.of[winner].score, is_submitter, drawn_from), {winner}
    others = (node for node in cluster.nodes() if node in resources.of and node not in winners)
    return ThisNode(winner.name, rule, rivals((node.name, loss(node)) for node in others))
