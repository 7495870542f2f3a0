"""Faults that happen at random or all the time. A single incident is an action."""

from ...notation.fields import Duration, Number, Period, Resources, Section, setting
from ...registry import Feature


class Faults(Section):
    """Failures of the cloud, and errors in what the autoscaler sees."""

    boot_time_spread: Number = setting(
        "Spread of boot times",
        "The standard deviation of boot times, as a share of the pool's boot time. Their mean does not change.",
        0.0,
        ge=0,
        le=10,
    )
    no_capacity_chance: Number = setting(
        "Chance of no capacity", "The chance that the cloud refuses a launch.", 0.0, ge=0, le=0.99
    )
    never_join_chance: Number = setting(
        "Chance of never joining", "The chance that a launched node never becomes ready.", 0.0, ge=0, le=0.99
    )
    spot_lifetime: Period | None = setting(
        "Mean life of a spot node",
        "Spot nodes are interrupted at random, after this long on average. Empty means never.",
        None,
    )
    demand_lag: Duration = setting(
        "Demand is late by",
        "The autoscaler sees what was pending this long ago, so it also adds nodes for work that has since started.",
        0.0,
        only=(Feature.AUTOSCALER,),
    )
    extra_overhead: Resources = setting(
        "Overhead that it overlooks",
        "Each node offers this much less than the autoscaler expects.",
        {},
        only=(Feature.AUTOSCALER,),
    )
    missing_overhead: Resources = setting(
        "Overhead that it imagines",
        "Each node offers this much more than the autoscaler expects.",
        {},
        only=(Feature.AUTOSCALER,),
    )
    show_over_quota: bool = setting(
        "Add nodes for work over quota",
        "The autoscaler also sees pods that their queue's max holds back, and adds nodes for them.",
        False,
        only=(Feature.QUOTAS,),
    )
    ignore_pending_groups: bool = setting(
        "Ignore pending placement groups",
        "The autoscaler removes idle nodes that a pending placement group needs, as in Ray's issue 50783.",
        False,
        only=(Feature.NODES_KEPT_FOR_GROUPS,),
    )
