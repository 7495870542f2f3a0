"""Which part of a wait each moment belongs to, in a form that adds up over any period in logarithmic time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from .parts import WaitPart

Route = list[tuple[int, "Track"]]
"""Tracks to follow in turn, each until a time. One whose time has passed is skipped."""


class Track:
    """A step function of time. Where it is None, it leaves the moment to the track beneath it."""

    def __init__(self, part: WaitPart | None = None) -> None:
        self._times, self._parts = [0], [part]
        self._over: dict[Track, Track] = {}

    @classmethod
    def along(cls, route: Route, end: int) -> Self:
        track = cls()
        for start, _, part in pieces(route, 0, end):
            track.set(start, part)
        return track

    def set(self, time: int, part: WaitPart | None) -> None:
        """From then on. Times must not go back, and the track must not have been read yet."""
        if time == self._times[-1]:
            self._parts[-1] = part
        elif part is not self._parts[-1]:
            self._times.append(time)
            self._parts.append(part)

    def at(self, time: int) -> WaitPart | None:
        return self._parts[bisect_right(self._times, time) - 1]

    def is_clear(self, start: int, end: int) -> bool:
        return self.at(start) is None and bisect_right(self._times, start) >= bisect_left(self._times, end)

    def over(self, beneath: "Track") -> "Track":
        if beneath not in self._over:
            merged = self._over[beneath] = Track()
            for time in sorted({*self._times, *beneath._times}):
                own = self.at(time)
                merged.set(time, beneath.at(time) if own is None else own)
        return self._over[beneath]

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, WaitPart | None]]:
        first, last = bisect_right(self._times, start), bisect_left(self._times, end)
        bounds = self._times[first:last]
        return zip([start, *bounds], [*bounds, end], self._parts[first - 1 : last], strict=True)

    def add_to(self, totals: list[int], start: int, end: int, times: int) -> None:
        first, last = bisect_right(self._times, start) - 1, bisect_left(self._times, end) - 1
        if first < last:
            for number, (before, after) in enumerate(zip(self._sums[first], self._sums[last], strict=True)):
                totals[number] += (after - before) * times
        for step, ticks in ((first, self._times[first] - start), (last, end - self._times[last])):
            if (part := self._parts[step]) is not None:
                totals[part] += ticks * times

    @cached_property
    def _sums(self) -> list[list[int]]:
        """The ticks of each part before each step."""
        sums = [[0] * len(WaitPart)]
        for start, end, part in zip(self._times, self._times[1:], self._parts, strict=False):
            sums.append(sums[-1].copy())
            if part is not None:
                sums[-1][part] += end - start
        return sums


ALWAYS = {part: Track(part) for part in WaitPart}
"""Only ever put these beneath others, since a track remembers what it was laid over."""


def legs(route: Route, start: int, end: int) -> Iterator[tuple[int, int, Track]]:
    for until, track in route:
        if (stop := min(until, end)) > start:
            yield start, stop, track
            start = stop


def pieces(route: Route, start: int, end: int) -> Iterator[tuple[int, int, WaitPart | None]]:
    return (piece for since, until, track in legs(route, start, end) for piece in track.pieces(since, until))


def cut(route: Route, end: int) -> Route:
    return [(min(until, end), track) for until, track in route]
