"""Which levers may cure each code, and what to say of a code that has none."""

from collections.abc import Callable, Iterator

from ....scenario.editing.paths import path_within
from ....scenario.model.queues import lineage
from ....simulation.reasons import Question
from ....systems.yunikorn.queue_properties import PROPERTIES, inherited, value_of
from ...answers import Answer
from ..goals import AsksStart, Goal
from ..situation import MOST_POOLS, Situation
from . import faults, fit, growth, preferences, queues, removal
from .candidate import Candidate, only, shorten, switch, through

Suggest = Callable[[Situation, Answer], Iterator[Candidate]]

FOR_ASKS: dict[str, tuple[Suggest, ...]] = {
    "queue_max": (queues.raise_queue_max,),
    "max_applications": (queues.raise_max_applications,),
    "never_fits": (fit.make_it_fit, fit.loosen_group),
    "no_room": (queues.go_first,),
    "fragmented": (queues.pack_tighter, fit.loosen_group),
    "node_reserved": (queues.go_first,),
    "passed_over": (queues.go_first, queues.hold_back_passers),
    "half_started": (fit.time_out_rendezvous,),
    "gang_incomplete": (fit.disband_gang, fit.loosen_group),
    "victim_leaving": (queues.shorten_victims_grace,),
    "phantom_usage": (faults.restart_scheduler,),
    "scheduler_down": (faults.end_scheduler_outage,),
    # Why has no node come for it?
    "node_booting": (growth.keep_nodes_longer, growth.keep_warm, growth.boot_faster),
    "node_not_joined": (growth.give_up_sooner, growth.keep_nodes_longer, growth.keep_warm, growth.scale_up_by_hand),
    "no_capacity": (growth.keep_nodes_longer, growth.keep_warm, growth.raise_pool_max, preferences.prefer_another_pool),
    "pool_resting": (growth.wait_longer_for_nodes, growth.keep_warm),
    "boot_too_slow": (growth.boot_in_time,),
    "launch_limit": (growth.launch_faster, growth.keep_warm, faults.upgrade_ray),
    "next_pass": (growth.keep_nodes_longer, growth.keep_warm, growth.look_sooner),
    "not_shown": (growth.keep_warm,),
    "demand_late": (growth.keep_warm,),
    "sees_room": (growth.keep_warm, growth.move_load_target, faults.upgrade_ray),
    "overhead_misjudged": (fit.make_it_fit,),
    "no_pool_fits": (fit.make_it_fit, fit.loosen_group, faults.upgrade_ray, growth.keep_warm),
    "load_target": (growth.move_load_target, faults.upgrade_ray, growth.keep_warm),
    "gpu_pool_skipped": (faults.upgrade_ray, growth.keep_warm),
    "pass_fails": (faults.upgrade_ray, fit.loosen_group),
    "group_ignored": (growth.keep_warm,),
    "retries_left_out": (growth.keep_warm,),
    "resize_refused": (growth.start_larger, growth.scale_up_by_hand, growth.lift_ceiling),
    "node_ceiling": (growth.start_larger, growth.lift_ceiling),
    "merged_with_head": (growth.raise_pool_max,),
    "pool_max": (growth.raise_pool_max,),
    "pool_limits": (growth.raise_pool_limits,),
    "cluster_max": (growth.raise_cluster_max,),
    "over_quota": (queues.raise_queue_max, queues.raise_max_applications),
    "min_values": (fit.ask_less_variety,),
    "expendable": (growth.count_as_needed,),
    "expendable_room": (growth.count_all_as_needed, growth.keep_warm),
    "autoscaler_off": (
        faults.end_autoscaler_outage,
        growth.start_larger,
        growth.scale_up_by_hand,
        growth.switch_autoscaler_on,
        faults.upgrade_ray,
    ),
    # Why has it preempted nobody?
    "no_guarantee": (queues.raise_guarantee,),
    "guarantee_met": (queues.raise_guarantee,),
    "victims_too_large": (queues.raise_guarantee,),
    "preemption_delay": (queues.shorten_preemption_delay,),
    "cannot_preempt": (queues.allow_preempting,),
    "fenced": (queues.open_fence,),
    "victims_protected": (queues.unprotect_victims,),
    "victims_higher_priority": (queues.outrank_victims,),
    "victims_too_few": (queues.pack_tighter,),
    "preemption_spent": (faults.restart_scheduler,),
    "no_attempts": (faults.restart_scheduler,),
}

FOR_NODES: dict[str, tuple[Suggest, ...]] = {
    "busy": (queues.pack_tighter,),
    "pool_min": (removal.lower_pool_min,),
    "idle_timer": (removal.shorten_timer,),
    "scale_down_delay": (removal.shorten_timer,),
    "stored_result": (removal.release_results,),
    "standing_request": (removal.withdraw_request,),
    "needed_by_pending": (growth.raise_pool_max, growth.raise_cluster_max),
    "load_target": (growth.move_load_target, faults.upgrade_ray),
    "goes_next": (growth.look_sooner,),
    "never_joins": (growth.give_up_sooner, removal.scale_down_by_hand),
    "draining": (removal.drain_faster, removal.allow_more_unavailable),
    "above_threshold": (removal.raise_threshold, queues.pack_tighter),
    "no_room_elsewhere": (queues.pack_tighter, preferences.prefer_another_pool),
    "nothing_cheaper": (preferences.prefer_another_pool,),
    "do_not_disrupt": (removal.allow_eviction,),
    "pod_budget": (removal.allow_more_unavailable,),
    "removal_limit": (removal.remove_more_at_once,),
    "consolidation_off": (removal.consolidate,),
    "only_when_empty": (removal.consolidate,),
    "not_worth_it": (removal.consolidate,),
    "node_budget": (removal.widen_budget,),
    "spot_to_spot": (removal.allow_spot_to_spot,),
    "autoscaler_off": (
        faults.end_autoscaler_outage,
        removal.allow_scale_down,
        growth.switch_autoscaler_on,
        removal.scale_down_by_hand,
        removal.start_smaller,
        faults.upgrade_ray,
    ),
}

