"""Levers that let nodes go."""

import math
from collections.abc import Iterator
from functools import partial

from ....kubernetes.reasons import DoNotDisrupt
from ....notation.durations import format_duration
from ....notation.phrases import counted, listed
from ....scenario.model.actions import RequestResources
from ....scenario.model.cluster import Pool
from ....simulation.reasons.still_up import IdleTimer
from ....systems.cluster_autoscaler.reasons import AboveThreshold, ScaleDownDelay
from ....systems.karpenter.settings import Budget
from ....systems.ray.reasons import StoredResult
from ...answers import Answer
from ..situation import MOST_ALIKE, Situation, reasons
from .candidate import Candidate, Change, change, durations_below, only, shorten, switch, through

SHORTEST_TIMER = 10
"""In seconds. A shorter one removes nodes between one ask and the next."""
_BUDGETS = ("10%", "20%", "30%", "50%", "100%")


def lower_pool_min(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        yield from through(f"pools[{pool.name}].min", range(pool.min - 1, -1, -1))


def shorten_timer(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for timer in reasons(answer, IdleTimer):
        if timer.setting:
            yield from shorten(timer.setting, timer.timeout, SHORTEST_TIMER)
    for delay in reasons(answer, ScaleDownDelay):
        yield from shorten(delay.setting, delay.delay)


def release_results(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, StoredResult):
        yield only(change({f"jobs[{job}].keeps_result": False for job in reason.jobs}))


def withdraw_request(situation: Situation, _: Answer) -> Iterator[Candidate]:
    action = {"at": situation.clock, "do": "request_resources", "bundles": []}
    for path, request in situation.actions(RequestResources)[:1]:
        yield only(Change(situation.with_action(action), f"withdraw the standing request at {situation.clock}"))
        yield only(Change({f"{path}.bundles": []}, f"make no standing request at {format_duration(request.at)}"))


def start_smaller(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in () if situation.scenario.autoscaler.scales else situation.pools(answer):
        yield from through(f"pools[{pool.name}].initial", range(pool.initial_nodes - 1, _busy(situation) - 1, -1))


def scale_down_by_hand(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def scaled(pool: Pool, fewer: int) -> Change:
        size = situation.size(pool.name) - fewer
        action = {"at": situation.clock, "do": "scale", "pool": pool.name, "to": size}
        words = f"scale pool {pool.name} from {size + fewer:,} to {counted(size, 'node')} at {situation.clock}"
        return Change(situation.with_action(action), words)

    for pool in situation.pools(answer):
        idle = situation.size(pool.name) - _busy(situation)
        least = 1 if situation.scenario.autoscaler.kind == "vertex" else 0
        for steps in dict.fromkeys([idle - least * (not _busy(situation)), idle - 1]):  # Later work may need the last.
            if steps > 0:
                yield Candidate(partial(scaled, pool), steps)


def _busy(situation: Situation) -> int:
    return sum(answer.count for answer in situation.answers if answer.code == "busy")


def allow_scale_down(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if (autoscaler := situation.scenario.autoscaler).kind == "cluster-autoscaler":
        yield from switch("autoscaler.scale_down_enabled", autoscaler.scale_down_enabled, wanted=True)


def raise_threshold(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, AboveThreshold):
        path = f"autoscaler.scale_down_{'gpu_' * (reason.resource == 'gpu')}utilization_threshold"
        yield from through(path, thresholds_above(reason.threshold))


def thresholds_above(threshold: float) -> list[float]:
    return [step / 20 for step in range(math.floor(threshold * 20) + 1, 21)]


def remove_more_at_once(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler

    def raised(more: int) -> Change:
        size, fields = autoscaler.max_drain_parallelism + more, ("max_scale_down_parallelism", "max_drain_parallelism")
        return change({f"autoscaler.{name}": size for name in fields if getattr(autoscaler, name) < size})

    for pool in situation.pools(answer):
        most = autoscaler.max_scale_down_parallelism
        yield from through("autoscaler.max_scale_down_parallelism", range(most + 1, situation.size(pool.name) + 1))
        yield Candidate(raised, situation.size(pool.name))


def consolidate(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        path = f"pools[{pool.name}]"
        if pool.consolidate_after == "never":
            yield from through(f"{path}.consolidate_after", durations_below(math.inf, SHORTEST_TIMER))
        yield from switch(f"{path}.consolidation_policy", pool.consolidation_policy, "WhenEmptyOrUnderutilized")


def widen_budget(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def widened(pool: Pool, step: int) -> Change:
        budgets = {f"pools[{pool.name}].budgets": [{"nodes": _BUDGETS[step - 1]}]}
        now = listed(
            f"{each.nodes} on a schedule" if each.schedule else each.nodes for each in pool.budgets or [Budget()]
        )
        words = f"change the disruption budget of pool {pool.name} from {now} to {_BUDGETS[step - 1]} at all times"
        return Change(budgets, words)

    for pool in situation.pools(answer):
        yield Candidate(partial(widened, pool), len(_BUDGETS))


def allow_spot_to_spot(situation: Situation, _: Answer) -> Iterator[Candidate]:
    return switch("autoscaler.spot_to_spot", situation.scenario.autoscaler.spot_to_spot, wanted=True)


def allow_eviction(_: Situation, answer: Answer) -> Iterator[Candidate]:
    """Each shield alone, and then all, since several may be on one node."""
    shields = [reason.setting for reason in answer.reasons if isinstance(reason, DoNotDisrupt)]
    for paths in [*([path] for path in shields[:MOST_ALIKE]), shields]:
        yield only(change({path: path.endswith("safe_to_evict") for path in paths}))


def allow_more_unavailable(situation: Situation, _: Answer) -> Iterator[Candidate]:
    budgets = [(job, job.max_unavailable) for job in situation.running() if job.max_unavailable is not None]
    for job, most in budgets[:MOST_ALIKE]:
        yield from through(f"jobs[{job.name}].max_unavailable", range(most + 1, job.count + 1))


def drain_faster(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for job in [job for job in situation.running() if job.grace_period][:MOST_ALIKE]:
        yield from shorten(f"jobs[{job.name}].grace_period", job.grace_period)
