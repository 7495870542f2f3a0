"""When each job is submitted and how long its asks will run, all drawn from the seed."""

import math
import random
from collections.abc import Iterator
from itertools import count, islice, takewhile

from ..notation.durations import ticks
from ..notation.limits import MAX_SECONDS
from ..registry import Feature
from ..scenario.model.scenario import gang_of
from ..scenario.model.workload import Distribution, Job, Repeat
from .cluster import Cluster
from .random_streams import generator, lognormal
from .state import Application, Arrival

_DAY_SECONDS = 86400


def arrivals(cluster: Cluster) -> list[Arrival]:
    """Every submission of the run. Those of one instant come in the jobs' listed order."""
    scenario = cluster.scenario
    end = math.inf if scenario.duration is None else ticks(scenario.duration)
    has_pods = scenario.has(Feature.PODS)
    by_job: dict[str, list[Arrival]] = {job.name: [] for job in scenario.jobs}
    for specs in scenario.applications():
        name, start = specs[0].application or specs[0].name, min(job.at for job in specs)
        jobs = tuple(cluster.jobs[job.name] for job in specs)
        runtimes = [runtimes_of(job, scenario.seed, job.pods_in_all if has_pods else job.count) for job in specs]
        gang, repeat = gang_of(specs), specs[0].repeat
        if has_pods and any(job.running_on or job.node_name for job in specs):
            gang = None  # Its pods are past the scheduler, so nothing is left to hold room for.
        can_stop = any(job.stops_application for job in specs)
        times = _repeats(repeat, start, generator(scenario.seed, "arrivals", name)) if repeat else [ticks(start)]
        for number, time in enumerate(takewhile(lambda time: time <= end, times), 1):
            application = Application(f"{name} #{number}" if repeat else name, specs[0].queue, jobs, gang)
            application.asks = {} if can_stop else None
            for job, drawn in zip(jobs, runtimes, strict=True):
                lag = ticks(job.spec.at) - ticks(start)
                application.arrivals.append(Arrival(time + lag, job, application, next(drawn)))
                by_job[job.spec.name].append(application.arrivals[-1])
    return [arrival for submissions in by_job.values() for arrival in submissions]


def _repeats(repeat: Repeat, start: float, draw: random.Random) -> Iterator[int]:
    until = ticks(MAX_SECONDS if repeat.until is None else repeat.until)
    times = count(ticks(start), ticks(repeat.every)) if repeat.pattern == "fixed" else _poisson(repeat, start, draw)
    return islice(takewhile(lambda time: time < until, times), repeat.times)


def _poisson(repeat: Repeat, time: float, draw: random.Random) -> Iterator[int]:
    """A daily curve is made by thinning: draw at the peak's rate, and keep a share that follows the curve."""
    swing = repeat.swing if repeat.pattern == "daily" else 0.0
    while True:
        time += draw.expovariate((1 + swing) / repeat.every)
        rate = 1 + swing * math.cos(math.tau * (time - repeat.peak) / _DAY_SECONDS)
        if draw.random() * (1 + swing) < rate:
            yield ticks(time)


def runtimes_of(job: Job, seed: int, asks: int, stream: str = "runtimes") -> Iterator[list[int | None]]:
    """The asks' runtimes for one submission after another. It is no generator, which a checkpoint could not copy."""
    runtime = job.runtime
    if not isinstance(runtime, Distribution):
        fixed = [None if runtime == "forever" else ticks(runtime)] * asks
        return iter(lambda: fixed, None)
    draw = generator(seed, stream, job.name)
    if runtime.per == "submission":
        return iter(lambda: [_draw(runtime, draw)] * asks, None)
    return iter(lambda: [_draw(runtime, draw) for _ in range(asks)], None)


def _draw(runtime: Distribution, draw: random.Random) -> int | None:
    shortest, longest = runtime.min or 0.0, MAX_SECONDS if runtime.max is None else runtime.max
    if runtime.mean is None:
        return ticks(draw.uniform(shortest, longest))
    stddev = runtime.mean / 2 if runtime.stddev is None else runtime.stddev
    if runtime.distribution == "exponential":
        seconds = draw.expovariate(1 / runtime.mean)
    elif runtime.distribution == "normal":
        seconds = draw.normalvariate(runtime.mean, stddev)
    else:
        seconds = lognormal(draw, runtime.mean, stddev)
    return ticks(min(max(seconds, shortest), longest))