_FIXED_TIMER = "The length of this wait is not a setting."
BEYOND_SETTINGS = {
    "next_in_line": "It needs no fix: they leave the line in this same instant.",
    "no_victims": "Preemption cannot help while there is nobody to preempt.",
    "victims_reserved": "Another ask was first to those nodes.",
    "next_attempt": _FIXED_TIMER,
    "busy": "A node stays until its work ends or is moved.",
    "booting": "A node that is on its way is not removed.",
    "head": "The head is never removed.",
    "nominated": _FIXED_TIMER,
    "validating": _FIXED_TIMER,
    "awaits_replacement": "It goes once its replacement is ready.",
    "going_in_circles": "Removing it would only bring it back.",
}
"""Facts about one reason. None says that no setting helps, since one may change how the moment came about."""

CURED_BY_ANY_START = ("no_room", "fragmented", "node_reserved", "gang_incomplete", "passed_over", "half_started")
PASSING = ("node_booting", "next_pass", "not_shown", "preemption_delay", "victim_leaving")
"""These end by themselves, so a fix that runs into one needs no second change."""


def cures_for(answer: Answer) -> tuple[Suggest, ...]:
    return (FOR_NODES if answer.question is Question.STILL_UP else FOR_ASKS).get(answer.code, ())


def long_shots(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """The likeliest first, in case the runs do not last."""
    answer = situation.answers[0]
    cures: tuple[Suggest, ...]
    if isinstance(goal, AsksStart):
        cures = (
            growth.keep_nodes_longer,
            preferences.prefer_another_pool,
            _more_room,
            _ahead_in_the_queues,
            _grow_sooner,
        )
    else:
        cures = (_keep_nodes_less_long, _fewer_shields, preferences.prefer_another_pool, _remove_more, _other_nodes)
    for cure in (*cures, _other_node_order, preferences.change_expander, faults.upgrade_ray):
        yield from cure(situation, answer)


def _keep_nodes_less_long(situation: Situation, _: Answer) -> Iterator[Candidate]:
    for path, seconds in situation.timers():
        yield from shorten(path, seconds, removal.SHORTEST_TIMER)


def _more_room(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if autoscaler.scales:
        yield from growth.raise_pool_max(situation, answer)
        yield from growth.keep_warm(situation, answer)
    if situation.reads(autoscaler, "max_workers"):
        yield from growth.raise_cluster_max(situation, answer)
    if all(situation.reads(pool, "limits") for pool in situation.scenario.pools):
        yield from growth.raise_pool_limits(situation, answer)


def _grow_sooner(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if situation.scenario.autoscaler.scales:
        yield from growth.launch_faster(situation, answer)
        yield from growth.look_sooner(situation, answer)


def _ahead_in_the_queues(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if not situation.reads(situation.queues["root"], "guaranteed"):
        return
    yield from queues.raise_guarantee(situation, answer)
    yield from queues.raise_queue_max(situation, answer)
    for job in situation.waiting(answer)[:1]:
        highest = max((other.priority for other in situation.scenario.jobs if other.name != job.name), default=None)
        if highest is not None and highest >= job.priority:
            yield from through(f"jobs[{job.name}].priority", [highest + 1], "to be first in line")
        properties = inherited(situation.queues[queue].properties for queue in reversed(lineage(job.queue)))
        path = f"scheduler.queues[{job.queue}].properties"
        for name in ("application.sort.policy", "application.sort.priority"):
            for choice in PROPERTIES[name].choices:
                yield from switch(path_within(path, name), value_of(name, properties), choice)
        yield from switch(path_within(path, "preemption.delay"), value_of("preemption.delay", properties), "1s")


def _fewer_shields(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        if situation.reads(pool, "budgets"):
            yield from removal.consolidate(situation, answer)
            yield from removal.widen_budget(situation, answer)
            yield from removal.allow_spot_to_spot(situation, answer)
    if all(situation.reads(job, "max_unavailable") for job in situation.scenario.jobs[:1]):
        yield from removal.allow_more_unavailable(situation, answer)


def _remove_more(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if not autoscaler.scales:
        return
    yield from removal.lower_pool_min(situation, answer)
    for field in ("scale_down_utilization_threshold", "scale_down_gpu_utilization_threshold"):
        if situation.reads(autoscaler, field):
            yield from through(f"autoscaler.{field}", removal.thresholds_above(getattr(autoscaler, field)))
    if situation.reads(autoscaler, "max_drain_parallelism"):
        yield from removal.remove_more_at_once(situation, answer)


def _other_nodes(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        yield from through(f"pools[{pool.name}].initial", range(pool.initial_nodes - 1, -1, -1))
    if situation.scenario.autoscaler.scales:  # Work may then land on a cheaper node, or pack better.
        yield from (only(growth.warmer(situation, pool, 1)) for pool in situation.scenario.pools[:MOST_POOLS])
    yield from preferences.allow_other_machines(situation, answer)


def _other_node_order(situation: Situation, _: Answer) -> Iterator[Candidate]:
    scheduler = situation.scenario.scheduler
    if situation.reads(scheduler, "node_sort"):
        for order in ("binpacking", "fair"):
            yield from switch("scheduler.node_sort", scheduler.node_sort, order)
