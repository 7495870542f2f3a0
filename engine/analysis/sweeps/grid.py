"""Every combination of the axes' entries, numbered so that a grid can be sampled without being built."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...simulation.random_streams import generator
from .axes import Axis, Settings


@dataclass(frozen=True)
class Grid:
    axes: tuple[Axis, ...]

    @property
    def paths(self) -> list[str]:
        return [path for axis in self.axes for path in axis.paths]

    @property
    def size(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    def at(self, number: int) -> Settings:
        """The last axis changes fastest."""
        settings: Settings = {}
        for axis in reversed(self.axes):
            number, index = divmod(number, axis.size)
            settings = axis.at(index) | settings
        return settings

    def sample(self, most: int, seed: int) -> Sequence[int]:
        """The numbers of all combinations, or of `most` that are drawn with equal chances, in order."""
        size = self.size
        if size <= most:
            return range(size)
        # Floyd's algorithm, since random.sample cannot take a range longer than 2**63.
        draw, chosen = generator(seed, "sweep"), set[int]()
        for last in range(size - most, size):
            number = draw.randint(0, last)
            chosen.add(last if number in chosen else number)
        return sorted(chosen)
