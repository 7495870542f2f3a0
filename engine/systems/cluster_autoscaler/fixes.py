"""Which of Cluster Autoscaler's flags may fix each reason."""

import math
from collections.abc import Iterator
from typing import get_args

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import growth
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, shorten, switch, through
from ...analysis.fixes.candidates.system_part import Aim, Fixes
from ...analysis.fixes.situation import Situation, reasons
from ...kubernetes.fixes import FOR_KUBERNETES_NODES, widen_pod_budgets
from ...notation.durations import format_duration
from ...scenario.model.cluster import Pool
from ...scenario.model.scenario import Scenario
from .reasons import AboveThreshold, ScaleDownDelay
from .settings import ClusterAutoscalerSettings, Expander


def _flags(situation: Situation) -> ClusterAutoscalerSettings:
    return ClusterAutoscalerSettings.of(situation.scenario.autoscaler)


def _add_more_at_once(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    most = _flags(situation).max_nodes_per_scaleup
    more = max(map(situation.nodes_wanted, situation.pools(answer)), default=0)
    return through("autoscaler.max_nodes_per_scaleup", range(most + 1, most + more + 1))


def _shorten_provision_time(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """It stays long enough for a healthy node to boot."""
    floor = 2 * max(pool.boot_time for pool in situation.scenario.pools) + 1
    return shorten("autoscaler.max_node_provision_time", _flags(situation).max_node_provision_time, floor)


def _lengthen_provision_time(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    allowed = _flags(situation).max_node_provision_time
    longest = max(allowed, *(pool.boot_time for pool in situation.pools(answer)))
    minutes = range(int(allowed // 60) + 1, int(3 * longest // 60) + 2)
    return through("autoscaler.max_node_provision_time", [format_duration(60 * each) for each in minutes])


def _raise_priority_to_cutoff(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    cutoff = _flags(situation).expendable_pods_priority_cutoff
    for job in situation.waiting(answer):
        if job.priority < cutoff:
            yield only(Change({f"jobs[{job.name}].priority": cutoff}))


def _lower_cutoff(situation: Situation, _: Answer) -> Iterator[Candidate]:
    lowest = min(job.priority for job in situation.scenario.jobs)
    if lowest < _flags(situation).expendable_pods_priority_cutoff:
        yield only(Change({"autoscaler.expendable_pods_priority_cutoff": lowest}))


def _use_priority_expander(situation: Situation, _: Answer) -> Iterator[Candidate]:
    expander = {} if _flags(situation).expander[0] == "priority" else {"autoscaler.expander": ["priority"]}
    return growth.raise_pool_priority(situation, expander)


def _change_expander(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for expander in get_args(Expander) if len(situation.scenario.pools) > 1 else ():
        if expander not in ("random", "priority"):
            yield from switch("autoscaler.expander", list(_flags(situation).expander), [expander])


def _enable_scale_down(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if answer.nodes:
        yield from switch("autoscaler.scale_down_enabled", _flags(situation).scale_down_enabled, wanted=True)


def _shorten_scale_down_delay(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, ScaleDownDelay):
        yield from shorten(reason.setting, reason.delay)


def _raise_threshold(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, AboveThreshold):
        yield from _higher_thresholds(situation, for_gpus=reason.resource == "gpu")


def _raise_both_thresholds(situation: Situation, _: Answer) -> Iterator[Candidate]:
    yield from _higher_thresholds(situation, for_gpus=False)
    yield from _higher_thresholds(situation, for_gpus=True)


def _higher_thresholds(situation: Situation, *, for_gpus: bool) -> Iterator[Candidate]:
    field = "scale_down_gpu_utilization_threshold" if for_gpus else "scale_down_utilization_threshold"
    twentieths = range(math.floor(getattr(_flags(situation), field) * 20) + 1, 21)
    return through(f"autoscaler.{field}", [each / 20 for each in twentieths])


def _remove_more_at_once(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    flags = _flags(situation)

    def raised(more: int) -> Change:
        size, fields = flags.max_drain_parallelism + more, ("max_scale_down_parallelism", "max_drain_parallelism")
        return Change({f"autoscaler.{name}": size for name in fields if getattr(flags, name) < size})

    for pool in situation.pools(answer):
        size = situation.size(pool.name)
        yield from through(
            "autoscaler.max_scale_down_parallelism", range(flags.max_scale_down_parallelism + 1, size + 1)
        )
        yield Candidate(raised, size)


class ClusterAutoscalerFixes(Fixes):
    for_asks = {
        "pool_resting": (_lengthen_provision_time, growth.keep_warm),
        "expendable": (_raise_priority_to_cutoff,),
        "expendable_room": (_lower_cutoff, growth.keep_warm),
    }
    for_nodes = {
        **FOR_KUBERNETES_NODES,
        "scale_down_delay": (_shorten_scale_down_delay,),
        "above_threshold": (_raise_threshold, Aim.PACK_TIGHTER),
        "removal_limit": (_remove_more_at_once,),
    }
    for_aims = {
        Aim.PLACE_DIFFERENTLY: (_change_expander,),
        Aim.PREFER_ANOTHER_POOL: (_use_priority_expander,),
        Aim.LAUNCH_FASTER: (_add_more_at_once,),
        Aim.REPLACE_STUCK_NODES: (_shorten_provision_time,),
        Aim.SWITCH_SCALING_ON: (_enable_scale_down,),
        Aim.ALLOW_DISRUPTION: (widen_pod_budgets,),
        Aim.REMOVE_MORE_NODES: (_raise_both_thresholds, _remove_more_at_once),
    }
    idle_timers = ("scale_down_unneeded_time", "scale_down_delay_after_add")
    placement_settings = ("expander",)

    def with_higher_min(self, scenario: Scenario, pool: Pool, size: int) -> Iterator[Change]:
        yield from super().with_higher_min(scenario, pool, size)
        if not ClusterAutoscalerSettings.of(scenario.autoscaler).enforce_node_group_min_size:
            yield Change({"autoscaler.enforce_node_group_min_size": True})
