"""The free room of many groups of nodes in one array, to shortlist them all at once.

Floats round large amounts, so a shortlist may hold too many, and the exact rules decide among those.
"""

from collections.abc import Iterator

import numpy as np

from ....simulation.state import Shape
from .node_groups import NodeGroup, NodeGroups

_ROUNDING = 1e-9


class RoomTable:
    def __init__(self, groups: NodeGroups) -> None:
        """The table catches up with the groups whenever it is asked."""
        self._live = groups
        self._groups: list[NodeGroup] = []
        """One for each column. A group that has emptied keeps its column until a shortlist runs into it."""
        self._columns = np.empty((0, 0))
        """The usage, and then the free room of each resource."""
        self._serial = 0

    def with_room(self, shape: Shape) -> Iterator[NodeGroup]:
        """In order of usage."""
        columns = self._catch_up()
        fitting = np.flatnonzero((columns[1:] >= np.array(shape.needs, float)[:, None]).all(axis=0))
        return filter(None, map(self._group, fitting[columns[0, fitting].argsort()]))

    def least_wasteful(self, shape: Shape) -> list[NodeGroup]:
        """Of those that could hold the ask."""
        free = self._catch_up()[1:]
        waste = (np.maximum(free - np.array(shape.amounts, float)[:, None], 0) / np.maximum(free, 1)).sum(axis=0)
        found, most = list[NodeGroup](), np.inf
        for column in waste.argsort():
            if not waste[column] <= most:
                break
            if (group := self._group(column)) and group.could_hold(shape):
                found.append(group)
                most = min(most, waste[column] + _ROUNDING)
        return found

    def _group(self, column: int) -> NodeGroup | None:
        if (group := self._groups[column]).nodes:
            return group
        self._columns[:, column] = np.nan  # It fails every comparison, and sorts last.
        return None

    def _catch_up(self) -> np.ndarray:
        if new := self._live.newer_than(self._serial):
            self._serial = new[0].serial
            if len(self._groups) + len(new) > self._columns.shape[1]:
                self._groups, new = [], list(self._live.values())
                self._columns = np.empty((1 + len(new[0].free), 2 * len(new)))
            self._columns.T[len(self._groups) : len(self._groups) + len(new)] = [
                (group.key[0], *group.free) for group in new
            ]
            self._groups += new
        return self._columns[:, : len(self._groups)]
