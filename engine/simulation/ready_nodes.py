"""The ready nodes and what runs on each, read from the event log."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from .events import AskEnded, AskPlaced, Event, NodeLaunched, NodeReady, NodeRemoved


def ready_nodes(events: Iterable[Event], time: int) -> list[dict[str, Any]]:
    """In order of launch. Draining nodes are among them, as in a pool's count. Only running asks count."""
    launches: dict[str, NodeLaunched] = {}
    jobs: dict[str, Counter[str]] = {}
    for event in takewhile(lambda event: event.time <= time, events):
        match event:
            case AskPlaced(placeholder=False, stuck=False):
                jobs[event.node][event.job] += 1
            case AskEnded(placeholder=False, node=str(node), stuck=False):
                jobs[node][event.job] -= 1
            case NodeLaunched():
                launches[event.node] = event
            case NodeReady():
                jobs.setdefault(event.node, Counter())
            case NodeRemoved():
                del launches[event.node]
    return [
        {"name": name, "pool": launch.pool, "labels": dict(launch.labels), "jobs": dict(+jobs[name])}
        for name, launch in launches.items()
        if name in jobs
    ]
