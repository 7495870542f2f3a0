"""When controllers next try to create pods that were refused. Tries that could only fail are skipped, not played."""

from bisect import bisect_left, insort
from heapq import heappop, heappush
from itertools import count

from .workload import Workload


class RetryQueue:
    """Workloads whose delays double from `first` up to `longest`."""

    def __init__(self, first: int, longest: int) -> None:
        self._first, self._longest = first, longest
        self._serials = count()
        self.waiting: dict[Workload, tuple[int, int]] = {}
        """The serial of each one's entry, and when it was first refused. Entries with another serial are left over."""
        self._doubling: list[tuple[int, int, int, Workload]] = []
        """A heap of the next try, the serial, and the delay that led to that try."""
        self._steady: list[tuple[int, int, Workload]] = []
        """Those at the longest delay, sorted by the time of their tries modulo that."""

    def add(self, workload: Workload, now: int) -> None:
        if workload not in self.waiting:
            serial = next(self._serials)
            self.waiting[workload] = serial, now
            heappush(self._doubling, (now + self._first, serial, self._first, workload))

    def first_from(self, now: int) -> tuple[int, Workload]:
        """The earliest try at `now` or later, and whose it is. Some workload must be waiting."""
        tries = filter(None, [self._first_doubling(now), self._first_steady(now)])
        time, _, workload = min(tries)
        return time, workload

    def next_try(self, workload: Workload, now: int) -> int | None:
        """The first after `now`, if the workload is waiting."""
        if workload not in self.waiting:
            return None
        time, delay = self.waiting[workload][1] + self._first, self._first
        while time <= now and 2 * delay < self._longest:
            time, delay = time + 2 * delay, 2 * delay
        return time if time > now else now + self._longest - (now - time) % self._longest

    def _first_doubling(self, now: int) -> tuple[int, int, Workload] | None:
        while self._doubling:
            time, serial, delay, workload = self._doubling[0]
            is_current = self._is_current(workload, serial)
            if is_current and time >= now:
                return time, serial, workload
            heappop(self._doubling)
            if is_current and 2 * delay < self._longest:
                heappush(self._doubling, (time + 2 * delay, serial, 2 * delay, workload))
            elif is_current:
                insort(self._steady, (time % self._longest, serial, workload))
        return None

    def _first_steady(self, now: int) -> tuple[int, int, Workload] | None:
        while self._steady:
            index = bisect_left(self._steady, (now % self._longest,)) % len(self._steady)
            phase, serial, workload = self._steady[index]
            if self._is_current(workload, serial):
                return now + (phase - now) % self._longest, serial, workload
            del self._steady[index]
        return None

    def _is_current(self, workload: Workload, serial: int) -> bool:
        return workload in self.waiting and self.waiting[workload][0] == serial
