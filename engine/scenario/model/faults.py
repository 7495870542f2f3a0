"""What goes wrong around an autoscaler, at seeded rates or all the time. Single incidents are actions."""

from ...notation.fields import (
    Duration,
    Number,
    Period,
    Resources,
    Section,
    setting,
)
from ...registry import Feature


class Faults(Section):
    """Things that go wrong, and things that the autoscaler wrongly believes."""

    boot_time_spread: Number = setting(
        "Spread of boot times",
        "Their standard deviation as a share of the pool's boot time, which stays their mean.",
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
        "Mean life of a spot node", "Each is interrupted at random, after this long on average. Empty: never.", None
    )
    demand_lag: Duration = setting(
        "Demand is late by",
        "The autoscaler sees the pending asks of this long ago, so work that has started since counts twice.",
        0.0,
        only=(Feature.AUTOSCALER,),
    )
    extra_overhead: Resources = setting(
        "Overhead it overlooks",
        "Nodes offer this much less than the autoscaler reckons.",
        {},
        only=(Feature.AUTOSCALER,),
    )
    missing_overhead: Resources = setting(
        "Overhead it imagines",
        "Nodes offer this much more than the autoscaler reckons.",
        {},
        only=(Feature.AUTOSCALER,),
    )
    show_over_quota: bool = setting(
        "Show asks over quota",
        "The autoscaler also sees asks that their queue's max will not let run, and buys nodes for them.",
        False,
        only=(Feature.QUOTAS,),
    )
    ignore_pending_groups: bool = setting(
        "Ignore pending groups",
        "Idle removal takes nodes that a pending placement group needs, as in Ray's issue 50783.",
        False,
        only=(Feature.NODES_KEPT_FOR_GROUPS,),
    )
