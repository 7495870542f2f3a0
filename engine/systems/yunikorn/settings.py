"""The settings of YuniKorn, of its queues and of the jobs that it runs."""

from typing import Annotated, Any, Literal

from ...notation.fields import (
    Listed,
    Lower,
    Number,
    Upper,
    setting,
)
from ...registry import SystemSettings
from .queue_properties import delays

YUNIKORN = ("scheduler:yunikorn",)

Bug = Literal["YUNIKORN-2270", "YUNIKORN-2950"]


class YuniKornSettings(SystemSettings):
    section = "scheduler"
    after = "kind"

    node_sort: Annotated[Literal["fair", "binpacking"], Lower] = setting(
        "Node order",
        "fair tries the emptiest node first and binpacking the fullest, by CPU and memory alone.",
        "fair",
        only=YUNIKORN,
    )
    quota_preemption: bool = setting(
        "Quota preemption",
        "Evict from a queue whose max is lowered below its use. The queue needs a preemption.quota.delay too.",
        False,
        only=YUNIKORN,
        rare=True,
    )
    bugs: Annotated[tuple[Annotated[Bug, Upper], ...], Listed] = setting(
        "Historical faults",
        "YUNIKORN-2270: preemption kills victims, but the guarantee never arrives. YUNIKORN-2950: a race loses "
        "releases, so a queue counts pods that are gone.",
        (),
        only=YUNIKORN,
    )
    race_chance: Number = setting(
        "Chance of the race",
        "For YUNIKORN-2950: the chance that a release is lost when its leaf gets an allocation at the same instant.",
        0.05,
        only=("bug:YUNIKORN-2950",),
        ge=0,
        le=1,
    )

    def timers(self: Any) -> list[float]:
        """The delays among the properties of the scheduler's queues."""
        return [delay for queue in self.queues for delay in delays(queue.properties)]


class YuniKornJobSettings(SystemSettings):
    section = "job"
    after = "counts_as_pod"

    preemptible: bool = setting(
        "Preemptible", "If not, it is a victim only when nothing else will do.", True, only=YUNIKORN, rare=True
    )
    can_preempt: bool = setting(
        "Can preempt", "Whether its asks may take room from other queues.", True, only=YUNIKORN, rare=True
    )
