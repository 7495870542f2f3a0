"""Which candidates are tried for each reason code, under any system, and which long shots are tried after them."""

from collections.abc import Iterator
from typing import ClassVar

from ....scenario.model.scenario import Scenario
from ....simulation.reasons import Question
from ...answers import Answer
from ..goals import AsksStart, Goal
from ..situation import Situation
from . import faults, fit, growth, quotas, removal, selectors, workloads
from .candidate import Candidate
from .system_part import Aim, Fixes, Suggest, chosen_fixes

FIXED_WAIT = "The length of this wait cannot be set."


class GeneralFixes(Fixes):
    for_asks: ClassVar = {
        # Why is it pending?
        "queue_max": (quotas.raise_queue_max,),
        "max_applications": (quotas.raise_max_applications,),
        "never_fits": (selectors.correct_selector, fit.make_it_fit, selectors.prefer_node_affinity, fit.loosen_group),
        "no_room": (quotas.go_first,),
        "fragmented": (Aim.PACK_TIGHTER, fit.loosen_group),
        "passed_over": (quotas.go_first, quotas.limit_overtaking_queues),
        "half_started": (fit.time_out_rendezvous,),
        "gang_incomplete": (fit.disband_gang, fit.loosen_group),
        "victim_leaving": (quotas.shorten_victims_grace,),
        "scheduler_down": (faults.end_scheduler_outage,),
        "resource_quota": (workloads.raise_resource_quota,),
        "scheduling_gate": (workloads.remove_gates,),
        "other_scheduler": (workloads.use_this_scheduler,),
        "node_name": (workloads.drop_node_name,),
        "suspended": (workloads.resume,),
        # Why has no node come for it?
        "node_booting": (growth.keep_nodes_longer, growth.keep_warm, growth.boot_faster),
        "node_not_joined": (Aim.REPLACE_STUCK_NODES, growth.keep_nodes_longer, growth.keep_warm, growth.scale_up),
        "no_capacity": (growth.keep_nodes_longer, growth.keep_warm, growth.raise_pool_max, Aim.PREFER_ANOTHER_POOL),
        "launch_limit": (Aim.LAUNCH_FASTER, growth.keep_warm, Aim.UPGRADE),
        "next_pass": (growth.keep_nodes_longer, growth.keep_warm, growth.shorten_interval),
        "not_shown": (growth.keep_warm,),
        "demand_late": (growth.keep_warm,),
        "sees_room": (growth.keep_warm,),
        "overhead_misjudged": (fit.make_it_fit,),
        "no_pool_fits": (fit.make_it_fit, fit.loosen_group, Aim.UPGRADE, growth.keep_warm),
        "pool_max": (growth.raise_pool_max,),
        "cluster_max": (growth.raise_cluster_max,),
        "autoscaler_off": (
            faults.end_autoscaler_outage,
            growth.start_larger,
            growth.scale_up,
            growth.switch_scaling_on,
            Aim.UPGRADE,
        ),
        "worker_pending": (growth.keep_nodes_longer, growth.keep_warm),
        "starting_up": (workloads.start_faster,),
        "pod_lost": (Aim.SPARE_PODS, workloads.outrank_preemptor),
        # Why has it preempted nothing?
        "no_guarantee": (quotas.raise_guarantee,),
        "guarantee_met": (quotas.raise_guarantee,),
    }
    for_nodes: ClassVar = {
        "busy": (Aim.PACK_TIGHTER,),
        "pool_min": (removal.lower_pool_min,),
        "idle_timer": (removal.shorten_timer,),
        "needed_by_pending": (growth.raise_pool_max, growth.raise_cluster_max),
        "goes_next": (growth.shorten_interval,),
        "never_joins": (Aim.REPLACE_STUCK_NODES, removal.scale_down),
        "draining": (removal.drain_faster,),
        "autoscaler_off": (
            faults.end_autoscaler_outage,
            growth.switch_scaling_on,
            removal.scale_down,
            removal.start_smaller,
            Aim.UPGRADE,
        ),
    }
    no_setting_for: ClassVar = {
        "next_in_line": "No fix is needed, because the wait ends in this same instant.",
        "nodes_ruled_out": "This sums up the other reasons.",
        "waits_for_ordinal": "The next pod is created once the one before it is ready.",
        "own_node": "The pod starts once its own node can take it.",
        "daemon_set_pod": "A new node would get a pod of its own, and leave this one waiting.",
        "stuck": "The cause lies outside scheduling. Read the pod's events with kubectl describe pod.",
        **dict.fromkeys(("job_backoff", "job_sync_delay", "quota_retry"), FIXED_WAIT),
        "busy": "A node stays up until its work ends or is moved.",
        "booting": "A node is not removed while it is booting.",
        "head_not_up": "Ray adds workers once its head is up.",
        "not_submitted": "A RayJob submits its tasks once its cluster has been created and is ready.",
        "worker_lost": "The tasks were stopped because their worker went.",
        "head": "The head node is never removed.",
    }
    temporary_codes = (
        "node_booting",
        "next_pass",
        "not_shown",
        "victim_leaving",
        "job_sync_delay",
        "quota_retry",
        "starting_up",
    )


# Each list has the likeliest first, in case the search runs out of runs.
_LONG_SHOTS_FOR_ASKS: tuple[Suggest, ...] = (
    growth.keep_nodes_longer,
    Aim.PREFER_ANOTHER_POOL,
    growth.allow_more_nodes,
    Aim.RAISE_LIMITS,
    Aim.GET_AHEAD,
    Aim.LAUNCH_FASTER,
    growth.shorten_interval,
    Aim.PLACE_DIFFERENTLY,
    Aim.UPGRADE,
)
_LONG_SHOTS_FOR_NODES: tuple[Suggest, ...] = (
    removal.shorten_every_timer,
    Aim.ALLOW_DISRUPTION,
    Aim.PREFER_ANOTHER_POOL,
    removal.lower_pool_min,
    Aim.REMOVE_MORE_NODES,
    removal.start_with_other_nodes,
    Aim.ALLOW_OTHER_MACHINES,
    Aim.PLACE_DIFFERENTLY,
    Aim.UPGRADE,
)


def candidates_for(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    is_for_nodes = answer.question is Question.STILL_UP
    tables = (part.for_nodes if is_for_nodes else part.for_asks for part in _parts(situation.scenario))
    for suggest in dict.fromkeys(suggest for table in tables for suggest in table.get(answer.code, ())):
        yield from suggest(situation, answer)


def long_shots(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """Settings that no answer points to. They are tried once those that the answers do point to have failed."""
    for suggest in _LONG_SHOTS_FOR_ASKS if isinstance(goal, AsksStart) else _LONG_SHOTS_FOR_NODES:
        yield from suggest(situation, situation.answers[0])


def why_no_setting(scenario: Scenario, code: str) -> str:
    return next((part.no_setting_for[code] for part in _parts(scenario) if code in part.no_setting_for), "")


def temporary_codes(scenario: Scenario) -> set[str]:
    return {code for part in _parts(scenario) for code in part.temporary_codes}


def _parts(scenario: Scenario) -> list[Fixes]:
    return [GeneralFixes(), *chosen_fixes(scenario)]
