"""Candidates that let nodes be removed."""

from collections.abc import Iterator
from functools import partial

from ....registry import Feature
from ....scenario.model.cluster import Pool
from ....simulation.reasons.still_up import IdleTimer
from ...answers import Answer
from ..situation import MOST_ALIKE, MOST_POOLS, Situation, reasons
from .candidate import Candidate, Change, only, shorten, through
from .growth import higher_min, idle_timers, resized
from .system_part import Fixes

SHORTEST_TIMER = 10
"""In seconds. A shorter idle timeout removes nodes between one ask and the next."""


def lower_pool_min(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer) if situation.scenario.has(Feature.AUTOMATIC_SCALING) else ():
        yield from through(f"pools[{pool.name}].min", range(pool.min - 1, -1, -1))


def shorten_timer(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for timer in reasons(answer, IdleTimer):
        if timer.setting:
            yield from shorten(timer.setting, timer.timeout, SHORTEST_TIMER)


def shorten_every_timer(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for path, seconds in idle_timers(situation):
        yield from shorten(path, seconds, SHORTEST_TIMER)


def start_with_other_nodes(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        yield from through(f"pools[{pool.name}].initial", range(pool.initial_nodes - 1, -1, -1))
    if situation.scenario.has(Feature.AUTOMATIC_SCALING):  # Work may then land on a cheaper node, or pack better.
        yield from (only(higher_min(situation, pool, 1)) for pool in situation.scenario.pools[:MOST_POOLS])


def start_smaller(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in () if situation.scenario.has(Feature.AUTOMATIC_SCALING) else situation.pools(answer):
        yield from through(f"pools[{pool.name}].initial", range(pool.initial_nodes - 1, _busy_nodes(situation) - 1, -1))


def scale_down(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def scaled(pool: Pool, fewer: int) -> Change:
        return resized(situation, pool, -fewer)

    busy, smallest = _busy_nodes(situation), Fixes.of(situation.scenario.node_autoscaler).smallest_pool
    for pool in situation.pools(answer):
        size = situation.size(pool.name)
        for steps in dict.fromkeys([size - max(busy, smallest), size - busy - 1]):  # Later work may need one idle node.
            if steps > 0:
                yield Candidate(partial(scaled, pool), steps)


def _busy_nodes(situation: Situation) -> int:
    return sum(answer.count for answer in situation.answers if answer.code == "busy")


def drain_faster(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for job in [job for job in situation.running() if job.grace_period][:MOST_ALIKE]:
        yield from shorten(f"jobs[{job.name}].grace_period", job.grace_period)
