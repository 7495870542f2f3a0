"""How long each submission's pods take to start up and to run. Only lengths are taken from a pod, never its times."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean, median

from ...formats.found import STAND_IN_RUNTIME
from ...notation.durations import ticks
from ...simulation.events import Outcome
from ..observed import PodHistory
from .submissions import DISPLACED, Recorded, Submission


@dataclass(frozen=True)
class Timing:
    """In ticks."""

    startup: float
    runtime: float | None
    """`None` for work that runs until it is deleted."""
    is_estimate: bool = False


class _Lengths:
    def __init__(self, lengths: list[int]) -> None:
        self._lengths = sorted(lengths)
        self._sums = list(accumulate(self._lengths, initial=0))

    def mean_above(self, least: int) -> float | None:
        first = bisect_right(self._lengths, least)
        longer = len(self._lengths) - first
        return (self._sums[-1] - self._sums[first]) / longer if longer else None


def _likenesses(pod: PodHistory) -> tuple[object, ...]:
    """The closest first."""
    belonging = pod.belonging
    return (belonging.family, belonging.requests), (belonging.workload.namespace, belonging.requests)


class Timings:
    def __init__(self, recorded: Recorded) -> None:
        self._recorded = recorded
        self._services = {job.name for job in recorded.run.scenario.jobs if job.runtime == "forever"}
        runs, startups = defaultdict[object, list[int]](list), defaultdict[object, list[int]](list)
        for each in recorded.submissions:
            for pod in self._ran_to_the_end(each):
                for key in _likenesses(pod) if pod.placed else ():  # Otherwise its beginning was not seen.
                    runs[key].append(self._ran(pod, each))
            for pod in each.pods:
                if (startup := self._startup(pod)) is not None:
                    for key in (*_likenesses(pod), None):
                        startups[key].append(startup)
        self._runs = {key: _Lengths(lengths) for key, lengths in runs.items()}
        self._startups = {key: median(lengths) for key, lengths in startups.items()}
        self.usual_startup = self._startups.get(None)

    def of(self, each: Submission) -> Timing:
        keys = _likenesses(each.pods[0]) if each.pods else ()
        own = [length for length in map(self._startup, each.pods) if length is not None]
        startup = (
            fmean(own) if own else next((self._startups[key] for key in (*keys, None) if key in self._startups), 0)
        )
        if whole := [self._ran(pod, each) for pod in self._ran_to_the_end(each)]:
            # Those that ended first, or had nearly done at 0s, must not stand for others that have outlasted them.
            longest = max(whole)
            running = (self._ran(pod, each) for pod in each.pods if pod.ended is None and each.finished is None)
            longer = [length for length in running if length > longest]
            # The pods that a workload gains as it grows run for only a part of its time.
            return Timing(startup, longest if each.resizes else fmean(whole + longer), is_estimate=bool(longer))
        is_ended_by_owner = each.deleted is not None and (each.is_owned_pod or each.owner)
        is_service = all(pod.job in self._services for pod in each.pods) and not (each.later_roles and each.pods)
        if is_ended_by_owner or is_service:
            return Timing(startup, None)
        # It was cut short, or never ran. All that is known is that it needs longer than it got.
        least = max(self._ran(pod, each) for pod in each.pods)
        means = (self._runs[key].mean_above(least) for key in keys if key in self._runs)
        return Timing(startup, next(filter(None, means), max(2 * least, ticks(STAND_IN_RUNTIME))), is_estimate=True)

    def _is_seen(self, *times: int | None) -> bool:
        return all(time is not None and self._recorded.gap_start(time) is None for time in times)

    def _startup(self, pod: PodHistory) -> int | None:
        is_timed = self._is_seen(pod.placed, pod.started)
        return max(pod.started - pod.placed, 0) if pod.placed and pod.started and is_timed else None

    def _ran_to_the_end(self, each: Submission) -> list[PodHistory]:
        """Those that completed, and those that were still needed when their workload finished, as Ray's are.

        A service's pod that ends is replaced, and so is a failed try of an unfinished Job. Neither was all its work.
        """
        newest = max((pod.created or 0 for pod in each.pods), default=0)

        def is_whole(pod: PodHistory) -> bool:
            if not (each.is_pod or each.finished is not None) and (pod.failed or pod.job in self._services):
                return False
            is_last = each.finished is not None and pod.outcome not in DISPLACED and (pod.ended or newest) >= newest
            return (pod.outcome is Outcome.COMPLETED or is_last) and self._is_seen(
                pod.placed, pod.ended or each.finished
            )

        pods = list(filter(is_whole, each.pods))
        # A RayJob holds its quota for as long as its cluster runs, which is longer than its submitter does.
        return [pod for pod in pods if each.later_roles and pod.job in self._services] or pods

    def _ran(self, pod: PodHistory, each: Submission) -> int:
        """For how long it is known to have run. One that is brief, or stuck, holds its room with no phase Running."""
        began = pod.placed if pod.started is None else pod.started
        ended = pod.ended or each.finished or self._recorded.run.end
        gap = self._recorded.gap_start(ended)
        return 0 if began is None else max((ended if gap is None else gap) - began, 0)
