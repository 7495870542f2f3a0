"""The nodes for several equal pods in a row, from one round of scoring.

Scoring takes about as long for a thousand columns as for one. So each node is scored with one more of the pods on it,
with two more, and so on, and each placement only moves its node on to the next of these scores.
"""

from itertools import islice

import numpy as np

from ....simulation.state import JobState
from .filtering import Filtering, room_at
from .node_table import Columns, as_column
from .scoring import Scoring

_MOST_FORESEEN = 8
_NO_ROOM = -1


def pods_to_foresee(job: JobState) -> int:
    """How many of its newest pods are pending."""
    return sum(not ask.node for ask in islice(reversed(job.asks), _MOST_FORESEEN))


class Lookahead:
    """For pods whose fit and score on a node depend on that node alone."""

    def __init__(self, filtering: Filtering, feasible: Columns, depth: int) -> None:
        """It holds until some node has got `depth` pods."""
        self._cache, self._job = cache, job = filtering.cache, filtering.job
        self._version = cache.version
        self._columns = feasible.take(cache.nodes.order.take(feasible).argsort())
        columns, earlier = self._columns.repeat(depth), np.arange(len(feasible) * depth) % depth
        room = room_at(cache, filtering.priority).take(columns, axis=1) - as_column(job.shape.amounts) * earlier
        has_room = np.logical_and.reduce(room >= as_column(job.shape.needs))
        totals = Scoring(cache, job, columns, earlier + 1).totals()
        self._scores = np.where(has_room, totals, _NO_ROOM).reshape(-1, depth)
        self._present = self._scores[:, 0].copy()
        self._placed: dict[int, int] = {}

    def next_column(self, job: JobState) -> int | None:
        """Where a pod of the job goes. None if no node has room, or if more than the last placement has happened."""
        if job is not self._job or self._version != self._cache.version:
            return None
        best = int(self._present.argmax())
        if self._present[best] == _NO_ROOM:
            return None
        placed = self._placed[best] = self._placed.get(best, 0) + 1
        if placed < self._scores.shape[1]:
            self._present[best] = self._scores[best, placed]
            self._version += 1
        return int(self._columns[best])
