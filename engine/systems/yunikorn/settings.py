"""The settings of YuniKorn, of its queues and of the jobs that it runs."""

from typing import Annotated, Any, Literal

from ...notation.fields import Listed, Lower, Share, Upper, rare_setting, setting
from ...registry import SystemSettings
from .queue_properties import delays

Bug = Literal["YUNIKORN-2270", "YUNIKORN-2950"]


class YuniKornSettings(SystemSettings):
    section = "scheduler"
    after = "kind"

    node_sort: Annotated[Literal["fair", "binpacking"], Lower] = setting(
        "Node sort policy",
        "fair tries the emptiest node first, and binpacking the fullest. Both look only at CPU and memory.",
        "fair",
    )
    quota_preemption: bool = rare_setting(
        "Quota preemption",
        "Preempt pods from a queue whose max is lowered below its usage. The queue also needs a "
        "preemption.quota.delay.",
        False,
    )
    bugs: Annotated[tuple[Annotated[Bug, Upper], ...], Listed] = setting(
        "Historical faults",
        "With YUNIKORN-2270, victims are preempted but the queue never gets its guarantee. With YUNIKORN-2950, a race "
        "loses releases, so a queue counts pods that are gone.",
        (),
    )
    race_chance: Share = setting(
        "Chance of the race",
        "For YUNIKORN-2950: the chance that a release is lost when its leaf queue gets an allocation at the same "
        "instant.",
        0.05,
        only=("bug:YUNIKORN-2950",),
    )

    def timers(self: Any) -> list[float]:
        """The delays among the properties of the scheduler's queues."""
        return [delay for queue in self.queues for delay in delays(queue.properties)]


class YuniKornJobSettings(SystemSettings):
    section = "job"
    after = "counts_as_pod"

    preemptible: bool = rare_setting(
        "Preemptible", "If false, the job's pods are preempted only as a last resort.", True
    )
