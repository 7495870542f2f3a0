"""Finds which of the applications that wait for ranks must give way, so that one of them can start."""

from collections.abc import Sequence
from typing import NamedTuple

from ..scenario.queues import ROOT, lineage
from .state import Ask, Node, NodeState
from .vectors import Vector, minus, plus


class WayOut(NamedTuple):
    giving_way: list[Ask]
    """A rank of each application."""
    places: list[tuple[Ask, Node]]


def way_out_of_deadlock(pending: Sequence[Ask], others: Sequence[Sequence[Ask]]) -> WayOut | None:
    """`others` are the placed ranks of each other waiting application, in the order in which they give way."""
    if not pending:
        return None
    pools = dict.fromkeys(pool for ask in pending for pool in ask.shape.pools)
    room = {node: node.free for pool in pools for node in pool.nodes.values() if node.state is NodeState.READY}
    if places := _first_fit(pending, room):  # So it is a queue's max that holds them back.
        queues = set(lineage(pending[0].application.queue)) - {ROOT}
        sharing = [ranks[0] for ranks in others if not queues.isdisjoint(lineage(ranks[0].application.queue))]
        return WayOut(sharing, places) if sharing else None
    for taken, ranks in enumerate(others, 1):
        for rank in ranks:
            if rank.node in room and not rank.ended:
                room[rank.node] = plus(room[rank.node], rank.shape.amounts)
        if places := _first_fit(pending, room):
            used = {node for _, node in places}
            return WayOut([each[0] for each in others[:taken] if any(rank.node in used for rank in each)], places)
    return None


def _first_fit(asks: Sequence[Ask], room: dict[Node, Vector]) -> list[tuple[Ask, Node]]:
    """Empty unless all fit."""
    waiting, places = list(asks), []
    for node, free in room.items():
        while waiting and (ask := next((each for each in waiting if each.shape.fits(node.pool, free)), None)):
            waiting.remove(ask)
            places.append((ask, node))
            free = minus(free, ask.shape.amounts)
    return [] if waiting else places
