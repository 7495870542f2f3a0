"""Which of Cluster Autoscaler's flags may fix each reason."""

import math
from collections.abc import Iterator
from typing import get_args

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import growth
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, shorten, switch, through
from ...analysis.fixes.candidates.system_part import Aim, Fixes
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...kubernetes.checker import Rule
from ...kubernetes.fixes import FOR_KUBERNETES_NODES, widen_pod_budgets
from ...notation.durations import format_duration
from ...notation.quantities import format_quantity
from ...scenario.editing.paths import path_within
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import PODS, machines
from ...scenario.model.scenario import Scenario
from ...simulation.reasons.layers import PodLost
from .reasons import (
    AboveThreshold,
    HasLocalStorage,
    NotReplicated,
    ScaleDownDelay,
    ScaleDownDisabled,
    SystemPod,
    TemplateRefuses,
)
from .settings import ClusterAutoscalerSettings, Expander

_SKIP_FLAGS = {
    "not_replicated": "skip_nodes_with_custom_controller_pods",
    "local_storage": "skip_nodes_with_local_storage",
    "system_pod": "skip_nodes_with_system_pods",
}
"""The flag behind each kind of pod that keeps its node, by the reason's code."""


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


def _unblock_pods(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """The annotation on one job, on all that keep the nodes, or the flag that frees every such pod."""
    blocking = [each for each in answer.reasons if isinstance(each, NotReplicated | HasLocalStorage | SystemPod)]
    paths = list(dict.fromkeys(f"jobs[{each.job}].marked_safe_to_evict" for each in blocking))
    for chosen in [*([path] for path in paths[:MOST_ALIKE]), *([paths] if paths[1:] else [])]:
        yield only(Change(dict.fromkeys(chosen, True)))
    for reason in blocking:
        if not isinstance(reason, NotReplicated) or reason.has_custom_controller:
            yield only(Change({f"autoscaler.{_SKIP_FLAGS[reason.code]}": False}))


def _let_nodes_be_removed(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, ScaleDownDisabled):
        yield only(Change({f"pools[{reason.pool}].scale_down_disabled": []}))


def _split_by_zone(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, TemplateRefuses):
        if reason.zone:
            yield only(Change({f"pools[{reason.pool}].group_per_zone": True}))


def _make_room_for_daemon_sets(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    scenario = situation.scenario
    jobs, pools = {job.name: job for job in scenario.jobs}, {pool.name: pool for pool in scenario.pools}
    for reason in reasons(answer, TemplateRefuses):
        if reason.rule is Rule.RESOURCES:
            room, sizes = machines(scenario, pools[reason.pool])[0].resources, {}
            for name in reason.what:
                taken = sum(jobs[job].resources.get(name, int(name == PODS)) for job in reason.daemon_sets)
                path = path_within(f"pools[{reason.pool}].resources", name)
                sizes[path] = format_quantity(math.ceil(room.get(name, 0) + taken), name)
            yield only(Change(sizes, remark="at the same price as before"))


def _leave_daemon_sets_out(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if any(job.controller == "DaemonSet" for job in situation.scenario.jobs):
        is_on = _flags(situation).ignore_daemonsets_utilization
        yield from switch("autoscaler.ignore_daemonsets_utilization", is_on, wanted=True)


def _spare_pods(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, PodLost):
        if reason.pool:
            yield only(Change({f"jobs[{reason.job}].safe_to_evict": False}, f"mark job {reason.job} not safe to evict"))


class ClusterAutoscalerFixes(Fixes):
    for_asks = {
        "pool_resting": (_lengthen_provision_time, growth.keep_warm),
        "expendable": (_raise_priority_to_cutoff,),
        "expendable_room": (_lower_cutoff, growth.keep_warm),
        "template_refuses": (_split_by_zone, _make_room_for_daemon_sets, growth.keep_warm),
    }
    for_nodes = {
        **FOR_KUBERNETES_NODES,
        "scale_down_delay": (_shorten_scale_down_delay,),
        "above_threshold": (_raise_threshold, _leave_daemon_sets_out, Aim.PACK_TIGHTER),
        **dict.fromkeys(_SKIP_FLAGS, (_unblock_pods,)),
        "scale_down_disabled": (_let_nodes_be_removed,),
        "removal_limit": (_remove_more_at_once,),
    }
    for_aims = {
        Aim.SPARE_PODS: (_spare_pods,),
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
