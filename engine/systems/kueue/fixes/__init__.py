"""Which of Kueue's settings may fix each reason, and how a sweep treats them."""

from ....analysis.fixes.candidates import growth, workloads
from ....analysis.fixes.candidates.system_part import Aim, Fixes
from . import objects, pods_ready, policies, quotas
from .sweeping import KueueSweeping

__all__ = ["KueueFixes", "KueueSweeping"]

_MORE_QUOTA = (quotas.raise_limits, quotas.raise_nominal_quota, quotas.move_nominal_quota, quotas.borrow_other_flavor)
_READY_IN_TIME = (pods_ready.wait_longer_for_pods, growth.start_larger, growth.raise_pool_max, growth.keep_warm)


class KueueFixes(Fixes):
    for_asks = {
        "queue_missing": (objects.add_local_queue,),
        "queue_inactive": (objects.add_flavors,),
        "namespace_not_selected": (objects.select_namespace,),
        "queue_stopped": (objects.lift_stop_policy,),
        "resource_not_covered": (quotas.cover_resources, policies.ignore_undeclared),
        "no_flavor_matches": (objects.suit_flavors, quotas.borrow_other_flavor),
        "exceeds_quota": (*_MORE_QUOTA, objects.suit_flavors),
        "quota_in_use": (*_MORE_QUOTA, objects.suit_flavors),
        "quota_holders": (pods_ready.evict_idle_holders, policies.send_borrowers_elsewhere),
        "in_line": (policies.go_first,),
        "behind_head": (policies.let_others_pass, policies.go_first, quotas.raise_nominal_quota),
        "quota_booked": (policies.end_bookings, policies.go_first),
        "set_aside": (policies.never_set_aside,),
        "preemption_loop": (policies.go_first,),
        "awaiting_victims": (policies.shorten_victims_grace,),
        "admission_blocked": (pods_ready.unblock_admission, pods_ready.evict_idle_holders),
        "requeue_backoff": (*_READY_IN_TIME, pods_ready.shorten_backoff),
        "deactivated": (workloads.resume, *_READY_IN_TIME, pods_ready.requeue_more_often),
        "admitted": (pods_ready.admit_one_at_a_time, policies.try_other_flavor_first, pods_ready.wait_longer_for_pods),
        "reclaim_never": (policies.allow_reclaiming,),
        "own_queue_never": (policies.allow_preempting_own,),
        "priority_too_low": (policies.reclaim_from_any, policies.outrank_victims),
        "within_nominal_quota": (quotas.move_nominal_quota,),
        "would_borrow": (quotas.move_nominal_quota, policies.preempt_while_borrowing, policies.share_fairly),
        "fair_share": (policies.raise_weight, policies.use_both_strategies),
        "victims_not_enough": (quotas.move_nominal_quota,),
    }
    for_aims = {Aim.GET_AHEAD: (policies.outrank_all, policies.change_order, policies.change_fungibility)}
    no_setting_for = {
        "inadmissible": "The cause lies in objects that are not simulated. Mend it in the cluster, and import again.",
        "pods_not_counted": "Raise the worker group's replicas at the start to its min.",
        "being_evicted": "The wait ends when the old pods' grace period does.",
        "not_admitted": "A node is added only for a workload that has been admitted.",
        "not_tried": "Preemption follows only once the workload is tried.",
        "victims_inactive": "Ask why a job of that queue waits, to see what keeps the queue inactive.",
    }
    temporary_codes = ("awaiting_victims", "being_evicted")
