"""The pods that wait at one moment, gathered for a list."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from ..observed import Waiting

_MOST_GROUPS = 30


def groups_of(waiting: Iterable[Waiting], words: str) -> tuple[dict[str, list[Waiting]], int]:
    """Pods of one job with one message, those that have waited longest first, and how many pods that leaves out."""
    groups: dict[str, list[Waiting]] = {}
    wanted = words.lower().split()
    for each in waiting:
        if all(word in f"{each.pod} {each.job} {each.message}".lower() for word in wanted):
            groups.setdefault(f"{each.job}\n{bool(each.node)}\n{each.message}", []).append(each)
    left_out = sum(map(len, islice(groups.values(), _MOST_GROUPS, None)))
    return dict(islice(groups.items(), _MOST_GROUPS)), left_out


def pending_list(waiting: Iterable[Waiting], words: str) -> dict[str, Any]:
    """See `PendingList` in the player's types.d.ts."""
    groups, left_out = groups_of(waiting, words)
    return {
        "groups": [{"key": key, "count": len(pods), **pods[0]._asdict()} for key, pods in groups.items()],
        "leftOut": left_out,
    }
