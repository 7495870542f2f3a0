"""When each head and worker of a child cluster has its pod on one of the parent's nodes."""

from typing import NamedTuple

from ..run import ChildRun, Run
from ..simulation.events import AskEnded, AskPlaced, NodeEvent, NodeIsPod, NodeLaunched


class Stay(NamedTuple):
    """Positions are those of the parent's log. One past its end means never."""

    job: str
    host: str
    since: int
    starts_until: int
    """Up to here the pod is on the node, and has not joined its cluster."""
    until: int


def read_stays(run: Run) -> dict[str, dict[str, Stay]]:
    """By child cluster and node. A node whose pod is never placed has none."""
    placed, ended = dict[int, tuple[int, str]](), dict[int, int]()
    for position, event in enumerate(run.events if run.children else (), 1):
        if isinstance(event, AskPlaced) and not (event.placeholder or event.stuck):
            placed[event.ask] = position, event.node
        elif isinstance(event, AskEnded) and not event.placeholder:
            ended[event.ask] = position
    return {name: _stays(view, placed, ended) for name, view in run.children.items()}


def _stays(view: ChildRun, placed: dict[int, tuple[int, str]], ended: dict[int, int]) -> dict[str, Stay]:
    """It reads backwards, since a pod that joins a new head is another node from then on."""
    never, stays = len(view.parent.events) + 1, {}
    booted, handed_on = dict[str, int](), dict[int, int]()
    for index, event in zip(reversed(view.positions), reversed(view.events), strict=True):
        if isinstance(event, NodeEvent) and not isinstance(event, NodeLaunched):
            booted[event.node] = index + 1
        elif isinstance(event, NodeIsPod) and event.ask in placed:
            placed_at, host = placed[event.ask]
            since, until = max(placed_at, index + 1), handed_on.get(event.ask) or ended.get(event.ask, never)
            handed_on[event.ask] = index + 1
            if since < until:
                starts_until = max(since, min(booted.get(event.node, never), until))
                stays[event.node] = Stay(event.job, host, since, starts_until, until)
    return stays
